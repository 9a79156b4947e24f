// The row pattern: vectors run along a TAD, and each piece ends in one step across the lanes.
#pragma once

#include <loops/cpu/simd/run.h>

namespace tadpole::cpu::TADPOLE_ISA {

template <class Lane>
struct Floor {
  Lane bits;
  bool isSet;
};

template <class Combine, class Sum, int N>
SD_INLINE Array<Sum, N> acrossEach(Combine combine, const Array<Vector<Sum>, N>& sums) {
  Array<Sum, N> results;
  TADPOLE_UNROLL
  for (int i = 0; i < N; ++i) results[i] = across(combine, sums[i]);
  return results;
}

/// Two vectors of a row, as a piece.
template <class V>
struct RowSample {
  V vectors[2];

  SD_INLINE static int length() { return 2 * kLanes<typename V::Lane>; }

  template <int N, class Combine, class Sum, class Step>
  SD_INLINE Array<Sum, N> reduce(Combine combine, Sum identity, Step step) const {
    Array<Vector<Sum>, N> sums;
    for (auto& sum : sums.items) sum = Vector<Sum>(identity);
    step(sums, vectors[0], vectors[0]);
    step(sums, vectors[1], vectors[1]);
    return acrossEach(combine, sums);
  }
};

/// Lanes are assigned by position in the row, so alignment changes no bit. A ragged end is the vector that ends with
/// the row, less the lanes that were already seen.
template <class F>
class RowPiece {
  using Lane = typename F::Lane;
  using V = Vector<Lane>;
  /// Holds both a key and a position.
  using Ranked = SignedOfSize<sizeof(Lane) == 8 ? 8 : 4>;
  static constexpr int kWidth = Run<F>::kWidth;
  static constexpr ptrdiff_t kElementBytes = Run<F>::kElementBytes;

 public:
  /// `floor` has the bits of the greatest key so far of the same TAD, if there is one.
  SD_INLINE RowPiece(const char* x, const char* y, const Block& block, Floor<Lane>& floor)
      : run_{x, y, block.x.ahead, block.y.ahead},
        length_(block.length),
        whole_(static_cast<unsigned>(block.length) / kWidth),
        ragged_(static_cast<unsigned>(block.length) % kWidth),
        head_(static_cast<unsigned>(whole_) % kChainedVectors),
        floor_(floor) {}

  SD_INLINE int length() const { return length_; }
  SD_INLINE Lane first() const {
    SignedOfSize<kElementBytes> bits;
    __builtin_memcpy(&bits, run_.x, sizeof(bits));
    return folds::toLane<Lane, typename F::Element>(bits);
  }

  SD_INLINE bool isLong() const { return whole_ >= 4; }
  /// From the start and the middle, which serves sorted rows too.
  SD_INLINE RowSample<V> sample() const {
    return {{Run<F>::read(run_.x), Run<F>::read(run_.x + whole_ / 2 * Run<F>::kVectorStep)}};
  }

  template <int N, class Combine, class Sum, class Step>
  SD_INLINE Array<Sum, N> reduce(Combine combine, Sum identity, Step step) const {
    auto sums = run_.template accumulate<N>(head_, combine, identity, step);
    for (int start = head_; __builtin_expect(start < whole_, 0); start += kChainedVectors) {
      auto stretch = run_.from(start).template accumulate<N>(kChainedVectors, combine, identity, step);
      TADPOLE_UNROLL
      for (int i = 0; i < N; ++i) sums[i] = combine(sums[i], stretch[i]);
    }
    if (ragged_ != 0) {
      auto stepped = sums;
      step(stepped, last(run_.x), last(F::kPair ? run_.y : run_.x));
      TADPOLE_UNROLL
      for (int i = 0; i < N; ++i) sums[i] = select(seen(), sums[i], stepped[i]);
    }
    return acrossEach(combine, sums);
  }

  template <class Test>
  SD_INLINE int count(Test test) const {
    int total = ragged_ != 0 ? (test(last(run_.x)) && !seen()).count() : 0;
    _Pragma("GCC unroll 4") for (int i = 0; i < whole_; ++i) total += test(run_.at(i)).count();
    return total;
  }

  template <class Test>
  SD_INLINE int find(Test test, bool backwards) const {
    const uint64_t end = ragged_ != 0 ? test(last(run_.x)).bits() >> (kWidth - ragged_) : 0;
    const auto lowest = [](int vector, uint64_t bits) { return vector * kWidth + __builtin_ctzll(bits); };
    const auto highest = [](int vector, uint64_t bits) { return vector * kWidth + 63 - __builtin_clzll(bits); };
    if (backwards) {
      if (end != 0) return highest(whole_, end);
      for (int i = whole_ - 1; i >= 0; --i) {
        if (const auto hits = test(run_.at(i)); anyLane(hits)) return highest(i, hits.bits());
      }
      return -1;
    }
    _Pragma("GCC unroll 2") for (int i = 0; i < whole_; ++i) {
      if (const auto hits = test(run_.at(i)); anyLane(hits)) return lowest(i, hits.bits());
    }
    return end != 0 ? lowest(whole_, end) : -1;
  }

  template <class Key>
  SD_INLINE Array<Ranked, 2> top(Key key) const {
    return whole_ < kLongestTracked ? topByTracking(key) : topByGroups(key);
  }

