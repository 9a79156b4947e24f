// Every op of the op table against the oracle, over shapes, layouts, data and output types.
#include <algorithm>

#include "ops/op_suite.h"
#include "oracle/oracle.h"

namespace tadpole::test {
namespace {

class EveryOp : public OpSuite {};
INSTANTIATE_TEST_SUITE_P(, EveryOp, testing::ValuesIn(onEachBackend([](const Op&) { return true; })),
                         testing::PrintToStringParamName());

/// An extent that keeps a case near `elements` in all, beside another of `other`.
int64_t extentBeside(int64_t other, int64_t elements, Random& random) {
  return random.between(1, std::max<int64_t>(2, elements / other));
}

/// One small shape for each memory pattern.
std::vector<Recipe> smallShapes(Random& random) {
  return {{{random.between(200, 700)}, {}},
          {{3, random.between(70, 300)}, {1}},
          {{random.between(20, 70), random.between(2, 9)}, {1}},
          {{random.between(5, 40), random.between(17, 40)}, {0}},
          {{random.between(70, 200), 3}, {0}},
          {{4, 3, random.between(10, 40)}, {0, 2}, Layout::Scattered}};
}

/// One shape for each way of sharing out work, with enough bytes for several blocks, or at a `scale` of 4 for threads.
std::vector<Recipe> largeShapes(const Type& type, Random& random, int scale = 1) {
  const int64_t elements = scale * random.between(270'000, 400'000) / type.size;
  const auto matrix = [&](int64_t width) { return Longs{elements / width, width}; };
  return {{{elements}, {}},
          {{2, elements / 2}, {1}, Layout::Padded},
          {matrix(random.between(70, 3000)), {1}},
          {matrix(random.between(8, 63)), {1}},
          {matrix(random.between(2, 9)), {0}},
          {matrix(random.between(17, 300)), {0}},
          {matrix(random.between(1025, 5000)), {0}},
          {matrix(random.between(17, 300)), {}, Layout::ColumnMajor},
          {{elements / 600, 3, random.between(150, 250)}, {0, 2}},
          {{3, elements / 120, random.between(30, 50)}, {1}},
          {{elements / 120, 33, 2, 3}, {0, 2}},
          {{elements / 600, 3, random.between(150, 250)}, random.pick<Longs>({{}, {0}, {0, 2}}), Layout::Scattered}};
}

TEST_P(EveryOp, ReducesRowsOfEveryLength) {
  checkEveryType([](Cases& c) {
    // 16 KB is the longest piece of a row that a kernel takes at once.
    for (const int64_t length : lengthsRoundPowersOfTwo(16384 / c.type.size, c.random)) {
      c.add({{extentBeside(length, 1500, c.random), length}, {1}, c.random.pick({Layout::RowMajor, Layout::Padded})});
    }
  });
}

TEST_P(EveryOp, ReducesAnyNumberOfShortRows) {
  checkEveryType([](Cases& c) {
    for (const int64_t rows : lengthsRoundPowersOfTwo(1024, c.random)) {
      c.add({{rows, 1 + extentBeside(std::max<int64_t>(rows, 40), 3000, c.random)}, {1}});
    }
    // Some folds transpose rows of up to 120 elements, if there is a vector of them.
    c.add({{c.random.between(130, 150), c.random.between(40, 120)}, {1}});
  });
}

TEST_P(EveryOp, ReducesColumnsOfEveryWidthAndHeight) {
  checkEveryType([](Cases& c) {
    for (const int64_t size : lengthsRoundPowersOfTwo(1024, c.random)) {
      const Layout layout = c.random.pick({Layout::RowMajor, Layout::RowMajor, Layout::Padded});
      c.add({{1 + extentBeside(size, 2500, c.random), size}, {0}, layout});
      c.add({{size, 1 + extentBeside(std::max<int64_t>(size, 20), 2000, c.random)}, {0}, layout});
    }
  });
}

TEST_P(EveryOp, ReducesColumnsThatAreBothTallAndWide) {
  checkEveryType([](Cases& c) {
    // The host then takes up to 1 KiB of each row at once, and what is left in smaller steps.
    const Longs extents{c.random.between(65, 100), c.random.between(1030, 2000) / c.type.size};
    c.add({extents, {0}, c.random.pick({Layout::RowMajor, Layout::Padded})});
    if (c.type.isFloat()) c.add({.extents = extents, .dims = {0}, .data = c.random.pick(kExtremeData)});
  });
}

TEST_P(EveryOp, ReducesStacksOfSmallMatrices) {
  checkEveryType([](Cases& c) {
    const auto between = [&](int64_t low, int64_t high) { return c.random.between(low, high); };
    c.add({{between(33, 140), between(2, 9), between(2, 9)}, {1}});
    c.add({{between(33, 70), between(40, 140), between(2, 3)}, {1}});
    c.add({{between(1, 7), 4 * between(65, 120), between(2, 7)},
           c.random.pick<Longs>({{1}, {1}, {0, 1}}),
           c.random.pick({Layout::RowMajor, Layout::Padded})});
    c.add({{between(2, 40), between(2, 6), between(10, 70)}, {1}});
    c.add({{c.random.pick<int64_t>({37, 515}), between(2, 3), between(2, 20)}, {1}, Layout::ColumnMajor});
    c.add({{between(2, 5), between(33, 200), between(2, 9)}, {0, 2}});
    c.add({{between(11, 31), between(33, 70), between(2, 9)}, {0, 2}});
    c.add({{between(100, 200), 2, between(16, 33)}, {1}});
    c.add({{between(2, 5), between(513, 600), 2}, {2}});
    c.add({{between(2, 9), between(130, 200)}, {0}, Layout::Broadcast});
    c.add({{between(32, 140), between(2, 5), between(2, 13)}, {0, 2}});
    c.add({{between(32, 40), between(5, 12), between(14, 64)}, {0, 2}});
  });
}

TEST_P(EveryOp, ReducesEveryLayoutOverEverySetOfAxes) {
  checkEveryType([](Cases& c) {
    for (const Layout layout : kLayouts) {
      for (const Longs& dims : {Longs{}, {0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}}) {
        Longs extents{c.random.between(2, 5), c.random.between(2, 5), c.random.between(2, 5)};
        extents[c.random.between(0, 2)] = c.random.between(6, 90);
        c.add({extents, dims, layout});
      }
    }
  });
}

TEST_P(EveryOp, ReducesRandomViewsOverRandomDimensionLists) {
  checkEveryType([](Cases& c) {
    for (int i = 0; i < 40; ++i) {
      Longs extents(c.random.oneIn(10) ? c.random.pick({0, 32}) : c.random.between(1, 6), 1);
      const int64_t rank = std::ssize(extents);
      for (int64_t grown = 0; grown < rank; ++grown) {
        const int64_t factor = c.random.pick({2, 2, 3, 4, 5, 7, 16, 33});
        if (product(extents) * factor <= 3000) extents[c.random.between(0, rank - 1)] *= factor;
      }
      Longs dims(c.random.between(0, rank));
      for (int64_t& dim : dims) dim = c.random.between(-rank, rank - 1);
      if (c.random.oneIn(20)) dims = Longs{INT32_MAX};
      c.add({extents, dims, c.random.pick(kLayouts), c.random.pick(kLayouts)});
    }
  });
}

TEST_P(EveryOp, ReducesEveryKindOfDataUnderBothNanPolicies) {
  checkEveryType([](Cases& c) {
    for (const Data data : kOrdinaryData) {
      for (Recipe& recipe : smallShapes(c.random)) {
        recipe.data = data;
        recipe.skipNan = false;
        c.add(recipe);
        recipe.skipNan = true;
        if (data == Data::Special || data == Data::MostlyNan) c.add(recipe);
      }
    }
  });
}

TEST_P(EveryOp, StaysAccurateAtTheEndsOfTheRange) {
  checkEveryType([](Cases& c) {
    for (const Data data : kExtremeData) {
      std::vector<Recipe> recipes = smallShapes(c.random);
      if (c.type.isFloat() && c.random.oneIn(2)) recipes.push_back(c.random.pick(largeShapes(c.type, c.random)));
      for (Recipe& recipe : recipes) {
        recipe.data = data;
        c.add(recipe);
      }
    }
  });
}

TEST_P(EveryOp, WritesEveryOutputType) {
  checkEveryType([](Cases& c) {
    for (const Type& outputType : outputTypes(c.op, c.type)) {
      for (Recipe& recipe : smallShapes(c.random)) {
        recipe.outputType = outputType;
        c.add(recipe);
      }
    }
  });
}

TEST_P(EveryOp, SharesLargeInputsAmongThreadsOrBlocks) {
  checkEveryType([](Cases& c) {
    // The types take turns, so that each op meets each shape several times. Most ops widen bytes, which then count
    // more.
    const int scale = GetParam().gpu || (c.type.size == 1 && !c.op.name().starts_with("arg")) ? 1 : 4;
    const std::vector<Recipe> recipes = largeShapes(c.type, c.random, scale);
    const size_t turn = std::ranges::find(kTypes, c.type) - kTypes + c.op.number + c.op.family;
    const size_t count = c.type.size == 1 ? 1 : c.type.size == 2 ? 2 : 4;
    for (size_t i = 0; i < count; ++i) c.add(recipes[(turn + 3 * i) % recipes.size()]);
  });
}

TEST_P(EveryOp, HandlesEmptyTadsAndEmptyOutputs) {
  checkEveryType([](Cases& c) {
    c.add({{0, 3}, {1}});
    c.add({{4, 0, 3}, {0, 2}});
    if (c.op.name().starts_with("arg")) return;  // these refuse an empty TAD
    for (const Type& outputType : outputTypes(c.op, c.type)) {
      c.add({.extents = {0}, .dims = {}, .outputType = outputType});
      c.add({.extents = {0, 3}, .dims = {0}, .outputType = outputType});
      c.add({.extents = {1030, 0, 2}, .dims = {1, 2}, .outputType = outputType});
    }
  });
}

class MatchOp : public OpSuite {};
INSTANTIATE_TEST_SUITE_P(, MatchOp, testing::ValuesIn(onEachBackend(takesCondition)),
                         testing::PrintToStringParamName());

TEST_P(MatchOp, TestsEveryModeAgainstIntegerAndFractionalThresholds) {
  checkEveryType([](Cases& c) {
    for (int mode = 0; mode < 16; ++mode) {
      for (const Data data : {Data::Random, Data::Tied, Data::Special, Data::Offset, Data::Limits, Data::AnyScale}) {
        // TADs of one element show the answer for each element.
        for (int i = 0; i < 6; ++i) c.add({.extents = {40, 1}, .dims = {1}, .data = data, .matchMode = mode});
        Recipe recipe = c.random.pick(smallShapes(c.random));
        recipe.data = data;
        recipe.matchMode = mode;
        c.add(recipe);
      }
    }
  });
}

class OpWithCompanion : public OpSuite {};
INSTANTIATE_TEST_SUITE_P(, OpWithCompanion,
                         testing::ValuesIn(onEachBackend([](const Op& op) { return !companionOf(op.name()).empty(); })),
                         testing::PrintToStringParamName());

TEST_P(OpWithCompanion, GivesBothResults) {
  checkEveryType([](Cases& c) {
    for (const Data data : {Data::Random, Data::Special, Data::MostlyNan, Data::Offset, Data::Limits}) {
      for (Recipe& recipe : smallShapes(c.random)) {
        recipe.data = data;
        recipe.companion = true;
        c.add(recipe);
      }
    }
  });
}

}  // namespace
}  // namespace tadpole::test
