// A small sample that reaches every GPU kernel, with allocations that end where their operands do. It is meant for
//   compute-sanitizer --tool memcheck|racecheck --error-exitcode 1 tadpole_tests --gtest_filter='*KernelSample*'
#include <gmock/gmock.h>

#include <algorithm>
#include <map>

#include "ops/op_suite.h"
#include "oracle/oracle.h"
#include "support/gpu.h"

namespace tadpole::test {
namespace {

struct Shape {
  std::string pattern;
  bool isSplit;  ///< Across blocks.
  Recipe recipe;
};

/// Odd extents put rows off the 16-byte grid, and end the operand in the middle of a packet.
std::vector<Shape> shapesFor(const Op& op, const Type& type) {
  std::vector<Shape> shapes{{"rows", false, {{5, 256}, {1}}},
                            {"rows", false, {{5, 131}, {1}}},
                            {"rows", true, {{50'000 / type.size + 1}, {}}},
                            {"short-rows", false, {{151, 7}, {1}}},
                            {"short-rows", false, {{3, 151}, {0}}},
                            {"short-rows", false, {{3, 51, 5}, {0, 2}}},
                            {"columns", false, {{50, 40}, {0}}},
                            {"columns", true, {{601, 37}, {0}}},
                            {"columns", true, {{601, 9, 5}, {0, 2}}},
                            {"columns", false, {{5, 260, 3}, {1}}},
                            {"strided", false, {{3, 67}, {1}, Layout::Stepped}},
                            {"strided", true, {{13'001}, {}, Layout::Stepped}}};
  if (op.isPair()) {
    shapes.push_back({"all-pairs", false, {.extents = {25, 35}, .dims = {1}, .allPairsWith = Longs{67, 35}}});
  }
  return shapes;
}

void expectReached(const Shape& shape, const Op& op, const Type& type, const std::string& plan) {
  const std::string pattern = plan.substr(0, plan.find(' '));
  if (type == kFloat32 && op.name() != "prod" && op.name() != "norm_p") {
    EXPECT_EQ(pattern, shape.pattern);
    EXPECT_EQ(testing::Value(plan, testing::ContainsRegex(" ([2-9]|[0-9]{2,}) splits")), shape.isSplit);
  } else if (shape.pattern.ends_with("rows")) {
    // An op that converts this type as it reads has no row kernels for it.
    EXPECT_THAT(pattern, testing::AnyOf(shape.pattern, "strided", "columns"));
  } else {
    EXPECT_EQ(pattern, shape.pattern);
  }
}

/// Allocating is slow under the sanitizer, so there is one buffer of each size.
class ExactBuffers {
 public:
  const Memory& holding(const Tensor& tensor) {
    const size_t size = tensor.bytes.size();
    const Memory& memory = bySize_.try_emplace(size, kOnGpu.device, size).first->second;
    memory.write(tensor.bytes);
    return memory;
  }

 private:
  std::map<size_t, Memory> bySize_;
};

class GpuKernelSample : public testing::TestWithParam<Type> {
 protected:
  void SetUp() override { needGpu(); }

  Outcome runExactly(const Call& call) {
    const Memory& z = z_.holding(call.z);
    std::byte* y = call.y ? y_.holding(*call.y).data() : nullptr;
    Outcome outcome = start(kOnGpu, call, {x_.holding(call.x).data(), y, z.data()});
    z.read(outcome.z.bytes);
    return outcome;
  }

 private:
  ExactBuffers x_, y_, z_;
};
INSTANTIATE_TEST_SUITE_P(, GpuKernelSample, testing::ValuesIn(kTypes),
                         [](const auto& test) { return test.param.name; });

TEST_P(GpuKernelSample, ReachesEveryPatternOfEveryOp) {
  const Type& type = GetParam();
  for (const Op& op : allOps()) {
    Cases cases(op, type, seedFor(op, type));
    for (Shape& shape : shapesFor(op, type)) {
      shape.recipe.pairing = Pairing::SameShape;
      shape.recipe.companion = false;
      shape.recipe.margins = false;
      cases.add(shape.recipe);
      const Call& call = cases.calls.back();
      const Outcome outcome = runExactly(call);
      SCOPED_TRACE(toText(call) + "\n  plan: " + outcome.plan);
      ASSERT_EQ(Verdict(call).faultIn(outcome), "");
      expectReached(shape, op, type, outcome.plan);
    }
    if (HasFailure()) return;
  }
}

class GpuKernelSampleAtScale : public GpuKernelSample {};

class GpuBatches : public GpuKernelSample {};
INSTANTIATE_TEST_SUITE_P(, GpuBatches, testing::ValuesIn(kTypes), [](const auto& test) { return test.param.name; });

/// A thread folds several tiny TADs at once only where there are enough to fill the GPU.
TEST_P(GpuBatches, AgreeWithTheOracleForEveryFold) {
  const Type& type = GetParam();
  const std::vector<Recipe> recipes{{{270'403, 3}, {1}},
                                    {{2, 270'403}, {0}},
                                    {{54'101, 2, 5}, {1}},
                                    {{2, 270'403, 2}, {0, 2}},
                                    {{7'301, 2, 39}, {1}, Layout::ColumnMajor}};
  size_t turn = type.size;
  for (const char* name : {"max", "argamin", "sum", "asum", "norm2", "count_nonzero", "last_index", "entropy",
                           "logsumexp", "variance", "dot", "euclidean", "manhattan", "cosine_similarity"}) {
    Cases cases(opNamed(name), type, seedFor(opNamed(name), type));
    Recipe recipe = recipes[++turn % recipes.size()];
    recipe.margins = false;
    cases.add(recipe);
    const Outcome outcome = run(kOnGpu, cases.calls.back());
    ASSERT_EQ(Verdict(cases.calls.back()).faultIn(outcome), "") << toText(cases.calls.back()) << outcome.plan;
  }
}

/// Narrow rows that all start in a few banks of shared memory are read in another order by each thread.
TEST_P(GpuBatches, FindTheSamePlacesInRowsThatCrowdTheBanks) {
  const Type& type = GetParam();
  const Op op = opNamed(type.isFloat() ? "argmax" : type.size == 1 ? "first_index" : "variance");
  Cases cases(op, type, seedFor(op, type));
  cases.add({.extents = {270'403, (type.size == 1 ? 16 : 32) / type.size}, .dims = {1}, .data = Data::Tied});
  const Outcome outcome = run(kOnGpu, cases.calls.back());
  ASSERT_EQ(Verdict(cases.calls.back()).faultIn(outcome), "") << toText(cases.calls.back()) << outcome.plan;
}

/// What only large grids do: prefetch their rows, merge their splits in two levels, and batch tiny TADs.
TEST_F(GpuKernelSampleAtScale, ReachesThePathsOfLargeGrids) {
  for (const Op& op : allOps()) {
    if (op.name() != "argmax" && op.name() != "dot" && op.name() != "variance") continue;
    for (auto [type, recipe] :
         {std::pair{kFloat32, Recipe{{410'003, 32}, {1}}}, std::pair{kFloat32, Recipe{{20'001, 131}, {0}}},
          std::pair{kUint8, Recipe{{20'001, 131}, {0}}}, std::pair{kFloat16, Recipe{{270'403, 3}, {1}}}}) {
      Cases cases(op, type, seedFor(op, type));
      recipe.pairing = Pairing::SameShape;
      recipe.companion = recipe.margins = false;
      cases.add(recipe);
      const Outcome outcome = runExactly(cases.calls.back());
      ASSERT_EQ(Verdict(cases.calls.back()).faultIn(outcome), "") << op.name() << ": " << outcome.plan;
    }
  }
}

}  // namespace
}  // namespace tadpole::test
