// The all-pairs pattern: stretches of some TADs of x and of y meet in shared memory, and each thread folds a square of
// pairs in registers.
#pragma once

#include <ops/pack.h>

#include <loops/cuda/addressing.cuh>

namespace tadpole::gpu {

template <class F>
struct PairPiece {
  using Lane = typename F::Lane;
  static constexpr int kSide = sizeof(Lane) == 4 && sizeof(typename F::Partial) == 8 ? 4 : 2;
  static constexpr int kPairs = kSide * kSide;
  static constexpr int kTads = kPairThreads * kSide;
  struct alignas(kSide * sizeof(Lane)) Side {
    Lane tads[kSide];
  };
  /// One more than the threads, which staggers the banks for the transposing stores.
  using Tile = Side[kPairDepth][kPairThreads + 1];

  const Tile& x;
  const Tile& y;
  int row;
  int column;
  int length;

  template <int N, class Combine, class Sum, class Step>
  __device__ __forceinline__ auto reduce(Combine /*combine*/, Sum identity, Step step) const {
    using Sums = folds::Pack<Sum, kPairs>;
    Array<Sums, N> sums;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) sums[i] = Sums(identity);
#pragma unroll(N == 1 ? 8 : 4)
    for (int k = 0; k < length; ++k) {
      const Side xs = x[k][row];
      const Side ys = y[k][column];
      step(sums, folds::packOf<kPairs>([&](int i) { return xs.tads[i / kSide]; }),
           folds::packOf<kPairs>([&](int i) { return ys.tads[i % kSide]; }));
    }
    return sums;
  }

  /// TADs past the last repeat it, so that every pair is an ordinary one.
  __device__ __forceinline__ static void stage(Tile& tile, const Launch& launch, const char* data, LongType offset,
                                               LongType tadStride, LongType stride, int tads, int length) {
    const bool alongTad = llabs(stride) < llabs(tadStride);
    constexpr int kEach = kTads * kPairDepth / kBlockThreads;
    // Eight neighbours take a sector of one TAD, and a warp's stores then fall in different banks.
    const auto tadOf = [&](int i) -> int { return (alongTad ? threadIdx.x / 8 : threadIdx.x % 32) + i / 4 * 32; };
    const auto depthOf = [&](int i) -> int { return (alongTad ? threadIdx.x % 8 : threadIdx.x / 32) + i % 4 * 8; };
    LongType at[kEach];
    TADPOLE_UNROLL
    for (int i = 0; i < kEach; ++i)
      at[i] = offset + min(tadOf(i), tads - 1) * tadStride + min(depthOf(i), length - 1) * stride;
    // Only the loads are compiled for each type.
    Lane lanes[kEach];
    visitStored<F>(launch.settings.type, [&]<class T>(std::type_identity<T>) {
      using Stored = folds::SignedOfSize<sizeof(T)>;
      TADPOLE_UNROLL
      for (int i = 0; i < kEach; ++i)
        lanes[i] = folds::toLane<Lane, T>(loadGlobal<Stored>(data + at[i] * LongType{sizeof(T)}));
    });
    TADPOLE_UNROLL
    for (int i = 0; i < kEach; ++i) tile[depthOf(i)][tadOf(i) / kSide].tads[tadOf(i) % kSide] = lanes[i];
  }
};

/// A thread's square of pairs, for `rows` TADs of x and `columns` of y that start at `origin`. With
/// `repeatsX`, the block's last call had the same TADs of x.
template <class F>
__device__ __forceinline__ auto foldPairs(const Launch& launch, const Offsets& origin, int rows, int columns,
                                          bool repeatsX = false) {
  using Piece = PairPiece<F>;
  using Partial = typename F::Partial;
  __shared__ typename Piece::Tile x;
  __shared__ typename Piece::Tile y;
  const bool keepsX = repeatsX && launch.sharing.rows == 1 && launch.along.extent <= kPairDepth;
  const bool hasRows =
      static_cast<int>(threadIdx.x & ~31U) / kPairThreads * Piece::kSide < rows;  // Any lane of the warp.
  Array<Partial, Piece::kPairs> partials;
  TADPOLE_UNROLL
  for (int i = 0; i < Piece::kPairs; ++i) partials[i] = Partial::identity();
#pragma unroll 1
  for (LongType outer = 0; outer < launch.sharing.rows; ++outer) {
    const Offsets row = locate(origin, launch.axes + launch.keptAxes, launch.outerAxes, outer);
#pragma unroll 1
    for (LongType start = 0; start < launch.along.extent; start += kPairDepth) {
      const Offsets at = row + launch.along.stride * start;
      const int length = static_cast<int>(min(launch.along.extent - start, LongType{kPairDepth}));
      __syncthreads();
      if (!keepsX)
        Piece::stage(x, launch, launch.x.data, at.x, launch.down.stride.x, launch.along.stride.x, rows, length);
      Piece::stage(y, launch, launch.y.data, at.y, launch.across.stride.y, launch.along.stride.y, columns, length);
      __syncthreads();
      if (!hasRows) continue;
      const auto summaries = F::summarize(Piece{x, y, static_cast<int>(threadIdx.x / kPairThreads),
                                                static_cast<int>(threadIdx.x % kPairThreads), length},
                                          launch.settings);
      TADPOLE_UNROLL
      for (int i = 0; i < Piece::kPairs; ++i) {
        Array<typename decltype(summaries)::Item::Lane, decltype(summaries)::kSize> summary;
        TADPOLE_UNROLL
        for (int field = 0; field < summary.kSize; ++field) summary[field] = summaries[field].items[i];
        partials[i].merge(Partial::from(summary, {0, 0, length}), launch.settings);
      }
    }
  }
  return partials;
}

template <class F>
__global__ void __launch_bounds__(kBlockThreads, 2) reduceAllPairs(const __grid_constant__ Launch launch) {
  using Piece = PairPiece<F>;
  awaitEarlierKernels();
#pragma unroll 1
  for (LongType tile = blockIdx.x; tile < launch.tiles; tile += gridDim.x) {
    const Outputs outputs = outputsOf(launch, tile);
    LongType rest = tile;
    launch.axes[0].extent.take(rest);
    const int rows = static_cast<int>(
        min(launch.down.extent - launch.axes[1].extent.take(rest) * Piece::kTads, LongType{Piece::kTads}));
    auto partials = foldPairs<F>(launch, outputs.at, rows, outputs.count);
    // Each turn finishes the first row of the square and moves the others up, so the finish is compiled for one row.
#pragma unroll 1
    for (int i = 0; i < Piece::kSide; ++i) {
      const int row = static_cast<int>(threadIdx.x / kPairThreads) * Piece::kSide + i;
      TADPOLE_UNROLL
      for (int j = 0; j < Piece::kSide; ++j) {
        const int column = static_cast<int>(threadIdx.x % kPairThreads) * Piece::kSide + j;
        if (row < rows && column < outputs.count) {
          writeOutputs(partials[j], launch, outputs.at + launch.down.stride * row + launch.across.stride * column);
        }
      }
      TADPOLE_UNROLL
      for (int j = Piece::kSide; j < Piece::kPairs; ++j) partials[j - Piece::kSide] = partials[j];
    }
  }
}

}  // namespace tadpole::gpu
