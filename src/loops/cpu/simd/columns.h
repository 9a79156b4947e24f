// The column pattern: each lane has a TAD of its own. Short rows come here too, transposed.
#pragma once

#include <loops/cpu/simd/run.h>

namespace tadpole::cpu::TADPOLE_ISA {

template <class F>
using ColumnRun = Run<F, false>;

/// Each row is prefetched a few lines on, and from near its end, in the strip's next block.
SD_INLINE ptrdiff_t aheadOf(const Strip& strip, int lane, int lanes) {
  constexpr ptrdiff_t kLead = 6 * kLineBytes;
  const ptrdiff_t width = lanes * strip.advance;
  const ptrdiff_t lead = folds::minOf(width, kLead);
  return lane * strip.advance + lead < width ? lead : lead - width + strip.ahead;
}

template <class F>
class ColumnPiece {
  using V = Vector<typename F::Lane>;

 public:
  SD_INLINE ColumnPiece(const ColumnRun<F>& run, int length) : run_(run), length_(length) {}

  SD_INLINE int length() const { return length_; }
  SD_INLINE V first() const { return Run<F>::read(run_.x); }

  template <int N, class Combine, class Sum, class Step>
  SD_INLINE auto reduce(Combine combine, Sum identity, Step step) const {
    return run_.template accumulate<N>(length_, combine, identity, step);
  }

  template <class Test>
  SD_INLINE V count(Test test) const {
    return folds::sumOf<typename F::Lane>(*this, [&](V total, V x, V) { return total + select(test(x), V(1), V(0)); });
  }

  /// Walks towards the wanted end, so that the last match seen is the answer.
  template <class Test>
  SD_INLINE V find(Test test, bool backwards) const {
    const int direction = backwards ? 1 : -1;
    int row = backwards ? 0 : length_ - 1;
    V position(row);
    V found(-1);
    for (int left = length_; left > 0; --left, row += direction, position = position + V(direction)) {
      found = select(test(run_.at(row)), position, found);
    }
    return found;
  }

  template <class Key>
  SD_INLINE Array<V, 2> top(Key key) const {
    return run_.track(length_, key, V(0), V(1));
  }

 private:
  ColumnRun<F> run_;
  int length_;
};

template <class F>
using ColumnSummaries = decltype(F::summarize(std::declval<ColumnPiece<F>>(), folds::Settings{}));
template <class F>
using ColumnSummary = Array<typename ColumnSummaries<F>::Item::Lane, ColumnSummaries<F>::kSize>;

template <class F>
[[gnu::flatten]] void summarizeColumns(const Block& given, const folds::Settings& givenSettings, char* summaries) {
  // Copies, which the stores below cannot alias.
  const Block block = given;
  const folds::Settings settings = givenSettings;
  constexpr int kWidth = Run<F>::kWidth;
  for (int next = 0; next < block.lanes; next += kWidth) {
    const int lane = folds::minOf(next, block.lanes - kWidth);  // A ragged end repeats a few columns.
    const ColumnRun<F> run{
        block.x.data + lane * block.x.advance, block.y.data + lane * block.y.advance, block.x.step, block.y.step,
        aheadOf(block.x, lane, block.lanes),   aheadOf(block.y, lane, block.lanes)};
    const auto summary = F::summarize(ColumnPiece<F>(run, block.length), settings);
    TADPOLE_UNROLL
    for (int i = 0; i < summary.kSize; ++i) {
      summary[i].store(summaryField<typename ColumnSummary<F>::Item>(summaries, i) + block.firstLane + lane);
    }
  }
}

}  // namespace tadpole::cpu::TADPOLE_ISA
