// The host driver of ragged calls. Threads take equal stretches of the merge path in turn; a segment so long that it
// would hold the others up is left for all of them together.
#include <helpers/OmpLaunchHelper.h>
#include <loops/cpu/ragged/segment_folder.h>

#include <atomic>
#include <vector>

namespace tadpole::cpu {

namespace {

using sd::OmpLaunchHelper;

constexpr LongType kTaskBytes = LongType{128} << 10;
constexpr LongType kMostTasks = 512;
/// A segment is shared if it is more than this fraction of a thread's work.
constexpr LongType kPartsOfThread = 4;

LongType bytesOf(const RaggedJob& job, LongType rows) {
  constexpr double kCountless = 0x1p50;
  return static_cast<LongType>(std::min(
      static_cast<double>(rows) * static_cast<double>(job.row.plan.outputs) * job.row.elementBytes, kCountless));
}

void foldSegments(const RaggedJob& job, const Bounds& bounds, int maxThreads) {
  const SegmentFolder folder(job, bounds);
  const LongType rows = bounds.offsets[bounds.segments] - bounds.offsets[0];
  const LongType steps = rows + bounds.segments;
  const LongType bytes = bytesOf(job, steps) + bounds.segments * 8;
  const int threads = OmpLaunchHelper::betterThreads(bytes, maxThreads);
  // Tasks end batches, which affects rounding, so they ignore the threads.
  const LongType tasks = std::clamp<LongType>(bytes / kTaskBytes, 1, std::min(steps, kMostTasks));
  const LongType longest =
      threads == 1 ? rows : std::max(rows / (kPartsOfThread * threads), 4 * kTaskBytes / bytesOf(job, 1));

  std::vector<LongType> shared(threads == 1 ? 0 : kPartsOfThread * threads);
  std::atomic<size_t> sharedCount = 0;
  std::atomic<LongType> nextTask = 0;
  std::atomic<bool> isOutOfMemory = false;
  const auto firstOf = [&](LongType task) {
    return segmentsEndedIn(bounds.offsets, bounds.segments, OmpLaunchHelper::shareStart(steps, tasks, task));
  };
  OmpLaunchHelper::parallelFor(threads, threads, bytes, [&](int, LongType, LongType) {
    try {
      for (LongType task = nextTask++; task < tasks; task = nextTask++) {
        folder.fold(callerWorkspace(), firstOf(task), firstOf(task + 1), longest,
                    [&](LongType segment) { shared[sharedCount++] = segment; });
      }
    } catch (const std::bad_alloc&) {
      isOutOfMemory = true;
    }
  });
  if (isOutOfMemory) throw std::bad_alloc();
  for (size_t i = 0; i < sharedCount; ++i) folder.foldLong(shared[i], maxThreads);
}

}  // namespace

void run(RaggedJob& job, const Context& context) {
  const Bounds bounds = boundsOf(job, context.threads);
  if (bounds.segments != 0 && job.row.plan.outputs != 0) foldSegments(job, bounds, context.threads);
  if (job.by == Segmenting::Keys) writeKeys(job, bounds, context.threads);
}

}  // namespace tadpole::cpu
