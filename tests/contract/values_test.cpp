// Ties, NaN, infinities, zeros, conditions and integers: small inputs on which reductions commonly go wrong.
#include "contract/target.h"

namespace tadpole::test {
namespace {

constexpr int kLess = 2;
constexpr int kGreater = 3;
constexpr int kEqual = 10;

TEST_P(EveryTarget, LowestIndexWinsATie) {
  expectEmbedded("argmax", {kFloat32, {2, 7, 1, 7, 7}, 0}, 1);
  Tensor x = filled(kFloat32, {70001}, 0);
  x.set(4099, 5);
  x.set(65537, 5);
  EXPECT_EQ(scalar("argmax", x), 4099);
}

TEST_P(EveryTarget, FirstNanWinsByDefault) {
  const Embedded input{kFloat32, {4, kNan, 9, kNan}, 5};
  expectEmbedded("max", input, kNan);
  expectEmbedded("min", input, kNan);
  expectEmbedded("argmax", input, 1);
  expectEmbedded("argmin", input, 1);
}

TEST_P(EveryTarget, SkipPolicyPassesOverNan) {
  const Embedded some{kFloat32, {kNan, 4, kNan, 9, kNan}, kNan};
  expectEmbedded("max", some, 9, {.skipNan = true});
  expectEmbedded("argmin", some, 1, {.skipNan = true});
  expectEmbedded("sum", some, kNan, {.skipNan = true});
  expectEmbedded("argmax", {kFloat32, {kNan, -kInf}, kNan}, 1, {.skipNan = true});
  const Embedded all{kFloat32, {kNan, kNan}, kNan};
  expectEmbedded("max", all, -kInf, {.skipNan = true});
  expectEmbedded("argmax", all, 0, {.skipNan = true});
}

TEST_P(EveryTarget, NanIsSeenInEveryLaneAndInTheTail) {
  for (const int64_t length : {67, 579}) {
    Tensor rows = tensorOf(kFloat32, counting(length * length), rowMajor({length, length}));
    for (int64_t p = 0; p < length; ++p) rows.set(p * length + p, kNan);
    for (const int64_t dim : {0, 1}) {
      EXPECT_THAT(reduce("max", rows, {{dim}}), testing::Each(testing::IsNan()));
      EXPECT_EQ(reduce("argmax", rows, {{dim}}), counting(length));
    }
  }
  for (int64_t p = 0; p < 67; ++p) {
    Tensor x = vectorOf(kFloat32, counting(67));
    x.set(p, kNan);
    EXPECT_THAT(scalar("max", x), testing::IsNan());
    EXPECT_EQ(scalar("argmax", x), p);
  }
}

TEST_P(EveryTarget, NoStartingValueShowsInAnExtreme) {
  const Embedded infinities{kFloat32, {-kInf, -kInf, -kInf}, -kInf};
  expectEmbedded("max", infinities, -kInf);
  expectEmbedded("argmax", infinities, 0);
  expectEmbedded("argmax", {kInt32, {INT32_MIN, INT32_MIN}, INT32_MIN}, 0);
  const Embedded negatives{kFloat32, {-8, -3, -5}, -6};
  expectEmbedded("max", negatives, -3);
  expectEmbedded("argmax", negatives, 1);
  expectEmbedded("argamax", negatives, 0);
}

TEST_P(EveryTarget, ZerosTieForIndicesAndAreOrderedForValues) {
  expectEmbedded("argmax", {kFloat32, {-0.0, 0.0}, -1}, 0);
  expectEmbedded("argmin", {kFloat32, {0.0, -0.0}, 1}, 0);
  expectEmbedded("max", {kFloat32, {-0.0, 0.0, -0.0}, -1}, 0.0);
  expectEmbedded("min", {kFloat32, {0.0, -0.0, 0.0}, 1}, -0.0);
}

TEST_P(EveryTarget, InfinitiesAndNanPassThroughSumsAndProducts) {
  expectEmbedded("sum", {kFloat64, {kInf, 1}, 1}, kInf);
  expectEmbedded("sum", {kFloat64, {kInf, 1, -kInf}, 1}, kNan);
  expectEmbedded("prod", {kFloat64, {0, 3, kNan}, 1}, kNan);
}

TEST_P(EveryTarget, ConditionsGiveFirstLastAndCount) {
  const Embedded input{kFloat32, {0, 6, 0, 6, 0}, 0};
  const With some{.params = matching(kGreater, 0)};
  expectEmbedded("first_index", input, 1, some);
  expectEmbedded("last_index", input, 3, some);
  expectEmbedded("match_condition", input, 2, some);
  const With none{.params = matching(kGreater, 6)};
  expectEmbedded("first_index", input, -1, none);
  expectEmbedded("last_index", input, -1, none);
  expectEmbedded("match_condition", input, 0, none);
}

TEST_P(EveryTarget, FractionalThresholdIsNotTruncatedForIntegers) {
  expectEmbedded("match_condition", {kInt32, {1, 2, 3}, 3}, 2, {.params = matching(kLess, 2.5)});
  expectEmbedded("match_condition", {kUint8, {1, 2, 3}, 2}, 0, {.params = matching(kEqual, 2.5)});
}

TEST_P(EveryTarget, NanIsNonZeroAndNegativeZeroIsZero) {
  const Embedded input{kFloat32, {0, -0.0, kNan}, 0};
  expectEmbedded("count_nonzero", input, 1);
  expectEmbedded("any", input, 1);
  expectEmbedded("all", input, 0);
}

TEST_P(EveryTarget, AnyNonZeroByteIsTrue) {
  const Embedded input{kBool, {0, 2, 0, 255}, 0};
  expectEmbedded("count_nonzero", input, 2);
  expectEmbedded("sum", input, 2);
  expectEmbedded("argmax", input, 1);
}

TEST_P(EveryTarget, IntegersNeverPassThroughDouble) {
  const Embedded input{kInt64, {9007199254740992, 9007199254740993}, 0};
  expectEmbedded("argmax", input, 1);
  expectEmbedded("max", input, 9007199254740993);
  expectEmbedded("sum", input, 18014398509481985);
  expectEmbedded("first_index", input, 1, {.params = matching(kEqual, 9007199254740993, kInt64)});
  expectEmbedded("match_condition", input, 1, {.params = matching(kGreater, 9007199254740992, kInt64)});
}

TEST_P(EveryTarget, MagnitudeOfTheLowestIntegerDoesNotOverflow) {
  const Embedded input{kInt32, {5, INT32_MIN, INT32_MAX}, 0};
  expectEmbedded("argamax", input, 1);
  expectEmbedded("norm1", input, 4294967300);
  expectEmbedded("amax", input, 2147483648);
}

TEST_P(EveryTarget, IntegerTotalsRunIn64Bits) {
  expectEmbedded("sum", {kInt8, {100, 100, 100}, 0}, 300);
  expectEmbedded("mean", {kInt32, {2e9, 2e9}, 2e9}, 2e9);
}

TEST_P(EveryTarget, IntegerTotalsWrapInTheOutputType) {
  expectEmbedded("sum", {kInt64, {INT64_MAX, 1}, 0}, INT64_MIN);
  expectEmbedded("sum", {kInt8, {100, 100, 100}, 0}, 44, {.output = kInt8});
}

}  // namespace
}  // namespace tadpole::test
