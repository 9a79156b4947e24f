// The host driver: shares tiles and chunks among threads, and merges chunks in order.
#include <loops/cpu/all_pairs.h>
#include <loops/cpu/run.h>
#include <loops/cpu/tile_folder.h>
#include <loops/cpu/tile_writer.h>

#include <cstring>
#include <vector>

namespace tadpole::cpu {

namespace {

using sd::OmpLaunchHelper;

Patch patchOf(const Job& job, const Schedule& schedule, const Walk& tile) {
  return {job.plan.origin + tile.at(), tile.extent(schedule.kept.first), tile.extent(schedule.kept.second)};
}

template <class Finisher>
void runWholeTiles(const Job& job, const Schedule& schedule, const TileFolder& folder, const Finisher& finish) {
  forEachShare(schedule.threads, schedule.tiles, schedule.bytes,
               [&](Workspace& workspace, LongType first, LongType end) {
                 for (Walk tile(job.plan.kept, schedule.kept, first); first < end; ++first) {
                   const Patch patch = patchOf(job, schedule, tile);
                   tile.next();
                   const Offsets toNext = job.plan.origin + tile.at() + patch.at * -1;
                   folder.fold(workspace, patch, toNext, 0, schedule.steps, {});
                   finish(schedule, workspace.tile(), patch, workspace.x);
                 }
               });
}

template <class Finisher>
void runChunks(const Job& job, const Kernels& kernels, const Schedule& schedule, const TileFolder& folder,
               const Finisher& finish) {
  const LongType tasks = schedule.tiles * schedule.chunks;
  const ptrdiff_t pitch = schedule.kept.first.size * schedule.kept.second.size * 8;
  // Threads that wrote to one cache line would take turns.
  const ptrdiff_t savedBytes = roundUp(pitch * kernels.partialFields, kWidestVectorBytes);
  const auto saved = std::make_unique_for_overwrite<char[]>(tasks * savedBytes);
  const auto savedTile = [&](LongType tile, LongType chunk) {
    return Tile{saved.get() + (tile * schedule.chunks + chunk) * savedBytes, pitch};
  };
  std::vector<std::atomic<LongType>> settledChunks(schedule.stopsEarly ? schedule.tiles : 0);
  for (auto& chunk : settledChunks) chunk = schedule.chunks;

  forEachShare(schedule.threads, tasks, schedule.bytes, [&](Workspace& workspace, LongType first, LongType end) {
    for (LongType task = first; task < end; ++task) {
      const LongType index = task / schedule.chunks;
      const LongType chunk = task % schedule.chunks;
      const Patch patch = patchOf(job, schedule, Walk(job.plan.kept, schedule.kept, index));
      folder.fold(workspace, patch, schedule.laneStride * patch.lanes,
                  OmpLaunchHelper::shareStart(schedule.steps, schedule.chunks, chunk),
                  OmpLaunchHelper::shareStart(schedule.steps, schedule.chunks, chunk + 1),
                  {schedule.stopsEarly ? &settledChunks[index] : nullptr, chunk});
      for (int field = 0; field < kernels.partialFields; ++field) {
        std::memcpy(savedTile(index, chunk).fields + field * pitch, workspace.partials + field * kFieldPitch, pitch);
      }
    }
  });

  const LongType bytes = tasks * savedBytes;
  OmpLaunchHelper::parallelFor(
      OmpLaunchHelper::betterThreads(bytes, schedule.threads), schedule.tiles, bytes,
      [&](int, LongType first, LongType end) {
        for (Walk tile(job.plan.kept, schedule.kept, first); first < end; ++first, tile.next()) {
          const Patch patch = patchOf(job, schedule, tile);
          for (LongType chunk = 1; chunk < schedule.chunks; ++chunk) {
            kernels.merge(savedTile(first, 0), savedTile(first, chunk), 0, patch.outputs(), 0, job.recipe.settings);
          }
          finish(schedule, savedTile(first, 0), patch, nullptr);
        }
      });
}

template <class Finisher>
void runTiles(const Job& job, const InstructionSet& isa, const Kernels& kernels, int maxThreads, const Finisher& finish,
              int neighbours = 1) {
  const Schedule schedule = scheduleFor(job, kernels, maxThreads, neighbours);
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
  const int length = static_cast<int>(job.plan.length);
  Workspace& workspace = callerWorkspace();
  const Block block{{job.x.data + origin.x * job.elementBytes, 0, 0, 0},
                    {job.y.data + origin.y * job.elementBytes, 0, 0, 0},
                    1,
                    length,
                    0,
                    false};
  kernels.rows.summarize(block, job.recipe.settings, workspace.summaries);
  kernels.rows.absorb(workspace.summaries, workspace.tile(), 1, {0, 1, length}, job.recipe.settings, true);
  finishInto(job, kernels, workspace.tile(), 0, 1, {}, {});
}

[[gnu::noinline]] void runScheduled(Job& job, const InstructionSet& isa, const Kernels& kernels, int maxThreads) {
  if (suitsAllPairs(job)) return runAllPairs(job, isa, kernels, maxThreads);
  const Axis stub = spreadStubbyRows(job.plan, kernels).value_or(Axis{1, {}});
  const int neighbours = static_cast<int>(stub.extent);
  const auto finish = [&](const Schedule& schedule, Tile partials, Patch patch, char* spare) {
    if (patch.layers > 1) return finishLayers(job, isa, kernels, schedule, partials, patch, spare);
    if (neighbours > 1) {
      patch.lanes /= neighbours;
      patch.at.out /= neighbours;
      patch.at.companion /= neighbours;
      kernels.mergeNeighbours(partials, patch.lanes, neighbours, stub.stride.out, job.recipe.settings);
    }
    finishInto(job, kernels, partials, 0, patch.lanes, patch.at, schedule.laneStride);
  };
  runTiles(job, isa, kernels, maxThreads, finish, neighbours);
}

}  // namespace

void run(Job& job, const Context& context) {
  const InstructionSet& isa = activeInstructionSet();
  const Kernels& kernels = isa.kernelsFor(job.recipe);
  isOnePiece(job, kernels) ? runOnePiece(job, kernels) : runScheduled(job, isa, kernels, context.threads);
}

void foldInto(const Job& job, int maxThreads, const Deliver& deliver) {
  const InstructionSet& isa = activeInstructionSet();
  const auto finish = [&](const Schedule& schedule, Tile partials, const Patch& patch, char* /*spare*/) {
    for (int layer = 0; layer < patch.layers; ++layer)
      deliver(partials, layer * patch.lanes, patch.lanes, patch.at + schedule.layerStride * layer, schedule.laneStride);
  };
  runTiles(job, isa, isa.kernelsFor(job.recipe), maxThreads, finish);
}

std::string explain(Job& job) {
  if (suitsAllPairs(job)) return "all-pairs in register tiles";
  const Kernels& kernels = activeInstructionSet().kernelsFor(job.recipe);
  const Axis stub = spreadStubbyRows(job.plan, kernels).value_or(Axis{1, {}});
  return toString(scheduleFor(job, kernels, 1, static_cast<int>(stub.extent)));
}

}  // namespace tadpole::cpu
