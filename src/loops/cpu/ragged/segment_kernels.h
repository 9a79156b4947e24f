// What each instruction set provides to the host's ragged calls, besides the engine's kernels.
#pragma once

#include <loops/cpu/kernels.h>

namespace tadpole::cpu {

/// Segments that follow each other in elements of unit stride. A vector before the first is read.
struct SegmentBlock {
  Strip x;
  const int* starts;  ///< In elements. The last, which is the end, is repeated for a vector's lanes.
  int count;
};

struct SegmentKernels {
  /// Gives each segment a summary as the column kernel's. Returns false if a sum left the range of its lanes, which
  /// only the row kernel can mend.
  bool (*summarize)(const SegmentBlock& block, const folds::Settings& settings, char* summaries);
  /// As Kernels::finish, but each lane has its own length. Sums only.
  void (*finishMeans)(Tile partials, const int* starts, int lanes, DataType type, char* z, LongType stride);
  int longest;
};

}  // namespace tadpole::cpu
