// Running totals whose error does not grow with the number of pieces, and that neither overflow nor underflow.
//
// A piece's sum has a chain of at most about 50 roundings. Totals of float pieces are doubles; totals of double pieces
// carry their rounding error (Knuth's TwoSum). A piece whose sum left the safe range is redone with its elements
// scaled, and reports a `level`: its true value is the reported one times kUnit^level.
#pragma once

#include <ops/fold.h>

namespace tadpole::folds {

/// The scale step, and the range in which a piece's sum is trusted. The bounds leave room for 2^63 more pieces above,
/// and for a piece's worth of lost subnormal terms below.
template <class Real>
struct SafeRange;
template <>
struct SafeRange<float> {
  static constexpr float kUnit = 0x1p96F;
  static constexpr float kTiny = 0x1p-100F;
  static constexpr float kHuge = kHighest<float>;
};
template <>
struct SafeRange<double> {
  static constexpr double kUnit = 0x1p600;
  static constexpr double kTiny = 0x1p-900;
  static constexpr double kHuge = 0x1p900;
};

/// kUnit^level, for a level of -1, 0 or 1.
template <class V>
TADPOLE_INLINE V unitPower(V level) {
  constexpr auto kUnit = SafeRange<LaneOf<V>>::kUnit;
  return select(level < V(0), V(1 / kUnit), select(V(0) < level, V(kUnit), V(1)));
}

template <class Real>
struct Total;

template <>
struct Total<float> {
  double sum;

  TADPOLE_INLINE static Total zero() { return {0}; }
  TADPOLE_INLINE static Total of(double value) { return {value}; }
  TADPOLE_INLINE static Total of(double value, float level) {
    // 2^(96 level), without a conversion to an integer: a lane that is not in use may hold any level.
    return {value * as<double>(as<uint64_t>(96.0 * level + (0x1p52 + 1023)) << 52)};
  }
  TADPOLE_INLINE static Total ofSquare(double value, double factor, double weight) {
    return {value * factor * value * factor * weight};
  }

  TADPOLE_INLINE void add(const Total& other) { sum += other.sum; }
  TADPOLE_INLINE Total scaledBy(double factor) const { return {sum * factor}; }
  TADPOLE_INLINE double value(double divisor = 1) const { return sum / divisor; }
  TADPOLE_INLINE double root() const { return ::sqrt(sum); }
  TADPOLE_INLINE double over(const Total& other) const { return sum / other.sum; }
  TADPOLE_INLINE double overRoots(const Total& a, const Total& b) const { return sum / ::sqrt(a.sum * b.sum); }

  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(sum);
  }
};

template <>
struct Total<double> {
  double sum;
  double error;
  double level;  ///< -2 to 2.

  TADPOLE_INLINE static Total zero() { return {0, 0, -2}; }
  TADPOLE_INLINE static Total of(double value, double level = 0) { return {value, 0, level}; }
  /// (value * factor)^2 * weight, where the first product may itself be out of range.
  TADPOLE_INLINE static Total ofSquare(double value, double factor, double weight) {
    const double size = absOf(value * factor);
    const double level = size < 0x1p-450 ? -1 : size < 0x1p400 ? 0 : 1;
    const double scaled = value * (unitPower(-level) * factor);
    return of(scaled * scaled * weight, 2 * level);
  }

