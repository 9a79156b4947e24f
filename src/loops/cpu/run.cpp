// The host driver: shares tiles and chunks among threads, and merges chunks in order.
#include <loops/cpu/all_pairs.h>
#include <loops/cpu/tile_folder.h>

#include <cstring>
#include <vector>

namespace tadpole::cpu {

namespace {

using sd::OmpLaunchHelper;

void runWholeTiles(const Job& job, const Kernels& kernels, const Schedule& schedule, const TileFolder& folder) {
  forEachShare(schedule.threads, schedule.tiles, schedule.bytes, [&](Workspace& workspace, LongType first, LongType end) {
    for (Walk tile(job.plan.kept, schedule.kept, first);; tile.next()) {
      const Offsets origin = job.plan.origin + tile.at();
      const int outputs = tile.extent(schedule.kept.first);
      folder.fold(workspace, origin, outputs, 0, schedule.steps, {});
      finishInto(job, kernels, workspace.tile(), 0, outputs, origin, schedule.laneStride);
      if (++first == end) return;
    }
  });
}

void runChunks(const Job& job, const Kernels& kernels, const Schedule& schedule, const TileFolder& folder) {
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
  OmpLaunchHelper::parallelFor(OmpLaunchHelper::betterThreads(bytes, schedule.threads), schedule.tiles, bytes, [&](int, LongType first, LongType end) {
    for (Walk tile(job.plan.kept, schedule.kept, first); first < end; ++first, tile.next()) {
      const int outputs = tile.extent(schedule.kept.first);
      for (LongType chunk = 1; chunk < schedule.chunks; ++chunk) {
        kernels.merge(savedTile(first, 0), savedTile(first, chunk), 0, outputs, 0, job.recipe.settings);
      }
      finishInto(job, kernels, savedTile(first, 0), 0, outputs, job.plan.origin + tile.at(), schedule.laneStride);
    }
  });
}

}  // namespace

void run(Job& job, const Context& context) {
  const InstructionSet& isa = activeInstructionSet();
  const Kernels& kernels = isa.kernelsFor(job.recipe);
  if (suitsAllPairs(job)) return runAllPairs(job, isa, kernels, context.threads);
  const Schedule schedule = scheduleFor(job, kernels, context.threads);
  const TileFolder folder(job, isa, kernels, schedule);
  (schedule.chunks == 1 ? runWholeTiles : runChunks)(job, kernels, schedule, folder);
}

std::string explain(Job& job) {
  if (suitsAllPairs(job)) return "all-pairs in register tiles";
  return toString(scheduleFor(job, activeInstructionSet().kernelsFor(job.recipe), 1));
}

}  // namespace tadpole::cpu
