// libnd4j's reductions whose result has x's type: sums, products and extremes.
#pragma once

#include <loops/reduce_function.h>

namespace functions::reduce {

template <typename X>
class ReduceSameFunction : public ReduceFunction<ReduceSameFunction<X>, X, X> {
 public:
  static tadpole::OpDefinition define(int opNum) {
    RETURNING_DISPATCH_BY_OPNUM_T(tadpole::legacy::definitionOf, PARAMS(), REDUCE_SAME_OPS);
  }
};

}  // namespace functions::reduce
