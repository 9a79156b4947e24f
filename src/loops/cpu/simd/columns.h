// The column pattern: each lane has a TAD of its own. Short rows come here too, transposed.
#pragma once

#include <loops/cpu/simd/run.h>

namespace tadpole::cpu::TADPOLE_ISA {

/// One operand's rows, from some column on.
struct ColumnStrip {
  const char* data;
  ptrdiff_t step;
  ptrdiff_t advance;  ///< Bytes between vectors that go abreast.
  ptrdiff_t ahead;

  /// Each row is prefetched where the next columns are, and from near its end, in the strip's next block. With no
  /// `leadBytes`, a few rows further down instead.
  SD_INLINE ColumnStrip(const Strip& strip, int lanes, ptrdiff_t lane, int vectorLanes, ptrdiff_t leadBytes)
      : data(strip.data + lane * strip.advance), step(strip.step), advance(vectorLanes * strip.advance) {
    const ptrdiff_t width = lanes * strip.advance;
    const ptrdiff_t lead = folds::minOf(width, leadBytes);
    ahead = leadBytes == 0 ? 3 * step : lane * strip.advance + lead < width ? lead : lead - width + strip.ahead;
  }
};

/// kAbreast vectors of columns, side by side. A column's bits do not depend on how many there are, or on kShort, which
/// unrolls a short piece, so that the processor's stride prefetcher follows each row.
template <class F, int kAbreast = 1, bool kShort = false>
class ColumnPiece {
  template <class T>
  using Of = folds::PackOrOne<Vector<T>, kAbreast>;
  using V = Of<typename F::Lane>;

 public:
  /// Each two vectors then hold the even and the odd columns of both, which saves a shuffle in every row.
  static constexpr bool kAlternates = std::is_same_v<typename F::Element, bfloat16> && kAbreast >= 4 && !F::kPair;

  SD_INLINE ColumnPiece(const ColumnStrip& x, const ColumnStrip& y, int length) : x_(x), y_(y), length_(length) {}

  SD_INLINE int length() const { return length_; }
  SD_INLINE V first() const { return at(0); }
  SD_INLINE V at(int row, int /*phase*/ = 0) const {
    return read(x_.data + row * x_.step, Run<F>::kVectorStep, x_.ahead);
  }

  template <int N, class Combine, class Sum, class Step>
  SD_INLINE auto reduce(Combine combine, Sum identity, Step step) const {
    Array<Of<Sum>, N> identities;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) identities[i] = Of<Sum>(identity);
    const char* xAt = x_.data;
    const char* yAt = y_.data;
    const auto chain = [&](int count) {
      auto sums = identities;
      const auto take = [&] {
        const V x = read(xAt, Run<F>::kVectorStep, x_.ahead);
        step(sums, x, F::kPair ? read(yAt, y_.advance, y_.ahead) : x);
        xAt += x_.step;
        if constexpr (F::kPair) yAt += y_.step;
      };
      const auto takeFour = [&] {
        TADPOLE_UNROLL
        for (int i = 0; i < 4; ++i) take();
      };
      for (; kShort && count >= 16; count -= 16) {
        TADPOLE_UNROLL
        for (int i = 0; i < 4; ++i) takeFour();
      }
      for (; kShort && count >= 4; count -= 4) takeFour();
      _Pragma("GCC unroll 1") for (; count > 0; --count) take();
      return sums;
    };
    if (!std::is_floating_point_v<Sum> || std::is_same_v<Combine, folds::Greater>) return chain(length_);
    auto sums = identities;
    for (int left = length_; left > 0; left -= kShortColumnPiece) {
      auto more = chain(folds::minOf(left, kShortColumnPiece));
      TADPOLE_UNROLL
      for (int i = 0; i < N; ++i) sums[i] = combine(sums[i], more[i]);
      if (kShort) break;
    }
    return sums;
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
      found = select(test(at(row)), position, found);
    }
    return found;
  }

  template <class Key>
  SD_INLINE Array<V, 2> top(Key key) const {
    auto [best, found] = track(*this, length_, key, Vector<typename F::Lane>(0), Vector<typename F::Lane>(1));
    return {{as<typename F::Lane>(best), found}};
  }

 private:
  SD_INLINE static V read(const char* from, ptrdiff_t advance, ptrdiff_t ahead) {
    V vectors;
    TADPOLE_UNROLL
    for (int i = 0; i < kAbreast; ++i) {
      if (Run<F>::prefetches(i)) prefetch(from, ahead + i * Run<F>::kVectorStep);
    }
    TADPOLE_UNROLL
    for (int i = 0; i < kAbreast; ++i) {
      const char* at = from + i * advance;
      folds::itemOf(vectors, i) = kAlternates ? Run<F>::readOneOfTwo(at, i % 2 != 0) : Run<F>::read(at);
    }
    return vectors;
  }

  ColumnStrip x_;
  ColumnStrip y_;
  int length_;
};

template <class F>
using ColumnSummaries = decltype(F::summarize(std::declval<ColumnPiece<F>>(), folds::Settings{}));
template <class F>
using ColumnSummary = Array<typename ColumnSummaries<F>::Item::Lane, ColumnSummaries<F>::kSize>;

