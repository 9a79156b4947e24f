// The ways in which two operands meet: TAD by TAD, one against all, and all pairs.
#include <algorithm>

#include "ops/op_suite.h"

namespace tadpole::test {
namespace {

class PairOp : public OpSuite {};
INSTANTIATE_TEST_SUITE_P(, PairOp, testing::ValuesIn(onEachBackend([](const Op& op) { return op.isPair(); })),
                         testing::PrintToStringParamName());

Longs smallExtents(Random& random) { return {random.between(2, 6), random.between(2, 6), random.between(2, 70)}; }
Longs someDims(Random& random) { return random.pick<Longs>({{}, {0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}}); }

Recipe allPairs(int64_t xCount, int64_t yCount, int64_t length) {
  return {.extents = {xCount, length}, .dims = {1}, .allPairsWith = Longs{yCount, length}};
}

TEST_P(PairOp, PairsElementsByPositionWhateverTheTwoLayouts) {
  checkEveryType([](Cases& c) {
    for (const Layout x : kLayouts) {
      for (const Layout y : kLayouts) c.add({smallExtents(c.random), someDims(c.random), x, y, Pairing::SameShape});
    }
  });
}

TEST_P(PairOp, MeetsEveryTadWithALoneOne) {
  checkEveryType([](Cases& c) {
    for (const Pairing pairing : {Pairing::YIsOneTad, Pairing::YIsAVector, Pairing::XIsOneTad}) {
      for (const Layout layout : kLayouts) {
        c.add({smallExtents(c.random), someDims(c.random), layout, Layout::RowMajor, pairing});
        c.add({smallExtents(c.random), someDims(c.random), layout, c.random.pick(kLayouts), pairing});
      }
    }
  });
}

TEST_P(PairOp, CoversAllPairsForAnyNumberOfTads) {
  checkEveryType([](Cases& c) {
    for (const int64_t count : lengthsRoundPowersOfTwo(1024, c.random)) {
      const int64_t other = c.random.between(1, std::clamp<int64_t>(1000 / count, 2, 70));
      const int64_t length = c.random.between(1, 9);
      c.add(c.random.oneIn(2) ? allPairs(count, other, length) : allPairs(other, count, length));
    }
    c.add(allPairs(c.random.between(65, 140), c.random.between(65, 140), c.random.between(9, 20)));
  });
}

TEST_P(PairOp, CoversAllPairsOfAnyLength) {
  checkEveryType([](Cases& c) {
    for (const int64_t length : lengthsRoundPowersOfTwo(1024, c.random)) {
      const int64_t most = length < 100 ? 12 : 5;
      c.add(allPairs(c.random.between(1, most), c.random.between(1, most), length));
    }
    c.add(allPairs(2, 3, c.random.between(5000, 20000)));
  });
}

TEST_P(PairOp, CoversAllPairsOfAnyViews) {
  checkEveryType([](Cases& c) {
    for (const Layout layout : kLayouts) {
      for (int i = 0; i < 2; ++i) {
        const Longs dims = someDims(c.random);
        const Longs x{c.random.between(2, 5), c.random.between(2, 5), c.random.between(2, 9)};
        Longs y = x;
        for (int64_t axis = 0; axis < 3; ++axis) {
          if (!isReduced(axis, 3, dims)) y[axis] = c.random.between(1, 6);
        }
        c.add({.extents = x, .dims = dims, .layout = layout, .yLayout = c.random.pick(kLayouts), .allPairsWith = y});
      }
    }
    c.add(allPairs(0, 3, 4));
    c.add(allPairs(3, 0, 4));
    c.add(allPairs(2, 3, 0));
  });
}

TEST_P(PairOp, KeepsAllPairsAccurateForClosePointsAndAtTheEndsOfTheRange) {
  checkEveryType([](Cases& c) {
    for (const Data data : {Data::Offset, Data::Special, Data::Huge, Data::Tiny, Data::AnyScale, Data::Limits}) {
      Recipe recipe = allPairs(c.random.between(5, 20), c.random.between(5, 20), c.random.between(3, 70));
      recipe.data = data;
      c.add(recipe);
    }
  });
}

}  // namespace
}  // namespace tadpole::test
