// Maps elements to signed integer keys, so that every extremum is "the greatest key". Direction, abs and the NaN
// policy are run-time bit patterns, and types of one width share a kernel.
#pragma once

#include <ops/fold.h>

namespace tadpole::folds {

/// The value 1 in the lowest bit of a top-aligned element.
TADPOLE_INLINE constexpr int64_t unitOf(int bytes) { return int64_t{1} << (-8 * bytes & 63); }
/// Every bit of a top-aligned element but its sign.
TADPOLE_INLINE constexpr int64_t magnitudeBitsOf(int bytes) { return kHighest<int64_t> - (unitOf(bytes) - 1); }

TADPOLE_INLINE constexpr int64_t infinityOf(DataType type) {
  const int exponentBits = type == sd::HALF ? 5 : type == sd::DOUBLE ? 11 : 8;
  return ((int64_t{1} << exponentBits) - 1) << (63 - exponentBits);
}

/// A float's sign and magnitude as two's complement: ordered, and with both zeros at 0. It is its own inverse.
template <class V>
TADPOLE_INLINE V ordered(V bits) {
  return absOf(bits) ^ (bits & V(kLowest<LaneOf<V>>));
}

/// As `ordered`, with -0 just below +0, so that no bit is lost.
template <int kBytes, class V>
TADPOLE_INLINE V totallyOrdered(V bits) {
  return bits ^ (signFill(bits) & V(topBits<LaneOf<V>>(magnitudeBitsOf(kBytes))));
}

struct IntegerKey {
  template <int kBytes, class V>
  TADPOLE_INLINE static V of(V x, const Settings& settings) {
    return x ^ V(topBits<LaneOf<V>>(settings.flip));
  }
};

struct MagnitudeKey {
  template <int kBytes, class V>
  TADPOLE_INLINE static V of(V x, const Settings& settings) {
    return IntegerKey::of<kBytes>(absOf(x), settings);
  }
};

struct BoolKey {
  template <int kBytes, class V>
  TADPOLE_INLINE static V of(V x, const Settings& settings) {
    using Lane = LaneOf<V>;
    return select(x == V(0), V(topBits<Lane>(settings.flip)), V(topBits<Lane>(settings.flip ^ unitOf(1))));
  }
};

/// NaNs of both signs lie beyond the infinities, so one wrapping addition moves them all above the numbers
/// (propagate) or below (skip). With `kTies`, equal values and all propagating NaNs get equal keys.
template <bool kTies>
struct FloatKey {
  template <int kBytes, class V>
  TADPOLE_INLINE static V of(V x, const Settings& settings) {
    return ofTurned<kBytes>(turned(x, settings), settings);
  }

  /// The bits of a float that is greatest where the element is the op's extreme.
  template <class V>
  TADPOLE_INLINE static V turned(V x, const Settings& settings) {
    return (x & V(topBits<LaneOf<V>>(settings.mask))) ^ V(topBits<LaneOf<V>>(settings.flip));
  }

  template <int kBytes, class V>
  TADPOLE_INLINE static V ofTurned(V bits, const Settings& settings) {
    using Lane = LaneOf<V>;
    const V offset(topBits<Lane>(settings.offset));
    if constexpr (kTies) {
      return minOf(plus(ordered(bits), offset), V(topBits<Lane>(settings.limit)));
    } else {
      return plus(totallyOrdered<kBytes>(bits), offset);
    }
  }
};

/// A cheaper key than a FloatKey, and as good unless the greatest is an unusual one. This one ranks floats and doubles
/// as numbers, in half the instructions.
template <bool kTies, int kBytes>
struct RoughKey {
  using Real = std::conditional_t<kBytes == 8, double, float>;

  template <class V>
  TADPOLE_INLINE static auto of(V x, const Settings& settings) {
    return nanAsGreatest(as<Real>(FloatKey<kTies>::turned(x, settings)));
  }

