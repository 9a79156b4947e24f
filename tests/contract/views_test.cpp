// Views, dimension lists, empty arrays and counts beyond 32 bits.
#include "contract/target.h"
#include "oracle/oracle.h"
#include "support/pages.h"
#include "support/random.h"

namespace tadpole::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::IsNan;

/// Rows 1 and 2 and columns 1 to 3 of the numbers 0 to 19, five to a row.
Tensor window() { return tensorOf(kFloat32, counting(20), {{2, 3}, {5, 1}, 6}); }

TEST_P(EveryTarget, IndicesAreRowMajorInAColumnMajorArray) {
  const Tensor x = tensorOf(kFloat32, {1, 9, 2, 3, 9, 4}, {{2, 3}, {1, 2}});
  EXPECT_EQ(scalar("argmax", x), 2);
  EXPECT_EQ(reduce("sum", x, {{1}}), (Values{12, 16}));
  for (const int64_t side : {9, 67, 700}) {  // the winner comes last in memory
    Tensor large(kFloat32, {{side, side}, {1, side}}, side * side);
    large.set(1, 9);
    large.set((side - 1) * side, 9);
    EXPECT_EQ(scalar("argmax", large), side - 1);
  }
}

TEST_P(EveryTarget, IndicesFollowANegativeStride) {
  const Tensor x = tensorOf(kFloat32, {8, 8, 3, 1, 2}, {{5}, {-1}, 4});
  EXPECT_EQ(scalar("argmax", x), 3);
  EXPECT_EQ(scalar("argmin", x), 1);
  for (const int64_t length : {67, 2049, 200001}) {
    Tensor large(kFloat32, {{length}, {-1}, length - 1}, length);
    large.set(0, 8);
    large.set(length - 4, 8);
    EXPECT_EQ(scalar("argmax", large), 3);
  }
}

TEST_P(EveryTarget, AZeroStrideRepeatsElements) {
  for (const int64_t rows : {4, 67, 70001}) {
    const Tensor x = tensorOf(kFloat32, {2, 5, 3}, {{rows, 3}, {0, 1}});
    EXPECT_THAT(reduce("sum", x, {{0}}), ElementsAre(2 * rows, 5 * rows, 3 * rows));
    EXPECT_EQ(reduce("argmax", x, {{0}}), (Values{0, 0, 0}));
  }
}

TEST_P(EveryTarget, GapsInAViewAreNotRead) {
  Tensor poisoned = window();
  poisoned.fill({kNan});
  for (const int64_t position : poisoned.view.positions()) poisoned.set(position, position);
  for (const Tensor& x : {window(), poisoned}) {
    EXPECT_EQ(scalar("sum", x), 57);
    EXPECT_EQ(reduce("sum", x, {{0}}), (Values{17, 19, 21}));
  }
}

TEST_P(EveryTarget, EachOperandHasItsOwnStrides) {
  const Tensor x = tensorOf(kFloat32, {1, 2, 3, 4, 5, 6}, rowMajor({2, 3}));
  const Tensor y = tensorOf(kFloat32, {1, 0, 0, 3, 2, 1}, {{2, 3}, {1, 2}});
  EXPECT_EQ(scalar("dot", x, {.y = y}), 28);
  EXPECT_EQ(reduce("dot", x, {{1}, y}), (Values{7, 21}));
}

TEST_P(EveryTarget, LongSlidingWindowsAreSummed) {
  // Output k adds up 257 k + i + j, for i below 512 and j below 257.
  const Tensor x = tensorOf(kFloat32, counting(1025), {{2, 512, 257}, {257, 1, 1}});
  EXPECT_EQ(reduce("sum", x, {.dims = {1, 2}, .output = kFloat64}), (Values{50462464, 84279552}));
}

TEST_P(EveryTarget, LargeViewsOfAnyStridesGetAPlan) {
  if (context().device != kHost) GTEST_SKIP() << "it is about the host's tiles";
  Random random(1);
  for (int i = 0; i < 20000; ++i) {
    Call call{.op = opNamed(random.pick({"sum", "argmax", "variance", "count_nonzero"}))};
    call.x.type = random.pick({kUint8, kFloat16, kFloat32, kFloat64});
    Longs& extents = call.x.view.extents;
    Longs steps{0, 1, 1, 2};
    for (int64_t axis = 0, rank = random.between(2, 4); axis < rank; ++axis) {
      extents.push_back(random.between(1, random.pick({4, 20, 130, 600, 1100, 5000})));
      call.x.view.strides.push_back(axis == 0 ? 1 : random.pick(steps) * random.pick({1, 1, 1, -1}));
      steps.insert(steps.end(), 3, extents.back() * call.x.view.strides.back());
      if (random.oneIn(2)) call.dims.push_back(axis);
    }
    call.z.type = outputTypes(call.op, call.x.type).front();
    call.z.view = rowMajor(call.outputExtents());
    ASSERT_THAT(explain(context(), call, {}), testing::HasSubstr(" tiles in ")) << toText(call);
  }
}

