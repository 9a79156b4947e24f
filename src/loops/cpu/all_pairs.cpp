#include <loops/cpu/all_pairs.h>
#include <loops/cpu/pair_folder.h>
#include <loops/cpu/shares.h>
#include <loops/cpu/tile_writer.h>

namespace tadpole::cpu {

namespace {

constexpr LongType kFewestTads = 8;

/// Makes y the operand across the lanes: the one that is contiguous in the output, unless it has too few TADs.
PairAxes orient(Job& job) {
  Plan& plan = job.plan;
  const PairAxes axes = pairAxesOf(plan);
  const LongType yTads = plan.kept[axes.y].extent;
  if (yTads >= kPairLanes / 2 || yTads >= plan.kept[axes.x].extent) return axes;
  std::swap(job.x, job.y);
  std::swap(plan.origin.x, plan.origin.y);
  for (Axes* list : {&plan.kept, &plan.reduced}) {
    for (int i = 0; i < list->count; ++i) std::swap((*list)[i].stride.x, (*list)[i].stride.y);
  }
  return {axes.y, axes.x};
}

}  // namespace

bool suitsAllPairs(const Job& job) {
  const Plan& plan = job.plan;
  if (plan.kept.count < 2 || !job.recipe.op.isPair() || plan.length == 0) return false;
  const PairAxes axes = pairAxesOf(plan);
  if (axes.x < 0 || axes.y < 0) return false;
  const auto [fewer, more] = std::minmax(plan.kept[axes.x].extent, plan.kept[axes.y].extent);
  return fewer >= kFewestTads && more >= kPairLanes / 2;
}

void runAllPairs(Job& job, const InstructionSet& isa, const Kernels& kernels, int maxThreads) {
  const PairAxes axes = orient(job);
  const Offsets& down = job.plan.kept[axes.x].stride;
  const Offsets& across = job.plan.kept[axes.y].stride;
  const PairFolder folder(job, isa, kernels, down, across);
  const Blocking kept{{axes.x, folder.mostRows()}, {axes.y, kPairLanes}};
  const auto runTiles = [&](Workspace& workspace, LongType first, LongType end) {
    for (Walk tile(job.plan.kept, kept, first); first < end; ++first, tile.next()) {
      const Offsets origin = job.plan.origin + tile.at();
      const int rows = tile.extent(kept.first);
      const int lanes = tile.extent(kept.second);
      folder.fold(workspace, origin, rows, lanes);
      for (int row = 0; row < rows; ++row) {
        finishInto(job, {folder.partialsOf(workspace, row), kernels.finish}, PairFolder::firstLaneOf(row), lanes,
                   origin + down * row, across);
      }
    }
  };
  const LongType bytes = std::min(job.plan.outputs * job.plan.length, LongType{1} << 50) * kernels.laneBytes;
  forEachShare(sd::OmpLaunchHelper::betterThreads(bytes, maxThreads), kept.stepsIn(job.plan.kept), bytes, runTiles);
}

}  // namespace tadpole::cpu
