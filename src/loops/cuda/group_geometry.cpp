// Chooses how many lanes and blocks share each output in the group kernel. The thresholds were fitted on an H100 to
// the times of every lane count on 1900 random shapes.
#include <loops/cuda/arrangement.h>
#include <loops/cuda/scratch.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tadpole::gpu {

namespace {

/// CUDA's limit on a block's z.
constexpr LongType kDeepestBlock = 64;
/// With this many waves of blocks, a part-filled last one does not matter.
constexpr LongType kManyWaves = 6;
/// More waves than this gain nothing.
constexpr LongType kMostWaves = 15;
/// A wave counts as full from this percentage.
constexpr LongType kFullWave = 88;
/// A lane with more turns than this makes the last blocks run on alone.
constexpr LongType kMostTurns = 48;
/// More than this for each thread would push what was prefetched out of the second-level cache before its use.
constexpr LongType kMostPrefetchedBytes = 192;
/// Memory gives its full speed to runs of this many bytes.
constexpr LongType kLongRun = 1024;

LongType powerAtMost(LongType n) { return static_cast<LongType>(std::bit_floor<uint64_t>(std::max<LongType>(n, 1))); }
LongType powerAtLeast(LongType n) { return static_cast<LongType>(std::bit_ceil<uint64_t>(n)); }

class GroupArranger : Arrangement {
 public:
  explicit GroupArranger(const Arrangement& arrangement) : Arrangement(arrangement) {}

  Geometry arrange() {
    if (hasStubbyRows()) return stubbyRows();
    const Axis& along = plan.reduced[0];
    const Axis& across = plan.kept[0];
    const bool isAcross = across.extent > 1 && across.stride.x != 0 &&
                          (along.stride.x == 0 || across.stride.x < std::abs(along.stride.x));
    return isAcross ? columns() : rows();
  }

 private:
  /// Whether every stride but one axis's keeps an operand's addresses at a multiple of `bytes`.
  bool isAligned(const Source& source, LongType Offsets::*operand, const Axis& except, int bytes) const {
    auto bits = reinterpret_cast<uintptr_t>(source.data);
    for (const Axes* axes : {&plan.kept, &plan.reduced}) {
      for (const Axis& axis : *axes) bits |= &axis == &except ? 0 : axis.stride.*operand * job.elementBytes;
    }
    return bits % bytes == 0 && except.stride.*operand == 1;
  }

  void setAlignment(const Axis& unitAxis, int bytes) {
    sharing_.xAligned = isAligned(launch.x, &Offsets::x, unitAxis, bytes);
    sharing_.yAligned = isAligned(launch.y, &Offsets::y, unitAxis, bytes);
  }

  /// How a kernel cuts a row into pieces.
  struct Reading {
    const Kernel& kernel;
    LongType packet;
    LongType loads;
  };
  Reading byElements() const { return {kernels.strided, 1, kernels.stridedPiece}; }
  LongType piecesInRow(const Reading& reading) const {
    return std::max<LongType>(ceilDiv(launch.along.extent, reading.packet * reading.loads), 1);
  }
  LongType piecesInTad(const Reading& reading) const { return piecesInRow(reading) * sharing_.rows; }
  LongType residentBlocks(const Reading& reading) const {
    return LongType{multiprocessors} * reading.kernel.residentBlocks;
  }
  /// The pieces that a lane should fold to make its start and its merges cheap beside them.
  LongType fewestTurns() const { return kernels.partialBytes * launch.block > 8 ? 4 : 2; }

  /// Such a fold has time to spare, and gains more from an even end than it loses to more merges.
  bool waitsForMemory() const { return job.elementBytes >= 4 && kernels.partialBytes <= 16; }

  /// Doubles the lanes of a group while outputs alone leave the GPU idle, or a lane has very many turns.
  LongType widened(LongType lanes, LongType most, const Reading& reading) const {
    const LongType threads = residentBlocks(reading) * kBlockThreads;
    const LongType enoughWaves = waitsForMemory() ? kManyWaves : 2;
    for (; 2 * lanes <= most; lanes *= 2) {
      const LongType waves = std::min(launch.groups, enoughWaves * threads) * lanes / threads;
      if (piecesInTad(reading) <= lanes * (waves == 0 ? 1 : waves < enoughWaves ? 2 * fewestTurns() : kMostTurns))
        break;
    }
    return lanes;
  }

  /// A small job takes smaller blocks, to reach more multiprocessors.
  LongType blockThreads(const Reading& reading) const {
    constexpr LongType kSmallBlock = kBlockThreads / 2;
    const LongType pieces =
        std::min(launch.groups, LongType{1} << 20) * std::min(piecesInTad(reading), LongType{1} << 20);
    return pieces <= multiprocessors * kSmallBlock ? kSmallBlock : kBlockThreads;
  }

  /// Few lanes merge quickly, but there must be enough to read whole sectors, and not to crowd the cache's banks.
  LongType fewestLanesForPackets(LongType rowBytes) const {
    const bool isHeavy = kernels.partialBytes > 16;
    if (rowBytes % 256 == 0 && !isHeavy) return 4;
    return std::min<LongType>(powerAtMost((rowBytes + 64) / (isHeavy ? 128 : 96)), 4);
  }

