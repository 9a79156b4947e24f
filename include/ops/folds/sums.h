// Sums of the elements, of their magnitudes and of their squares.
#pragma once

#include <ops/folds/totals.h>

namespace tadpole::folds {

/// Types for a fold that adds up terms. Integer terms are exact: a piece of narrow ones fits 32 bits.
template <class T>
struct Additive : FoldBase {
  static constexpr bool kExact = std::is_integral_v<T>;
  using Element = T;
  using Lane = std::conditional_t<kExact, SignedOfSize<sizeof(T) <= 2 ? 4 : 8>, RealOf<T>>;
  using Partial = std::conditional_t<kExact, IntegerTotal<Plus>, RealTotal<RealOf<T>>>;
};

template <class T>
struct Sum : Additive<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSum<T, typename Sum::Lane>(
        piece, [](auto total, auto x, auto, auto shrink) { return plus(total, shrink(x)); });
  }
};

template <class T>
struct SumAbs : Additive<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSum<T, typename SumAbs::Lane>(
        piece, [](auto total, auto x, auto, auto shrink) { return plus(total, absOf(shrink(x))); });
  }
};

/// For floats and 8-bit integers.
template <class T>
struct SumSquares : Additive<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSquares<T, typename SumSquares::Lane>(piece, [](auto x, auto, auto shrink) { return shrink(x); });
  }
};

}  // namespace tadpole::folds
