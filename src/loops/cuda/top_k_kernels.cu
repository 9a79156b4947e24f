// Top-k. A warp holds a piece of a TAD in registers, rules out all but a few elements by the maxima of groups of them,
// and keeps the rest in a shortlist in shared memory. Each block is one warp, so that none waits for another.
#include <loops/cuda/heat.cuh>

namespace tadpole::gpu {

namespace {

/// A candidate's rank is the number that beat it. That takes more steps than a network, but none waits for another.
template <int kEach>
__device__ __forceinline__ void sortByCounting(Candidate* items, int count) {
  Candidate own[kEach];
  int ranks[kEach] = {};
  __syncwarp();
  TADPOLE_UNROLL
  for (int i = 0; i < kEach; ++i) own[i] = items[min(threadIdx.x + i * kWarpThreads, count - 1)];
#pragma unroll 4
  for (int other = 0; other < count; ++other) {
    const Candidate rival = items[other];
    TADPOLE_UNROLL
    for (int i = 0; i < kEach; ++i) ranks[i] += rival.beats(own[i]) ? 1 : 0;
  }
  __syncwarp();
  TADPOLE_UNROLL
  for (int i = 0; i < kEach; ++i) {
    if (threadIdx.x + i * kWarpThreads < count) items[ranks[i]] = own[i];
  }
  __syncwarp();
}

/// Best first. Many candidates get a bitonic sort of the next power of two.
__device__ __noinline__ void sortInWarp(Candidate* items, int count) {
  if (count == 0) return;
  if (count <= kWarpThreads) return sortByCounting<1>(items, count);
  if (count <= 2 * kWarpThreads) return sortByCounting<2>(items, count);
  if (count <= 4 * kWarpThreads) return sortByCounting<4>(items, count);
  const int size = 1 << (32 - __clz(count - 1));
  for (int i = count + threadIdx.x; i < size; i += kWarpThreads) items[i] = Candidate::worst();
  __syncwarp();
  for (int run = 2; run <= size; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
#pragma unroll 2
      for (int pair = threadIdx.x; pair < size / 2; pair += kWarpThreads) {
        const int low = 2 * pair - (pair & (gap - 1));
        const Candidate first = items[low];
        const Candidate second = items[low + gap];
        if (second.beats(first) == ((low & run) == 0)) {
          items[low] = second;
          items[low + gap] = first;
        }
      }
      __syncwarp();
    }
  }
}

/// Every lane has the same members, and calls together.
struct Shortlist {
  Candidate* items;
  int k;
  int capacity;
  Candidate baton;
  Candidate threshold = Candidate::worst();  ///< What loses to it is not among the k best.
  int count = 0;

  /// Returns whether any lane's candidate was taken.
  __device__ __forceinline__ bool offer(const Candidate& candidate) {
    const bool isTaken = candidate.beats(threshold) && baton.beats(candidate);
    const unsigned taken = __ballot_sync(kWholeWarp, isTaken);
    if (isTaken) items[count + __popc(taken & ((1U << threadIdx.x) - 1))] = candidate;
    count += __popc(taken);
    if (count > capacity - kWarpThreads) cut();
    return taken != 0;
  }

  __device__ __forceinline__ void raiseTo(const Candidate& floor) {
    if (floor.beats(threshold)) threshold = floor;
  }

  __device__ __forceinline__ void cut() {
    sortInWarp(items, count);
    if (count < k) return;
    count = k;
    raiseTo(items[k - 1]);
    __syncwarp();
  }

  /// Takes in the other splits' winners, which are in order: once a whole rank loses, so do the later ones.
  __device__ __forceinline__ void meet(const Candidate* saved) {
    constexpr int kRivals = 4;
    bool goesOn = true;
    for (int rank = 0; rank < k && goesOn; ++rank) {
      goesOn = false;
#pragma unroll 1
      for (unsigned split = 0; split < gridDim.y; split += kRivals * kWarpThreads) {
        Candidate rivals[kRivals];
        TADPOLE_UNROLL
        for (int i = 0; i < kRivals; ++i) rivals[i] = rivalOf(saved, rank, split + i * kWarpThreads + threadIdx.x);
        TADPOLE_UNROLL
        for (const Candidate& rival : rivals) goesOn |= offer(rival);
      }
    }
    cut();
  }
};

template <class Key, int kBytes, class Lane>
struct TopK {
  static constexpr int kLoads = kWarpPiece / kWarpThreads;
  static constexpr int kGroups = 4;

  __device__ __forceinline__ static Lane keyAt(const char* from, const Heat& heat) {
    using Element = folds::Bits<kBytes>;
    return rankOf<Key, kBytes>(folds::toLane<Lane, Element>(loadGlobal<folds::SignedOfSize<kBytes>>(from)),
                               heat.podium.ranking);
  }

