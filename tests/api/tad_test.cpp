// TadPack and the cache in front of it.
#include <helpers/ConstantTadHelper.h>

#include <thread>

#include "fixture.h"

namespace tadpole::test {
namespace {

using sd::ConstantTadHelper;
using sd::TadPack;

constexpr LongType kRowMajor[] = {3, 2, 3, 4, 12, 4, 1, 8192, 1, 99};
constexpr LongType kColumnMajor[] = {3, 2, 3, 4, 1, 2, 6, 8192, 1, 102};

Longs wordsOf(const TadPack& pack) {
  return {pack.primaryShapeInfo(), pack.primaryShapeInfo() + pack.shapeInfoLength()};
}
Longs offsetsOf(const TadPack& pack) { return {pack.primaryOffsets(), pack.primaryOffsets() + pack.numberOfTads()}; }

TadPack rowsOf(ConstantTadHelper& cache, LongType rows) {
  return cache.tadForDimensions(shape::makeDenseShapeInfo(sd::FLOAT32, Longs{rows, 3}).data(), {1});
}

TEST(TadPack, HasLibnd4jsDescriptorsAndOffsets) {
  struct Example {
    const LongType* parent;
    Longs dims;
    Longs words;
    Longs offsets;
  };
  const Example examples[] = {
      {kRowMajor, {2}, {1, 4, 1, 8192, 1, 99}, {0, 4, 8, 12, 16, 20}},
      {kRowMajor, {1}, {1, 3, 4, 8192, 4, 99}, {0, 1, 2, 3, 12, 13, 14, 15}},
      {kRowMajor, {0, 1}, {2, 2, 3, 12, 4, 8192, 4, 99}, {0, 1, 2, 3}},
      {kRowMajor, {0, 2}, {2, 2, 4, 12, 1, 8192, 0, 99}, {0, 4, 8}},
      {kRowMajor, {-1, 0, 2}, {2, 2, 4, 12, 1, 8192, 0, 99}, {0, 4, 8}},
      {kColumnMajor, {1}, {1, 3, 2, 8192, 2, 102}, {0, 6, 12, 18, 1, 7, 13, 19}},
      {kColumnMajor, {1, 2}, {2, 3, 4, 2, 6, 8192, 2, 102}, {0, 1}},
  };
  for (const Example& example : examples) {
    const TadPack pack(example.parent, example.dims);
    EXPECT_EQ(wordsOf(pack), example.words);
    EXPECT_EQ(offsetsOf(pack), example.offsets);
  }
}

TEST(TadPack, TheWholeArrayIsOneTadWithTheParentsWords) {
  const Longs flaggedView{2, 3, 2, 5, 2, 41975808, 0, 99};
  for (const Longs& dims : {Longs{}, Longs{SD_MAX_DIMENSION}, Longs{1, 0}}) {
    const TadPack pack(flaggedView.data(), dims);
    EXPECT_EQ(wordsOf(pack), flaggedView);
    EXPECT_EQ(offsetsOf(pack), Longs{0});
  }
  const Longs shortScalar{0, 262144, 1, 99};
  EXPECT_EQ(wordsOf(TadPack(shortScalar.data(), {})), shortScalar);
}

TEST(TadPack, KeepsTheOtherAxesOnRequest) {
  EXPECT_EQ(wordsOf(TadPack(kRowMajor, {1}, true)), (Longs{3, 1, 3, 1, 12, 4, 1, 8192, 4, 99}));
}

TEST(TadPack, FollowsNegativeStridesAndEmptyAxes) {
  EXPECT_EQ(offsetsOf(TadPack(iota({3, 2})(Slice{.step = -1}).shapeInfo(), {1})), (Longs{0, -2, -4}));
  EXPECT_EQ(TadPack(NDArray::empty({0, 3}).shapeInfo(), {1}).numberOfTads(), 0);
  EXPECT_EQ(TadPack(NDArray::empty({0, 3}).shapeInfo(), {0}).numberOfTads(), 3);
}

TEST(TadPack, PlatformBuffersAreTheHostsOutsideCudaSource) {
  const TadPack pack(kRowMajor, {1});
  EXPECT_EQ(pack->platformShapeInfo(), pack.primaryShapeInfo());
  EXPECT_EQ(pack->platformOffsets(), pack.primaryOffsets());
}

TEST(TadPack, BadArgumentsAreRefused) {
  auto& cache = ConstantTadHelper::getInstance();
  EXPECT_TRUE(refuses("-4", [&] { cache.tadForDimensions(kRowMajor, {-4}); }));
  EXPECT_TRUE(refuses("null", [&] { cache.tadForDimensions(nullptr, {0}); }));
  EXPECT_TRUE(refuses("null", [&] { cache.tadForDimensions(kRowMajor, static_cast<const int*>(nullptr), 1); }));
  EXPECT_TRUE(refuses("-2", [&] { cache.tadForDimensions(Longs{2, -2, 3, 3, 1, 8192, 1, 99}.data(), {1}); }));
  EXPECT_TRUE(refuses("33", [&] { cache.tadForDimensions(Longs{33, 0, 0, 0}.data(), {1}); }));
}

TEST(ConstantTadHelper, EverySpellingOfAListFindsOnePack) {
  ConstantTadHelper cache;
  const std::vector<int> narrow{0};
  const Longs wide{-3, 0};
  const LongType* offsets = cache.tadForDimensions(kRowMajor, {0}).primaryOffsets();
  EXPECT_EQ(cache.tadForDimensions(kRowMajor, 0).primaryOffsets(), offsets);
  EXPECT_EQ(cache.tadForDimensions(kRowMajor, {0}, false).primaryOffsets(), offsets);
  EXPECT_EQ(cache.tadForDimensions(kRowMajor, narrow).primaryOffsets(), offsets);
  EXPECT_EQ(cache.tadForDimensions(kRowMajor, &wide).primaryOffsets(), offsets);
  EXPECT_EQ(cache.tadForDimensions(kRowMajor, narrow.data(), 1).primaryOffsets(), offsets);
  EXPECT_EQ(cache.tadForDimensions(kRowMajor, wide.data(), 2).primaryOffsets(), offsets);
  EXPECT_EQ(cache.totalCachedEntries(), 1);
  EXPECT_NE(cache.tadForDimensions(kRowMajor, {0}, true).primaryOffsets(), offsets);
  EXPECT_NE(cache.tadForDimensions(kColumnMajor, {0}).primaryOffsets(), offsets);
}

TEST(ConstantTadHelper, DropsTheLeastRecentlyUsedPackWhichStaysValid) {
  ConstantTadHelper cache(2);
  const TadPack first = rowsOf(cache, 2);
  const TadPack second = rowsOf(cache, 3);
  rowsOf(cache, 2);
  rowsOf(cache, 4);
  EXPECT_EQ(cache.totalCachedEntries(), 2);
  EXPECT_EQ(rowsOf(cache, 2).primaryOffsets(), first.primaryOffsets());
  EXPECT_NE(rowsOf(cache, 3).primaryOffsets(), second.primaryOffsets());
  EXPECT_EQ(offsetsOf(second), (Longs{0, 3, 6}));
}

TEST(ConstantTadHelper, StaysWithinItsBytesAndAnOversizedPackEvictsNothing) {
  ConstantTadHelper cache(1000, 2000);
  for (LongType rows = 50; rows < 100; ++rows) {
    rowsOf(cache, rows);
    ASSERT_LE(cache.totalCachedBytes(), 2000);
  }
  EXPECT_EQ(cache.totalCachedBytes(), (98 + 6 + 99 + 6) * sizeof(LongType));
  EXPECT_EQ(rowsOf(cache, 1000).numberOfTads(), 1000);
  EXPECT_EQ(cache.totalCachedEntries(), 2);
}

TEST(ConstantTadHelper, ServesManyThreadsWhileItEvicts) {
  ConstantTadHelper cache(4);
  std::vector<std::jthread> threads;
  for (int thread = 1; thread <= 8; ++thread) {
    threads.emplace_back([&cache, thread] {
      for (int i = 0; i < 500; ++i) {
        const LongType rows = 1 + i * thread % 11;
        ASSERT_EQ(offsetsOf(rowsOf(cache, rows)).back(), 3 * (rows - 1));
      }
    });
  }
  threads.clear();
  EXPECT_EQ(cache.totalCachedEntries(), 4);
}

using TadPackGpu = OnGpu;

TEST_F(TadPackGpu, CopiesItsBuffersOnceAndSharesThem) {
  const TadPack pack(kColumnMajor, {1});
  EXPECT_EQ(NDArray::wrapDevice(pack.specialShapeInfo(), 6).toVector<LongType>(), wordsOf(pack));
  EXPECT_EQ(NDArray::wrapDevice(pack.specialOffsets(), 8).toVector<LongType>(), offsetsOf(pack));
  EXPECT_EQ(TadPack(pack).specialOffsets(), pack.specialOffsets());
}

}  // namespace
}  // namespace tadpole::test
