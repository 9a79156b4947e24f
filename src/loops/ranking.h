// How a selection orders its candidates and writes out the winners, on either back end.
#pragma once

#include <helpers/plan.h>
#include <ops/recipe.h>

namespace tadpole {

/// An element of a TAD, or a TAD of y. No two have one index, so their order is total, and a selection's result cannot
/// depend on how the work was split.
struct alignas(16) Candidate {
  int64_t key;  ///< At the top of the word.
  LongType index;

  TADPOLE_INLINE static Candidate worst() { return {folds::kLowest<int64_t>, folds::kHighest<LongType>}; }
  TADPOLE_INLINE static Candidate best() { return {folds::kHighest<int64_t>, -1}; }

  template <class Lane>
  TADPOLE_INLINE static Candidate of(Lane key, LongType index) {
    return {folds::toLane<int64_t, folds::Bits<sizeof(Lane)>>(key), index};
  }

  TADPOLE_INLINE bool beats(const Candidate& other) const {
    return (key > other.key) | ((key == other.key) & (index < other.index));
  }

  /// Finds the lowest key with which a candidate at `firstIndex` or later could beat this one, if there is any.
  template <class Lane>
  TADPOLE_INLINE bool findFloor(LongType firstIndex, Lane& floor) const {
    const Lane own = folds::topBits<Lane>(key);
    const bool losesTies = firstIndex > index;
    floor = folds::plus(own, Lane(losesTies));
    return !losesTies || own != folds::kHighest<Lane>;
  }
};

/// The settings that `rankOf` reads: an arg op's, with one more key below the numbers for skipped NaNs to share.
inline folds::Settings rankingFor(DataType type, bool largest, bool skipNan) {
  const OpDefinition op{.name = "", .fold = Fold::ArgExtremum, .reversed = !largest};
  folds::Settings ranking = folds::settingsFor(op, type, 1, skipNan, nullptr, 0);
  if (skipNan && isFloating(type)) ranking.lowestKey -= folds::unitOf(sizeOf(type));
  return ranking;
}

using FloatRank = folds::FloatKey<true>;

template <class Key, int kBytes, class V>
TADPOLE_INLINE V rankOf(V x, const folds::Settings& ranking) {
  using folds::maxOf;
  const V key = Key::template of<kBytes>(x, ranking);
  if constexpr (std::is_same_v<Key, FloatRank>) {
    return maxOf(key, V(folds::topBits<folds::LaneOf<V>>(ranking.lowestKey)));
  } else {
    return key;
  }
}

/// Visits F<Key, bytes, lane> for elements of a type. No lane is narrower than kNarrowestLane bytes.
template <template <class, int, class> class F, int kNarrowestLane, class Visitor>
SD_INLINE void visitRank(DataType type, Visitor visitor) {
  if (isFloating(type)) return folds::visitWidth<F, FloatRank, kNarrowestLane, 2>(sizeOf(type), visitor);
  if (type == sd::BOOL) return visitor(folds::Chosen<F<folds::BoolKey, 1, folds::SignedOfSize<kNarrowestLane>>>{});
  folds::visitWidth<F, folds::IntegerKey, kNarrowestLane>(sizeOf(type), visitor);
}

/// Bisects for a key that k or a few more of some keys reach, given that k reach `low` and none passes `high`. Run on
/// the maxima of groups of elements, it rules out most of a piece before anything is sorted.
template <class Lane, class CountFrom>
TADPOLE_INLINE Lane raiseFloor(Lane low, Lane high, int k, CountFrom countFrom) {
  using Unsigned = std::make_unsigned_t<Lane>;
  while (low < high) {
    const auto gap = static_cast<Unsigned>(static_cast<Unsigned>(high) - static_cast<Unsigned>(low));
    const auto middle = static_cast<Lane>(high - static_cast<Lane>(gap / 2));
    const int spare = countFrom(middle) - k;
    low = spare < 0 ? low : middle;
    high = spare < 0 ? static_cast<Lane>(middle - 1) : high;
    if (spare >= 0 && spare <= k / 8) break;
  }
  return low;
}

/// One axis's part of the offset of the element that has an index.
TADPOLE_INLINE LongType offsetAlong(LongType extent, const Offsets& stride, LongType index) {
  return index / stride.out % extent * stride.x;
}

/// The two outputs. In a TAD's offsets, `out` is that of its values and `companion` that of its indices.
struct Podium {
  char* values;
  char* indices;
  Offsets step;  ///< From one rank to the next.
  DataType valueType;
  DataType indexType;
  Finish pending;  ///< What turns a neighbour's score into its value.
  folds::Settings ranking;
  double length;  ///< Of a TAD.

  TADPOLE_INLINE void putIndex(const Offsets& tad, LongType rank, LongType index) const {
    const LongType at = tad.companion + rank * step.companion;
    if (indexType == sd::INT64) {
      reinterpret_cast<LongType*>(indices)[at] = index;
    } else {
      reinterpret_cast<int32_t*>(indices)[at] = static_cast<int32_t>(index);
    }
  }

  TADPOLE_INLINE LongType indexAt(const Offsets& tad, LongType rank) const {
    const LongType at = tad.companion + rank * step.companion;
    return indexType == sd::INT64 ? reinterpret_cast<LongType*>(indices)[at] : reinterpret_cast<int32_t*>(indices)[at];
  }

  /// The value comes from the element and not from its key, which has lost a zero's sign and a NaN's payload.
  template <int kBytes>
  TADPOLE_INLINE void putElement(const Offsets& tad, LongType rank, const char* element) const {
    using Element = folds::Bits<kBytes>;
    constexpr int kUnusedBits = 64 - 8 * kBytes;
    const auto bits = folds::toLane<int64_t, Element>(reinterpret_cast<const Element*>(element)->value);
    if (isFloating(valueType) && valueType != ranking.type)
      return put(tad, rank, folds::realOfBits(bits, ranking, kBytes));
    if (ranking.type == sd::BOOL) return put(tad, rank, int64_t{bits != 0});
    put(tad, rank,
        ranking.isUnsigned ? static_cast<int64_t>(folds::as<uint64_t>(bits) >> kUnusedBits) : bits >> kUnusedBits);
  }

  TADPOLE_INLINE void putNeighbour(const Offsets& tad, LongType rank, const Candidate& neighbour) const {
    using Total = folds::Total<float>;
    const Total score = Total::of(folds::as<double>(folds::floatOfKey<8, true>(neighbour.key, ranking)));
    double value = 0;
    folds::emitTotal<Total>(
        pending, length, [&](auto valueOf) { value = valueOf(score); }, [](const Total& total) { return total; });
    put(tad, rank, value);
    putIndex(tad, rank, neighbour.index);
  }

 private:
  template <class Value>
  TADPOLE_INLINE void put(const Offsets& tad, LongType rank, Value value) const {
    folds::visitStoredType<Value>(valueType, [&]<class Z>(std::type_identity<Z>) {
      reinterpret_cast<Z*>(values)[tad.out + rank * step.out] = folds::narrow<Z>(value);
    });
  }
};

/// A partial that is one number is its own score, since a root or a mean keeps the order; only the winners are then
/// finished. Any other partial is scored by its finished value.
TADPOLE_INLINE constexpr bool isOwnScore(int partialBytes) { return partialBytes == 8; }

}  // namespace tadpole
