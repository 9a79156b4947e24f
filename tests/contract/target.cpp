// Builds calls from a few values, and embeds them in larger inputs.
#include "contract/target.h"

#include <algorithm>
#include <cmath>

#include "oracle/oracle.h"
#include "support/gpu.h"

namespace tadpole::test {
namespace {

std::vector<std::string> targets() {
  std::vector<std::string> names{"Gpu"};
  for (const char* name : instructionSets()) names.emplace_back(name);
  return names;
}

std::string nameOf(const testing::TestParamInfo<std::string>& info) { return info.param; }

/// Matrices whose every row is the TAD.
std::vector<View> viewsFor(int64_t length) {
  std::vector<View> views{{{1, length}, {length, 1}},
                          {{3, length}, {length, 1}},
                          {{3, length}, {1, 3}},
                          {{2, length}, {2 * length, -2}, 2 * length - 1}};
  if (length < 3000) views.push_back({{37, length}, {1, 37}});
  if (length < 100) views.push_back({{300, length}, {length, 1}});
  return views;
}

Tensor embed(const Embedded& input, const Values& values, const View& view, const Longs& places) {
  Tensor tensor(input.type, view, 2 * view.length());
  tensor.fill({input.padding.value_or(0)});
  for (int64_t row = 0; row < view.extents[0]; ++row) {
    for (size_t i = 0; i < places.size(); ++i) {
      tensor.set(view.offset + row * view.strides[0] + places[i] * view.strides[1], values[i % values.size()]);
    }
  }
  return tensor;
}

/// Where the values go: side by side at the start, and spread from the first element to the last.
std::vector<Longs> placings(const Embedded& input, int64_t length) {
  const int64_t count = input.padding ? std::ssize(input.x) : length;
  Longs together(count);
  Longs spread(count);
  for (int64_t i = 0; i < count; ++i) {
    together[i] = i;
    spread[i] = i * (length - 1) / std::max<int64_t>(count - 1, 1);
  }
  if (together == spread) return {together};
  return {together, spread};
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(, EveryTarget, testing::ValuesIn(targets()), nameOf);
INSTANTIATE_TEST_SUITE_P(, EveryBackend, testing::Values("Host", "Gpu"), nameOf);

Call callOf(const std::string& op, Tensor x, const With& with) {
  Call call{.op = opNamed(op), .x = std::move(x), .y = with.y, .params = with.params, .dims = with.dims};
  call.skipNan = with.skipNan;
  call.z = filled(with.output.value_or(outputTypes(call.op, call.x.type).front()), call.outputExtents(), 77);
  return call;
}

Tensor matching(int mode, Real compare, const Type& type) {
  return vectorOf(type, {compare, 0, static_cast<Real>(mode)});
}

void TargetTest::SetUp() {
  if (GetParam() == "Gpu") {
    needGpu();
  } else if (GetParam() != "Host") {
    forced_.emplace(GetParam());
  }
}

Values TargetTest::reduce(const std::string& op, const Tensor& x, const With& with) {
  const Outcome outcome = run(context(), callOf(op, x, with));
  EXPECT_EQ(outcome.status, TADPOLE_OK) << outcome.error;
  return outcome.z.values();
}

void TargetTest::expectEmbedded(const std::string& op, const Embedded& input, Real answer, const With& with,
                                Real tolerance) {
  const int64_t count = std::ssize(input.x);
  const bool isIndex = opNamed(op).family == TADPOLE_INDEX_REDUCE && answer >= 0;
  std::vector<Call> calls;
  Values answers;
  for (const int64_t atLeast : {1, 17, 65, 257, 2049, 70001}) {
    const int64_t length = input.padding ? std::max(atLeast, count) : (atLeast + count - 1) / count * count;
    for (const Longs& places : placings(input, length)) {
      for (const View& view : viewsFor(length)) {
        With embedded = with;
        embedded.dims = Longs{1};
        if (!input.y.empty()) embedded.y = embed(input, input.y, view, places);
        calls.push_back(callOf(op, embed(input, input.x, view, places), embedded));
        answers.push_back(isIndex ? places[wrap(answer)] : answer);
      }
    }
  }
  const std::vector<Outcome> outcomes = run(context(), calls);
  for (size_t i = 0; i < calls.size(); ++i) {
    ASSERT_EQ(outcomes[i].status, TADPOLE_OK) << outcomes[i].error;
    Expected expected(answers[i], tolerance);
    expected.zeroHasSign = true;
    for (const Real result : outcomes[i].z.values()) {
      ASSERT_TRUE(expected.admits(result)) << toText(result) << ", expected " << toText(answers[i]) << "\n  "
                                           << toText(calls[i]) << "\n  plan: " << outcomes[i].plan;
    }
  }
}

Tensor alternatingSeries() {
  Values terms = counting(300003, 1);
  for (size_t i = 0; i < terms.size(); ++i) terms[i] = (i % 2 == 0 ? 1 : -1) / terms[i];
  return vectorOf(kFloat32, terms);
}

}  // namespace tadpole::test