  Geometry rows() {
    const bool inPackets = suitsPackets();
    const Reading reading =
        inPackets ? Reading{kernels.rows, kPacketBytes / job.elementBytes, kernels.rowPiece} : byElements();
    launch.groups = setKept(0, 1);
    setAlignment(plan.reduced[0], kPacketBytes);
    const LongType threads = blockThreads(reading);
    const LongType pieces = piecesInTad(reading);
    const LongType rowBytes = std::max<LongType>(launch.along.extent, 1) * job.elementBytes;
    const LongType fewest =
        inPackets ? fewestLanesForPackets(rowBytes) : std::min<LongType>(powerAtMost(pieces + pieces / 6), 16);
    // Where the next output's row comes before this one's next row, a block takes enough of them to read long runs.
    const bool interleaves = sharing_.rows > 1 && plan.kept[0].stride.x < plan.reduced[1].stride.x;
    const LongType neighbours =
        interleaves ? powerAtMost(std::min({plan.kept[0].extent, kLongRun / rowBytes, threads})) : 1;
    const LongType most = threads / neighbours;
    // Rows that follow each other are prefetched as one run, which makes up for lanes with few turns.
    const bool isRun = inPackets && sharing_.rows == 1 && plan.kept[0].stride.x == launch.along.extent;
    const LongType wanted = isRun && (isPair() || kernels.partialBytes <= 16)
                                ? 2 * pieces / 3
                                : (interleaves ? piecesInRow(reading) : pieces) / fewestTurns();
    const LongType lanes = widened(std::min(std::clamp(powerAtMost(wanted), fewest, kWarp), most), most, reading);
    // In a long queue of blocks, smaller ones give their places up sooner.
    const bool isQueue = launch.groups / kBlockThreads >= residentBlocks(reading) * kManyWaves / lanes;
    const LongType groups = (isQueue && 2 * lanes <= most ? threads / 2 : threads) / lanes;
    if (isRun && isQueue && rowBytes <= lanes * kMostPrefetchedBytes) {
      sharing_.xRunBytes = static_cast<int>(groups * rowBytes);
      sharing_.yRunBytes = plan.kept[0].stride.y == launch.along.extent ? sharing_.xRunBytes : 0;
    }
    sharing_.lanesAdjacent = true;
    return share(inPackets ? "rows" : "strided", reading, dim3(lanes, groups));
  }

  /// Whether the innermost axis is a reduced one too short for pieces, with a longer one further out.
  bool hasStubbyRows() const {
    const Axis& inner = plan.reduced[0];
    if (plan.reduced.count == 1 || (plan.kept[0].extent > 1 && plan.kept[0].stride.x < std::abs(inner.stride.x)))
      return false;
    const LongType outer = plan.reduced[1].extent;
    // A part-filled packet still beats narrow elements that are loaded singly, and lanes that have only one turn.
    const LongType mostBytes = !suitsPackets() ? 255 : job.elementBytes < 4 ? 11 : outer < 32 ? kPacketBytes : 79;
    return inner.extent <= kWarp && inner.extent * job.elementBytes <= mostBytes && outer > inner.extent;
  }

  /// Neighbouring lanes take the short axis's elements, and run their pieces along the next.
  Geometry stubbyRows() {
    launch.groups = setKept(0, 1);
    setReduced(1);
    const LongType inner = powerAtLeast(plan.reduced[0].extent);
    // Groups complete the warp if their elements come next in memory.
    const bool groupsNext = launch.groups > 1 && plan.kept[0].stride.x < std::abs(launch.along.stride.x);
    const LongType neighbours = groupsNext ? std::min(kWarp / inner, powerAtLeast(launch.groups)) : 1;
    const LongType fewest = std::clamp(powerAtMost(piecesInRow(byElements())) * inner, inner, kWarp / neighbours);
    const LongType lanes = widened(fewest, kBlockThreads / neighbours, byElements());
    sharing_.lanesAdjacent = sharing_.rowsAdjacent = true;
    sharing_.rowLanes = static_cast<unsigned>(inner);
    const LongType first = groupsNext ? std::max(inner, lanes / kDeepestBlock) : lanes;
    return share("strided", byElements(), dim3(first, kBlockThreads / lanes, lanes / first));
  }

