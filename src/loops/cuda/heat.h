// What the host tells a selection's kernel, besides its Launch.
//
// A launch is a heat: it finds the next few ranks of every TAD. The launch's axes are those of x's TADs and then those
// of the candidates, each list's first in blocks; `down` and `across` are those first axes.
#pragma once

#include <loops/cuda/launch.h>
#include <loops/selection_job.h>

namespace tadpole::gpu {

inline constexpr int kWarpThreads = 32;
/// Elements that a warp holds in registers.
inline constexpr int kWarpPiece = 32 * kWarpThreads;
/// Ranks in one heat. Shared memory holds twice as many candidates for a warp, or this many for each TAD of a tile.
inline constexpr int kMostRanks = 1024;
inline constexpr int kMostNeighbours = 64;

struct Heat {
  Podium podium;
  LongType done;  ///< Ranks that earlier heats found.
  int k;
  bool isLast;
  int capacity;  ///< Of a warp's shortlist.
  int tadAxes;
  int candidateAxes;
  int rows;          ///< TADs in a tile.
  LongType steps;    ///< Blocks of candidates.
  Candidate* saved;  ///< The winners of each split.
};

struct TopKKernels {
  const void* byWarp;
  const void* byThread;
};
TopKKernels topKKernels(DataType type);

struct NearestKernel {
  const void* function;
  int tads;  ///< Along each side of a tile.
  int partialBytes;
};
NearestKernel nearestKernel(const folds::Recipe& recipe, LongType k);

}  // namespace tadpole::gpu
