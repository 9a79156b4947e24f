// Builds the row of kernels for each fold. The folds are compiled in groups, so that the build runs in parallel.
#pragma once

#include <loops/cpu/simd/columns.h>
#include <loops/cpu/simd/pairs.h>
#include <loops/cpu/simd/partials.h>
#include <loops/cpu/simd/rows.h>

namespace tadpole::cpu::TADPOLE_ISA {

template <class F>
inline constexpr bool kIsVariance = std::is_same_v<F, folds::MomentsOf<typename F::Element>>;

/// The more steps across the lanes a row takes, the longer it must be to pay for them. The lengths are where
/// the two patterns were measured to cross.
template <class F>
constexpr int shortestRow() {
  using Partial = typename F::Partial;
  if (sizeof(Partial) <= 8 || F::kPair) return 24;
  if (folds::Indexed<Partial>) return std::clamp<int>(192 / sizeof(typename F::Lane), 40, kLongestColumnPiece);
  if (!kIsVariance<F> || Run<F>::kElementBytes == 8) return 40;
  if (!std::is_same_v<typename F::Lane, float>) return 56;
  return Run<F>::kElementBytes == 2 ? kLongestColumnPiece + 1 : 96;
}

template <class F>
consteval Kernels makeKernels(DataType convertsTo) {
  using Partial = typename F::Partial;
  // Every field but a key takes eight bytes, and a key comes last.
  constexpr int kFields = (sizeof(Partial) + 7) / 8;
  static_assert(kFields <= kMostPartialFields && ColumnSummary<F>::kSize <= kMostSummaryFields);
  Kernels kernels{
      .rows = {summarizeRows<F>, absorb<Partial, RowSummary<F>>, finish<Partial, RowSummary<F>>},
      .columns = {summarizeColumns<F>, absorb<Partial, ColumnSummary<F>>, finish<Partial, ColumnSummary<F>>},
      .pairs = {},
      .clear = clear<Partial>,
      .merge = merge<Partial>,
      .mergeSeries = mergeSeries<Partial>,
      .mergeNeighbours = mergeNeighbours<Partial>,
      .countSettled = nullptr,
      .finish = finish<Partial>,
      .vectorLanes = Run<F>::kWidth,
      .laneBytes = sizeof(typename F::Lane),
      .elementBytes = Run<F>::kElementBytes,
      .shortestRow = std::max(Run<F>::kWidth, shortestRow<F>()),
      .longestRow = kVectorsInRowPiece * Run<F>::kWidth,
      .partialFields = kFields,
      .convertsTo = convertsTo};
  // A search for the winner starts again from the top of its piece.
  if (folds::Indexed<Partial>)
    kernels.longestRow = std::min(kernels.longestRow, kRowPieceBytes / 2 / kernels.laneBytes);
  if (kernels.longestRow > F::kLongestPiece) kernels.longestRow = F::kLongestPiece;
  if constexpr (F::kPair) kernels.pairs = {summarizePairs<F>, kernels.columns.absorb, kernels.columns.finish};
  if constexpr (folds::Settles<Partial>) kernels.countSettled = countSettled<Partial>;
  return kernels;
}

template <class F>
inline constexpr Kernels kKernels = makeKernels<F>(sd::INHERIT);
template <class F>
inline constexpr Kernels kKernels<folds::Converting<F>> = makeKernels<F>(kDataType<typename F::Element>);

template <Fold kFirst, Fold kLast>
SD_INLINE const Kernels& kernelsAmong(const folds::Recipe& recipe) {
  const Kernels* kernels = nullptr;
  folds::visitFolds<kFirst, kLast, 1>(recipe, [&]<class F>(std::type_identity<F>) { kernels = &kKernels<F>; });
  return *kernels;
}

const Kernels& keyKernels(const folds::Recipe& recipe);
const Kernels& sumKernels(const folds::Recipe& recipe);
const Kernels& pairKernels(const folds::Recipe& recipe);

}  // namespace tadpole::cpu::TADPOLE_ISA
