#include <loops/cuda/geometry.h>
#include <loops/cuda/scratch.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <optional>

namespace tadpole::gpu {

namespace {

LongType knob(const char* name, LongType value) {
  const char* s = std::getenv(name);
  return s ? std::atoll(s) : value;
}

constexpr LongType kWarp = 32;

/// CUDA's limit on a block's z.
constexpr LongType kDeepestBlock = 64;
/// What a staged tile aims for, and may take without opting in to more shared memory.
#define kStagedTileBytes knob("K_TILE", 12 << 10)
constexpr LongType kMostStagedBytes = 44 << 10;
/// Rows that are reduced across go through shared memory up to this many.
#define kShallowColumns knob("K_SHALLOW", 40)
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
    if (hasStubbyRows()) return stubbyRows();
    const Axis& along = plan_.reduced[0];
    const Axis& across = plan_.kept[0];
    const bool isAcross = across.extent > 1 && across.stride.x != 0 &&
                          (along.stride.x == 0 || across.stride.x < std::abs(along.stride.x));
    return isAcross ? columns() : rows();
  }

 private:
  bool isPair() const { return job_.recipe.op.isPair(); }

  /// Lists the kept axes but `skipped`, with `first` and `second` in front and in blocks. Returns the number of blocks.
  LongType setKept(int first, LongType block, int second = -1, int skipped = -1) {
    LongType blocks = 1;
    launch_.keptAxes = 0;
    const auto add = [&](const Axis& axis, LongType size) {
      launch_.axes[launch_.keptAxes++] = {Divisor::of(ceilDiv(axis.extent, size)), axis.stride * size};
      blocks *= ceilDiv(axis.extent, size);
    };
    add(plan_.kept[first], block);
    if (second >= 0) add(plan_.kept[second], block);
    for (int i = 0; i < plan_.kept.count; ++i) {
      if (i != first && i != second && i != skipped) add(plan_.kept[i], 1);
    }
    launch_.across = plan_.kept[first];
    launch_.block = static_cast<int>(block);
    setReduced(0);
    return blocks;
  }

  /// Pieces run along one reduced axis, and the others are listed after the kept.
  void setReduced(int along) {
    launch_.along = plan_.reduced[along];
    launch_.outerAxes = 0;
    for (int i = 0; i < plan_.reduced.count; ++i) {
      if (i != along)
        launch_.axes[launch_.keptAxes + launch_.outerAxes++] = {Divisor::of(plan_.reduced[i].extent),
                                                                plan_.reduced[i].stride};
    }
    sharing_.rows = plan_.length == 0 ? 0 : plan_.length / launch_.along.extent;
  }

  std::optional<Geometry> allPairs() {
    const PairAxes axes = pairAxesOf(plan_);
    if (!isPair() || axes.x < 0 || axes.y < 0) return {};
    if (std::min(plan_.kept[axes.x].extent, plan_.kept[axes.y].extent) < kFewestPairTads) return {};
    launch_.tiles = setKept(axes.y, LongType{kPairThreads} * kernels_.pairsInThread, axes.x);
    if (launch_.tiles < multiprocessors_ / 4 && plan_.length > 1024) return {};  // Long TADs are better split.
    launch_.down = plan_.kept[axes.x];
    launch_.slots = sharing_.rows;
    return Geometry{"all-pairs", kernels_.pairs.function};
  }

