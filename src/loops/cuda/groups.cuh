// The kernel that rows, columns and strided views share. A group of lanes folds each output's pieces, a tree merges
// the lanes, and where an output is split over blocks, the last to arrive merges theirs in a fixed tree.
#pragma once

#include <loops/cuda/scratch.h>

#include <cub/util_ptx.cuh>
#include <cuda/ptx>
#include <loops/cuda/addressing.cuh>
#include <loops/cuda/meeting.cuh>

namespace tadpole::gpu {

/// Such a fold takes pieces of twice the size, and so half as many merges.
template <class F>
inline constexpr bool kMergesSlowly =
    !F::kPair && !folds::kConverts<F> && sizeof(typename F::Partial) >= 24 && sizeof(typename F::Element) >= 4;

/// The blocks on a multiprocessor that leave a thread enough registers: 64, 80 or 128.
constexpr int residentBlocksFor(int loadedBytes, int stateBytes) {
  const int bytes = loadedBytes + 2 * stateBytes;
  return bytes <= 96 ? 4 : bytes <= 160 ? 3 : 2;
}

/// Where a lane's next piece starts.
struct Cursor {
  const char* x;
  const char* y;
  LongType index;
  LongType remaining;  ///< Elements from there to the end of the row.
};

/// A thread's place in its block.
struct Seat {
  int lane;
  int group;
  int lanes;
  int groups;
  int shuffled;  ///< Lanes that are neighbours in a block, a power of two.

  template <class Reader>
  __device__ __forceinline__ static Seat of(const Sharing& sharing) {
    const int outer = static_cast<int>(threadIdx.x + blockDim.x * threadIdx.z);
    const int outerCount = static_cast<int>(blockDim.x * blockDim.z);
    const int middle = static_cast<int>(threadIdx.y);
    const int middleCount = static_cast<int>(blockDim.y);
    if (Reader::kPacket > 1 || sharing.lanesAdjacent)
      return {outer, middle, outerCount, middleCount, static_cast<int>(blockDim.x)};
    return {middle, outer, middleCount, outerCount, 1};
  }
};

/// Leaves the total of the first `lanes` of each `width` neighbours in the first. The rest hold the identity.
template <class Partial>
__device__ __forceinline__ void mergeInWarp(Partial& partial, const folds::Settings& settings, int lanes,
                                            [[maybe_unused]] int width) {
#if __CUDA_ARCH__ >= 800
  if constexpr (requires {
                  { +partial.key } -> std::same_as<int32_t>;
                  partial.index;
                }) {
    // Three hardware reductions take a fifth of the time of five rounds of shuffles.
    if (width == 32) {
      const int32_t best = __reduce_max_sync(~0U, partial.key);
      const auto index = static_cast<uint64_t>(partial.key == best ? partial.index : folds::kHighest<LongType>);
      const uint32_t high = __reduce_min_sync(~0U, static_cast<uint32_t>(index >> 32));
      const uint32_t low = __reduce_min_sync(~0U, index >> 32 == high ? static_cast<uint32_t>(index) : ~0U);
      partial = {static_cast<LongType>(uint64_t{high} << 32 | low), best};
      return;
    }
  }
#endif
  // Lanes that have no partner merge what no one reads, which is cheaper than asking.
#pragma unroll(sizeof(Partial) <= 16 ? 5 : 1)
  for (int half = 16; half > 0; half /= 2) {
    if (half < lanes) partial.merge(cub::ShuffleDown<32>(partial, half, 31, 0xffffffffU), settings);
  }
}

/// Leaves the total of a group's first `used` lanes in lane 0. Every thread of the block must call it.
template <class Reader, class Partial>
__device__ __forceinline__ void mergeLanes(Partial& partial, const folds::Settings& settings, const Seat& seat,
                                           int used, bool isFirst) {
  __shared__ Partial exchange[Reader::kPacket > 1 ? kBlockThreads / 32 : kBlockThreads];
  const int width = min(seat.shuffled, 32);
  const int team = seat.lane >> (__ffs(width) - 1);
  const int teams = (min(used, seat.lanes) + width - 1) >> (__ffs(width) - 1);
  const bool leads = (seat.lane & (width - 1)) == 0;
  Partial* mine = exchange + seat.group;
  if constexpr (Reader::kPacket > 1) {
#pragma unroll 1
    for (int round = 0; round < 2; ++round) {
      mergeInWarp(partial, settings, round == 0 ? min(used, width) : teams, width);
      if (teams <= 1 || round == 1) break;
      if (!isFirst) __syncthreads();
      if (leads) mine[team * seat.groups] = partial;
      __syncthreads();
      if (team != 0) break;
      partial = seat.lane < teams ? mine[seat.lane * seat.groups] : Partial::identity();
    }
  } else {
    mergeInWarp(partial, settings, min(used, width), width);
    if (teams > 1 && !isFirst) __syncthreads();
#pragma unroll 1
    for (int count = teams; count > 1;) {
      const int upper = count / 2;
      count -= upper;
      if (leads && team >= count && team < count + upper) mine[team * seat.groups] = partial;
      __syncthreads();
      if (leads && team < upper) partial.merge(mine[(team + count) * seat.groups], settings);
    }
  }
}

/// A tile has one for each of its splits.
__device__ __forceinline__ Meeting* meetingsOf(const Launch& launch, LongType tile) {
  return reinterpret_cast<Meeting*>(launch.scratch) + static_cast<unsigned>(tile) * gridDim.y;
}

/// Lets the lanes of a search stop once one of them has a match that no later piece can beat.
class Bulletin {
 public:
  __device__ __forceinline__ Bulletin(const Launch& launch, LongType tile, const Seat& seat) {
    __shared__ unsigned long long inBlock[kBlockThreads];
    if (!launch.sharing.stopsEarly) return;
    const bool isShared = gridDim.y > 1 && seat.groups == 1;
    found_ = isShared ? &meetingsOf(launch, tile)->found : &inBlock[seat.group];
    if (seat.lane == 0) inBlock[seat.group] = 0;
    __syncthreads();
  }

