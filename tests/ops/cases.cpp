// Operands, parameters and outputs for a recipe.
#include "ops/cases.h"

#include <algorithm>
#include <cmath>

#include "oracle/oracle.h"

namespace tadpole::test {

bool takesCondition(const Op& op) {
  const std::string name = op.name();
  return name == "first_index" || name == "last_index" || name == "match_condition";
}

Cases::Cases(const Op& caseOp, const Type& xType, uint64_t seed) : op(caseOp), type(xType), random(seed), seed_(seed) {}

void Cases::add(const Recipe& recipe) {
  const std::string name = op.name();
  const Data data = recipe.data.value_or(ordinaryData());
  // With negative elements these ops would almost always give NaN, or have no useful bound.
  const bool nonNegative = (name.ends_with("entropy") || name == "jaccard") && !random.oneIn(8);

  Call call{.op = recipe.allPairsWith ? op.overAllPairs() : op, .dims = recipe.dims};
  call.origin =
      std::string(toText(data)) + ", case " + std::to_string(calls.size()) + " of seed " + std::to_string(seed_);
  call.skipNan = recipe.skipNan.value_or(random.oneIn(2));
  call.x = input(recipe.extents, recipe.layout, recipe.margins);
  generate(call.x, data, call.tads().reduced.length(), nonNegative, random);
  call.params = parameters(call.x, recipe.matchMode);
  if (op.isPair()) addY(call, recipe, data, nonNegative);

  call.z = output(call, recipe.outputType.value_or(outputTypeOf(op)), recipe.margins);
  if (!companionOf(name).empty() && recipe.companion.value_or(random.oneIn(3))) {
    call.companion = output(call, outputTypeOf(opNamed(companionOf(name))), recipe.margins);
  }
  calls.push_back(std::move(call));
}

Data Cases::ordinaryData() {
  if (random.oneIn(2)) return random.pick(kOrdinaryData);
  // Half of the cases get data on which one lost or misread element changes this op's result.
  const std::string name = op.name();
  if (name == "prod") return Data::Factors;
  if (name.find("nan") != std::string::npos || name.find("inf") != std::string::npos || name == "is_finite") {
    return Data::Special;
  }
  return op.family == TADPOLE_REDUCE_BOOL || takesCondition(op) ? Data::Needles : Data::Random;
}

Tensor Cases::input(const Longs& extents, Layout layout, bool margins) {
  constexpr int64_t kAligned = 64;
  const int64_t margin = random.oneIn(2) ? kAligned : random.between(1, kAligned);
  return layOut(type, extents, layout, margins ? margin : 0, random);
}

void Cases::addY(Call& call, const Recipe& recipe, Data data, bool nonNegative) {
  const Split tads = call.tads();
  const Pairing pairing = recipe.pairing.value_or(random.oneIn(2) ? Pairing::SameShape : random.pick(kPairings));
  Longs extents = recipe.extents;
  if (recipe.allPairsWith) {
    extents = *recipe.allPairsWith;
  } else if (pairing == Pairing::YIsAVector) {
    extents = Longs{tads.reduced.length()};
  } else if (pairing != Pairing::SameShape) {
    extents = tads.reduced.extents;
    if (random.oneIn(3) && extents.size() < recipe.extents.size()) extents.insert(extents.begin(), 1);
  }
  Tensor y = input(extents, recipe.yLayout.value_or(recipe.layout), recipe.margins);
  generate(y, data, tads.reduced.length(), nonNegative, random);

  if (extents == recipe.extents && random.oneIn(4)) {  // close points
    const Longs from = call.x.view.positions();
    const Longs to = y.view.positions();
    for (size_t i = 0; i < to.size(); ++i) {
      const Real nudge = type.isFloat() ? random.pick<Real>({1, 1, 1 - 0x1p-20L, 1 - 0x1p-7L}) : 1;
      if (!random.oneIn(tads.reduced.length() + 1)) y.set(to[i], call.x.at(from[i]) * nudge);
    }
  }
  // Where there is only one TAD, nothing would tell which operand the dimensions are meant for.
  call.xIsOneTad = !recipe.allPairsWith && pairing == Pairing::XIsOneTad && call.x.view.length() > y.view.length();
  if (call.xIsOneTad) std::swap(call.x, y);
  call.y = std::move(y);
}

Tensor Cases::output(const Call& call, const Type& outputType, bool margins) {
  Longs extents = call.outputExtents();
  if (!call.op.isAllPairs() && random.oneIn(3)) {
    extents = call.xIsOneTad && call.y ? call.y->view.extents : call.x.view.extents;
    for (int64_t axis = 0; axis < std::ssize(extents); ++axis) {
      if (isReduced(axis, std::ssize(extents), call.dims)) extents[axis] = 1;
    }
  }
  const Layout layout = random.oneIn(2) ? Layout::RowMajor : random.pick(kDisjointLayouts);
  Tensor z = layOut(outputType, extents, layout, margins ? random.between(16, 32) : 0, random);
  std::ranges::fill(z.bytes, std::byte{0x5a});
  return z;
}

Type Cases::outputTypeOf(const Op& producer) {
  const std::vector<Type> types = outputTypes(producer, type);
  // A narrow output's rounding would hide small errors.
  return random.oneIn(2) ? *std::ranges::max_element(types, {}, &Type::size) : random.pick(types);
}

std::optional<Tensor> Cases::parameters(const Tensor& x, std::optional<int> matchMode) {
  if (takesCondition(op)) return condition(x, matchMode.value_or(random.between(0, 15)));
  if (op.name() == "norm_p") return vectorOf(random.pick(kFloatTypes), {random.pick<Real>({1, 2, 3, 0.5, 2.5})});
  if (random.oneIn(3)) return std::nullopt;
  if (op.name() == "equals_with_eps") return vectorOf(kFloat64, {random.pick<Real>({0, 1e-5, 0.25, -0.25, 1})});
  if (op.family == TADPOLE_SUMMARY_STATS) return vectorOf(random.pick(kTypes), {random.pick<Real>({0, 1})});
  return std::nullopt;
}

Tensor Cases::condition(const Tensor& x, int mode) {
  const Longs positions = x.view.positions();
  const Real element = positions.empty() ? 0 : x.at(random.pick(positions));
  const Real unusual = random.pick<Real>({0, -0.0L, -1, kInf, -kInf, kNan, 1e30, -1e30, type.lowest(), type.highest(),
                                          type.lowest() - 1, type.highest() + 1});
  const Real compare = random.pick<Real>({element, element, element, -element, element + 0.5, element - 0.25, unusual});
  const Real eps = random.pick<Real>({0, 0, 1, 2, 1e-5, 0.5, 1.25, -1});
  const auto holds = [&](const Type& integer, Real value) {
    return value == std::trunc(value) && value >= integer.lowest() && value <= integer.highest();
  };
  for (const Type& integer : {kInt64, kUint64}) {
    if (holds(integer, compare) && holds(integer, eps) && !random.oneIn(3)) {
      return vectorOf(integer, {compare, eps, static_cast<Real>(mode)});
    }
  }
  return vectorOf(random.pick({kFloat64, kFloat64, kFloat32}), {compare, eps, static_cast<Real>(mode)});
}

Longs lengthsRoundPowersOfTwo(int64_t limit, Random& random) {
  Longs lengths{1, 2, 3, 4, 5, 6, 7, 8, 9};
  for (int64_t power = 16; power <= limit; power *= 2) {
    lengths.insert(lengths.end(), {random.between(power / 2 + 2, power - 2), power - 1, power, power + 1});
  }
  return lengths;
}

}  // namespace tadpole::test
