// Every kind of call gives its one answer from many threads, from the caller's own OpenMP region, and after fork.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <barrier>
#include <thread>

#include "load/work.h"

namespace tadpole::test {
namespace {

/// Starts with job `first`, so that different kinds meet.
void expectEachAnswer(const std::vector<Job>& jobs, size_t first, void* stream = nullptr) {
  for (size_t i = 0; i < jobs.size(); ++i) {
    const Job& job = jobs[(first + i) % jobs.size()];
    EXPECT_TRUE(job.repeatsItsAnswer(stream)) << job.name();
  }
}

void callFrom64Threads(int device, int streamCount) {
  constexpr int kCallers = 64;
  const std::vector<Work> works = everyKindOfWork(device);
  const std::vector<std::vector<Job>> jobs(kCallers, jobsOf(works));
  std::vector<std::shared_ptr<void>> streams(streamCount);
  for (auto& stream : streams) {
    if (device != kHost) stream.reset(device::createStream(device), device::destroyStream);
  }
  std::barrier ready(kCallers);
  std::vector<std::jthread> callers(kCallers);
  for (int k = 0; k < kCallers; ++k) {
    callers[k] = std::jthread([&, k] {
      ready.arrive_and_wait();
      expectEachAnswer(jobs[k], k, streams[k % streamCount].get());
    });
  }
}

TEST(SixtyFourCallers, GetTheirOwnAnswers) { callFrom64Threads(kHost, 1); }

using SixtyFourGpuCallers = OnGpu;
TEST_F(SixtyFourGpuCallers, GetTheirOwnAnswersOnOneStream) { callFrom64Threads(0, 1); }
TEST_F(SixtyFourGpuCallers, GetTheirOwnAnswersOnAStreamEach) { callFrom64Threads(0, 64); }

TADPOLE_ON_EACH_SIDE(CallersInAnOpenMpRegion);

TEST_P(CallersInAnOpenMpRegion, GetTheirOwnAnswers) {
  const std::vector<Work> works = everyKindOfWork(GetParam());
  const std::vector<std::vector<Job>> jobs(4, jobsOf(works));
#pragma omp parallel for num_threads(4)
  for (size_t k = 0; k < jobs.size(); ++k) expectEachAnswer(jobs[k], k);
}

TEST(Fork, LeavesEveryCallWorkingThoughOtherThreadsWereInOne) {
  const std::vector<Work> works = everyKindOfWork(kHost);
  const std::vector<Job> jobs = jobsOf(works);
  expectEachAnswer(jobs, 0);  // This thread now has a team, which the child lacks.
  const std::jthread busy([own = jobs](const std::stop_token& stop) {
    while (!stop.stop_requested()) expectEachAnswer(own, 0);
  });
  for (int round = 0; round < 10; ++round) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      alarm(120);  // turns a hang into a failure
      _exit(std::ranges::all_of(jobs, [](const Job& job) { return job.repeatsItsAnswer(); }) ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(status, 0);
  }
}

}  // namespace
}  // namespace tadpole::test
