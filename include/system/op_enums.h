// libnd4j's opcode enums.
#pragma once

#include <loops/legacy_ops.h>
#include <system/op_boilerplate.h>

namespace sd {

namespace indexreduce {
enum Ops : int { BUILD_ENUMERATION(INDEX_REDUCE_OPS) };
}

namespace reduce {
enum SameOps : int { BUILD_ENUMERATION(REDUCE_SAME_OPS) };
enum FloatOps : int { BUILD_ENUMERATION(REDUCE_FLOAT_OPS) };
enum BoolOps : int { BUILD_ENUMERATION(REDUCE_BOOL_OPS) };
enum LongOps : int { BUILD_ENUMERATION(REDUCE_LONG_OPS) };
}  // namespace reduce

namespace reduce3 {
enum Ops : int { BUILD_ENUMERATION(REDUCE3_OPS) };
}

namespace variance {
enum Ops : int { BUILD_ENUMERATION(SUMMARY_STATS_OPS) };
}

}  // namespace sd
