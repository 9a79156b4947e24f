// Turns ids and keys into offsets, with CUB's selection and radix sort.
#include <loops/cuda/device_guard.h>
#include <loops/cuda/ragged/steps.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>

#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <loops/cuda/ragged/carries.cuh>

namespace tadpole::gpu {

namespace {

template <class... Parameters, class... Arguments>
void forEach(void (*kernel)(Parameters...), LongType items, cudaStream_t stream, const Arguments&... arguments) {
  check(launchOver(kernel, items, 256, 256, stream, arguments...), "launching a kernel");
}

/// Offsets start as -1. Each segment that has a row gets its start here.
__global__ void markStarts(IndexList ids, LongType rows, LongType segments, LongType* offsets, Faults* faults) {
  const LongType row = threadInGrid();
  if (row >= rows) return;
  const LongType id = ids[row];
  const LongType previous = row == 0 ? -1 : ids[row - 1];
  if (id < 0 || id >= segments) {
    faults->idOutOfRange = 1;
  } else if (id < previous) {
    faults->idsOutOfOrder = 1;
  } else if (id > previous) {
    offsets[id] = row;
  }
}

/// A search for each empty segment, since one thread filling a long gap would hold the rest up.
__global__ void findOtherStarts(IndexList ids, LongType rows, LongType segments, LongType* offsets) {
  const LongType id = threadInGrid();
  if (id > segments || offsets[id] >= 0) return;
  offsets[id] = id == segments ? rows : partitionPoint(rows, [&](LongType row) { return ids[row] < id; });
}

IndexList offsetsOfSorted(Carver& carver, const RaggedJob& job, const IndexList& ids, Faults* faults,
                          cudaStream_t stream) {
  auto* offsets = carver.take<LongType>(job.segments + 1);
  if (!carver.isMeasuring()) {
    check(cudaMemsetAsync(offsets, 0xff, (job.segments + 1) * sizeof(LongType), stream), "clearing offsets");
    forEach(markStarts, job.rows, stream, ids, job.rows, job.segments, offsets, faults);
    forEach(findOtherStarts, job.segments + 1, stream, ids, job.rows, job.segments, offsets);
  }
  return listOf(offsets);
}

__global__ void pairWithRows(IndexList ids, LongType rows, LongType segments, uint64_t* keys, LongType* order,
                             Faults* faults) {
  const LongType row = threadInGrid();
  if (row >= rows) return;
  const LongType id = ids[row];
  const bool isGood = id >= 0 && id < segments;
  if (!isGood) faults->idOutOfRange = 1;
  keys[row] = isGood ? id : 0;
  order[row] = row;
}

/// The sort is stable, so that ties go to the lowest row and sums have one order.
Bounds boundsOfUnsorted(Carver& carver, const RaggedJob& job, Faults* faults, cudaStream_t stream) {
  cub::DoubleBuffer<uint64_t> ids{carver.take<uint64_t>(job.rows), carver.take<uint64_t>(job.rows)};
  cub::DoubleBuffer<LongType> order{carver.take<LongType>(job.rows), carver.take<LongType>(job.rows)};
  const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(job.segments > 2 ? job.segments - 1 : 1)));
  size_t bytes = 0;
  const auto sort = [&](void* storage) {
    check(cub::DeviceRadixSort::SortPairs(storage, bytes, ids, order, job.rows, 0, bits, stream), "sorting ids");
  };
  sort(nullptr);
  char* storage = carver.take<char>(static_cast<LongType>(bytes));
  if (!carver.isMeasuring()) {
    forEach(pairWithRows, job.rows, stream, job.list, job.rows, job.segments, ids.Current(), order.Current(), faults);
    sort(storage);
  }
  const IndexList sorted = listOf(reinterpret_cast<const LongType*>(ids.Current()));
  return {offsetsOfSorted(carver, job, sorted, faults, stream), nullptr, order.Current(), nullptr};
}

struct StartsRun {
  Keys keys;
  TADPOLE_INLINE bool operator()(LongType row) const {
    return visitWord(keys.bytes, [&]<class Word>(Word) { return keys.startsRun<Word>(row); });
  }
};

/// The first run that z has no room for still ends the one before it.
struct KeepRun {
  Keys keys;
  LongType room;
  LongType* offsets;
  TADPOLE_INLINE void operator()(LongType run, LongType row) const {
    if (run <= room) offsets[run] = row;
    if (run < room) visitWord(keys.bytes, [&]<class Word>(Word) { keys.keep<Word>(run, row); });
  }
};

__global__ void endLastRun(KeepRun kept, const LongType* runs, LongType rows, Faults* faults) {
  if (threadIdx.x != 0) return;
  kept.keys.runCount.set(0, *runs);
  if (*runs <= kept.room) {
    kept.offsets[*runs] = rows;
  } else {
    faults->tooManyRuns = 1;
  }
}

Bounds boundsOfKeys(Carver& carver, const RaggedJob& job, Faults* faults, cudaStream_t stream) {
  const LongType room = folds::minOf(job.segments, job.rows);
  const KeepRun kept{job.keys, room, carver.take<LongType>(room + 1)};
  auto* runs = carver.take<LongType>(1);
  size_t bytes = 0;
  const auto select = [&](void* storage) {
    check(
        cub::DeviceSelect::If(storage, bytes, thrust::counting_iterator<LongType>(0),
                              thrust::make_tabulate_output_iterator(kept), runs, job.rows, StartsRun{job.keys}, stream),
        "finding runs of keys");
  };
  select(nullptr);
  char* storage = carver.take<char>(static_cast<LongType>(bytes));
  if (!carver.isMeasuring()) {
    select(storage);
    forEach(endLastRun, 1, stream, kept, runs, job.rows, faults);
  }
  return {listOf(kept.offsets), runs, nullptr, nullptr};
}

}  // namespace

Bounds findBounds(Carver& carver, const RaggedJob& job, Faults* faults, cudaStream_t stream) {
  if (job.by == Segmenting::Keys) return boundsOfKeys(carver, job, faults, stream);
  if (job.by == Segmenting::UnsortedIds) return boundsOfUnsorted(carver, job, faults, stream);
  if (job.by == Segmenting::SortedIds)
    return {offsetsOfSorted(carver, job, job.list, faults, stream), nullptr, nullptr, nullptr};
  return {job.list, nullptr, nullptr, faults};
}

}  // namespace tadpole::gpu