TEST_P(EveryTarget, DataMayStartAnywhereInACacheLine) {
  for (const Type& type : {kUint8, kFloat16, kFloat32}) {
    const Call call = callOf("sum", vectorOf(type, counting(37, 1)));
    for (int shift = 0; shift < 16; ++shift) {
      EXPECT_EQ(run(context(), call, shift).z.values(), Values{703}) << type.name << " moved by " << shift;
    }
  }
}

TEST_P(EveryTarget, OnlyTheOutputsOwnElementsAreWritten) {
  Call call = callOf("sum", window(), {{0}});
  call.z = tensorOf(kFloat32, Values(5, -1), {{3}, {2}});
  Tensor buffer = run(context(), call).z;
  buffer.view = rowMajor({5});
  EXPECT_EQ(buffer.values(), (Values{17, -1, 19, -1, 21}));
}

TEST_P(EveryTarget, AnOutputInAnotherOrderIsWrittenWithNothingBesideIt) {
  constexpr int64_t kRows = 83;
  constexpr Real kUntouched = 127;
  for (const Type& type : {kUint8, kFloat16, kFloat32, kFloat64}) {
    for (const int64_t width : {2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 70}) {
      for (const int64_t pitch : {width, width + 1}) {
        Values x(2 * width * kRows, 0);
        Values expected(kRows * pitch + 16, kUntouched);
        for (int64_t i = 0; i < width * kRows; ++i)
          expected[i % kRows * pitch + i / kRows] = x[i % 2 * width * kRows + i] = i % 113;
        Call call = callOf("max", tensorOf(type, x, {{kRows, width, 2}, {1, kRows, width * kRows}}), {{2}});
        call.z = tensorOf(type, Values(expected.size(), kUntouched), {{kRows, width}, {pitch, 1}});
        Tensor buffer = run(context(), call).z;
        buffer.view = rowMajor({std::ssize(expected)});
        EXPECT_EQ(buffer.values(), expected) << type.name << " in rows of " << width << ", " << pitch << " apart";
      }
    }
  }
}

TEST_P(EveryTarget, OutputMayInterleaveWithTheInput) {
  // The last column of the table gets the sums of the first two.
  Call call = callOf("sum", tensorOf(kFloat32, {1, 2, 0, 3, 4, 0}, {{2, 2}, {3, 1}}), {{1}});
  call.z.view = View{{2}, {3}, 2};
  const Memory memory(context().device, call.x);
  ASSERT_EQ(invoke(context(), call, {.x = memory.data(), .z = memory.data()}), TADPOLE_OK) << tadpole_last_error();
  Tensor table = filled(kFloat32, {6}, 0);
  memory.read(table.bytes);
  EXPECT_EQ(table.values(), (Values{1, 2, 3, 3, 4, 7}));
}

TEST_P(EveryTarget, DimensionListsIgnoreOrderSignAndRepeats) {
  const Tensor x = tensorOf(kFloat32, counting(24), rowMajor({2, 3, 4}));
  for (const Longs& dims : {Longs{0, 2}, {2, 0}, {-1, 0}}) EXPECT_EQ(reduce("sum", x, {dims}), (Values{60, 92, 124}));
  EXPECT_EQ(reduce("sum", x, {{1, -2}}), (Values{12, 15, 18, 21, 48, 51, 54, 57}));
  EXPECT_EQ(reduce("sum", x), Values{276});
  EXPECT_EQ(reduce("sum", x, {{INT32_MAX}}), Values{276});
}

TEST_P(EveryTarget, ATadOfOneElementIsStillReduced) {
  const Tensor x = filled(kFloat32, {1, 1}, 42);
  EXPECT_EQ(scalar("argmax", x), 0);
  EXPECT_EQ(scalar("variance", x, {.params = vectorOf(kBool, {0})}), 0);
  EXPECT_EQ(scalar("variance", x, {.params = vectorOf(kBool, {1})}), 0);
  EXPECT_EQ(reduce("argmax", filled(kFloat32, {40000, 1}, 42), {{1}}), Values(40000, 0));
}