  TADPOLE_INLINE void add(Total other) {
    const double top = maxOf(level, other.level);
    lowerTo(top);
    other.lowerTo(top);
    const double next = sum + other.sum;
    const double taken = next - sum;
    error += other.error + ((sum - (next - taken)) + (other.sum - taken));
    sum = next;
  }
  TADPOLE_INLINE Total scaledBy(double factor) const { return {sum * factor, error * factor, level}; }
  TADPOLE_INLINE double value(double divisor = 1) const { return atLevel(scaled() / divisor, level); }
  /// Sums of squares have even levels.
  TADPOLE_INLINE double root() const { return ::sqrt(scaled()) * unitPower(level); }
  TADPOLE_INLINE double over(const Total& other) const { return quotient(other.scaled(), level - other.level); }
  TADPOLE_INLINE double overRoots(const Total& a, const Total& b) const {
    return quotient(::sqrt(a.scaled()) * ::sqrt(b.scaled()), level - (a.level + b.level) / 2);
  }

  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(sum);
    visit(error);
    visit(level);
  }

 private:
  /// An infinite sum makes its error NaN.
  TADPOLE_INLINE double scaled() const { return isFinite(sum) ? sum + error : sum; }

  /// Three levels down, anything is negligible beside what set the higher level.
  TADPOLE_INLINE static double atLevel(double value, double level) {
    const double step = unitPower(level);
    return value * step * (level < -2 ? 0 : absOf(level) > 1 ? step : 1);
  }
  /// Divides and changes level in whichever order stays in range.
  TADPOLE_INLINE double quotient(double divisor, double newLevel) const {
    const double ratio = scaled() / divisor;
    return newLevel <= 0 && isFinite(ratio) ? atLevel(ratio, newLevel) : atLevel(scaled(), newLevel) / divisor;
  }
  TADPOLE_INLINE void lowerTo(double top) {
#ifdef __CUDA_ARCH__
    if (level == top) return;  // A thread gains from the branch; a vectorised loop needs there to be none.
#endif
    sum = atLevel(sum, level - top);
    error = atLevel(error, level - top);
    level = top;
  }
};

/// A summary is a sum, followed by its level unless the element type is too narrow to need one.
template <class Real, class Summary>
TADPOLE_INLINE Total<Real> totalOf(const Summary& summary) {
  if constexpr (Summary::kSize == 1) {
    return Total<Real>::of(summary[0]);
  } else {
    return Total<Real>::of(summary[0], summary[1]);
  }
}

/// Emits `finish` of the total that `totalIn` finds in each partial.
template <class Partial, class Emit, class TotalIn>
TADPOLE_INLINE void emitTotal(Finish finish, double length, Emit emit, TotalIn totalIn) {
  if (finish == Finish::Plain) return emit([&](const Partial& partial) { return totalIn(partial).value(); });
  if (finish == Finish::Mean) return emit([&](const Partial& partial) { return totalIn(partial).value(length); });
  emit([&](const Partial& partial) { return totalIn(partial).root(); });
}

template <class Real>
struct RealTotal {
  Total<Real> total;

  TADPOLE_INLINE static RealTotal identity() { return {Total<Real>::zero()}; }
  template <class Summary>
  TADPOLE_INLINE static RealTotal from(const Summary& summary, const Place& /*place*/) {
    return {totalOf<Real>(summary)};
  }
  TADPOLE_INLINE void merge(const RealTotal& other, const Settings& /*settings*/) { total.add(other.total); }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    total.fields(visit);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& settings, const Target& target, Emit emit) {
    emitTotal<RealTotal>(target.finish, settings.length, emit, [](const RealTotal& partial) { return partial.total; });
  }
};

/// A sum or product modulo 2^64. It is finished as a float only for terms so narrow that it cannot have wrapped.
template <class Combine>
struct IntegerTotal {
  int64_t total;

  TADPOLE_INLINE static IntegerTotal identity() { return {std::is_same_v<Combine, Times> ? 1 : 0}; }
  template <class Summary>
  TADPOLE_INLINE static IntegerTotal from(const Summary& summary, const Place& /*place*/) {
    return {summary[0]};
  }
  TADPOLE_INLINE void merge(const IntegerTotal& other, const Settings& /*settings*/) {
    total = Combine{}(total, other.total);
  }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(total);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& settings, const Target& target, Emit emit) {
    if (!isFloating(target.type)) return emit([](const IntegerTotal& partial) { return partial.total; });
    emitTotal<IntegerTotal>(target.finish, settings.length, emit,
                            [](const IntegerTotal& partial) { return Total<float>::of(toReal(partial.total)); });
  }
};

