// Decides from one caller's recent calls whether a team of threads would be faster than the caller alone.
#pragma once

#include <system/common.h>

#include <algorithm>
#include <chrono>

namespace tadpole {

class WakePolicy {
 public:
  using Clock = std::chrono::steady_clock;

  /// Waking sleeping threads takes about 100 microseconds, in which one core reads this much.
  static constexpr LongType kWakingBytes = LongType{6} << 20;
  /// OpenMP's idle threads spin for about this long before they sleep.
  static constexpr Clock::duration kAwake = std::chrono::milliseconds(3);
  /// A team that loses more than this to one thread has had to wait for a core.
  static constexpr Clock::duration kStall = std::chrono::microseconds(500);

  /// A job that is too small to pay for waking the team runs alone, until enough of them come in a row.
  bool wantsTeam(LongType bytes, Clock::time_point now) {
    recentBytes_ = std::min((now - lastCall_ < kAwake ? recentBytes_ : 0) + bytes, kWakingBytes);
    lastCall_ = now;
    return recentBytes_ == kWakingBytes && (now >= aloneUntil_ || now < retryUntil_ || bytes > stallBytes_);
  }

  /// On a busy machine each call can wait out a time slice, so the caller then works alone, for longer each time.
  void record(Clock::duration alone, Clock::time_point start, Clock::time_point end) {
    constexpr int kLongestPause = 32;
    constexpr Clock::duration kTimeSlice = std::chrono::milliseconds(8);
    const Clock::duration loss = std::min(end - start - alone, kTimeSlice);
    pause_ = loss < kStall ? 0 : std::clamp(2 * pause_, 1, kLongestPause);
    aloneUntil_ = end + loss * pause_;
    stallBytes_ = loss / std::chrono::microseconds(1) * kBytesPerMicrosecond;
    // Waking can be slow by itself, and would be again after each pause. So a team that has just woken gets another
    // call.
    retryUntil_ = start - lastTeam_ > kAwake ? end + kAwake : end;
    lastCall_ = lastTeam_ = end;
  }

 private:
  static constexpr LongType kBytesPerMicrosecond = 10 << 10;  ///< What a slow core reads.

  LongType recentBytes_ = 0;
  LongType stallBytes_ = 0;  ///< A larger job gains from the team even if it stalls again.
  Clock::time_point lastCall_;
  Clock::time_point lastTeam_;
  Clock::time_point aloneUntil_;
  Clock::time_point retryUntil_;
  int pause_ = 0;  ///< In multiples of the last loss.
};

}  // namespace tadpole
