// Checks offsets, and turns ids and keys into offsets.
#pragma once

#include <loops/ragged_job.h>

#include <memory>

namespace tadpole::cpu {

struct Bounds {
  LongType segments;
  IndexList offsets;
  std::unique_ptr<LongType[]> ownOffsets{};
  std::unique_ptr<LongType[]> order{};  ///< For unsorted ids: x's rows, segment by segment.
};

Bounds boundsOf(const RaggedJob& job, int maxThreads);

/// Writes the first key of each run, and the number of runs.
void writeKeys(const RaggedJob& job, const Bounds& bounds, int maxThreads);

}  // namespace tadpole::cpu
