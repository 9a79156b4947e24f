// Folds steps of one tile of outputs into a workspace's partials, as a schedule lays them out.
#pragma once

#include <loops/cpu/schedule.h>
#include <loops/cpu/stager.h>

#include <atomic>

namespace tadpole::cpu {

/// Lets the chunks of one tile stop once an earlier one has the answer.
struct EarlyStop {
  std::atomic<LongType>* settledChunk = nullptr;
  LongType chunk = 0;
};

class TileFolder {
 public:
  TileFolder(const Job& job, const InstructionSet& isa, const Kernels& kernels, const Schedule& schedule)
      : job_(job), kernels_(kernels), schedule_(schedule), stager_(job, isa, kernels) {}

  /// Leaves the partials of a patch's outputs in the first lanes of the workspace. `toNextTile` is for prefetching.
  void fold(Workspace& workspace, const Patch& patch, const Offsets& toNextTile, LongType firstStep, LongType endStep,
            EarlyStop stop) const;

 private:
  /// What one step reads: a piece for each lane of each layer.
  struct Slab {
    Offsets at;
    Offsets toNext;
    int lanes;
    int layers;
    int length;
    int rows = 1;  ///< A piece may take `length` elements from each of several steps along the second reduced axis.
  };

  void foldStep(Workspace& workspace, const Slab& slab, bool replace) const;
  void foldSlab(Workspace& workspace, const Slab& slab, bool replace) const;
  void summarizeLayers(Workspace& workspace, const Slab& slab) const;
  void summarize(Workspace& workspace, const Slab& slab, int firstLane) const;
  bool readsColumnsDirectly(int lanes) const;
  void summarizeRows(Workspace& workspace, const Slab& slab, int firstLane) const;
  void summarizeColumns(Workspace& workspace, const Slab& slab, int firstLane) const;
  void summarizeTransposed(Workspace& workspace, const Slab& slab) const;

  const Job& job_;
  const Kernels& kernels_;
  const Schedule& schedule_;
  Stager stager_;
};

}  // namespace tadpole::cpu
