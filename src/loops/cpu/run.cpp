// The host driver: folds tiles and their chunks on threads, and merges the chunks in order.
#include <loops/cpu/all_pairs.h>
#include <loops/cpu/prefetch.h>
#include <loops/cpu/run.h>
#include <loops/cpu/shares.h>
#include <loops/cpu/tile_folder.h>
#include <loops/cpu/tile_writer.h>

#include <cstring>
#include <memory>
#include <vector>

namespace tadpole::cpu {

namespace {

using sd::OmpLaunchHelper;

/// A worker would otherwise meet these lines of the caller's cache one after another.
void prefetchOrders(const Job& job, const Schedule& schedule, const TileFolder& folder) {
  const auto fetch = [](const void* first, const void* end) {
    prefetchLines(first, 0, static_cast<const char*>(end) - static_cast<const char*>(first) + kLineBytes - 1);
  };
  fetch(&schedule, &schedule + 1);
  fetch(&folder, &folder + 1);
  fetch(&job.plan.kept, job.plan.kept.begin());
  fetch(&job.plan.reduced, job.plan.reduced.begin());
  fetch(&job.plan.origin, &job + 1);
}

Patch patchOf(const Job& job, const Schedule& schedule, const Walk& tile) {
  return {job.plan.origin + tile.at(), tile.extent(schedule.kept.first), tile.extent(schedule.kept.second)};
}

template <class Finisher>
void runWholeTiles(const Job& job, const Schedule& schedule, const TileFolder& folder, const Finisher& finish) {
  forEachShare(schedule.threads, schedule.tiles, schedule.bytes,
               [&](Workspace& workspace, LongType first, LongType end) {
                 if (workspace.thread != 0) prefetchOrders(job, schedule, folder);
                 for (Walk tile(job.plan.kept, schedule.kept, first); first < end; ++first) {
                   const Patch patch = patchOf(job, schedule, tile);
                   tile.next();
                   const Offsets toNext = job.plan.origin + tile.at() + patch.at * -1;
                   folder.fold(workspace, patch, toNext, 0, schedule.steps, {});
                   finish(workspace, patch);
                 }
               });
}

/// Leaves the partials of each chunk of each tile in `saved`, in that order.
void foldChunks(const Job& job, const Kernels& kernels, const Schedule& schedule, const TileFolder& folder,
                TileSeries saved) {
  std::vector<std::atomic<LongType>> settledChunks(schedule.stopsEarly ? schedule.tiles : 0);
  for (auto& chunk : settledChunks) chunk = schedule.chunks;
  const auto foldTasks = [&, saved, settled = settledChunks.data()](Workspace& workspace, LongType first,
                                                                    LongType end) {
    if (workspace.thread != 0) prefetchOrders(job, schedule, folder);
    for (LongType task = first; task < end; ++task) {
      const LongType index = task / schedule.chunks;
      const LongType chunk = task % schedule.chunks;
      const Patch patch = patchOf(job, schedule, Walk(job.plan.kept, schedule.kept, index));
      folder.fold(workspace, patch, schedule.laneStride * patch.lanes,
                  OmpLaunchHelper::shareStart(schedule.steps, schedule.chunks, chunk),
                  OmpLaunchHelper::shareStart(schedule.steps, schedule.chunks, chunk + 1),
                  {schedule.stopsEarly ? settled + index : nullptr, chunk});
      const Tile to = saved.from(task).first;
      for (int field = 0; field < kernels.partialFields; ++field)
        std::memcpy(to.fields + field * to.pitch, workspace.partials + field * kFieldPitch, to.pitch);
    }
  };
  forEachShare(schedule.threads, schedule.tiles * schedule.chunks, schedule.bytes, foldTasks);
}

/// Where the tiles are fewer than the threads, each takes a slice of one's lanes.
template <class Finisher>
void finishChunks(const Job& job, const Kernels& kernels, const Schedule& schedule, TileSeries saved,
                  const Finisher& finish) {
  // Partials in other cores' caches take this many times as long to read as the input does.
  constexpr LongType kSavedWeight = 8;
  constexpr LongType kLanesInLine = 8;
  const LongType bytes = schedule.tiles * schedule.chunks * saved.step * kSavedWeight;
  const int threads = OmpLaunchHelper::betterThreads(bytes, schedule.threads);
  const LongType lanes = schedule.kept.first.size;
  const LongType wanted = schedule.kept.second.size > 1 ? 1 : ceilDiv(threads, schedule.tiles);
  const LongType width = roundUp(ceilDiv(lanes, wanted), schedule.neighbours > 1 ? schedule.neighbours : kLanesInLine);
  const LongType slices = ceilDiv(lanes, width);
  forEachShare(threads, schedule.tiles * slices, bytes, [&](Workspace& workspace, LongType first, LongType end) {
    for (LongType task = first; task < end; ++task) {
      Patch patch = patchOf(job, schedule, Walk(job.plan.kept, schedule.kept, task / slices));
      const auto firstLane = static_cast<int>(task % slices * width);
      if (firstLane >= patch.lanes) continue;
      patch.at = patch.at + schedule.laneStride * firstLane;
      patch.lanes = static_cast<int>(std::min<LongType>(width, patch.lanes - firstLane));
      kernels.mergeSeries(workspace.tile(), saved.from(task / slices * schedule.chunks), schedule.chunks, firstLane,
                          patch.outputs(), job.recipe.settings);
      finish(workspace, patch);
    }
  });
}

template <class Finisher>
void runChunks(const Job& job, const Kernels& kernels, const Schedule& schedule, const TileFolder& folder,
               const Finisher& finish) {
  const ptrdiff_t pitch = schedule.kept.first.size * schedule.kept.second.size * 8;
  // Threads that wrote to one cache line would take turns.
  const ptrdiff_t step = roundUp(pitch * kernels.partialFields, kWidestVectorBytes);
  const auto memory = std::make_unique_for_overwrite<char[]>(schedule.tiles * schedule.chunks * step);
  const TileSeries saved{{memory.get(), pitch}, step};
  foldChunks(job, kernels, schedule, folder, saved);
  finishChunks(job, kernels, schedule, saved, finish);
}

/// Calls `finish(workspace, patch)` once a workspace holds all that a patch's outputs need.
template <class Finisher>
void runTiles(const Job& job, const InstructionSet& isa, const Kernels& kernels, const Schedule& schedule,
              const Finisher& finish) {
  const TileFolder folder(job, isa, kernels, schedule);
  schedule.chunks == 1 ? runWholeTiles(job, schedule, folder, finish)
                       : runChunks(job, kernels, schedule, folder, finish);
}

/// One output from one piece that is read where it lies. Most small calls are that, and need no schedule.
bool isOnePiece(const Job& job, const Kernels& kernels) {
  const Plan& plan = job.plan;
  const Offsets& along = plan.reduced[0].stride;
  return plan.outputs == 1 && plan.reduced.count == 1 && along.x == 1 && along.y == (job.recipe.op.isPair() ? 1 : 0) &&
         plan.length >= kernels.vectorLanes && plan.length <= kernels.longestRow && kernels.convertsTo == sd::INHERIT;
}

void runOnePiece(const Job& job, const Kernels& kernels) {
  const Offsets& origin = job.plan.origin;
  Workspace& workspace = callerWorkspace();
  // Field by field: a braced block is first cleared by a string instruction, which is slow to start.
  Block block;
  block.x = {job.x.data + origin.x * job.elementBytes, 0, 0, 0};
  block.y = {job.y.data + origin.y * job.elementBytes, 0, 0, 0};
  block.lanes = 1;
  block.length = static_cast<int>(job.plan.length);
  block.firstLane = 0;
  block.oneTad = false;
  kernels.rows.summarize(block, job.recipe.settings, workspace.summaries);
  finishInto(job, {workspace.summaryTile(), kernels.rows.finish}, 0, 1, {}, {});
}

[[gnu::noinline]] void runScheduled(Job& job, const InstructionSet& isa, const Kernels& kernels, int maxThreads) {
  if (suitsAllPairs(job)) return runAllPairs(job, isa, kernels, maxThreads);
  const Axis stub = spreadStubbyRows(job.plan, kernels).value_or(Axis{1, {}});
  const int neighbours = static_cast<int>(stub.extent);
  Schedule schedule = scheduleFor(job, kernels, maxThreads, neighbours);
  schedule.keepsSummaries = schedule.steps == 1 && schedule.lanes == Lanes::Outputs && neighbours == 1;
  const FinishLanes finishSummaries = (schedule.byRows ? kernels.rows : kernels.columns).finish;
  runTiles(job, isa, kernels, schedule, [&](Workspace& workspace, Patch patch) {
    const Folded folded = schedule.keepsSummaries ? Folded{workspace.summaryTile(), finishSummaries}
                                                  : Folded{workspace.tile(), kernels.finish};
    if (patch.layers > 1) return finishLayers(job, isa, schedule, folded, patch, workspace.x);
    if (neighbours > 1) {
      patch.lanes /= neighbours;
      patch.at.out /= neighbours;
      patch.at.companion /= neighbours;
      kernels.mergeNeighbours(folded.tile, patch.lanes, neighbours, stub.stride.out, job.recipe.settings);
    }
    finishInto(job, folded, 0, patch.lanes, patch.at, schedule.laneStride);
  });
}

}  // namespace

void run(Job& job, const Context& context) {
  const InstructionSet& isa = activeInstructionSet();
  const Kernels& kernels = isa.kernelsFor(job.recipe);
  isOnePiece(job, kernels) ? runOnePiece(job, kernels) : runScheduled(job, isa, kernels, context.threads);
}

void foldInto(const Job& job, int maxThreads, const Deliver& deliver) {
  const InstructionSet& isa = activeInstructionSet();
  const Kernels& kernels = isa.kernelsFor(job.recipe);
  const Schedule schedule = scheduleFor(job, kernels, maxThreads);
  runTiles(job, isa, kernels, schedule, [&](Workspace& workspace, const Patch& patch) {
    for (int layer = 0; layer < patch.layers; ++layer) {
      deliver(workspace.tile(), layer * patch.lanes, patch.lanes, patch.at + schedule.layerStride * layer,
              schedule.laneStride);
    }
  });
}

std::string explain(Job& job) {
  if (suitsAllPairs(job)) return "all-pairs in register tiles";
  const Kernels& kernels = activeInstructionSet().kernelsFor(job.recipe);
  const Axis stub = spreadStubbyRows(job.plan, kernels).value_or(Axis{1, {}});
  return toString(scheduleFor(job, kernels, 1, static_cast<int>(stub.extent)));
}

}  // namespace tadpole::cpu
