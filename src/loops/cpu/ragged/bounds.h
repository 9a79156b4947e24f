// Checks offsets, and turns ids and keys into offsets.
#pragma once

#include <loops/ragged_job.h>

#include <memory>

namespace tadpole::cpu {

struct Bounds {
  LongType segments;
  IndexList offsets;
  std::unique_ptr<LongType[]> ownOffsets{};
  std::unique_ptr<char[]> sortedRows{};
  std::unique_ptr<LongType[]> order{};  ///< For an index op: the row of x that each sorted row was.

  static Bounds withRoomFor(LongType segments) {
    auto offsets = std::make_unique_for_overwrite<LongType[]>(segments + 1);
    return {segments, listOf(offsets.get()), std::move(offsets)};
  }
};

/// For unsorted ids that have been checked. Points the job at a dense copy of x's rows, segment by segment.
Bounds sortRows(RaggedJob& job, int maxThreads);

Bounds boundsOf(RaggedJob& job, int maxThreads);

/// Writes the first key of each run, and the number of runs.
void writeKeys(const RaggedJob& job, const Bounds& bounds, int maxThreads);

}  // namespace tadpole::cpu
