// Products. Floats keep mantissas and exponents apart: lanes see a TAD in strides, so [2, 0.5, 2, 0.5, ...] would
// otherwise overflow in one lane and underflow in the next.
#pragma once

#include <ops/folds/totals.h>

namespace tadpole::folds {

/// [m, e] with x = m * 2^e and 1 <= abs(m) < 2. Zero, infinity and NaN are their own m.
template <class V>
TADPOLE_INLINE Array<V, 2> splitExponent(V x) {
  const auto isSmall = absOf(x) < V(0x1p-1000);
  const auto bits = as<int64_t>(select(isSmall, x * V(0x1p100), x));
  using Word = std::remove_const_t<decltype(bits)>;
  const Word exponent = bits & Word(int64_t{0x7ff} << 52);
  const V mantissa = as<double>(bits ^ exponent ^ Word(int64_t{1023} << 52));
  return {{select(isFinite(x) && !(x == V(0)), mantissa, x),
           toReal(exponent) * V(0x1p-52) - select(isSmall, V(1123), V(1023))}};
}

struct ScaledProduct {
  double mantissa;
  double exponent;

  TADPOLE_INLINE static ScaledProduct identity() { return {1, 0}; }
  template <class Summary>
  TADPOLE_INLINE static ScaledProduct from(const Summary& summary, const Place& /*place*/) {
    const auto parts = splitExponent(summary[0]);
    return {parts[0], parts[1] + summary[1]};
  }
  TADPOLE_INLINE void merge(const ScaledProduct& other, const Settings& /*settings*/) {
    *this = from(arrayOf(mantissa * other.mantissa, exponent + other.exponent), {});
  }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(mantissa);
    visit(exponent);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& /*settings*/, const Target& /*target*/, Emit emit) {
    emit([](const ScaledProduct& product) {
      // Two normal factors reach past both ends of the range, and only the second multiplication rounds.
      // In this order the limits also replace a NaN, which a lane that is not in use may hold.
      const int total = static_cast<int>(maxOf(minOf(2000.0, product.exponent), -2000.0));
      const auto power = [](int64_t bits) { return as<double>((1023 + bits) << 52); };
      return product.mantissa * power(total / 2) * power(total - total / 2);
    });
  }
};

struct RealProduct : FoldBase {
  using Element = double;
  using Lane = double;
  using Partial = ScaledProduct;
  static constexpr int kLongestPiece = 512;  // So many mantissas cannot overflow.

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    const auto mantissa = piece.template reduce<1>(
        Times{}, 1.0, [](auto& product, auto x, auto) { product[0] = product[0] * splitExponent(x)[0]; });
    return arrayOf(mantissa[0],
                   sumOf<double>(piece, [](auto total, auto x, auto) { return total + splitExponent(x)[1]; }));
  }
};

struct IntegerProduct : FoldBase {
  using Element = int64_t;
  using Lane = int64_t;
  using Partial = IntegerTotal<Times>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return piece.template reduce<1>(Times{}, Lane(1),
                                    [](auto& product, auto x, auto) { product[0] = times(product[0], x); });
  }
};

}  // namespace tadpole::folds
