// Chooses the group kernel's reader, and the shape of its blocks. The thresholds were fitted on an H100 to
// the times of every lane count on 1900 random shapes.
#include <loops/cuda/sharer.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tadpole::gpu {

namespace {

/// CUDA's limit on a block's z.
constexpr LongType kDeepestBlock = 64;
/// A lane with more turns than this makes the last blocks run on alone.
constexpr LongType kMostTurns = 48;
/// More than this for each thread would push what was prefetched out of the second-level cache before its use.
constexpr LongType kMostPrefetchedBytes = 192;
/// An innermost reduced axis up to this long, or twice that of bytes, is read as columns, if they are at least this
/// tall.
constexpr LongType kMostNeighbours = 64;
constexpr LongType kFewestRowsForNeighbours = 32;
/// Memory gives its full speed to runs of this many bytes.
constexpr LongType kLongRun = 1024;

class GroupArranger : Sharer {
 public:
  explicit GroupArranger(const Arrangement& arrangement) : Sharer(arrangement) {}

  Geometry arrange() {
    if (suitsNeighbours()) {
      Job spread = job;
      return neighbouringColumns(spread, spreadInnermost(spread.plan), 1);
    }
    if (const LongType rows = rowsForWholeWords(); rows > 1) {
      Job wide = job;
      return neighbouringColumns(wide, widenRows(wide.plan, rows), plan.kept[0].extent);
    }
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

  /// The pieces that a lane should fold to make its start and its merges cheap beside them.
  LongType fewestTurns() const { return kernels.partialBytes * launch.block > 8 ? 4 : 2; }

  /// Doubles the lanes of a group while outputs alone leave the GPU idle, or a lane has very many turns.
  LongType widened(LongType lanes, LongType most, const Kernel& kernel) const {
    const LongType threads = residentBlocks(kernel) * kBlockThreads;
    const LongType enoughWaves = waitsForMemory() ? kManyWaves : 2;
    for (; 2 * lanes <= most; lanes *= 2) {
      const LongType waves = std::min(launch.groups, enoughWaves * threads) * lanes / threads;
      if (piecesInTad(kernel) <= lanes * (waves == 0 ? 1 : waves < enoughWaves ? 2 * fewestTurns() : kMostTurns)) break;
    }
    return lanes;
  }

  /// Merging many lanes keeps a busy fold from its loads. Where long rows are few, it does better with few lanes in so
  /// few tiles that their splits make one full wave.
  LongType lanesForOneWave(const Kernel& kernel) const {
    constexpr LongType kFewestLanes = 8;
    constexpr LongType kFewestSplits = 5;
    const LongType threads = residentBlocks(kernel) * kBlockThreads;
    const LongType lanes = powerAtMost(threads / kFewestSplits / launch.groups);
    const bool isLong = piecesInRow(kernel) >= kBlockThreads && piecesInTad(kernel) >= 8 * threads / launch.groups;
    const bool isBusy = kernels.partialBytes > (job.elementBytes < 4 ? 8 : 16);
    return isBusy && isLong && lanes >= kFewestLanes / 2 ? std::max(lanes, kFewestLanes) : kBlockThreads;
  }

  /// A small job takes smaller blocks, to reach more multiprocessors.
  LongType blockThreads(const Kernel& kernel) const {
    constexpr LongType kSmallBlock = kBlockThreads / 2;
    const LongType pieces =
        std::min(launch.groups, LongType{1} << 20) * std::min(piecesInTad(kernel), LongType{1} << 20);
    return pieces <= multiprocessors * kSmallBlock ? kSmallBlock : kBlockThreads;
  }

  /// Few lanes merge quickly, but there must be enough to read whole sectors, and not to crowd the cache's banks.
  LongType fewestLanesForPackets(LongType rowBytes) const {
    const bool isHeavy = kernels.partialBytes > 16;
    if (rowBytes % 256 == 0 && !isHeavy) return 4;
    return std::min<LongType>(powerAtMost((rowBytes + 64) / (isHeavy ? 128 : 96)), 4);
  }

  /// The lanes for each of many rows that follow each other. The more that a turn loads, the fewer turns a lane needs.
  LongType lanesInRun(LongType pieces, bool fillsLines) const {
    if (isPair() && plan.kept[0].stride.y != 0) return pieces;
    if (isPair() && job.elementBytes > 1) return fillsLines ? pieces / 2 : 2 * pieces / 3;
    return kernels.partialBytes > 16 ? pieces / fewestTurns() : (job.elementBytes < 4 ? 1 : 2) * pieces / 3;
  }

  Geometry rows() {
    const bool inPackets = suitsPackets();
    const Kernel& kernel = inPackets ? kernels.rows : kernels.strided;
    launch.groups = setKept(0, 1);
    setAlignment(plan.reduced[0], kPacketBytes);
    const LongType threads = blockThreads(kernel);
    const LongType pieces = piecesInTad(kernel);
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
    const bool fillsLines = rowBytes % kLineBytes == 0;
    const LongType wanted =
        isRun ? lanesInRun(pieces, fillsLines) : (interleaves ? piecesInRow(kernel) : pieces) / fewestTurns();
    // Elements that are loaded singly leave a lane time for a wider merge, unless they are converted too.
    const bool isStepped = !inPackets && kernels.rows.function != nullptr && sharing_.rows == 1;
    const LongType narrow = std::min(std::clamp(powerAtMost(wanted), fewest, isStepped ? threads : kWarp), most);
    const LongType lanes = std::min(widened(narrow, most, kernel), inPackets ? lanesForOneWave(kernel) : most);
    // In a long queue of blocks, smaller ones give their places up sooner.
    const bool isQueue = launch.groups / kBlockThreads >= residentBlocks(kernel) * kManyWaves / lanes;
    const LongType shrink = !isQueue ? 1 : std::min<LongType>(isPair() && isRun ? 4 : 2, powerAtMost(most / lanes));
    const LongType groups = threads / shrink / lanes;
    const bool readsWholeLines = isPair() ? fillsLines && lanes * kPacketBytes >= kLineBytes : lanes >= kWarp;
    if (isRun && isQueue && !(readsWholeLines && sharing_.xAligned) && rowBytes <= lanes * kMostPrefetchedBytes) {
      sharing_.xRunBytes = static_cast<int>(groups * rowBytes);
      sharing_.yRunBytes = plan.kept[0].stride.y == launch.along.extent ? sharing_.xRunBytes : 0;
    }
    sharing_.lanesAdjacent = true;
    return share(inPackets ? "rows" : "strided", kernel, dim3(lanes, groups));
  }

  /// Whether short runs of each output, one beside the other, are better read as columns and merged at the end.
  bool suitsNeighbours() const {
    const LongType stub = plan.reduced[0].extent;
    return plan.kept.count == 1 && plan.outputs > 1 && canSpreadInnermost(plan) &&
           stub <= kMostNeighbours * (job.elementBytes == 1 ? 2 : 1) &&
           plan.reduced[1].extent >= kFewestRowsForNeighbours;
  }

  /// How many rows of a few dense and narrow columns to take as one, so that no part of a word is wasted.
  LongType rowsForWholeWords() const {
    const Axis& across = plan.kept[0];
    if (kernels.words.function == nullptr || across.extent == 1 || across.extent >= kWarp || across.stride.x != 1 ||
        !rowsTouch(plan))
      return 1;
    const LongType rows = kernels.words.columns / std::gcd(across.extent, kernels.words.columns);
    return plan.reduced[0].extent % rows == 0 && plan.reduced[0].extent >= 2 * rows * kFewestRowsForNeighbours ? rows
                                                                                                               : 1;
  }

  /// Arranges a job in which `merged`, a reduced axis of this one, has become columns that lie `spacing` apart.
  Geometry neighbouringColumns(const Job& wider, const Axis& merged, LongType spacing) {
    launch.neighbours = {static_cast<int>(merged.extent), static_cast<int>(spacing), merged.stride.out, plan.outputs,
                         Divisor::of(plan.kept[0].extent)};
    return GroupArranger({launch, wider, kernels, multiprocessors}).columns();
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
    const LongType fewest = std::clamp(powerAtMost(piecesInRow(kernels.strided)) * inner, inner, kWarp / neighbours);
    const LongType lanes = widened(fewest, kBlockThreads / neighbours, kernels.strided);
    sharing_.lanesAdjacent = sharing_.rowsAdjacent = true;
    sharing_.rowLanes = static_cast<unsigned>(inner);
    const LongType first = groupsNext ? std::max(inner, lanes / kDeepestBlock) : lanes;
    return share("strided", kernels.strided, dim3(first, kBlockThreads / lanes, lanes / first));
  }

  Geometry columns() {
    const Axis& across = plan.kept[0];
    const Kernel& kernel = across.stride.x == 1 && kernels.words.function != nullptr ? kernels.words : kernels.strided;
    launch.groups = setKept(0, std::min<LongType>(kernel.columns, across.extent));
    setAlignment(across, 4);
    sharing_.usesLines = across.stride.x == 1 && across.extent * job.elementBytes >= kLineBytes;
    const LongType inRow = ceilDiv(across.extent, launch.block);
    const dim3 block = inRow < kWarp ? blockForFewColumns(kernel, inRow) : blockForStrips(kernel, inRow);
    return share(across.stride.x == 1 ? "columns" : "strided", kernel, block);
  }

  dim3 blockForFewColumns(const Kernel& kernel, LongType inRow) const {
    const LongType pieces = piecesInTad(kernel);
    const LongType threads = blockThreads(kernel);
    // Lanes complete a sector, since their rows come next in memory.
    const LongType fewest = std::min(powerAtLeast(ceilDiv(8, inRow)), powerAtMost(pieces + pieces / 6));
    LongType lanes = widened(fewest, threads / inRow, kernel);
    // Narrow columns are short of threads; wide ones gain more from a power of two, which keeps loads aligned.
    if (2 * lanes * inRow > threads && kernel.columns > 1) lanes = std::min(threads / inRow, std::max(pieces, lanes));
    const LongType layers = std::min(threads / (inRow * lanes), launch.groups / inRow);
    return dim3(inRow, lanes, std::clamp(layers, LongType{1}, kDeepestBlock));
  }

  dim3 blockForStrips(const Kernel& kernel, LongType inRow) const {
    const LongType threads = blockThreads(kernel);
    // A strip holds whole outputs.
    const int neighbours = launch.neighbours.count;
    const LongType unit = neighbours > 1 ? neighbours / std::gcd(neighbours, launch.block) : 1;
    // Equal strips where a row has only a few, so that no block is left short of work.
    const LongType strip = threads / (neighbours > 1 && (inRow > threads || kernel.columns > 1) ? 2 : 4);
    const LongType even = inRow < 8 * strip ? ceilDiv(inRow, ceilDiv(inRow, strip)) : strip;
    const LongType narrowest = std::min(roundUp(even, unit), std::max(strip / unit, LongType{1}) * unit);
    const auto blockWith = [&](LongType lanes) { return dim3(threads / lanes / unit * unit, lanes); };
    const LongType lanes = widened(1, threads / narrowest, kernel);
    dim3 best = 2 * lanes * narrowest <= threads
                    ? blockWith(lanes)
                    : dim3(narrowest, std::min(threads / narrowest, std::max(piecesInTad(kernel), lanes)));
    if (launch.groups < 2 * LongType{kBlockThreads}) return best;
    // Another width may fill the last of a few waves better.
    const LongType tiles = ceilDiv(launch.groups, best.x);
    if (tiles * splitsFor(kernel, tiles, best.y) >= residentBlocks(kernel) * kManyWaves) return best;
    for (LongType other = 1; other <= std::min(threads / std::max(unit, kWarp), piecesInTad(kernel)); ++other) {
      if (turnsFor(kernel, blockWith(other)) < 0.95 * turnsFor(kernel, best)) best = blockWith(other);
    }
    return best;
  }

  /// Estimates a launch's time. A block's start and end are worth a turn or two, and a part-filled wave runs faster.
  double turnsFor(const Kernel& kernel, dim3 block) const {
    constexpr double kFastestWave = 0.7;
    const LongType tiles = ceilDiv(launch.groups, block.x);
    const LongType splits = splitsFor(kernel, tiles, block.y);
    const double waves = static_cast<double>(tiles * splits) / static_cast<double>(residentBlocks(kernel));
    const double part = waves - std::floor(waves);
    const double turns = static_cast<double>(ceilDiv(piecesInTad(kernel), block.y * splits));
    return (waves - part + (part == 0 ? 0 : kFastestWave + (1 - kFastestWave) * part)) * (turns + (splits > 1 ? 2 : 1));
  }
};

}  // namespace

Geometry arrangeInGroups(const Arrangement& arrangement) { return GroupArranger(arrangement).arrange(); }

}  // namespace tadpole::gpu
