// Mean and variance: one or two passes over each piece, then the pairwise update of Chan, Golub and LeVeque (1979).
#pragma once

#include <ops/folds/totals.h>

namespace tadpole::folds {

/// The distance between two means: `scaled * factor`.
struct Gap {
  double scaled;
  double factor = 1;
};

/// A mean of floats, for which a double has digits to spare.
struct PlainMean {
  double mean;

  TADPOLE_INLINE static PlainMean of(double pivot, Gap offset) {
    return {isFinite(pivot) ? pivot + offset.scaled * offset.factor : pivot};
  }
  TADPOLE_INLINE double value() const { return mean; }
  TADPOLE_INLINE Gap gapTo(const PlainMean& other) const { return {other.mean - mean}; }
  TADPOLE_INLINE void move(Gap step) { mean += step.scaled; }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(mean);
  }
};

/// A mean of 64-bit elements: the nearest value of their type and the rest, so that a large common offset costs none
/// of the digits in which two means differ.
template <class Pivot>
struct PivotMean {
  /// Keeps the digits of the rest where a double pivot is itself subnormal.
  static constexpr double kRestUnit = std::is_integral_v<Pivot> ? 1 : 0x1p-50;

  Pivot pivot;
  double rest;

  TADPOLE_INLINE static PivotMean of(Pivot pivot, Gap offset) {
    return {pivot, isFinite(toReal(pivot)) ? offset.scaled * (offset.factor / kRestUnit) : 0};
  }
  TADPOLE_INLINE double value() const { return toReal(pivot) + rest * kRestUnit; }
  TADPOLE_INLINE Gap gapTo(const PivotMean& other) const {
    // The distance between huge doubles is halved, since the whole may overflow.
    const bool isHuge = !std::is_integral_v<Pivot> && maxOf(absOf(toReal(pivot)), absOf(toReal(other.pivot))) > 0x1p900;
    const double scale = isHuge ? 0.5 : 1 / kRestUnit;
    return {distanceTo(other.pivot, scale) + (other.rest - rest) * (kRestUnit * scale), isHuge ? 2 : kRestUnit};
  }
  TADPOLE_INLINE void move(Gap step) {
    const double scale = step.factor == 2 ? 0.5 : 1 / kRestUnit;
    const double scaledRest = rest * (kRestUnit * scale);
    const Pivot next = advance(pivot, (scaledRest + step.scaled) * step.factor);
    rest = ((step.scaled - distanceTo(next, scale)) + scaledRest) * (step.factor / kRestUnit);
    pivot = next;
  }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(pivot);
    visit(rest);
  }

 private:
  TADPOLE_INLINE double distanceTo(Pivot other, [[maybe_unused]] double scale) const {
    if constexpr (std::is_integral_v<Pivot>) {
      return difference(other, pivot);
    } else {
      return other * scale - pivot * scale;
    }
  }
};

/// Emits the variance or its root from `squaresOf(partial)`, or as the companion `meanOf(partial)`.
template <class Partial, class Emit, class MeanOf, class SquaresOf>
TADPOLE_INLINE void emitSpread(const Settings& settings, const Target& target, Emit emit, MeanOf meanOf,
                               SquaresOf squaresOf) {
  const double length = settings.length;
  if (length == 0 || (length == 1 && !target.companion))
    return emit([&](const Partial&) { return length == 0 ? kNan : 0; });
  if (target.companion) return emit(meanOf);
  const double share = reciprocal(length - settings.parameter);
  if (target.finish == Finish::Root)
    return emit([&](const Partial& partial) { return squaresOf(partial).scaledBy(share).root(); });
  emit([&](const Partial& partial) { return squaresOf(partial).scaledBy(share).value(); });
}

template <class Pivot>
struct Spread {
  static constexpr bool kCompanion = true;
  using Real = RealOf<Pivot>;
  using Mean = std::conditional_t<sizeof(Pivot) == 4, PlainMean, PivotMean<Pivot>>;

  double count;
  Mean mean;
  Total<Real> squares;  ///< Of the distances from the mean.

  TADPOLE_INLINE static Spread identity() { return {0, Mean::of(0, {0}), Total<Real>::zero()}; }

  /// A summary is [a pivot's bits, the mean's distance from it, the sum of squares], and then their level, unless the
  /// element type is too narrow to need one.
  template <class Summary>
  TADPOLE_INLINE static Spread from(const Summary& summary, const Place& place) {
    const double count = place.length;
    if constexpr (Summary::kSize == 3) {
      return {count, Mean::of(as<Pivot>(summary[0]), {summary[1]}), Total<Real>::of(summary[2])};
    } else {
      return {count, Mean::of(as<Pivot>(summary[0]), {summary[1], unitPower(summary[3])}),
              Total<Real>::of(summary[2], 2 * summary[3])};
    }
  }

