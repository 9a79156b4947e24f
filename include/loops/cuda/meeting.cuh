// How the blocks of one launch meet: each saves its partials, and the last to arrive reads them all.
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

}  // namespace tadpole::gpu
