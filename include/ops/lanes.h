// The arithmetic that folds are written in. A fold's values are scalars in a CUDA thread and vectors in a host loop;
// this file defines each operation on scalars, and a vector type overloads them in its own namespace.
#pragma once

#include <array/DataType.h>
#include <system/common.h>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace tadpole::folds {

template <class T>
concept Scalar = std::is_arithmetic_v<T>;

template <class V>
struct LaneTraits {
  using Lane = typename V::Lane;
};
template <Scalar T>
struct LaneTraits<T> {
  using Lane = T;
};
template <class V>
using LaneOf = typename LaneTraits<V>::Lane;

template <int kBytes>
using SignedOfSize =
    std::conditional_t<kBytes == 1, int8_t,
                       std::conditional_t<kBytes == 2, int16_t, std::conditional_t<kBytes == 4, int32_t, int64_t>>>;

/// Marks an element that is loaded as its bits, at the top of a signed lane.
template <int kBytes>
struct Bits {
  SignedOfSize<kBytes> value;
};
template <class T>
inline constexpr bool kIsBits = std::is_same_v<T, Bits<sizeof(T)>>;

/// Marks an integer element that is loaded as a double.
template <class T>
struct AsReal {
  using Integer = T;
  T value;
};
template <class T>
concept LoadsAsReal = requires {
  typename T::Integer;
};

/// The float type that an element's arithmetic runs in.
template <class T>
using RealOf = std::conditional_t<isFloating(kDataType<T>) && sizeof(T) <= 4, float, double>;

template <class T>
inline constexpr T kHighest = std::numeric_limits<T>::max();
template <class T>
inline constexpr T kLowest = std::numeric_limits<T>::lowest();
template <class T>
inline constexpr T kInfinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T kLeastPositive = std::numeric_limits<T>::denorm_min();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// The DataType of an element in memory.
template <class T>
inline constexpr DataType kStoredType = kDataType<T>;
template <class T>
inline constexpr DataType kStoredType<AsReal<T>> = kDataType<T>;

/// std::array is not callable in kernels without a compiler flag that users would have to pass.
template <class T, int N>
struct Array {
  static constexpr int kSize = N;
  using Item = T;
  T items[N];
  TADPOLE_INLINE T& operator[](int i) { return items[i]; }
  TADPOLE_INLINE const T& operator[](int i) const { return items[i]; }
};

template <class T, class... More>
TADPOLE_INLINE Array<T, 1 + sizeof...(More)> arrayOf(const T& first, const More&... more) {
  return {{first, more...}};
}

template <Scalar T>
TADPOLE_INLINE T select(bool condition, T yes, T no) {
  return condition ? yes : no;
}
TADPOLE_INLINE bool anyLane(bool condition) { return condition; }

/// The same bits as another type.
template <class To, Scalar T>
TADPOLE_INLINE To as(T value) {
  return bitCast<To>(value);
}

/// Integers wrap.
template <Scalar T>
TADPOLE_INLINE T plus(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(a) + static_cast<std::make_unsigned_t<T>>(b));
  } else {
    return a + b;
  }
}
template <Scalar T>
TADPOLE_INLINE T times(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
  } else {
    return a * b;
  }
}

/// The lowest integer maps to itself, which read as unsigned is its magnitude.
template <Scalar T>
TADPOLE_INLINE T absOf(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return __builtin_fabsf(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return __builtin_fabs(value);
  } else {
#ifdef __CUDA_ARCH__
    if constexpr (sizeof(T) == 4) {
      // One instruction, where C++'s abs would let the compiler assume that the result is not negative.
      asm("abs.s32 %0, %0;" : "+r"(value));
      return value;
    }
#endif
    return value < 0 ? static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value)) : value;
  }
}

/// With a NaN, either operand may come back.
template <Scalar T>
TADPOLE_INLINE T maxOf(T a, T b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, float>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return a < b ? b : a;
}
template <Scalar T>
TADPOLE_INLINE T minOf(T a, T b) {
  return b < a ? b : a;
}

/// Makes a NaN +infinity, unless `maxOf` keeps NaNs anyway.
template <Scalar T>
TADPOLE_INLINE T nanAsGreatest(T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, float>) return value;
#endif
  return ::fmin(value, kInfinity<T>);
}

/// All ones for a negative integer, else zero.
template <Scalar T>
TADPOLE_INLINE T signFill(T value) {
  return static_cast<T>(value >> (8 * sizeof(T) - 1));
}