  TADPOLE_INLINE void merge(const Spread& other, const Settings& /*settings*/) {
    // Moving the mean of the larger side keeps the step, and its rounding, small.
    const bool swapped = other.count > count;
    const Mean lesser = pick(swapped, mean, other.mean);
    mean = pick(swapped, other.mean, mean);
    const double share = minOf(count, other.count) * reciprocal(maxOf(count + other.count, 1.0));
    Gap gap = mean.gapTo(lesser);
    gap.scaled = share == 0 ? 0 : gap.scaled;
    squares.add(other.squares);
    squares.add(Total<Real>::ofSquare(gap.scaled, gap.factor, share * maxOf(count, other.count)));
    count += other.count;
    const double plainSum = mean.value() + lesser.value();
    mean.move({gap.scaled * share, gap.factor});
    if constexpr (std::is_floating_point_v<Pivot>) {
      mean = pick(isFinite(mean.value()), mean, Mean::of(plainSum, {0}));  // An infinite mean stays one.
    }
  }

  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(count);
    mean.fields(visit);
    squares.fields(visit);
  }

  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& settings, const Target& target, Emit emit) {
    emitSpread<Spread>(
        settings, target, emit, [](const Spread& spread) { return spread.mean.value(); },
        [](const Spread& spread) { return spread.squares; });
  }

 private:
  /// Field by field, which vectorises where a choice between structs does not.
  TADPOLE_INLINE static Mean pick(bool condition, const Mean& yes, const Mean& no) {
    if constexpr (std::is_same_v<Mean, PlainMean>) {
      return {select(condition, yes.mean, no.mean)};
    } else {
      return {select(condition, yes.pivot, no.pivot), select(condition, yes.rest, no.rest)};
    }
  }
};

/// For all but 8-bit integers. Distances are taken from a pivot so near the piece's mean that the correction for its
/// error cancels at most one bit.
template <class T>
struct Moments : FoldBase {
  using Element = T;
  using Real = RealOf<T>;
  using Lane = std::conditional_t<std::is_integral_v<T>, T, Real>;
  using Partial = Spread<Lane>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    if constexpr (LoadsAsReal<T> && sizeof(T) == 2) {
      return fromExactSums(piece);
    } else {
      return fromPivot(piece);
    }
  }

 private:
  /// Doubles hold the sums of 16-bit integers and their squares exactly, and so can move to any pivot afterwards.
  template <class Piece>
  TADPOLE_INLINE static auto fromExactSums(const Piece& piece) {
    auto sums = piece.template reduce<2>(Plus{}, 0.0, [](auto& totals, auto x, auto) {
      totals[0] = totals[0] + x;
      totals[1] = mulAdd(x, x, totals[1]);
    });
    using R = typename decltype(sums)::Item;
    const R rounder(0x1.8p52);
    const R pivot = sums[0] * R(reciprocal(static_cast<double>(piece.length()))) + rounder - rounder;
    const R rest = sums[0] - pivot * R(piece.length());
    return summaryOf(piece, pivot, arrayOf(rest, sums[1] - pivot * (sums[0] + rest)), R(0));
  }

  /// Moves the sums of the distances from a pivot, and of their squares, to the mean.
  template <class Piece, class Pivot, class R>
  TADPOLE_INLINE static auto summaryOf(const Piece& piece, Pivot pivot, const Array<R, 2>& sums,
                                       [[maybe_unused]] R level) {
    const R offset = sums[0] * R(reciprocal(static_cast<Real>(piece.length())));
    const R squares = absOf(mulAdd(-offset, sums[0], sums[1]));
    if constexpr (kSpansItsLanes<T>) {
      return arrayOf(as<Real>(pivot), offset, squares, level);
    } else {
      return arrayOf(as<Real>(pivot), offset, squares);
    }
  }

  template <class Piece>
  TADPOLE_INLINE static auto fromPivot(const Piece& piece) {
    if constexpr (requires { piece.sample(); }) {
      if (piece.isLong()) {
        const Lane pivot = finiteOrZero(pivotFrom(piece.sample(), piece.first()));
        const auto sums = around(piece, pivot, Unscaled{}, Unscaled{});
        const Real offset = sums[0] * reciprocal(static_cast<Real>(piece.length()));
        // A pivot much larger than the mean would cost the mean its digits.
        bool serves = 2 * offset * sums[0] <= sums[1] && (pivot == 0 || 3 * absOf(offset) <= absOf(toReal(pivot)));
        if constexpr (kSpansItsLanes<T>) serves = serves && !needsScaling(pivot, sums[1]);
        if (__builtin_expect(serves || isNan(sums[1]), 1)) return summaryOf(piece, pivot, sums, Real(0));
      }
    }
    return inTwoPasses(piece);
  }

  /// Distances from a finite pivot are NaN only where the data is, which no further pass would change.
  template <class Pivot>
  TADPOLE_INLINE static Pivot finiteOrZero(Pivot pivot) {
    if constexpr (isFloating(kDataType<T>)) return select(isFinite(pivot), pivot, Pivot(0));
    return pivot;
  }

  /// A sample's mean, or zero if that is near, is usually a good pivot, and saves a pass.
  template <class Sample>
  TADPOLE_INLINE static Lane pivotFrom(const Sample& sample, Lane first) {
    const auto sums = around(sample, first, Unscaled{}, Unscaled{});
    const Real share = reciprocal(static_cast<Real>(sample.length()));
    const Real offset = sums[0] * share;
    const Lane mean = advance(first, offset);
    return 2 * toReal(mean) * toReal(mean) < sums[1] * share - offset * offset ? Lane(0) : mean;
  }

  /// The pivot is the value nearest to the mean, so no element is nearer.
  template <class Piece>
  TADPOLE_INLINE static auto inTwoPasses(const Piece& piece) {
    const auto first = piece.first();
    auto pivot = finiteOrZero(meanOf(piece, first, Unscaled{}));
    auto sums = around(piece, pivot, Unscaled{}, Unscaled{});
    using R = typename decltype(sums)::Item;
    R level(0);
    if constexpr (kSpansItsLanes<T>) {
      const auto redo = needsScaling(pivot, sums[1]);
      if (redoes(piece, anyLane(redo))) {
        level = select(redo, levelOf(sums[1]), R(0));
        const Rescaling<R> rescaling(level);
        if (anyLane(R(0) < level)) {
          pivot = meanOf(piece, rescaling.shrink(finiteOrZero(first)), rescaling.shrink);
        }
        sums = around(piece, pivot, rescaling.shrink, rescaling.grow);
        pivot = pivot * unitPower(maxOf(level, R(0)));
      }
    }
    return summaryOf(piece, pivot, sums, level);
  }

  template <class Piece, class Pivot, class Shrink>
  TADPOLE_INLINE static Pivot meanOf(const Piece& piece, Pivot start, Shrink shrink) {
    const auto sum =
        sumOf<Real>(piece, [&](auto total, auto x, auto) { return total + difference(shrink(x), decltype(x)(start)); });
    return advance(start, sum * decltype(sum)(reciprocal(static_cast<Real>(piece.length()))));
  }

  /// The sums of the distances from the pivot, and of their squares.
  template <class Piece, class Pivot, class Shrink, class Grow>
  TADPOLE_INLINE static auto around(const Piece& piece, Pivot pivot, Shrink shrink, Grow grow) {
    return piece.template reduce<2>(Plus{}, Real(0), [&](auto& sums, auto x, auto) {
      const auto distance = grow(difference(shrink(x), decltype(x)(pivot)));
      sums[0] = sums[0] + distance;
      sums[1] = mulAdd(distance, distance, sums[1]);
    });
  }

  /// Next to a pivot of ordinary size, a distance is zero or has a safe square.
  template <class R>
  TADPOLE_INLINE static auto needsScaling(R pivot, R squares) {
    return isUnsafe(squares) && !(squares == R(0) && R(0x1p-20F) < absOf(pivot));
  }
};

