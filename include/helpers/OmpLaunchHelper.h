// Decides how many threads a job deserves, and runs it on them without letting OpenMP's teams multiply.
#pragma once

#include <system/common.h>

namespace sd {

class SD_LIB_EXPORT OmpLaunchHelper {
 public:
  /// Below this a team costs more to wake than it saves.
  static constexpr LongType kParallelBytes = LongType{512} << 10;
  static constexpr LongType kBytesPerThread = LongType{64} << 10;

  /// The threads worth using for a job of so many bytes, and at most `maxThreads` if that is positive. It is 1 inside
  /// an OpenMP region, and in a forked child, whose copy of libgomp would wait for threads that it does not have.
  /// Without `maxThreads` it is also 1 while this caller's team is asleep or stalled, unless the job pays for that.
  static int betterThreads(LongType bytes, int maxThreads = 0) {
    return bytes < kParallelBytes || maxThreads == 1 ? 1 : threadsForLargeJob(bytes, maxThreads);
  }

  /// Shares tasks 0 to `tasks` evenly, calling `body(thread, first, end)` once on each of at most `threads` threads.
  /// The caller is thread 0. `body` must not throw.
  template <class Body>
  static void parallelFor(int threads, LongType tasks, LongType bytes, const Body& body) {
    if (threads <= 1 || tasks <= 1) return body(0, LongType{0}, tasks);
    launch(threads, tasks, bytes, &body, [](const void* closure, int thread, LongType first, LongType end) {
      (*static_cast<const Body*>(closure))(thread, first, end);
    });
  }

  /// The first task of one of `parts` even shares.
  static LongType shareStart(LongType tasks, LongType parts, LongType part) {
    return tasks / parts * part + tasks % parts * part / parts;
  }

 private:
  using Call = void (*)(const void* closure, int thread, LongType first, LongType end);
  static int threadsForLargeJob(LongType bytes, int maxThreads);
  static void launch(int threads, LongType tasks, LongType bytes, const void* closure, Call call);
};

}  // namespace sd
