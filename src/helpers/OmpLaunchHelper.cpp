#include <helpers/OmpLaunchHelper.h>
#include <helpers/wake_policy.h>
#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>

namespace sd {

namespace {

// libgomp keeps a team alive for every thread that has led one. So only a few callers may keep theirs; any other
// borrows the right to make one, if its job pays for starting threads, and dissolves it afterwards.
constexpr int kKeptTeams = 3;
constexpr LongType kBytesPerNewThread = LongType{4} << 20;
/// More threads than this only take turns, and a runtime that cannot start one ends the process.
constexpr int kMostThreadsPerCore = 4;

std::atomic<int> keptTeams{0};
std::atomic<bool> teamIsBorrowed{false};
std::atomic<bool> isForkedChild{false};

[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { isForkedChild = true; });

using Clock = tadpole::WakePolicy::Clock;
thread_local tadpole::WakePolicy wakePolicy;

class TeamSlot {
 public:
  TeamSlot() = default;
  TeamSlot(const TeamSlot&) = delete;
  TeamSlot& operator=(const TeamSlot&) = delete;
  ~TeamSlot() {
    if (held_) --keptTeams;
  }

  bool claim() {
    for (int teams = keptTeams; !held_ && teams < kKeptTeams;)
      held_ = keptTeams.compare_exchange_weak(teams, teams + 1);
    return held_;
  }

 private:
  bool held_ = false;
};

}  // namespace

int OmpLaunchHelper::threadsForLargeJob(LongType bytes, int maxThreads) {
  if (isForkedChild || omp_in_parallel() != 0) return 1;
  if (maxThreads <= 0 && !wakePolicy.wantsTeam(bytes, Clock::now())) return 1;
  static const int kMostThreads = kMostThreadsPerCore * omp_get_num_procs();
  const int allowed = std::min(maxThreads > 0 ? maxThreads : omp_get_max_threads(), kMostThreads);
  return static_cast<int>(std::min<LongType>(allowed, bytes / kBytesPerThread));
}

void OmpLaunchHelper::launch(int threads, LongType tasks, LongType bytes, const void* closure, Call call) {
  thread_local TeamSlot slot;
  const bool borrows = !slot.claim();
  if (borrows) {
    threads = static_cast<int>(std::min<LongType>(threads, bytes / kBytesPerNewThread));
    if (threads <= 1 || teamIsBorrowed.exchange(true)) return call(closure, 0, 0, tasks);
  }
  const int working = static_cast<int>(std::min<LongType>(threads, tasks));
  // libgomp ends the threads that a smaller team leaves out and restarts them for a larger one, which costs far more
  // than waking a few that have nothing to do.
  thread_local int largestTeam = 0;
  largestTeam = borrows ? working : std::max(working, std::min(largestTeam, omp_get_max_threads()));
  Clock::duration own{};
  std::atomic<Clock::rep> longShares{0};
  const Clock::time_point start = Clock::now();
#pragma omp parallel num_threads(largestTeam)
  {
    const int thread = omp_get_thread_num();
    const int parts = std::min(working, omp_get_num_threads());
    const Clock::time_point shareBegins = Clock::now();
    if (thread < parts) call(closure, thread, shareStart(tasks, parts, thread), shareStart(tasks, parts, thread + 1));
    const Clock::duration share = Clock::now() - shareBegins;
    if (thread == 0) own = share;
    // Short shares cannot pass for a stall, and are spared the shared counter.
    if (share > tadpole::WakePolicy::kStall / 8) longShares.fetch_add(share.count(), std::memory_order_relaxed);
  }
  wakePolicy.record(std::max(own * working, Clock::duration(longShares.load())), start, Clock::now());
  if (borrows) {
    omp_pause_resource_all(omp_pause_soft);
    teamIsBorrowed = false;
  }
}

}  // namespace sd
