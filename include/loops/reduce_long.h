// libnd4j's counting reductions. MatchCondition's extraParams is [compare, eps, mode], as X.
#pragma once

#include <loops/reduce_function.h>

namespace functions::reduce {

template <typename X, typename Z>
class ReduceLongFunction : public ReduceFunction<ReduceLongFunction<X, Z>, X, Z> {
 public:
  static tadpole::OpDefinition define(int opNum) {
    RETURNING_DISPATCH_BY_OPNUM_TT(tadpole::legacy::definitionOf, PARAMS(), REDUCE_LONG_OPS);
  }
};

}  // namespace functions::reduce
