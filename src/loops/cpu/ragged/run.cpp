// The host driver of ragged calls. Threads take equal stretches of the merge path in turn; a segment so long that it
// would hold the others up is left for all of them together.
#include <loops/cpu/ragged/segment_folder.h>

#include <atomic>
#include <cstring>
#include <vector>

namespace tadpole::cpu {

namespace {

using sd::OmpLaunchHelper;

constexpr LongType kTaskBytes = LongType{128} << 10;
/// A segment is shared if it is more than this fraction of a thread's work.
constexpr LongType kPartsOfThread = 4;

LongType bytesOf(const RaggedJob& job, LongType rows) {
  constexpr double kCountless = 0x1p50;
  return static_cast<LongType>(std::min(
      static_cast<double>(rows) * static_cast<double>(job.row.plan.outputs) * job.row.elementBytes, kCountless));
}

/// Points the job at a dense copy of x whose rows are in the given order.
std::unique_ptr<char[]> gatherRows(RaggedJob& job, const LongType* order, int maxThreads) {
  Plan& plan = job.row.plan;
  const LongType bytes = bytesOf(job, job.rows);
  auto copy = std::make_unique_for_overwrite<char[]>(bytes);
  const Axis inner = plan.kept[0];
  const Blocking blocking{{0, inner.extent}, {}};
  const LongType lines = plan.outputs / inner.extent;
  visitWord(job.row.elementBytes, [&]<class Word>(Word) {
    OmpLaunchHelper::parallelFor(
        OmpLaunchHelper::betterThreads(bytes, maxThreads), job.rows, bytes, [&](int, LongType first, LongType end) {
          Walk walk(plan.kept, blocking, 0);
          for (LongType line = 0; line < lines; ++line, walk.next()) {
            const Word* from = reinterpret_cast<const Word*>(job.row.x.data) + plan.origin.x + walk.at().x;
            Word* to = reinterpret_cast<Word*>(copy.get()) + line * inner.extent;
            for (LongType row = first; row < end; ++row) {
              const Word* source = from + order[row] * job.rowStride;
              for (LongType i = 0; i < inner.extent; ++i) to[row * plan.outputs + i] = source[i * inner.stride.x];
            }
          }
        });
  });
  job.rowStride = 1;
  for (int axis = 0; axis < plan.kept.count; ++axis) {
    plan.kept[axis].stride.x = job.rowStride;
    job.rowStride *= plan.kept[axis].extent;
  }
  plan.origin.x = 0;
  job.row.x = {copy.get(), copy.get(), copy.get() + bytes};
  return copy;
}

void foldSegments(const RaggedJob& job, const Bounds& bounds, int maxThreads) {
  const SegmentFolder folder(job, bounds);
  const LongType rows = bounds.offsets[bounds.segments] - bounds.offsets[0];
  const LongType steps = rows + bounds.segments;
  const LongType bytes = bytesOf(job, steps) + bounds.segments * 8;
  const int threads = OmpLaunchHelper::betterThreads(bytes, maxThreads);
  const LongType tasks = threads == 1 ? 1 : std::min(bytes / kTaskBytes, LongType{64} * threads);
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
  if (bounds.segments != 0 && job.row.plan.outputs != 0) {
    const auto copy = bounds.order && job.rows != 0 ? gatherRows(job, bounds.order.get(), context.threads) : nullptr;
    foldSegments(job, bounds, context.threads);
  }
  if (job.by == Segmenting::Keys) writeKeys(job, bounds, context.threads);
}

}  // namespace tadpole::cpu
