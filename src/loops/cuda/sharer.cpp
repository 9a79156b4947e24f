#include <loops/cuda/scratch.h>
#include <loops/cuda/sharer.h>

#include <cmath>

namespace tadpole::gpu {

namespace {
/// More waves than this gain nothing.
constexpr LongType kMostWaves = 15;
/// A wave counts as full from this percentage.
constexpr LongType kFullWave = 88;
}  // namespace

LongType Sharer::splitsFor(const Kernel& kernel, LongType tiles, LongType lanes) const {
  const LongType resident = residentBlocks(kernel);
  const LongType turns = ceilDiv(piecesInTad(kernel), lanes);
  if (tiles >= resident * kManyWaves || turns <= 2) return 1;
  const LongType savedBytes = launch.groups * kernel.columns * kernels.partialBytes;
  const auto mostSaved =
      static_cast<LongType>(std::min((kSlabBytes - kZeroedBytes) / savedBytes, kZeroedBytes / sizeof(Meeting) / tiles));
  // Multiprocessors differ in speed, which many short blocks even out. A few waves of them only cost more merges.
  const LongType mostSplits =
      std::min({mostSaved, resident * kMostWaves / tiles, turns / (kernels.partialBytes <= 8 ? 4 : 8)});
  if (waitsForMemory() && mostSplits * tiles >= resident * kManyWaves) return mostSplits;
  // Otherwise the fewest waves that are nearly full; a lane keeps several turns unless the first wave has room.
  LongType splits = std::min(resident / tiles, turns);
  for (LongType waves = 2; waves <= kManyWaves && splits * tiles * 100 < resident * (waves - 1) * kFullWave; ++waves) {
    const LongType more = resident * waves / tiles;
    if (more > turns / 8 || more > mostSaved) break;
    splits = more;
  }
  return std::max<LongType>(std::min(splits, mostSaved), 1);
}

/// Each level of merging costs a trip to memory, and so does each further batch of a lane's loads.
int Sharer::fanInFor(const Kernel& kernel, LongType splits, LongType lanes) const {
  const LongType atOnce = kernels.partialBytes > 16 ? 1 : kernels.partialBytes * kernel.columns > 32 ? 2 : 4;
  const bool isFlat = splits <= std::max<LongType>(2 * lanes * atOnce, 4);
  return static_cast<int>(powerAtLeast(isFlat ? splits : std::llround(std::sqrt(splits)) + 1));
}

/// A search uses the zeroed scratch itself. Blocks that wait must leave room for those that they wait for.
bool Sharer::suitsPosting(LongType splits) const {
  const LongType bytes = launch.groups * splits * 2 * kernels.partialBytes;
  return kernels.partialBytes <= kMostPostedBytes && job.recipe.op.fold != Fold::Find &&
         bytes <= static_cast<LongType>(kZeroedBytes) && launch.tiles <= multiprocessors;
}

/// The lanes along a row, out of `total`, that leave the busiest lane with the fewest turns.
LongType Sharer::alongLanesFor(const Kernel& kernel, LongType total, LongType span) const {
  const LongType inRow = piecesInRow(kernel);
  const auto turnsWith = [&](LongType along) { return ceilDiv(inRow, along) * ceilDiv(sharing_.rows, total / along); };
  LongType best = std::min(inRow, total / span * span);
  for (LongType along = span; along < std::min(inRow, total); along *= 2) {
    if (turnsWith(along) < turnsWith(best)) best = along;
  }
  // A team of any size may take a short row in a few turns, if that leaves clearly fewer lanes idle.
  for (LongType turns = 2; turns <= 4 && kernel.packet > 1 && sharing_.rows > 1; ++turns) {
    const LongType along = ceilDiv(inRow, turns);
    if (along >= 3 && along <= std::min(total, kWarp) && turnsWith(along) < turnsWith(best) - turnsWith(best) / 8)
      best = along;
  }
  return best;
}

Geometry Sharer::share(const char* pattern, const Kernel& kernel, dim3 block) {
  const LongType outer = LongType{block.x} * block.z;
  const LongType lanes = sharing_.lanesAdjacent ? outer : block.y;
  launch.tiles = ceilDiv(launch.groups, sharing_.lanesAdjacent ? block.y : outer);
  const LongType splits = splitsFor(kernel, launch.tiles, lanes);
  launch.fanIn = fanInFor(kernel, splits, lanes);
  launch.posts = kernel.packet > 1 && splits > 1 && splits <= lanes && suitsPosting(splits);
  const LongType total = lanes * splits / (sharing_.rowsAdjacent ? sharing_.rowLanes : 1);
  // Spans keep the loads of neighbouring lanes together. They divide the lanes along a row, or there is one.
  const LongType inBlock = total / splits;
  const LongType span = inBlock % kWarp == 0 ? kWarp : inBlock;
  LongType along = alongLanesFor(kernel, total, span);
  const bool isOneSpan = (along == piecesInRow(kernel) || along % span != 0) && along <= kBlockThreads;
  if (!isOneSpan) along = roundUp(along, span);
  sharing_.alongLanes = static_cast<unsigned>(along);
  if (!sharing_.rowsAdjacent) sharing_.rowLanes = static_cast<unsigned>(launch.outerAxes == 0 ? 1 : total / along);
  sharing_.spanLanes = static_cast<int>(isOneSpan ? along : span);
  sharing_.turnElements = along * kernel.loads * kernel.packet;

  const Offsets step = launch.along.stride * job.elementBytes;
  const bool hasTurns = sharing_.turnElements < launch.along.extent;
  const Offsets turn = step * (hasTurns ? sharing_.turnElements : 0);
  const Offsets load = step * std::min<LongType>(sharing_.spanLanes, launch.along.extent);
  sharing_.xTurn = turn.x, sharing_.yTurn = turn.y;
  sharing_.xLoadStep = load.x, sharing_.yLoadStep = load.y;

  // A lane must meet indices in order, or want none.
  const auto weightOf = [](const Axis& axis) { return axis.stride.out; };
  const bool isOrdered =
      launch.along.stride.out == 0 || (!sharing_.rowsAdjacent && std::ranges::is_sorted(plan.reduced, {}, weightOf));
  const LongType turns = piecesInTad(kernel) / (lanes * splits);
  sharing_.stopsEarly = job.recipe.op.fold == Fold::Find && !job.recipe.settings.last && isOrdered && turns >= 4;
  // Blocks that start early go wherever there is room, and a few long waves then lose up to 8%.
  const bool startsEarly = turns < 8 || launch.tiles * splits > residentBlocks(kernel) * kManyWaves;
  return {pattern, kernel.function, block, static_cast<int>(splits), 0, startsEarly};
}

}  // namespace tadpole::gpu