  Geometry columns() {
    const Axis& across = plan.kept[0];
    launch.groups = setKept(0, across.stride.x == 1 ? std::min<LongType>(kernels.columnsInWord, across.extent) : 1);
    setAlignment(across, 4);
    const Reading reading = byElements();
    const LongType inRow = ceilDiv(across.extent, launch.block);
    const LongType pieces = piecesInTad(reading);
    const LongType threads = blockThreads(reading);
    sharing_.usesLines = across.stride.x == 1 && across.extent * job.elementBytes >= 128;
    const char* pattern = across.stride.x == 1 ? "columns" : "strided";
    if (inRow < kWarp) {
      // Lanes complete a sector, since their rows come next in memory.
      const LongType fewest = std::min(powerAtLeast(ceilDiv(8, inRow)), powerAtMost(pieces + pieces / 6));
      LongType lanes = widened(fewest, threads / inRow, reading);
      // Narrow columns are short of threads; wide ones gain more from a power of two, which keeps loads aligned.
      if (2 * lanes * inRow > threads && kernels.columnsInWord > 1)
        lanes = std::min(threads / inRow, std::max(pieces, lanes));
      const LongType layers =
          std::clamp(std::min(threads / (inRow * lanes), launch.groups / inRow), LongType{1}, kDeepestBlock);
      return share(pattern, reading, dim3(inRow, lanes, layers));
    }
    // Equal strips where a row has only a few, so that no block is left short of work.
    const LongType strip = threads / 4;
    const LongType narrowest = inRow < 8 * strip ? ceilDiv(inRow, ceilDiv(inRow, strip)) : strip;
    const LongType lanes = widened(1, threads / narrowest, reading);
    const bool isNarrowest = 2 * lanes * narrowest > threads;
    return share(pattern, reading,
                 isNarrowest ? dim3(narrowest, std::min(threads / narrowest, std::max(pieces, lanes)))
                             : dim3(threads / lanes, lanes));
  }

  /// Splits each tile over as many blocks as make whole waves, where there are few tiles.
  LongType splitsFor(const Reading& reading, LongType lanes) const {
    const LongType tiles = launch.tiles;
    const LongType resident = residentBlocks(reading);
    const LongType turns = ceilDiv(piecesInTad(reading), lanes);
    if (tiles >= resident * kManyWaves || turns <= 2) return 1;
    const LongType savedBytes = launch.groups * launch.block * kernels.partialBytes;
    const auto mostSaved = static_cast<LongType>(
        std::min((kSlabBytes - kZeroedBytes) / savedBytes, kZeroedBytes / sizeof(Meeting) / tiles));
    // Multiprocessors differ in speed, which many short blocks even out. A few waves of them only cost more merges.
    const LongType mostSplits =
        std::min({mostSaved, resident * kMostWaves / tiles, turns / (kernels.partialBytes <= 8 ? 4 : 8)});
    if (waitsForMemory() && mostSplits * tiles >= resident * kManyWaves) return mostSplits;
    // Otherwise the fewest waves that are nearly full; a lane keeps several turns unless the first wave has room.
    LongType splits = std::min(resident / tiles, turns);
    for (LongType waves = 2; waves <= kManyWaves && splits * tiles * 100 < resident * (waves - 1) * kFullWave;
         ++waves) {
      const LongType more = resident * waves / tiles;
      if (more > turns / 8 || more > mostSaved) break;
      splits = more;
    }
    return std::max<LongType>(std::min(splits, mostSaved), 1);
  }

  /// Each level of merging costs a trip to memory, and so does each further batch of a lane's loads.
  int fanInFor(LongType splits, LongType lanes) const {
    const bool isFlat = splits <= std::max<LongType>(lanes * (kernels.partialBytes > 16 ? 2 : 8), 4);
    return static_cast<int>(powerAtLeast(isFlat ? splits : std::llround(std::sqrt(splits)) + 1));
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
    launch.tiles = ceilDiv(launch.groups, sharing_.lanesAdjacent ? block.y : outer);
    const LongType splits = splitsFor(reading, lanes);
    launch.fanIn = fanInFor(splits, lanes);
    const LongType total = lanes * splits / (sharing_.rowsAdjacent ? sharing_.rowLanes : 1);
    // Spans keep the loads of neighbouring lanes together. They divide the lanes along a row, or there is one.
    const LongType inBlock = total / splits;
    const LongType span = inBlock % kWarp == 0 ? kWarp : inBlock;
    LongType along = alongLanesFor(reading, total, span);
    const bool isOneSpan = along == piecesInRow(reading) && along <= kBlockThreads;
    if (!isOneSpan) along = roundUp(along, span);
    sharing_.alongLanes = static_cast<unsigned>(along);
    if (!sharing_.rowsAdjacent) sharing_.rowLanes = static_cast<unsigned>(launch.outerAxes == 0 ? 1 : total / along);
    sharing_.spanLanes = static_cast<int>(isOneSpan ? along : span);
    sharing_.turnElements = along * reading.loads * reading.packet;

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
    const LongType turns = piecesInTad(reading) / (lanes * splits);
    sharing_.stopsEarly = job.recipe.op.fold == Fold::Find && !job.recipe.settings.last && isOrdered && turns >= 4;
    // Blocks that start early go wherever there is room, and a few long waves then lose up to 8%.
    const bool startsEarly = turns < 8 || launch.tiles * splits > residentBlocks(reading) * kManyWaves;
    return {pattern, reading.kernel.function, block, static_cast<int>(splits), 0, startsEarly};
  }

  Sharing& sharing_ = launch.sharing;
};

}  // namespace

Geometry arrangeInGroups(const Arrangement& arrangement) { return GroupArranger(arrangement).arrange(); }

}  // namespace tadpole::gpu
