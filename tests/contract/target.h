// Fixtures for tests with answers worked out by hand, which run on every back end.
#pragma once

#include <gmock/gmock.h>

#include "support/runner.h"

namespace tadpole::test {

struct With {
  Longs dims{};
  std::optional<Tensor> y{};
  std::optional<Tensor> params{};
  std::optional<Type> output{};  ///< Default: the type that the library picks.
  bool skipNan = false;
};

/// A call with a dense output.
Call callOf(const std::string& op, Tensor x, const With& with = {});

/// The params of a match op.
Tensor matching(int mode, Real compare, const Type& type = kFloat64);

/// A few values, and how to make a longer TAD of them that has the same answer.
struct Embedded {
  Type type;
  Values x;
  std::optional<Real> padding;  ///< Without one, the values repeat.
  Values y{};
};

/// The parameter is "Gpu", "Host", or the name of one of the host's instruction sets.
class TargetTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  static tadpole_context context() { return GetParam() == "Gpu" ? kOnGpu : kOnHost; }

  /// The output in row-major order. A refusal fails the test.
  static Values reduce(const std::string& op, const Tensor& x, const With& with = {});
  static Real scalar(const std::string& op, const Tensor& x, const With& with = {}) {
    return reduce(op, x, with).at(0);
  }

  /// Checks the answer for the values alone, and inside rows, columns and strided views of lengths on both sides of
  /// the kernels' thresholds. An index counts in the values, and moves with them.
  static void expectEmbedded(const std::string& op, const Embedded& input, Real answer, const With& with = {},
                             Real tolerance = 0);

 private:
  std::optional<UsingInstructionSet> forced_;
};

/// Runs with each of the host's instruction sets, and on the GPU.
class EveryTarget : public TargetTest {};

/// For long tests: runs with the host's best instruction set, and on the GPU.
class EveryBackend : public TargetTest {};

/// (-1)^i / (i + 1) for i up to 300002: a float32 sum whose bits depend on the order of additions, and that is long
/// enough for threads.
Tensor alternatingSeries();

}  // namespace tadpole::test
