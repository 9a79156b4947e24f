// Lays out the short-row kernel's tile in shared memory. The sizes were measured on an H100.
#include <loops/cuda/arrangement.h>

#include <algorithm>
#include <bit>

namespace tadpole::gpu {

namespace {

/// What a tile aims for, which leaves room for a multiprocessor's full share of blocks.
constexpr LongType kTileBytes = 12 << 10;
/// A tile grows to this for the sake of batches, or of segments that keep a whole warp copying.
constexpr LongType kLargeTileBytes = 22 << 10;
/// And to this for batches of rows that would otherwise crowd the banks.
constexpr LongType kCrowdedTileBytes = 32 << 10;
/// What a block may take without opting in to more shared memory.
constexpr LongType kMostTileBytes = 44 << 10;
/// Rows that are reduced across go through shared memory up to this many, or if they are one wide matrix, nearly twice
/// as many.
constexpr LongType kShallowColumns = 40;
constexpr LongType kShallowWideColumns = 76;
/// A TAD of several rows does while it has fewer than this, each of up to so many bytes.
constexpr LongType kFewRows = 32;
constexpr LongType kShortRowBytes = 64;

/// What a transposing tile would like to write together. It reads a cache line at least.
constexpr LongType kWrittenBytes = 64;

/// What a tile covers: the TADs of a block of `across`, by `downBlock` of `down`.
struct Shape {
  int across;
  int down = -1;
  LongType downBlock = 1;
  bool transposes = false;  ///< `down` is the output's innermost axis, rather than x's.
};

class StagedArranger : Arrangement {
 public:
  explicit StagedArranger(const Arrangement& arrangement) : Arrangement(arrangement) {}

  std::optional<Geometry> arrange() {
    if (kernels.staged[0] == nullptr || plan.length == 0 || plan.length > kernels.longestStaged || !suitsRows())
      return {};
    if (plan.kept.count > 1 && plan.kept[0].extent <= 4 * LongType{kStagedThreads}) {
      const Shape whole{1, 0, plan.kept[0].extent};
      if (const auto geometry = crowdsMatrices() ? std::nullopt : tile(whole)) return geometry;
    }
    if (const auto shape = transposingShape()) {
      if (const auto geometry = tile(*shape)) return geometry;
    }
    return tile({0});
  }

 private:
  const Axis& along() const { return plan.reduced[0]; }
  Axis outer() const { return plan.reduced.count > 1 ? plan.reduced[1] : Axis{1, {}}; }
  Axis downOf(const Shape& shape) const {
    return shape.down < 0 ? Axis{1, {}} : Axis{shape.downBlock, plan.kept[shape.down].stride};
  }

  /// A TAD is one row, or a few short ones in the order of their indices.
  bool suitsRows() const {
    if (plan.reduced.count == 1) return true;
    return plan.reduced.count == 2 && outer().extent < kFewRows &&
           along().extent * job.elementBytes <= kShortRowBytes &&
           outer().stride.out == along().stride.out * along().extent;
  }

  /// Whether a warp's small matrices start in so few banks that it would read under 16 bytes a cycle.
  bool crowdsMatrices() const {
    const LongType bytes = plan.kept[1].stride.x * job.elementBytes;
    const LongType conflicts = ceilDiv(kWarp, plan.kept[0].extent) * std::min(bytes & -bytes, kLineBytes) / kLineBytes;
    return plan.length >= kWarp && kWarp * job.elementBytes < 16 * conflicts;
  }

  std::optional<Shape> transposingShape() const {
    const Axis* innermost = std::ranges::find(plan.kept, 1, [](const Axis& axis) { return axis.stride.out; });
    if (innermost == plan.kept.begin() || innermost == plan.kept.end()) return {};
    const LongType outputBytes = sizeOf(job.z.target.type);
    const LongType fitting = kLargeTileBytes / (plan.length * kLineBytes * (isPair() ? 2 : 1));
    // The writes of a long TAD are too few to be worth short reads.
    const LongType tadBytes = plan.length * job.elementBytes;
    if (fitting < (tadBytes >= 96 ? 8 : 4)) return {};
    const LongType written = tadBytes <= outputBytes ? 2 * kLineBytes : kWrittenBytes;
    const LongType block =
        std::min({innermost->extent, written / outputBytes, 2 * kWarp, LongType(std::bit_floor<uint64_t>(fitting))});
    return Shape{0, static_cast<int>(innermost - plan.kept.begin()), block, true};
  }