TEST_P(EveryTarget, BothFormsOfRankZeroAreRead) {
  Call call = callOf("sum", filled(kFloat32, {}, 42));
  for (const Longs& words : {Longs{0, 8192, 1, 99}, {0, 0, 1, 8192, 1, 99}}) {
    call.x.rawShapeInfo = call.z.rawShapeInfo = words;
    EXPECT_EQ(run(context(), call).z.values(), Values{42});
  }
  for (const Longs& empty : {Longs{0, 8200, 1, 99}, {0, 0, 1, 8200, 1, 99}}) {
    call.x.rawShapeInfo = empty;
    EXPECT_EQ(run(context(), call).z.values(), Values{0});
  }
}

TEST_P(EveryTarget, FlagsThatDoNotChangeAddressingAreIgnored) {
  Tensor x = tensorOf(kUint8, counting(15), {{3, 2}, {5, 2}});
  x.rawShapeInfo = Longs{2, 3, 2, 5, 2, 41975808 | int64_t{1} << 37, 0, 102};
  EXPECT_EQ(reduce("sum", x, {{1}}), (Values{2, 12, 22}));
}

TEST_P(EveryTarget, EmptyTadsGiveTheOpsEmptyValue) {
  const Tensor x = filled(kFloat32, {0, 3}, 0);
  const std::pair<const char*, Real> answers[] = {{"sum", 0}, {"prod", 1}, {"count_nonzero", 0},
                                                  {"any", 0}, {"all", 1},  {"max", -kInf}};
  for (const auto& [op, answer] : answers) EXPECT_EQ(reduce(op, x, {{0}}), Values(3, answer)) << op;
  EXPECT_THAT(reduce("mean", x, {{0}}), Each(IsNan()));
  EXPECT_THAT(reduce("variance", x, {{0}}), Each(IsNan()));
  EXPECT_EQ(reduce("max", x, {{1}}), Values{});
}

TEST_P(EveryTarget, NoTailIsLost) {
  for (int k = 1; k <= 20; ++k) {
    for (const int64_t length : {(1 << k) - 1, 1 << k, (1 << k) + 1}) {
      Tensor x = filled(kFloat32, {length}, 1);
      EXPECT_EQ(scalar("sum", x), length);
      x.set(length - 1, 2);
      EXPECT_EQ(scalar("argmax", x), length - 1);
    }
  }
}

TEST_P(EveryBackend, CountsGoBeyond32Bits) {
  const Tensor ones = tensorOf(kUint8, {1}, {{65536, 65537}, {0, 0}});
  EXPECT_EQ(scalar("sum", ones), 4295032832);
  EXPECT_EQ(scalar("count_nonzero", ones), 4295032832);
}

TEST_P(EveryBackend, IndicesGoBeyond32Bits) {
  EXPECT_EQ(scalar("argmax", tensorOf(kUint8, {0, 0, 1}, {{3, int64_t{1} << 31}, {1, 0}})), 4294967296);
}

TEST_P(EveryBackend, OffsetsGoBeyond31Bits) {
  constexpr int64_t kLength = (int64_t{1} << 31) + 5;
  const GuardedPages zeros(kLength);
  zeros.bytes()[kLength - 2] = std::byte{1};
  std::byte* data = zeros.bytes().data();
  const Memory copy(context().device, context().device == kHost ? 1 : kLength);
  if (context().device != kHost) {
    copy.write(zeros.bytes().first(kLength));
    data = copy.data();
  }
  const auto argmax = [&](const View& view) {
    Call call = callOf("argmax", tensorOf(kUint8, {0}, view));
    const Memory z(context().device, call.z);
    EXPECT_EQ(invoke(context(), call, {.x = data, .z = z.data()}), TADPOLE_OK) << tadpole_last_error();
    z.read(call.z.bytes);
    return call.z.at(0);
  };
  EXPECT_EQ(argmax({{kLength}, {1}}), 2147483651);
  EXPECT_EQ(argmax({{4}, {1}, kLength - 4}), 2);
  EXPECT_EQ(argmax({{2, 4}, {kLength - 4, 1}}), 6);
}

}  // namespace
}  // namespace tadpole::test