/// The sum and the sum of squares of up to 2^47 bytes.
struct PowerSums {
  static constexpr bool kCompanion = true;

  int64_t sum;
  int64_t squares;

  TADPOLE_INLINE static PowerSums identity() { return {0, 0}; }
  template <class Summary>
  TADPOLE_INLINE static PowerSums from(const Summary& summary, const Place& /*place*/) {
    return {summary[0], summary[1]};
  }
  TADPOLE_INLINE void merge(const PowerSums& other, const Settings& /*settings*/) {
    sum = plus(sum, other.sum);
    squares = plus(squares, other.squares);
  }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(sum);
    visit(squares);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& settings, const Target& target, Emit emit) {
    const auto length = static_cast<int64_t>(settings.length);
    const double share = reciprocal(settings.length);
    const auto squaresOf = [&](const PowerSums& sums) {
      // Still in integers, move to the one nearest the mean; what is left to correct cancels at most one bit.
      const int64_t pivot = static_cast<int>(toReal(sums.sum) * share + 128.5) - 128;
      const int64_t rest = sums.sum - pivot * length;
      return Total<float>::of(toReal(sums.squares - pivot * (sums.sum + rest)) - toReal(rest) * toReal(rest) * share);
    };
    emitSpread<PowerSums>(
        settings, target, emit, [&](const PowerSums& sums) { return toReal(sums.sum) / settings.length; }, squaresOf);
  }
};

/// For 8-bit integers, whose sums are exact.
template <class T>
struct ByteMoments : FoldBase {
  using Element = T;
  using Lane = int32_t;
  using Partial = PowerSums;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return piece.template reduce<2>(Plus{}, Lane(0), [](auto& sums, auto x, auto) {
      sums[0] = sums[0] + x;
      sums[1] = mulAdd(x, x, sums[1]);
    });
  }
};

}  // namespace tadpole::folds