  /// A segment is a compact stretch of memory along `across`. Up to two axes whose steps lie apart repeat it.
  std::optional<Stage> stageOf(LongType Offsets::*operand, const Shape& shape) const {
    struct Part {
      Axis axis;
      int Stage::*step;
    };
    const Part parts[] = {
        {downOf(shape), &Stage::innerStep}, {outer(), &Stage::rowStep}, {along(), &Stage::elementStep}};
    enum Apart : unsigned { None = 0, Down = 1, Outer = 2, Along = 4 };
    const LongType across = plan.kept[shape.across].stride.*operand;
    if (across < 0 || std::ranges::any_of(parts, [&](const Part& part) { return part.axis.stride.*operand < 0; }))
      return {};
    const bool isWide = plan.kept.count == 1 && plan.outputs >= LongType{multiprocessors} * 16 * kStagedThreads;
    for (const unsigned apart : {+None, +Outer, +Down, +Along, Down | Along}) {
      if ((apart & Down) != 0 && !shape.transposes) continue;
      if ((apart & Along) != 0 && (across > 2 || plan.length > (isWide ? kShallowWideColumns : kShallowColumns)))
        continue;
      Stage stage{};
      stage.teams.count = stage.turns.count = 1;
      LongType span = 1;
      LongType elements = 1;
      for (unsigned i = 0; const auto& [axis, step] : parts) {
        const LongType bytes = axis.stride.*operand * job.elementBytes;
        if ((apart >> i++ & 1) != 0 && axis.extent > 1) {
          (stage.teams.count == 1 ? stage.teams : stage.turns) = {static_cast<int>(axis.extent), 0, bytes};
          stage.*step = stage.turns.count == 1 ? kByTeams : kByTurns;
        } else {
          span += (axis.extent - 1) * axis.stride.*operand;
          elements *= axis.extent;
          stage.*step = static_cast<int>(bytes);
        }
      }
      if (std::max(span, across) > 4 * elements) continue;
      stage.outputStep = static_cast<int>(across * job.elementBytes);
      stage.segmentSpan = static_cast<int>(span * job.elementBytes);
      return stage;
    }
    return {};
  }

  /// Stand for the steps that `place` works out.
  static constexpr int kByTeams = -1;
  static constexpr int kByTurns = -2;

  /// Places a stage for so many steps along `across` at `start`, and returns where it ends.
  static int place(Stage& stage, int start, LongType outputs, LongType tads) {
    stage.partStep = static_cast<int>(outputs / tads * stage.outputStep);
    const auto bytes = static_cast<int>((outputs - 1) * stage.outputStep + stage.segmentSpan);
    int size = static_cast<int>(roundUp(bytes, kPacketBytes)) + 2 * kPacketBytes;
    for (Repeat* repeat : {&stage.turns, &stage.teams}) {
      if (repeat->count == 1) continue;
      stage.reach += (repeat->count - 1) * repeat->stride;
      // An odd number of packets spreads the segments over the banks.
      repeat->pitch = (size | kPacketBytes) + static_cast<int>(repeat->stride % kPacketBytes);
      size = static_cast<int>(roundUp(LongType{repeat->count} * repeat->pitch, kPacketBytes));
    }
    for (int* step : {&stage.innerStep, &stage.rowStep, &stage.elementStep})
      *step = *step == kByTeams ? stage.teams.pitch : *step == kByTurns ? stage.turns.pitch : *step;
    const unsigned team = stage.teams.count < 4 && bytes > 1024                           ? kStagedThreads
                          : bytes > kWarp * kPacketBytes * 5 / 8 || stage.teams.count < 8 ? kWarp
                                                                                          : kWarp / 4;
    stage.teamBits = std::countr_zero(team);
    stage.start = start;
    return start + size;
  }

