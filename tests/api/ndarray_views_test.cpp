// NDArray's views. The expected slices are Python's.
#include <limits>

#include "fixture.h"
#include "support/random.h"

namespace tadpole::test {
namespace {

using sd::kEllipsis;
using sd::kNewAxis;

TADPOLE_ON_EACH_SIDE(NDArrayViews);

TEST_P(NDArrayViews, SlicesFollowPython) {
  constexpr LongType kLeast = std::numeric_limits<LongType>::min();
  constexpr LongType kMost = std::numeric_limits<LongType>::max();
  const NDArray x = here(iota({5}));
  const std::vector<std::pair<Slice, Reals>> examples = {
      {{}, {0, 1, 2, 3, 4}},
      {{0}, {0, 1, 2, 3, 4}},
      {{1, -1}, {1, 2, 3}},
      {{-2}, {3, 4}},
      {{.stop = 0}, {}},
      {{.step = 2}, {0, 2, 4}},
      {{.step = -1}, {4, 3, 2, 1, 0}},
      {{3, 0, -2}, {3, 1}},
      {{-1, -6, -3}, {4, 1}},
      {{.stop = -1, .step = -1}, {}},
      {{3, 1}, {}},
      {{-99, 99, 3}, {0, 3}},
      {{99, -99, -2}, {4, 2, 0}},
      {{-99, {}, -1}, {}},
      {{kLeast, kMost, kMost}, {0}},
      {{kMost, kLeast, kLeast}, {4}},
  };
  for (const auto& [slice, values] : examples) EXPECT_TRUE(holds(x(slice), {std::ssize(values)}, values));
}

TEST_P(NDArrayViews, IndicesDropAxesAndMixWithTheRest) {
  const NDArray x = here(iota({2, 3, 4}));
  EXPECT_TRUE(holds(x[-1][0], {4}, {12, 13, 14, 15}));
  EXPECT_TRUE(holds(x(1, size_t{2}, -1), {}, {23}));
  EXPECT_TRUE(holds(x(kEllipsis, 1), {2, 3}, {1, 5, 9, 13, 17, 21}));
  EXPECT_TRUE(holds(x(0, kNewAxis, Slice{.step = -2}, kEllipsis, 3, kNewAxis), {1, 2, 1}, {11, 3}));
  EXPECT_TRUE(holds(x(Slice{0, 0}, 1), {0, 4}, {}));
  EXPECT_EQ(x().shape(), x.shape());
  EXPECT_EQ(x(1, Slice{1}).data<float>(), x.data<float>() + 16);
}

TEST(NDArrayViewErrors, BadIndicesSayWhatIsWrong) {
  const NDArray x = iota({2, 3});
  EXPECT_TRUE(refuses<std::out_of_range>("index 3 is out of range for axis 1, whose length is 3", [&] { x(0, 3); }));
  EXPECT_TRUE(refuses<std::out_of_range>("index -3 is out of range for axis 0", [&] { x[-3]; }));
  EXPECT_TRUE(refuses<std::out_of_range>("3 indices for an array of rank 2", [&] { x(0, 0, Slice{}); }));
  EXPECT_TRUE(refuses("axis 1 has a step of 0", [&] { x(0, Slice{.step = 0}); }));
  EXPECT_TRUE(refuses("one ellipsis", [&] { x(kEllipsis, kEllipsis); }));
}

TEST_P(NDArrayViews, PermuteReordersAxes) {
  const NDArray x = here(iota({2, 1, 3}));
  EXPECT_TRUE(holds(x.permute({-1, 0, 1}), {3, 2, 1}, {0, 3, 1, 4, 2, 5}));
  EXPECT_TRUE(holds(x.transpose(), {3, 1, 2}, {0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(x.transpose().data<float>(), x.data<float>());
  EXPECT_TRUE(refuses("no permutation", [&] { x.permute({0, 1}); }));
  EXPECT_TRUE(refuses("no permutation", [&] { x.permute({0, 1, -2}); }));
}

TEST_P(NDArrayViews, BroadcastRepeatsAndIsReadOnly) {
  const NDArray x = here(iota({2, 1}));
  EXPECT_TRUE(holds(x.broadcastTo({2, 2, 2}), {2, 2, 2}, {0, 0, 1, 1, 0, 0, 1, 1}));
  EXPECT_TRUE(holds(x.broadcastTo({2, 0}), {2, 0}, {}));
  EXPECT_TRUE(refuses("read-only", [&] { x.broadcastTo({2, 2})[0].fill(1); }));
  EXPECT_TRUE(refuses("cannot broadcast [2, 1] to [3, 1]", [&] { x.broadcastTo({3, 1}); }));
  EXPECT_TRUE(refuses("fewer axes", [&] { x.broadcastTo({2}); }));
  EXPECT_TRUE(refuses("2^63", [&] { x.broadcastTo({1LL << 40, 2, 1LL << 40}); }));
}

TEST_P(NDArrayViews, ReshapeInfersAnExtentAndNeverCopies) {
  const NDArray x = here(iota({2, 6}));
  EXPECT_EQ(x.reshape({-1, 1, 4}).shape(), (Longs{3, 1, 4}));
  EXPECT_TRUE(holds(x(Slice{}, Slice{.step = 2}).reshape({3, 2}), {3, 2}, {0, 2, 4, 6, 8, 10}));
  EXPECT_TRUE(holds(x(Slice{0, 0}).reshape({3, -1}), {3, 0}, {}));
  EXPECT_TRUE(refuses("reshape a dup()", [&] { x.transpose().reshape({12}); }));
  EXPECT_TRUE(refuses("cannot reshape [2, 6] to [5, -1]", [&] { x.reshape({5, -1}); }));
  EXPECT_TRUE(refuses("do not match", [&] { x.reshape({0, -1}); }));
  EXPECT_TRUE(refuses("one extent may be -1", [&] { x.reshape({-1, -1}); }));
}

/// Whether some strides give these offsets that shape.
bool isViewOf(const Longs& offsets, const Longs& extents) {
  for (LongType position = 0; position < std::ssize(offsets); ++position) {
    LongType offset = offsets[0];
    LongType weight = 1;
    for (size_t axis = extents.size(); axis-- > 0; weight *= extents[axis]) {
      if (extents[axis] > 1) offset += position / weight % extents[axis] * (offsets[weight] - offsets[0]);
    }
    if (offset != offsets[position]) return false;
  }
  return true;
}

TEST(NDArrayReshape, SucceedsExactlyWhereAViewExists) {
  Random random(1);
  const NDArray offsets = iota({4, 6, 4}, sd::INT64);
  int views = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const auto slice = [&] { return Slice{.step = random.pick({1, 1, 1, 2, -1, 3, 6})}; };
    const NDArray x = offsets(slice(), slice(), slice()).permute(random.pick({Longs{0, 1, 2}, Longs{2, 0, 1}}));
    Longs extents;
    for (LongType left = x.lengthOf(); left > 1;) {
      const LongType extent = random.between(1, 12);
      if (left % extent != 0) continue;
      extents.push_back(extent);
      left /= extent;
    }
    if (isViewOf(x.toVector<LongType>(), extents)) {
      ASSERT_TRUE(holds(x.reshape(extents), extents, valuesOf(x)));
      ++views;
    } else {
      ASSERT_THROW(x.reshape(extents), std::invalid_argument);
    }
  }
  EXPECT_THAT(views, testing::AllOf(testing::Gt(200), testing::Lt(1800)));
}

TEST_P(NDArrayViews, TadsAreViewsInRowMajorOrder) {
  const NDArray x = here(iota({2, 3, 2})).dup('f');
  EXPECT_EQ(x.tensorsAlongDimension({1}), 4);
  EXPECT_EQ(x.tensorsAlongDimension({0}), 6);
  EXPECT_EQ(x.tensorsAlongDimension({}), 1);
  const std::vector<NDArray> tads = x.allTensorsAlongDimension({1});
  ASSERT_EQ(tads.size(), 4);
  EXPECT_TRUE(holds(tads[1], {3}, {1, 3, 5}));
  tads[2].fill(-1);
  EXPECT_EQ(x.e<int>(1, 2, 0), -1);
}

}  // namespace
}  // namespace tadpole::test