  /// Reads only now and then, since every warp of the grid may be reading one address.
  __device__ __forceinline__ bool hasMatchBy(LongType index) {
    if (found_ == nullptr) return false;
    if (own_ <= static_cast<unsigned long long>(index)) return true;
    if (++turns_ % 8 != 2) return false;
    return (__isShared(found_) ? atomicMax(found_, 0) : __ldcv(found_)) >= ~static_cast<unsigned long long>(index);
  }

  /// One lane speaks for its group's lanes in a warp: the first, whose piece usually comes first.
  __device__ __forceinline__ void post(unsigned long long index, int group) {
    if (found_ == nullptr || index >= own_) return;
    own_ = index;
    const unsigned peers = __match_any_sync(__activemask(), group);
    if ((peers & cuda::ptx::get_sreg_lanemask_lt()) == 0) atomicMax(found_, ~index);
  }

 private:
  unsigned long long* found_ = nullptr;
  unsigned long long own_ = ~0ULL;
  int turns_ = 0;
};

/// Calls `visit(cursor)` for each of a lane's pieces, in order, until it returns false.
template <class F, class Reader, class Visit>
__device__ __forceinline__ void forEachPiece(const Launch& launch, const Offsets& origin, unsigned lane, Visit visit) {
  const Sharing& sharing = launch.sharing;
  const LongType bytes = folds::kConverts<F> ? launch.elementBytes : sizeof(typename F::Element);
  unsigned firstRow = 0;
  if (launch.outerAxes != 0) {
    const unsigned inner = sharing.rowsAdjacent ? sharing.rowLanes : sharing.alongLanes;
    firstRow = sharing.rowsAdjacent ? lane % inner : lane / inner;
    lane = sharing.rowsAdjacent ? lane / inner : lane % inner;
  }
  if (firstRow >= sharing.rowLanes || lane >= sharing.alongLanes) return;
  const auto span = static_cast<unsigned>(sharing.spanLanes);
  const unsigned spanStart = lane < span ? 0 : (span & (span - 1)) == 0 ? lane & -span : lane - lane % span;
  const unsigned start = (lane + spanStart * (Reader::kLoads - 1)) * Reader::kPacket;
  const Offsets step = Reader::kPacket > 1 ? Offsets{1, 1, launch.along.stride.out, 0} : launch.along.stride;
  const Offsets first = Offsets{origin.x, origin.y, 0, 0} + step * start;
#pragma unroll 1
  for (LongType row = firstRow; row < sharing.rows; row += sharing.rowLanes) {
    const Offsets at = locate(first, launch.axes + launch.keptAxes, launch.outerAxes, row);
    Cursor cursor{launch.x.data + at.x * bytes, launch.y.data + at.y * bytes, at.out, launch.along.extent - start};
#pragma unroll 1
    for (; cursor.remaining > 0; cursor.remaining -= sharing.turnElements) {
      if (!visit(cursor)) return;
      cursor.x += sharing.xTurn;
      cursor.y += sharing.yTurn;
      cursor.index += sharing.turnElements * step.out;
    }
  }
}

template <class F, class Reader>
__device__ __forceinline__ auto foldShare(const Launch& launch, const Outputs& outputs, LongType tile,
                                          const Seat& seat) {
  Array<typename F::Partial, Reader::kColumns> partials;
  TADPOLE_UNROLL
  for (int c = 0; c < Reader::kColumns; ++c) partials[c] = F::Partial::identity();
  const auto sweep = [&](auto isOver, auto report) {
    if (outputs.count == 0) return;
    forEachPiece<F, Reader>(launch, outputs.at, blockIdx.y * seat.lanes + seat.lane, [&](const Cursor& cursor) {
      if (isOver(cursor.index)) return false;
      Reader::fold(partials, launch, cursor, outputs.count);
      report();
      return true;
    });
  };
  if constexpr (folds::Settles<typename F::Partial>) {
    Bulletin bulletin(launch, tile, seat);
    // With several columns, the thread is done at the latest of their matches.
    const auto report = [&] {
      auto latest = static_cast<uint64_t>(partials[0].index);
      TADPOLE_UNROLL
      for (int c = 1; c < Reader::kColumns; ++c)
        latest = c < outputs.count ? folds::maxOf<uint64_t>(latest, partials[c].index) : latest;
      bulletin.post(latest, seat.group);
    };
    sweep([&](LongType index) { return bulletin.hasMatchBy(index); }, report);
  } else {
    sweep([](LongType) { return false; }, [] {});
  }
  return partials;
}

/// Tiles of outputs lie along the grid's x and z, and the splits of each along its y.
template <class F, class Reader>
__global__ void __launch_bounds__(kBlockThreads, Reader::kResidentBlocks)
    reduceInGroups(const __grid_constant__ Launch launch) {
  using Partial = typename F::Partial;
  const Seat seat = Seat::of<Reader>(launch.sharing);
  const int splits = static_cast<int>(gridDim.y);
  const int columns = Reader::kColumns == 1 ? 1 : launch.block;
  const LongType tile = tileNumber();
  const LongType number = tile * seat.groups + seat.group;
  Outputs outputs{};
  if (number < launch.groups) outputs = outputsOf(launch, number);
  awaitEarlierKernels();
  Reader::prefetch(launch, outputs.at);
  const auto partials = foldShare<F, Reader>(launch, outputs, tile, seat);

  // The same code merges this block's lanes and then, level by level, the saved partials of `launch.fanIn` splits.
  int slot = static_cast<int>(blockIdx.y);
  int spacing = 1;
  int saves = 0;
#pragma unroll 1
  for (int covered = 1;; covered *= launch.fanIn) {
#pragma unroll 1
    for (int c = 0; c < columns; ++c) {
      // Few tiles are ever split, so 32 bits hold this.
      const auto saved = [&](int split) {
        return reinterpret_cast<Partial*>(launch.scratch + kZeroedBytes) +
               ((split * columns + c) * static_cast<int>(launch.groups) + static_cast<int>(number));
      };
      Partial partial = partials[0];
      TADPOLE_UNROLL
      for (int i = 1; i < Reader::kColumns; ++i) partial = i == c ? partials[i] : partial;
      if (saves != 0) {
        partial = Partial::identity();
#pragma unroll(sizeof(Partial) <= 16 ? 4 : 1)
        for (int i = c < outputs.count ? seat.lane : saves; i < saves; i += seat.lanes) {
          partial.merge(loadSaved(saved(slot + i * spacing)), launch.settings);
        }
      }
      mergeLanes<Reader>(partial, launch.settings, seat, saves != 0 ? saves : seat.lanes, c == 0);
      if (seat.lane != 0 || c >= outputs.count) continue;
      if (covered >= splits) {
        writeOutputs(partial, launch, outputs.at + launch.across.stride * c);
      } else {
        *saved(slot) = partial;
      }
    }
    if (covered >= splits) break;
    spacing = covered;
    slot &= -(covered * launch.fanIn);
    saves = min(launch.fanIn, ((splits - slot - 1) >> (__ffs(spacing) - 1)) + 1);
    // A meeting is counted at its second slot, which is no other meeting's. A count of one stays zero, so those share
    // slot 0.
    if (!arrivesLast(&meetingsOf(launch, tile)[saves > 1 ? slot + spacing : 0].arrivals, saves)) return;
  }
  if (folds::Settles<Partial> && splits > 1 && seat.lane == 0 && seat.group == 0) meetingsOf(launch, tile)->found = 0;
}

}  // namespace tadpole::gpu
