// Ragged reductions against the oracle, and against answers worked out by hand.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "ops/data.h"
#include "oracle/oracle.h"
#include "ragged/ragged_call.h"

namespace tadpole::test {
namespace {

using testing::ElementsAre;
using testing::IsNan;

const std::string kOps[] = {"sum", "mean", "prod", "min", "max", "argmin", "argmax"};
constexpr By kForms[] = {By::Offsets, By::SortedIds, By::UnsortedIds, By::Keys};

/// Lengths that add up to about `rows`, in stretches of one kind: empty, equal, tiny, power-law, or at a threshold.
Longs mixedLengths(int64_t rows, Random& random) {
  Longs lengths;
  for (int64_t left = rows; left > 0;) {
    const int64_t kind = random.between(0, 4);
    const int64_t equal = random.pick<int64_t>({1, 2, 7, 8, 16, 33, 64});
    for (int64_t count = kind == 4 ? 1 : random.pick<int64_t>({1, 3, 40, 1100}); count > 0 && left > 0; --count) {
      const int64_t choices[] = {0, equal, random.between(0, 3), static_cast<int64_t>(1 / (1 - random.fraction())),
                                 (int64_t{1} << random.between(4, 14)) + random.between(-1, 1)};
      left -= lengths.emplace_back(std::min(choices[kind], left));
    }
  }
  lengths.resize(lengths.size() + random.between(0, 2));
  return lengths;
}

/// Dense in either order, or with gaps and reversed axes.
Tensor laidOut(const Type& type, const Longs& extents, Random& random) {
  View view{extents, Longs(extents.size())};
  const int64_t kind = random.between(0, 4);
  int64_t span = 1;
  for (size_t i = 0; i < extents.size(); ++i) {
    const size_t axis = kind == 3 ? i : extents.size() - 1 - i;
    view.strides[axis] = kind == 4 ? span * random.pick<int64_t>({1, 2, -1}) : span;
    if (view.strides[axis] < 0) view.offset += span * std::max<int64_t>(extents[axis] - 1, 0);
    span = std::abs(view.strides[axis]) * std::max<int64_t>(extents[axis], 1);
  }
  Tensor tensor(type, view, span);
  tensor.fill({1, 0, 1});
  return tensor;
}

RaggedCall randomCall(const std::string& op, const Type& type, By by, const Longs& lengths, const Longs& columns,
                      Random& random) {
  Values list = listFor(by, lengths);
  int64_t rows = std::reduce(lengths.begin(), lengths.end());
  if (by == By::UnsortedIds) {
    for (int64_t i = 1; i < rows; ++i) std::swap(list[i], list[random.between(0, i)]);
  } else if (by == By::Offsets && random.oneIn(3)) {
    const int64_t skipped = random.between(1, 70);
    for (Real& offset : list) offset += skipped;
    rows += skipped + random.between(0, 70);
  }
  const auto shaped = [&](int64_t first) {
    Longs extents = columns;
    extents.insert(extents.begin(), first);
    return extents;
  };
  RaggedCall call{
      op,
      by,
      laidOut(type, shaped(rows), random),
      laidOut(by == By::Keys ? random.pick(kTypes) : random.pick({kInt32, kInt64}), {std::ssize(list)}, random),
      laidOut(random.pick(outputTypes(opNamed(op), type)), shaped(std::ssize(lengths)), random),
      random.oneIn(3)};
  const Longs positions = call.list.view.positions();
  for (size_t i = 0; i < list.size(); ++i) call.list.set(positions[i], list[i]);
  const Data data = op == "prod"      ? Data::Factors
                    : random.oneIn(4) ? random.pick(kExtremeData)
                                      : random.pick(kOrdinaryData);
  generate(call.x, data, 20, false, random);
  return call;
}

std::string toText(const RaggedCall& call) {
  return call.op + " in form " + std::to_string(static_cast<int>(call.by)) + "\nx " + test::toText(call.x) + "\nlist " +
         test::toText(call.list) + "\nz " + test::toText(call.z);
}

class Segments : public OnBackend {
 protected:
  static RaggedOutcome reduce(const std::string& op, By by, const Values& x, const Tensor& list, int64_t segments) {
    const Type type = op.starts_with("arg") ? kInt64 : kFloat32;
    RaggedOutcome outcome = run(context(), {op, by, vectorOf(kFloat32, x), list, filled(type, {segments}, 42)});
    EXPECT_EQ(outcome.error, "");
    return outcome;
  }

