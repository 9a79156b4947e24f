// Finds an op's definition from its family and opcode.
#pragma once

#include <ops/definition.h>

#include <span>

namespace tadpole {

/// The numbers are those of `tadpole_reduce`.
enum class Family : int {
  IndexReduce,
  ReduceSame,
  ReduceFloat,
  ReduceBool,
  ReduceLong,
  Reduce3,
  AllPairs,
  SummaryStats
};
inline constexpr int kFamilyCount = 8;

/// A family's ops in opcode order. AllPairs has Reduce3's. Throws std::invalid_argument for an unknown family.
SD_LIB_EXPORT std::span<const OpDefinition> opsOf(Family family);

/// Throws std::invalid_argument for an unknown family or opcode.
SD_LIB_EXPORT const OpDefinition& findOp(Family family, int opNum);

}  // namespace tadpole
