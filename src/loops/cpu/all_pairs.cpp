#include <loops/cpu/all_pairs.h>
#include <loops/cpu/tile_folder.h>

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

class PairFolder {
 public:
  PairFolder(const Job& job, const InstructionSet& isa, const Kernels& kernels, PairAxes axes)
      : job_(job),
        kernels_(kernels),
        stager_(job, isa, kernels),
        down_(job.plan.kept[axes.x].stride),
        across_(job.plan.kept[axes.y].stride),
        kept_{{axes.x, LongType{kPairRows} * std::min(kMostPartialFields / kernels.partialFields, 4)},
              {axes.y, kPairLanes}} {
    const LongType extent = job.plan.reduced[0].extent;
    reduced_.first = {0, ceilDiv(extent, ceilDiv(extent, kLongestPairPiece))};
  }

  LongType tiles() const { return kept_.stepsIn(job_.plan.kept); }

  void run(Workspace& workspace, LongType first, LongType end) const {
    Walk tile(job_.plan.kept, kept_, first);
    for (; first < end; ++first, tile.next()) {
      const Offsets origin = job_.plan.origin + tile.at();
      const int rows = tile.extent(kept_.first);
      const int lanes = tile.extent(kept_.second);
      fold(workspace, origin, rows, lanes);
      for (int row = 0; row < rows; ++row) {
        finishInto(job_, kernels_, partialsOf(workspace, row), row % kPairRows * kPairLanes, lanes,
                   origin + down_ * row, across_);
      }
    }
  }

 private:
  /// Partials with few fields leave room in the workspace for several blocks of rows.
  Tile partialsOf(Workspace& workspace, int row) const {
    return {workspace.partials + row / kPairRows * kFieldPitch * kernels_.partialFields, kFieldPitch};
  }

  void fold(Workspace& workspace, const Offsets& origin, int rows, int lanes) const {
    const Offsets& along = job_.plan.reduced[0].stride;
    const LongType steps = reduced_.stepsIn(job_.plan.reduced);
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

  const Job& job_;
  const Kernels& kernels_;
  Stager stager_;
  Offsets down_;
  Offsets across_;
  Blocking kept_;
  Blocking reduced_;
};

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
  const PairFolder folder(job, isa, kernels, orient(job));
  const LongType bytes = std::min(job.plan.outputs * job.plan.length, LongType{1} << 50) * kernels.laneBytes;
  forEachShare(sd::OmpLaunchHelper::betterThreads(bytes, maxThreads), folder.tiles(), bytes,
               [&](Workspace& workspace, LongType first, LongType end) { folder.run(workspace, first, end); });
}

}  // namespace tadpole::cpu
