// The fixture of the op-by-op suite: one test for each back end and op, which covers all 13 input types.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "ops/cases.h"

namespace tadpole::test {

struct OpOnBackend {
  Op op;
  bool gpu;
};
/// Such as "Gpu_argmax"; it is the end of the test's name.
std::ostream& operator<<(std::ostream& out, const OpOnBackend& param);

/// The ops that pass the filter, on the host and on the GPU.
std::vector<OpOnBackend> onEachBackend(bool (*filter)(const Op&));

/// Differs with the test, the op and the type, and with --gtest_random_seed for those who want new cases.
uint64_t seedFor(const Op& op, const Type& type);

class OpSuite : public testing::TestWithParam<OpOnBackend> {
 protected:
  void SetUp() override;

  /// For each input type, runs the calls that `addCases` adds, on the GPU or with each instruction set of the host.
  /// They must satisfy the oracle, and give the same bits again at another alignment and thread count.
  static void checkEveryType(const std::function<void(Cases&)>& addCases);
};

}  // namespace tadpole::test
