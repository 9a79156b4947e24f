// Folds that take a logarithm or an exponential of each element.
#pragma once

#include <ops/folds/totals.h>

namespace tadpole::folds {

template <class Real>
struct EntropyTotal : RealTotal<Real> {
  using Base = RealTotal<Real>;

  TADPOLE_INLINE static EntropyTotal identity() { return {Base::identity()}; }
  template <class Summary>
  TADPOLE_INLINE static EntropyTotal from(const Summary& summary, const Place& place) {
    return {Base::from(summary, place)};
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& /*settings*/, const Target& target, Emit emit) {
    if (target.finish == Finish::LogNegated)
      return emit([](const Base& partial) { return ::log(0 - partial.total.value()); });
    const double unit = target.finish == Finish::NegatedBits ? 0.6931471805599453 : 1;
    emit([&](const Base& partial) { return 0 - partial.total.value(unit); });
  }
};

/// The sum of x ln x, for float and double.
template <class T>
struct XLogX : FoldBase {
  using Element = T;
  using Lane = T;
  using Partial = EntropyTotal<T>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& /*settings*/) {
    return guardedSum<T, T>(piece, [](auto total, auto x, auto, auto shrink) {
      return select(x == decltype(x)(0), total, mulAdd(shrink(x), logarithm(x), total));
    });
  }
};

/// A sum of weights that are at most 1, each relative to the greatest element. `Rule` gives `weight(element,
/// greatest)`, `kFloor` and `result(greatest, sum)`.
template <class Real, class Rule>
struct RelativeTotal {
  Total<Real> total;
  Real greatest;

  TADPOLE_INLINE static RelativeTotal identity() { return {Total<Real>::zero(), Rule::kFloor}; }
  template <class Summary>
  TADPOLE_INLINE static RelativeTotal from(const Summary& summary, const Place& /*place*/) {
    return {Total<Real>::of(summary[0]), summary[1]};
  }
  TADPOLE_INLINE void merge(const RelativeTotal& other, const Settings& settings) {
    const bool loses = greatest < other.greatest;
    const Real weight = Rule::weight(minOf(greatest, other.greatest), maxOf(greatest, other.greatest), settings);
    total = total.scaledBy(loses ? weight : 1);
    total.add(other.total.scaledBy(loses ? 1 : weight));
    greatest = maxOf(greatest, other.greatest);
  }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    total.fields(visit);
    visit(greatest);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& settings, const Target& /*target*/, Emit emit) {
    emit([&](const RelativeTotal& partial) { return Rule::result(partial.greatest, partial.total.value(), settings); });
  }

  /// The greatest is kept finite, so that an infinite element gives an infinite weight and not NaN.
  template <class Piece, class Term>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings, Term term) {
    auto top = greatestOf(piece, Rule::kFloor, term);
    top = minOf(top, decltype(top)(kHighest<Real>));
    return arrayOf(sumOf<Real>(piece, [&](auto sum, auto x,
                                          auto) { return sum + Rule::weight(term(x), decltype(x)(top), settings); }),
                   top);
  }
};

template <class Real>
struct Exponentials {
  static constexpr Real kFloor = kLowest<Real>;

  template <class V>
  TADPOLE_INLINE static V weight(V x, V greatest, const Settings& /*settings*/) {
    return decay(x - greatest);
  }
  TADPOLE_INLINE static double result(double greatest, double sum, const Settings& /*settings*/) {
    return greatest + ::log(sum);
  }
};

/// For floats.
template <class T>
struct LogSumExp : FoldBase {
  using Element = T;
  using Lane = RealOf<T>;
  using Partial = RelativeTotal<Lane, Exponentials<Lane>>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return Partial::summarize(piece, settings, Unscaled{});
  }
};

/// A norm with a negative p is the reciprocal of the reciprocals' norm with -p.
struct Powers {
  static constexpr double kFloor = 0x1p-1074;

  template <class V>
  TADPOLE_INLINE static V weight(V x, V greatest, const Settings& settings) {
    return select(x == greatest, V(1), decay(V(absOf(settings.parameter)) * logarithm(x / greatest)));
  }
  TADPOLE_INLINE static double result(double greatest, double sum, const Settings& settings) {
    const double p = settings.parameter;
    if (p == 0) return settings.length > 1 ? kInfinity<double> : settings.length;  // n^(1/0)
    const double norm = sum == 0 || !isFinite(sum) ? sum : greatest * ::pow(sum, 1 / absOf(p));
    return p < 0 ? 1 / norm : norm;
  }
};

struct SumPowers : FoldBase {
  using Element = double;
  using Lane = double;
  using Partial = RelativeTotal<double, Powers>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return Partial::summarize(piece, settings,
                              [&](auto x) { return settings.parameter < 0 ? decltype(x)(1) / absOf(x) : absOf(x); });
  }
};

}  // namespace tadpole::folds
