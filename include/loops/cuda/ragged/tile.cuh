// Folds a tile of elements, cut into segments anywhere, in shared memory. Each thread folds a stretch of the same
// length, so the cuts do not affect the balance.
//
// `Rules` is as for carries.cuh, and has a Lane and partialOf(lanes, index of the first).
#pragma once

#include <ops/lanes.h>

#include <cub/block/block_scan.cuh>

namespace tadpole::gpu {

inline constexpr int kTileThreads = 256;

/// N lanes as the elements of a ThreadPiece; the first `count` of them are used.
template <class Lane, int N>
struct LaneList {
  Lane lanes[N];
  int count = N;

  __device__ __forceinline__ Lane first() const { return lanes[0]; }
  __device__ __forceinline__ int positionOf(int number) const { return number; }
  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) const {
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i < count) visit(lanes[i], lanes[i], i);
    }
  }
};

template <class Lane, class Partial>
class SegmentedTile {
  /// An element, which the partial of its segment replaces if it is the segment's last.
  struct alignas(Lane) alignas(Partial) Slot {
    char bytes[sizeof(Lane) > sizeof(Partial) ? sizeof(Lane) : sizeof(Partial)];
  };
  struct Stretch {
    Partial open;
    int hasEnd;
  };
  using Scan = cub::BlockScan<Stretch, kTileThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  static_assert(sizeof(Slot) <= 176, "a tile of these values does not fit in shared memory");

 public:
  static constexpr int kItems = sizeof(Slot) <= 8 ? 16 : sizeof(Slot) <= 16 ? 8 : sizeof(Slot) <= 32 ? 4 : 1;
  static constexpr int kSize = kItems * kTileThreads;

  /// A bit for each position, set where a segment has its last element.
  uint32_t ends[kSize / 32];

  __device__ __forceinline__ Lane& laneAt(unsigned position) { return reinterpret_cast<Lane&>(slotAt(position)); }
  __device__ __forceinline__ Partial& partialAt(unsigned position) {
    return reinterpret_cast<Partial&>(slotAt(position));
  }

  /// For all threads, once they can see `ends` and the first `count` lanes. Leaves a partial at each end, and returns
  /// the tile's tail.
  template <class Rules>
  __device__ __forceinline__ Partial fold(const Rules& rules, int count, LongType firstIndex) {
    const unsigned first = threadIdx.x * kItems;
    const unsigned ownEnds = ends[first / 32] >> first % 32 & ((1U << kItems) - 1);
    const int own = count - static_cast<int>(first);
    Slot* slots = &slotAt(first);
    LaneList<Lane, kItems> all;
    TADPOLE_UNROLL
    for (int i = 0; i < kItems; ++i) all.lanes[i] = reinterpret_cast<Lane&>(slots[i]);

    Stretch stretch{rules.identity(), ownEnds != 0};
    if (__all_sync(0xffffffffU, ownEnds == 0 && own >= kItems)) {
      stretch.open = rules.partialOf(all, firstIndex + first);
    } else {
      TADPOLE_UNROLL
      for (int i = 0; i < kItems; ++i) {
        if (i >= own) break;
        rules.merge(stretch.open, rules.partialOf(LaneList<Lane, 1>{{all.lanes[i]}}, firstIndex + first + i));
        if ((ownEnds >> i & 1) != 0) {
          reinterpret_cast<Partial&>(slots[i]) = stretch.open;
          stretch.open = rules.identity();
        }
      }
    }

    const auto join = [&](Stretch earlier, const Stretch& later) {
      if (later.hasEnd != 0) return later;
      rules.merge(earlier.open, later.open);
      return earlier;
    };
    Stretch before;
    Stretch whole;
    Scan(scan_).ExclusiveScan(stretch, before, Stretch{rules.identity(), 0}, join, whole);
    if (ownEnds != 0) {
      Partial& firstEnded = reinterpret_cast<Partial&>(slots[__ffs(ownEnds) - 1]);
      rules.merge(before.open, firstEnded);
      firstEnded = before.open;
    }
    __syncthreads();
    return whole.open;
  }

 private:
  /// A gap after each thread's slots spreads the threads over the banks.
  static constexpr int kGap = kItems > 1 ? 1 : 0;

  __device__ __forceinline__ Slot& slotAt(unsigned position) { return slots_[position + position / kItems * kGap]; }

  Slot slots_[kSize + kGap * kTileThreads];
  typename Scan::TempStorage scan_;
};

}  // namespace tadpole::gpu
