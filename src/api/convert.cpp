// Every conversion passes through Number, so that 13 loads and 13 stores serve all pairs of types.
#include <api/convert.h>
#include <helpers/refuse.h>
#include <ops/fold.h>

#include <cmath>
#include <cstring>
#include <limits>

namespace tadpole {
namespace {

[[noreturn]] void refuseValue(const Number& value, DataType type) {
  if (!value.isInteger) refuse("the value ", value.real, " does not fit in ", type);
  refuse("the value ", value.negative ? "-" : "", value.magnitude, " does not fit in ", type);
}

template <class T>
T toInteger(const Number& value) {
  const double whole = std::trunc(std::abs(value.real));
  if (!value.isInteger && !(whole < 0x1p64)) refuseValue(value, kDataType<T>);
  const uint64_t magnitude = value.isInteger ? value.magnitude : static_cast<uint64_t>(whole);
  const bool negative = value.real < 0;
  using Limits = std::numeric_limits<T>;
  const uint64_t limit = negative ? 0 - static_cast<uint64_t>(Limits::min()) : static_cast<uint64_t>(Limits::max());
  if (magnitude > limit) refuseValue(value, kDataType<T>);
  return static_cast<T>(negative ? 0 - magnitude : magnitude);
}

template <class T>
T fromNumber(const Number& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value.real != 0;
  } else if constexpr (std::is_integral_v<T>) {
    return toInteger<T>(value);
  } else if (std::is_same_v<T, float> && value.isInteger) {
    // Through the nearest double, a 64-bit integer would be rounded twice.
    return static_cast<T>(std::copysign(static_cast<float>(value.magnitude), static_cast<float>(value.real)));
  } else {
    return folds::narrow<T>(value.real);
  }
}

}  // namespace

// Both copy bytes, because `long` and `long long` share a DataType and must not be read as each other.

void loadNumbers(DataType type, const void* from, std::span<Number> to) {
  visitType(type, [&]<class T>(std::type_identity<T>) {
    constexpr bool kIsBool = std::is_same_v<T, bool>;
    for (size_t i = 0; i < to.size(); ++i) {
      std::conditional_t<kIsBool, uint8_t, T> element;
      std::memcpy(&element, static_cast<const char*>(from) + i * sizeof(T), sizeof(T));
      to[i] = static_cast<T>(element);
    }
  });
}

void storeNumbers(std::span<const Number> from, DataType type, void* to) {
  visitType(type, [&]<class T>(std::type_identity<T>) {
    for (size_t i = 0; i < from.size(); ++i) {
      const T element = fromNumber<T>(from[i]);
      std::memcpy(static_cast<char*>(to) + i * sizeof(T), &element, sizeof(T));
    }
  });
}

}  // namespace tadpole
