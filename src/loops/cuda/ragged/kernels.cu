// Segments on the GPU, in equal tiles of the merge path. A tile of one column is for a block if its rows are close in
// memory, and for a thread if it is the columns that are.
#include <loops/cuda/device_guard.h>
#include <loops/ragged_folds.h>

#include <loops/cuda/ragged/carries.cuh>
#include <loops/cuda/ragged/segments.cuh>
#include <loops/cuda/ragged/tile.cuh>

namespace tadpole::gpu {

namespace {

constexpr int kColumnSteps = 128;
constexpr int kColumnThreads = 128;
constexpr int kColumnLoads = 8;
/// In elements.
constexpr int kCloseRows = 4;

struct Path {
  Bounds bounds;
  LongType rows;
  LongType segments;
  LongType tiles;
  int steps;  ///< In a tile.
};

/// Finds where each tile starts. Every row and segment that it gives is in range.
__global__ void cutPath(Path path, LongType* endedBefore, LongType* firstRows) {
  const LongType tile = threadInGrid();
  if (tile > path.tiles) return;
  const IndexList& offsets = path.bounds.offsets;
  const LongType segments = path.bounds.runs != nullptr ? min(*path.bounds.runs, path.segments) : path.segments;
  const LongType first = offsets[0];
  const LongType last = offsets[segments];
  const bool fits = first >= 0 && first <= last && last <= path.rows;
  const LongType steps = tile * path.steps;
  // The first tile checks the first offsets, which a search might take to have ended before it.
  const LongType ended = fits && tile != 0 ? segmentsEndedIn(offsets, segments, steps) : 0;
  endedBefore[tile] = ended;
  firstRows[tile] = fits ? max(min(first + steps - ended, last), first) : 0;
  if (tile == path.tiles && (!fits || ended != segments) && path.bounds.faults != nullptr)
    path.bounds.faults->badOffsets = 1;
}

template <class F>
struct TileRules {
  using Partial = typename F::Partial;
  const folds::Settings& settings;

