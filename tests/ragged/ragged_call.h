// One ragged call of the C interface as a value, how to run it, and how to judge it.
#pragma once

#include <gmock/gmock.h>

#include "support/gpu.h"
#include "support/runner.h"

namespace tadpole::test {

enum class By : uint8_t { Offsets, SortedIds, UnsortedIds, Keys };

struct RaggedCall {
  std::string op;
  By by;
  Tensor x;
  Tensor list;  ///< The offsets, ids or keys.
  Tensor z;
  bool skipNan = false;
};

struct RaggedOutcome : Outcome {
  Tensor uniqueKeys{};
  int64_t runs = 0;
};

/// A call's operands in the memory of a back end, each in an allocation of exactly its size.
class PlacedCall {
 public:
  PlacedCall(int device, const RaggedCall& call);

  int32_t invoke(tadpole_context context) const;
  /// Checks the stream, as a caller would, and fetches the outputs.
  RaggedOutcome collect(const tadpole_context& context, int32_t status) const;
  void resetZ() const { z_.write(call_.z.bytes); }

 private:
  const RaggedCall& call_;
  Tensor uniqueKeys_;
  Tensor runs_;
  Memory x_, list_, z_, uniqueKeysMemory_, runsMemory_;
};

RaggedOutcome run(const tadpole_context& context, const RaggedCall& call);

/// What is wrong with the outcome by the oracle's formulas, or "".
std::string faultIn(const RaggedCall& call, const RaggedOutcome& outcome);

/// The offsets, ids or keys for segments of these lengths. Keys leave the empty ones out.
Values listFor(By by, const Longs& lengths);

/// The parameter is "Gpu", or "Host" for the best instruction set.
class OnBackend : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (isGpu()) needGpu();
  }
  static bool isGpu() { return GetParam() == "Gpu"; }
  static tadpole_context context() { return isGpu() ? kOnGpu : kOnHost; }
};

#define TADPOLE_ON_BOTH_BACKENDS(SUITE) \
  INSTANTIATE_TEST_SUITE_P(On, SUITE, testing::Values("Host", "Gpu"), [](const auto& backend) { return backend.param; })

}  // namespace tadpole::test
