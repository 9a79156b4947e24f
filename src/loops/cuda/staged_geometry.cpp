// Lays out the short-row kernel's tile in shared memory. The sizes were measured on an H100.
#include <loops/cuda/arrangement.h>

#include <algorithm>

namespace tadpole::gpu {

namespace {

/// What a tile aims for, which leaves room for a multiprocessor's full share of blocks.
constexpr LongType kTileBytes = 12 << 10;
/// A tile grows to this for the sake of segments that keep a whole warp copying.
constexpr LongType kSegmentedTileBytes = 20 << 10;
/// What a block may take without opting in to more shared memory.
constexpr LongType kMostTileBytes = 44 << 10;
/// Rows that are reduced across go through shared memory up to this many.
constexpr LongType kShallowColumns = 40;

/// One segment if the TADs of neighbouring outputs are compact, else one for each position in the TAD.
std::optional<Stage> stageOf(const Job& job, LongType Offsets::*operand, const Axis& acrossAxis,
                             const Axis& innerAxis) {
  const LongType length = job.plan.length;
  const LongType along = job.plan.reduced[0].stride.*operand;
  const LongType across = acrossAxis.stride.*operand;
  const LongType inner = innerAxis.stride.*operand;
  const int bytes = job.elementBytes;
  if (along < 0 || across < 0 || inner < 0) return {};
  const auto narrow = [&](LongType elements) { return static_cast<int>(elements * bytes); };
  const LongType span = (length - 1) * along + (innerAxis.extent - 1) * inner + 1;
  const LongType loosest = 4 * length * innerAxis.extent;
  if (span <= loosest && across <= loosest)
    return Stage{0, 1, 0, narrow(across), narrow(inner), narrow(along), narrow(span), 0};
  if (across <= 2 && innerAxis.extent == 1 && length <= kShallowColumns) {
    return Stage{0, static_cast<int>(length), 0, narrow(across), 0, 0, bytes, along * bytes};
  }
  return {};
}

/// Places a stage for so many outputs at `start`, and returns where it ends.
int place(Stage& stage, int start, LongType outputs) {
  const LongType padded =
      roundUp((outputs - 1) * stage.outputStep + stage.segmentSpan, kPacketBytes) + 2 * LongType{kPacketBytes};
  stage.start = start;
  stage.pitch = static_cast<int>(padded + stage.segmentStride % kPacketBytes);
  if (stage.segments > 1) stage.elementStep = stage.pitch;
  return start + static_cast<int>(roundUp(LongType{stage.segments} * stage.pitch, kPacketBytes));
}

/// A tile takes a block of one kept axis, and the whole of an inner one.
std::optional<Geometry> tileAcross(const Arrangement& arrangement, int acrossIndex, const Axis& inner) {
  Launch& launch = arrangement.launch;
  const Axis& across = arrangement.plan.kept[acrossIndex];
  const auto x = stageOf(arrangement.job, &Offsets::x, across, inner);
  const auto y = arrangement.isPair() ? stageOf(arrangement.job, &Offsets::y, across, inner) : Stage{};
  if (!x || !y || across.extent * inner.extent < kWarp) return {};
  const LongType turnBytes =
      kStagedThreads * ceilDiv(std::max(x->segments * x->outputStep + y->segments * y->outputStep, 1), inner.extent);
  const LongType turnsForWarp =
      x->segments == 1 ? 1 : kWarp * kPacketBytes / kStagedThreads / std::max(x->outputStep, 1);
  const LongType wanted = std::max(kTileBytes / turnBytes, std::min(turnsForWarp, kSegmentedTileBytes / turnBytes));
  const LongType spread = arrangement.plan.outputs / (LongType{kStagedThreads} * 4 * arrangement.multiprocessors);
  const LongType turns = std::clamp<LongType>(std::min(wanted, spread), 1, 16);
  const LongType block = std::clamp<LongType>(turns * kStagedThreads / inner.extent, 1, across.extent);
  launch.xStage = *x;
  launch.yStage = *y;
  const int sharedBytes = place(launch.yStage, place(launch.xStage, 0, block), block);
  if (sharedBytes > kMostTileBytes) return {};
  launch.tiles = arrangement.setKept(acrossIndex, block, -1, acrossIndex - 1);
  launch.down = inner;
  launch.downReciprocal = static_cast<unsigned>(ceilDiv(1 << 20, inner.extent));
  return Geometry{"short-rows", arrangement.kernels.staged.function, kStagedThreads, 1, sharedBytes};
}

/// Whether dense rows would all start in the same few banks. The shortest are still faster staged.
bool crowdsBanks(LongType length, int elementBytes) {
  const LongType rowBytes = length * elementBytes;
  return std::min<LongType>(rowBytes & -rowBytes, 128) > LongType{8} * elementBytes && (length > 16 || rowBytes > 32);
}

}  // namespace

std::optional<Geometry> arrangeStaged(const Arrangement& arrangement) {
  const Plan& plan = arrangement.plan;
  const Kernels& kernels = arrangement.kernels;
  if (kernels.staged.function == nullptr || plan.reduced.count > 1) return {};
  if (plan.length == 0 || plan.length > kernels.longestStaged) return {};
  if (arrangement.suitsPackets() && crowdsBanks(plan.length, arrangement.job.elementBytes)) return {};
  const bool takesInner = plan.kept.count > 1 && plan.kept[0].extent <= 4 * LongType{kStagedThreads};
  if (const auto geometry = takesInner ? tileAcross(arrangement, 1, plan.kept[0]) : std::nullopt) return geometry;
  return tileAcross(arrangement, 0, {1, {}});
}

}  // namespace tadpole::gpu
