// Segments on the GPU, in equal tiles of the merge path: a block a tile for one column, and a thread a tile and column
// for several.
#include <loops/cuda/device_guard.h>

#include <loops/cuda/ragged/carries.cuh>
#include <loops/cuda/ragged/segments.cuh>
#include <loops/cuda/ragged/tile.cuh>

namespace tadpole::gpu {

namespace {

constexpr int kColumnSteps = 128;
constexpr int kColumnThreads = 128;
constexpr int kColumnLoads = 8;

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
  const LongType ended = fits ? segmentsEndedIn(offsets, segments, steps) : 0;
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
using TileOf = SegmentedTile<typename F::Lane, typename F::Partial>;

template <class F>
__global__ void __launch_bounds__(kTileThreads, 5)
    foldOneColumn(const __grid_constant__ SegmentRules<typename F::Partial> all,
                  const Carries<typename F::Partial> carries) {
  using Tile = TileOf<F>;
  __shared__ Tile tile;
  const int thread = static_cast<int>(threadIdx.x);
  const Stretch stretch(all, carries.endedBefore, blockIdx.x, Tile::kSize);
  const IndexList& offsets = all.bounds.offsets;
  if (thread < Tile::kSize / 32) tile.ends[thread] = 0;
  __syncthreads();

  const auto rowAt = [&](int position) { return stretch.firstRow + min(position, stretch.rows - 1); };
  typename F::Lane lanes[Tile::kItems] = {};
  const bool isInOrder = all.bounds.order == nullptr;
  if (stretch.rows != 0 && isInOrder)
    loadRows<F>(lanes, all, 0, [&](int i) { return rowAt(thread + i * kTileThreads); });
#pragma unroll 2
  for (int i = thread; i < stretch.segments; i += kTileThreads) {
    const int last = stretch.positionOf(offsets[stretch.firstSegment + i + 1]) - 1;
    if (last >= 0) atomicOr(&tile.ends[last / 32], 1U << last % 32);
  }
  TADPOLE_UNROLL
  for (int i = 0; i < Tile::kItems; ++i) tile.laneAt(thread + i * kTileThreads) = lanes[i];
#pragma unroll 1
  for (int first = thread; !isInOrder && first < stretch.rows; first += 2 * kTileThreads) {
    typename F::Lane pair[2];
    loadRows<F>(pair, all, 0, [&](int i) { return all.bounds.order[rowAt(first + i * kTileThreads)]; });
    tile.laneAt(first) = pair[0];
    tile.laneAt(first + kTileThreads) = pair[1];
  }
  __syncthreads();

  const auto tail = tile.fold(TileRules<F>{all.settings}, stretch.rows, stretch.firstRow);
  if (thread == 0) {
    carries.tails[blockIdx.x] = tail;
    carries.heads[blockIdx.x] = all.identity();
  }
#pragma unroll 1
  for (int i = thread; i < stretch.segments; i += kTileThreads) {
    const LongType segment = stretch.firstSegment + i;
    const LongType start = offsets[segment];
    const LongType end = offsets[segment + 1];
    const int position = stretch.positionOf(end);
    if (start > end || (i != 0 && start < stretch.firstRow) || end != stretch.firstRow + position) {
      all.reportBadOffsets();
      continue;
    }
    const auto partial = position != 0 && start != end ? tile.partialAt(position - 1) : all.identity();
    if (i == 0) {
      carries.heads[blockIdx.x] = partial;
    } else {
      all.writeAt(partial, segment * all.segmentStride, start, end - start);
    }
  }
}

template <class F>
__global__ void __launch_bounds__(kColumnThreads)
    foldColumns(const __grid_constant__ SegmentRules<typename F::Partial> all,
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
  const int steps = columns == 1 ? TileOf<F>::kSize : kColumnSteps;
  const LongType most = job.by == Segmenting::Keys ? folds::minOf(job.segments, job.rows) : job.segments;
  const Path path{segments.bounds, job.rows, most, ceilDiv(job.rows + most, steps), steps};
  const Carries<typename F::Partial> carries(carver, path.tiles, columns);
  auto* firstRows = carver.take<LongType>(path.tiles + 1);
  if (carver.isMeasuring()) return;

  segments.firstRows = firstRows;
  const SegmentRules<typename F::Partial> rules{segments};
  check(launchOver(cutPath, path.tiles + 1, kCarryThreads, kCarryThreads, stream, path, carries.endedBefore, firstRows),
        "launching a kernel");
  check(columns == 1
            ? launchOver(foldOneColumn<F>, path.tiles, 1, kTileThreads, stream, rules, carries)
            : launchOver(foldColumns<F>, path.tiles * columns, kColumnThreads, kColumnThreads, stream, rules, carries),
        "launching a kernel");
  check(closeSegments(rules, carries, stream), "launching a kernel");
}

template <class F>
inline constexpr bool kTakesMagnitude = false;
template <template <class, int, class> class F, int kBytes, class Lane>
inline constexpr bool kTakesMagnitude<F<folds::MagnitudeKey, kBytes, Lane>> = true;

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
  visitRaggedFold(row.recipe, [&]<class F>(std::type_identity<F>) {
    if constexpr (!kTakesMagnitude<F>) foldWith<F>(carver, job, segments, stream);
  });
}

}  // namespace tadpole::gpu
