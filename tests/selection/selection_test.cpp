// Top-k and nearest neighbours against the oracle, with sizes on both sides of each back end's thresholds.
#include "selection/selection.h"

#include <cmath>

#include "contract/target.h"
#include "oracle/oracle.h"

namespace tadpole::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void expectRight(const tadpole_context& context, const Call& call) {
  ASSERT_EQ(selectionFault(call, runSelection(context, call)), "") << toText(call);
}

/// Draws what the recipe leaves open: the data, the NaN policy and the outputs.
Call drawn(const std::string& op, const Type& type, const Recipe& recipe, int64_t k, Random& random) {
  Cases cases(opNamed(op), type, random.bits());
  cases.add(recipe);
  return selecting(cases.calls[0], k, &random);
}

Call drawnTopK(const Type& type, const Recipe& recipe, int64_t k, Random& random) {
  return drawn(random.pick({"argmax", "argmin"}), type, recipe, k, random);
}

Call topK(const std::string& op, const Tensor& x, int64_t k, const With& with = {}) {
  return selecting({.op = opNamed(op), .x = x, .dims = with.dims, .skipNan = with.skipNan}, k);
}

Call nearest(const std::string& op, const Tensor& x, const Tensor& y, int64_t k, bool skipNan = false) {
  return selecting({.op = opNamed(op).overAllPairs(), .x = x, .y = y, .dims = {1}, .skipNan = skipNan}, k);
}

Tensor matrixOf(const Type& type, int64_t columns, const Values& values) {
  return tensorOf(type, values, rowMajor({std::ssize(values) / columns, columns}));
}

TEST_P(EveryTarget, TopKPutsTheLowestIndexFirstAndKeepsTheSignOfZero) {
  const Outcome largest = runSelection(context(), topK("argmax", vectorOf(kFloat32, {1, 7, 3, 7, 5}), 3));
  EXPECT_THAT(largest.z.values(), ElementsAre(1, 3, 4));
  EXPECT_THAT(largest.companion.values(), ElementsAre(7, 7, 5));
  const Outcome smallest = runSelection(context(), topK("argmin", vectorOf(kFloat32, {2, 0, -0.0L, 0}), 2));
  EXPECT_THAT(smallest.z.values(), ElementsAre(1, 2));
  EXPECT_TRUE(std::signbit(smallest.companion.at(1)));
}

TEST_P(EveryTarget, TopKRanksNanFirstUnlessItIsSkipped) {
  const Tensor x = vectorOf(kFloat32, {2, -kNan, -kInf, kNan, kInf});
  EXPECT_THAT(runSelection(context(), topK("argmax", x, 5)).z.values(), ElementsAre(1, 3, 4, 0, 2));
  EXPECT_THAT(runSelection(context(), topK("argmin", x, 5)).z.values(), ElementsAre(1, 3, 2, 0, 4));
  EXPECT_THAT(runSelection(context(), topK("argmax", x, 5, {.skipNan = true})).z.values(), ElementsAre(4, 0, 2, 1, 3));
  EXPECT_THAT(runSelection(context(), topK("argmin", x, 5, {.skipNan = true})).z.values(), ElementsAre(2, 0, 4, 1, 3));
}

TEST_P(EveryTarget, TopKIsRightForEveryTypeAndLength) {
  Random random(1);
  for (const Type& type : kTypes) {
    for (const int64_t length : {1, 3, 15, 16, 33, 64, 65, 200, 513, 1024, 1025, 2049, 5000}) {
      const int64_t k = std::min(length, random.pick<int64_t>({1, 2, 5, 16, 33, 50, 64, 65, 161, length}));
      const Data data = random.oneIn(5) ? random.pick(kExtremeData) : random.pick(kOrdinaryData);
      expectRight(context(), drawnTopK(type, {.extents = {3, length}, .dims = {1}, .data = data}, k, random));
    }
  }
}

