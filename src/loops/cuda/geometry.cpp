#include <loops/cuda/geometry.h>
#include <loops/cuda/scratch.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>

namespace tadpole::gpu {

namespace {

LongType knob(const char* name, LongType value) { const char* s = std::getenv(name); return s ? std::atoll(s) : value; }

constexpr LongType kWarp = 32;
/// What a staged tile aims for, and may take without opting in to more shared memory.
#define kStagedTileBytes knob("K_TILE", 12 << 10)
constexpr LongType kMostStagedBytes = 44 << 10;
/// Rows that are reduced across go through shared memory up to this many.
#define kShallowColumns knob("K_SHALLOW", 15)
/// With fewer TADs on a side, reading the other side again costs less than a mostly empty tile.
constexpr LongType kFewestPairTads = 24;
/// With this many waves of blocks, a part-filled last one does not matter.
#define kManyWaves knob("K_WAVES", 6)

LongType powerAtMost(LongType n) { return static_cast<LongType>(std::bit_floor<uint64_t>(std::max<LongType>(n, 1))); }
LongType powerAtLeast(LongType n) { return static_cast<LongType>(std::bit_ceil<uint64_t>(n)); }

class Arranger {
 public:
  Arranger(Launch& launch, const Job& job, const Kernels& kernels, int multiprocessors)
      : launch_(launch), job_(job), plan_(job.plan), kernels_(kernels), multiprocessors_(multiprocessors) {}

  Geometry arrange() {
    if (const auto geometry = allPairs()) return *geometry;
    if (const auto geometry = staged()) return *geometry;
    const Axis& along = plan_.reduced[0];
    const Axis& across = plan_.kept[0];
    const bool isAcross = across.extent > 1 && across.stride.x != 0 && (along.stride.x == 0 || across.stride.x < std::abs(along.stride.x));
    return isAcross ? columns() : rows();
  }

 private:
  bool isPair() const { return job_.recipe.op.isPair(); }

  /// Lists the kept axes with `first` and `second` in front and in blocks, then the outer reduced ones. Returns the
  /// number of blocks.
  LongType setAxes(int first, LongType block, int second = -1) {
    LongType blocks = 1;
    int count = 0;
    const auto add = [&](const Axis& axis, LongType size) {
      launch_.axes[count++] = {Divisor::of(ceilDiv(axis.extent, size)), axis.stride * size};
      return ceilDiv(axis.extent, size);
    };
    blocks *= add(plan_.kept[first], block);
    if (second >= 0) blocks *= add(plan_.kept[second], block);
    for (int i = 0; i < plan_.kept.count; ++i) {
      if (i != first && i != second) blocks *= add(plan_.kept[i], 1);
    }
    launch_.keptAxes = count;
    for (int i = 1; i < plan_.reduced.count; ++i) add(plan_.reduced[i], 1);
    launch_.outerAxes = plan_.reduced.count - 1;
    launch_.across = plan_.kept[first];
    launch_.block = static_cast<int>(block);
    return blocks;
  }

  LongType outerRows() const { return plan_.length == 0 ? 0 : plan_.length / plan_.reduced[0].extent; }

  std::optional<Geometry> allPairs() {
    const PairAxes axes = pairAxesOf(plan_);
    if (!isPair() || axes.x < 0 || axes.y < 0) return {};
    if (std::min(plan_.kept[axes.x].extent, plan_.kept[axes.y].extent) < kFewestPairTads) return {};
    launch_.tiles = setAxes(axes.y, LongType{kPairThreads} * kernels_.pairsInThread, axes.x);
    if (launch_.tiles < multiprocessors_ / 4 && plan_.length > 1024) return {};  // Long TADs are better split.
    launch_.down = plan_.kept[axes.x];
    launch_.slots = outerRows();
    return Geometry{"all-pairs", kernels_.pairs.function};
  }

  /// One segment if the TADs of neighbouring outputs are compact, else one for each position in the TAD.
  std::optional<Stage> stageOf(LongType Offsets::*operand) const {
    const LongType length = plan_.length;
    const LongType along = plan_.reduced[0].stride.*operand;
    const LongType across = plan_.kept[0].stride.*operand;
    const int bytes = job_.elementBytes;
    if (along < 0 || across < 0) return {};
    const auto narrow = [&](LongType elements) { return static_cast<int>(elements * bytes); };
    if (along <= 4 && across <= 2 * length * std::max<LongType>(along, 1) && (along <= across || across == 0)) {
      return Stage{0, 1, 0, narrow(across), narrow(along), narrow((length - 1) * along + 1), 0};
    }
    if (across <= 2 && length <= kShallowColumns) return Stage{0, static_cast<int>(length), 0, narrow(across), 0, bytes, along * bytes};
    return {};
  }

