// The kernel that rows, columns and strided views share. A group of lanes folds each output's slots, a tree merges
// the lanes, and where an output is split over blocks, the last block to arrive merges theirs in a fixed order.
#pragma once

#include <loops/cuda/scratch.h>

#include <cub/util_ptx.cuh>
#include <loops/cuda/addressing.cuh>
#include <loops/cuda/meeting.cuh>

namespace tadpole::gpu {

/// Where a slot's first element is.
struct Slot {
  Offsets at;
  LongType remaining;  ///< Elements from there to the end of the row; none in the unused slots of a last span.
};

/// kPacket elements are loaded together, and a slot has kLoads such packets.
template <int kPacket, int kLoads>
__device__ __forceinline__ Slot slotAt(const Launch& launch, const Offsets& origin, LongType slot) {
  Offsets at{origin.x, origin.y, 0, 0};
  if (launch.outerAxes != 0) {
    LongType row = slot;
    slot = launch.slotsInRow.take(row);
    at = locate(at, launch.axes + launch.keptAxes, launch.outerAxes, row);
  }
  const LongType spanStart = slot >> launch.spanShift << launch.spanShift;
  const LongType start = (slot + spanStart * (kLoads - 1)) * kPacket;
  return {at + launch.along.stride * start, launch.along.extent - start};
}

/// Leaves the group's total in lane 0. Every thread of the block must call it.
template <class Partial>
__device__ __forceinline__ void mergeLanes(Partial& partial, const Launch& launch, int lane) {
  __shared__ Partial exchange[kBlockThreads];
  const int laneStep = launch.lanesAdjacent ? 1 : launch.groupsInBlock;
  const int shuffledBelow = launch.lanesAdjacent ? 32 : 1;
  if (launch.lanes > shuffledBelow) __syncthreads();  // The last use of `exchange` is over.
#pragma unroll 1
  for (int half = launch.lanes / 2; half > 0; half /= 2) {
    Partial other;
    if (half >= shuffledBelow) {
      if (lane >= half && lane < 2 * half) exchange[threadIdx.x] = partial;
      __syncthreads();
      if (lane < half) other = exchange[threadIdx.x + half * laneStep];
    } else {
      if (lane >= 32) break;
      other = cub::ShuffleDown<32>(partial, half, 31, 0xffffffffU);
    }
    if (lane < half) partial.merge(other, launch.settings);
  }
}

/// Lets the lanes of a search stop once one of them has a match that no later slot can beat.
class Bulletin {
 public:
  __device__ __forceinline__ Bulletin(const Launch& launch, LongType tile, int group, int lane) {
    __shared__ unsigned long long inBlock[kBlockThreads];
    if (!launch.stopsEarly) return;
    const bool isShared = gridDim.y > 1 && launch.groupsInBlock == 1;
    found_ = isShared ? &reinterpret_cast<Meeting*>(launch.scratch)[tile].found : &inBlock[group];
    __syncthreads();
    if (lane == 0) inBlock[group] = 0;
    __syncthreads();
  }

  /// Reads only now and then, since every warp of the grid may be reading one address.
  __device__ __forceinline__ bool hasMatchBy(LongType index) {
    if (found_ == nullptr) return false;
    if (own_ <= static_cast<unsigned long long>(index)) return true;
    if (++turns_ % 8 != 2) return false;
    return (__isShared(found_) ? atomicMax(found_, 0) : __ldcv(found_)) >= ~static_cast<unsigned long long>(index);
  }

  /// One lane speaks for its group's lanes in a warp: the first, whose slot comes first.
  __device__ __forceinline__ void post(unsigned long long index, int group) {
    if (found_ == nullptr || index >= own_) return;
    own_ = index;
    const unsigned peers = __match_any_sync(__activemask(), group);
    if (threadIdx.x % 32 == __ffs(peers) - 1) atomicMax(found_, ~index);
  }

