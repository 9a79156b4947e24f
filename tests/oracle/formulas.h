// What each op means: one plain formula in extended precision, with the error that the contract allows.
#pragma once

#include "support/types.h"

namespace tadpole::test {

/// One TAD, or one pair of them, in row-major order.
struct Sample {
  Type type;
  std::span<const Real> x;
  std::span<const Real> y;
  std::span<const Real> params;
  bool skipNan = false;
};

/// The true value, and the interval that a result may lie in before it is rounded to the output's type.
struct Expected {
  Real value;
  Real low;
  Real high;
  bool mayBeNan;
  bool zeroHasSign = false;

  /// A value that is not finite must be met exactly.
  Expected(Real trueValue, Real error = 0);

  /// As an output of this type holds it.
  Expected in(const Type& type) const;
  bool admits(Real result) const;
};

using Formula = Expected (*)(const Sample&);

/// Throws std::out_of_range for an op without one.
Formula formulaFor(const std::string& opName);

/// The op whose value an op's companion output holds, or "".
std::string companionOf(const std::string& opName);

}  // namespace tadpole::test
