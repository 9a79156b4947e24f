// Counts the calls of operator new that small calls make.
#include <loops/indexreduce.h>

#include "fixture.h"
#include "support/heap.h"

namespace tadpole::test {
namespace {

/// Of the second run, which finds whatever the first set up.
template <class Action>
int64_t allocationsOf(const Action& action) {
  action();
  const int64_t before = heap::allocations();
  action();
  return heap::allocations() - before;
}

TEST(Allocations, AResultTakesOne) {
  const NDArray x = iota({4, 4});
  EXPECT_EQ(allocationsOf([&] { x.argMax().item<int>(); }), 1);
  EXPECT_EQ(allocationsOf([&] { x.sum({0}, {.keepDims = true}); }), 1);
  EXPECT_EQ(allocationsOf([&] { x.meanAndVariance({1}); }), 2);
}

TEST(Allocations, ViewsAndElementAccessTakeNone) {
  const NDArray x = iota({4, 4});
  EXPECT_EQ(allocationsOf([&] { x(Slice{.step = -2}).transpose().broadcastTo({3, 4, 2}).e<float>(5); }), 0);
  EXPECT_EQ(allocationsOf([&] { x.reshape({-1}).p(3, 1); }), 0);
}

TEST(Allocations, Libnd4jsClassesTakeNone) {
  const NDArray x = iota({4, 4});
  const NDArray z = NDArray::empty({4}, sd::INT64);
  LongType axis = 1;
  EXPECT_EQ(allocationsOf([&] {
              functions::indexreduce::IndexReduce<float, LongType>::exec(
                  0, x.buffer(), x.shapeInfo(), nullptr, z.buffer(), z.shapeInfo(), &axis, 1, nullptr, nullptr);
            }),
            0);
}

TADPOLE_ON_EACH_SIDE(AllocationsWithAnOutput);

TEST_P(AllocationsWithAnOutput, AreNone) {
  const NDArray x = here(iota({4, 4}));
  const NDArray values = filled({4}, 0);
  const NDArray indices = filled({4}, 0, sd::INT64);
  const NDArray distances = filled({4, 4}, 0);
  EXPECT_EQ(allocationsOf([&] {
              x.allPairs(sd::reduce3::Dot, x, {1}, {.out = &distances});
              x.sum({0}, {.out = &values});
              x.dot(x, {1}, {.out = &values});
              x.countIf({Match::Less, 3}, {1}, {.out = &indices});
              x.maxWithIndex({1}, {.out = &values, .secondOut = &indices});
            }),
            0);
}

}  // namespace
}  // namespace tadpole::test
