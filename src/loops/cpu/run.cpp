// The host driver: shares tiles and chunks among threads, and merges chunks in order.
#include <loops/cpu/all_pairs.h>
#include <loops/cpu/run.h>
#include <loops/cpu/tile_folder.h>

#include <cstring>
#include <vector>

namespace tadpole::cpu {

namespace {

using sd::OmpLaunchHelper;

template <class Finisher>
void runWholeTiles(const Job& job, const Schedule& schedule, const TileFolder& folder, const Finisher& finish) {
  forEachShare(schedule.threads, schedule.tiles, schedule.bytes,
               [&](Workspace& workspace, LongType first, LongType end) {
                 for (Walk tile(job.plan.kept, schedule.kept, first);; tile.next()) {
                   const Offsets origin = job.plan.origin + tile.at();
                   const int outputs = tile.extent(schedule.kept.first);
                   folder.fold(workspace, origin, outputs, 0, schedule.steps, {});
                   finish(workspace.tile(), outputs, origin, schedule.laneStride);
                   if (++first == end) return;
                 }
               });
}

template <class Finisher>
void runChunks(const Job& job, const Kernels& kernels, const Schedule& schedule, const TileFolder& folder,
               const Finisher& finish) {
  const LongType tasks = schedule.tiles * schedule.chunks;
  const ptrdiff_t pitch = schedule.kept.first.size * 8;
  const ptrdiff_t savedBytes = pitch * kernels.partialFields;
  const auto saved = std::make_unique_for_overwrite<char[]>(tasks * savedBytes);
  // Tasks follow memory: through a row's chunks, or across the tiles of a band of columns.
  const auto savedTile = [&](LongType tile, LongType chunk) {
    return Tile{saved.get() + (tile * schedule.chunks + chunk) * savedBytes, pitch};
  };
  std::vector<std::atomic<LongType>> settledChunks(schedule.stopsEarly ? schedule.tiles : 0);
  for (auto& chunk : settledChunks) chunk = schedule.chunks;

  forEachShare(schedule.threads, tasks, schedule.bytes, [&](Workspace& workspace, LongType first, LongType end) {
    for (LongType task = first; task < end; ++task) {
      const LongType index = schedule.byRows ? task / schedule.chunks : task % schedule.tiles;
      const LongType chunk = schedule.byRows ? task % schedule.chunks : task / schedule.tiles;
      const Walk tile(job.plan.kept, schedule.kept, index);
      folder.fold(workspace, job.plan.origin + tile.at(), tile.extent(schedule.kept.first),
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
          const int outputs = tile.extent(schedule.kept.first);
          for (LongType chunk = 1; chunk < schedule.chunks; ++chunk) {
            kernels.merge(savedTile(first, 0), savedTile(first, chunk), 0, outputs, 0, job.recipe.settings);
          }
          finish(savedTile(first, 0), outputs, job.plan.origin + tile.at(), schedule.laneStride);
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
  const auto finish = [&](Tile partials, int lanes, Offsets at, const Offsets& stride) {
    if (neighbours > 1) {
      lanes /= neighbours;
      at.out /= neighbours;
      at.companion /= neighbours;
      kernels.mergeNeighbours(partials, lanes, neighbours, stub.stride.out, job.recipe.settings);
    }
    finishInto(job, kernels, partials, 0, lanes, at, stride);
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
  runTiles(job, isa, isa.kernelsFor(job.recipe), maxThreads, deliver);
}

std::string explain(Job& job) {
  if (suitsAllPairs(job)) return "all-pairs in register tiles";
  const Kernels& kernels = activeInstructionSet().kernelsFor(job.recipe);
  const Axis stub = spreadStubbyRows(job.plan, kernels).value_or(Axis{1, {}});
  return toString(scheduleFor(job, kernels, 1, static_cast<int>(stub.extent)));
}

}  // namespace tadpole::cpu
