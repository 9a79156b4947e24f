// Nearest neighbours. A block folds tiles of pairs as the all-pairs kernel does, but keeps of each TAD of x only a
// sorted list in shared memory, which belongs to the half warp that folds its row.
#include <loops/cuda/all_pairs.cuh>
#include <loops/cuda/heat.cuh>

namespace tadpole::gpu {

namespace {

static_assert(2 * kPairThreads == kWarpThreads);

__device__ __forceinline__ unsigned ownHalf() { return 0xffffU << (threadIdx.x & kPairThreads); }
__device__ __forceinline__ int laneInHalf() { return static_cast<int>(threadIdx.x % kPairThreads); }

__device__ __forceinline__ Candidate fromLane(unsigned lanes, const Candidate& candidate, int lane) {
  return {__shfl_sync(lanes, candidate.key, lane), __shfl_sync(lanes, candidate.index, lane)};
}

/// A row's k best so far, followed by its baton.
__device__ __forceinline__ Candidate* listOf(int row, int k) {
  extern __shared__ Candidate lists[];
  return lists + row * (k + 1);
}

/// Inserts the half warp's candidates, one after another. Returns whether any was taken.
__device__ __noinline__ bool offer(int row, int k, Candidate candidate) {
  Candidate* list = listOf(row, k);
  const unsigned half = ownHalf();
  bool waits = list[k].beats(candidate);
  for (bool took = false;; took = true) {
    waits = waits && candidate.beats(list[k - 1]);
    const unsigned waiting = __ballot_sync(half, waits) & half;
    if (waiting == 0) return took;
    const int source = __ffs(waiting) - 1;
    const Candidate next = fromLane(half, candidate, source);
    waits = waits && threadIdx.x % kWarpThreads != source;
    // From the end, so that each entry is read before it is overwritten.
#pragma unroll 1
    for (int start = (k - 1) & -kPairThreads; start >= 0; start -= kPairThreads) {
      const int rank = start + laneInHalf();
      const bool changes = rank < k && next.beats(list[rank]);
      const Candidate moved = changes && rank > 0 && next.beats(list[rank - 1]) ? list[rank - 1] : next;
      __syncwarp(half);
      if (changes) list[rank] = moved;
      __syncwarp(half);
    }
  }
}

__device__ __forceinline__ void openLists(const Launch& launch, const Heat& heat, const Outputs& tads, int rows) {
  __syncthreads();  // The last tile's winners are out.
#pragma unroll 1
  for (int i = threadIdx.x; i < rows * (heat.k + 1); i += kBlockThreads) *(listOf(0, 0) + i) = Candidate::worst();
  __syncthreads();
  // A row past the last keeps the worst baton, and so takes nothing.
  const int row = static_cast<int>(threadIdx.x);
  if (row < tads.count) listOf(row, heat.k)[heat.k] = batonOf(heat, tads.at + launch.down.stride * row);
  __syncthreads();
}

/// Merges the splits of a tile in the last block to arrive, and writes the winners.
__device__ __noinline__ void closeLists(const Launch& launch, const Heat& heat, LongType tile) {
  const Outputs tads = tadsOf(launch, heat, tile);
  const int k = heat.k;
  const auto forEachWinner = [&](auto visit) {
    __syncthreads();
#pragma unroll 1
    for (int i = threadIdx.x; i < tads.count * k; i += kBlockThreads) visit(i / k, i % k, listOf(i / k, k)[i % k]);
  };
  if (gridDim.y > 1) {
    forEachWinner([&](int row, int rank, const Candidate& winner) {
      savedFor(heat, tile, row)[rank * gridDim.y + blockIdx.y] = winner;
    });
    if (!finishesTile(launch, tile)) return;
    for (int row = threadIdx.x / kPairThreads; row < tads.count; row += kBlockThreads / kPairThreads) {
      const Candidate* saved = savedFor(heat, tile, row);
      bool goesOn = true;
      for (int rank = 0; rank < k && goesOn; ++rank) {
        goesOn = false;
#pragma unroll 1
        for (unsigned split = 0; split < gridDim.y; split += kPairThreads)
          goesOn |= offer(row, k, rivalOf(saved, rank, split + laneInHalf()));
      }
    }
  }
  forEachWinner([&](int row, int rank, const Candidate& winner) {
    const Offsets tad = tads.at + launch.down.stride * row;
    heat.podium.putNeighbour(tad, heat.done + rank, winner);
    passBaton(heat, tad, rank, winner);
  });
}

template <class Partial>
__device__ __forceinline__ double scoreOf(const Partial& partial, const Launch& launch) {
  double score = 0;
  const Finish finish = isOwnScore(sizeof(Partial)) ? Finish::Plain : launch.sinks[0].target.finish;
  Partial::finish(launch.settings, {finish, false, sd::DOUBLE}, [&](auto valueOf) { score = valueOf(partial); });
  return score;
}

__device__ __forceinline__ int64_t keyOf(double score, const Heat& heat) {
  return rankOf<FloatRank, 8>(folds::as<int64_t>(score), heat.podium.ranking);
}

/// The key and the position of the nearest of some distances. Without a NaN they are compared as they are, which costs
/// a fifth of making their keys.
template <int N>
__device__ __forceinline__ Candidate nearestOf(const Array<double, N>& distances, const Heat& heat) {
  double least = distances[0];
  double sum = least;
  int position = 0;
  TADPOLE_UNROLL
  for (int i = 1; i < N; ++i) {
    position = distances[i] < least ? i : position;
    least = distances[i] < least ? distances[i] : least;
    sum += distances[i];
  }
  if (__builtin_expect(!folds::isNan(sum), 1)) return {keyOf(least, heat), position};
  Candidate best = Candidate::worst();
  TADPOLE_UNROLL
  for (int i = 0; i < N; ++i) {
    if (const Candidate next{keyOf(distances[i], heat), i}; next.beats(best)) best = next;
  }
  return best;
}

/// Tiles of x's TADs lie along the grid's x, and the splits of y's along its y. With kOnlyBest, k is 1, the score is
/// a distance, and each thread keeps the best of its own pairs in registers until the end.
template <class F, bool kOnlyBest>
__global__ void __launch_bounds__(kBlockThreads, 2)
    findNearest(const __grid_constant__ Launch launch, const __grid_constant__ Heat heat) {
  constexpr int kSide = PairPiece<F>::kSide;
  const int firstRow = static_cast<int>(threadIdx.x / kPairThreads) * kSide;
  const int firstColumn = laneInHalf() * kSide;
#pragma unroll 1
  for (LongType tile = blockIdx.x; tile < launch.tiles; tile += gridDim.x) {
    const Outputs tads = tadsOf(launch, heat, tile);
    openLists(launch, heat, tads, PairPiece<F>::kTads);
    Array<Candidate, kSide> best;
    TADPOLE_UNROLL
    for (int i = 0; i < kSide; ++i) best[i] = Candidate::worst();
#pragma unroll 1
    for (LongType step = blockIdx.y; step < heat.steps; step += gridDim.y) {
      const Outputs others = candidatesOf(launch, heat, step);
      auto partials =
          foldPairs<F>(launch, {tads.at.x, others.at.y, 0, 0}, tads.count, others.count, step != blockIdx.y);
      // Columns past the last repeat it, under a higher index.
      const auto indexOf = [&](LongType j) { return others.at.out + (firstColumn + j) * launch.across.stride.out; };
      if constexpr (kOnlyBest) {
        TADPOLE_UNROLL
        for (int i = 0; i < kSide; ++i) {
          Array<double, kSide> distances;
          TADPOLE_UNROLL
          for (int j = 0; j < kSide; ++j) distances[j] = scoreOf(partials[i * kSide + j], launch);
          Candidate own = nearestOf(distances, heat);
          own.index = indexOf(own.index);
          if (own.beats(best[i])) best[i] = own;
        }
      } else {
        // Each turn takes the first row of the square and moves the others up, so that one row is compiled.
#pragma unroll 1
        for (int row = firstRow; row < firstRow + kSide && __any_sync(kWholeWarp, row < tads.count); ++row) {
          const int64_t floor = listOf(row, heat.k)[heat.k - 1].key;
          TADPOLE_UNROLL
          for (int j = 0; j < kSide; ++j) {
            const Candidate next{keyOf(scoreOf(partials[j], launch), heat), indexOf(j)};
            const bool contends = next.key >= floor && firstColumn + j < others.count && row < tads.count;
            if (__any_sync(kWholeWarp, contends)) offer(row, heat.k, contends ? next : Candidate::worst());
          }
          TADPOLE_UNROLL
          for (int j = kSide; j < kSide * kSide; ++j) partials[j - kSide] = partials[j];
        }
      }
    }
    if constexpr (kOnlyBest) {
      TADPOLE_UNROLL
      for (int i = 0; i < kSide; ++i) {
        TADPOLE_UNROLL
        for (int gap = kPairThreads / 2; gap > 0; gap /= 2) {
          const Candidate other = fromLane(kWholeWarp, best[i], threadIdx.x % kWarpThreads ^ gap);
          if (other.beats(best[i])) best[i] = other;
        }
        if (laneInHalf() == 0) listOf(firstRow + i, 1)[0] = best[i];
      }
    }
    closeLists(launch, heat, tile);
  }
}

template <class F, bool kOnlyBest = false>
NearestKernel kernelOf() {
  return {reinterpret_cast<const void*>(findNearest<F, kOnlyBest>), PairPiece<F>::kTads, sizeof(typename F::Partial)};
}

/// Elements are converted as they are staged, so one kernel serves every type that has its lanes. Sums of a few
/// products of 8-bit integers are exact in floats.
template <template <class> class F>
NearestKernel convertingKernel(DataType type) {
  const bool fitsFloats = isFloating(type) ? type != sd::DOUBLE : sizeOf(type) == 1;
  return fitsFloats ? kernelOf<folds::Converting<F<float>>>() : kernelOf<folds::Converting<F<double>>>();
}

/// For folds that take the difference of 64-bit integers exactly.
template <template <class> class F>
NearestKernel wideKernel(DataType type) {
  return type == sd::INT64 ? kernelOf<F<int64_t>>() : kernelOf<F<uint64_t>>();
}

}  // namespace

NearestKernel nearestKernel(const folds::Recipe& recipe, LongType k) {
  using namespace folds;
  const DataType type = recipe.settings.type;
  const bool isWide = type == sd::INT64 || type == sd::UINT64;
  switch (recipe.op.fold) {
    case Fold::Dot: return type == sd::FLOAT32 ? kernelOf<Dot<float>>() : convertingKernel<Dot>(type);
    case Fold::Manhattan: return isWide ? wideKernel<Manhattan>(type) : convertingKernel<Manhattan>(type);
    case Fold::Cosine: return convertingKernel<Cosine>(type);
    case Fold::Jaccard: return convertingKernel<Jaccard>(type);
    case Fold::Mismatch: return isWide ? wideKernel<Mismatch>(type) : kernelOf<Converting<Mismatch<double>>>();
    default:
      if (type == sd::FLOAT32) return k == 1 ? kernelOf<Euclidean<float>, true>() : kernelOf<Euclidean<float>>();
      // These cannot leave a float's range, and the fold that guards it redoes every stretch in which two TADs agree.
      if (type == sd::HALF || sizeOf(type) == 1) return kernelOf<Converting<Euclidean<float16>>>();
      return isWide ? wideKernel<Euclidean>(type) : convertingKernel<Euclidean>(type);
  }
}

}  // namespace tadpole::gpu
