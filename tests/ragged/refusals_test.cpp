// Bad ragged calls: each names its cause, and none writes outside its outputs.
#include "ragged/ragged_call.h"
#include "support/random.h"

namespace tadpole::test {
namespace {

using testing::HasSubstr;

class RaggedRefusals : public OnBackend {
 protected:
  /// z lies in the middle of a larger buffer.
  static RaggedCall callOf(By by, const Values& list, int64_t rows, int64_t segments, int64_t columns = 1) {
    Tensor z(kFloat32, {{segments, columns}, {columns, 1}, kMargin}, segments * columns + 2 * kMargin);
    z.fill({42});
    return {"sum", by, filled(kFloat32, {rows, columns}, 1), vectorOf(kInt64, list), z};
  }

  static void expectRefused(const RaggedCall& call, const std::string& cause) {
    const RaggedOutcome outcome = run(context(), call);
    EXPECT_EQ(outcome.status, TADPOLE_BAD_ARGUMENT);
    EXPECT_THAT(outcome.error, HasSubstr(cause));
    EXPECT_EQ(outcome.z.bytes, call.z.bytes);
  }

  /// The host refuses bad values before it writes. A GPU reports them later, and may have written to z's own elements.
  static void expectReported(const RaggedCall& call, const std::string& onHost, const std::string& onGpu) {
    if (!isGpu()) return expectRefused(call, onHost);
    RaggedOutcome outcome = run(context(), call);
    EXPECT_EQ(outcome.status, TADPOLE_BAD_ARGUMENT);
    EXPECT_THAT(outcome.error, HasSubstr(onGpu));
    for (const int64_t position : call.z.view.positions()) outcome.z.set(position, 42);
    EXPECT_EQ(outcome.z.bytes, call.z.bytes);
    EXPECT_EQ(tadpole_check_segments(&kOnGpu), TADPOLE_OK) << "a check clears what it reports";
  }