  /// Places a stage for so many outputs at `start`, and returns where it ends.
  static int place(Stage& stage, int start, LongType outputs) {
    const LongType padded = roundUp((outputs - 1) * stage.outputStep + stage.segmentSpan, kPacketBytes) + 2 * LongType{kPacketBytes};
    stage.start = start;
    stage.pitch = static_cast<int>(padded + stage.segmentStride % kPacketBytes);
    if (stage.segments > 1) stage.elementStep = stage.pitch;
    return start + static_cast<int>(roundUp(LongType{stage.segments} * stage.pitch, kPacketBytes));
  }

  std::optional<Geometry> staged() {
    if (kernels_.staged.function == nullptr || plan_.reduced.count > 1 || plan_.kept[0].extent < kWarp) return {};
    if (plan_.length == 0 || plan_.length > kernels_.longestStaged) return {};
    const auto x = stageOf(&Offsets::x);
    const auto y = isPair() ? stageOf(&Offsets::y) : Stage{};
    if (!x || !y) return {};
    // Rows of whole packets would all start in the same few banks, and the row kernel loads them well.
    if (suitsPackets() && plan_.length * job_.elementBytes % (job_.elementBytes < 4 ? 16 : 32) == 0) return {};
    const LongType bytesEach = std::max(x->segments * x->outputStep + y->segments * y->outputStep, 1);
    if (bytesEach > knob("K_STAGEMAX", 256) * (isPair() ? 2 : 1)) return {};
    const LongType spread = plan_.outputs / (LongType{kStagedThreads} * 4 * multiprocessors_);
    const LongType turns = std::clamp<LongType>(std::min(kStagedTileBytes / (bytesEach * kStagedThreads), spread), 1, 16);
    const LongType outputs = std::min(plan_.kept[0].extent, turns * kStagedThreads);
    launch_.xStage = *x;
    launch_.yStage = *y;
    const int sharedBytes = place(launch_.yStage, place(launch_.xStage, 0, outputs), outputs);
    if (sharedBytes > kMostStagedBytes) return {};
    launch_.tiles = setAxes(0, outputs);
    return Geometry{"short-rows", kernels_.staged.function, kStagedThreads, 1, sharedBytes};
  }

  bool suitsPackets() const {
    const Offsets& along = plan_.reduced[0].stride;
    return kernels_.rows.function != nullptr && along.x == 1 && (!isPair() || along.y == 1);
  }

  /// Whether every stride but one axis's keeps an operand's addresses at a multiple of `bytes`.
  bool isAligned(const Source& source, LongType Offsets::*operand, const Axis& except, int bytes) const {
    auto bits = reinterpret_cast<uintptr_t>(source.data);
    for (const Axes* axes : {&plan_.kept, &plan_.reduced}) {
      for (const Axis& axis : *axes) bits |= &axis == &except ? 0 : axis.stride.*operand * job_.elementBytes;
    }
    return bits % bytes == 0 && except.stride.*operand == 1;
  }

  void setAlignment(const Axis& unitAxis, int bytes) {
    launch_.xAligned = isAligned(launch_.x, &Offsets::x, unitAxis, bytes);
    launch_.yAligned = isAligned(launch_.y, &Offsets::y, unitAxis, bytes);
  }

  /// Cuts each row into slots of `loads` packets, in spans of `spanLanes` slots unless one span covers the row.
  void setSlots(LongType packets, LongType loads, LongType spanLanes) {
    LongType slots = ceilDiv(packets, loads);
    if (slots <= spanLanes) {
      launch_.spanLanes = static_cast<int>(slots = std::max<LongType>(slots, 1));
      launch_.spanShift = 62;
    } else {
      const LongType wholeSpans = packets / (spanLanes * loads);
      slots = wholeSpans * spanLanes + std::min(spanLanes, packets - wholeSpans * spanLanes * loads);
      launch_.spanLanes = static_cast<int>(spanLanes);
      launch_.spanShift = std::countr_zero<uint64_t>(spanLanes);
    }
    launch_.slotsInRow = Divisor::of(slots);
    launch_.slots = slots * outerRows();
  }

  Geometry rows() {
    const bool inPackets = suitsPackets();
    const Kernel& kernel = inPackets ? kernels_.rows : kernels_.strided;
    const LongType packets = ceilDiv(plan_.reduced[0].extent, inPackets ? kPacketBytes / job_.elementBytes : 1);
    const LongType loads = inPackets ? kPackets : kernels_.stridedPiece;
    const LongType slots = ceilDiv(packets, loads) * outerRows();
    launch_.groups = setAxes(0, 1);
    setAlignment(plan_.reduced[0], kPacketBytes);

    // Few lanes merge quickly, but enough of them to read whole sectors; more where outputs alone cannot fill the GPU.
    const LongType turns = kernels_.partialBytes > 16 ? knob("K_HEAVY", 4) : knob("K_LIGHT", 2);
    const LongType fewest = std::min(powerAtLeast(slots), inPackets ? knob("K_FEWEST", 4) : 16);
    LongType lanes = std::clamp(powerAtMost(slots / turns), fewest, kWarp);
    const LongType capacity = LongType{multiprocessors_} * kernel.residentBlocks * kBlockThreads;
    const auto wantsMore = [&] {
      const LongType waves = std::min(launch_.groups, capacity * kManyWaves) * lanes / capacity;
      return slots > lanes * (waves == 0 ? 1 : waves < kManyWaves ? 2 * turns : knob("K_LONG", 16));
    };
    while (lanes < kBlockThreads && wantsMore()) lanes *= 2;
    launch_.lanes = static_cast<int>(lanes);
    launch_.groupsInBlock = static_cast<int>(kBlockThreads / lanes);
    launch_.lanesAdjacent = true;
    setSlots(packets, loads, outerRows() > 1 && packets <= 2 * kWarp * loads ? 2 * kWarp : std::min(lanes, knob("K_SPAN", kWarp)));
    return split(inPackets ? "rows" : "strided", kernel);
  }

