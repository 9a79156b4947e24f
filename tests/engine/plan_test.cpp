// The planner and the overlap checks, which need descriptors and no data.
#include <gtest/gtest.h>
#include <helpers/OmpLaunchHelper.h>
#include <helpers/overlap.h>
#include <helpers/plan.h>

#include <algorithm>
#include <random>
#include <set>

namespace tadpole {
namespace {

using Longs = std::vector<LongType>;

Plan planOf(const Longs& extents, const Longs& strides, const Longs& dims, bool indexed) {
  const Longs xInfo = shape::makeShapeInfo(sd::FLOAT32, extents, strides);
  const View x("x", xInfo.data());
  const Longs zInfo = shape::makeDenseShapeInfo(sd::FLOAT32, extentsOf(x, ~axesOf(x, dims)));
  Plan plan;
  splitAxes(plan, x, dims);
  attachOutput(plan, View("z", zInfo.data()), &Offsets::out);
  simplify(plan, indexed);
  return plan;
}

TEST(Planner, MergesAxesThatLineUpAndDropsUnitOnes) {
  EXPECT_EQ(toString(planOf({2, 1, 3, 4}, {12, 99, 4, 1}, {}, false)), "kept 1:0 reduced 24:1");
  EXPECT_EQ(toString(planOf({8, 3, 5, 7}, {105, 35, 7, 1}, {0, 2, 3}, false)), "kept 3:35 reduced 35:1 8:105");
  EXPECT_EQ(toString(planOf({8, 3, 5}, {15, 5, 1}, {2}, false)), "kept 24:5 reduced 5:1");
}

TEST(Planner, ReadsAnFOrderedIndexOpInMemoryOrderWithLogicalWeights) {
  const Plan plan = planOf({4, 5}, {1, 4}, {}, true);
  EXPECT_EQ(toString(plan), "kept 1:0 reduced 4:1 5:4");
  EXPECT_EQ(plan.reduced[0].stride.out, 5);
  EXPECT_EQ(plan.reduced[1].stride.out, 1);
  EXPECT_EQ(toString(planOf({4, 5}, {1, 4}, {}, false)), "kept 1:0 reduced 20:1");
}

TEST(Planner, FlipsNegativeStridesUnlessAnIndexDependsOnThem) {
  const Plan sum = planOf({3, 4}, {-4, -1}, {1}, false);
  EXPECT_EQ(toString(sum), "kept 3:4 reduced 4:1");
  EXPECT_EQ(sum.origin, (Offsets{-11, 0, 2, 0}));
  EXPECT_EQ(sum.kept[0].stride.out, -1);
  EXPECT_EQ(toString(planOf({3, 4}, {-4, -1}, {1}, true)), "kept 3:4 reduced 4:-1");
}

TEST(Planner, PutsARepeatedAxisOutermost) {
  EXPECT_EQ(toString(planOf({3, 7}, {1, 0}, {}, false)), "kept 1:0 reduced 3:1 7:0");
}

TEST(OmpLaunchHelper, SharesCoverEveryTaskOnceAndEvenly) {
  for (const LongType tasks : {1LL, 7LL, 256LL, 1LL << 62}) {
    EXPECT_EQ(sd::OmpLaunchHelper::shareStart(tasks, 5, 0), 0);
    EXPECT_EQ(sd::OmpLaunchHelper::shareStart(tasks, 5, 5), tasks);
    for (int part = 0; part < 5; ++part) {
      const LongType size =
          sd::OmpLaunchHelper::shareStart(tasks, 5, part + 1) - sd::OmpLaunchHelper::shareStart(tasks, 5, part);
      EXPECT_TRUE(size == tasks / 5 || size == tasks / 5 + 1);
    }
  }
}

/// A small random view, with the address of each of its bytes.
struct Sample {
  Longs shapeInfo;
  LongType start;
  std::multiset<LongType> bytes;

  explicit Sample(std::mt19937& random) {
    const auto draw = [&](int low, int high) { return std::uniform_int_distribution<LongType>(low, high)(random); };
    Longs extents(draw(1, 3));
    Longs strides(extents.size());
    for (LongType& extent : extents) extent = draw(1, 4);
    for (LongType& stride : strides) stride = draw(-9, 9);
    const DataType type = draw(0, 1) == 0 ? sd::INT8 : sd::FLOAT32;
    shapeInfo = shape::makeShapeInfo(type, extents, strides);
    start = 512 + draw(-10, 10) * sizeOf(type);
    for (LongType i = 0; i < shape::length(shapeInfo.data()) * sizeOf(type); ++i) {
      bytes.insert(start + shape::getIndexOffset(i / sizeOf(type), shapeInfo.data()) * sizeOf(type) + i % sizeOf(type));
    }
  }
};

template <class Check>
bool refuses(Check check) {
  try {
    check();
    return false;
  } catch (const std::invalid_argument&) {
    return true;
  }
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::mt19937 random(7);  // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose.
  const char buffer[1024] = {};
  for (int round = 0; round < 5000; ++round) {
    const Sample z(random);
    const Sample x(random);
    const View zView("z", z.shapeInfo.data());
    const bool repeats = std::ranges::adjacent_find(z.bytes) != z.bytes.end();
    const bool shares = std::ranges::any_of(z.bytes, [&](LongType byte) { return x.bytes.contains(byte); });
    ASSERT_EQ(refuses([&] { checkDistinctElements(zView); }), repeats) << shape::toString(z.shapeInfo);
    ASSERT_EQ(refuses([&] { checkApart(zView, buffer + z.start, View("x", x.shapeInfo.data()), buffer + x.start); }),
              shares)
        << shape::toString(z.shapeInfo) << " at " << z.start << ", " << shape::toString(x.shapeInfo) << " at "
        << x.start;
  }
}

}  // namespace
}  // namespace tadpole
