// A source of values for each kind of data.
#include "ops/data.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace tadpole::test {
namespace {

/// Gives the element at a row-major position.
using Source = std::function<Real(int64_t)>;

Values specials(const Type& type) {
  if (type.isFloat()) return {kNan, -kNan, kInf, -kInf};
  return {type.lowest(), type.highest()};
}

Values limits(const Type& type) {
  Values values{type.lowest(), type.lowest() + 1, type.highest(), type.highest() - 1, 0, 1, -1};
  if (type.isFloat()) values.insert(values.end(), {-0.0L, type.tiniest(), -type.tiniest()});
  return values;
}

/// Floats in (-scale, scale); integers of up to `bits` bits.
Source uniform(const Type& type, Real scale, int64_t bits, Random& random) {
  if (type.isFloat()) return [&random, scale](int64_t) { return (2 * random.fraction() - 1) * scale; };
  if (type == kBool) return [&random](int64_t) -> Real { return random.oneIn(2) ? 0 : random.between(1, 255); };
  if (type.kind == Kind::Unsigned) return [&random, bits](int64_t) -> Real { return random.bits() >> (64 - bits); };
  return [&random, bits](int64_t) -> Real { return static_cast<int64_t>(random.bits()) >> (64 - bits); };
}

Source anyOf(Values choices, Random& random) {
  return [&random, values = std::move(choices)](int64_t) { return random.pick(values); };
}

Source constant(Real value) {
  return [value](int64_t) { return value; };
}

Source sprinkled(Source background, Source exception, int64_t spacing, Random& random) {
  return [&random, usual = std::move(background), rare = std::move(exception), spacing](int64_t i) {
    return random.oneIn(spacing) ? rare(i) : usual(i);
  };
}

Source ramp(const Type& type, int64_t length, bool ascending) {
  const Real low = std::max<Real>(type.lowest(), type.isFloat() ? -4 : -1e6);
  const Real high = std::min<Real>(type.highest(), type.isFloat() ? 4 : 1e6) + 1;
  const Real step = (high - low) / static_cast<Real>(length + 1);
  return [=](int64_t i) { return low + step * static_cast<Real>(ascending ? i : length - i); };
}

Source factors(const Type& type, int64_t tadLength, Random& random) {
  if (!type.isFloat()) return [&random](int64_t) -> Real { return 2 * random.between(-4, 4) + 1; };
  const double spread = 0.5 / std::sqrt(static_cast<double>(tadLength + 1));
  return [&random, spread](int64_t) { return (random.oneIn(2) ? 1 : -1) * (1 + spread * (2 * random.fraction() - 1)); };
}

Source offset(const Type& type, Random& random) {
  // For floats the differences are the last few bits of the significand.
  const Real base = type.isFloat() ? twoTo(type.digits - static_cast<int>(random.between(1, 6))) : type.highest() - 8;
  const Real sign = type.lowest() < 0 && random.oneIn(2) ? -1 : 1;
  return [&random, base, sign](int64_t) { return sign * (base + random.between(0, 8)); };
}

Source anyScale(const Type& type, Random& random) {
  if (!type.isFloat()) return [&random](int64_t) -> Real { return random.bits() >> random.between(0, 63); };
  return [&random, type](int64_t) {
    const auto exponent = static_cast<int>(random.between(2 - type.maxExponent - type.digits, type.maxExponent));
    return std::ldexp(2 * random.fraction() - 1, exponent);
  };
}

Source sourceOf(const Type& type, Data data, int64_t length, int64_t tadLength, Random& random) {
  const int64_t width = int64_t{8} * type.size;
  Source plain = uniform(type, random.pick({1, 1, 4, 100}), random.pick<int64_t>({7, width}), random);
  const int64_t spacing = std::max<int64_t>(2, tadLength / random.pick({1, 1, 3}));
  // A factor that reaches from the end of the type's range to where squares just leave it.
  const Real inward = twoTo(static_cast<int>(random.pick({0, 3, type.digits, type.maxExponent / 2})));
  switch (data) {
    case Data::Random: return plain;
    case Data::Tied: return anyOf(random.pick<Values>({{-2, -1, -0.0L, 0, 1, 2}, {-0.0L, 0}, {0, 1, 2}}), random);
    case Data::Ascending: return ramp(type, length, true);
    case Data::Descending: return ramp(type, length, false);
    case Data::Constant: return constant(random.pick<Real>({plain(0), plain(0), 0, 1}));
    case Data::Needles:
      return sprinkled(constant(random.pick({0, 1, -1})), anyOf({0, 0, 3, 3, -3, -3, 1}, random), spacing, random);
    case Data::Special: return sprinkled(plain, anyOf(specials(type), random), spacing, random);
    case Data::MostlyNan: {
      const Source background = random.oneIn(2) ? anyOf(specials(type), random) : constant(random.pick(specials(type)));
      return sprinkled(background, plain, spacing, random);
    }
    case Data::Factors: return factors(type, tadLength, random);
    case Data::Offset: return offset(type, random);
    case Data::Huge: return uniform(type, type.highest() / inward, width, random);
    case Data::Tiny: return uniform(type, 16 * type.tiniest() * inward, 2, random);
    case Data::AnyScale: return anyScale(type, random);
    case Data::Limits: return anyOf(limits(type), random);
  }
  return plain;
}

}  // namespace

const char* toText(Data data) {
  constexpr const char* kNames[] = {"random",  "tied",    "ascending",  "descending", "constant",
                                    "needles", "special", "mostly NaN", "factors",    "offset",
                                    "huge",    "tiny",    "any scale",  "limits"};
  return kNames[static_cast<size_t>(data)];
}

void generate(Tensor& tensor, Data data, int64_t tadLength, bool nonNegative, Random& random) {
  Values poison = specials(tensor.type);
  poison.push_back(0);
  tensor.fill(poison);
  const Longs positions = tensor.view.positions();
  const Source source = sourceOf(tensor.type, data, std::ssize(positions), tadLength, random);
  for (int64_t i = 0; i < std::ssize(positions); ++i) {
    const Real value = source(i);
    tensor.set(positions[i], nonNegative ? std::abs(value) : value);
  }
}

}  // namespace tadpole::test
