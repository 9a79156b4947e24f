// libnd4j's reductions with a bool result: any, all and the tests for NaN, infinity and sign.
#pragma once

#include <loops/reduce_function.h>

namespace functions::reduce {

template <typename X, typename Z>
class ReduceBoolFunction : public ReduceFunction<ReduceBoolFunction<X, Z>, X, Z> {
 public:
  static tadpole::OpDefinition define(int opNum) {
    RETURNING_DISPATCH_BY_OPNUM_TT(tadpole::legacy::definitionOf, PARAMS(), REDUCE_BOOL_OPS);
  }
};

}  // namespace functions::reduce