  template <class V>
  TADPOLE_INLINE static V exactOf(V bits, const Settings& settings) {
    return FloatKey<kTies>::template ofTurned<kBytes>(bits, settings);
  }

  /// An infinity may stand for a NaN, and a zero for either zero. If the processor is set to read subnormals as zero,
  /// all of them equal the least.
  template <class V>
  TADPOLE_INLINE static bool isUsual(V bits, const Settings& /*settings*/) {
    const auto best = as<Real>(bits);
    using R = decltype(as<Real>(bits));
    return !anyLane(!(best < R(kInfinity<Real>)) || best == R(kTies ? kLeastPositive<Real> : 0));
  }
};

/// 16-bit floats have no arithmetic of their own, so this one only lets NaNs differ.
template <>
struct RoughKey<true, 2> {
  template <class V>
  TADPOLE_INLINE static V of(V x, const Settings& settings) {
    return plus(ordered(FloatKey<true>::turned(x, settings)), V(topBits<LaneOf<V>>(settings.offset)));
  }
  template <class V>
  TADPOLE_INLINE static V exactOf(V bits, const Settings& /*settings*/) {
    return bits;
  }
  template <class V>
  TADPOLE_INLINE static bool isUsual(V bits, const Settings& settings) {
    return !anyLane(!(bits < V(topBits<LaneOf<V>>(settings.limit))));
  }
};

template <class Key>
inline constexpr bool kIsFloatKey = std::is_same_v<Key, FloatKey<false>> || std::is_same_v<Key, FloatKey<true>>;

/// The bits of the float that has this key.
template <int kBytes, bool kTies, class Lane>
TADPOLE_INLINE Lane floatOfKey(Lane key, const Settings& settings) {
  const Lane magnitudeBits = topBits<Lane>(magnitudeBitsOf(kBytes));
  const Lane rank = plus(key, static_cast<Lane>(topBits<Lane>(times(settings.offset, int64_t{-1}))));
  const auto bits =
      static_cast<Lane>((kTies ? ordered(rank) : totallyOrdered<kBytes>(rank)) ^ topBits<Lane>(settings.flip));
  if (kTies && rank == 0) return 0;
  return (bits & magnitudeBits) > topBits<Lane>(settings.infinity) ? magnitudeBits : bits;
}

/// Fills in what the keys read, for an Extremum or ArgExtremum op.
TADPOLE_INLINE void setKeys(Settings& settings, const OpDefinition& op, bool skipNan) {
  constexpr int64_t kSign = kLowest<int64_t>;
  const int bytes = sizeOf(settings.type);
  const int64_t unit = unitOf(bytes);
  const int64_t highest = magnitudeBitsOf(bytes);
  if (!isFloating(settings.type)) {
    const bool isSigned = isSignedInteger(settings.type);
    settings.isUnsigned = !isSigned || op.magnitude;
    settings.flip = (settings.isUnsigned ? kSign : 0) ^ (op.reversed ? -unit : 0);
    settings.lowestKey = kSign;
    const int64_t largest = settings.type == sd::BOOL ? unit : isSigned ? highest : -unit;
    settings.emptyKey = op.reversed ? largest ^ settings.flip : kSign;
    return;
  }
  const int64_t infinity = infinityOf(settings.type);
  const int64_t negativeInfinity = op.fold == Fold::ArgExtremum ? -infinity : -infinity - unit;
  settings.mask = op.magnitude ? highest : -unit;
  settings.flip = op.reversed ? kSign : 0;
  settings.offset = skipNan ? highest - infinity : plus(kSign, -negativeInfinity);
  settings.limit = skipNan ? highest : plus(settings.offset, infinity + unit);
  settings.lowestKey = plus(settings.offset, negativeInfinity);
  settings.emptyKey = op.magnitude && !op.reversed ? settings.offset : settings.lowestKey;
}

}  // namespace tadpole::folds
