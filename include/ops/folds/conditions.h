// Turns each of the 16 match modes into one range test on an element's bits, exactly and once for a call.
#pragma once

#include <ops/folds/keys.h>

namespace tadpole::folds {

/// A range of the masked bits, which may wrap around. It serves all integer conditions, and those on floats that ignore
/// the sign or name one value.
struct MaskedRange {
  template <int kBytes, class V>
  TADPOLE_INLINE static auto holds(V x, const Settings& settings) {
    using Lane = LaneOf<V>;
    return plus(x & V(topBits<Lane>(settings.mask)), V(topBits<Lane>(settings.offset))) <
           V(topBits<Lane>(settings.limit));
  }
};

/// A range of ordered floats, which may wrap around but never includes NaN.
struct SignedRange {
  template <int kBytes, class V>
  TADPOLE_INLINE static auto holds(V x, const Settings& settings) {
    using Lane = LaneOf<V>;
    const auto isNumber = (x & V(kHighest<Lane>)) < V(topBits<Lane>(settings.infinity + unitOf(kBytes)));
    return plus(ordered(x), V(topBits<Lane>(settings.offset))) < V(topBits<Lane>(settings.limit)) && isNumber;
  }
};

struct Condition {
  Match mode;
  Number compare;
  Number eps;
};

namespace conditions {

using Huge = __int128;

/// The whole numbers from `low` to `high`, or with `outside` all the others.
struct Range {
  Huge low;
  Huge high;
  bool outside = false;
};

/// Beyond every element, and small enough to add to another such bound.
TADPOLE_INLINE constexpr Huge beyond() { return Huge{1} << 110; }
TADPOLE_INLINE constexpr Range nothing(bool outside = false) { return {1, 0, outside}; }

TADPOLE_INLINE Huge wholePart(const Number& number) {
  if (number.isInteger) return number.negative ? -Huge{number.magnitude} : Huge{number.magnitude};
  return static_cast<Huge>(maxOf(minOf(number.real, 0x1p110), -0x1p110));
}
TADPOLE_INLINE double fractionOf(const Number& number) {
  return isFinite(number.real) ? number.real - ::trunc(number.real) : 0;
}
TADPOLE_INLINE Huge floorOf(const Number& number) { return wholePart(number) - (fractionOf(number) < 0 ? 1 : 0); }
TADPOLE_INLINE Huge ceilOf(const Number& number) { return wholePart(number) + (fractionOf(number) > 0 ? 1 : 0); }

/// floor(a + b) for two fractions, whose sum may round up to a whole number.
TADPOLE_INLINE int floorOfSum(double a, double b) {
  const double sum = a + b;
  const double lost = absOf(a) < absOf(b) ? a - (sum - b) : b - (sum - a);
  return static_cast<int>(::floor(sum)) - (sum == ::floor(sum) && lost < 0 ? 1 : 0);
}

TADPOLE_INLINE Range integersNear(const Number& centre, const Number& eps) {
  if (eps.real == kInfinity<double>) return {-beyond(), beyond()};
  if (absOf(centre.real) > 0x1p100) return {ceilOf(centre.real - eps.real), floorOf(centre.real + eps.real)};
  return {wholePart(centre) - wholePart(eps) - floorOfSum(-fractionOf(centre), fractionOf(eps)),
          wholePart(centre) + wholePart(eps) + floorOfSum(fractionOf(centre), fractionOf(eps))};
}

/// The modes that are a comparison with a threshold, given the whole numbers on each side of it.
TADPOLE_INLINE Range compared(Match mode, Huge floor, Huge ceil) {
  switch (mode) {
    case Match::Less: return {-beyond(), ceil - 1};
    case Match::Greater: return {floor + 1, beyond()};
    case Match::LessOrEqual: return {-beyond(), floor};
    case Match::GreaterOrEqual: return {ceil, beyond()};
    case Match::AbsLess: return {1 - ceil, ceil - 1};
    case Match::AbsGreater: return {-floor, floor, true};
    case Match::AbsGreaterOrEqual: return {1 - ceil, ceil - 1, true};
    case Match::AbsLessOrEqual: return {-floor, floor};
    default: return {ceil, floor, mode == Match::NotEqual};
  }
}

TADPOLE_INLINE bool classifies(Match mode) {
  return mode == Match::Infinite || mode == Match::Nan || mode == Match::Finite || mode == Match::NotFinite;
}

TADPOLE_INLINE bool isUndecidable(const Condition& condition) {
  const bool usesEps = condition.mode <= Match::Far;
  return isNan(condition.compare.real) || (usesEps && isNan(condition.eps.real));
}

TADPOLE_INLINE Range integerRange(const Condition& condition) {
  const Match mode = condition.mode;
  if (classifies(mode)) return nothing(mode == Match::Finite);
  if (isUndecidable(condition)) return nothing(mode == Match::NotEqual);
  if (mode > Match::Far) return compared(mode, floorOf(condition.compare), ceilOf(condition.compare));
  Range range = condition.eps.real < 0 ? nothing() : integersNear(condition.compare, condition.eps);
  range.outside = mode == Match::Far;
  return range;
}

/// Floats of one type, numbered in order with both zeros at 0.
struct FloatScale {
  DataType type;
  int shift;
  int64_t infinity;

  TADPOLE_INLINE int64_t rankOf(double value) const {
    int64_t bits = as<int64_t>(value);
    if (type == sd::FLOAT32) bits = toLane<int64_t, Bits<4>>(as<int32_t>(static_cast<float>(value)));
    if (type == sd::HALF) bits = toLane<int64_t, Bits<2>>(bitCast<int16_t>(narrow<float16>(value)));
    if (type == sd::BFLOAT16) bits = toLane<int64_t, Bits<2>>(bitCast<int16_t>(narrow<bfloat16>(value)));
    return ordered(bits) >> shift;
  }

