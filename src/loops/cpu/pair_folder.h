// Folds a tile of pairs into a workspace's partials: y's TADs are transposed once, and meet many of x's while they
// are in the cache.
#pragma once

#include <loops/cpu/stager.h>
#include <loops/cpu/walk.h>

namespace tadpole::cpu {

class PairFolder {
 public:
  /// `down` steps from one TAD of x to the next, and `across` likewise in y.
  PairFolder(const Job& job, const InstructionSet& isa, const Kernels& kernels, const Offsets& down,
             const Offsets& across)
      : job_(job), kernels_(kernels), stager_(job, isa, kernels), down_(down), across_(across) {
    const LongType extent = std::max<LongType>(job.plan.reduced[0].extent, 1);
    reduced_.first = {0, ceilDiv(extent, ceilDiv(extent, kLongestPairPiece))};
  }

  /// Partials with few fields leave room in the workspace for several blocks of rows.
  int mostRows() const { return kPairRows * std::min(kMostPartialFields / kernels_.partialFields, 4); }

  /// A row's partials are in this tile, from `firstLaneOf(row)` on.
  Tile partialsOf(Workspace& workspace, int row) const {
    return {workspace.partials + row / kPairRows * kFieldPitch * kernels_.partialFields, kFieldPitch};
  }
  static int firstLaneOf(int row) { return row % kPairRows * kPairLanes; }

  /// For up to `mostRows()` TADs of x and kPairLanes of y.
  void fold(Workspace& workspace, const Offsets& origin, int rows, int lanes) const {
    const Offsets& along = job_.plan.reduced[0].stride;
    const LongType steps = reduced_.stepsIn(job_.plan.reduced);
    for (int row = 0; row < rows && steps == 0; row += kPairRows)
      kernels_.clear(partialsOf(workspace, row), kTileLanes);
    Walk walk(job_.plan.reduced, reduced_, 0);
    for (LongType step = 0; step < steps; ++step, walk.next()) {
      const Offsets at = origin + walk.at();
      const int length = walk.extent(reduced_.first);
      const Strip y = stager_.stage(job_.y, {at.y, along.y, across_.y, length, lanes}, stager_.pitchFor(kPairLanes),
                                    workspace.y, workspace);
      for (int row = 0; row < rows; row += kPairRows) {
        const int count = std::min(kPairRows, rows - row);
        const Strip x = stager_.stage(job_.x, {at.x + row * down_.x, down_.x, along.x, count, length},
                                      stager_.pitchFor(length), workspace.x, workspace);
        kernels_.pairs.summarize({x, y, lanes, length, 0, false}, job_.recipe.settings, workspace.summaries);
        kernels_.pairs.absorb(workspace.summaries, partialsOf(workspace, row), count * kPairLanes, {0, 0, length},
                              job_.recipe.settings, step == 0);
      }
    }
  }

 private:
  const Job& job_;
  const Kernels& kernels_;
  Stager stager_;
  Offsets down_;
  Offsets across_;
  Blocking reduced_;
};

}  // namespace tadpole::cpu
