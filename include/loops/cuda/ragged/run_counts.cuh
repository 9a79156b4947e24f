// How many runs end before a tile, found while the tiles run. A decoupled look-back walks back 32 tiles for each trip
// to memory, with hundreds in flight; here tiles also add their counts to those of their groups, so one trip is enough.
// As in CUB, a block waits only for lower ones, which start no later.
#pragma once

#include <loops/cuda/ragged/carver.h>

#include <cuda/atomic>

namespace tadpole::gpu {

class RunCounts {
  using Word = unsigned long long;

 public:
  RunCounts(Carver& carver, LongType tiles) : groups_(ceilDiv(tiles, kGroup)), words_(carver.take<Word>(wordCount())) {}

  /// All start as zero.
  TADPOLE_INLINE LongType wordCount() const { return groups_ * (kGroup + 2); }
  __device__ __forceinline__ void clear(LongType word) const { words_[word] = 0; }

  __device__ __forceinline__ void publish(int tile, int runs) const {
    at(tile).store(kArrival + runs, cuda::memory_order_relaxed);
    atomicAdd(words_ + sumOf(tile / kGroup), kArrival + runs);
  }

  /// For a whole warp. Adds up the earlier tiles of the group, 31 earlier groups, and all that came before those.
  __device__ __forceinline__ LongType before(int tile) const {
    const int lane = threadIdx.x % 32;
    const int group = tile / kGroup;
    const bool isBase = lane == 31;
    const int earlier = group - min(lane + 1, 31);
    const Word complete = isBase ? kArrival : kGroup * kArrival;
    Word near = lane < tile % kGroup ? 0 : kArrival;
    Word far = earlier >= 0 ? 0 : complete;
    while (true) {
      if (near == 0) near = at(group * kGroup + lane).load(cuda::memory_order_relaxed);
      if (far < complete) far = at(isBase ? baseOf(earlier) : sumOf(earlier)).load(cuda::memory_order_relaxed);
      if (__all_sync(0xffffffffU, near != 0 && far >= complete)) break;
      __nanosleep(200);
    }
    Word total = (near + far) % kArrival;
    TADPOLE_UNROLL
    for (int gap = 16; gap > 0; gap /= 2) total += __shfl_xor_sync(0xffffffffU, total, gap);
    if (tile % kGroup == 0 && lane == 0) at(baseOf(group)).store(kArrival + total, cuda::memory_order_relaxed);
    return static_cast<LongType>(total);
  }

 private:
  static constexpr int kGroup = 32;
  /// A word has its count below this, and above it the number of tiles that have written to it.
  static constexpr Word kArrival = Word{1} << 56;

  __device__ __forceinline__ LongType sumOf(int group) const { return groups_ * kGroup + group; }
  __device__ __forceinline__ LongType baseOf(int group) const { return sumOf(group) + groups_; }
  __device__ __forceinline__ cuda::atomic_ref<Word, cuda::thread_scope_device> at(LongType word) const {
    return cuda::atomic_ref<Word, cuda::thread_scope_device>(words_[word]);
  }

  LongType groups_;
  Word* words_;
};

}  // namespace tadpole::gpu
