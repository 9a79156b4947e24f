// The referee: applies a call's formula to each TAD, and judges what the library wrote.
#pragma once

#include "oracle/formulas.h"
#include "support/runner.h"

namespace tadpole::test {

/// The output types that the contract allows, the one that the library picks first.
std::vector<Type> outputTypes(const Op& op, const Type& xType);

class Verdict {
 public:
  /// The call must outlive the verdict.
  explicit Verdict(const Call& call);

  /// What is wrong with the outcome, or "": a refusal, a result out of bounds or a write outside the output.
  std::string faultIn(const Outcome& outcome) const;

 private:
  const Call* call_;
  std::vector<Expected> z_;
  std::vector<Expected> companion_;
};

/// Where two outcomes of one call differ in any bit, or "". NaNs count as equal.
std::string difference(const Outcome& first, const Outcome& second);

}  // namespace tadpole::test