  static constexpr int64_t kMargin = 64;
};
TADPOLE_ON_BOTH_BACKENDS(RaggedRefusals);

TEST_P(RaggedRefusals, BadDescriptorsAreRefusedAtOnce) {
  const RaggedCall good = callOf(By::Offsets, {0, 1, 4}, 4, 2);
  const auto with = [&](auto RaggedCall::*member, const auto& value) {
    RaggedCall call = good;
    call.*member = value;
    return call;
  };
  ASSERT_EQ(faultIn(good, run(context(), good)), "");
  expectRefused(with(&RaggedCall::op, "norm2"), "the op is norm2");
  expectRefused(with(&RaggedCall::op, "amax"), "the op is amax");
  expectRefused(with(&RaggedCall::op, "argmax"), "z has the type float32");
  expectRefused(with(&RaggedCall::list, vectorOf(kFloat32, {0, 1, 4})), "offsets has the type float32");
  expectRefused(with(&RaggedCall::list, vectorOf(kInt64, {0, 4})), "offsets has the shape [2]; expected a vector of 3");
  expectRefused(with(&RaggedCall::by, By::SortedIds), "ids has the shape [3]; expected a vector of 4");
  expectRefused(with(&RaggedCall::by, By::Keys), "keys has the shape [3]; expected a vector of 4");
  expectRefused(with(&RaggedCall::x, filled(kFloat32, {}, 1)), "x has rank 0");
  expectRefused(with(&RaggedCall::x, filled(kFloat32, {4, 3}, 1)), "z has the shape [2, 1]");
  expectRefused(with(&RaggedCall::z, tensorOf(kFloat32, {42}, {{2}, {0}})), "z has");
}

TEST_P(RaggedRefusals, AnOutputOverAnInputIsRefused) {
  const Tensor values = vectorOf(kInt64, {0, 1, 2});
  const Memory first(context().device, values);
  const Memory second(context().device, values);
  const Longs three = values.shapeInfo();
  const Longs two = vectorOf(kInt64, {0, 0}).shapeInfo();
  const tadpole_tensor x{first.data(), three.data()};
  const tadpole_tensor offsets{second.data(), three.data()};
  const tadpole_context where = context();
  for (const tadpole_tensor& z :
       {tadpole_tensor{first.data(), two.data()}, tadpole_tensor{second.data(), two.data()}}) {
    EXPECT_EQ(tadpole_reduce_segments(&where, TADPOLE_REDUCE_SAME, opNamed("sum").number, &x, &offsets, &z),
              TADPOLE_BAD_ARGUMENT);
    EXPECT_THAT(tadpole_last_error(), HasSubstr(z.data == x.data ? " x" : " offsets"));
  }
}

TEST_P(RaggedRefusals, UniqueKeysWithoutAShapeInfoAreRefusedAndNotSkipped) {
  const Tensor one = vectorOf(kInt64, {1});
  const Longs shapeInfo = one.shapeInfo();
  const int device = context().device;
  const Memory in(device, one), out(device, one), unique(device, one), runs(device, one);
  const tadpole_tensor x{in.data(), shapeInfo.data()};
  const tadpole_tensor z{out.data(), shapeInfo.data()};
  const tadpole_tensor uniqueKeys{unique.data(), nullptr};
  const tadpole_tensor runCount{runs.data(), shapeInfo.data()};
  const tadpole_context where = context();
  EXPECT_EQ(
      tadpole_reduce_by_key(&where, TADPOLE_REDUCE_SAME, opNamed("sum").number, &x, &x, &z, &uniqueKeys, &runCount),
      TADPOLE_BAD_ARGUMENT);
  EXPECT_THAT(tadpole_last_error(), HasSubstr("unique_keys's shapeInfo is null"));
}

TEST_P(RaggedRefusals, BadValuesInAKernelSampleAreNamed) {
  for (const int64_t columns : {1, 9}) {
    expectReported(callOf(By::Offsets, {-1, 2, 4}, 4, 2, columns), "offsets[0] is -1", "bad offsets");
    expectReported(callOf(By::Offsets, {0, 2, 5}, 4, 2, columns), "offsets[2] is 5; expected 0 to 4", "bad offsets");
    expectReported(callOf(By::Offsets, {0, 3, 2, 4}, 4, 3, columns), "offsets[2] is 2 after 3", "bad offsets");
    expectReported(callOf(By::Offsets, {2, 1, 4}, 4, 2, columns), "offsets[1] is 1 after 2", "bad offsets");
    expectReported(callOf(By::Offsets, {5}, 4, 0, columns), "offsets[0] is 5", "bad offsets");
    expectReported(callOf(By::SortedIds, {0, 1, 0}, 3, 2, columns), "ids[2] is 0 after 1", "out of order");
    for (const By by : {By::SortedIds, By::UnsortedIds}) {
      expectReported(callOf(by, {-1, 0, 1}, 3, 2, columns), "ids[0] is -1", "out of range");
      expectReported(callOf(by, {0, 1, 2}, 3, 2, columns), "ids[2] is 2; expected 0 to 1", "out of range");
      expectReported(callOf(by, {0}, 1, 0, columns), "ids[0] is 0", "out of range");
    }
    expectReported(callOf(By::Keys, {4, 5, 4}, 3, 2, columns), "z has 2 rows; expected at least 3", "more runs");
  }
}

TEST_P(RaggedRefusals, OneWildOffsetAnywhereInAKernelSampleIsFound) {
  constexpr int64_t kSegments = 5000;
  Random random(4);
  for (int i = 0; i < 24; ++i) {
    Values offsets = listFor(By::Offsets, Longs(kSegments, 3));
    Real& wild = offsets[random.between(1, kSegments - 1)];
    wild = random.pick<Real>({wild + 4, wild - 4, wild + 9000, wild - 9000, INT64_MAX, INT64_MIN});
    expectReported(callOf(By::Offsets, offsets, 3 * kSegments, kSegments, 1 + i % 2), "offsets[", "bad offsets");
  }
}

}  // namespace
}  // namespace tadpole::test