 private:
  /// Vectors up to which tracking every position costs less than one mispredicted branch.
  static constexpr int kLongestTracked = 24;

  /// Has no branch on the data, so the steps across the lanes of neighbouring rows overlap. An 8-bit lane holds the
  /// number of a vector, where a wider one holds that of an element.
  template <class Key>
  SD_INLINE Array<Ranked, 2> topByTracking(Key key) const {
    constexpr bool kByElement = sizeof(Lane) > 1;
    const V start = kByElement ? V::laneNumbers() : V(0);
    auto [keys, found] = track(run_, whole_, key, start, V(kByElement ? kWidth : 1));
    using Keys = decltype(keys);
    const V none(folds::kHighest<Lane>);
    if (ragged_ != 0) {
      const Keys end = key(last(run_.x));
      const V position = start + V(kByElement ? length_ - kWidth : whole_);
      found = whole_ == 0 ? select(seen(), none, position) : select(keys < end, position, found);
      keys = whole_ == 0 ? select(seen(), keys, end) : maxOf(keys, end);
    }
    const auto greatest = across(folds::Greater{}, keys);
    const Lane best = folds::as<Lane>(greatest);
    const V candidates = select(keys == Keys(greatest), found, none);
    const Lane first = across([](auto a, auto b) { return minOf(a, b); }, candidates);
    if constexpr (kByElement) {
      return {{best, first}};
    } else {
      return {
          {best, folds::minOf(first * kWidth, length_ - kWidth) + __builtin_ctzll((candidates == V(first)).bits())}};
    }
  }

  /// Keeps only the greatest key of each group of vectors, then looks again from the group that holds the winner.
  template <class Key>
  SD_INLINE Array<Ranked, 2> topByGroups(Key key) const {
    constexpr int kGroup = 4;
    using Keys = decltype(key(V()));
    Keys groups[kVectorsInRowPiece / kGroup];
    const int wholeGroups = whole_ / kGroup;
    Keys greatest = key(last(run_.x));
    for (int i = 0; i < wholeGroups; ++i) {
      const auto keyAt = [&](int phase) { return key(run_.at(i * kGroup + phase, phase)); };
      groups[i] = maxOf(maxOf(keyAt(0), keyAt(1)), maxOf(keyAt(2), keyAt(3)));
      greatest = maxOf(greatest, groups[i]);
    }
    for (int i = wholeGroups * kGroup; i < whole_; ++i) greatest = maxOf(greatest, key(run_.at(i)));
    const Keys best(across(folds::Greater{}, greatest));
    const Lane bits = hn::GetLane(as<Lane>(best).raw);
    using KeyLane = typename Keys::Lane;
    if (floor_.isSet && folds::as<KeyLane>(bits) < folds::as<KeyLane>(floor_.bits)) return {{bits, 0}};
    floor_ = {bits, true};
    int group = 0;
    while (group < wholeGroups && !anyLane(groups[group] == best)) ++group;
    for (int next = group * kGroup * kWidth;; next += kWidth) {
      const int start = folds::minOf(next, length_ - kWidth);
      const auto hits = key(Run<F>::read(run_.x + start * kElementBytes)) == best;
      if (anyLane(hits)) return {{bits, start + __builtin_ctzll(hits.bits())}};
    }
  }

  SD_INLINE V last(const char* row) const { return Run<F>::read(row + (length_ - kWidth) * kElementBytes); }
  SD_INLINE auto seen() const { return V::Test::firstLanes(kWidth - ragged_); }

  Run<F> run_;
  int length_;
  int whole_;
  int ragged_;
  int head_;  ///< The vectors before the whole stretches.
  Floor<Lane>& floor_;
};

template <class F>
using RowSummary = decltype(F::summarize(std::declval<RowPiece<F>>(), folds::Settings{}));

/// Stops at a guess that does not hold. Returns the first lane that is left to do.
template <class F, bool kGuessing>
SD_INLINE int summarizeRowsFrom(int lane, const Block& block, const folds::Settings& settings, char* summaries) {
  for (Floor<typename F::Lane> floor{}; lane < block.lanes; ++lane) {
    floor.isSet &= block.oneTad;
    const char* x = block.x.data + lane * block.x.step;
    const RowPiece<F> piece(x, F::kPair ? block.y.data + lane * block.y.step : x, block, floor);
    bool holds = true;
    auto summary = summaryOf<F, kGuessing>(piece, settings, holds);
    if (!holds) break;
    TADPOLE_UNROLL
    for (int i = 0; i < summary.kSize; ++i)
      summaryField<typename RowSummary<F>::Item>(summaries, i)[block.firstLane + lane] = summary[i];
  }
  return lane;
}

template <class F>
[[gnu::flatten]] void summarizeRows(const Block& given, const folds::Settings& givenSettings, char* summaries) {
  // Copies, which the stores of summaries cannot alias.
  const Block block = given;
  const folds::Settings settings = givenSettings;
  const int lane = kTriesFirst<F> ? summarizeRowsFrom<F, kTriesFirst<F>>(0, block, settings, summaries) : 0;
  summarizeRowsFrom<F, false>(lane, block, settings, summaries);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
