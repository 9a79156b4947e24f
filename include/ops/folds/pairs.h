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
  using Lane = std::conditional_t<sizeof(T) == 8 && std::is_integral_v<T>, T, typename Terms::Lane>;
  using Term = typename Terms::Lane;
  using Partial = typename Terms::Partial;
};

/// Products of both signs can overflow to a NaN.
template <class R>
TADPOLE_INLINE auto areProductsUnsafe(R sum) {
  using Range = SafeRange<LaneOf<R>>;
  return !(R(Range::kTiny) <= absOf(sum) && absOf(sum) <= R(Range::kHuge));
}

/// The summary of a sum of products that left the safe range, or `plain` where it did not.
template <class Sum, class Piece, class R>
TADPOLE_INLINE Array<R, 2> rescuedProducts(const Piece& piece, R plain) {
  const R level = levelOf(absOf(plain));
  const R factor = unitPower(-level);
  // NaNs and zeros in the data lead here too. They need none of the choices below, which are slow.
  const auto isTiny = level < R(0);
  const auto keepSmaller = [](auto& most, auto x, auto y) { most[0] = maxOf(most[0], minOf(absOf(x), absOf(y))); };
  if (!anyLane(isTiny) || !anyLane(isTiny && R(0) < piece.template reduce<1>(Greater{}, Sum(0), keepSmaller)[0])) {
    if (!anyLane(R(0) < level)) return arrayOf(plain, level + level);
    const Scaled<R> shrink{factor};
    const auto shrunk =
        sumOf<Sum>(piece, [&](auto total, auto x, auto y) { return mulAdd(shrink(x), shrink(y), total); });
    return arrayOf(select(isNan(shrunk), plain, shrunk), level + level);
  }
  const auto scaled = sumOf<Sum>(piece, [&](auto total, auto x, auto y) {
    // A tiny product may have a large operand, which must not grow; the other one then grows twice.
    using V = decltype(x);
    const auto xIsLarger = absOf(y) < absOf(x);
    const V larger = select(xIsLarger, x, y);
    const V smaller = select(xIsLarger, y, x) * V(factor);
    const auto spares = V(1) < absOf(larger) && V(1) < V(factor);
    return mulAdd(select(spares, larger, larger * V(factor)), select(spares, smaller * V(factor), smaller), total);
  });
  // Large terms that cancelled overflow when grown, and a shrunk operand of an infinity may become zero.
  const auto overgrown = level < R(0) && !isFinite(scaled);
  return arrayOf(select(overgrown || isNan(scaled), plain, scaled), select(overgrown, R(0), level + level));
}

/// For floats, 8-bit integers, and wider ones as doubles.
template <class T>
struct Dot : Pairwise<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    using Term = typename Dot::Term;
    const auto sum = sumOf<Term>(piece, [](auto total, auto x, auto y) { return mulAdd(x, y, total); });
    if constexpr (kSpansItsLanes<T>) {
      if (redoes(piece, anyLane(areProductsUnsafe(sum)))) return rescuedProducts<Term>(piece, sum);
      return arrayOf(sum, decltype(sum)(0));
    } else {
      return arrayOf(sum);
    }
  }
};

/// For floats and 8- and 64-bit integers.
template <class T>
struct Manhattan : Pairwise<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSum<T, typename Manhattan::Term>(
        piece, [](auto total, auto x, auto y, auto shrink) { return total + absOf(difference(shrink(x), shrink(y))); });
  }
};

/// For floats and 8- and 64-bit integers. It squares differences, and so is exact for close points.
template <class T>
struct Euclidean : Pairwise<T> {
  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSquares<T, typename Euclidean::Term>(
        piece, [](auto x, auto y, auto shrink) { return difference(shrink(x), shrink(y)); });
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

  TADPOLE_INLINE static CosineTotals identity() {
    return {Total<Real>::zero(), Total<Real>::zero(), Total<Real>::zero()};
  }
  /// A summary is [xy, xx, yy], followed by their levels.
  template <class Summary>
  TADPOLE_INLINE static CosineTotals from(const Summary& summary, const Place& /*place*/) {
    return {Total<Real>::of(summary[0], summary[3]), Total<Real>::of(summary[1], summary[4]),
            Total<Real>::of(summary[2], summary[5])};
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
    using Real = RealOf<T>;
    const auto sums = piece.template reduce<3>(Plus{}, Real(0), [](auto& totals, auto x, auto y) {
      totals[0] = mulAdd(x, y, totals[0]);
      totals[1] = mulAdd(x, x, totals[1]);
      totals[2] = mulAdd(y, y, totals[2]);
    });
    const typename decltype(sums)::Item zero(0);
    if constexpr (kSpansItsLanes<T>) {
      const auto redo = areProductsUnsafe(sums[0]) || isUnsafe(sums[1]) || isUnsafe(sums[2]);
      if (redoes(piece, anyLane(redo) && anyLane(redo && !isNan(sums[1] + sums[2])))) {
        const auto xy = rescuedProducts<Real>(piece, sums[0]);
        const auto xx = rescuedSquares<Real>(piece, sums[1], [](auto x, auto, auto shrink) { return shrink(x); });
        const auto yy = rescuedSquares<Real>(piece, sums[2], [](auto, auto y, auto shrink) { return shrink(y); });
        return arrayOf(xy[0], xx[0], yy[0], xy[1], xx[1], yy[1]);
      }
    }
    return arrayOf(sums[0], sums[1], sums[2], zero, zero, zero);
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
    emitSimilarity<JaccardTotals>(true, emit,
                                  [](const JaccardTotals& totals) { return totals.shared.over(totals.spanned); });
  }
};

/// For float and double. A NaN on either side reaches one of the two sums.
template <class T>
struct Jaccard : Pairwise<T> {
  using Partial = JaccardTotals<T>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    const auto shared = guardedSum<T, T>(
        piece, [](auto total, auto x, auto y, auto shrink) { return total + shrink(select(x < y, x, y)); });
    const auto spanned = guardedSum<T, T>(
        piece, [](auto total, auto x, auto y, auto shrink) { return total + shrink(select(x < y, y, x)); });
    return arrayOf(shared[0], shared[1], spanned[0], spanned[1]);
  }
};

/// Counts the pairs that differ by more than eps, both absolutely and relatively. For float, double and 64-bit
/// integers.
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