 private:
  unsigned long long* found_ = nullptr;
  unsigned long long own_ = ~0ULL;
  int turns_ = 0;
};

template <class F, class Reader>
__device__ __forceinline__ void foldSlots(Array<typename F::Partial, Reader::kColumns>& partials, const Launch& launch,
                                          const Outputs& outputs, LongType tile, int group, int lane) {
  const LongType first = outputs.count == 0 ? launch.slots : LongType{blockIdx.y} * launch.lanes + lane;
  const auto sweep = [&](auto isOver, auto report) {
#pragma unroll 1
    for (LongType number = first; number < launch.slots; number += gridDim.y * launch.lanes) {
      const Slot slot = slotAt<Reader::kPacket, Reader::kLoads>(launch, outputs.at, number);
      if (slot.remaining <= 0) continue;
      if (isOver(slot)) break;
      Reader::fold(partials, launch, slot, outputs.count);
      report();
    }
  };
  if constexpr (folds::Settles<typename F::Partial>) {
    Bulletin bulletin(launch, tile, group, lane);
    // With several columns, the thread is done at the latest of their matches.
    const auto latest = [&] {
      auto index = static_cast<uint64_t>(partials[0].index);
      TADPOLE_UNROLL
      for (int c = 1; c < Reader::kColumns; ++c) index = c < outputs.count ? folds::maxOf<uint64_t>(index, partials[c].index) : index;
      return index;
    };
    sweep([&](const Slot& slot) { return bulletin.hasMatchBy(slot.at.out); }, [&] { bulletin.post(latest(), group); });
  } else {
    sweep([](const Slot&) { return false; }, [] {});
  }
}

/// Tiles of outputs lie along the grid's x, and the splits of each along its y.
template <class F, class Reader>
__global__ void __launch_bounds__(kBlockThreads, Reader::kResidentBlocks) reduceInGroups(const __grid_constant__ Launch launch) {
  using Partial = typename F::Partial;
  const int thread = static_cast<int>(threadIdx.x);
  const int lane = launch.lanesAdjacent ? thread & (launch.lanes - 1) : thread / launch.groupsInBlock;
  const int group = launch.lanesAdjacent ? thread >> (__ffs(launch.lanes) - 1) : thread - lane * launch.groupsInBlock;
  const int splits = static_cast<int>(gridDim.y);
  const int columns = Reader::kColumns == 1 ? 1 : launch.block;

#pragma unroll 1
  for (LongType tile = blockIdx.x; tile < launch.tiles; tile += gridDim.x) {
    const LongType number = tile * launch.groupsInBlock + group;
    Outputs outputs{};
    if (number < launch.groups && lane < launch.lanes) outputs = outputsOf(launch, number);
    Array<Partial, Reader::kColumns> partials;
    TADPOLE_UNROLL
    for (int c = 0; c < Reader::kColumns; ++c) partials[c] = Partial::identity();
    foldSlots<F, Reader>(partials, launch, outputs, tile, group, lane);

    // The same code merges this block's lanes and then, in the last block, the saved partials.
#pragma unroll 1
    for (bool fromSaved = false;; fromSaved = true) {
#pragma unroll 1
      for (int c = 0; c < columns; ++c) {
        Partial* saved = reinterpret_cast<Partial*>(launch.scratch + kZeroedBytes) + (number * columns + c) * splits;
        Partial partial = partials[0];
        TADPOLE_UNROLL
        for (int i = 1; i < Reader::kColumns; ++i) partial = i == c ? partials[i] : partial;
        if (fromSaved) {
          partial = Partial::identity();
#pragma unroll 2
          for (int split = c < outputs.count ? lane : splits; split < splits; split += launch.lanes) {
            partial.merge(loadSaved(saved + split), launch.settings);
          }
        }
        mergeLanes(partial, launch, lane);
        if (lane != 0 || c >= outputs.count) continue;
        if (splits == 1 || fromSaved) {
          writeOutputs(partial, launch, outputs.at + launch.across.stride * c);
        } else {
          saved[blockIdx.y] = partial;
        }
      }
      if (splits == 1 || fromSaved) break;
      Meeting& meeting = reinterpret_cast<Meeting*>(launch.scratch)[tile];
      if (!arrivesLast(&meeting.arrivals, splits)) break;
      if (folds::Settles<Partial> && thread == 0) meeting.found = 0;
    }
  }
}

}  // namespace tadpole::gpu
