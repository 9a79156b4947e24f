// libnd4j's reductions with a float result: means, norms and entropies. NormP's extraParams is [p], as Z.
#pragma once

#include <loops/reduce_function.h>

namespace functions::reduce {

template <typename X, typename Z>
class ReduceFloatFunction : public ReduceFunction<ReduceFloatFunction<X, Z>, X, Z> {
 public:
  static tadpole::OpDefinition define(int opNum) {
    RETURNING_DISPATCH_BY_OPNUM_TT(tadpole::legacy::definitionOf, PARAMS(), REDUCE_FLOAT_OPS);
  }
};

}  // namespace functions::reduce
