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

TEST_P(EveryTarget, VarianceIgnoresOutliersWhereItSamples) {
  constexpr int kLength = 4096;
  constexpr Real kOutlier = 0x1p20 + 1000.125;
  Values x(kLength, 0x1p20 + 0.75);
  std::fill_n(x.begin(), 4, kOutlier);
  std::fill_n(x.begin() + kLength / 2, 4, kOutlier);
  const Real share = 8.0 / kLength;
  const With population{.params = vectorOf(kBool, {0}), .output = kFloat64};
  EXPECT_NEAR(scalar("variance", vectorOf(kFloat32, x), population) / (share * (1 - share) * 999.375 * 999.375), 1,
              64 * 0x1p-24);
}

TEST_P(EveryTarget, MeanBesideAVarianceKeepsItsBoundOnSparseRows) {
  for (const auto& [early, late] : {std::pair{1.0885019F, 2.3947043F}, {1.0841227F, 4.9869642F}}) {
    Values x(4096, 0);
    x[1] = early;
    x[100] = late;
    Call call = callOf("variance", vectorOf(kFloat32, x));
    call.companion = filled(kFloat64, {}, -1);
    const Real mean = (Real{early} + late) / 4096;
    EXPECT_NEAR(run(context(), call).companion.values().at(0) / mean, 1, 64 * 0x1p-24);
  }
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

TEST_P(EveryTarget, LogSumExpWeighsEveryDistanceBelowTheGreatest) {
  constexpr int kRows = 12'000;
  Values x(2 * size_t{kRows}, 0);
  for (size_t i = 0; i < kRows; ++i) x[2 * i] = static_cast<Real>(i) * -0x1p-7;
  const Values sums =
      reduce("logsumexp", tensorOf(kFloat32, x, rowMajor({kRows, 2})), {.dims = {1}, .output = kFloat64});
  for (size_t i = 0; i < kRows; ++i) ASSERT_NEAR(sums[i], std::log1p(std::exp(x[2 * i])), 4 * 0x1p-24) << x[2 * i];
}

TEST_P(EveryTarget, SixteenBitOutputsAreRoundedOnce) {
  for (const auto& [type, unit] : {std::pair{kFloat16, 0x1p-10L}, {kBfloat16, 0x1p-7L}, {kBfloat16, 0x1p-133L}}) {
    const Real even = unit < 0x1p-100 ? 2 * unit : 1;
    const Real nudge = even * 0x1p-50;
    Values x;
    Values rounded;
    for (int i = 0; i < 10; ++i) {  // Enough for whole vectors.
      x.insert(x.end(), {even + unit / 2, even + unit / 2 + nudge, even + 3 * unit / 2 - nudge, -even - 3 * unit / 2});
      rounded.insert(rounded.end(), {even, even + unit, even + unit, -even - 2 * unit});
    }
    EXPECT_EQ(reduce("mean", tensorOf(kFloat64, x, rowMajor({40, 1})), {.dims = {1}, .output = type}), rounded);
  }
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

#ifdef __x86_64__
TEST_P(EveryTarget, ExtremesSeeSubnormalsThatTheCallersModeReadsAsZero) {
  constexpr unsigned kSubnormalsAreZero = 0x8040;
  Values x(600, 0x1p-149);
  x[401] = 0x1p-140;
  for (const auto& [extents, dims, index] : {std::tuple{Longs{600}, Longs{}, 401}, {{30, 20}, {0}, 20}}) {
    const Call call = callOf("argmax", tensorOf(kFloat32, x, rowMajor(extents)), {dims});
    const unsigned mode = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(mode | kSubnormalsAreZero);
    const Outcome outcome = run(context(), call);
    __builtin_ia32_ldmxcsr(mode);
    EXPECT_EQ(std::ranges::max(outcome.z.values()), index);
  }
}
#endif

TEST_P(EveryTarget, ExtremesOfBothZerosKeepTheirSigns) {
  for (const size_t at : {0, 1, 300, 599}) {
    Values x(600, -0.0L);
    x[at] = 0;
    EXPECT_FALSE(std::signbit(scalar("max", vectorOf(kFloat32, x))));
    for (Real& value : x) value = -value;
    EXPECT_TRUE(std::signbit(scalar("min", vectorOf(kFloat64, x))));
  }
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
