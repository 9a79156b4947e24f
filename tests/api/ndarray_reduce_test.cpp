// NDArray's reductions reach the right op with the right options. The op suite checks the arithmetic.
#include <cmath>

#include "fixture.h"

namespace tadpole::test {
namespace {

namespace ops = sd::reduce;
using sd::Axes;
using sd::ReduceOptions;

TADPOLE_ON_EACH_SIDE(NDArrayReductions);

NDArray matrix() { return NDArray::from<float>({2, 4}, {3, -4, 1, 2, 0, 6, -2, -2}); }

using ShortCall = NDArray (NDArray::*)(const Axes&, const ReduceOptions&) const;

void expectRows(const NDArray& x, const std::vector<std::pair<ShortCall, Reals>>& examples) {
  for (size_t i = 0; i < examples.size(); ++i) {
    EXPECT_TRUE(holds((x.*examples[i].first)({1}, {}), {x.sizeAt(0)}, examples[i].second)) << "example " << i;
  }
}

TEST_P(NDArrayReductions, EachShortCallRunsItsOp) {
  expectRows(here(matrix()), {{&NDArray::argMax, {0, 1}},
                              {&NDArray::argMin, {1, 2}},
                              {&NDArray::argAMax, {1, 1}},
                              {&NDArray::argAMin, {2, 0}},
                              {&NDArray::sum, {2, 2}},
                              {&NDArray::max, {3, 6}},
                              {&NDArray::min, {-4, -2}},
                              {&NDArray::prod, {-24, 0}},
                              {&NDArray::asum, {10, 10}},
                              {&NDArray::amax, {4, 6}},
                              {&NDArray::amin, {1, 0}},
                              {&NDArray::mean, {0.5, 0.5}},
                              {&NDArray::amean, {2.5, 2.5}},
                              {&NDArray::norm1, {10, 10}},
                              {&NDArray::norm2, {std::sqrt(30), std::sqrt(44)}},
                              {&NDArray::normFrobenius, {std::sqrt(30), std::sqrt(44)}},
                              {&NDArray::normMax, {4, 6}},
                              {&NDArray::squaredNorm, {30, 44}},
                              {&NDArray::countNonZero, {4, 3}},
                              {&NDArray::countZero, {0, 1}},
                              {&NDArray::variance, {29 / 3.0, 43 / 3.0}},
                              {&NDArray::stddev, {std::sqrt(29 / 3.0), std::sqrt(43 / 3.0)}}});
  expectRows(here(NDArray::from<double>({1, 2}, {0.5, 0.5})), {{&NDArray::entropy, {std::log(2)}},
                                                               {&NDArray::logEntropy, {std::log(std::log(2))}},
                                                               {&NDArray::shannonEntropy, {1}},
                                                               {&NDArray::logSumExp, {0.5 + std::log(2)}}});
  expectRows(here(NDArray::from<float>({4, 2}, {0, 0, 0, -1, NAN, 1, INFINITY, 1})),
             {{&NDArray::any, {0, 1, 1, 1}},
              {&NDArray::all, {0, 0, 1, 1}},
              {&NDArray::allFinite, {1, 1, 0, 0}},
              {&NDArray::anyInfOrNan, {0, 0, 1, 1}},
              {&NDArray::anyNan, {0, 0, 1, 0}},
              {&NDArray::anyInf, {0, 0, 0, 1}},
              {&NDArray::anyPositive, {0, 0, 1, 1}},
              {&NDArray::anyNegative, {0, 1, 0, 0}}});
}

TEST_P(NDArrayReductions, ParametersReachTheirOps) {
  const NDArray x = here(matrix());
  EXPECT_TRUE(holds(x.normP(3, {1}), {2}, {std::cbrt(100), std::cbrt(232)}));
  EXPECT_TRUE(holds(x.countIf({Match::Greater, 1.5}, {1}), {2}, {2, 1}));
  EXPECT_TRUE(holds(x.countIf({Match::Near, 2, 1}), {}, {3}));
  EXPECT_TRUE(holds(x.firstIndex({Match::Equal, -2}, {1}), {2}, {-1, 2}));
  EXPECT_TRUE(holds(x.lastIndex({Match::Less}, {1}), {2}, {1, 3}));
  constexpr LongType kOdd = (1LL << 53) + 1;
  EXPECT_TRUE(holds(here(NDArray::from({kOdd - 1, kOdd})).firstIndex({Match::Equal, kOdd}), {}, {1}));
}

TEST_P(NDArrayReductions, EachPairCallRunsItsOp) {
  const NDArray x = here(NDArray::from<double>({2, 2}, {3, 4, 4, 0}));
  const NDArray y = here(NDArray::from<double>({4, 3}));
  EXPECT_TRUE(holds(x.dot(x), {}, {41}));
  EXPECT_TRUE(holds(x.dot(y, {1}), {2}, {24, 16}));
  EXPECT_TRUE(holds(y.dot(x, {0}, {.keepDims = true}), {1, 2}, {24, 16}));
  EXPECT_TRUE(holds(x.manhattanDistance(y, {1}), {2}, {2, 3}));
  EXPECT_TRUE(holds(x.euclideanDistance(y, {1}), {2}, {std::sqrt(2), 3}));
  EXPECT_TRUE(holds(x.cosineSimilarity(y, {1}), {2}, {0.96, 0.8}));
  EXPECT_TRUE(holds(x.cosineDistance(y, {1}), {2}, {0.04, 0.2}));
  EXPECT_TRUE(holds(x.jaccardDistance(y, {1}), {2}, {0.25, 3 / 7.0}));
  EXPECT_TRUE(holds(x.hammingDistance(y, {1}), {2}, {1, 0.5}));
  EXPECT_TRUE(holds(x.countUnequal(y, 0.5, {1}), {2}, {0, 1}));
  EXPECT_TRUE(holds(x.allPairs(sd::reduce3::Dot, here(iota({3, 2}, sd::DOUBLE)), {1}), {2, 3}, {4, 18, 32, 0, 8, 16}));
}

TEST_P(NDArrayReductions, BracedZeroIsAnAxisAndEmptyBracesAreTheWholeArray) {
  const NDArray x = here(iota({2, 2}));
  const Longs axes{0};
  for (const NDArray& sums : {x.sum({0}), x.sum(0), x.sum(axes), x.sum(&axes), x.sum(std::vector<int>{-2}),
                              x.reduceAlongDimension(ops::Sum, {0}), x.reduceAlongDimension(ops::Sum, {0}, false)}) {
    EXPECT_TRUE(holds(sums, {2}, {2, 4}));
  }
  for (const NDArray& total : {x.sum(), x.sum({}), x.sum({0, 1}), x.reduceAlongDimension(ops::Sum, {})}) {
    EXPECT_TRUE(holds(total, {}, {6}));
  }
  EXPECT_TRUE(holds(x.applyIndexReduce(sd::indexreduce::IndexMax, {0}, nullptr), {2}, {1, 1}));
  EXPECT_TRUE(holds(x.applyReduce3(sd::reduce3::Dot, x, {0}), {2}, {4, 10}));
  EXPECT_TRUE(holds(x.applyReduce3(sd::reduce3::Dot, x, 0), {2}, {4, 10}));
  EXPECT_TRUE(holds(x.applyReduce3(sd::reduce3::Dot, x, {}), {}, {14}));
  EXPECT_TRUE(holds(x.applyReduce3(sd::reduce3::Dot, x, nullptr), {}, {14}));
}

TEST_P(NDArrayReductions, OptionsShapeTheResult) {
  const NDArray x = here(iota({2, 3, 4}, sd::INT8));
  EXPECT_TRUE(holds(x.sum({0, 2}, {.keepDims = true, .threads = 1}), {1, 3, 1}, {60, 92, 124}));
  EXPECT_TRUE(holds(x.sum({}, {.keepDims = true}), {1, 1, 1}, {276}));
  EXPECT_TRUE(holds(x.sum({}, {.type = sd::INT8}), {}, {276 - 256}));
  EXPECT_EQ(x.argMax({}, {.type = sd::INT32}).dataType(), sd::INT32);
  EXPECT_EQ(x.mean().dataType(), sd::DOUBLE);
  EXPECT_EQ(x.mean().device(), GetParam());
  EXPECT_TRUE(holds(x(0, 0).variance({}, {.biasCorrected = false}), {}, {1.25}));
  const NDArray withNan = here(NDArray::from<float>({4, NAN, 9}));
  EXPECT_TRUE(holds(withNan.argMax(), {}, {1}));
  EXPECT_TRUE(holds(withNan.argMax({}, {.skipNan = true}), {}, {2}));
  EXPECT_TRUE(holds(here(NDArray::empty({0, 2})).prod({0}), {2}, {1, 1}));
}

TEST_P(NDArrayReductions, ASuppliedOutputMayBeAViewAndIsReturned) {
  const NDArray buffer = filled({3}, -1, sd::DOUBLE);
  const NDArray out = buffer(Slice{.step = -2});
  EXPECT_EQ(here(matrix()).max({1}, {.out = &out}).data<double>(), out.data<double>());
  EXPECT_TRUE(holds(buffer, {3}, {6, -1, 3}));
}

TEST_P(NDArrayReductions, BadCallsAreRefusedAndWriteNothing) {
  const NDArray x = here(matrix());
  const NDArray out = filled({2}, -1);
  EXPECT_TRUE(refuses("-3", [&] { x.sum({-3}); }));
  EXPECT_TRUE(refuses("[4]", [&] { x.sum({0}, {.out = &out}); }));
  EXPECT_TRUE(refuses("float32", [&] { x.argMax({1}, {.out = &out}); }));
  EXPECT_TRUE(refuses("options ask for float64", [&] { x.sum({1}, {.type = sd::DOUBLE, .out = &out}); }));
  EXPECT_TRUE(refuses("sum has one result", [&] { x.sum({1}, {.out = &out, .secondOut = &out}); }));
  EXPECT_TRUE(refuses("float64", [&] { x.dot(x.cast(sd::DOUBLE), {1}, {.out = &out}); }));
  EXPECT_TRUE(refuses("overlap", [&] { x.meanAndVariance({1}, {.out = &out, .secondOut = &out}); }));
  EXPECT_TRUE(refuses("99", [&] { x.apply(static_cast<ops::SameOps>(99)); }));
  EXPECT_TRUE(holds(out, {2}, {-1, -1}));
}

TEST_P(NDArrayReductions, OnePassGivesTwoResults) {
  const NDArray x = here(matrix());
  const auto expect = [](const sd::Extreme& found, const Reals& values, const Reals& indices) {
    EXPECT_TRUE(holds(found.values, {2}, values));
    EXPECT_TRUE(holds(found.indices, {2}, indices));
  };
  expect(x.maxWithIndex({1}), {3, 6}, {0, 1});
  expect(x.minWithIndex({1}), {-4, -2}, {1, 2});
  expect(x.amaxWithIndex({1}), {4, 6}, {1, 1});
  expect(x.aminWithIndex({1}), {1, 0}, {2, 0});

  const NDArray values = filled({2}, -1);
  const NDArray indices = filled({2}, -1, sd::INT32);
  x.maxWithIndex({1}, {.out = &values, .secondOut = &indices});
  expect({values, indices}, {3, 6}, {0, 1});

  const auto [mean, variance] = x.meanAndVariance({1}, {.keepDims = true, .biasCorrected = false, .type = sd::DOUBLE});
  EXPECT_TRUE(holds(mean, {2, 1}, {0.5, 0.5}));
  EXPECT_TRUE(holds(variance, {2, 1}, {7.25, 10.75}));
  EXPECT_EQ(mean.dataType(), sd::DOUBLE);
  EXPECT_EQ(variance.dataType(), sd::DOUBLE);
}

TEST_P(NDArrayReductions, Libnd4jsReduceCallsTakeTypedExtraParams) {
  const NDArray x = here(matrix());
  EXPECT_TRUE(holds(x.sumNumber(), {}, {4}));
  EXPECT_TRUE(holds(x.meanNumber(), {}, {0.5}));
  EXPECT_TRUE(holds(x.reduceNumber(ops::All), {}, {0}));
  const float condition[] = {1.5, 0, 3};
  EXPECT_TRUE(holds(x.reduceNumber(ops::MatchCondition, condition), {}, {3}));
  const double power = 3;
  NDArray scalar = filled({}, 0, sd::DOUBLE);
  x.reduceNumber(ops::NormP, scalar, &power);
  EXPECT_TRUE(holds(scalar, {}, {std::cbrt(332)}));

  EXPECT_TRUE(holds(x.reduceAlongDimension(ops::CountZero, {1}, true), {2, 1}, {0, 1}));
  NDArray rows = filled({2}, 0);
  x.reduceAlongDimension(ops::NormMax, rows, {1});
  EXPECT_TRUE(holds(rows, {2}, {4, 6}));

  EXPECT_TRUE(holds(x.varianceNumber(sd::variance::SummaryStatsVariance), {}, {72 / 7.0}));
  EXPECT_TRUE(holds(x.varianceNumber(sd::variance::SummaryStatsStandardDeviation, false), {}, {3}));
  EXPECT_TRUE(holds(x.varianceAlongDimension(sd::variance::SummaryStatsVariance, false, {1}), {2}, {7.25, 10.75}));
  x.varianceAlongDimension(sd::variance::SummaryStatsVariance, rows, true, {1});
  EXPECT_TRUE(holds(rows, {2}, {29 / 3.0, 43 / 3.0}));
}

TEST_P(NDArrayReductions, Libnd4jsIndexAndPairCallsTakeExtraArguments) {
  const NDArray x = here(matrix());
  const sd::ExtraArguments negative{0, 0, 2};
  EXPECT_TRUE(holds(x.indexReduceNumber(sd::indexreduce::IndexMax), {}, {5}));
  EXPECT_TRUE(holds(x.indexReduceNumber(sd::indexreduce::LastIndex, &negative), {}, {7}));
  NDArray indices = filled({2}, 0, sd::INT64);
  x.applyIndexReduce(sd::indexreduce::FirstIndex, indices, {1}, &negative);
  EXPECT_TRUE(holds(indices, {2}, {1, 2}));

  const NDArray a = here(NDArray::from<float>({2, 1}, {0, 0.25}));
  const NDArray zeros = filled({2, 1}, 0);
  const sd::ExtraArguments loose(Reals{0, 0, 0.5});
  EXPECT_TRUE(holds(a.applyReduce3(sd::reduce3::EqualsWithEps, zeros), {}, {1}));
  EXPECT_TRUE(holds(a.applyReduce3(sd::reduce3::EqualsWithEps, zeros, &loose), {}, {0}));
  EXPECT_TRUE(holds(a.applyAllReduce3(sd::reduce3::EqualsWithEps, zeros, {1}), {2, 2}, {0, 0, 1, 1}));
  EXPECT_TRUE(holds(a.applyAllReduce3(sd::reduce3::EqualsWithEps, zeros, {1}, &loose), {2, 2}, {0, 0, 0, 0}));
  const sd::ExtraArguments tooFew{0.5};
  EXPECT_TRUE(refuses("takes 3 extra arguments", [&] { a.applyReduce3(sd::reduce3::EqualsWithEps, a, &tooFew); }));

  EXPECT_FALSE(a.equalsTo(zeros));
  EXPECT_TRUE(a.equalsTo(zeros, 0.5));
  EXPECT_FALSE(a.equalsTo(a.transpose()));
  EXPECT_FALSE(a.equalsTo(a.cast(sd::DOUBLE)));
}

using NDArrayReductionsGpu = OnGpu;

TEST_F(NDArrayReductionsGpu, OperandsOnDifferentDevicesAreRefused) {
  const NDArray onHost = iota({2});
  const NDArray onDevice = onHost.to(0);
  const NDArray out = NDArray::zeros({});
  EXPECT_TRUE(refuses("y is on GPU 0, but x is on the host", [&] { onHost.dot(onDevice); }));
  EXPECT_TRUE(refuses("out is on the host, but x is on GPU 0", [&] { onDevice.sum({}, {.out = &out}); }));
}

TEST_F(NDArrayReductionsGpu, ReadingWaitsForWorkOnANonBlockingStream) {
  const NDArray ones = NDArray::full({1}, 1, sd::UINT8, 0).broadcastTo({1LL << 30});
  const NDArray out = NDArray::zeros({}, sd::UINT64, 0);
  EXPECT_EQ(ones.sum({}, {.out = &out, .stream = stream()}).item<LongType>(), 1LL << 30);
  out.fill(0);
  EXPECT_EQ(ones.sum({}, {.out = &out, .stream = stream()}).toVector<LongType>(stream()), Longs{1LL << 30});
}

TEST_F(NDArrayReductionsGpu, CallsWithSuppliedOutputsAreCaptured) {
  const NDArray x = NDArray::full({1 << 20}, 1, sd::FLOAT32, 0);
  const NDArray values = NDArray::zeros({2}, sd::FLOAT32, 0);
  const NDArray index = NDArray::zeros({}, sd::INT64, 0);
  const auto replay = capture([&] {
    const NDArray sum = values[0];
    const NDArray max = values[1];
    x.sum({}, {.out = &sum, .stream = stream()});
    x.maxWithIndex({}, {.out = &max, .secondOut = &index, .stream = stream()});
  });
  EXPECT_TRUE(holds(values, {2}, {0, 0}));
  for (const int spike : {2, 3}) {
    x.p(777, spike);
    replay();
    EXPECT_EQ(values.toVector<int>(), (std::vector<int>{(1 << 20) + spike - 1, spike}));
    EXPECT_EQ(index.item<int>(), 777);
  }
}

}  // namespace
}  // namespace tadpole::test
