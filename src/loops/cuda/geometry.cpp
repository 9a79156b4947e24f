#include <loops/cuda/arrangement.h>

#include <algorithm>

namespace tadpole::gpu {

namespace {

std::optional<Geometry> arrangeAllPairs(const Arrangement& arrangement) {
  // With fewer TADs on a side, reading the other side again costs less than a mostly empty tile.
  constexpr LongType kFewestTads = 24;
  const Plan& plan = arrangement.plan;
  Launch& launch = arrangement.launch;
  const PairAxes axes = pairAxesOf(plan);
  if (!arrangement.isPair() || axes.x < 0 || axes.y < 0) return {};
  if (std::min(plan.kept[axes.x].extent, plan.kept[axes.y].extent) < kFewestTads) return {};
  launch.tiles = arrangement.setKept(axes.y, LongType{kPairThreads} * arrangement.kernels.pairsInThread, axes.x);
  if (launch.tiles < arrangement.multiprocessors / 4 && plan.length > 1024) return {};  // Long TADs are better split.
  launch.down = plan.kept[axes.x];

  return Geometry{"all-pairs", arrangement.kernels.pairs};
}

}  // namespace

LongType Arrangement::setKept(int first, LongType block, int second, int skipped) const {
  LongType blocks = 1;
  launch.keptAxes = 0;
  const auto add = [&](const Axis& axis, LongType size) {
    launch.axes[launch.keptAxes++] = {Divisor::of(ceilDiv(axis.extent, size)), axis.stride * size};
    blocks *= ceilDiv(axis.extent, size);
  };
  add(plan.kept[first], block);
  if (second >= 0) add(plan.kept[second], block);
  for (int i = 0; i < plan.kept.count; ++i) {
    if (i != first && i != second && i != skipped) add(plan.kept[i], 1);
  }
  launch.across = plan.kept[first];
  launch.block = static_cast<int>(block);
  setReduced(0);
  return blocks;
}

void Arrangement::setReduced(int along) const {
  launch.along = plan.reduced[along];
  launch.outerAxes = 0;
  for (int i = 0; i < plan.reduced.count; ++i) {
    const Axis& axis = plan.reduced[i];
    if (i != along) launch.axes[launch.keptAxes + launch.outerAxes++] = {Divisor::of(axis.extent), axis.stride};
  }
  launch.sharing.rows = plan.length == 0 ? 0 : plan.length / launch.along.extent;
}

Geometry arrange(Launch& launch, const Job& job, const Kernels& kernels, int multiprocessors) {
  const Offsets& origin = job.plan.origin;
  launch.x = {job.x.data + origin.x * job.elementBytes, job.x.begin, job.x.end};
  launch.y = {job.y.data + origin.y * job.elementBytes, job.y.begin, job.y.end};
  launch.sinks[0] = {job.z.data + origin.out * sizeOf(job.z.target.type), job.z.target};
  launch.sinks[1] = {job.companion.data + origin.companion * sizeOf(job.companion.target.type), job.companion.target};
  launch.settings = job.recipe.settings;
  launch.elementBytes = job.elementBytes;

  const Arrangement arrangement{launch, job, kernels, multiprocessors};
  if (const auto geometry = arrangeAllPairs(arrangement)) return *geometry;
  if (const auto geometry = arrangeStaged(arrangement)) return *geometry;
  return arrangeInGroups(arrangement);
}

}  // namespace tadpole::gpu
