// The all-pairs pattern: a register tile of rows of x, broadcast, against vectors of transposed y.
#pragma once

#include <loops/cpu/simd/columns.h>
#include <ops/pack.h>

namespace tadpole::cpu::TADPOLE_ISA {

template <class F>
struct PairPiece {
  using V = Vector<typename F::Lane>;
  static constexpr int kRows = 4;
  /// Eight chains hide the latency of two FMA units; folds with more state have that many with fewer pairs.
  static constexpr int kVectors = ColumnSummary<F>::kSize <= 2 && kPairLanes >= 2 * Run<F>::kWidth ? 2 : 1;
  static constexpr int kPairs = kRows * kVectors;

  const char* x;  ///< As lanes.
  const char* y;
  ptrdiff_t xStep;
  ptrdiff_t yStep;
  int length;

  template <int N, class Combine, class Sum, class Step>
  SD_INLINE auto reduce(Combine /*combine*/, Sum identity, Step step) const {
    using Sums = folds::Pack<Vector<Sum>, kPairs>;
    Array<Sums, N> sums;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) sums[i] = Sums(identity);
    _Pragma("GCC unroll 1") for (int k = 0; k < length; ++k) {
      const auto xs = folds::packOf<kPairs>(
          [&](int i) { return V(reinterpret_cast<const typename F::Lane*>(x + i / kVectors * xStep)[k]); });
      const auto ys = folds::packOf<kPairs>(
          [&](int i) { return Run<F>::read(y + k * yStep + i % kVectors * Run<F>::kWidth * Run<F>::kElementBytes); });
      step(sums, xs, ys);
    }
    return sums;
  }
};

/// The rows of x must be readable to the end of their last vector.
template <class F>
[[gnu::flatten]] void summarizePairs(const Block& given, const folds::Settings& givenSettings, char* summaries) {
  const Block block = given;
  const folds::Settings settings = givenSettings;
  using Piece = PairPiece<F>;
  constexpr int kWidth = Run<F>::kWidth;
  for (int row = 0; row < kPairRows; row += Piece::kRows) {
    // Widened once, a broadcast is a plain load.
    typename F::Lane widened[Piece::kRows][kLongestPairPiece];
    for (int i = 0; i < Piece::kRows; ++i) {
      for (int k = 0; k < block.length; k += kWidth) {
        Run<F>::read(block.x.data + (row + i) * block.x.step + k * Run<F>::kElementBytes).store(widened[i] + k);
      }
    }
    for (int lane = 0; lane < block.lanes; lane += Piece::kVectors * kWidth) {
      const Piece piece{reinterpret_cast<const char*>(widened), block.y.data + lane * Run<F>::kElementBytes,
                        sizeof(widened[0]), block.y.step, block.length};
      const auto summary = F::summarize(piece, settings);
      TADPOLE_UNROLL
      for (int field = 0; field < summary.kSize; ++field) {
        auto* to = summaryField<typename ColumnSummary<F>::Item>(summaries, field) + row * kPairLanes + lane;
        TADPOLE_UNROLL
        for (int i = 0; i < Piece::kPairs; ++i) {
          summary[field].items[i].store(to + i / Piece::kVectors * kPairLanes + i % Piece::kVectors * kWidth);
        }
      }
    }
  }
}

}  // namespace tadpole::cpu::TADPOLE_ISA
