// How the blocks of one launch meet. Each saves its partials, and the last to arrive reads them all; or, two trips to
// memory sooner, each posts its partial and one block waits for the post.
#pragma once

#include <ops/lanes.h>

namespace tadpole::gpu {

/// Whether this block is the last of `blocks` to have saved its partials. The count wraps to zero for the next launch.
__device__ __forceinline__ bool arrivesLast(unsigned* arrivals, unsigned blocks) {
  __syncthreads();
  bool isLast = false;
  if ((threadIdx.x | threadIdx.y | threadIdx.z) == 0) {
    // One instruction both publishes the block's writes and observes those of earlier arrivals.
    unsigned earlier = 0;
    asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;" : "=r"(earlier) : "l"(arrivals), "r"(blocks - 1) : "memory");
    isLast = earlier == blocks - 1;
  }
  return __syncthreads_or(isLast) != 0;
}

/// Reads past the first-level cache, which other blocks' writes do not reach.
template <class Partial>
__device__ __forceinline__ Partial loadSaved(const Partial* saved) {
  using Word = folds::SignedOfSize<alignof(Partial)>;
  folds::Array<Word, sizeof(Partial) / sizeof(Word)> words;
  TADPOLE_UNROLL
  for (int i = 0; i < words.kSize; ++i) words[i] = __ldcg(reinterpret_cast<const Word*>(saved) + i);
  return bitCast<Partial>(words);
}

/// A partial in zeroed memory. Each word carries four of its bytes and a mark, and so needs no fence.
template <class Partial>
struct Letter {
  static constexpr int kWords = sizeof(Partial) / 4;
  unsigned long long words[kWords];

  __device__ __forceinline__ void post(const Partial& partial) {
    const auto parts = bitCast<folds::Array<uint32_t, kWords>>(partial);
    TADPOLE_UNROLL
    for (int i = 0; i < kWords; ++i)
      asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(words + i), "l"(1ULL << 32 | parts[i]) : "memory");
  }

  /// Waits for the post, and leaves zeros for the next launch.
  __device__ __forceinline__ Partial collect() {
    folds::Array<uint32_t, kWords> parts;
    for (uint32_t marks = 0; marks == 0;) {
      marks = 1;
      TADPOLE_UNROLL
      for (int i = 0; i < kWords; ++i) {
        unsigned long long word;
        asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(word) : "l"(words + i) : "memory");
        parts[i] = static_cast<uint32_t>(word);
        marks &= static_cast<uint32_t>(word >> 32);
      }
    }
    TADPOLE_UNROLL
    for (int i = 0; i < kWords; ++i) words[i] = 0;
    return bitCast<Partial>(parts);
  }
};

}  // namespace tadpole::gpu