/// Stops at a guess that does not hold. Returns the first lane that is left to do. In one function with the other
/// widths, the compiler would spill the accumulators of those that it takes for rare.
template <class F, bool kGuessing, int kAbreast, bool kShort>
[[gnu::noinline, gnu::flatten]] int summarizeWidth(int next, const Block& given, const folds::Settings& givenSettings,
                                                   char* summaries) {
  // Copies, which the stores of summaries cannot alias.
  const Block block = given;
  const folds::Settings settings = givenSettings;
  constexpr int kWidth = Run<F>::kWidth * kAbreast;
  // The fewer the rows, the further along each the prefetches must run to keep memory busy. But what is fetched a whole
  // tall piece ahead leaves the nearest cache before its use, which pays only where it comes from afar.
  const ptrdiff_t lead =
      !kShort && block.isCached
          ? 0
          : folds::maxOf<ptrdiff_t>(folds::maxOf<ptrdiff_t>(6 * kLineBytes, kAbreast * Run<F>::kVectorStep),
                                    kBytesAhead / folds::maxOf(block.length, 1) & -kLineBytes);
  const int start = next;
  Strip x = block.x;
  Strip y = block.y;
  for (int layer = 0; layer < block.layers; ++layer, x.data += x.layerStep, y.data += y.layerStep) {
    for (next = start; next < block.lanes; next += kWidth) {
      // A ragged end repeats a few columns, or is left to a narrower loop.
      if (kAbreast > 4 && block.lanes - next <= kWidth * 3 / 4) break;
      const ptrdiff_t lane = folds::minOf(next, block.lanes - kWidth);
      const ColumnPiece<F, kAbreast, kShort> piece({x, block.lanes, lane, Run<F>::kWidth, lead},
                                                   {y, block.lanes, lane, Run<F>::kWidth, lead}, block.length);
      bool holds = true;
      auto summary = summaryOf<F, kGuessing>(piece, settings, holds);
      if (!holds) return layer + 1 == block.layers ? next : start;
      TADPOLE_UNROLL
      for (int i = 0; i < summary.kSize; ++i) {
        auto* to = summaryField<typename ColumnSummary<F>::Item>(summaries, i) + block.firstLane + layer * block.lanes;
        TADPOLE_UNROLL
        for (int k = 0; k < kAbreast; k += piece.kAlternates ? 2 : 1) {
          const auto vector = folds::itemOf(summary[i], k);
          if constexpr (piece.kAlternates) {
            vector.storeAlternating(folds::itemOf(summary[i], k + 1), to + lane + k * Run<F>::kWidth);
          } else {
            vector.store(to + lane + k * Run<F>::kWidth);
          }
        }
      }
    }
  }
  return next;
}

template <class F, bool kGuessing, int kAbreast, bool kShort = false>
SD_INLINE int summarizeColumnsFrom(int next, const Block& block, const folds::Settings& settings, char* summaries) {
  if (block.lanes < Run<F>::kWidth * kAbreast || next >= block.lanes) return next;
  return summarizeWidth<F, kGuessing, kAbreast, kShort>(next, block, settings, summaries);
}

/// Takes what it can of a block several vectors at a time. Returns the first lane that is left to do.
template <class F>
SD_INLINE int summarizeAbreast(const Block& block, const folds::Settings& settings, char* summaries) {
  const bool isStaged = block.x.isStaged;
  const bool isShort = block.length <= kShortColumnPiece / (liesAboutMultiple(block.x.step, 1 << 10) ? 2 : 1);
  int lane = 0;
  if (isShort && (!isStaged || block.lanes < 4 * Run<F>::kWidth)) {
    // Vectors that read less than a cache line go in twos, and share their addresses and prefetches.
    constexpr int kAbreast = Run<F>::kVectorStep < kLineBytes ? 2 : 1;
    lane = summarizeColumnsFrom<F, kTriesFirst<F>, kAbreast, true>(lane, block, settings, summaries);
  } else {
    // Rows that lie apart are read fastest in long runs, even if the accumulators do not all fit the registers.
    constexpr bool kHasMoreState = folds::kHasCompanion<typename F::Partial> || ColumnSummary<F>::kSize > 2 || F::kPair;
    constexpr int kAbreast = kHasMoreState ? 8 : 16;
    constexpr bool kFits = kVectorBytes == kLineBytes && !kHasMoreState && !F::kGuesses;
    if (!isStaged && (kFits || block.x.step >= 3 << 10))
      lane = summarizeColumnsFrom<F, kTriesFirst<F>, kAbreast>(lane, block, settings, summaries);
    if constexpr (kTriesFirst<F>) lane = summarizeColumnsFrom<F, true, 4>(lane, block, settings, summaries);
  }
  return summarizeColumnsFrom<F, false, 4>(lane, block, settings, summaries);
}

template <class F>
void summarizeColumns(const Block& block, const folds::Settings& settings, char* summaries) {
  int lane = 0;
  if constexpr (!folds::kConverts<F>) {
    if (block.x.advance != 0) lane = summarizeAbreast<F>(block, settings, summaries);
  }
  summarizeColumnsFrom<F, false, 1>(lane, block, settings, summaries);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