  __device__ __forceinline__ static Partial identity() { return Partial::identity(); }
  __device__ __forceinline__ void merge(Partial& partial, const Partial& later) const {
    partial.merge(later, settings);
  }
  template <class Lanes>
  __device__ __forceinline__ Partial partialOf(const Lanes& lanes, LongType index) const {
    return gpu::partialOf<F>(lanes, index, 1, settings);
  }
};

template <class F>
using TileOf = RunTile<typename F::Lane, typename F::Partial, !kIsSum<F>>;

template <class F>
__device__ __forceinline__ void fillTile(TileOf<F>& tile, const Segments& all, const Stretch& stretch,
                                         LongType column) {
  using Tile = TileOf<F>;
  const LongType firstRow = stretch.firstRow + Tile::firstPosition();
  const int rows = stretch.rows - Tile::firstPosition();
  if (all.bounds.order.data == nullptr) {
    typename F::Lane lanes[Tile::kItems];
    const auto load = [&](LongType stride) {
      loadSpaced<F>(lanes, all, column + firstRow * stride, 32 * stride, (rows + 31) >> 5);
    };
    all.rowStride == 1 ? load(1) : load(all.rowStride);  // Constant offsets save most of the instructions.
    TADPOLE_UNROLL
    for (int i = 0; i < Tile::kItems; ++i) tile.put(i, lanes[i]);
    return;
  }
#pragma unroll 1
  for (int first = 0; first < Tile::kItems; first += 4) {
    typename F::Lane lanes[4] = {};
    const auto rowAt = [&](int i) { return all.bounds.order[firstRow + min(32 * (first + i), rows - 1)]; };
    if (32 * first < rows) loadRows<F>(lanes, all, column, rowAt);
    TADPOLE_UNROLL
    for (int i = 0; i < 4; ++i) tile.put(first + i, lanes[i]);
  }
}

/// The tile's runs are the segments that end in it, and then its tail.
template <class Tile>
__device__ __forceinline__ void setEnds(Tile& tile, const Segments& all, const Stretch& stretch,
                                        const IndexList& ends) {
  bool isGood = true;
  if (threadIdx.x == 0) tile.setEnd(stretch.segments, stretch.rows);
#pragma unroll 1
  for (int first = threadIdx.x; first < stretch.segments; first += 2 * Tile::kThreads) {
    const int runs[] = {first, first + Tile::kThreads < stretch.segments ? first + Tile::kThreads : first};
    const LongType given[] = {ends[runs[0]], ends[runs[1]]};
    TADPOLE_UNROLL
    for (int i = 0; i < 2; ++i) {
      const uint64_t position = static_cast<uint64_t>(given[i]) - stretch.firstRow;
      isGood &= position <= stretch.rows;
      tile.setEnd(runs[i], min(static_cast<unsigned>(position), stretch.rows));
    }
  }
  if (!isGood) all.reportBadOffsets();
}

/// A block waits for memory three times, so it takes as many blocks as fit to keep the memory busy.
template <class F>
__global__ void __launch_bounds__(TileOf<F>::kThreads, sizeof(typename F::Partial) <= 8    ? 8
                                                       : sizeof(typename F::Partial) <= 16 ? 6
                                                                                           : 4)
    foldByBlock(const __grid_constant__ SegmentRules<typename F::Partial> all,
                const Carries<typename F::Partial> carries) {
  using Tile = TileOf<F>;
  __shared__ Tile tile;
  const auto columns = static_cast<unsigned>(carries.columns);
  const Offsets column = columns == 1 ? Offsets{} : all.columnAt(blockIdx.x % columns);
  const Stretch stretch(all, carries.endedBefore, columns == 1 ? blockIdx.x : blockIdx.x / columns, Tile::kSize);
  IndexList ends = all.bounds.offsets;
  ends.data = ends.addressOf(stretch.firstSegment + 1);
#pragma unroll 1
  for (int i = threadIdx.x * 8; i < stretch.segments; i += Tile::kThreads * 8) prefetch(ends.addressOf(i));
  fillTile<F>(tile, all, stretch, column.x);
  setEnds(tile, all, stretch, ends);
  const TileRules<F> rules{all.settings};
  tile.summarize(rules, stretch.segments + 1, stretch.firstRow);
  __syncthreads();
  const LongType firstOutput = column.out + stretch.firstSegment * all.segmentStride;
  tile.foldRuns(rules, stretch.segments + 1, stretch.firstRow, [&](int run, const auto& partial) {
    const int length = tile.lengthOf(run);
    if (length < 0) all.reportBadOffsets();
    if (run == stretch.segments || run == 0) {
      (run == stretch.segments ? carries.tails : carries.heads)[blockIdx.x] = partial;
    } else {
      all.writeAt(partial, firstOutput + run * all.segmentStride, stretch.firstRow + tile.endOf(run) - length, length);
    }
  });
}

template <class F>
__global__ void __launch_bounds__(kColumnThreads)
    foldByThread(const __grid_constant__ SegmentRules<typename F::Partial> all,
                 const Carries<typename F::Partial> carries) {
  const LongType item = threadInGrid();
  const LongType tile = item / carries.columns;
  if (tile >= carries.tiles) return;
  const Offsets column = all.columnAt(item % carries.columns);
  const Stretch stretch(all, carries.endedBefore, tile, kColumnSteps);
  const IndexList& offsets = all.bounds.offsets;
  carries.heads[item] = all.identity();

  int position = 0;
#pragma unroll 1
  for (int i = 0; i <= stretch.segments; ++i) {
    const LongType segment = stretch.firstSegment + i;
    const int start = position;
    int end = stretch.rows;
    if (i < stretch.segments) {
      const LongType given = offsets[segment + 1];
      end = max(stretch.positionOf(given), start);
      if (given != stretch.firstRow + end || (i == 0 && offsets[segment] > given)) all.reportBadOffsets();
    }
    auto partial = all.identity();
#pragma unroll 1
    for (; position < end; position += kColumnLoads) {
      LaneList<typename F::Lane, kColumnLoads> piece;
      piece.count = min(end - position, kColumnLoads);
      LongType rows[kColumnLoads];
      TADPOLE_UNROLL
      for (int k = 0; k < kColumnLoads; ++k) rows[k] = all.rowOfX(stretch.firstRow + min(position + k, end - 1));
      loadRows<F>(piece.lanes, all, column.x, [&](int k) { return rows[k]; });
      all.merge(partial, partialOf<F>(piece, stretch.firstRow + position, 1, all.settings));
    }
    position = end;
    if (i == stretch.segments || i == 0) {
      (i == stretch.segments ? carries.tails : carries.heads)[item] = partial;
    } else {
      all.writeAt(partial, segment * all.segmentStride + column.out, stretch.firstRow + start, end - start);
    }
  }
}

template <class F>
void foldWith(Carver& carver, const RaggedJob& job, Segments segments, cudaStream_t stream) {
  const LongType columns = job.row.plan.outputs;
  const bool hasCloseRows = llabs(job.rowStride) <= kCloseRows && job.rows >= TileOf<F>::kSize / 4;
  const bool isByBlock = columns == 1 || hasCloseRows;
  const int steps = isByBlock ? TileOf<F>::kSize : kColumnSteps;
  const LongType most = job.by == Segmenting::Keys ? folds::minOf(job.segments, job.rows) : job.segments;
  const Path path{segments.bounds, job.rows, most, ceilDiv(job.rows + most, steps), steps};
  const Carries<typename F::Partial> carries(carver, path.tiles, columns);
  auto* firstRows = carver.take<LongType>(path.tiles + 1);
  if (carver.isMeasuring()) return;

  segments.firstRows = firstRows;
  const SegmentRules<typename F::Partial> rules{segments};
  check(launchOver(cutPath, path.tiles + 1, kCarryThreads, kCarryThreads, stream, path, carries.endedBefore, firstRows),
        "launching a kernel");
  check(isByBlock
            ? launchOver(foldByBlock<F>, path.tiles * columns, 1, TileOf<F>::kThreads, stream, rules, carries)
            : launchOver(foldByThread<F>, path.tiles * columns, kColumnThreads, kColumnThreads, stream, rules, carries),
        "launching a kernel");
  check(closeSegments(rules, carries, stream), "launching a kernel");
}

/// As folds::visitFold, but sums convert their elements as they load them, which keeps the build short.
template <class Visitor>
void visitRaggedFold(const folds::Recipe& recipe, Visitor visitor) {
  using folds::Chosen, folds::Converting, folds::Sum;
  const DataType type = recipe.settings.type;
  if (recipe.op.fold == Fold::Product) return folds::visitFold<Fold::Product, kNarrowestLane>(recipe, visitor);
  if (recipe.op.fold != Fold::Sum)
    return folds::visitFolds<Fold::Extremum, Fold::ArgExtremum, kNarrowestLane>(recipe, visitor);
  if (type == sd::FLOAT32) return visitor(Chosen<Sum<float>>{});
  if (isFloating(type) && type != sd::DOUBLE) return visitor(Chosen<Converting<Sum<float>>>{});
  if (isFloating(type) || recipe.op.output == Output::Real) return visitor(Chosen<Converting<Sum<double>>>{});
  visitor(Chosen<Converting<Sum<int64_t>>>{});
}

}  // namespace

void foldSegments(Carver& carver, const RaggedJob& job, const Bounds& bounds, cudaStream_t stream) {
  const Job& row = job.row;
  Segments segments{row.x.data,
                    row.z,
                    row.recipe.settings,
                    job.rowStride,
                    job.segmentStride,
                    bounds,
                    job.by != Segmenting::Offsets,
                    nullptr,
                    0,
                    {}};
  if (row.plan.outputs != 0) {
    segments.x += row.plan.origin.x * row.elementBytes;
    segments.z.data += row.plan.origin.out * sizeOf(row.z.target.type);
    for (const Axis& axis : row.plan.kept)
      segments.columns[segments.columnAxes++] = {Divisor::of(axis.extent), axis.stride};
  }
  if (bounds.elements.data != nullptr) {
    segments.x = bounds.elements.data;
    segments.rowStride = (bounds.elements.isWide ? 8 : 4) / row.elementBytes;
  }
  visitRaggedFold(row.recipe, [&]<class F>(std::type_identity<F>) {
    if constexpr (kIsRagged<F>) foldWith<F>(carver, job, segments, stream);
  });
}

}  // namespace tadpole::gpu
