// Builds the row of kernels for each fold. The folds are compiled in groups, so that the build runs in parallel.
#pragma once

#include <loops/cuda/all_pairs.cuh>
#include <loops/cuda/columns.cuh>
#include <loops/cuda/rows.cuh>
#include <loops/cuda/short_rows.cuh>

namespace tadpole::gpu {

template <class F, class Reader>
Kernel groupKernel() {
  return {reinterpret_cast<const void*>(reduceInGroups<F, Reader>), Reader::kResidentBlocks};
}

template <class F>
Kernels kernelsOf() {
  Kernels kernels{};
  kernels.strided = groupKernel<F, ColumnReader<F>>();
  kernels.stridedPiece = ColumnReader<F>::kLoads;
  kernels.columnsInWord = ColumnReader<F>::kColumns;
  kernels.partialBytes = sizeof(typename F::Partial);
  if constexpr (!folds::kConverts<F>) {
    kernels.rows = groupKernel<F, RowReader<F>>();
    kernels.rowPiece = RowReader<F>::kLoads;
    kernels.staged.function = reinterpret_cast<const void*>(reduceStaged<F>);
    // A float sum is one chain of roundings.
    constexpr bool kIsExact = std::is_integral_v<typename F::Lane> &&
                              (sizeof(typename F::Element) < 8 || folds::kIsBits<typename F::Element>);
    kernels.longestStaged = kIsExact ? 255 : 56;
  }
  if constexpr (F::kPair) {
    kernels.pairs.function = reinterpret_cast<const void*>(reduceAllPairs<F>);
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
