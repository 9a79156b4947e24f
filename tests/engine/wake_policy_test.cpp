// The policy takes its times as arguments, so nothing here is timed.
#include <gtest/gtest.h>
#include <helpers/wake_policy.h>

namespace tadpole {
namespace {

using namespace std::chrono_literals;

constexpr LongType kLarge = WakePolicy::kWakingBytes;
constexpr WakePolicy::Clock::time_point kStart{1h};

TEST(WakePolicy, WakesForOneLargeJobOrForARunOfSmallOnes) {
  WakePolicy policy;
  EXPECT_FALSE(policy.wantsTeam(kLarge / 2, kStart));
  EXPECT_FALSE(policy.wantsTeam(kLarge / 2, kStart + 1s));
  EXPECT_TRUE(policy.wantsTeam(kLarge / 2, kStart + 1s + 1ms));
  EXPECT_TRUE(policy.wantsTeam(1, kStart + 1s + 2ms));
  EXPECT_TRUE(policy.wantsTeam(kLarge, kStart + 2s));
}

TEST(WakePolicy, PausesLongerAfterEachStallAndForgetsThemAfterAGain) {
  WakePolicy policy;
  auto now = kStart;
  const auto expectPause = [&](WakePolicy::Clock::duration pause) {
    policy.record(1ms, now, now + 6ms);
    now += 6ms + pause;
    EXPECT_FALSE(policy.wantsTeam(kLarge, now - 1us));
    EXPECT_TRUE(policy.wantsTeam(100 * kLarge, now - 1us)) << "it outlasts any stall";
    EXPECT_TRUE(policy.wantsTeam(kLarge, now));
  };
  for (const auto pause : {5ms, 10ms, 20ms, 40ms, 80ms, 160ms, 160ms}) expectPause(pause);
  policy.record(2ms, now, now + 1ms);
  EXPECT_TRUE(policy.wantsTeam(kLarge, now + 1ms));
  expectPause(5ms);
}

TEST(WakePolicy, PausesAfterASlowWakingOnlyIfTheNextCallStallsToo) {
  WakePolicy policy;
  policy.record(1ms, kStart, kStart + 6ms);
  EXPECT_TRUE(policy.wantsTeam(kLarge, kStart + 7ms));
  policy.record(1ms, kStart + 7ms, kStart + 13ms);
  EXPECT_FALSE(policy.wantsTeam(kLarge, kStart + 14ms));
}

}  // namespace
}  // namespace tadpole
