// A tile of elements in shared memory, cut into runs anywhere. Each thread first folds a chunk of the elements, and
// some threads a group of the chunks. A thread then folds a run of any length in a few steps: whole groups, whole
// chunks, and some loose elements at each end.
//
// `Rules` is as for carries.cuh, and has a Lane and partialOf(lanes, index of the first).
#pragma once

#include <ops/lanes.h>

#include <cub/util_ptx.cuh>
#include <cub/util_type.cuh>

namespace tadpole::gpu {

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

/// Calls `visit(i)` for each bit i that is set, in order. Four at a time share a branch, and have their loads in
/// flight.
template <class Visit>
__device__ __forceinline__ void eachBit(unsigned bits, Visit visit) {
#pragma unroll 1
  for (int start = 0; bits != 0; start += 4, bits >>= 4) {
    TADPOLE_UNROLL
    for (int i = 0; i < 4; ++i) {
      if ((bits >> i & 1) != 0) visit(start + i);
    }
  }
}

/// As LaneList, for lanes in memory, which are read anew on each pass. There may be a gap of one among them.
template <class Lane>
struct LaneSpan {
  const Lane* lanes;
  int count;
  int gap;  ///< The lanes before it.

  __device__ __forceinline__ Lane first() const { return lanes[0]; }
  __device__ __forceinline__ int positionOf(int number) const { return number > gap ? number - 1 : number; }
  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) const {
    const unsigned used = count > gap ? (2U << count) - 1 - (1U << gap) : (1U << count) - 1;
    eachBit(used, [&](int i) { visit(lanes[i], lanes[i], i); });
  }
};

/// With kListsLong the long runs are folded first and together, so that a warp of short ones does not wait for one of
/// them. The list pays unless a step costs as little as an addition.
template <class Lane, class Partial, bool kListsLong = true>
class RunTile {
  static_assert(sizeof(Partial) <= 256, "a tile of these values does not fit in shared memory");

 public:
  static constexpr int kThreads = sizeof(Partial) <= 64 ? 256 : 64;
  /// Of a chunk.
  static constexpr int kItems = sizeof(Lane) <= 4 ? 16 : sizeof(Lane) <= 8 ? 8 : sizeof(Lane) <= 16 ? 4 : 1;
  static constexpr int kSize = kItems * kThreads;

  /// A thread brings the elements at this position and every 32nd after it, so a warp brings its own chunks.
  __device__ __forceinline__ static int firstPosition() { return threadIdx.x / 32 * 32 * kItems + threadIdx.x % 32; }

  /// Stores the thread's i-th element.
  __device__ __forceinline__ void put(int i, const Lane& lane) {
    laneAt(firstPosition())[i * (32 + 32 / kPadded)] = lane;
  }

  /// The tile's first run starts at 0, and each of the others where the one before it ends.
  __device__ __forceinline__ void setEnd(int run, int position) { starts_[run + 1] = static_cast<uint16_t>(position); }
  __device__ __forceinline__ int endOf(int run) const { return starts_[run + 1]; }
  __device__ __forceinline__ int lengthOf(int run) const { return starts_[run + 1] - starts_[run]; }

  /// For all threads, once each has put its elements and set its ends.
  template <class Rules>
  __device__ __forceinline__ void summarize(const Rules& rules, int runs, LongType firstIndex) {
    if (threadIdx.x == 0) starts_[0] = longCount_ = 0;
    const bool lists = kListsLong && runs > 32;
    lists ? __syncthreads() : __syncwarp();
#pragma unroll 1
    for (int run = threadIdx.x; lists && run < runs; run += kThreads) {
      // Only ends that are out of order could overfill the list.
      if (lengthOf(run) > kItems) longRuns_[atomicInc(&longCount_, kThreads - 1)] = static_cast<uint16_t>(run);
    }
    const unsigned first = threadIdx.x * kItems;
    LaneList<Lane, kItems> chunk;
    TADPOLE_UNROLL
    for (int i = 0; i < kItems; ++i) chunk.lanes[i] = laneAt(first)[i];
    Partial partial = rules.partialOf(chunk, firstIndex + first);
    partials_.Alias()[threadIdx.x] = partial;
    TADPOLE_UNROLL
    for (int gap = 1; gap < kGroup; gap *= 2) rules.merge(partial, cub::ShuffleDown<32>(partial, gap, 31, 0xffffffffU));
    if (threadIdx.x % kGroup == 0) partials_.Alias()[kThreads + threadIdx.x / kGroup] = partial;
  }

  /// After `summarize` and a barrier. Calls `deliver(run, partial)` for each run.
  template <class Rules, class Deliver>
  __device__ __forceinline__ void foldRuns(const Rules& rules, int runs, LongType firstIndex, Deliver deliver) {
    const int longCount = kListsLong ? static_cast<int>(longCount_) : 0;
#pragma unroll 1
    for (int turn = static_cast<int>(threadIdx.x) - longCount; turn < runs; turn += kThreads) {
      const int run = turn < 0 ? longRuns_[turn + longCount] : turn;
      if (longCount == 0 || turn < 0 || lengthOf(run) <= kItems)
        deliver(run, fold(rules, starts_[run], endOf(run), firstIndex));
    }
  }

 private:
  /// Merges the elements from `from` up to `to`, in order.
  template <class Rules>
  __device__ __forceinline__ Partial fold(const Rules& rules, unsigned from, unsigned to, LongType firstIndex) {
    const auto loose = [&](unsigned start, unsigned end, unsigned gap) {
      return rules.partialOf(LaneSpan<Lane>{laneAt(start), static_cast<int>(end - start), static_cast<int>(gap)},
                             firstIndex + start);
    };
    const bool isShort = to <= from + kItems;
    const unsigned up = isShort ? to : (from + kItems - 1) / kItems * kItems;
    Partial total = from < up ? loose(from, up, kPadded - from % kPadded) : rules.identity();
    if (isShort) return total;
    const auto mergeAll = [&](unsigned start, unsigned end) {
      const Partial* partials = partials_.Alias() + start;
      eachBit((1U << (end - start)) - 1, [&](int i) { rules.merge(total, partials[i]); });
    };
    const unsigned end = to / kItems;
    const unsigned groupsUp = min((up / kItems + kGroup - 1) / kGroup * kGroup, end);
    const unsigned groupsDown = max(end / kGroup * kGroup, groupsUp);
    mergeAll(up / kItems, groupsUp);
    mergeAll(kThreads + groupsUp / kGroup, kThreads + groupsDown / kGroup);
    mergeAll(groupsDown, end);
    if (to % kItems != 0) rules.merge(total, loose(to - to % kItems, to, kPadded));
    return total;
  }

  static constexpr int kGroup = 16;
  /// A gap after so many lanes spreads threads that are a power of two apart over the banks.
  static constexpr int kPadded = sizeof(Lane) <= 4 ? 32 : sizeof(Lane) <= 8 ? 16 : 8;

  __device__ __forceinline__ Lane* laneAt(unsigned position) { return lanes_.Alias() + position + position / kPadded; }

  cub::Uninitialized<Lane[kSize + kSize / kPadded]> lanes_;
  cub::Uninitialized<Partial[kThreads + kThreads / kGroup]> partials_;  ///< Of the chunks, then of the groups.
  uint16_t starts_[kSize + 2];
  uint16_t longRuns_[kThreads];
  unsigned longCount_;
};

}  // namespace tadpole::gpu
