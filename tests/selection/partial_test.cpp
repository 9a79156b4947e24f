// Partial results through the C interface: any blocks, merged in any order, give the whole array's answer.
#include <algorithm>

#include "contract/target.h"
#include "oracle/oracle.h"
#include "selection/selection.h"

namespace tadpole::test {
namespace {

using testing::HasSubstr;
using Handle = std::shared_ptr<tadpole_partial>;

void check(int32_t status) {
  if (status != TADPOLE_OK) throw std::invalid_argument(tadpole_last_error());
}

auto refusesWith(const std::string& message) {
  return testing::ThrowsMessage<std::invalid_argument>(HasSubstr(message));
}

/// Top-k if there is a k.
Handle create(const Call& call, std::optional<int64_t> k = {}) {
  tadpole_partial* partial = nullptr;
  const Longs like = call.x.shapeInfo();
  const int64_t* dims = call.dims.data();
  if (k) {
    check(tadpole_partial_create_top_k(*k, call.op.name() == "argmax", like.data(), dims, std::ssize(call.dims),
                                       call.skipNan, &partial));
  } else {
    check(tadpole_partial_create(call.op.family, call.op.number, like.data(),
                                 call.params ? Bound(*call.params).get() : nullptr, dims, std::ssize(call.dims),
                                 call.skipNan, &partial));
  }
  return {partial, tadpole_partial_free};
}

/// Takes in rows of x, which stand at `firstRow + shift` in the whole.
void update(const Handle& partial, Tensor x, int64_t firstRow, int64_t endRow, int64_t shift = 0) {
  x.view.extents[0] = endRow - firstRow;
  if (endRow > firstRow) x.view.offset += firstRow * x.view.strides[0];
  check(tadpole_partial_update(partial.get(), Bound(x).get(), firstRow + shift, 0));
}

std::vector<std::byte> bytesOf(const Handle& partial) {
  int64_t size = 0;
  check(tadpole_partial_serialize(partial.get(), nullptr, &size));
  std::vector<std::byte> bytes(size);
  check(tadpole_partial_serialize(partial.get(), bytes.data(), &size));
  return bytes;
}

Handle fromBytes(std::span<const std::byte> bytes) {
  tadpole_partial* partial = nullptr;
  check(tadpole_partial_deserialize(bytes.data(), std::ssize(bytes), &partial));
  return {partial, tadpole_partial_free};
}

Outcome finish(const Handle& partial, const Call& call) {
  Outcome outcome{.z = call.z, .companion = call.companion.value_or(Tensor())};
  check(tadpole_partial_finish(partial.get(), Bound(outcome.z).get(),
                               call.companion ? Bound(outcome.companion).get() : nullptr));
  return outcome;
}

/// Deals blocks, some of them empty, to three partials, which travel and merge.
Outcome inBlocks(const Call& call, Random& random, std::optional<int64_t> k = {}) {
  const int64_t rows = call.x.view.extents[0];
  Longs cuts{0, rows};
  for (int64_t i = random.between(0, 8); i > 0; --i) cuts.push_back(random.between(0, rows));
  std::ranges::sort(cuts);
  const Handle partials[] = {create(call, k), create(call, k), create(call, k)};
  for (size_t i = cuts.size() - 1; i > 0; --i) update(random.pick(partials), call.x, cuts[i - 1], cuts[i]);
  for (const Handle& other : {partials[2], partials[1]})
    check(tadpole_partial_merge(partials[0].get(), fromBytes(bytesOf(other)).get()));
  return finish(fromBytes(bytesOf(partials[0])), call);
}

Recipe anyRecipe(Random& random) {
  return {.extents = {random.between(1, 70), random.between(1, 4), random.between(1, 9)},
          .dims = random.pick<Longs>({{0}, {0, 2}, {1, -3}, {}}),
          .layout = random.pick(kLayouts)};
}

TEST(Partial, GivesTheWholeArraysAnswerForEveryOpAndType) {
  for (const Op& op : allOps()) {
    if (op.isPair()) continue;
    for (const Type& type : kTypes) {
      Cases cases(op, type, 100 * op.number + type.code);
      Recipe recipe = anyRecipe(cases.random);
      cases.add(recipe);
      recipe.data = cases.random.pick({Data::Offset, Data::Tied, Data::Huge});
      cases.add(recipe);
      for (const Call& call : cases.calls)
        ASSERT_EQ(Verdict(call).faultIn(inBlocks(call, cases.random)), "") << toText(call);
    }
  }
}

TEST(Partial, GivesTheWholeArraysTopK) {
  for (const Type& type : kTypes) {
    for (const char* op : {"argmax", "argmin"}) {
      Cases cases(opNamed(op), type, type.code);
      for (int i = 0; i < 5; ++i) cases.add(anyRecipe(cases.random));
      for (const Call& drawn : cases.calls) {
        const int64_t k = cases.random.between(0, drawn.tads().reduced.length());
        const Call call = selecting(drawn, k, &cases.random);
        ASSERT_EQ(selectionFault(call, inBlocks(call, cases.random, k)), "") << toText(call);
      }
    }
  }
}

TEST(Partial, TakesBlocksThatThreadsShare) {
  Cases cases(opNamed("variance"), kFloat64, 1);
  cases.add({.extents = {100'000, 3}, .dims = {0}, .data = Data::Offset, .companion = true});
  EXPECT_EQ(Verdict(cases.calls[0]).faultIn(inBlocks(cases.calls[0], cases.random)), "");
}

TEST(Partial, CountsIndicesPastTwoToThe32) {
  constexpr int64_t kFar = int64_t{1} << 40;
  Call call = callOf("argmax", tensorOf(kFloat32, {1, 2, 9, 3}, rowMajor({2, 2})));
  for (const std::optional<int64_t> k : {std::optional<int64_t>(), std::optional<int64_t>(1)}) {
    const Handle partial = create(call, k);
    update(partial, call.x, 0, 2, kFar);
    call.companion = filled(kFloat32, {}, 0);
    call.z = filled(kInt64, {}, 0);
    EXPECT_EQ(finish(partial, call).z.at(0), 2 * kFar + 2);
    call.z = filled(kInt32, {}, 0);
    EXPECT_THAT([&] { finish(partial, call); }, refusesWith("expected int64"));
  }
}

TEST(Partial, OfNoRowsFinishesAsAnEmptyTadDoes) {
  const Call sum = callOf("sum", filled(kFloat32, {0, 2}, 0), {.dims = {0}});
  EXPECT_EQ(finish(create(sum), sum).z.values(), (Values{0, 0}));
  const Call argmax = callOf("argmax", sum.x, {.dims = {0}});
  EXPECT_THAT([&] { finish(create(argmax), argmax); }, refusesWith("needs at least one element"));
  EXPECT_THAT([&] { finish(create(argmax, 1), selecting(argmax, 1)); }, refusesWith("k is 1"));
}

TEST(Partial, OfNoRowsMergesWithoutVisitingItsOutputs) {
  const Call call{.op = opNamed("argmax"), .x = filled(kFloat32, {0, int64_t{1} << 50}, 0), .dims = {0}};
  EXPECT_EQ(tadpole_partial_merge(create(call, 1).get(), create(call, 1).get()), TADPOLE_OK);
}

TEST(Partial, RefusesWhatDoesNotFitAndStaysAsItWas) {
  const Call call = callOf("sum", filled(kFloat32, {6, 2}, 1), {.dims = {0}});
  const Handle partial = create(call);
  update(partial, call.x, 1, 4);
  const std::vector<std::byte> before = bytesOf(partial);
  const auto merge = [&](const Handle& other) { check(tadpole_partial_merge(partial.get(), other.get())); };

  EXPECT_THAT([&] { update(partial, call.x, 3, 5); }, refusesWith("block has row 3, which the partial has already"));
  EXPECT_THAT([&] { merge(partial); }, refusesWith("other has row 1"));
  EXPECT_THAT([&] { update(partial, call.x, 0, 1, -1); }, refusesWith("the first row is -1"));
  EXPECT_THAT([&] { update(partial, filled(kFloat64, {6, 2}, 1), 4, 5); }, refusesWith("block has the type float64"));
  EXPECT_THAT([&] { update(partial, filled(kFloat32, {6, 3}, 1), 4, 5); }, refusesWith("expected rows of shape [2]"));
  EXPECT_THAT([&] { merge(create(callOf("mean", call.x, {.dims = {0}}))); },
              refusesWith("other is a partial mean of float32"));
  EXPECT_THAT([&] { finish(partial, callOf("sum", call.x)); }, refusesWith("z has the shape []"));
  EXPECT_EQ(bytesOf(partial), before);

  EXPECT_THAT([&] { create(callOf("sum", call.x, {.dims = {1}})); }, refusesWith("expected axis 0 among them"));
  EXPECT_THAT([&] { create(callOf("dot", call.x, {.y = call.x})); }, refusesWith("the op is dot"));
  EXPECT_THAT([&] { create(callOf("norm_p", call.x)); }, refusesWith("params is missing"));
  EXPECT_THAT([&] { create(call, -1); }, refusesWith("k is -1"));
}

TEST(Partial, RefusesBytesThatAreCutShortChangedOrOfAnotherVersion) {
  const Call call = callOf("argmax", filled(kFloat32, {6, 2}, 1), {.dims = {0}});
  const Handle partial = create(call, 2);
  update(partial, call.x, 0, 6);
  std::vector<std::byte> bytes = bytesOf(partial);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT([&] { fromBytes(std::span(bytes).first(size)); }, refusesWith("are no partial"));
    std::vector<std::byte> changed = bytes;
    changed[size] ^= std::byte{1};
    EXPECT_THAT([&] { fromBytes(changed); }, refusesWith("are no partial"));
  }
  bytes[0] = ~bytes[0];
  EXPECT_THAT([&] { fromBytes(bytes); }, refusesWith("this version of Tadpole"));
}

}  // namespace
}  // namespace tadpole::test
