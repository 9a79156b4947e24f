// Selections: the k best elements of each TAD, or the k TADs of y that are nearest to each TAD of x.
#pragma once

#include <engine/reduce.h>

namespace tadpole {

/// Both outputs hold the best first, and the lowest index wins a tie. Their shape gives k.
struct Selection {
  /// For top-k, argmax or argmin. For nearest neighbours, a pair op: dot and cosine similarity want their largest
  /// values, the others their smallest.
  OpDefinition op;
  Input x{};
  Input y{};                         ///< Nearest neighbours only.
  std::span<const LongType> dims{};  ///< None: the whole array.
  Result values{};                   ///< [kept extents..., k] for top-k, [x's TADs, k] for nearest neighbours.
  Result indices{};                  ///< Shaped as `values`.
};

/// Runs a selection. On a GPU it returns once the work is on the stream. Throws as `reduce` does.
SD_LIB_EXPORT void select(const Context& context, const Selection& selection);

/// The extents of both outputs. Reads only the op, `dims` and the descriptors of x and y, and checks those and k.
SD_LIB_EXPORT std::vector<LongType> outputShape(const Selection& selection, LongType k);

/// The type that the library picks for the values.
SD_LIB_EXPORT DataType valueType(const OpDefinition& op, DataType xType);

}  // namespace tadpole