  TADPOLE_INLINE double valueOf(int64_t rank) const {
    const int64_t bits = ordered(rank * (int64_t{1} << shift));
    if (type == sd::HALF) return toLane<float, float16>(topBits<int16_t>(bits));
    return type == sd::DOUBLE ? as<double>(bits) : as<float>(topBits<int32_t>(bits));
  }

  /// The last rank from `centre` towards `end` that is within eps of it. Bisection agrees with the rounding of the
  /// test itself, as centre + eps would not.
  TADPOLE_INLINE Huge reach(int64_t centre, int64_t end, double eps) const {
    Huge inside = centre;
    Huge outside = end < 0 ? end - 1 : end + 1;
    while (outside - inside > 1 || inside - outside > 1) {
      const Huge middle = (inside + outside) >> 1;
      (absOf(valueOf(static_cast<int64_t>(middle)) - valueOf(centre)) <= eps ? inside : outside) = middle;
    }
    return inside;
  }

  TADPOLE_INLINE Range near(const Condition& condition) const {
    const int64_t centre = rankOf(condition.compare.real);
    const double eps = valueOf(rankOf(condition.eps.real));
    const bool far = condition.mode == Match::Far;
    if (absOf(centre) == infinity) {
      // Every other number is infinitely far, and the centre is neither near to itself nor far from it.
      return far != (eps == kInfinity<double>) ? Range{centre, centre, true} : nothing();
    }
    return eps < 0 ? nothing(far) : Range{reach(centre, -infinity, eps), reach(centre, infinity, eps), far};
  }
};

/// Sets the test to pass the bit patterns that `range` shares with [lowest, highest], or all the others.
TADPOLE_INLINE void setRange(Settings& settings, const Range& range, Huge lowest, Huge highest) {
  const int bits = 8 * sizeOf(settings.type);
  Huge start = range.low < lowest ? lowest : range.low;
  Huge count = (range.high > highest ? highest : range.high) - start + 1;
  if (count < 0) count = 0;
  if (range.outside) {
    start += count;
    count = (Huge{1} << bits) - count;
  }
  if (count >> bits != 0) {
    // The length of "everything" does not fit the type: map all elements to one that passes.
    settings.mask = 0;
    start = 0;
    count = 1;
    if (settings.signedRange) start = lowest, count = highest - lowest + 1;
  }
  settings.offset = plus(kLowest<int64_t>, static_cast<int64_t>(static_cast<uint64_t>(-start) << (64 - bits)));
  settings.limit = plus(kLowest<int64_t>, static_cast<int64_t>(static_cast<uint64_t>(count) << (64 - bits)));
}

TADPOLE_INLINE void setIntegerCondition(Settings& settings, const Condition& condition) {
  Range range = integerRange(condition);
  if (settings.type == sd::BOOL) {
    const bool passesFalse = (range.low <= 0 && range.high >= 0) != range.outside;
    const bool passesTrue = (range.low <= 1 && range.high >= 1) != range.outside;
    range = {passesFalse ? 0 : 1, passesTrue ? 255 : 0};
  }
  const Huge values = Huge{1} << 8 * sizeOf(settings.type);
  const Huge lowest = isSignedInteger(settings.type) ? -(values >> 1) : 0;
  setRange(settings, range, lowest, lowest + values - 1);
}

TADPOLE_INLINE void setFloatCondition(Settings& settings, const Condition& condition) {
  const int shift = 64 - 8 * sizeOf(settings.type);
  const FloatScale scale{settings.type, shift, settings.infinity >> shift};
  const Huge infinity = scale.infinity;
  const Huge lastNan = kHighest<int64_t> >> shift;
  const Match mode = condition.mode;
  const int64_t rank = scale.rankOf(condition.compare.real);
  if (classifies(mode)) {
    settings.mask = magnitudeBitsOf(sizeOf(settings.type));
    const Huge low = mode == Match::Finite ? 0 : mode == Match::Nan ? infinity + 1 : infinity;
    const Huge high = mode == Match::Finite ? infinity - 1 : mode == Match::Infinite ? infinity : lastNan;
    setRange(settings, {low, high}, 0, lastNan);
  } else if (isUndecidable(condition)) {
    setRange(settings, nothing(mode == Match::NotEqual), 0, lastNan);
  } else if (mode == Match::Equal || mode == Match::NotEqual) {
    if (rank == 0) settings.mask = magnitudeBitsOf(sizeOf(settings.type));
    const Huge bits = rank < 0 ? -lastNan - 1 - rank : rank;
    setRange(settings, compared(mode, bits, bits), bits, bits);
  } else if (mode >= Match::AbsLess) {
    settings.mask = magnitudeBitsOf(sizeOf(settings.type));
    const Range range = compared(mode, rank, rank);
    setRange(settings, range.outside ? Range{range.high + 1, infinity} : range, 0, infinity);
  } else {
    settings.signedRange = true;
    setRange(settings, mode > Match::Far ? compared(mode, rank, rank) : scale.near(condition), -infinity, infinity);
  }
}

}  // namespace conditions

/// Fills in what the range tests read. For floats, compare and eps are rounded to x's type, as in libnd4j.
TADPOLE_INLINE void setCondition(Settings& settings, const Condition& condition) {
  settings.mask = -unitOf(sizeOf(settings.type));
  if (isFloating(settings.type)) {
    conditions::setFloatCondition(settings, condition);
  } else {
    conditions::setIntegerCondition(settings, condition);
  }
}

}  // namespace tadpole::folds
