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

  /// Leaves the partials of `outputs` outputs, whose TADs start at `origin`, in the first lanes of the workspace.
  void fold(Workspace& workspace, const Offsets& origin, int outputs, LongType firstStep, LongType endStep,
            EarlyStop stop) const;

 private:
  void foldStep(Workspace& workspace, const Offsets& origin, int outputs, const Walk& walk, bool replace) const;
  void foldBlock(Workspace& workspace, const Offsets& at, int lanes, int length, bool replace) const;
  void summarizeRows(Workspace& workspace, const Offsets& at, int lanes, int length) const;
  void summarizeColumns(Workspace& workspace, const Offsets& at, int lanes, int length) const;

  const Job& job_;
  const Kernels& kernels_;
  const Schedule& schedule_;
  Stager stager_;
};

/// Finishes partials into the outputs at `at`, which lie `stride` apart.
inline void finishInto(const Job& job, const Kernels& kernels, Tile partials, int firstLane, int lanes,
                       const Offsets& at, const Offsets& stride) {
  const auto write = [&](const Sink& sink, LongType offset, LongType step) {
    kernels.finish(partials, firstLane, lanes, job.recipe.settings, sink.target,
                   sink.data + offset * sizeOf(sink.target.type), step);
  };
  write(job.z, at.out, stride.out);
  if (job.companion.data != nullptr) write(job.companion, at.companion, stride.companion);
}

}  // namespace tadpole::cpu
