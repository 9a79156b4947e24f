// Floating-point inputs that defeat the obvious formulas.
#include <bit>
#include <cfenv>

#include "contract/target.h"

namespace tadpole::test {
namespace {

TEST_P(EveryBackend, Float32ColumnSumsDoNotStallAtTwoToThe24) {
  const Tensor ones = filled(kFloat32, {16777224, 2}, 1);
  EXPECT_EQ(reduce("sum", ones, {{0}}), (Values{16777224, 16777224}));
  EXPECT_EQ(reduce("mean", ones, {{0}}), (Values{1, 1}));
}

TEST_P(EveryTarget, HalvesAreSummedInAWiderType) {
  for (const auto& [type, count] : {std::pair{kFloat16, 3000}, {kBfloat16, 600}}) {
    EXPECT_EQ(scalar("sum", filled(type, {count}, 1)), count);
    EXPECT_EQ(reduce("sum", filled(type, {count, 2}, 1), {{0}}), Values(2, count));
    expectEmbedded("sum", {type, Values(count, 1), 0}, count);
  }
}

TEST_P(EveryTarget, MeanSurvivesATotalThatOverflows) {
  expectEmbedded("mean", {kFloat16, {60000, 60000}, 60000}, 60000);
  expectEmbedded("mean", {kFloat32, {0x1p127, 0x1p127}, 0x1p127}, 0x1p127);
  expectEmbedded("mean", {kFloat64, {0x1p1023, 0x1p1023}, 0x1p1023}, 0x1p1023);
}

TEST_P(EveryTarget, VarianceIgnoresALargeCommonOffset) {
  const Values shifted{1e9 + 1, 1e9 + 2, 1e9 + 3, 1e9 + 4};
  const With population{.params = vectorOf(kBool, {0})};
  EXPECT_NEAR(scalar("variance", vectorOf(kFloat64, shifted), population), 1.25, 4 * 0x1p-52);
  EXPECT_NEAR(scalar("variance", vectorOf(kFloat64, shifted)), 5.0 / 3, 4 * 0x1p-52);
  EXPECT_NEAR(scalar("variance", vectorOf(kFloat32, {20001, 20002, 20003})), 1, 4 * 0x1p-23);
  expectEmbedded("variance", {kFloat64, shifted, {}}, 1.25, population, 1.25 * 256 * 0x1p-53);
  expectEmbedded("variance", {kFloat32, {20001, 20003}, {}}, 1, population, 256 * 0x1p-24);
}

TEST_P(EveryTarget, NormSurvivesSquaresThatOverflowOrUnderflow) {
  expectEmbedded("norm2", {kFloat32, {3 * 0x1p70, 4 * 0x1p70}, 0}, 5 * 0x1p70, {}, 2 * 0x1p49);
  expectEmbedded("norm2", {kFloat64, {3 * 0x1p-600, 4 * 0x1p-600}, 0}, 5 * 0x1p-600, {}, 2 * 0x1p-650);
}

TEST_P(EveryTarget, DistanceOfClosePointsDoesNotCancel) {
  expectEmbedded("euclidean", {kFloat32, {300000, 1}, 300000, {300003, 5}}, 5);
  const Tensor points = tensorOf(kFloat32, {300000, 1, 300003, 5}, rowMajor({2, 2}));
  const Call call{opNamed("euclidean").overAllPairs(), points, points, {}, {1}, filled(kFloat32, {2, 2}, -1)};
  EXPECT_EQ(run(context(), call).z.values(), (Values{0, 5, 5, 0}));
}

TEST_P(EveryTarget, CosineNeverExceedsOneAndIsNanWithAZeroVector) {
  // Together with the tolerance this answer admits 1 - 2 ulp to 1.
  expectEmbedded("cosine_similarity", {kFloat64, {1, 1, 1}, 0, {1, 1, 1}}, 1 - 0x1p-53, {}, 0x1p-53);
  expectEmbedded("cosine_similarity", {kFloat64, {1, 1, 1}, 0, {0, 0, 0}}, kNan);
}

TEST_P(EveryTarget, LogSumExpIsStableForEachOutput) {
  const Tensor rows = tensorOf(kFloat32, {1000, -kInf, -1000, -kInf}, rowMajor({2, 2}));
  EXPECT_EQ(reduce("logsumexp", rows, {{1}}), (Values{1000, -1000}));
}

TEST_P(EveryBackend, LogSumExpOfSlowlyRisingColumnsKeepsItsBound) {
  constexpr int64_t kRows = 1 << 22;
  constexpr Real kStep = 0.49 / 32 * 0x1p-24;  // From piece to piece, just too little to change a float weight of 1.
  // Overlapping rows, wide enough for a lane to take a whole column.
  Tensor x = filled(kFloat32, {2 * kRows + 130}, 0);
  for (int64_t i = 0; i < 2 * kRows; ++i)
    x.set(i, static_cast<Real>(i / 2) * kStep);  // NOLINT(bugprone-integer-division)
  x.view.extents = {kRows, 130};
  x.view.strides = {2, 1};
  const Real answer = std::log(std::expm1(kRows * kStep) / std::expm1(kStep));
  EXPECT_NEAR(reduce("logsumexp", x, {.dims = {0}, .output = kFloat64}).front(), answer, 64 * 0x1p-24);
}

TEST_P(EveryTarget, NormPSurvivesRatiosRootsAndReciprocalsThatAreOutOfRange) {
  const auto expectNorm = [](const Values& x, Real p, Real answer) {
    const Real norm = scalar("norm_p", vectorOf(kFloat64, x), {.params = vectorOf(kFloat64, {p})});
    EXPECT_NEAR(norm / answer, 1, 64 * 0x1p-53 * std::max<Real>(1, 1 / std::abs(p))) << "p = " << p;
  };
  expectNorm({0x1p640, 0x1p-640}, 0x1p-7, 0x1p640 * std::pow(1 + 0x1p-10L, 128));
  expectNorm(Values(1024, 0x1p-1000), 0x1p-7, 0x1p280);
  expectNorm({0x1p-1030, 0x1p-1030}, -1, 0x1p-1031);
}

TEST_P(EveryTarget, EntropyTakesZeroLogZeroAsZero) {
  expectEmbedded("shannon_entropy", {kFloat32, {0.5, 0, 0.5}, 0}, 1, {}, 64 * 0x1p-24);
}

TEST_P(EveryTarget, SubnormalsAreNotFlushed) {
  constexpr Real kTiniest = 0x1p-149;
  expectEmbedded("argmax", {kFloat32, {0, kTiniest}, 0}, 1);
  expectEmbedded("sum", {kFloat32, {kTiniest, kTiniest, kTiniest}, 0}, 3 * kTiniest);
}

void expectDefaultFloatingPointMode() {
  volatile float tiniest = 0x1p-149F;
  volatile Real one = 1;
  EXPECT_EQ(std::bit_cast<uint32_t>(tiniest + tiniest), 2U) << "subnormals are flushed";
  EXPECT_NE(one + 0x1p-63L, one) << "long double has lost precision";
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

TEST_P(EveryBackend, LoadingAndCallingLeaveTheFloatingPointModeAlone) {
  expectDefaultFloatingPointMode();
  reduce("norm2", alternatingSeries());
  expectDefaultFloatingPointMode();
}

}  // namespace
}  // namespace tadpole::test
