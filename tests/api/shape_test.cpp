// shapeInfo, word for word as libnd4j has it.
#include <helpers/shape.h>

#include "fixture.h"

namespace tadpole::test {
namespace {

Longs view(DataType type, const Longs& extents, const Longs& strides, char order = 'c') {
  return shape::makeShapeInfo(type, extents, strides, order);
}

Longs dense(DataType type, const Longs& extents, char order = 'c') {
  return shape::makeDenseShapeInfo(type, extents, order);
}

TEST(ShapeInfo, DenseArraysHaveLibnd4jsWords) {
  EXPECT_EQ(dense(sd::FLOAT32, {2, 3}), (Longs{2, 2, 3, 3, 1, 8192, 1, 99}));
  EXPECT_EQ(dense(sd::DOUBLE, {2, 3}, 'f'), (Longs{2, 2, 3, 1, 2, 16384, 1, 102}));
  EXPECT_EQ(dense(sd::BFLOAT16, {4}), (Longs{1, 4, 1, 2048, 1, 99}));
  EXPECT_EQ(dense(sd::INT64, {}), (Longs{0, 0, 1, 262144, 1, 99}));
  EXPECT_EQ(dense(sd::FLOAT32, {1, 5}), (Longs{2, 1, 5, 5, 1, 8192, 1, 99}));
}

TEST(ShapeInfo, AnEmptyArrayHasTheFlagAndZeroStrides) {
  EXPECT_THAT(dense(sd::FLOAT32, {0, 3}), testing::ElementsAre(2, 0, 3, 0, 0, 8200, testing::_, 99));
}

TEST(ShapeInfo, EachTypeHasLibnd4jsOptionsWord) {
  const std::vector<std::pair<DataType, LongType>> words = {
      {sd::BOOL, 524288},    {sd::HALF, 4096},      {sd::FLOAT32, 8192}, {sd::DOUBLE, 16384},  {sd::INT8, 32768},
      {sd::INT16, 65536},    {sd::INT32, 131072},   {sd::INT64, 262144}, {sd::UINT8, 8421376}, {sd::UINT16, 8454144},
      {sd::UINT32, 8519680}, {sd::UINT64, 8650752}, {sd::BFLOAT16, 2048}};
  for (const auto& [type, word] : words) {
    const Longs shapeInfo = dense(type, {2});
    EXPECT_EQ(shape::extra(shapeInfo.data()), word);
    EXPECT_EQ(shape::dataType(shapeInfo.data()), type);
  }
}

TEST(ShapeInfo, StridesDecideTheElementWiseStrideAndTheOrder) {
  EXPECT_EQ(view(sd::UINT8, {3, 2}, {5, 2}), (Longs{2, 3, 2, 5, 2, 8421376, 0, 99}));
  EXPECT_EQ(view(sd::FLOAT32, {2, 3}, {12, 4}, 'f'), (Longs{2, 2, 3, 12, 4, 8192, 4, 99}));
  EXPECT_EQ(view(sd::FLOAT32, {3, 4}, {2, 6}), (Longs{2, 3, 4, 2, 6, 8192, 2, 102}));
  EXPECT_EQ(view(sd::FLOAT32, {1, 3}, {7, 2}, 'f'), (Longs{2, 1, 3, 7, 2, 8192, 2, 102}));
}

TEST(ShapeInfo, BothFormsOfRankZeroAreRead) {
  for (const Longs& scalar : {Longs{0, 262144, 1, 99}, Longs{0, 0, 1, 262144, 1, 99}}) {
    EXPECT_EQ(shape::shapeInfoLength(scalar.data()), std::ssize(scalar));
    EXPECT_EQ(shape::dataType(scalar.data()), sd::INT64);
    EXPECT_EQ(shape::length(scalar.data()), 1);
  }
  for (const Longs& empty : {Longs{0, 8200, 1, 99}, Longs{0, 0, 1, 8200, 1, 99}}) {
    EXPECT_EQ(shape::dataType(empty.data()), sd::FLOAT32);
    EXPECT_TRUE(shape::isEmpty(empty.data()));
  }
}

TEST(ShapeInfo, TheViewFlagDoesNotChangeTheType) {
  const Longs flagged{2, 3, 2, 5, 2, 41975808, 0, 99};
  EXPECT_EQ(shape::dataType(flagged.data()), sd::UINT8);
}

TEST(ShapeInfo, APositionIsRowMajorInEitherOrder) {
  const Longs columnMajor = dense(sd::FLOAT32, {2, 3}, 'f');
  Longs offsets;
  for (LongType i = 0; i < 6; ++i) offsets.push_back(shape::getIndexOffset(i, columnMajor.data()));
  EXPECT_EQ(offsets, (Longs{0, 2, 4, 1, 3, 5}));
}

TEST(ShapeInfo, BadArgumentsAreRefused) {
  EXPECT_TRUE(refuses("-3", [] { dense(sd::FLOAT32, {2, -3}); }));
  EXPECT_TRUE(refuses("33", [] { dense(sd::FLOAT32, Longs(33, 1)); }));
  EXPECT_TRUE(refuses("type", [] { dense(sd::INHERIT, {2}); }));
  EXPECT_TRUE(refuses("order", [] { dense(sd::FLOAT32, {2}, 'x'); }));
  EXPECT_TRUE(refuses("stride", [] { view(sd::FLOAT32, {2, 3}, {1}); }));
}

}  // namespace
}  // namespace tadpole::test
