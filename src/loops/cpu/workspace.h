// The buffers that one thread works in.
#pragma once

#include <helpers/OmpLaunchHelper.h>
#include <loops/cpu/kernels.h>

#include <memory>

namespace tadpole::cpu {

struct alignas(kWidestVectorBytes) Workspace {
  /// What a staged block aims for, to stay in the nearest cache. It holds the longest row piece.
  static constexpr int kStagedBytes = 16 << 10;
  /// Leaves room to pad every row to whole vectors.
  static constexpr int kStageCapacity = 2 * kStagedBytes + kWidestVectorBytes;

  char summaries[kMostSummaryFields * kFieldPitch];
  char partials[kMostPartialFields * kFieldPitch];
  char x[kStageCapacity];
  char y[kStageCapacity];
  char unconverted[kStageCapacity];

  Tile tile() { return {partials, kFieldPitch}; }
};

/// The calling thread's own, on the heap since a caller's stack may be small.
inline Workspace& callerWorkspace() {
  thread_local std::unique_ptr<Workspace> workspace;
  if (!workspace) workspace = std::make_unique<Workspace>();
  return *workspace;
}

template <class Body>
[[gnu::noinline]] void withStackWorkspace(const Body& body, LongType first, LongType end) {
  Workspace workspace;
  body(workspace, first, end);
}

/// Calls `body(workspace, first, end)` for shares of the tasks. OpenMP's threads use their stacks, so nothing can fail
/// once they have started.
template <class Body>
void forEachShare(int threads, LongType tasks, LongType bytes, const Body& body) {
  Workspace& own = callerWorkspace();
  sd::OmpLaunchHelper::parallelFor(threads, tasks, bytes, [&](int thread, LongType first, LongType end) {
    thread == 0 ? body(own, first, end) : withStackWorkspace(body, first, end);
  });
}

}  // namespace tadpole::cpu