/// Whether sums of these elements can leave the safe range of their lanes.
template <class Element>
inline constexpr bool kSpansItsLanes = isFloating(kDataType<Element>) && !std::is_same_v<Element, float16>;

/// Stands in for a scaling on a piece's first pass.
struct Unscaled {
  template <class V>
  TADPOLE_INLINE V operator()(V value) const {
    return value;
  }
};

template <class Factor>
struct Scaled {
  Factor factor;
  template <class V>
  TADPOLE_INLINE V operator()(V value) const {
    return value * V(factor);
  }
};

/// The summary of a sum whose terms are linear in what `step(total, x, y, shrink)` passes through `shrink`.
template <class Element, class Sum, class Piece, class Step>
TADPOLE_INLINE auto guardedSum(const Piece& piece, Step step) {
  const auto pass = [&](auto shrink) {
    return sumOf<Sum>(piece, [&](auto total, auto x, auto y) { return step(total, x, y, shrink); });
  };
  auto sum = pass(Unscaled{});
  if constexpr (kSpansItsLanes<Element>) {
    using R = decltype(sum);
    R level(0);
    const auto overflowed = !(absOf(sum) <= R(SafeRange<Sum>::kHuge));
    if (redoes(piece, anyLane(overflowed))) {
      level = select(overflowed, R(1), R(0));
      sum = pass(Scaled<R>{unitPower(-level)});
    }
    return arrayOf(sum, level);
  } else {
    return arrayOf(sum);
  }
}

/// Whether a sum of squares cannot be trusted. Squares overflow to infinity, so a NaN is the data's own, and stands.
template <class R>
TADPOLE_INLINE auto isUnsafe(R squares) {
  using Range = SafeRange<LaneOf<R>>;
  return squares < R(Range::kTiny) || R(Range::kHuge) < squares;
}

/// The level that the values behind a sum of squares should be redone at.
template <class R>
TADPOLE_INLINE R levelOf(R squares) {
  using Range = SafeRange<LaneOf<R>>;
  return select(squares < R(Range::kTiny), R(-1), select(squares <= R(Range::kHuge), R(0), R(1)));
}

/// Differences are shrunk before the subtraction, which could overflow, and grown after it, since their operands
/// need not be small.
template <class R>
struct Rescaling {
  Scaled<R> shrink;
  Scaled<R> grow;
  TADPOLE_INLINE explicit Rescaling(R level)
      : shrink{unitPower(-maxOf(level, R(0)))}, grow{unitPower(-minOf(level, R(0)))} {}
};

template <class Sum, class Piece, class Term, class Shrink, class Grow>
TADPOLE_INLINE auto squaresOf(const Piece& piece, Term term, Shrink shrink, Grow grow) {
  return sumOf<Sum>(piece, [&](auto total, auto x, auto y) {
    const auto value = grow(term(x, y, shrink));
    return mulAdd(value, value, total);
  });
}

/// The summary of the sum of the squares of `term(x, y, shrink)`, at the level that the plain sum calls for.
template <class Sum, class Piece, class R, class Term>
TADPOLE_INLINE Array<R, 2> rescuedSquares(const Piece& piece, R plain, Term term) {
  const R level = levelOf(plain);
  const Rescaling<R> rescaling(level);
  return arrayOf(squaresOf<Sum>(piece, term, rescaling.shrink, rescaling.grow), level + level);
}

template <class Element, class Sum, class Piece, class Term>
TADPOLE_INLINE auto guardedSquares(const Piece& piece, Term term) {
  const auto squares = squaresOf<Sum>(piece, term, Unscaled{}, Unscaled{});
  if constexpr (kSpansItsLanes<Element>) {
    if (redoes(piece, anyLane(isUnsafe(squares)))) return rescuedSquares<Sum>(piece, squares, term);
    return arrayOf(squares, decltype(squares)(0));
  } else {
    return arrayOf(squares);
  }
}

}  // namespace tadpole::folds