  /// The power of two of bytes that dense rows lie apart, if they then start in a few banks only.
  LongType crowdingOf(const Shape& shape) const {
    const LongType rowBytes = along().extent * job.elementBytes;
    const bool isDense = shape.down < 0 && along().stride.x == 1 && plan.kept[0].stride.x == along().extent;
    return isDense && rowBytes % kPacketBytes == 0 ? std::min(rowBytes & -rowBytes, kLineBytes) : 0;
  }

  /// Unless threads shuffle their elements, crowded rows are faster in the row kernel, all but the shortest.
  bool isTooCrowded(bool shuffles) const {
    const LongType rowBytes = along().extent * job.elementBytes;
    return !shuffles && suitsPackets() && std::min(rowBytes & -rowBytes, kLineBytes) > LongType{8} * job.elementBytes &&
           (along().extent > 16 || rowBytes > 32);
  }

  std::optional<Geometry> tile(const Shape& shape) {
    const Axis& across = plan.kept[shape.across];
    auto x = stageOf(&Offsets::x, shape);
    auto y = isPair() ? stageOf(&Offsets::y, shape) : x;
    if (!x || !y || across.extent * shape.downBlock < kWarp) return {};
    const auto bytesOf = [](const Stage& stage) { return stage.teams.count * stage.turns.count * stage.outputStep; };
    const LongType tadBytes = ceilDiv(std::max(bytesOf(*x) + (isPair() ? bytesOf(*y) : 0), 1), shape.downBlock);
    const LongType spread = plan.outputs / (LongType{kStagedThreads} * 4 * multiprocessors);
    const LongType crowding = job.elementBytes < 4 ? crowdingOf(shape) : 0;
    const LongType roomInBatch = (crowding != 0 ? kCrowdedTileBytes : kLargeTileBytes) / (kStagedThreads * tadBytes);
    const LongType mostTads = std::min({roomInBatch, spread, across.extent * shape.downBlock / kStagedThreads});
    int batch = std::size(kBatches) - 1;
    while (batch > 0 && (kernels.staged[batch] == nullptr || kBatches[batch] > mostTads)) --batch;
    if (isTooCrowded(batch > 0 && crowding != 0)) return {};

    // Turns are what each thread takes of a tile.
    const LongType tads = kBatches[batch];
    const LongType turnBytes = kStagedThreads * tadBytes;
    const LongType outputStep = std::max(x->outputStep, 1);
    const LongType wanted = (x->teams.count == 1 ? kTileBytes : kLargeTileBytes) / turnBytes;
    const LongType turns = std::clamp<LongType>(std::min(wanted, spread) / tads, 1, batch == 0 ? 16 : 4);
    const LongType least = shape.transposes ? ceilDiv(kLineBytes, outputStep * tads) : 1;
    const LongType most = tads * std::max(turns * kStagedThreads / shape.downBlock, least);
    const LongType block = roundUp(ceilDiv(across.extent, ceilDiv(across.extent, most)), tads);
    int sharedBytes = place(*x, 0, block, tads);
    if (isPair()) sharedBytes = place(*y, sharedBytes, block, tads);
    if (sharedBytes > kMostTileBytes) return {};

    launch.xStage = *x;
    launch.yStage = *y;
    launch.down = shape.down < 0 ? Axis{1, {}} : plan.kept[shape.down];
    launch.downBlock = static_cast<int>(shape.downBlock);
    launch.downBlocks = Divisor::of(ceilDiv(launch.down.extent, shape.downBlock));
    launch.downReciprocal = static_cast<unsigned>(ceilDiv(1 << 20, shape.downBlock));
    launch.stagedLength = static_cast<int>(plan.length);
    launch.crowding = static_cast<int>(crowding);
    launch.tiles = setKept(shape.across, block, -1, shape.down) * launch.downBlocks.value;
    return Geometry{"short-rows", kernels.staged[batch], kStagedThreads, 1, sharedBytes};
  }
};

}  // namespace

std::optional<Geometry> arrangeStaged(const Arrangement& arrangement) { return StagedArranger(arrangement).arrange(); }

}  // namespace tadpole::gpu
