// Watches and rations the heap. A program that links tadpole_test_heap has its operator new replaced, in all threads.
#pragma once

#include <cstdint>
#include <functional>

namespace tadpole::test::heap {

/// How often operator new has been called.
int64_t allocations();

int64_t liveBytes();

/// The most that was live during the action, over what was live before it.
int64_t peakBytesOf(const std::function<void()>& action);

/// While it lives, so many allocations succeed and all later ones fail, as does any that is larger than `largest`.
class Ration {
 public:
  explicit Ration(int64_t count, uint64_t largest = UINT64_MAX);
  Ration(const Ration&) = delete;
  Ration& operator=(const Ration&) = delete;
  ~Ration();
};

}  // namespace tadpole::test::heap
