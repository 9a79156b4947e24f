// How the host's threads share tasks, and help each other.
#include <gtest/gtest.h>
#include <loops/cpu/shares.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace tadpole::cpu {
namespace {

TEST(Shares, CoverEveryTaskOnceForAnySize) {
  for (const int threads : {1, 2, 3, 7}) {
    for (const LongType tasks : {0, 1, 2, 7, 8, 100, 1001}) {
      for (const LongType bytes : {LongType{1} << 20, LongType{8} << 20, LongType{1} << 40}) {
        std::vector<std::atomic<int>> visits(tasks);
        forEachShare(threads, tasks, bytes, [&](const Workspace& workspace, LongType first, LongType end) {
          EXPECT_LT(workspace.thread, threads);
          for (; first < end; ++first) ++visits.at(first);
        });
        EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), tasks) << threads << " threads, " << bytes << " bytes";
      }
    }
  }
}

TEST(Shares, OfAStalledThreadAreFinishedByAnother) {
  constexpr LongType kTasks = 10;
  std::promise<void> helped;
  std::future_status status = std::future_status::deferred;
  // The first share's first task outlasts its last, which only the other thread can then have taken.
  forEachShare(2, kTasks, LongType{1} << 30, [&](const Workspace&, LongType first, LongType end) {
    if (first == 0) status = helped.get_future().wait_for(std::chrono::minutes(1));
    if (end == kTasks / 2) helped.set_value();
  });
  EXPECT_EQ(status, std::future_status::ready);
}

}  // namespace
}  // namespace tadpole::cpu