TEST_P(EveryTarget, TopKIsRightOnEveryLayoutAndAxis) {
  Random random(2);
  for (const Layout layout : kLayouts) {
    for (const Longs& dims : std::vector<Longs>{{0}, {1}, {-1}, {2, 0}, {0, 1}, {}}) {
      const Longs extents{random.between(2, 9), random.between(30, 70), random.between(2, 40)};
      const int64_t k = random.between(1, std::min<int64_t>(split(rowMajor(extents), dims).reduced.length(), 70));
      expectRight(context(),
                  drawnTopK(random.pick(kTypes), {.extents = extents, .dims = dims, .layout = layout}, k, random));
    }
  }
}

TEST_P(EveryBackend, TopKOfLongTadsIsRightForAnyDataKAndThreadCount) {
  Random random(3);
  for (const Data data : kOrdinaryData) {
    for (const int64_t k : {5, 50, 1024, 2100}) {
      const Recipe recipe{.extents = {random.pick({1, 3}), 70'001}, .dims = {1}, .data = data};
      tadpole_context threaded = context();
      threaded.threads = random.pick({1, 2, 3});
      expectRight(threaded, drawnTopK(random.pick({kFloat64, kFloat32, kInt64, kBfloat16}), recipe, k, random));
    }
  }
}

TEST_P(EveryBackend, TopKSortsAWholeTad) {
  Random random(4);
  for (const Type& type : {kFloat64, kInt8}) {
    expectRight(context(), drawnTopK(type, {.extents = {2, 4099}, .dims = {1}, .data = Data::Random}, 4099, random));
  }
}

TEST_P(EveryBackend, TopKTakesManyShortTads) {
  Random random(5);
  for (const int64_t length : {1, 8, 100}) {
    for (const Layout layout : {Layout::RowMajor, Layout::ColumnMajor}) {
      expectRight(
          context(),
          drawnTopK(kFloat32, {.extents = {length < 100 ? 30'000 : 3000, length}, .dims = {1}, .layout = layout},
                    1 + length / 8, random));
    }
  }
}

TEST_P(EveryTarget, SelectionOfNothingWritesNothing) {
  expectRight(context(), topK("argmax", filled(kFloat32, {4, 3}, 1), 0, {.dims = {1}}));
  expectRight(context(), topK("argmax", filled(kFloat32, {0, 3}, 1), 2, {.dims = {1}}));
  expectRight(context(), topK("argmax", filled(kFloat32, {4, 0}, 1), 0, {.dims = {1}}));
  expectRight(context(), nearest("dot", filled(kFloat32, {0, 3}, 1), filled(kFloat32, {2, 3}, 1), 1));
  expectRight(context(), nearest("dot", filled(kFloat32, {2, 3}, 1), filled(kFloat32, {0, 3}, 1), 0));
}

TEST_P(EveryTarget, SelectionOfOneMayLeaveOutItsAxis) {
  Call call = topK("argmax", matrixOf(kInt32, 2, {1, 2, 4, 3}), 1, {.dims = {1}});
  call.z = filled(kInt64, {2}, 9);
  call.companion = filled(kInt32, {2}, 9);
  EXPECT_THAT(runSelection(context(), call).z.values(), ElementsAre(1, 0));
}

TEST_P(EveryTarget, NearestTellsApartPointsThatAreCloseAndFarFromTheOrigin) {
  // Through |x|^2 - 2 x.y + |y|^2 in floats, all three distances would be lost.
  const Tensor x = matrixOf(kFloat32, 2, {4096, 4096});
  const Tensor y = matrixOf(kFloat32, 2, {4096.5, 4096, 4096, 4096 + 0x1p-10L, 4096, 4096});
  const Outcome outcome = runSelection(context(), nearest("euclidean", x, y, 3));
  EXPECT_THAT(outcome.z.values(), ElementsAre(2, 1, 0));
  EXPECT_THAT(outcome.companion.values(), ElementsAre(0, 0x1p-10L, 0.5));
}

TEST_P(EveryTarget, NearestRanksNanFirstUnlessItIsSkipped) {
  const Tensor x = matrixOf(kFloat32, 2, {1, 0});
  const Tensor y = matrixOf(kFloat32, 2, {0, 1, 0, 0, 3, 0});
  EXPECT_THAT(runSelection(context(), nearest("cosine_similarity", x, y, 3)).z.values(), ElementsAre(1, 2, 0));
  const Outcome skipping = runSelection(context(), nearest("cosine_distance", x, y, 3, true));
  EXPECT_THAT(skipping.z.values(), ElementsAre(2, 0, 1));
  EXPECT_TRUE(std::isnan(skipping.companion.at(2)));
}

TEST_P(EveryTarget, NearestIsRightForEveryMeasureAndType) {
  Random random(6);
  for (int32_t number = 0; number < tadpole_op_count(TADPOLE_REDUCE3); ++number) {
    for (const Type& type : kTypes) {
      const int64_t length = random.pick({0, 1, 3, 3, 8, 33, 50});
      const int64_t candidates = random.pick({1, 7, 33, 70});
      const Recipe recipe{.extents = {random.pick({1, 5, 18}), length},
                          .dims = {1},
                          .layout = random.pick(kLayouts),
                          .yLayout = random.pick(kLayouts),
                          .allPairsWith = Longs{candidates, length},
                          .data = random.oneIn(4) ? random.pick(kExtremeData) : random.pick(kOrdinaryData)};
      expectRight(context(),
                  drawn(Op{TADPOLE_REDUCE3, number}.name(), type, recipe, random.between(1, candidates), random));
    }
  }
}

TEST_P(EveryTarget, NearestNumbersTadsOfSeveralAxesRowByRow) {
  Random random(7);
  for (const Layout layout : kLayouts) {
    const Recipe recipe{.extents = {3, 2, 5, 3}, .dims = {1, 3}, .layout = layout, .allPairsWith = Longs{4, 2, 19, 3}};
    expectRight(context(), drawn("euclidean", kFloat32, recipe, random.pick({1, 6}), random));
  }
}

TEST_P(EveryTarget, NearestTakesLongTadsOnEveryLayout) {
  Random random(10);
  for (const Layout layout : kLayouts) {
    for (const auto& [length, candidates] : {std::pair{9000, 3}, {130, 270}}) {
      const Recipe recipe{.extents = {random.pick({1, 2, 6}), length},
                          .dims = {1},
                          .layout = random.pick(kLayouts),
                          .yLayout = layout,
                          .allPairsWith = Longs{candidates, length}};
      expectRight(context(), drawn(random.pick({"dot", "euclidean"}), random.pick(kTypes), recipe, 2, random));
    }
  }
}

TEST_P(EveryBackend, NearestIsRightForAnyCountsKAndThreadCount) {
  Random random(8);
  for (const auto& [tads, candidates] : {std::pair{130, 300}, {2, 20'000}, {7, 9000}, {9000, 5}}) {
    for (const int64_t k : {1, 17, 64, 130}) {
      for (const Type& type : {kFloat32, kFloat64}) {
        const Recipe recipe{.extents = {tads, 4},
                            .dims = {1},
                            .allPairsWith = Longs{candidates, 4},
                            .data = random.pick({Data::Random, Data::Tied})};
        const Call call = drawn("euclidean", type, recipe, std::min<int64_t>(k, candidates), random);
        tadpole_context threaded = context();
        threaded.threads = 3;
        const Outcome outcome = runSelection(threaded, call);
        ASSERT_EQ(selectionFault(call, outcome), "") << toText(call);
        threaded.threads = 1;
        ASSERT_EQ(difference(outcome, runSelection(threaded, call)), "") << toText(call);
      }
    }
  }
}

/// Each kernel once, split and not, in one heat and in several: small enough for compute-sanitizer.
TEST_P(EveryBackend, SelectionKernelSample) {
  Random random(9);
  for (const auto& [extents, k] :
       std::vector<std::pair<Longs, int>>{{{300, 7}, 2}, {{5, 999}, 50}, {{2, 9001}, 5}, {{1, 17'000}, 1030}}) {
    expectRight(context(), drawnTopK(kFloat32, {.extents = extents, .dims = {1}, .margins = false}, k, random));
  }
  for (const int64_t k : {1, 20, 70}) {
    for (const int64_t candidates : {71, 1100}) {
      const Recipe recipe{
          .extents = {k == 1 ? 70 : 5, 35}, .dims = {1}, .allPairsWith = Longs{candidates, 35}, .margins = false};
      expectRight(context(), drawn(k == 20 ? "cosine_distance" : "euclidean", kFloat32, recipe, k, random));
    }
  }
}

TEST_P(EveryBackend, SelectionRefusesBadInputAndWritesNothing) {
  const auto expectRefused = [&](const Call& call, const std::string& message) {
    const Outcome outcome = runSelection(context(), call);
    EXPECT_EQ(outcome.status, TADPOLE_BAD_ARGUMENT) << message;
    EXPECT_THAT(outcome.error, HasSubstr(message));
    EXPECT_TRUE(outcome.z.bytes == call.z.bytes && outcome.companion.bytes == valuesOf(call).bytes) << message;
  };
  const Tensor x = filled(kFloat32, {4, 3}, 1);
  const auto changed = [&](auto change) {
    Call call = topK("argmax", x, 2, {.dims = {1}});
    change(call);
    return call;
  };
  expectRefused(topK("argmax", x, 4, {.dims = {1}}), "k is 4, by the shape of values; expected 0 to 3");
  expectRefused(changed([](Call& call) { call.dims = {2}; }), "dims has the axis 2");
  expectRefused(changed([](Call& call) {
                  call.z = filled(kInt64, {4, 3}, 0);
                }),
                "indices has the shape [4, 3]; expected [4, 2]");
  expectRefused(changed([](Call& call) { call.z = filled(kFloat32, {4, 2}, 0); }), "indices has the type float32");
  expectRefused(changed([](Call& call) {
                  call.companion = filled(kFloat32, {2, 4}, 0);
                }),
                "values has the shape [2, 4]");
  expectRefused(changed([](Call& call) { call.companion = filled(kInt32, {4, 2}, 0); }), "values has the type int32");
  expectRefused(changed([](Call& call) { call.z.view.strides = {0, 1}; }), "indices has");
  expectRefused(changed([](Call& call) {
                  call.x.view = {{4, int64_t{1} << 32}, {0, 0}};
                  call.z = filled(kInt32, {4, 2}, 0);
                }),
                "indices has the type int32; expected int64");
  expectRefused(nearest("dot", x, filled(kFloat32, {2, 3}, 1), 3), "expected 0 to 2, the number of y's TADs");
  expectRefused(nearest("dot", x, filled(kFloat64, {2, 3}, 1), 1), "y has the type float64");
  expectRefused(nearest("dot", x, filled(kFloat32, {2, 5}, 1), 1), "y has TADs of shape [5]");
}

TEST(Selection, RefusesOutputsThatOverlapAnInputOrEachOther) {
  const Call call = topK("argmax", vectorOf(kInt64, {1, 2, 3}), 2);
  const Memory x(-1, call.x);
  const Memory other(-1, call.z);
  EXPECT_EQ(invokeSelection(kOnHost, call, {.x = x.data(), .z = other.data(), .companion = x.data()}),
            TADPOLE_BAD_ARGUMENT);
  EXPECT_EQ(invokeSelection(kOnHost, call, {.x = x.data(), .z = other.data(), .companion = other.data()}),
            TADPOLE_BAD_ARGUMENT);
  EXPECT_EQ(tadpole_top_k(nullptr, 1, Bound(call.x).get(), nullptr, 0, nullptr, Bound(call.z).get()),
            TADPOLE_BAD_ARGUMENT);
  EXPECT_STREQ(tadpole_last_error(), "values is null");
}

TEST(Selection, TheOracleObjectsToAMissedWinnerAndAWrongTie) {
  const Call call = topK("argmax", vectorOf(kFloat32, {1, 7, 3, 7}), 2);
  const auto faultOf = [&](const Values& indices, const Values& values) {
    return selectionFault(call, {.z = vectorOf(kInt64, indices), .companion = vectorOf(kFloat32, values)});
  };
  EXPECT_EQ(faultOf({1, 3}, {7, 7}), "");
  EXPECT_THAT(faultOf({3, 1}, {7, 7}), HasSubstr("beats the rank before"));
  EXPECT_THAT(faultOf({1, 2}, {7, 3}), HasSubstr("index 3 was missed"));
  EXPECT_THAT(faultOf({1, 3}, {7, 6}), HasSubstr("expected 7"));
}

}  // namespace
}  // namespace tadpole::test
