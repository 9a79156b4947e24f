// The referee itself: its conversions are right, and it objects to what it should.
#include "oracle/oracle.h"

#include "contract/target.h"

namespace tadpole::test {
namespace {

using testing::HasSubstr;

uint64_t bitsOf(const Type& type, Real value) { return wrap(kUint16.load(vectorOf(type, {value}).bytes.data())); }

TEST(Oracle, RoundsHalvesToNearestEven) {
  const std::tuple<Type, Real, uint64_t> cases[] = {
      {kFloat16, 1, 0x3c00},    {kFloat16, -0.0, 0x8000},      {kFloat16, 2049, 0x6800},
      {kFloat16, 2051, 0x6802}, {kFloat16, 65519, 0x7bff},     {kFloat16, 65520, 0x7c00},
      {kFloat16, 0x1p-24, 1},   {kFloat16, 0x1p-25, 0},        {kFloat16, 2049 + 0x1p-50L, 0x6801},
      {kBfloat16, 1, 0x3f80},   {kBfloat16, 257, 0x4380},      {kBfloat16, 259, 0x4382},
      {kBfloat16, 0x1p-133, 1}, {kBfloat16, -0x1p128, 0xff80}, {kBfloat16, 0x1p5000L, 0x7f80}};
  for (const auto& [type, value, bits] : cases) EXPECT_EQ(bitsOf(type, value), bits) << type.name << " " << value;
}

TEST(Oracle, ReadsBackEveryHalf) {
  for (const auto& [type, infinity] : {std::pair{kFloat16, 0x7c00}, {kBfloat16, 0x7f80}}) {
    const Tensor patterns = vectorOf(kUint16, counting(0x8000));
    for (size_t bits = 0; bits < 0x8000; ++bits) {
      const Real value = type.load(&patterns.bytes[2 * bits]);
      ASSERT_EQ(bitsOf(type, -value), std::cmp_less_equal(bits, infinity) ? bits + 0x8000 : 0x7fff);
    }
  }
}

TEST(Oracle, ObjectsToErrorsJustPastTheBound) {
  const Call call = callOf("sum", vectorOf(kFloat32, {3, -1}), {.output = kFloat64});
  const auto faultIf = [&](Real result) { return Verdict(call).faultIn({.z = filled(kFloat64, {}, result)}); };
  EXPECT_EQ(faultIf(2 + 256 * 0x1p-24), "");
  EXPECT_NE(faultIf(2 + 257 * 0x1p-24), "");
  EXPECT_NE(faultIf(2 - 257 * 0x1p-24), "");
  EXPECT_NE(faultIf(kNan), "");
}

TEST(Oracle, ObjectsToRefusalsStrayWritesAndChangedBits) {
  Call call = callOf("max", vectorOf(kFloat32, {-0.0, 0.0}));
  call.z = tensorOf(kFloat32, {7, 7}, {});
  const Verdict verdict(call);
  const auto wrote = [](const Values& buffer) { return Outcome{.z = tensorOf(kFloat32, buffer, {})}; };
  EXPECT_EQ(verdict.faultIn(wrote({0, 7})), "");
  EXPECT_THAT(verdict.faultIn(wrote({-0.0, 7})), HasSubstr("z[0] is -0"));
  EXPECT_THAT(verdict.faultIn(wrote({0, 0})), HasSubstr("outside z"));
  EXPECT_THAT(verdict.faultIn({.status = TADPOLE_FAILED}), HasSubstr("refused"));
  EXPECT_NE(difference(wrote({0, 7}), wrote({-0.0, 7})), "");
}

TEST(Oracle, HasAFormulaForEveryOp) {
  for (const Op& op : allOps()) EXPECT_NO_THROW(formulaFor(op.name()));
  EXPECT_THROW(formulaFor("median"), std::out_of_range);
}

}  // namespace
}  // namespace tadpole::test
