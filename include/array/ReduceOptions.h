// What NDArray's reductions take beside their axes.
#pragma once

#include <array/DataType.h>
#include <ops/definition.h>
#include <ops/op_table.h>
#include <system/op_enums.h>

#include <concepts>

namespace sd {

class NDArray;
using tadpole::Match;
using tadpole::Number;

/// Name those that you need, in this order: `x.sum({0}, {.keepDims = true, .stream = stream})`.
struct ReduceOptions {
  bool keepDims = false;      ///< Reduced axes stay, with extent 1.
  bool skipNan = false;       ///< Extremum and index ops pass over NaN.
  bool biasCorrected = true;  ///< Variance divides by n - 1, not by n.
  DataType type = INHERIT;    ///< The result's; INHERIT lets the library pick.
  /// Receives the result and is returned. The call then allocates nothing, and a CUDA graph can capture it.
  const NDArray* out = nullptr;
  const NDArray* secondOut = nullptr;  ///< The same for the second of two results.
  void* stream = nullptr;              ///< A cudaStream_t.
  int threads = 0;                     ///< The most host threads to use; 0 lets the library decide.
};

/// A test of each element, such as `{Match::Greater, 2.5}` or `{Match::Nan}`.
struct Condition {
  Match mode;
  Number compare = 0;
  Number eps = 1e-5;  ///< For Match::Near and Match::Far.
};

/// An op of one of libnd4j's four reduce families.
template <class Op>
concept ReduceOp = std::same_as<Op, reduce::SameOps> || std::same_as<Op, reduce::FloatOps> ||
    std::same_as<Op, reduce::BoolOps> || std::same_as<Op, reduce::LongOps>;

/// Any op, by its enumerator. Throws std::invalid_argument for a number that names none.
class AnyOp {
 public:
  AnyOp(indexreduce::Ops op) : AnyOp(tadpole::Family::IndexReduce, op) {}
  AnyOp(reduce::SameOps op) : AnyOp(tadpole::Family::ReduceSame, op) {}
  AnyOp(reduce::FloatOps op) : AnyOp(tadpole::Family::ReduceFloat, op) {}
  AnyOp(reduce::BoolOps op) : AnyOp(tadpole::Family::ReduceBool, op) {}
  AnyOp(reduce::LongOps op) : AnyOp(tadpole::Family::ReduceLong, op) {}
  AnyOp(reduce3::Ops op) : AnyOp(tadpole::Family::Reduce3, op) {}
  AnyOp(variance::Ops op) : AnyOp(tadpole::Family::SummaryStats, op) {}
  AnyOp(tadpole::Family family, int opNum) : definition_(&tadpole::findOp(family, opNum)) {}

  const tadpole::OpDefinition& definition() const { return *definition_; }

 private:
  const tadpole::OpDefinition* definition_;
};

}  // namespace sd
