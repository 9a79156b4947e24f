// Fits a plan to the host kernels: which axis the pieces run along, which the lanes of a tile, and how work is cut up.
#pragma once

#include <loops/cpu/kernels.h>
#include <loops/cpu/walk.h>
#include <loops/job.h>

#include <optional>

namespace tadpole::cpu {

/// What the lanes of a tile stand for. In all but the first they share outputs, and are merged at the end.
enum class Lanes {
  Outputs,      ///< Steps along a kept axis.
  Pieces,       ///< Consecutive pieces of one long row.
  OuterRows,    ///< Steps along a second reduced axis.
  Interleaved,  ///< Several rows of a few dense columns, side by side.
};

struct Schedule {
  bool byRows;  ///< Else by columns.
  Lanes lanes;
  Offsets laneStride;
  Offsets pieceStride;
  Offsets layerStride;    ///< A tile may stack its lanes along a second kept axis.
  bool transposesLayers;  ///< That axis is the innermost in memory, right under the pieces'.
  int pieceLength;
  int neighbours;       ///< Adjacent lanes that will become one output.
  int copies;           ///< Lanes that share one output.
  LongType copyWeight;  ///< The index from one of those to the next.
  Blocking kept;        ///< `first` is a tile's lanes, and `second` its layers.
  Blocking reduced;     ///< What one step covers of the innermost axis, and of the lanes' or of joined rows'.
  LongType tiles;
  LongType steps;   ///< In each tile.
  LongType chunks;  ///< That a tile's steps are cut into. Like all that affects rounding, it ignores `threads`.
  LongType bytes;   ///< A measure of the work.
  int threads;
  bool stopsEarly;              ///< Steps meet indices in order, so a settled partial is final.
  bool keepsSummaries = false;  ///< Pieces are whole TADs, and will be finished without becoming partials.
};

/// The outputs of one tile: `lanes` in each of `layers`.
struct Patch {
  Offsets at;
  int lanes;
  int layers;

  int outputs() const { return lanes * layers; }
};

Schedule scheduleFor(const Job& job, const Kernels& kernels, int maxThreads, int neighbours = 1);

/// Applies `spreadInnermost` where that axis is too short for a row, and the columns will be tall.
std::optional<Axis> spreadStubbyRows(Plan& plan, const Kernels& kernels);

std::string toString(const Schedule& schedule);

}  // namespace tadpole::cpu
