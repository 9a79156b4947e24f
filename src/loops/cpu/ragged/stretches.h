// Shares passes over a list among threads.
#pragma once

#include <helpers/OmpLaunchHelper.h>

namespace tadpole::cpu {

/// A list cut into one stretch for each thread, the same on every pass.
class Stretches {
 public:
  Stretches(LongType length, int maxThreads, LongType bytesEach = 8)
      : length_(length), bytes_(length * bytesEach), count_(sd::OmpLaunchHelper::betterThreads(bytes_, maxThreads)) {}

  int count() const { return count_; }

  /// Calls `body(stretch, first, end)` for each.
  template <class Body>
  void each(const Body& body) const {
    sd::OmpLaunchHelper::parallelFor(count_, count_, bytes_, [&](int, LongType stretch, LongType end) {
      for (; stretch < end; ++stretch) {
        body(stretch, sd::OmpLaunchHelper::shareStart(length_, count_, stretch),
             sd::OmpLaunchHelper::shareStart(length_, count_, stretch + 1));
      }
    });
  }

 private:
  LongType length_;
  LongType bytes_;
  int count_;
};

}  // namespace tadpole::cpu