  __device__ __forceinline__ static void sift(Shortlist& list, const Launch& launch, const Heat& heat,
                                              const Offsets& tad, const Outputs& piece) {
    Lane floor = 0;
    if (!list.threshold.findFloor(piece.at.out, floor)) return;
    const int lane = static_cast<int>(threadIdx.x);
    const LongType stride = launch.across.stride.x * kBytes;
    const char* first = launch.x.data + (tad.x + piece.at.x) * kBytes + lane * stride;
    const int loads = (piece.count - lane + kWarpThreads - 1) / kWarpThreads;

    // All loads are issued before the first is used.
    folds::SignedOfSize<kBytes> bits[kLoads];
    const char* from = first;
    TADPOLE_UNROLL
    for (int i = 0; i < kLoads; ++i, from += kWarpThreads * stride)
      bits[i] = i < loads ? loadGlobal<folds::SignedOfSize<kBytes>>(from) : 0;
    Lane keys[kLoads];
    Lane maxima[kGroups];
    TADPOLE_UNROLL
    for (int i = 0; i < kLoads; ++i) {
      const Lane key = rankOf<Key, kBytes>(folds::toLane<Lane, folds::Bits<kBytes>>(bits[i]), heat.podium.ranking);
      keys[i] = i < loads ? key : folds::kLowest<Lane>;
      maxima[i % kGroups] = i < kGroups ? keys[i] : folds::maxOf(maxima[i % kGroups], keys[i]);
    }

    const auto countFrom = [&](Lane key) {
      int count = 0;
      TADPOLE_UNROLL
      for (const Lane maximum : maxima) count += __popc(__ballot_sync(kWholeWarp, maximum >= key));
      return count;
    };
    // After the first heat, the maxima include earlier winners.
    if (heat.done == 0 && countFrom(floor) > list.k) {
      floor = raiseFloor(floor, folds::kHighest<Lane>, list.k, countFrom);
      list.raiseTo(Candidate::of(floor, folds::kHighest<LongType>));
    }

    unsigned hits = 0;
    TADPOLE_UNROLL
    for (int i = 0; i < kLoads; ++i) hits |= keys[i] >= floor ? 1U << i : 0;
    if (loads < kLoads) hits &= (1U << loads) - 1;
    // Registers cannot be indexed, so the few hits are read again, from the cache.
    for (; __any_sync(kWholeWarp, hits != 0); hits &= hits - 1) {
      const int position = (__ffs(hits) - 1) * kWarpThreads;
      list.offer(hits == 0 ? Candidate::worst()
                           : Candidate::of(keyAt(first + position * stride, heat),
                                           piece.at.out + (position + lane) * launch.across.stride.out));
    }
  }

  __device__ __forceinline__ static void write(const Launch& launch, const Heat& heat, const Offsets& tad, int rank,
                                               const Candidate& winner) {
    LongType offset = winner.index * launch.across.stride.x;
    if (heat.candidateAxes > 1) {
      offset = 0;
#pragma unroll 1
      for (int i = 0; i < heat.candidateAxes; ++i) {
        const DeviceAxis& axis = launch.axes[heat.tadAxes + i];
        offset += offsetAlong(i == 0 ? launch.across.extent : axis.extent.value,
                              i == 0 ? launch.across.stride : axis.stride, winner.index);
      }
    }
    heat.podium.putElement<kBytes>(tad, heat.done + rank, launch.x.data + (tad.x + offset) * kBytes);
    heat.podium.putIndex(tad, heat.done + rank, winner.index);
    passBaton(heat, tad, rank, winner);
  }
};

/// TADs lie along the grid's x, and the splits of each along its y.
template <class F>
__global__ void __launch_bounds__(kWarpThreads, 20)
    topKByWarp(const __grid_constant__ Launch launch, const __grid_constant__ Heat heat) {
  extern __shared__ Candidate items[];
#pragma unroll 1
  for (LongType tile = blockIdx.x; tile < launch.tiles; tile += gridDim.x) {
    const Offsets tad = locate({}, launch.axes, heat.tadAxes, tile);
    Shortlist list{items, heat.k, heat.capacity, batonOf(heat, tad)};
    __syncwarp();  // The last TAD's winners are out.
#pragma unroll 1
    for (LongType step = blockIdx.y; step < heat.steps; step += gridDim.y)
      F::sift(list, launch, heat, tad, candidatesOf(launch, heat, step));
    list.cut();
    if (gridDim.y > 1) {
      Candidate* saved = savedFor(heat, tile, 0);
      for (int rank = threadIdx.x; rank < heat.k; rank += kWarpThreads) {
        saved[rank * gridDim.y + blockIdx.y] = rank < list.count ? items[rank] : Candidate::worst();
      }
      if (!finishesTile(launch, tile)) continue;
      list.meet(saved);
    }
#pragma unroll 1
    for (int rank = threadIdx.x; rank < heat.k; rank += kWarpThreads) F::write(launch, heat, tad, rank, items[rank]);
  }
}

/// For TADs of one short axis, which stay in the cache while a thread looks for each rank in turn.
template <class F>
__global__ void __launch_bounds__(kBlockThreads)
    topKByThread(const __grid_constant__ Launch launch, const __grid_constant__ Heat heat) {
  const LongType stride = launch.across.stride.x * launch.elementBytes;
  for (LongType tile = LongType{blockIdx.x} * kBlockThreads + threadIdx.x; tile < launch.tiles;
       tile += LongType{gridDim.x} * kBlockThreads) {
    const Offsets tad = locate({}, launch.axes, heat.tadAxes, tile);
    const char* first = launch.x.data + tad.x * launch.elementBytes;
    Candidate last = Candidate::best();
#pragma unroll 1
    for (int rank = 0; rank < heat.k; ++rank) {
      Candidate next = Candidate::worst();
#pragma unroll 4
      for (int i = 0; i < static_cast<int>(launch.across.extent); ++i) {
        const Candidate candidate = Candidate::of(F::keyAt(first + i * stride, heat), i);
        if (candidate.beats(next) && last.beats(candidate)) next = candidate;
      }
      F::write(launch, heat, tad, rank, next);
      last = next;
    }
  }
}

}  // namespace

TopKKernels topKKernels(DataType type) {
  TopKKernels kernels{};
  visitRank<TopK, kNarrowestLane>(type, [&]<class F>(std::type_identity<F>) {
    kernels = {reinterpret_cast<const void*>(topKByWarp<F>), reinterpret_cast<const void*>(topKByThread<F>)};
  });
  return kernels;
}

}  // namespace tadpole::gpu
