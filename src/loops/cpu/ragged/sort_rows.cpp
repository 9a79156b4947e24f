// A counting sort of x's rows by their ids. It is stable, so that ties go to the lowest row and sums have one order.
#include <loops/cpu/ragged/bounds.h>
#include <loops/cpu/ragged/stretches.h>
#include <loops/cpu/walk.h>

#include <utility>
#include <vector>

namespace tadpole::cpu {

namespace {

/// Rows whose places are found, and prefetched, before any of them is moved.
constexpr int kBatch = 64;

template <class Word>
void moveRows(const RaggedJob& job, LongType first, std::span<const LongType> places, Word* sorted) {
  const Plan& plan = job.row.plan;
  const LongType columns = plan.outputs;
  const Axis inner = plan.kept[0];
  const Blocking lines{{0, inner.extent}, {}};
  Walk walk(plan.kept, lines, 0);
  for (LongType column = 0; column < columns; column += inner.extent, walk.next()) {
    const Word* from = reinterpret_cast<const Word*>(job.row.x.data) + plan.origin.x + walk.at().x;
    LongType start = first * job.rowStride;
    for (const LongType place : places) {
      Word* to = sorted + place * columns + column;
      for (LongType i = 0; i < inner.extent; ++i) to[i] = from[start + i * inner.stride.x];
      start += job.rowStride;
    }
  }
}

void readFrom(RaggedJob& job, const char* sorted, LongType bytes) {
  Plan& plan = job.row.plan;
  job.rowStride = 1;
  for (int axis = 0; axis < plan.kept.count; ++axis) {
    plan.kept[axis].stride.x = job.rowStride;
    job.rowStride *= plan.kept[axis].extent;
  }
  plan.origin.x = 0;
  job.row.x = {sorted, sorted, sorted + bytes};
}

}  // namespace

Bounds sortRows(RaggedJob& job, int maxThreads) {
  Bounds bounds = Bounds::withRoomFor(job.segments);
  const LongType rowBytes = job.row.plan.outputs * job.row.elementBytes;
  LongType bytes = 0;
  if (__builtin_mul_overflow(job.rows, rowBytes, &bytes)) throw std::bad_alloc();
  bounds.sortedRows = std::make_unique_for_overwrite<char[]>(bytes);
  if (job.row.recipe.op.output == Output::Index) bounds.order = std::make_unique_for_overwrite<LongType[]>(job.rows);

  // Each stretch has counts of its own, so there are no more stretches than keeps those smaller than the input.
  const LongType pitch = job.segments + 8;  // No cache line is shared.
  const LongType affordable = std::max<LongType>((job.rows + bytes / 8) / pitch, 1);
  const int worthwhile = Stretches(job.rows, maxThreads, rowBytes + 8).count();
  const Stretches stretches(job.rows, static_cast<int>(std::min<LongType>(affordable, worthwhile)), rowBytes + 8);
  std::vector<LongType> next(stretches.count() * pitch);
  stretches.each([&](LongType stretch, LongType first, LongType end) {
    const IndexList ids = job.list;
    for (LongType* counts = &next[stretch * pitch]; first < end; ++first) ++counts[ids[first]];
  });
  for (LongType id = 0, start = 0; id <= job.segments; ++id) {
    bounds.ownOffsets[id] = start;
    for (int stretch = 0; stretch < stretches.count(); ++stretch)
      start += std::exchange(next[stretch * pitch + id], start);
  }
  if (bytes == 0) return bounds;

  char* sorted = bounds.sortedRows.get();
  stretches.each([&](LongType stretch, LongType first, LongType end) {
    const IndexList ids = job.list;
    LongType* nextPlaces = &next[stretch * pitch];
    LongType places[kBatch];
    for (; first < end; first += kBatch) {
      const auto count = static_cast<size_t>(std::min<LongType>(end - first, kBatch));
      for (LongType i = 0; i < static_cast<LongType>(count); ++i) {
        places[i] = nextPlaces[ids[first + i]]++;
        __builtin_prefetch(sorted + places[i] * rowBytes, 1);
        if (bounds.order) bounds.order[places[i]] = first + i;
      }
      visitWord(job.row.elementBytes, [&]<class Word>(Word) {
        moveRows(job, first, {places, count}, reinterpret_cast<Word*>(sorted));
      });
    }
  });
  readFrom(job, sorted, bytes);
  return bounds;
}

}  // namespace tadpole::cpu
