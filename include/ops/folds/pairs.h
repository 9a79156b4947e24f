// Folds over two operands. All are symmetric, so the planner may swap x and y.
#pragma once

#include <ops/folds/sums.h>

namespace tadpole::folds {

/// Types for a sum over pairs. 64-bit integers stay exact until their difference is taken.
template <class T>
struct Pairwise : FoldBase {
  static constexpr bool kPair = true;
  using Element = T;
  using Terms = Additive<std::conditional_t<sizeof(T) == 8, double, T>>;
  using Lane = std::conditional_t<sizeof(T) == 8, T, typename Terms::Lane>;
  using Term = typename Terms::Lane;
  using Partial = typename Terms::Partial;
};

/// For floats and 8-bit integers.
template <class T>
struct Dot : Pairwise<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSum<T, typename Dot::Term>(piece, [](auto total, auto x, auto y, auto shrink) { return mulAdd(shrink(x), y, total); });
  }
};

/// For floats and 8- and 64-bit integers.
template <class T>
struct Manhattan : Pairwise<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSum<T, typename Manhattan::Term>(piece, [](auto total, auto x, auto y, auto shrink) {
      return total + absOf(difference(shrink(x), shrink(y)));
    });
  }
};

/// For floats and 8- and 64-bit integers. It squares differences, and so is exact for close points.
template <class T>
struct Euclidean : Pairwise<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSquares<T, typename Euclidean::Term>(piece, [](auto x, auto y, auto shrink) { return difference(shrink(x), shrink(y)); });
  }
};

/// Emits a similarity, or one minus it.
template <class Partial, class Emit, class Similarity>
TADPOLE_INLINE void emitSimilarity(bool complement, Emit emit, Similarity similarityOf) {
  emit([&](const Partial& partial) {
    const double similarity = similarityOf(partial);
    return complement ? 1 - similarity : similarity;
  });
}

template <class Real>
struct CosineTotals {
  Total<Real> xy, xx, yy;

  TADPOLE_INLINE static CosineTotals identity() { return {Total<Real>::zero(), Total<Real>::zero(), Total<Real>::zero()}; }
  /// A summary is [xy, xx, yy, x's level, y's level].
  template <class Summary>
  TADPOLE_INLINE static CosineTotals from(const Summary& summary, const Place& /*place*/) {
    return {Total<Real>::of(summary[0], summary[3] + summary[4]), Total<Real>::of(summary[1], 2 * summary[3]),
            Total<Real>::of(summary[2], 2 * summary[4])};
  }
  TADPOLE_INLINE void merge(const CosineTotals& other, const Settings& /*settings*/) {
    xy.add(other.xy);
    xx.add(other.xx);
    yy.add(other.yy);
  }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    xy.fields(visit);
    xx.fields(visit);
    yy.fields(visit);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& /*settings*/, const Target& target, Emit emit) {
    emitSimilarity<CosineTotals>(target.finish == Finish::Complement, emit, [](const CosineTotals& totals) {
      const double cosine = totals.xy.overRoots(totals.xx, totals.yy);
      return cosine > 1 ? 1 : cosine < -1 ? -1 : cosine;
    });
  }
};

/// For floats.
template <class T>
struct Cosine : Pairwise<T> {
  using Partial = CosineTotals<RealOf<T>>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    const auto pass = [&](auto scaleX, auto scaleY) {
      return piece.template reduce<3>(Plus{}, RealOf<T>(0), [&](auto& sums, auto x, auto y) {
        x = scaleX(x);
        y = scaleY(y);
        sums[0] = mulAdd(x, y, sums[0]);
        sums[1] = mulAdd(x, x, sums[1]);
        sums[2] = mulAdd(y, y, sums[2]);
      });
    };
    auto sums = pass(Unscaled{}, Unscaled{});
    using R = typename decltype(sums)::Item;
    R xLevel(0);
    R yLevel(0);
    if constexpr (kSpansItsLanes<T>) {
      if (__builtin_expect(anyLane(isUnsafe(sums[1]) || isUnsafe(sums[2])), 0)) {
        xLevel = levelOf(sums[1]);
        yLevel = levelOf(sums[2]);
        sums = pass(Scaled<R>{unitPower(-xLevel)}, Scaled<R>{unitPower(-yLevel)});
      }
    }
    return arrayOf(sums[0], sums[1], sums[2], xLevel, yLevel);
  }
};

template <class Real>
struct JaccardTotals {
  Total<Real> shared, spanned;

  TADPOLE_INLINE static JaccardTotals identity() { return {Total<Real>::zero(), Total<Real>::zero()}; }
  template <class Summary>
  TADPOLE_INLINE static JaccardTotals from(const Summary& summary, const Place& /*place*/) {
    return {Total<Real>::of(summary[0], summary[1]), Total<Real>::of(summary[2], summary[3])};
  }
  TADPOLE_INLINE void merge(const JaccardTotals& other, const Settings& /*settings*/) {
    shared.add(other.shared);
    spanned.add(other.spanned);
  }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    shared.fields(visit);
    spanned.fields(visit);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& /*settings*/, const Target& /*target*/, Emit emit) {
    emitSimilarity<JaccardTotals>(true, emit, [](const JaccardTotals& totals) { return totals.shared.over(totals.spanned); });
  }
};

/// For float and double. A NaN on either side reaches one of the two sums.
template <class T>
struct Jaccard : Pairwise<T> {
  using Partial = JaccardTotals<T>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    const auto shared = guardedSum<T, T>(piece, [](auto total, auto x, auto y, auto shrink) { return total + shrink(select(x < y, x, y)); });
    const auto spanned = guardedSum<T, T>(piece, [](auto total, auto x, auto y, auto shrink) { return total + shrink(select(x < y, y, x)); });
    return arrayOf(shared[0], shared[1], spanned[0], spanned[1]);
  }
};

/// Counts the pairs that differ by more than eps, both absolutely and relatively. For float, double and 64-bit integers.
template <class T>
struct Mismatch : Pairwise<T> {
  using Lane = std::conditional_t<std::is_integral_v<T>, T, double>;
  using Partial = RealTotal<float>;  // Whole numbers add up exactly in a plain double.

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return arrayOf(sumOf<double>(piece, [&](auto total, auto x, auto y) {
      using V = decltype(total);
      const V distance = absOf(difference(x, y));
      const V size = maxOf(V(1), maxOf(absOf(toReal(x)), absOf(toReal(y))));
      const auto close = distance <= V(settings.parameter) * size && isFinite(size);
      return select(x == y || close, total, total + V(1));
    }));
  }
};

}  // namespace tadpole::folds