  /// Every op on every type, `rounds` times, in random forms and layouts.
  static void expectRandomCallsRight(uint64_t seed, int rounds, int64_t elements) {
    const std::vector<Longs> rowShapes = {{}, {}, {}, {}, {1}, {3}, {2, 3}, {8}, {17}, {3, 70}, {1030}};
    const std::vector<const char*> sets = instructionSets();
    Random random(seed);
    for (int round = 0; round < rounds; ++round) {
      for (const std::string& op : kOps) {
        for (const Type& type : kTypes) {
          const UsingInstructionSet forced(random.pick(sets));
          const Longs columns = random.pick(rowShapes);
          Longs lengths = mixedLengths(random.between(0, elements / product(columns)), random);
          lengths.resize(std::min<size_t>(lengths.size(), elements / product(columns)));
          const RaggedCall call = randomCall(op, type, random.pick(kForms), lengths, columns, random);
          ASSERT_EQ(faultIn(call, run(context(), call)), "")
              << instructionSet() << ", round " << round << ": " << toText(call);
        }
      }
    }
  }
};
TADPOLE_ON_BOTH_BACKENDS(Segments);

TEST_P(Segments, EveryOpTypeFormAndLayoutMatchesTheOracle) { expectRandomCallsRight(1, isGpu() ? 4 : 8, 30000); }

TEST_P(Segments, KernelSampleMatchesTheOracle) { expectRandomCallsRight(2, 1, 12000); }

TEST_P(Segments, SegmentsOfOneLengthMatchTheOracle) {
  Random random(6);
  for (const std::string& op : kOps) {
    for (const Type& type : kTypes) {
      for (const char* set : instructionSets()) {
        const UsingInstructionSet forced(set);
        const Longs lengths(random.pick<size_t>({15, 70, 1100}), random.pick<int64_t>({1, 2, 3, 8, 23, 39, 63}));
        const RaggedCall call = randomCall(op, type, random.pick(kForms), lengths, {random.between(1, 2)}, random);
        ASSERT_EQ(faultIn(call, run(context(), call)), "") << set << ": " << toText(call);
        if (isGpu()) break;
      }
    }
  }
}

TEST_P(Segments, LongSegmentsAmongShortOnesAreRightAndTheSameOnAnyThreads) {
  Random random(3);
  for (const Longs& columns : {Longs{}, Longs{9}}) {
    for (const By by : kForms) {
      const int64_t rows = 900000 / product(columns);
      Longs lengths = mixedLengths(rows / 4, random);
      lengths.insert(lengths.begin() + std::ssize(lengths) / 2, {rows / 2, 0, rows / 4});
      const RaggedCall call =
          randomCall(random.pick<std::string>({"sum", "mean", "argmax"}), kFloat32, by, lengths, columns, random);
      tadpole_context limited = context();
      limited.threads = 1;
      const RaggedOutcome first = run(limited, call);
      ASSERT_EQ(faultIn(call, first), "") << toText(call);
      for (const int threads : {2, 7}) {
        limited.threads = threads;
        const RaggedOutcome next = run(limited, call);
        EXPECT_EQ(difference(first, next), "") << threads << " threads: " << toText(call);
        EXPECT_EQ(first.uniqueKeys.bytes, next.uniqueKeys.bytes);
      }
    }
  }
}

TEST_P(Segments, AFewRowsOfManyColumnsAreRightAndTheSameOnAnyThreads) {
  Random random(7);
  for (const Longs& columns : {Longs{1 << 15}, Longs{11000, 3}}) {
    for (const By by : kForms) {
      RaggedCall call =
          randomCall(random.pick<std::string>({"mean", "argmin"}), kFloat32, by, {1, 0, 5}, columns, random);
      // Without its last column, a row of the second shape is no longer one vector.
      if (columns.size() > 1) call.x.view.extents[2] = call.z.view.extents[2] = 2;
      tadpole_context limited = context();
      limited.threads = 1;
      const RaggedOutcome first = run(limited, call);
      ASSERT_EQ(faultIn(call, first), "") << toText(call);
      limited.threads = 3;
      EXPECT_EQ(difference(first, run(limited, call)), "") << toText(call);
    }
  }
}

TEST_P(Segments, ASumOfMillionsDoesNotDrift) {
  constexpr int64_t kRows = 20000000;
  const Tensor x = tensorOf(kFloat32, {0.1F}, {{kRows}, {0}});
  const Values z =
      run(context(), {"sum", By::Offsets, x, vectorOf(kInt64, {0, 5, kRows}), filled(kFloat32, {2}, 0)}).z.values();
  const Real exact = (kRows - 5) * Real{0.1F};
  EXPECT_NEAR(z[1], exact, 65 * 0x1p-24 * exact);
}

TEST_P(Segments, EmptySegmentsGiveTheEmptyValue) {
  const Tensor offsets = vectorOf(kInt32, {0, 0, 2, 2});
  const auto of = [&](const char* op) { return reduce(op, By::Offsets, {3, 5}, offsets, 3).z.values(); };
  EXPECT_THAT(of("sum"), ElementsAre(0, 8, 0));
  EXPECT_THAT(of("prod"), ElementsAre(1, 15, 1));
  EXPECT_THAT(of("mean"), ElementsAre(IsNan(), 4, IsNan()));
  EXPECT_THAT(of("max"), ElementsAre(-kInf, 5, -kInf));
  EXPECT_THAT(of("min"), ElementsAre(kInf, 3, kInf));
  EXPECT_THAT(of("argmax"), ElementsAre(-1, 1, -1));
  for (const By by : {By::SortedIds, By::UnsortedIds}) {
    EXPECT_EQ(reduce("argmin", by, {}, vectorOf(kInt64, {}), 9000).z.values(), Values(9000, -1));
  }
}

TEST_P(Segments, AnIndexCountsFromTheOffsetOrElseIsARowOfX) {
  const Values x{9, 1, 7, 7, 2};
  EXPECT_THAT(reduce("argmax", By::Offsets, x, vectorOf(kInt64, {0, 1, 5}), 2).z.values(), ElementsAre(0, 1));
  EXPECT_THAT(reduce("argmax", By::SortedIds, x, vectorOf(kInt64, {0, 1, 1, 1, 1}), 2).z.values(), ElementsAre(0, 2));
  EXPECT_THAT(reduce("argmax", By::UnsortedIds, x, vectorOf(kInt64, {1, 0, 1, 0, 0}), 2).z.values(), ElementsAre(3, 0));
}

TEST_P(Segments, EqualKeysThatAreApartMakeRunsOfTheirOwn) {
  const RaggedOutcome outcome = reduce("sum", By::Keys, counting(6, 1), vectorOf(kInt32, {7, 7, 2, 7, 7, 7}), 4);
  EXPECT_EQ(outcome.runs, 3);
  EXPECT_THAT(outcome.uniqueKeys.values(), ElementsAre(7, 2, 7, 99));
  EXPECT_THAT(outcome.z.values(), ElementsAre(3, 3, 15, 42));
  EXPECT_EQ(reduce("sum", By::Keys, {}, vectorOf(kInt32, {}), 0).runs, 0);
}

TEST_P(Segments, NoFiniteSeedShowsInAMaximum) {
  EXPECT_THAT(reduce("max", By::Keys, {6, kNan, -kInf}, vectorOf(kInt32, {0, 1, 2}), 3).z.values(),
              ElementsAre(6, IsNan(), -kInf));
}

TEST_P(Segments, KeysCompareAsTheirTypeDoes) {
  for (const Type& type : kFloatTypes) {
    const Tensor keys = vectorOf(type, {0.0, -0.0, kNan, kNan, kInf, kInf});
    EXPECT_THAT(reduce("sum", By::Keys, counting(6, 1), keys, 4).z.values(), ElementsAre(3, 3, 4, 11)) << type.name;
  }
  EXPECT_THAT(reduce("sum", By::Keys, {1, 2, 4}, vectorOf(kBool, {1, 2, 0}), 2).z.values(), ElementsAre(3, 4));
}

TEST_P(Segments, OneLongRunHasTheSameBitsOnEveryRun) {
  Values series(200003);
  for (size_t i = 0; i < series.size(); ++i) series[i] = (i % 2 == 0 ? 1.0L : -1.0L) / (i + 1);
  const RaggedCall call{"sum", By::Keys, vectorOf(kFloat32, series), filled(kInt32, {std::ssize(series)}, 5),
                        filled(kFloat32, {1}, 0)};
  const PlacedCall placed(context().device, call);
  const RaggedOutcome first = placed.collect(context(), placed.invoke(context()));
  ASSERT_EQ(faultIn(call, first), "");
  for (int i = 0; i < 100; ++i) {
    tadpole_context limited = context();
    limited.threads = std::array{1, 2, 3, 7, 256}[i % 5];
    placed.resetZ();
    ASSERT_EQ(difference(first, placed.collect(limited, placed.invoke(limited))), "");
  }
}

}  // namespace
}  // namespace tadpole::test
