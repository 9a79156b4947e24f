// The 13 element types as run-time values, with conversions that share nothing with the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace tadpole::test {

/// Holds every value of every element type exactly, and the square of any of them without overflow.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64 && std::numeric_limits<Real>::max_exponent >= 16384);

using Values = std::vector<Real>;
using Longs = std::vector<int64_t>;

constexpr Real kInf = std::numeric_limits<Real>::infinity();
constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();

enum class Kind : uint8_t { Bool, Signed, Unsigned, Float };

struct Type {
  const char* name;
  int32_t code;     ///< libnd4j's DataType number.
  int64_t options;  ///< Its bits in a shapeInfo's options word.
  Kind kind;
  int size;
  int digits = 0;       ///< Floats: bits of precision.
  int maxExponent = 0;  ///< Floats: of the largest finite power of two.

  bool operator==(const Type& other) const { return code == other.code; }
  bool isFloat() const { return kind == Kind::Float; }

  /// The finite limits.
  Real lowest() const;
  Real highest() const;
  /// The smallest positive value.
  Real tiniest() const;

  Real load(const std::byte* element) const;
  /// Floats round to nearest, ties to even. Integers truncate and wrap; so does a bool's byte.
  void store(std::byte* element, Real value) const;
  /// The value as this type holds it.
  Real convert(Real value) const;
};

inline constexpr Type kBool{"bool", 1, 524288, Kind::Bool, 1};
inline constexpr Type kInt8{"int8", 7, 32768, Kind::Signed, 1};
inline constexpr Type kInt16{"int16", 8, 65536, Kind::Signed, 2};
inline constexpr Type kInt32{"int32", 9, 131072, Kind::Signed, 4};
inline constexpr Type kInt64{"int64", 10, 262144, Kind::Signed, 8};
inline constexpr Type kUint8{"uint8", 11, 8421376, Kind::Unsigned, 1};
inline constexpr Type kUint16{"uint16", 12, 8454144, Kind::Unsigned, 2};
inline constexpr Type kUint32{"uint32", 13, 8519680, Kind::Unsigned, 4};
inline constexpr Type kUint64{"uint64", 14, 8650752, Kind::Unsigned, 8};
inline constexpr Type kFloat16{"float16", 3, 4096, Kind::Float, 2, 11, 15};
inline constexpr Type kBfloat16{"bfloat16", 17, 2048, Kind::Float, 2, 8, 127};
inline constexpr Type kFloat32{"float32", 5, 8192, Kind::Float, 4, 24, 127};
inline constexpr Type kFloat64{"float64", 6, 16384, Kind::Float, 8, 53, 1023};

inline constexpr Type kFloatTypes[] = {kFloat32, kFloat64, kFloat16, kBfloat16};
inline constexpr Type kTypes[] = {kFloat32, kFloat64, kFloat16, kBfloat16, kInt8,   kInt16, kInt32,
                                  kInt64,   kUint8,   kUint16,  kUint32,   kUint64, kBool};

/// An integer in [-2^63, 2^64), modulo 2^64.
uint64_t wrap(Real integer);

Real twoTo(int exponent);

/// With enough digits to tell any two elements apart.
std::string toText(Real value);
std::string toText(std::span<const int64_t> list);

}  // namespace tadpole::test
