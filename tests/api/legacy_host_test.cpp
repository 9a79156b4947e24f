// The host members of libnd4j's classes, and the conventions of their arguments.
#include <loops/indexreduce.h>
#include <loops/reduce3.h>
#include <loops/reduce_bool.h>
#include <loops/reduce_float.h>
#include <loops/reduce_long.h>
#include <loops/reduce_same.h>
#include <loops/summarystatsreduce.h>

#include "legacy_example.h"

namespace tadpole::test {
namespace {

using functions::indexreduce::IndexReduce;
using sd::TadPack;
using Index = IndexReduce<float, LongType>;
using Same = functions::reduce::ReduceSameFunction<float>;
using Pair = functions::reduce3::Reduce3<float, double>;
using Stats = functions::summarystats::SummaryStatsReduce<float, double>;

TEST(IndexReduce, RunsEveryOpcode) {
  for (auto& e : examplesOf<int32_t>(Family::IndexReduce)) {
    using Narrow = IndexReduce<float, int32_t>;
    e.expectReturned(Narrow::execScalar(e.opNum, e.x.buffer(), e.x.shapeInfo(), e.extraParams()));
    const TadPack pack(e.x.shapeInfo(), e.dims);
    const auto exec = [&](LongType* dims, const LongType* tad, const LongType* offsets) {
      return [=, &e](void* z, const LongType* zInfo) {
        Narrow::exec(e.opNum, e.x.buffer(), e.x.shapeInfo(), e.extraParams(), z, zInfo, dims, 2, tad, offsets);
      };
    };
    e.expectAlong(exec(e.dims.data(), nullptr, nullptr));
    e.expectAlong(exec(e.dims.data(), pack.primaryShapeInfo(), pack.primaryOffsets()));
    e.expectAlong(exec(nullptr, pack.primaryShapeInfo(), pack.primaryOffsets()));
    e.expectWhole(exec(e.dims.data(), pack.primaryShapeInfo(), pack.primaryOffsets()));
  }
}

TEST(IndexReduce, CountsPositionsRowByRow) {
  const NDArray x = NDArray::from<float>({2, 3}, {1, 9, 3, 4, 5, 6}, 'f');
  using Max = simdOps::IndexMax<float, LongType>;
  EXPECT_EQ(Index::execScalar<Max>(x.buffer(), x.shapeInfo(), nullptr), 1);
  EXPECT_EQ(Index::execScalar<Max>(x.buffer(), x.transpose().shapeInfo(), nullptr), 2);

  const NDArray cube = NDArray::zeros({2, 3, 4});
  cube(1, Slice{}, 2).fill(1);
  const NDArray z = NDArray::full({6}, -1, sd::INT64);
  LongType dims[] = {2, 0};
  Index::exec<Max>(cube.buffer(), cube.shapeInfo(), nullptr, z.buffer(), z(Slice{.step = 2}).shapeInfo(), dims, 2,
                   nullptr, nullptr);
  EXPECT_TRUE(holds(z, {6}, {6, -1, 6, -1, 6, -1}));
}

TEST(IndexReduce, ReadsItsConditionAsXsType) {
  const NDArray x = NDArray::from<int64_t>({1LL << 53, (1LL << 53) + 1});
  int64_t equalsSecond[] = {(1LL << 53) + 1, 0, 10};
  EXPECT_EQ((IndexReduce<int64_t, int32_t>::execScalar(4, x.buffer(), x.shapeInfo(), equalsSecond)), 1);
}

TEST(IndexReduce, RefusesWhatItWouldMisread) {
  const NDArray x = iota({4, 4});
  const NDArray z = NDArray::full({4}, -1, sd::INT64);
  const TadPack rows(x.shapeInfo(), {1});
  const LongType reversed[] = {12, 8, 4, 0};
  LongType axes[] = {0, 1};
  const auto exec = [&](LongType* dims, LongType count, const LongType* tad, const LongType* offsets) {
    Index::exec(0, x.buffer(), x.shapeInfo(), nullptr, z.buffer(), z.shapeInfo(), dims, count, tad, offsets);
  };
  EXPECT_TRUE(
      refuses("the TADs of x along [0]", [&] { exec(axes, 1, rows.primaryShapeInfo(), rows.primaryOffsets()); }));
  EXPECT_TRUE(refuses("tadOffsets[0] is 12", [&] { exec(axes + 1, 1, rows.primaryShapeInfo(), reversed); }));
  EXPECT_TRUE(refuses("no axes of x", [&] { exec(nullptr, 0, iota({3}).shapeInfo(), reversed); }));
  EXPECT_TRUE(refuses("dimensionLength is -1", [&] { exec(axes, -1, nullptr, nullptr); }));
  EXPECT_TRUE(refuses("[4]", [&] { exec(nullptr, 0, nullptr, nullptr); }));
  EXPECT_TRUE(refuses("z has type int64, but the class's template takes int32", [&] {
    IndexReduce<float, int32_t>::exec(0, x.buffer(), x.shapeInfo(), nullptr, z.buffer(), z.shapeInfo(), axes, 1,
                                      nullptr, nullptr);
  }));
  EXPECT_TRUE(holds(z, {4}, {-1, -1, -1, -1}));
  EXPECT_TRUE(
      refuses("x has type float32", [&] { IndexReduce<int, int>::execScalar(0, x.buffer(), x.shapeInfo(), nullptr); }));
  EXPECT_TRUE(refuses("6", [&] { Index::execScalar(6, x.buffer(), x.shapeInfo(), nullptr); }));
  EXPECT_TRUE(refuses("null", [&] { Index::execScalar(0, x.buffer(), nullptr, nullptr); }));
  EXPECT_TRUE(refuses("first_index", [&] { Index::execScalar(4, x.buffer(), x.shapeInfo(), nullptr); }));
}

template <class Function, class Z, class FirstOp>
void expectFamily(Family family) {
  for (auto& e : examplesOf<Z>(family)) {
    const void* x = e.x.buffer();
    const LongType* xInfo = e.x.shapeInfo();
    void* extra = e.extraParams();
    const LongType* dims = e.permutation.data();
    e.expectReturned(Function::execScalar(e.opNum, x, xInfo, extra));
    e.expectWhole([&](void* z, auto* zInfo) { Function::execScalar(e.opNum, x, xInfo, extra, z, zInfo); });
    e.expectWhole([&](void* z, auto* zInfo) { Function::exec(e.opNum, nullptr, x, xInfo, extra, z, zInfo, nullptr); });
    e.expectAlong([&](void* z, auto* zInfo) { Function::exec(e.opNum, nullptr, x, xInfo, extra, z, zInfo, dims); });
    if (e.opNum != 0) continue;
    e.expectReturned(Function::template execScalar<FirstOp>(x, xInfo, extra));
    e.expectReturned(Function::template execScalar<FirstOp>(x, 1, 24, extra));
    e.expectWhole([&](void* z, auto* zInfo) { Function::template execScalar<FirstOp>(x, xInfo, extra, z, zInfo); });
    e.expectWhole([&](void* z, auto* zInfo) { Function::template exec<FirstOp>(x, xInfo, extra, z, zInfo); });
    e.expectAlong(
        [&](void* z, auto* zInfo) { Function::template exec<FirstOp>(nullptr, x, xInfo, extra, z, zInfo, dims); });
  }
}

TEST(ReduceFunctions, RunEveryOpcode) {
  using namespace functions::reduce;
  expectFamily<Same, float, simdOps::Sum<float>>(Family::ReduceSame);
  expectFamily<ReduceFloatFunction<float, double>, double, simdOps::Mean<float, double>>(Family::ReduceFloat);
  expectFamily<ReduceBoolFunction<float, bool>, bool, simdOps::Any<float, bool>>(Family::ReduceBool);
  expectFamily<ReduceLongFunction<float, LongType>, LongType, simdOps::CountNonZero<float, LongType>>(
      Family::ReduceLong);
}

TEST(ReduceFunctions, TakeAStrideAndALength) {
  const float x[] = {1, 10, 2, 20, 4};
  EXPECT_EQ(Same::execScalar<simdOps::Sum<float>>(x, 2, 3, nullptr), 7);
  EXPECT_EQ(Same::execScalar<simdOps::Prod<float>>(nullptr, 1, 0, nullptr), 1);
}

TEST(ReduceFunctions, SplitThePermutationWhereZsAxesEnd) {
  const auto sum = [](const NDArray& x, const sd::Shape& shape, const Longs& permutation) {
    NDArray z = NDArray::full(shape, -1);
    Same::exec(0, nullptr, x.buffer(), x.shapeInfo(), nullptr, z.buffer(), z.shapeInfo(), permutation.data());
    return z;
  };
  EXPECT_TRUE(holds(sum(iota({2, 2, 2, 3}), {2, 3}, {1, 3, 0, 2}), {2, 3}, {30, 34, 38, 54, 58, 62}));
  EXPECT_TRUE(holds(sum(iota({2, 2, 2, 3}), {3, 2}, {3, 1, 2, 0}), {3, 2}, {30, 54, 34, 58, 38, 62}));
  EXPECT_TRUE(holds(sum(iota({2, 3}), {1, 3}, {1, 0}), {1, 3}, {3, 5, 7}));
  EXPECT_TRUE(holds(sum(iota({2, 1}), {2}, {0, 1}), {2}, {0, 1}));
  EXPECT_TRUE(holds(sum(iota({2, 2}), {2, 2}, {1, 0}), {2, 2}, {0, 2, 1, 3}));
  EXPECT_TRUE(holds(sum(iota({0, 2}), {2}, {1, 0}), {2}, {0, 0}));
  EXPECT_TRUE(holds(sum(iota({0, 2}), {0}, {0, 1}), {0}, {}));
  EXPECT_TRUE(refuses("no permutation", [&] { sum(iota({2, 3}), {3}, {1, 1}); }));
  EXPECT_TRUE(refuses("no permutation", [&] { sum(iota({2, 3}), {3}, {}); }));
  EXPECT_TRUE(refuses("[3]", [&] { sum(iota({2, 3}), {3}, {0, 1}); }));
}

TEST(Reduce3, RunsEveryOpcode) {
  for (auto& e : examplesOf<double>(Family::Reduce3)) {
    const void* x = e.x.buffer();
    const void* y = e.y.buffer();
    const LongType* xInfo = e.x.shapeInfo();
    const LongType* yInfo = e.y.shapeInfo();
    void* extra = e.extraParams();
    const TadPack xPack(xInfo, e.dims);
    const TadPack yPack(yInfo, e.dims);
    e.expectWhole([&](void* z, auto* zInfo) { Pair::execScalar(e.opNum, x, xInfo, extra, y, yInfo, z, zInfo); });
    e.expectAlong([&](void* z, auto* zInfo) {
      Pair::exec(e.opNum, x, xInfo, extra, y, yInfo, z, zInfo, e.dims.data(), 2, 0, 3);
    });
    e.expectAlong([&](void* z, auto* zInfo) {
      Pair::exec(e.opNum, x, xInfo, extra, y, yInfo, z, zInfo, nullptr, 0, xPack.primaryShapeInfo(),
                 xPack.primaryOffsets(), 0, 3);
    });
    e.expectAllPairs([&](void* z, auto* zInfo) {
      Pair::execAll(e.opNum, x, xInfo, extra, y, yInfo, z, zInfo, e.dims.data(), 2, xPack.primaryShapeInfo(),
                    xPack.primaryOffsets(), yPack.primaryShapeInfo(), yPack.primaryOffsets(), 0, 3);
    });
  }
}

using Dot = simdOps::Dot<float, double>;

/// For every range of `tads` TADs, `run(z, start, stop)` writes that part of `expected` and nothing else.
void expectRanges(const NDArray& expected, LongType tads,
                  const std::function<void(const NDArray&, LongType, LongType)>& run) {
  const LongType width = expected.lengthOf() / tads;
  for (LongType start = 0; start <= tads; ++start) {
    for (LongType stop = start; stop <= tads; ++stop) {
      const NDArray z = NDArray::full(expected.shape(), -1, sd::DOUBLE, kHost, 'f');
      run(z, start, stop);
      Reals values = valuesOf(expected);
      std::fill(values.begin(), values.begin() + start * width, -1);
      std::fill(values.begin() + stop * width, values.end(), -1);
      ASSERT_TRUE(holds(z, expected.shape(), values)) << start << " to " << stop;
    }
  }
}

TEST(Reduce3, WritesOnlyItsRangeOfTads) {
  const NDArray whole = iota({2, 1, 5, 3, 2});
  const NDArray one = iota({5});
  LongType axis = 2;
  for (const auto& pair : {std::pair{whole, whole.dup('f')}, {whole, one}, {one, whole}}) {
    const NDArray& x = pair.first;
    const NDArray& y = pair.second;
    expectRanges(x.dot(y, axis, {.type = sd::DOUBLE}), 12, [&](const NDArray& z, LongType start, LongType stop) {
      Pair::exec<Dot>(x.buffer(), x.shapeInfo(), nullptr, y.buffer(), y.shapeInfo(), z.buffer(), z.shapeInfo(), &axis,
                      1, start, stop);
    });
  }
}

TEST(Reduce3, WritesOnlyItsRowsOfAllPairs) {
  const NDArray x = iota({2, 4, 3});
  LongType axis = 1;
  for (const NDArray& y : {iota({2, 4}).reshape({2, 4, 1}), iota({1, 4}), x}) {
    const NDArray expected = x.allPairs(sd::reduce3::Dot, y, axis, {.type = sd::DOUBLE});
    expectRanges(expected, 6, [&](const NDArray& z, LongType start, LongType stop) {
      Pair::execAll<Dot>(x.buffer(), x.shapeInfo(), nullptr, y.buffer(), y.shapeInfo(), z.buffer(), z.shapeInfo(),
                         &axis, 1, nullptr, nullptr, nullptr, nullptr, start, stop);
    });
  }
}

TEST(Reduce3, TakesThePackOfALongerY) {
  const NDArray x = iota({3});
  const NDArray y = iota({2, 3});
  const NDArray z = NDArray::zeros({2}, sd::DOUBLE);
  const TadPack rows(y.shapeInfo(), {1});
  Pair::exec<Dot>(x.buffer(), x.shapeInfo(), nullptr, y.buffer(), y.shapeInfo(), z.buffer(), z.shapeInfo(), nullptr, 0,
                  rows.primaryShapeInfo(), rows.primaryOffsets(), 0, 2);
  EXPECT_TRUE(holds(z, {2}, {5, 14}));
}

TEST(Reduce3, AnOutputThatOverlapsALaterPartOfTheRangeIsRefusedFirst) {
  const NDArray x = iota({2, 3, 4}).cast(sd::DOUBLE);
  const NDArray z = x.reshape({-1})(Slice{16, 22}).reshape({2, 3});
  const Reals before = valuesOf(x);
  LongType axis = 2;
  EXPECT_TRUE(refuses("overlaps", [&] {
    functions::reduce3::Reduce3<double, double>::exec(3, x.buffer(), x.shapeInfo(), nullptr, x.buffer(), x.shapeInfo(),
                                                      z.buffer(), z.shapeInfo(), &axis, 1, 1, 5);
  }));
  EXPECT_EQ(valuesOf(x), before);
}

TEST(Reduce3, ABadCallWritesNoPartOfItsRange) {
  const NDArray x = iota({3, 2});
  const NDArray z = NDArray::full({4}, -1, sd::DOUBLE);
  LongType axis = 1;
  const auto exec = [&](const NDArray& y, LongType outputs, LongType start, LongType stop) {
    Pair::exec<Dot>(x.buffer(), x.shapeInfo(), nullptr, y.buffer(), y.shapeInfo(), z.buffer(),
                    z(Slice{0, outputs}).shapeInfo(), &axis, 1, start, stop);
  };
  EXPECT_TRUE(refuses("within the 3 TADs", [&] { exec(x, 3, 1, 4); }));
  EXPECT_TRUE(refuses("within the 3 TADs", [&] { exec(x, 3, -1, 2); }));
  EXPECT_TRUE(refuses("within the 3 TADs", [&] { exec(x, 3, 2, 1); }));
  EXPECT_TRUE(refuses("[4]", [&] { exec(x, 4, 0, 2); }));
  EXPECT_TRUE(refuses("[2, 3]", [&] { exec(iota({2, 3}), 3, 0, 2); }));
  EXPECT_TRUE(refuses("y has type float64", [&] { exec(x.cast(sd::DOUBLE), 3, 0, 2); }));
  EXPECT_TRUE(holds(z, {4}, {-1, -1, -1, -1}));
}

TEST(SummaryStatsReduce, RunsEveryOpcode) {
  for (auto& e : examplesOf<double>(Family::SummaryStats)) {
    const void* x = e.x.buffer();
    const LongType* xInfo = e.x.shapeInfo();
    e.expectReturned(Stats::execScalar(e.opNum, false, x, xInfo, nullptr));
    e.expectWhole([&](void* z, auto* zInfo) { Stats::execScalar(e.opNum, false, x, xInfo, nullptr, z, zInfo); });
    e.expectAlong(
        [&](void* z, auto* zInfo) { Stats::exec(e.opNum, false, x, xInfo, nullptr, z, zInfo, e.dims.data(), 2); });
  }
}

TEST(SummaryStatsReduce, CorrectsForBiasOnRequest) {
  using Variance = simdOps::SummaryStatsVariance<float, double>;
  const NDArray x = iota({3});
  EXPECT_DOUBLE_EQ(Stats::execScalar<Variance>(true, x.buffer(), x.shapeInfo(), nullptr), 1);
  double z = 0;
  const LongType shortScalar[] = {0, 16384, 1, 99};
  Stats::execScalar<Variance>(true, x.buffer(), x.shapeInfo(), nullptr, &z, shortScalar);
  EXPECT_DOUBLE_EQ(z, 1);
}

}  // namespace
}  // namespace tadpole::test
