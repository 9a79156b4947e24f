// Builds the row of kernels for each fold. The folds are compiled in groups, so that the build runs in parallel.
#pragma once

#include <loops/cuda/all_pairs.cuh>
#include <loops/cuda/columns.cuh>
#include <loops/cuda/rows.cuh>
#include <loops/cuda/short_rows.cuh>
#include <loops/cuda/words.cuh>

namespace tadpole::gpu {

template <class F, class Reader>
Kernel groupKernel() {
  return {reinterpret_cast<const void*>(reduceInGroups<F, Reader>), Reader::kResidentBlocks, Reader::kLoads,
          Reader::kPacket, Reader::kColumns};
}

template <class F>
Kernels kernelsOf() {
  Kernels kernels{};
  kernels.strided = groupKernel<F, ColumnReader<F>>();
  kernels.partialBytes = sizeof(typename F::Partial);
  if constexpr (!folds::kConverts<F>) {
    kernels.rows = groupKernel<F, RowReader<F>>();
    if constexpr (sizeof(typename F::Element) < 4) kernels.words = groupKernel<F, WordReader<F>>();
    constexpr int kBytes = sizeof(typename F::Element);
    kernels.staged[0] = reinterpret_cast<const void*>(reduceStaged<F, kBatches[0]>);
    if constexpr (kBytes <= 4 && sizeof(typename F::Partial) <= 24)
      kernels.staged[1] = reinterpret_cast<const void*>(reduceStaged<F, kBatches[1]>);
    if constexpr (kBytes <= 2 && sizeof(typename F::Partial) == 4)
      kernels.staged[2] = reinterpret_cast<const void*>(reduceStaged<F, kBatches[2]>);
    // A float sum is one chain of roundings.
    constexpr bool kIsExact =
        (std::is_integral_v<typename F::Lane> && (kBytes < 8 || folds::kIsBits<typename F::Element>)) ||
        (folds::LoadsAsReal<typename F::Element> && kBytes == 2);
    kernels.longestStaged = kIsExact ? 255 : 56;
  }
  if constexpr (F::kPair) {
    kernels.pairs = reinterpret_cast<const void*>(reduceAllPairs<F>);
    kernels.pairsInThread = PairPiece<F>::kSide;
  }
  return kernels;
}

template <Fold kFirst, Fold kLast>
Kernels kernelsAmong(const folds::Recipe& recipe) {
  Kernels kernels{};
  folds::visitFolds<kFirst, kLast, kNarrowestLane>(recipe,
                                                   [&]<class F>(std::type_identity<F>) { kernels = kernelsOf<F>(); });
  return kernels;
}

}  // namespace tadpole::gpu