  /// One segment if the TADs of neighbouring outputs are compact, else one for each position in the TAD.
  std::optional<Stage> stageOf(LongType Offsets::*operand, const Axis& acrossAxis, const Axis& innerAxis) const {
    const LongType length = plan_.length;
    const LongType along = plan_.reduced[0].stride.*operand;
    const LongType across = acrossAxis.stride.*operand;
    const LongType inner = innerAxis.stride.*operand;
    const int bytes = job_.elementBytes;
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
  static int place(Stage& stage, int start, LongType outputs) {
    const LongType padded =
        roundUp((outputs - 1) * stage.outputStep + stage.segmentSpan, kPacketBytes) + 2 * LongType{kPacketBytes};
    stage.start = start;
    stage.pitch = static_cast<int>(padded + stage.segmentStride % kPacketBytes);
    if (stage.segments > 1) stage.elementStep = stage.pitch;
    return start + static_cast<int>(roundUp(LongType{stage.segments} * stage.pitch, kPacketBytes));
  }

  std::optional<Geometry> staged() {
    if (kernels_.staged.function == nullptr || plan_.reduced.count > 1) return {};
    if (plan_.length == 0 || plan_.length > kernels_.longestStaged || knob("K_NOSTAGE", 0)) return {};
    // Rows of whole packets would all start in the same few banks, and the row kernel loads them well.
    const LongType rowBytes = plan_.length * job_.elementBytes;
    const LongType conflicts = std::min<LongType>(rowBytes & -rowBytes, 128) / job_.elementBytes;
    if (suitsPackets() && conflicts > knob("K_CONFLICTS", 8)) return {};
    const bool takesInner = plan_.kept.count > 1 && plan_.kept[0].extent <= 4 * LongType{kStagedThreads};
    if (const auto geometry = takesInner ? staged(1, plan_.kept[0]) : std::nullopt) return geometry;
    return staged(0, {1, {}});
  }

  std::optional<Geometry> staged(int acrossIndex, const Axis& inner) {
    const Axis& across = plan_.kept[acrossIndex];
    const auto x = stageOf(&Offsets::x, across, inner);
    const auto y = isPair() ? stageOf(&Offsets::y, across, inner) : Stage{};
    if (!x || !y || across.extent * inner.extent < kWarp) return {};
    const LongType bytesEach =
        ceilDiv(std::max(x->segments * x->outputStep + y->segments * y->outputStep, 1), inner.extent);
    const LongType spread = plan_.outputs / (LongType{kStagedThreads} * 4 * multiprocessors_);
    const LongType turns =
        std::clamp<LongType>(std::min(kStagedTileBytes / (bytesEach * kStagedThreads), spread), 1, 16);
    const LongType block = std::clamp<LongType>(turns * kStagedThreads / inner.extent, 1, across.extent);
    launch_.xStage = *x;
    launch_.yStage = *y;
    const int sharedBytes = place(launch_.yStage, place(launch_.xStage, 0, block), block);
    if (sharedBytes > knob("K_STAGEMAX", kMostStagedBytes)) return {};
    launch_.tiles = setKept(acrossIndex, block, -1, acrossIndex - 1);
    launch_.down = inner;
    launch_.downReciprocal = static_cast<unsigned>(ceilDiv(1 << 20, inner.extent));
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
    sharing_.xAligned = isAligned(launch_.x, &Offsets::x, unitAxis, bytes);
    sharing_.yAligned = isAligned(launch_.y, &Offsets::y, unitAxis, bytes);
  }

  /// How a kernel cuts a row into pieces.
  struct Reading {
    const Kernel& kernel;
    LongType packet;
    LongType loads;
  };
  Reading byElements() const { return {kernels_.strided, 1, kernels_.stridedPiece}; }
  LongType piecesInRow(const Reading& reading) const {
    return std::max<LongType>(ceilDiv(launch_.along.extent, reading.packet * reading.loads), 1);
  }
  LongType piecesInTad(const Reading& reading) const { return piecesInRow(reading) * sharing_.rows; }
  LongType residentBlocks(const Reading& reading) const {
    return LongType{multiprocessors_} * reading.kernel.residentBlocks * knob("K_CAP", 100) / 100;
  }
  /// The pieces that a lane should fold to make its merges cheap beside them.
  LongType fewestTurns() const { return kernels_.partialBytes > 16 ? knob("K_HEAVY", 4) : knob("K_LIGHT", 2); }

  /// Doubles the lanes of a group while outputs alone leave the GPU idle, or a lane has very many turns.
  LongType widened(LongType lanes, LongType most, const Reading& reading) const {
    const LongType threads = residentBlocks(reading) * kBlockThreads;
    if (knob("K_LANES", 0)) return std::min(knob("K_LANES", 0), powerAtMost(most));
    for (; 2 * lanes <= most; lanes *= 2) {
      const LongType waves = std::min(launch_.groups, threads * kManyWaves) * lanes / threads;
      if (piecesInTad(reading) <= lanes * (waves == 0           ? 1
                                           : waves < kManyWaves ? 2 * fewestTurns()
                                                                : knob("K_LONG", 32)))
        break;
    }
    return lanes;
  }

  /// A small job takes smaller blocks, to reach more multiprocessors.
  LongType blockThreads(const Reading& reading) const {
    const LongType pieces =
        std::min(launch_.groups, LongType{1} << 20) * std::min(piecesInTad(reading), LongType{1} << 20);
    return pieces <= multiprocessors_ * knob("K_SMALL", 128) ? knob("K_SMALLBLOCK", 128) : kBlockThreads;
  }

  Geometry rows() {
    const bool inPackets = suitsPackets();
    const Reading reading =
        inPackets ? Reading{kernels_.rows, kPacketBytes / job_.elementBytes, kernels_.rowPiece} : byElements();
    launch_.groups = setKept(0, 1);
    setAlignment(plan_.reduced[0], kPacketBytes);
    // Few lanes merge quickly, but there must be enough to read whole sectors.
    const LongType pieces = piecesInTad(reading);
    const LongType fewest =
        std::min(powerAtMost(pieces + pieces / 6), !inPackets                   ? 16
                                                   : kernels_.partialBytes > 16 ? 4
                                                                                : knob("K_FEWEST", 8));
    const LongType threads = blockThreads(reading);
    // Where the next output's row comes before this one's next row, a block takes enough of them to read long runs.
    const bool interleaves = sharing_.rows > 1 && plan_.kept[0].stride.x < plan_.reduced[1].stride.x;
    const LongType inRun = knob("K_RUN", 1024) / (std::max<LongType>(launch_.along.extent, 1) * job_.elementBytes);
    const LongType neighbours = interleaves ? powerAtMost(std::min({plan_.kept[0].extent, inRun, threads})) : 1;
    const LongType most = threads / neighbours;
    const LongType lanes =
        widened(std::min(std::clamp(powerAtMost(pieces / fewestTurns()), fewest, kWarp), most), most, reading);
    sharing_.lanesAdjacent = true;
    return share(inPackets ? "rows" : "strided", reading, dim3(lanes, threads / lanes));
  }

  /// Whether the innermost axis is a reduced one too short for pieces, with a longer one further out.
  bool hasStubbyRows() const {
    const Axis& inner = plan_.reduced[0];
    if (plan_.reduced.count == 1 || (plan_.kept[0].extent > 1 && plan_.kept[0].stride.x < std::abs(inner.stride.x)))
      return false;
    return inner.extent <= kWarp && inner.extent * job_.elementBytes < (suitsPackets() ? knob("K_STUBBY", 80) : 256) &&
           plan_.reduced[1].extent > inner.extent;
  }

  /// Neighbouring lanes take the short axis's elements, and run their pieces along the next.
  Geometry stubbyRows() {
    launch_.groups = setKept(0, 1);
    setReduced(1);
    const LongType inner = powerAtLeast(plan_.reduced[0].extent);
    // Groups complete the warp if their elements come next in memory.
    const bool groupsNext = launch_.groups > 1 && plan_.kept[0].stride.x < std::abs(launch_.along.stride.x);
    const LongType neighbours = groupsNext ? std::min(kWarp / inner, powerAtLeast(launch_.groups)) : 1;
    const LongType fewest = std::clamp(powerAtMost(piecesInRow(byElements())) * inner, inner, kWarp / neighbours);
    const LongType lanes = widened(fewest, kBlockThreads / neighbours, byElements());
    sharing_.lanesAdjacent = sharing_.rowsAdjacent = true;
    sharing_.rowLanes = static_cast<unsigned>(inner);
    const LongType first = groupsNext ? std::max(inner, lanes / kDeepestBlock) : lanes;
    return share("strided", byElements(), dim3(first, kBlockThreads / lanes, lanes / first));
  }

  Geometry columns() {
    const Axis& across = plan_.kept[0];
    launch_.groups = setKept(0, across.stride.x == 1 ? std::min<LongType>(kernels_.columnsInWord, across.extent) : 1);
    setAlignment(across, 4);
    const Reading reading = byElements();
    const LongType inRow = ceilDiv(across.extent, launch_.block);
    const LongType pieces = piecesInTad(reading);
    const LongType threads = blockThreads(reading);
    const char* pattern = across.stride.x == 1 ? "columns" : "strided";
    if (inRow < kWarp) {
      // Lanes complete the warp, since their rows come next in memory.
      const LongType fewest = std::min(powerAtLeast(ceilDiv(kWarp, inRow)), powerAtMost(pieces + pieces / 6));
      LongType lanes = widened(fewest, threads / inRow, reading);
      if (2 * lanes * inRow > threads && knob("K_ODD", 1)) lanes = std::min(threads / inRow, std::max(pieces, lanes));
      const LongType layers =
          std::clamp(std::min(threads / (inRow * lanes), launch_.groups / inRow), LongType{1}, kDeepestBlock);
      return share(pattern, reading, dim3(inRow, lanes, layers));
    }
    // Equal strips of about two warps where a row has only a few, so that no block is left short of work.
    const LongType strip = knob("K_WIDTH", 64);
    const LongType narrowest = inRow < 8 * strip ? ceilDiv(inRow, ceilDiv(inRow, strip)) : strip;
    const LongType lanes = widened(1, threads / narrowest, reading);
    const bool isNarrowest = 2 * lanes * narrowest > threads;
    return share(pattern, reading,
                 isNarrowest ? dim3(narrowest, std::min(threads / narrowest, std::max(pieces, lanes)))
                             : dim3(threads / lanes, lanes));
  }

  /// Splits each tile over as many blocks as make whole waves, where there are few tiles.
  LongType splitsFor(const Reading& reading, LongType lanes) const {
    const LongType tiles = launch_.tiles;
    const LongType resident = residentBlocks(reading);
    const LongType turns = ceilDiv(piecesInTad(reading), lanes);
    if (tiles >= resident * kManyWaves || turns <= 2) return 1;
    const LongType savedBytes = launch_.groups * launch_.block * kernels_.partialBytes;
    const auto mostSaved = static_cast<LongType>(
        std::min((kSlabBytes - kZeroedBytes) / savedBytes, kZeroedBytes / sizeof(Meeting) / tiles));
    // The fewest waves that are nearly full; a lane keeps several turns unless the first wave has room.
    LongType splits = std::min(resident / tiles, turns);
    for (LongType waves = 2; waves <= kManyWaves && splits * tiles * 100 < resident * (waves - 1) * knob("K_FILL", 88);
         ++waves) {
      const LongType more = resident * waves / tiles;
      if (more > turns / 8 || more > mostSaved) break;
      splits = more;
    }
    return std::max<LongType>(std::min(splits, mostSaved), 1);
  }

  /// The lanes along a row, out of `total`, that leave the busiest lane with the fewest turns.
  LongType alongLanesFor(const Reading& reading, LongType total, LongType span) const {
    const LongType inRow = piecesInRow(reading);
    const auto turnsWith = [&](LongType along) {
      return ceilDiv(inRow, along) * ceilDiv(sharing_.rows, total / along);
    };
    LongType best = std::min(inRow, total / span * span);
    for (LongType along = span; along < std::min(inRow, total); along *= 2) {
      if (turnsWith(along) < turnsWith(best)) best = along;
    }
    return best;
  }

  Geometry share(const char* pattern, const Reading& reading, dim3 block) {
    const LongType outer = LongType{block.x} * block.z;
    const LongType lanes = sharing_.lanesAdjacent ? outer : block.y;
    launch_.tiles = ceilDiv(launch_.groups, sharing_.lanesAdjacent ? block.y : outer);
    const LongType splits = splitsFor(reading, lanes);
    // Each level of merging costs a trip to memory, and so does each further batch of a lane's loads.
    const LongType flat = lanes * knob("K_FANIN", kernels_.partialBytes > 16 ? 3 : 8);
    launch_.fanIn = static_cast<int>(
        powerAtLeast(splits <= std::max<LongType>(flat, 4) ? splits : std::llround(std::sqrt(splits)) + 1));
    const LongType total = lanes * splits / (sharing_.rowsAdjacent ? sharing_.rowLanes : 1);
    // Spans keep the loads of neighbouring lanes together. They divide the lanes along a row, or there is one.
    const LongType inBlock = total / splits;
    const LongType span = inBlock % kWarp == 0 ? kWarp : inBlock;
    LongType along = alongLanesFor(reading, total, span);
    const bool isOneSpan = along == piecesInRow(reading) && along <= kBlockThreads;
    if (!isOneSpan) along = roundUp(along, span);
    sharing_.alongLanes = static_cast<unsigned>(along);
    if (!sharing_.rowsAdjacent) sharing_.rowLanes = static_cast<unsigned>(launch_.outerAxes == 0 ? 1 : total / along);
    sharing_.spanLanes = static_cast<int>(isOneSpan ? along : span);
    sharing_.turnElements = along * reading.loads * reading.packet;

    const Offsets step = launch_.along.stride * job_.elementBytes;
    const bool hasTurns = sharing_.turnElements < launch_.along.extent;
    const Offsets turn = step * (hasTurns ? sharing_.turnElements : 0);
    const Offsets load = step * std::min<LongType>(sharing_.spanLanes, launch_.along.extent);
    sharing_.xTurn = turn.x, sharing_.yTurn = turn.y;
    sharing_.xLoadStep = load.x, sharing_.yLoadStep = load.y;

    // A lane must meet indices in order, or want none.
    const auto weightOf = [](const Axis& axis) { return axis.stride.out; };
    const bool isOrdered = launch_.along.stride.out == 0 ||
                           (!sharing_.rowsAdjacent && std::ranges::is_sorted(plan_.reduced, {}, weightOf));
    sharing_.stopsEarly = job_.recipe.op.fold == Fold::Find && !job_.recipe.settings.last && isOrdered &&
                          piecesInTad(reading) >= 4 * lanes * splits;
    // Blocks that start early go wherever there is room, and a long single wave then loses up to 8%.
    const bool isLongWave = launch_.tiles * splits <= residentBlocks(reading) * kManyWaves &&
                            piecesInTad(reading) > knob("K_EARLY", 8) * lanes * splits;
    return {pattern, reading.kernel.function, block, static_cast<int>(splits), 0, !isLongWave};
  }

  Launch& launch_;
  Sharing& sharing_ = launch_.sharing;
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
  launch.elementBytes = job.elementBytes;
  return Arranger(launch, job, kernels, multiprocessors).arrange();
}

}  // namespace tadpole::gpu
