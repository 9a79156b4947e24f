// Finishes a tile into the outputs.
#pragma once

#include <loops/cpu/schedule.h>

namespace tadpole::cpu {

/// A tile of whole TADs, as partials or as summaries, and the kernel that reads that form.
struct Folded {
  Tile tile;
  FinishLanes finish;
};

/// Finishes lanes into the outputs at `at`, which lie `stride` apart.
inline void finishInto(const Job& job, Folded folded, int firstLane, int lanes, const Offsets& at,
                       const Offsets& stride) {
  const auto write = [&](const Sink& sink, LongType offset, LongType step) {
    folded.finish(folded.tile, firstLane, lanes, job.recipe.settings, sink.target,
                  sink.data + offset * sizeOf(sink.target.type), step);
  };
  write(job.z, at.out, stride.out);
  if (job.companion.data != nullptr) write(job.companion, at.companion, stride.companion);
}

/// For a tile of several layers. `spare` has room for all of its results.
inline void finishLayers(const Job& job, const InstructionSet& isa, const Schedule& schedule, Folded folded,
                         const Patch& patch, char* spare) {
  const auto write = [&](const Sink& sink, LongType Offsets::*output) {
    const auto finish = [&](int firstLane, int lanes, char* to, LongType stride) {
      folded.finish(folded.tile, firstLane, lanes, job.recipe.settings, sink.target, to, stride);
    };
    const int bytes = sizeOf(sink.target.type);
    char* z = sink.data + patch.at.*output * bytes;
    const LongType across = schedule.laneStride.*output;
    const LongType down = schedule.layerStride.*output;
    if (down == across * patch.lanes) return finish(0, patch.outputs(), z, across);
    if (down == 1) {
      // Transposed, the stores fill their cache lines at once.
      finish(0, patch.outputs(), spare, 1);
      const char* end = spare + ptrdiff_t{patch.outputs()} * bytes;
      return isa.gather({z, across * bytes, spare, 1, patch.lanes, patch.lanes, patch.layers, end}, bytes);
    }
    for (int layer = 0; layer < patch.layers; ++layer)
      finish(layer * patch.lanes, patch.lanes, z + layer * down * bytes, across);
  };
  write(job.z, &Offsets::out);
  if (job.companion.data != nullptr) write(job.companion, &Offsets::companion);
}

}  // namespace tadpole::cpu