/// a * b + c. Only CUDA threads step on scalars, so the host's lack of a fused form costs nothing.
template <Scalar T>
TADPOLE_INLINE T mulAdd(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_floating_point_v<T>) return fma(a, b, c);
#endif
  return a * b + c;
}

/// 64-bit integers become doubles; other lanes stay as they are.
template <Scalar T>
TADPOLE_INLINE auto toReal(T value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return static_cast<double>(value);
  } else {
    return value;
  }
}

/// 1 / count within an ulp or two. A GPU's exact division costs several times as much.
TADPOLE_INLINE double reciprocal(double count) {
#ifdef __CUDA_ARCH__
  double estimate;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(count));
  const double error = fma(-count, estimate, 1.0);
  return fma(estimate, fma(error, error, error), estimate);
#else
  return 1 / count;
#endif
}
TADPOLE_INLINE float reciprocal(float count) {
#ifdef __CUDA_ARCH__
  return __fdividef(1, count);
#else
  return 1 / count;
#endif
}

/// For a value that fits.
TADPOLE_INLINE int64_t nearestInteger(double value) { return static_cast<int64_t>(::rint(value)); }

/// e^x for x <= 0; +inf and NaN come back as they are.
TADPOLE_INLINE float decay(float x) {
#ifdef __CUDA_ARCH__
  // A fifth of expf's work. Rounding the exponent costs no more than the subtraction that made x did.
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x * 1.44269504F));
  return power;
#else
  return ::expf(x);
#endif
}
TADPOLE_INLINE double decay(double x) { return ::exp(x); }
TADPOLE_INLINE float logarithm(float x) { return ::logf(x); }
TADPOLE_INLINE double logarithm(double x) { return ::log(x); }

// What follows is built from the above, and so serves scalars and vectors alike.

template <class V>
inline constexpr bool kIsWideInteger = std::is_integral_v<LaneOf<V>> && sizeof(LaneOf<V>) == 8;

template <class V>
TADPOLE_INLINE auto isFinite(V value) {
  return absOf(value) <= V(kHighest<LaneOf<V>>);
}

template <class V>
TADPOLE_INLINE auto isNan(V value) {
  return !(absOf(value) <= V(kInfinity<LaneOf<V>>));
}

/// x - y. For 64-bit integers it is taken exactly, then rounded to double.
template <class V>
TADPOLE_INLINE auto difference(V x, V y) {
  if constexpr (kIsWideInteger<V>) {
    const auto below = x < y;
    const auto distance = toReal(as<uint64_t>(select(below, y, x)) - as<uint64_t>(select(below, x, y)));
    return select(below, -distance, distance);
  } else {
    return x - y;
  }
}

/// The value of x's type that is nearest to x + step.
template <class V, class Step>
TADPOLE_INLINE V advance(V x, Step step) {
  if constexpr (kIsWideInteger<V>) {
    // In parts, because a step across the type's whole range fits no int64.
    const auto quarter = nearestInteger(step * Step(0.25));
    const auto rest = nearestInteger(step - toReal(quarter) * Step(4));
    const auto half = plus(quarter, quarter);
    return plus(x, as<LaneOf<V>>(plus(plus(half, half), rest)));
  } else {
    return x + step;
  }
}

/// How accumulators and lanes of a pass combine.
struct Plus {
  template <class V>
  TADPOLE_INLINE V operator()(V a, V b) const {
    return plus(a, b);
  }
};
struct Times {
  template <class V>
  TADPOLE_INLINE V operator()(V a, V b) const {
    return times(a, b);
  }
};
struct Greater {
  template <class V>
  TADPOLE_INLINE V operator()(V a, V b) const {
    return maxOf(a, b);
  }
};

/// One element as a lane. The caller reads a bool as a byte, since any non-zero one is true.
template <class Lane, class Element>
TADPOLE_INLINE Lane toLane(SignedOfSize<sizeof(Element)> bits) {
  if constexpr (kIsBits<Element>) {
    return static_cast<Lane>(static_cast<std::make_unsigned_t<Lane>>(bits) << 8 * (sizeof(Lane) - sizeof(Element)));
  } else if constexpr (LoadsAsReal<Element>) {
    return toLane<Lane, typename Element::Integer>(bits);
  } else if constexpr (std::is_same_v<Element, bool>) {
    return bits != 0 ? Lane(1) : Lane(0);
  } else {
    return static_cast<Lane>(bitCast<Element>(bits));
  }
}

}  // namespace tadpole::folds