  Geometry columns() {
    const Axis& across = plan_.kept[0];
    const bool inWords = across.stride.x == 1 && across.extent >= kernels_.columnsInWord;
    launch_.groups = setAxes(0, inWords ? kernels_.columnsInWord : 1);
    setAlignment(across, 4);

    // A warp of columns, so that the other warps share the rows; wider where there are many columns or few rows.
    const LongType slots = ceilDiv(plan_.reduced[0].extent, kernels_.stridedPiece) * outerRows();
    const LongType capacity = LongType{multiprocessors_} * kernels_.strided.residentBlocks;
    const LongType inRow = ceilDiv(across.extent, launch_.block);
    LongType width = knob("K_WIDTH", kWarp);
    if (inRow < 8 * width && slots > kBlockThreads / width) width = ceilDiv(inRow, ceilDiv(inRow, width));
    LongType lanes = powerAtMost(kBlockThreads / width);
    while (lanes > 1 && (lanes >= 2 * slots || launch_.groups / (2 * width) >= capacity * kManyWaves)) {
      lanes /= 2;
      width *= 2;
    }
    launch_.lanes = static_cast<int>(lanes);
    launch_.groupsInBlock = static_cast<int>(width);
    launch_.lanesAdjacent = false;
    setSlots(plan_.reduced[0].extent, kernels_.stridedPiece, lanes);
    return split(across.stride.x == 1 ? "columns" : "strided", kernels_.strided);
  }

  /// Splits each tile over as many blocks as make whole waves, where there are few tiles.
  Geometry split(const char* pattern, const Kernel& kernel) {
    const LongType tiles = launch_.tiles = ceilDiv(launch_.groups, launch_.groupsInBlock);
    const LongType capacity = LongType{multiprocessors_} * kernel.residentBlocks * knob("K_CAP", 100) / 100;
    const LongType turns = ceilDiv(launch_.slots, launch_.lanes);
    LongType splits = 1;
    if (tiles < capacity * kManyWaves && turns > 2 && tiles <= static_cast<LongType>(kZeroedBytes / sizeof(Meeting))) {
      const bool fillsOneWave = capacity / tiles * tiles >= capacity * knob("K_FILL", 85) / 100;
      const LongType inOneWave = std::min(capacity / tiles, turns);
      splits = fillsOneWave ? inOneWave : std::max(inOneWave, std::min(ceilDiv(capacity * kManyWaves, tiles), turns / 8));
      const LongType savedBytes = launch_.groups * launch_.block * kernels_.partialBytes;
      splits = std::clamp<LongType>(static_cast<LongType>(kSlabBytes - kZeroedBytes) / savedBytes, 1, std::max<LongType>(splits, 1));
    }
    const auto weightOf = [](const Axis& axis) { return axis.stride.out; };
    launch_.stopsEarly = job_.recipe.op.fold == Fold::Find && !job_.recipe.settings.last && turns / splits >= 4 &&
                         std::ranges::is_sorted(plan_.reduced, {}, weightOf);
    return {pattern, kernel.function, kBlockThreads, static_cast<int>(splits)};
  }

  Launch& launch_;
  const Job& job_;
  const Plan& plan_;
  const Kernels& kernels_;
  int multiprocessors_;
};

}  // namespace

Geometry arrange(Launch& launch, const Job& job, const Kernels& kernels, int multiprocessors) {
  const Offsets& origin = job.plan.origin;
  launch.x = {job.x.data + origin.x * job.elementBytes, job.x.begin, job.x.end};
  launch.y = {job.y.data + origin.y * job.elementBytes, job.y.begin, job.y.end};
  launch.sinks[0] = {job.z.data + origin.out * sizeOf(job.z.target.type), job.z.target};
  launch.sinks[1] = {job.companion.data + origin.companion * sizeOf(job.companion.target.type), job.companion.target};
  launch.settings = job.recipe.settings;
  launch.along = job.plan.reduced[0];
  launch.elementBytes = job.elementBytes;
  return Arranger(launch, job, kernels, multiprocessors).arrange();
}

}  // namespace tadpole::gpu
