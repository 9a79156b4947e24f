#include <loops/cpu/workspace.h>

#include <utility>
#include <vector>

namespace tadpole::cpu {

namespace {

/// A plain pointer, since a call may come from an exit handler, after this thread's objects have been destroyed.
thread_local std::vector<Workspace*>* held = nullptr;

struct Release {
  ~Release() {
    for (const Workspace* workspace : *held) delete workspace;
    delete std::exchange(held, nullptr);
  }
};

[[gnu::noinline]] void grow(int threads) {
  if (held == nullptr) held = new std::vector<Workspace*>;
  thread_local const Release release;
  held->reserve(threads);
  while (std::ssize(*held) < threads) held->push_back(new Workspace(static_cast<int>(held->size())));
}

}  // namespace

Workspace* const* workspacesFor(int threads) {
  if (held == nullptr || std::ssize(*held) < threads) grow(threads);
  return held->data();
}

}  // namespace tadpole::cpu
