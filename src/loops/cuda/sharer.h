// Given the shape of the group kernel's blocks: how many blocks split each tile, and which pieces each lane takes.
#pragma once

#include <loops/cuda/arrangement.h>

#include <algorithm>
#include <bit>

namespace tadpole::gpu {

/// With this many waves of blocks, a part-filled last one does not matter.
constexpr LongType kManyWaves = 6;

inline LongType powerAtMost(LongType n) {
  return static_cast<LongType>(std::bit_floor<uint64_t>(std::max<LongType>(n, 1)));
}
inline LongType powerAtLeast(LongType n) { return static_cast<LongType>(std::bit_ceil<uint64_t>(n)); }

class Sharer : protected Arrangement {
 protected:
  explicit Sharer(const Arrangement& arrangement) : Arrangement(arrangement) {}

  LongType piecesInRow(const Kernel& kernel) const {
    return std::max<LongType>(ceilDiv(launch.along.extent, LongType{kernel.packet} * kernel.loads), 1);
  }
  LongType piecesInTad(const Kernel& kernel) const { return piecesInRow(kernel) * sharing_.rows; }
  LongType residentBlocks(const Kernel& kernel) const { return LongType{multiprocessors} * kernel.residentBlocks; }

  /// Such a fold has time to spare, and gains more from an even end than it loses to more merges.
  bool waitsForMemory() const { return job.elementBytes >= 4 && kernels.partialBytes <= 16; }

  /// Splits each tile over as many blocks as make whole waves, where there are few tiles.
  LongType splitsFor(const Kernel& kernel, LongType tiles, LongType lanes) const;

  /// Completes the launch.
  Geometry share(const char* pattern, const Kernel& kernel, dim3 block);

  Sharing& sharing_ = launch.sharing;

 private:
  int fanInFor(const Kernel& kernel, LongType splits, LongType lanes) const;
  bool suitsPosting(LongType splits) const;
  LongType alongLanesFor(const Kernel& kernel, LongType total, LongType span) const;
};

}  // namespace tadpole::gpu
