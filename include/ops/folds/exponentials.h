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

/// A sum of weights, each relative to the greatest element or to one not far below it. `Rule` gives `weight(element,
/// greatest)` and `result(greatest, sum)`.
template <class Real, class Rule>
struct RelativeTotal {
  Total<Real> total;
  Real greatest;

  TADPOLE_INLINE static RelativeTotal identity() { return {Total<Real>::zero(), kLowest<Real>}; }
  template <class Summary>
  TADPOLE_INLINE static RelativeTotal from(const Summary& summary, const Place& /*place*/) {
    return {Total<Real>::of(summary[0]), summary[1]};
  }
  TADPOLE_INLINE void merge(const RelativeTotal& other, const Settings& settings) {
    const bool loses = greatest < other.greatest;
    const Real weight =
        minOf(Rule::weight(minOf(greatest, other.greatest), maxOf(greatest, other.greatest), settings), Real(1));
    // A large total keeps its reference against a slightly greater one. Rising data would round it at every merge.
    if (__builtin_expect(loses && total.sum > 4 * other.total.sum && weight > Real(0.25), 0)) {
      return total.add(other.total.scaledBy(1 / static_cast<double>(weight)));
    }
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
    auto top = greatestOf(piece, kLowest<Real>, term);
    top = minOf(top, decltype(top)(kHighest<Real>));
    return arrayOf(sumOf<Real>(piece, [&](auto sum, auto x,
                                          auto) { return sum + Rule::weight(term(x), decltype(x)(top), settings); }),
                   top);
  }
};

struct Exponentials {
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
  using Partial = RelativeTotal<Lane, Exponentials>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return Partial::summarize(piece, settings, Unscaled{});
  }
};

/// With a negative p the least magnitude weighs most, so the elements are negated magnitudes.
struct Powers {
  template <class V>
  TADPOLE_INLINE static V weight(V x, V greatest, const Settings& settings) {
    const V ratio = absOf(settings.parameter < 0 ? greatest / x : x / greatest);
    V logRatio = logarithm(ratio);
    // Under a small p, an element still counts where its ratio underflows.
    const auto underflows = ratio < V(kLeastNormal) && !(x == V(0));
    if (anyLane(underflows))
      logRatio = select(underflows, -absOf(logarithm(absOf(x)) - logarithm(absOf(greatest))), logRatio);
    return select(x == greatest, V(1), decay(V(absOf(settings.parameter)) * logRatio));
  }
  TADPOLE_INLINE static double result(double greatest, double sum, const Settings& settings) {
    const double p = settings.parameter;
    if (p == 0) return settings.length > 1 ? kInfinity<double> : settings.length;  // n^(1/0)
    if (!isFinite(sum)) return sum;
    if (sum == 0) return p < 0 ? kInfinity<double> : 0;
    if (greatest == 0) return 0;
    const double root = ::pow(sum, 1 / p);
    if (root >= kLeastNormal && isFinite(root)) return absOf(greatest) * root;
    const double quarter = ::pow(sum, 0.25 / p);  // The root is out of range, but the norm may not be.
    return absOf(greatest) * quarter * quarter * quarter * quarter;
  }

 private:
  static constexpr double kLeastNormal = 0x1p-1022;
};

struct SumPowers : FoldBase {
  using Element = double;
  using Lane = double;
  using Partial = RelativeTotal<double, Powers>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return Partial::summarize(piece, settings, [&](auto x) { return settings.parameter < 0 ? -absOf(x) : absOf(x); });
  }
};

}  // namespace tadpole::folds
