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

/// Blocks with one load for each thread would take longer to start than to run.
constexpr int kRowsInThread = 8;

/// Offsets start as -1. Each segment that has a row gets its start here.
__global__ void markStarts(IndexList ids, LongType rows, LongType segments, LongType* offsets, Faults* faults) {
  const LongType first = (threadInGrid() - threadIdx.x % 32) * kRowsInThread + threadIdx.x % 32;
  if (first - threadIdx.x % 32 >= rows) return;
  LongType carried = first < 32 ? -1 : ids[first - threadIdx.x % 32 - 1];
  LongType own[kRowsInThread];
  TADPOLE_UNROLL
  for (int i = 0; i < kRowsInThread; ++i) own[i] = ids[min(first + 32 * i, rows - 1)];
  TADPOLE_UNROLL
  for (int i = 0; i < kRowsInThread; ++i) {
    const LongType id = own[i];
    const LongType previous = __shfl_sync(0xffffffffU, threadIdx.x % 32 == 31 ? carried : id, (threadIdx.x + 31) % 32);
    carried = id;
    if (id < 0 || id >= segments) {
      faults->idOutOfRange = 1;
    } else if (id < previous) {
      faults->idsOutOfOrder = 1;
    } else if (id > previous) {
      offsets[id] = first + 32 * i;
    }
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
    forEach(markStarts, ceilDiv(job.rows, 32 * kRowsInThread) * 32, stream, ids, job.rows, job.segments, offsets,
            faults);
    forEach(findOtherStarts, job.segments + 1, stream, ids, job.rows, job.segments, offsets);
  }
  return listOf(offsets);
}

/// What travels with each id through the sort: its row's one element, which saves a random read of x, or else the row.
struct Cargo {
  const char* column;  ///< Null for rows.
  LongType stride;
  int bytes;

  explicit Cargo(const RaggedJob& job) : stride(job.rowStride), bytes(job.row.elementBytes) {
    const bool isElement = job.row.plan.outputs == 1 && job.row.recipe.op.output != Output::Index;
    column = isElement ? job.row.x.data + job.row.plan.origin.x * bytes : nullptr;
  }

  TADPOLE_INLINE uint64_t operator()(LongType row) const {
    if (column == nullptr) return row;
    return visitWord(bytes,
                     [&]<class Word>(Word) -> uint64_t { return reinterpret_cast<const Word*>(column)[row * stride]; });
  }
};

template <class Word>
__global__ void pairUp(IndexList ids, Cargo cargo, LongType rows, LongType segments, Word* keys, Word* values,
                       Faults* faults) {
  const LongType row = threadInGrid();
  if (row >= rows) return;
  const LongType id = ids[row];
  const auto value = static_cast<Word>(cargo(row));
  const bool isGood = id >= 0 && id < segments;
  if (!isGood) faults->idOutOfRange = 1;
  keys[row] = isGood ? id : 0;
  values[row] = value;
}

/// The sort is stable, so that ties go to the lowest row and sums have one order.
template <class Word>
Bounds sortIds(Carver& carver, const RaggedJob& job, const Cargo& cargo, Faults* faults, cudaStream_t stream) {
  cub::DoubleBuffer<Word> ids{carver.take<Word>(job.rows), carver.take<Word>(job.rows)};
  cub::DoubleBuffer<Word> values{carver.take<Word>(job.rows), carver.take<Word>(job.rows)};
  const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(job.segments > 2 ? job.segments - 1 : 1)));
  size_t bytes = 0;
  const auto sort = [&](void* storage) {
    check(cub::DeviceRadixSort::SortPairs(storage, bytes, ids, values, job.rows, 0, bits, stream), "sorting ids");
  };
  sort(nullptr);
  char* storage = carver.take<char>(static_cast<LongType>(bytes));
  if (!carver.isMeasuring()) {
    forEach(pairUp<Word>, job.rows, stream, job.list, cargo, job.rows, job.segments, ids.Current(), values.Current(),
            faults);
    sort(storage);
  }
  const auto current = [](cub::DoubleBuffer<Word>& buffer) {
    return IndexList{reinterpret_cast<const char*>(buffer.Current()), 1, sizeof(Word) == 8};
  };
  Bounds bounds{offsetsOfSorted(carver, job, current(ids), faults, stream)};
  (cargo.column == nullptr ? bounds.order : bounds.elements) = current(values);
  return bounds;
}

Bounds boundsOfUnsorted(Carver& carver, const RaggedJob& job, Faults* faults, cudaStream_t stream) {
  const Cargo cargo(job);
  const bool isNarrow =
      job.segments <= INT32_MAX && (cargo.column == nullptr ? job.rows <= INT32_MAX : cargo.bytes <= 4);
  return (isNarrow ? sortIds<uint32_t> : sortIds<uint64_t>)(carver, job, cargo, faults, stream);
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
  return {.offsets = listOf(kept.offsets), .runs = runs};
}

}  // namespace

Bounds findBounds(Carver& carver, const RaggedJob& job, Faults* faults, cudaStream_t stream) {
  if (job.by == Segmenting::Keys) return boundsOfKeys(carver, job, faults, stream);
  if (job.by == Segmenting::UnsortedIds) return boundsOfUnsorted(carver, job, faults, stream);
  if (job.by == Segmenting::SortedIds) return {offsetsOfSorted(carver, job, job.list, faults, stream)};
  return {job.list, faults};
}

}  // namespace tadpole::gpu
