// Element conversions, from the definitions of the formats.
#include "support/types.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>

namespace tadpole::test {
namespace {

constexpr unsigned kHalfSign = 0x8000;

template <class T>
T read(const std::byte* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

template <class T>
void write(std::byte* element, T value) {
  std::memcpy(element, &value, sizeof value);
}

int halfInfinity(const Type& type) { return (2 * type.maxExponent + 1) << (type.digits - 1); }

std::vector<double> allHalves(const Type& type) {
  const int fractionBits = type.digits - 1;
  std::vector<double> values(size_t{2} * kHalfSign, std::numeric_limits<double>::quiet_NaN());
  for (int bits = 0; bits <= halfInfinity(type); ++bits) {
    const int field = bits >> fractionBits;
    const int significand = bits % (1 << fractionBits) + (field == 0 ? 0 : 1 << fractionBits);
    values[bits] = bits == halfInfinity(type)
                       ? HUGE_VAL
                       : std::ldexp(significand, std::max(field, 1) - type.maxExponent - fractionBits);
    values[bits + kHalfSign] = -values[bits];
  }
  return values;
}

Real loadHalf(const Type& type, uint16_t bits) {
  static const std::vector<double> float16 = allHalves(kFloat16);
  static const std::vector<double> bfloat16 = allHalves(kBfloat16);
  return (type == kFloat16 ? float16 : bfloat16)[bits];
}

uint16_t roundToHalf(const Type& type, Real value) {
  if (std::isnan(value)) return kHalfSign - 1;
  const unsigned sign = std::signbit(value) ? kHalfSign : 0;
  const int minExponent = 1 - type.maxExponent;
  const int exponent = std::max(std::ilogb(static_cast<double>(value)), minExponent);
  if (exponent > type.maxExponent) return sign | halfInfinity(type);
  // A significand that rounds up to the next power of two carries into the exponent, and from there to infinity.
  const int64_t significand = std::llrint(std::abs(value) * std::ldexp(1.0, type.digits - 1 - exponent));
  return sign | (((exponent - minExponent) << (type.digits - 1)) + significand);
}

}  // namespace

Real Type::lowest() const {
  if (kind == Kind::Signed) return -highest() - 1;
  return isFloat() ? -highest() : 0;
}

Real Type::highest() const {
  if (isFloat()) return twoTo(maxExponent + 1) - twoTo(maxExponent + 1 - digits);
  return kind == Kind::Bool ? 1 : twoTo(8 * size - (kind == Kind::Signed ? 1 : 0)) - 1;
}

Real Type::tiniest() const { return isFloat() ? twoTo(2 - maxExponent - digits) : 1; }

Real Type::load(const std::byte* element) const {
  if (kind == Kind::Bool) return *element == std::byte{0} ? 0 : 1;
  const auto integer = [&](auto unsignedValue) -> Real {
    if (kind == Kind::Signed) return static_cast<std::make_signed_t<decltype(unsignedValue)>>(unsignedValue);
    return unsignedValue;
  };
  switch (size) {
    case 1: return integer(read<uint8_t>(element));
    case 2: return isFloat() ? loadHalf(*this, read<uint16_t>(element)) : integer(read<uint16_t>(element));
    case 4: return isFloat() ? read<float>(element) : integer(read<uint32_t>(element));
    default: return isFloat() ? read<double>(element) : integer(read<uint64_t>(element));
  }
}

void Type::store(std::byte* element, Real value) const {
  switch (size) {
    case 1: return write<uint8_t>(element, wrap(value));
    case 2: return write<uint16_t>(element, isFloat() ? roundToHalf(*this, value) : wrap(value));
    case 4: return isFloat() ? write(element, static_cast<float>(value)) : write<uint32_t>(element, wrap(value));
    default: return isFloat() ? write(element, static_cast<double>(value)) : write(element, wrap(value));
  }
}

Real Type::convert(Real value) const {
  if (kind == Kind::Bool) return value == 0 ? 0 : 1;
  std::byte element[8];
  store(element, value);
  return load(element);
}

uint64_t wrap(Real integer) { return static_cast<int64_t>(integer >= 0x1p63L ? integer - 0x1p64L : integer); }

Real twoTo(int exponent) { return std::ldexp(Real{1}, exponent); }

std::string toText(Real value) {
  std::ostringstream text;
  text << std::setprecision(20) << value;
  return text.str();
}

std::string toText(std::span<const int64_t> list) {
  std::string text;
  for (const int64_t item : list) text.append(text.empty() ? "" : ", ").append(std::to_string(item));
  return "[" + text + "]";
}

}  // namespace tadpole::test
