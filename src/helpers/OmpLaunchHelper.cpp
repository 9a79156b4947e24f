#include <helpers/OmpLaunchHelper.h>
#include <helpers/wake_policy.h>
#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <fstream>
#include <sstream>
#include <thread>
#include <vector>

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

/// The handler misses a fork from before the library was loaded, but the kernel remembers it.
bool wasForkedWithoutExec() {
  constexpr unsigned kForkNoExec = 0x40;
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < 9; ++field) fields >> skipped;
  unsigned flags = 0;
  fields >> flags;
  return (flags & kForkNoExec) != 0;
}

/// How many of `wanted` more threads the system has room for. OpenMP would end the process if it found out itself.
int startableThreads(int wanted) {
  std::vector<std::jthread> probes;
  probes.reserve(wanted);
  try {
    while (std::ssize(probes) < wanted) probes.emplace_back([] {});
  } catch (const std::system_error&) {
    return static_cast<int>(probes.size());
  }
  return wanted;
}

/// The team has read the caller's nearest frames, so each later store to them would wait for the other cores' copies to
/// be dropped. This asks for all of their lines back at once.
void reclaimFrames(const void* innermost) {
  constexpr uintptr_t kFramesBytes = 9 << 10;
  const uintptr_t start = reinterpret_cast<uintptr_t>(innermost) - 256;
  for (uintptr_t line = start; line < start + kFramesBytes; line += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(line), 1);  // NOLINT(performance-no-int-to-ptr)
}

using Clock = tadpole::WakePolicy::Clock;
thread_local tadpole::WakePolicy wakePolicy;

/// The right to make the one borrowed team, which is dissolved afterwards.
class Loan {
 public:
  explicit Loan(bool isWanted) : isGranted_(isWanted && !teamIsBorrowed.exchange(true)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    if (!isGranted_) return;
    omp_pause_resource_all(omp_pause_soft);
    teamIsBorrowed = false;
  }

  bool isGranted() const { return isGranted_; }

 private:
  bool isGranted_;
};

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
  static const bool kLoadedInChild = wasForkedWithoutExec();
  if (kLoadedInChild) return 1;
  if (maxThreads <= 0 && !wakePolicy.wantsTeam(bytes, Clock::now())) return 1;
  static const int kMostThreads = kMostThreadsPerCore * omp_get_num_procs();
  const int allowed = std::min(maxThreads > 0 ? maxThreads : omp_get_max_threads(), kMostThreads);
  return static_cast<int>(std::min<LongType>(allowed, bytes / kBytesPerThread));
}

void OmpLaunchHelper::launch(int threads, LongType tasks, LongType bytes, const void* closure, Call call) {
  thread_local TeamSlot slot;
  thread_local int team = 1;
  const bool borrows = !slot.claim();
  if (borrows) threads = static_cast<int>(std::min<LongType>(threads, bytes / kBytesPerNewThread));
  const Loan loan(borrows && threads > 1);
  if (borrows && !loan.isGranted()) return call(closure, 0, 0, tasks);

  // libgomp ends the threads that a smaller team leaves out and restarts them for a larger one, which costs far more
  // than waking a few that have nothing to do.
  const int wanted = static_cast<int>(std::min<LongType>(threads, tasks));
  const int started = std::min(team, std::max(wanted, omp_get_max_threads()));
  const int size = wanted > started ? started + startableThreads(wanted - started) : started;
  team = borrows ? 1 : size;
  const int working = std::min(wanted, size);

  femode_t callerMode;
  fegetmode(&callerMode);
  Clock::duration own{};
  std::atomic<Clock::rep> longShares{0};
  const Clock::time_point start = Clock::now();
#pragma omp parallel num_threads(size) firstprivate(call, closure, tasks, working)
  {
    // Each line of the caller's stack is a wait, so a worker gets copies, and asks early for the rest.
    __builtin_prefetch(closure);
    const int thread = omp_get_thread_num();
    const int parts = std::min(working, omp_get_num_threads());
    const Clock::time_point shareBegins = Clock::now();
    // A worker has the rounding and flushing of whoever started it, which would change the bits of its share.
    femode_t workerMode;
    fegetmode(&workerMode);
    fesetmode(&callerMode);
    if (thread < parts) call(closure, thread, shareStart(tasks, parts, thread), shareStart(tasks, parts, thread + 1));
    fesetmode(&workerMode);
    const Clock::duration share = Clock::now() - shareBegins;
    if (thread == 0) own = share;
    // Short shares cannot pass for a stall, and are spared the shared counter.
    if (share > tadpole::WakePolicy::kStall / 8) longShares.fetch_add(share.count(), std::memory_order_relaxed);
  }
  reclaimFrames(&callerMode);
  wakePolicy.record(std::max(own * working, Clock::duration(longShares.load())), start, Clock::now());
}

}  // namespace sd
