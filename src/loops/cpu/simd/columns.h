// The column pattern: each lane has a TAD of its own. Short rows come here too, transposed.
#pragma once

#include <loops/cpu/simd/run.h>

namespace tadpole::cpu::TADPOLE_ISA {

template <class F, int kAbreast>
using ColumnRun = Run<F, false, kAbreast>;

/// Each row is prefetched a few lines on, and from near its end, in the strip's next block.
class Lookahead {
 public:
  SD_INLINE Lookahead(const Strip& strip, int lanes) {
    const ptrdiff_t width = lanes * strip.advance;
    lead_ = folds::minOf(width, 6 * kLineBytes);
    wrapped_ = lead_ - width + strip.ahead;
    wrapsAt_ = width - lead_;
  }

  SD_INLINE ptrdiff_t from(ptrdiff_t offset) const { return offset < wrapsAt_ ? lead_ : wrapped_; }

 private:
  ptrdiff_t lead_;
  ptrdiff_t wrapped_;
  ptrdiff_t wrapsAt_;
};

template <class F, int kAbreast = 1>
class ColumnPiece {
  using V = typename ColumnRun<F, kAbreast>::V;

 public:
  SD_INLINE ColumnPiece(const ColumnRun<F, kAbreast>& run, int length) : run_(run), length_(length) {}

  SD_INLINE int length() const { return length_; }
  SD_INLINE V first() const { return run_.read(run_.x); }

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
    auto [best, found] = run_.track(length_, key, V(0), V(1));
    return {{as<typename F::Lane>(best), found}};
  }

 private:
  ColumnRun<F, kAbreast> run_;
  int length_;
};

template <class F>
using ColumnSummaries = decltype(F::summarize(std::declval<ColumnPiece<F>>(), folds::Settings{}));
template <class F>
using ColumnSummary = Array<typename ColumnSummaries<F>::Item::Lane, ColumnSummaries<F>::kSize>;

/// Stops at a guess that does not hold. Returns the first lane that is left to do.
template <class F, bool kGuessing, int kAbreast>
SD_INLINE int summarizeColumnsFrom(int next, const Block& block, const folds::Settings& settings, char* summaries) {
  constexpr int kWidth = Run<F>::kWidth * kAbreast;
  const Lookahead xLookahead(block.x, block.lanes);
  const Lookahead yLookahead(block.y, block.lanes);
  for (; next < block.lanes; next += kWidth) {
    const ptrdiff_t lane = folds::minOf(next, block.lanes - kWidth);  // A ragged end repeats a few columns.
    const ptrdiff_t x = lane * block.x.advance;
    const ptrdiff_t y = lane * block.y.advance;
    const ColumnRun<F, kAbreast> run{block.x.data + x, block.y.data + y,   block.x.step,
                                     block.y.step,     xLookahead.from(x), yLookahead.from(y)};
    bool holds = true;
    auto summary = summaryOf<F, kGuessing>(ColumnPiece<F, kAbreast>(run, block.length), settings, holds);
    if (!holds) break;
    TADPOLE_UNROLL
    for (int i = 0; i < summary.kSize; ++i) {
      auto* to = summaryField<typename ColumnSummary<F>::Item>(summaries, i) + block.firstLane + lane;
      TADPOLE_UNROLL
      for (int k = 0; k < kAbreast; ++k) folds::itemOf(summary[i], k).store(to + k * Run<F>::kWidth);
    }
  }
  return next;
}

template <class F>
[[gnu::flatten]] void summarizeColumns(const Block& given, const folds::Settings& givenSettings, char* summaries) {
  // Copies, which the stores of summaries cannot alias.
  const Block block = given;
  const folds::Settings settings = givenSettings;
  // Vectors that read less than a cache line go two abreast, and share their addresses and prefetches.
  constexpr int kAbreast = Run<F>::kVectorStep < kLineBytes && !F::kPair && !folds::kConverts<F> ? 2 : 1;
  int lane = 0;
  if (kAbreast == 1 || (block.lanes >= kAbreast * Run<F>::kWidth && block.x.advance != 0))
    lane = summarizeColumnsFrom<F, F::kGuesses, kAbreast>(0, block, settings, summaries);
  if constexpr (F::kGuesses || kAbreast > 1) summarizeColumnsFrom<F, false, 1>(lane, block, settings, summaries);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
