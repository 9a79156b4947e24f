// Makes calls from recipes. What a recipe leaves open is drawn from a seeded generator, so that the suite crosses
// every choice with every other without running their whole product.
#pragma once

#include "ops/data.h"
#include "ops/layouts.h"
#include "support/call.h"

namespace tadpole::test {

/// How the operands of a pair op meet, short of all pairs.
enum class Pairing : uint8_t { SameShape, YIsOneTad, YIsAVector, XIsOneTad };
inline constexpr Pairing kPairings[] = {Pairing::SameShape, Pairing::YIsOneTad, Pairing::YIsAVector,
                                        Pairing::XIsOneTad};

struct Recipe {
  Longs extents;
  Longs dims;
  Layout layout = Layout::RowMajor;
  std::optional<Layout> yLayout{};  ///< Default: as x.
  std::optional<Pairing> pairing{};
  std::optional<Longs> allPairsWith{};  ///< The extents of y.
  std::optional<Data> data{};           ///< Default: one of the ordinary kinds.
  std::optional<Type> outputType{};
  std::optional<bool> skipNan{};
  std::optional<int> matchMode{};
  std::optional<bool> companion{};  ///< For ops that have one.
  bool margins = true;              ///< Without them each buffer ends where its view does.
};

bool takesCondition(const Op& op);

/// The calls of one op on one input type.
class Cases {
 public:
  Cases(const Op& caseOp, const Type& xType, uint64_t seed);

  void add(const Recipe& recipe);

  const Op op;
  const Type type;
  Random random;
  std::vector<Call> calls;

 private:
  Data ordinaryData();
  Tensor input(const Longs& extents, Layout layout, bool margins);
  void addY(Call& call, const Recipe& recipe, Data data, bool nonNegative);
  Tensor output(const Call& call, const Type& outputType, bool margins);
  Type outputTypeOf(const Op& producer);
  std::optional<Tensor> parameters(const Tensor& x, std::optional<int> matchMode);
  Tensor condition(const Tensor& x, int mode);

  uint64_t seed_;
};

/// 1 to 9, then 2^k - 1, 2^k and 2^k + 1 up to `limit`, and one random length between each two powers.
Longs lengthsRoundPowersOfTwo(int64_t limit, Random& random);

}  // namespace tadpole::test
