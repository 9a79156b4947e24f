// The formulas. A new op needs one row in the table at the end.
#include "oracle/formulas.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace tadpole::test {
namespace {

using S = const Sample&;

Real length(S s) { return static_cast<Real>(s.x.size()); }

/// The type whose rounding the contract's bounds are counted in.
const Type& workingType(S s) { return s.type.isFloat() && s.type.size < 8 ? kFloat32 : kFloat64; }
Real unit(S s) { return workingType(s) == kFloat32 ? 0x1p-24L : 0x1p-53L; }

Expected relative(Real value, Real error) { return {value, std::abs(value) * error}; }
Real errorOf(const Expected& e) { return std::isfinite(e.value) ? e.high - e.value : 0; }
Expected scaled(const Expected& e, Real factor) { return {e.value * factor, errorOf(e) * std::abs(factor)}; }
Expected oneMinus(S s, const Expected& e) { return {1 - e.value, errorOf(e) + unit(s) * std::abs(1 - e.value)}; }

// Terms of one element or one pair.
constexpr auto itself = [](Real x, Real) { return x; };
constexpr auto magnitude = [](Real x, Real) { return std::abs(x); };
constexpr auto square = [](Real x, Real) { return x * x; };

/// Summed in halves, so that the oracle's own error stays far below the bound that it returns.
template <class Term>
Expected sum(S s, Term term) {
  constexpr size_t kRun = 64;
  struct Totals {
    Real plain = 0, absolute = 0;
  };
  const auto totalsOf = [&](const auto& self, size_t begin, size_t end) -> Totals {
    if (end - begin > kRun) {
      const Totals left = self(self, begin, (begin + end) / 2);
      const Totals right = self(self, (begin + end) / 2, end);
      return {left.plain + right.plain, left.absolute + right.absolute};
    }
    Totals totals;
    for (size_t i = begin; i < end; ++i) {
      const Real value = term(s.x[i], s.y.empty() ? 0 : s.y[i]);
      if (std::isnan(value)) return {kNan, kNan};
      totals.plain += value;
      totals.absolute += std::abs(value);
    }
    return totals;
  };
  const Totals totals = totalsOf(totalsOf, 0, s.x.size());
  return {totals.plain, 64 * unit(s) * totals.absolute};
}

template <class Term>
Expected sumInOwnType(S s, Term term) {
  if (s.type.isFloat()) return sum(s, term);
  uint64_t total = 0;
  for (const Real x : s.x) total += wrap(term(x, 0));
  return static_cast<Real>(total);
}

Expected mean(S s, const Expected& total) { return s.x.empty() ? kNan : scaled(total, 1 / length(s)); }
Expected root(S s, const Expected& squares) { return relative(std::sqrt(squares.value), 64 * unit(s)); }
Expected norm2(S s) { return root(s, sum(s, square)); }

Expected productOfElements(S s) {
  if (!s.type.isFloat()) {
    uint64_t total = 1;
    for (const Real x : s.x) total *= wrap(x);
    return static_cast<Real>(total);
  }
  constexpr int64_t kFarOutside = 8000;
  Real significand = 1;
  int64_t exponent = 0;
  for (const Real x : s.x) {
    int shift = 0;
    significand = std::frexp(significand * x, &shift);
    if (std::isnan(significand)) return kNan;
    if (std::isfinite(significand)) exponent += shift;
  }
  const Real value = std::ldexp(significand, static_cast<int>(std::clamp(exponent, -kFarOutside, kFarOutside)));
  return relative(value, std::expm1(length(s) * unit(s)));  // one rounding for each factor
}

Expected normP(S s) {
  const Real p = s.params[0];
  const Real total = sum(s, [p](Real x, Real) { return std::pow(std::abs(x), p); }).value;
  return relative(std::pow(total, 1 / p), 64 * unit(s) * std::max<Real>(1, 1 / std::abs(p)));
}

Expected entropy(S s) {
  const Expected total = sum(s, [](Real x, Real) { return x == 0 ? 0 : x < 0 ? kNan : -x * std::log(x); });
  // The contract promises nothing about terms that are too small for the working type.
  return {total.value, errorOf(total) + length(s) * workingType(s).tiniest()};
}

Expected logEntropy(S s) {
  const Expected inner = entropy(s);
  Expected result(std::log(inner.value));
  if (!std::isfinite(inner.value) || inner.high < 0) return result;
  result.low = inner.low > 0 ? relative(std::log(inner.low), 2 * unit(s)).low : -kInf;
  result.high = relative(std::log(inner.high), 2 * unit(s)).high;
  result.mayBeNan = inner.low < 0 && inner.value != 0;
  return result;
}

Expected logSumExp(S s) {
  Real top = -kInf;
  for (const Real x : s.x) {
    if (std::isnan(x)) return kNan;
    top = std::max(top, x);
  }
  if (std::isinf(top)) return top;
  const Real logSum = std::log(sum(s, [top](Real x, Real) { return x - top < -200 ? 0 : std::exp(x - top); }).value);
  // The sum's relative error becomes an absolute one, and the two parts are rounded as they are added.
  return {top + logSum, unit(s) * (64 + 2 * (std::abs(top) + logSum))};
}

/// The first position of the largest key, or -1 where the policy leaves no element.
template <class Key>
int64_t firstLargest(S s, Key key) {
  int64_t best = -1;
  for (int64_t i = 0; i < std::ssize(s.x); ++i) {
    if (std::isnan(s.x[i])) {
      if (!s.skipNan) return i;
    } else if (best < 0 || key(s.x[i]) > key(s.x[best])) {
      best = i;
    }
  }
  return best;
}

constexpr auto largest = [](Real x) { return x; };
constexpr auto smallest = [](Real x) { return -x; };
constexpr auto largestAbs = [](Real x) { return std::abs(x); };
constexpr auto smallestAbs = [](Real x) { return -std::abs(x); };

template <class Key>
Expected position(S s, Key key) {
  return static_cast<Real>(std::max<int64_t>(firstLargest(s, key), 0));
}

/// `zero` is the one of +0 and -0 that wins where both occur.
template <class Key>
Expected extreme(S s, Key key, Real ifEmpty, Real zero) {
  const int64_t best = firstLargest(s, key);
  Real value = best < 0 ? ifEmpty : s.x[best];
  const auto isThatZero = [&](Real x) { return x == 0 && std::signbit(x) == std::signbit(zero); };
  if (value == 0 && std::ranges::any_of(s.x, isThatZero)) value = zero;
  Expected result(value);
  result.zeroHasSign = s.type.isFloat();
  return result;
}

template <class Key>
Expected extremeMagnitude(S s, Key key, Real ifEmpty) {
  Expected result(std::abs(extreme(s, key, ifEmpty, 0).value));
  result.zeroHasSign = true;
  return result;
}

Real top(S s) { return s.type.isFloat() ? kInf : s.type.highest(); }
Real bottom(S s) { return s.type.isFloat() ? -kInf : s.type.lowest(); }

/// abs(x - y): exact for integers, in double for floats.
Real gap(S s, Real x, Real y) {
  return s.type.isFloat() ? std::abs(static_cast<double>(x) - static_cast<double>(y)) : std::abs(x - y);
}

auto condition(S s) {
  const auto threshold = [&](Real value) { return s.type.isFloat() ? s.type.convert(value) : value; };
  return [&s, c = threshold(s.params[0]), eps = threshold(s.params[1]), mode = static_cast<int>(s.params[2])](Real x) {
    switch (mode) {
      case 0: return gap(s, x, c) <= eps;
      case 1: return gap(s, x, c) > eps;
      case 2: return x < c;
      case 3: return x > c;
      case 4: return x <= c;
      case 5: return x >= c;
      case 6: return std::abs(x) < c;
      case 7: return std::abs(x) > c;
      case 8: return std::isinf(x);
      case 9: return std::isnan(x);
      case 10: return x == c;
      case 11: return x != c;
      case 12: return std::abs(x) >= c;
      case 13: return std::abs(x) <= c;
      case 14: return std::isfinite(x);
      case 15: return !std::isfinite(x);
      default: throw std::out_of_range("no such match mode");
    }
  };
}

Expected firstIndex(S s) {
  const auto found = std::ranges::find_if(s.x, condition(s));
  return found == s.x.end() ? -1 : static_cast<Real>(found - s.x.begin());
}

Expected lastIndex(S s) {
  return static_cast<Real>(s.x.rend() - std::find_if(s.x.rbegin(), s.x.rend(), condition(s)) - 1);
}

template <class Test>
Expected count(S s, Test test) {
  return static_cast<Real>(std::ranges::count_if(s.x, test));
}

template <class Test>
Expected any(S s, Test test) {
  return std::ranges::any_of(s.x, test) ? 1 : 0;
}

template <class Test>
Expected all(S s, Test test) {
  return std::ranges::all_of(s.x, test) ? 1 : 0;
}

Expected dot(S s) { return sum(s, std::multiplies<>()); }

Expected cosine(S s) {
  const Real norms = norm2(s).value * std::sqrt(sum(s, [](Real, Real y) { return y * y; }).value);
  const Expected products = dot(s);
  const Real value = products.value / norms;
  return {value, errorOf(products) / norms + 64 * unit(s) * std::abs(value)};
}

Expected within(Expected e, Real low, Real high) {
  if (e.low < low) e.low = low;
  if (e.high > high) e.high = high;
  return e;
}

Expected jaccard(S s) {
  const Expected shared = sum(s, [](Real x, Real y) { return std::isunordered(x, y) ? kNan : std::min(x, y); });
  const Expected either = sum(s, [](Real x, Real y) { return std::isunordered(x, y) ? kNan : std::max(x, y); });
  const Real ratio = shared.value / either.value;
  const Real margin = std::abs(either.value) - errorOf(either);
  if (errorOf(either) > 0 && margin <= 0 && !std::isnan(shared.value)) {
    Expected anything(0, kInf);  // negative elements have cancelled the denominator
    anything.mayBeNan = true;
    return anything;
  }
  return oneMinus(s, {ratio, (errorOf(shared) + std::abs(ratio) * errorOf(either)) / margin});
}

Expected unequalPairs(S s) {
  const double eps = s.params.empty() ? 1e-5 : std::abs(static_cast<double>(s.params[0]));
  const auto unequal = [&](Real x, Real y) -> Real {
    if (!std::isfinite(x) || !std::isfinite(y)) return x == y ? 0 : 1;
    const auto d = static_cast<double>(gap(s, x, y));
    return d <= eps || d <= eps * static_cast<double>(std::max(std::abs(x), std::abs(y))) ? 0 : 1;
  };
  return sum(s, unequal).value;
}

Expected hamming(S s) {
  return relative(sum(s, [](Real x, Real y) -> Real { return x == y ? 0 : 1; }).value / length(s), unit(s));
}

Real variance(S s) {
  if (s.x.size() < 2) return s.x.empty() ? kNan : 0;
  const Real origin = s.x[0];
  const Real centre = sum(s, [&](Real x, Real) { return x - origin; }).value / length(s);
  const Real squares = sum(s, [&](Real x, Real) { return square(x - origin - centre, 0); }).value;
  const bool corrected = s.params.empty() || s.params[0] != 0;
  return squares / (length(s) - (corrected ? 1 : 0));
}

// clang-format off
const std::map<std::string, Formula> kFormulas = {
  {"argmax", [](S s) { return position(s, largest); }},
  {"argmin", [](S s) { return position(s, smallest); }},
  {"argamax", [](S s) { return position(s, largestAbs); }},
  {"argamin", [](S s) { return position(s, smallestAbs); }},
  {"first_index", firstIndex},
  {"last_index", lastIndex},

  {"sum", [](S s) { return sumInOwnType(s, itself); }},
  {"max", [](S s) { return extreme(s, largest, bottom(s), 0.0L); }},
  {"min", [](S s) { return extreme(s, smallest, top(s), -0.0L); }},
  {"prod", productOfElements},
  {"asum", [](S s) { return sumInOwnType(s, magnitude); }},
  {"amax", [](S s) { return extremeMagnitude(s, largestAbs, 0); }},
  {"amin", [](S s) { return extremeMagnitude(s, smallestAbs, top(s)); }},

  {"mean", [](S s) { return mean(s, sum(s, itself)); }},
  {"amean", [](S s) { return mean(s, sum(s, magnitude)); }},
  {"norm1", [](S s) { return sum(s, magnitude); }},
  {"norm2", norm2},
  {"norm_max", [](S s) { return extremeMagnitude(s, largestAbs, 0); }},
  {"frobenius", norm2},
  {"norm_p", normP},
  {"squared_norm", [](S s) { return sum(s, square); }},
  {"entropy", entropy},
  {"log_entropy", logEntropy},
  {"shannon_entropy", [](S s) { return scaled(entropy(s), 1 / std::log(2.0L)); }},
  {"logsumexp", logSumExp},

  {"any", [](S s) { return any(s, [](Real x) { return x != 0; }); }},
  {"all", [](S s) { return all(s, [](Real x) { return x != 0; }); }},
  {"is_finite", [](S s) { return all(s, [](Real x) { return std::isfinite(x); }); }},
  {"is_inf_or_nan", [](S s) { return any(s, [](Real x) { return !std::isfinite(x); }); }},
  {"is_nan", [](S s) { return any(s, [](Real x) { return std::isnan(x); }); }},
  {"is_inf", [](S s) { return any(s, [](Real x) { return std::isinf(x); }); }},
  {"is_positive", [](S s) { return any(s, [](Real x) { return x > 0; }); }},
  {"is_negative", [](S s) { return any(s, [](Real x) { return x < 0; }); }},

  {"count_nonzero", [](S s) { return count(s, [](Real x) { return x != 0; }); }},
  {"count_zero", [](S s) { return count(s, [](Real x) { return x == 0; }); }},
  {"match_condition", [](S s) { return count(s, condition(s)); }},

  {"manhattan", [](S s) { return sum(s, [](Real x, Real y) { return std::abs(x - y); }); }},
  {"euclidean", [](S s) { return root(s, sum(s, [](Real x, Real y) { return square(x - y, 0); })); }},
  {"cosine_similarity", [](S s) { return within(cosine(s), -1, 1); }},
  {"dot", dot},
  {"equals_with_eps", unequalPairs},
  {"cosine_distance", [](S s) { return within(oneMinus(s, cosine(s)), 0, 2); }},
  {"jaccard", jaccard},
  {"hamming", hamming},

  {"variance", [](S s) { return relative(variance(s), 256 * unit(s)); }},
  {"stddev", [](S s) { return relative(std::sqrt(variance(s)), 256 * unit(s)); }},
};
// clang-format on

}  // namespace

Expected::Expected(Real trueValue, Real error)
    : value(trueValue), low(value), high(value), mayBeNan(std::isnan(value)) {
  if (std::isfinite(value) && error > 0) {
    low -= error;
    high += error;
  }
}

Expected Expected::in(const Type& type) const {
  Expected rounded = *this;
  rounded.low = type.convert(low);
  rounded.high = high == low ? rounded.low : type.convert(high);
  return rounded;
}

bool Expected::admits(Real result) const {
  if (std::isnan(result)) return mayBeNan;
  if (zeroHasSign && value == 0 && std::signbit(result) != std::signbit(value)) return false;
  return low <= result && result <= high;
}

Formula formulaFor(const std::string& opName) {
  const auto found = kFormulas.find(opName);
  if (found == kFormulas.end()) throw std::out_of_range("the oracle has no formula for " + opName);
  return found->second;
}

std::string companionOf(const std::string& opName) {
  if (opName.starts_with("arg")) return opName.substr(3);
  return opName == "variance" || opName == "stddev" ? "mean" : "";
}

}  // namespace tadpole::test
