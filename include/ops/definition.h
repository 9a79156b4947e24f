// What an op is: a fold, what the fold is told, a last step and a rule for the output's type.
#pragma once

#include <system/common.h>

#include <cstdint>
#include <type_traits>

namespace tadpole {

/// The ways of combining elements; each is a template under ops/folds/. Their order matters: kernels are
/// compiled in groups of neighbours, those from Dot on take two operands, and Mismatch ends the last group.
enum class Fold : uint8_t {
  Extremum,
  ArgExtremum,
  Count,
  Find,
  Sum,
  SumAbs,
  SumSquares,
  SumPowers,
  XLogX,
  Product,
  LogSumExp,
  Moments,
  Dot,
  Manhattan,
  Euclidean,
  Cosine,
  Jaccard,
  Mismatch,
};

/// What becomes of a fold's value v over n elements.
enum class Finish : uint8_t {
  Plain,        ///< v
  Mean,         ///< v / n
  Root,         ///< sqrt(v)
  Negated,      ///< -v
  LogNegated,   ///< ln(-v)
  NegatedBits,  ///< -v / ln 2
  Complement,   ///< 1 - v
  Found,        ///< Whether Find met a match.
  NotFound,
};

/// The output types that an op accepts.
enum class Output : uint8_t {
  Real,   ///< Any float type; picks x's if that is one, else float64.
  Same,   ///< Floats as Real. Integers: x's type, which it picks, or 64 bits.
  Wide,   ///< As Same, but picks 64 bits.
  Index,  ///< int64, which it picks, or int32 where every index fits.
  Count,  ///< int64, which it picks, or uint64.
  Bool,
};

/// libnd4j's match modes, which test x against `compare`.
enum class Match : int8_t {
  Near,  ///< abs(x - compare) <= eps
  Far,   ///< abs(x - compare) > eps
  Less,
  Greater,
  LessOrEqual,
  GreaterOrEqual,
  AbsLess,
  AbsGreater,
  Infinite,
  Nan,
  Equal,
  NotEqual,
  AbsGreaterOrEqual,
  AbsLessOrEqual,
  Finite,
  NotFinite,
};

/// The run-time parameters that an op reads.
enum class Takes : uint8_t {
  Nothing,
  Condition,       ///< [compare, eps, mode]
  Power,           ///< [p]
  Epsilon,         ///< [eps]
  BiasCorrection,  ///< [bias_corrected], true when absent
};

struct OpDefinition {
  const char* name;
  Fold fold;
  Finish finish = Finish::Plain;
  Output output = Output::Real;
  Takes takes = Takes::Nothing;
  Match match = Match::NotEqual;  ///< Count and Find without a Condition test this against 0.
  bool reversed = false;          ///< The smallest element for an extremum, the last match for Find.
  bool magnitude = false;         ///< An extremum of abs(x).

  TADPOLE_INLINE constexpr bool isPair() const { return fold >= Fold::Dot; }
};

/// A parameter as the caller gave it, so that a 64-bit integer threshold stays exact.
struct Number {
  bool isInteger = false;
  bool negative = false;   ///< Integers only.
  uint64_t magnitude = 0;  ///< Integers only.
  double real = 0;         ///< The nearest double.

  Number() = default;

  template <class T>
  TADPOLE_INLINE Number(T value) : real(static_cast<double>(value)) {
    if constexpr (std::is_integral_v<T>) {
      isInteger = true;
      negative = real < 0;
      magnitude = negative ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
    }
  }
};

}  // namespace tadpole
