#include <helpers/OmpLaunchHelper.h>
#include <loops/cpu/schedule.h>
#include <loops/cpu/workspace.h>

#include <cstdlib>
#include <sstream>

namespace tadpole::cpu {

namespace {

/// Rows in a piece of tall columns. The more, the less often a tile's partials are touched.
constexpr int kTallColumnPiece = 96;
/// A row piece whose partner must be transposed, so that a staged tile still has a vector of rows.
constexpr LongType kTransposedRowPiece = 256;
/// An axis with fewer steps than this wastes too much of a vector, and of a call, to be the lanes.
constexpr LongType kFewLanes = 16;
/// Pieces of a long row in one step.
constexpr LongType kPiecesInStep = 16;
/// Dense columns that are narrower than this are interleaved up to it.
constexpr LongType kInterleavedLanes = 256;

/// Below this, the set-up of a tile costs too much beside what it reads.
constexpr LongType kSmallTileBytes = 4096;
/// Neighbours merge one by one, which this many bytes for each make up for.
constexpr LongType kBytesPerNeighbour = 128;
/// Rows under another reduced axis are read as columns until they fill this many bytes of lanes, or where the outputs
/// are few, up to this many elements.
constexpr int kStubBytes = 320;
constexpr LongType kLongestStub = 512;
/// What joined rows come to at most, so that a staged block still has many lanes.
constexpr LongType kJoinedBytes = 128;
/// What a layer reads of each row at least, where its stores are transposed.
constexpr LongType kShortestRunBytes = 512;
/// Scattered stores matter for TADs of up to this many bytes.
constexpr LongType kLightTadBytes = 512;

constexpr LongType kChunkBytes = LongType{128} << 10;
/// Up to this many tasks are half as large, so that a job that fits the caches still reaches many cores.
constexpr LongType kFewTasks = 16;
constexpr LongType kMostTasks = 256;
/// Input bytes for each byte of saved partials, which are merged by fewer threads than made them.
constexpr LongType kInputPerSaved = 128;

/// Columns that are gathered take short pieces, as do those of two at most whose rows spread over the nearest cache.
/// Rows that lie about a multiple of 32 KiB apart share a few sets of the second cache, and so are taken in halves.
LongType columnPieceFor(LongType rows, LongType rowBytes, LongType laneStride) {
  if (laneStride != 1 || (rows <= 2 * kShortColumnPiece && !liesAboutMultiple(rowBytes, 1 << 10)))
    return kShortColumnPiece;
  return liesAboutMultiple(rowBytes, 32 << 10) ? kTallColumnPiece / 2 : kTallColumnPiece;
}

LongType xDistanceOf(const Axis& axis) {
  return axis.stride.x == 0 ? folds::kHighest<LongType> : std::abs(axis.stride.x);
}

/// The size of equal blocks of at most `most` that cover an extent, in whole `multiple`s.
LongType evenBlock(LongType extent, LongType most, LongType multiple) {
  return extent <= most ? extent : std::min(most, roundUp(ceilDiv(extent, ceilDiv(extent, most)), multiple));
}

struct LaneAxis {
  const Axis* axis;
  int index;
  bool isKept;
};

/// The innermost axis that is long enough, or failing that the longest. Pieces run along the first reduced one.
LaneAxis laneAxisOf(const Plan& plan) {
  LaneAxis best{plan.kept.begin(), 0, true};
  const auto consider = [&](const Axis& axis, int index, bool isKept) {
    const bool bothLong = axis.extent >= kFewLanes && best.axis->extent >= kFewLanes;
    if (bothLong ? xDistanceOf(axis) < xDistanceOf(*best.axis) : axis.extent > best.axis->extent)
      best = {&axis, index, isKept};
  };
  for (int i = 1; i < plan.kept.count; ++i) consider(plan.kept[i], i, true);
  for (int i = 1; i < plan.reduced.count; ++i) consider(plan.reduced[i], i, false);
  return best;
}

bool tryInterleaved(Schedule& schedule, const Job& job, const Kernels& kernels) {
  const Plan& plan = job.plan;
  const Axis& columns = plan.kept[0];
  const Axis& rows = plan.reduced[0];
  if (columns.extent == 1 || columns.extent > kInterleavedLanes / 2 || columns.stride.x == 0) return false;
  if (!rowsTouch(plan)) return false;
  const bool isSmall = plan.kept.count > 1 && plan.length * columns.extent <= kSmallTileBytes / job.elementBytes;
  if (isSmall && columns.extent >= kernels.vectorLanes) return false;  // Layers suit it better.
  // Merging the copies costs about as much as a few more rows for each, but the lanes must fill a vector.
  const LongType fewest = ceilDiv(std::max<LongType>(kernels.vectorLanes, kFewLanes), columns.extent);
  const LongType copies =
      std::max(std::min(kInterleavedLanes / columns.extent, rows.extent / (2 * kShortColumnPiece)), fewest);
  if (copies < 2 || rows.extent < 4 * copies || rows.extent * columns.extent < kInterleavedLanes) return false;
  schedule.byRows = false;
  schedule.lanes = Lanes::Interleaved;
  schedule.laneStride = columns.stride;
  schedule.pieceStride = rows.stride * copies;
  schedule.pieceLength = columns.stride.x == 1 ? kTallColumnPiece : kShortColumnPiece;
  schedule.copies = static_cast<int>(copies);
  schedule.copyWeight = rows.stride.out;
  schedule.kept.first = {0, columns.extent};
  schedule.reduced.first = {0, copies * schedule.pieceLength};
  return true;
}

/// For small dense matrices whose few columns are reduced: each matrix takes a lane, and each column a layer.
bool tryTransposedLayers(Schedule& schedule, const Job& job, const Kernels& kernels) {
  const Plan& plan = job.plan;
  if (plan.kept.count == 1 || schedule.neighbours > 1) return false;
  const Axis& columns = plan.kept[0];
  const Axis& rows = plan.reduced[0];
  const LongType vector = kWidestVectorBytes / job.elementBytes;
  if (columns.stride.x != 1 || columns.stride.y != (job.recipe.op.isPair() ? 1 : 0)) return false;
  if (!rowsTouch(plan)) return false;
  if (columns.extent >= std::max<LongType>(kernels.vectorLanes, kFewLanes) || plan.kept[1].extent < vector / 2)
    return false;
  const LongType stagedRow = columns.extent * vector * kernels.elementBytes;
  if (stagedRow > Workspace::kStagedBytes || rows.extent * columns.extent > kSmallTileBytes / job.elementBytes)
    return false;
  const LongType longest = std::min<LongType>(Workspace::kStagedBytes / stagedRow, kLongestColumnPiece);
  const LongType piece = evenBlock(rows.extent, longest, 1);
  const LongType vectors =
      std::min(Workspace::kStagedBytes / (stagedRow * piece), kTileLanes / (columns.extent * vector));
  schedule.byRows = false;
  schedule.transposesLayers = true;
  schedule.lanes = Lanes::Outputs;
  schedule.laneStride = plan.kept[1].stride;
  schedule.pieceStride = rows.stride;
  schedule.layerStride = columns.stride;
  schedule.pieceLength = static_cast<int>(piece);
  schedule.copies = 1;
  schedule.kept = {{1, std::max<LongType>(vectors, 1) * vector}, {0, columns.extent}};
  schedule.reduced.first = {0, piece};
  return true;
}

/// Stacks the lanes along a second kept axis, if they are few, or if that axis is the output's innermost.
void addLayers(Schedule& schedule, const Job& job) {
  const Plan& plan = job.plan;
  Blocked& lanes = schedule.kept.first;
  if (plan.kept.count == 1 || schedule.neighbours > 1 || plan.length > kSmallTileBytes) return;
  const auto stack = [&](int axis, LongType most) {
    schedule.kept.second = {axis, evenBlock(plan.kept[axis].extent, most, 1)};
    schedule.layerStride = plan.kept[axis].stride;
  };
  const Axis* innermost = std::ranges::find(plan.kept, 1, [](const Axis& axis) { return axis.stride.out; });
  const auto index = static_cast<int>(innermost - plan.kept.begin());
  if (innermost != plan.kept.end() && index != lanes.axis && plan.length * job.elementBytes <= kLightTadBytes) {
    lanes.size = std::min(lanes.size, std::max(kShortestRunBytes / job.elementBytes, kMostTileLanes / kFewLanes));
    stack(index, kMostTileLanes / lanes.size);
  } else if (lanes.size * plan.length * job.elementBytes <= kSmallTileBytes && 2 * lanes.size <= kTileLanes) {
    stack(lanes.axis == 0 ? 1 : 0, kTileLanes / lanes.size);
  }
}

/// Joins short rows that are transposed anyway into one piece, whose merge they then share.
void joinRows(Schedule& schedule, const Job& job, const Kernels& kernels) {
  const Axes& reduced = job.plan.reduced;
  const auto isTransposed = [&](LongType Offsets::*operand) {
    return schedule.pieceStride.*operand == 1 && schedule.laneStride.*operand != 1;
  };
  if (reduced.count == 1 || schedule.byRows || !isTransposed(&Offsets::x)) return;
  if (job.recipe.op.isPair() && !isTransposed(&Offsets::y)) return;
  if (reduced[1].stride.out != reduced[0].stride.out * reduced[0].extent) return;
  const LongType longest = std::min<LongType>(kJoinedBytes / kernels.elementBytes, kLongestColumnPiece);
  if (const LongType most = longest / reduced[0].extent; most > 1)
    schedule.reduced.second = {1, evenBlock(reduced[1].extent, most, 1)};
}

/// Tiles hold whole outputs and, where that allows, whole vectors.
LongType laneMultiple(const Schedule& schedule, const Kernels& kernels) {
  return schedule.neighbours > 1 ? schedule.neighbours : schedule.byRows ? 1 : kernels.vectorLanes;
}

SD_INLINE void chooseLanes(Schedule& schedule, const Job& job, const Kernels& kernels) {
  const Plan& plan = job.plan;
  schedule.layerStride = {};
  schedule.transposesLayers = false;
  if (tryTransposedLayers(schedule, job, kernels) || tryInterleaved(schedule, job, kernels)) return;
  const Axis& along = plan.reduced[0];
  const LaneAxis lane = schedule.neighbours > 1 ? LaneAxis{plan.kept.begin(), 0, true} : laneAxisOf(plan);
  const bool fewLanes = lane.axis->extent < kFewLanes;
  const bool isInnermost = xDistanceOf(along) <= xDistanceOf(*lane.axis);
  const bool isLong = along.extent >= kernels.shortestRow;
  const bool onlyRowsFill = along.extent >= kernels.vectorLanes && lane.axis->extent < kernels.vectorLanes;
  schedule.byRows = fewLanes ? isInnermost || isLong || lane.axis->extent < kernels.vectorLanes / 4
                             : isInnermost && (isLong || onlyRowsFill);
  if (schedule.neighbours > 1) schedule.byRows = false;
  schedule.pieceStride = along.stride;

  const bool transposesY = std::abs(along.stride.y) > 1 && lane.axis->stride.y == 1 && !fewLanes;
  const LongType longest = schedule.byRows ? (transposesY ? kTransposedRowPiece : kernels.longestRow)
                           : isInnermost
                               ? kLongestColumnPiece
                               : columnPieceFor(along.extent, along.stride.x * job.elementBytes, lane.axis->stride.x);
  const LongType piece = std::min<LongType>(longest, kernels.longestRow);
  if (schedule.byRows && !transposesY && along.extent > piece * std::min<LongType>(lane.axis->extent, 4)) {
    schedule.lanes = Lanes::Pieces;
    schedule.laneStride = along.stride * piece;
    schedule.pieceLength = static_cast<int>(piece);
    schedule.copies = static_cast<int>(
        std::min(std::clamp(along.extent / piece / kFewTasks, LongType{4}, kPiecesInStep), along.extent / piece));
    schedule.copyWeight = schedule.laneStride.out;
    schedule.reduced.first = {0, schedule.copies * piece};
    return;
  }
  schedule.laneStride = lane.axis->stride;
  schedule.pieceLength = static_cast<int>(evenBlock(along.extent, piece, schedule.byRows ? kernels.vectorLanes : 1));
  schedule.reduced.first = {0, std::max(schedule.pieceLength, 1)};
  LongType mostLanes = kTileLanes;
  if (schedule.byRows && !fewLanes) {
    mostLanes = std::clamp(kChunkBytes / (along.extent * kernels.laneBytes), kFewLanes, mostLanes);
  } else if (!schedule.byRows && isInnermost) {
    // Memory is read only while short rows are transposed, so a tile is no larger than what is prefetched meanwhile.
    const LongType rows = kSmallTileBytes / job.elementBytes / std::max<LongType>(along.extent, 1);
    mostLanes = std::clamp(rows & -kWidestVectorBytes, mostLanes / 4, mostLanes);
  } else if (!schedule.byRows && lane.axis->stride.x == 1) {
    mostLanes = plan.length > kLongestColumnPiece ? kMostTileLanes : kTileLanes;
  }
  const LongType multiple = laneMultiple(schedule, kernels);
  if (schedule.neighbours > 1) mostLanes = std::max(mostLanes - mostLanes % multiple, multiple);
  const Blocked lanes{lane.index, evenBlock(lane.axis->extent, mostLanes, multiple)};
  schedule.lanes = lane.isKept ? Lanes::Outputs : Lanes::OuterRows;
  (lane.isKept ? schedule.kept.first : schedule.reduced.second) = lanes;
  schedule.copies = lane.isKept ? 1 : static_cast<int>(lanes.size);
  schedule.copyWeight = lane.axis->stride.out;
  if (!lane.isKept) return;
  addLayers(schedule, job);
  joinRows(schedule, job, kernels);
}

bool meetsIndicesInOrder(const Schedule& schedule, const Plan& plan) {
  if (schedule.lanes == Lanes::Interleaved) return false;
  if (plan.reduced[0].stride.out == 0) return true;  // No index is wanted.
  if (!std::ranges::is_sorted(plan.reduced, {}, [](const Axis& axis) { return axis.stride.out; })) return false;
  return schedule.lanes != Lanes::OuterRows ||
         (schedule.reduced.second.axis == 1 && schedule.pieceLength == plan.reduced[0].extent);
}

void cutUp(Schedule& schedule, const Job& job, const Kernels& kernels, int maxThreads) {
  const Plan& plan = job.plan;
  const LongType tasks =
      std::clamp(schedule.bytes / kChunkBytes, std::min(2 * schedule.bytes / kChunkBytes, kFewTasks), kMostTasks);
  if (schedule.tiles < tasks) {
    const LongType savedBytes = plan.outputs * kernels.partialFields * 8;
    const LongType affordable = schedule.bytes / kInputPerSaved / savedBytes;
    schedule.chunks = std::max<LongType>(std::min({ceilDiv(tasks, schedule.tiles), schedule.steps, affordable}), 1);
  }
  schedule.threads = sd::OmpLaunchHelper::betterThreads(schedule.bytes, maxThreads);
  // Lanes of their own outputs are independent, so their number is free to follow the threads.
  const LongType narrowest =
      schedule.byRows ? 1 : std::max<LongType>({kernels.vectorLanes, kFewLanes, schedule.neighbours});
  const auto isUneven = [&] {
    const LongType count = schedule.tiles * schedule.chunks;
    return count < LongType{8} * schedule.threads && count % schedule.threads != 0;
  };
  while (schedule.lanes == Lanes::Outputs && !schedule.transposesLayers && schedule.kept.first.size >= 2 * narrowest &&
         isUneven()) {
    schedule.kept.first.size = roundUp(ceilDiv(schedule.kept.first.size, 2), laneMultiple(schedule, kernels));
    schedule.tiles = schedule.kept.stepsIn(plan.kept);
  }
}

}  // namespace

Schedule scheduleFor(const Job& job, const Kernels& kernels, int maxThreads, int neighbours) {
  const Plan& plan = job.plan;
  Schedule schedule;
  schedule.neighbours = neighbours;
  chooseLanes(schedule, job, kernels);
  schedule.tiles = schedule.kept.stepsIn(plan.kept);
  schedule.steps = schedule.reduced.stepsIn(plan.reduced);
  schedule.stopsEarly = kernels.countSettled != nullptr && schedule.steps > 1 && !job.recipe.settings.last &&
                        meetsIndicesInOrder(schedule, plan);

  constexpr LongType kCountless = LongType{1} << 50;
  const Fold fold = job.recipe.op.fold;
  const bool isSlow = fold >= Fold::SumPowers && fold <= Fold::LogSumExp;  // A logarithm or the like for each element.
  const int bytesEach = kernels.laneBytes * (isSlow ? 8 : job.recipe.op.isPair() ? 2 : 1);
  schedule.bytes =
      std::min(plan.outputs * plan.length, kCountless) * bytesEach + std::min(plan.outputs, kCountless) * 8;
  schedule.chunks = 1;
  schedule.threads = 1;
  // One core reads rows from its own cache so fast that a team needs twice the bytes to pay. Arg ops are that fast only
  // with the widest vectors.
  const bool isFast =
      schedule.byRows && (fold != Fold::ArgExtremum || kernels.vectorLanes * kernels.laneBytes == kWidestVectorBytes);
  if (schedule.bytes >= sd::OmpLaunchHelper::kParallelBytes * (isFast ? 2 : 1))
    cutUp(schedule, job, kernels, maxThreads);
  return schedule;
}

std::optional<Axis> spreadStubbyRows(Plan& plan, const Kernels& kernels) {
  const LongType stub = plan.reduced[0].extent;
  if (!canSpreadInnermost(plan) || plan.reduced[1].extent < kFewLanes) return {};
  const LongType height = plan.length / stub;
  const int shortestWhole = std::clamp(kStubBytes / kernels.laneBytes, kernels.shortestRow, 2 * kernels.shortestRow);
  const bool isStubby = stub < shortestWhole && height >= kBytesPerNeighbour / kernels.laneBytes;
  // With too few outputs to be the lanes, rows would take a pass over memory for each.
  const bool isSkipping =
      plan.kept[0].extent > 1 && plan.kept[0].extent < kFewLanes && stub <= kLongestStub && height >= kLongestStub;
  if (!isStubby && !isSkipping) return {};
  return spreadInnermost(plan);
}

std::string toString(const Schedule& schedule) {
  constexpr const char* kLaneNames[] = {"outputs", "pieces", "outer rows", "interleaved rows"};
  const bool transposes =
      schedule.transposesLayers || (!schedule.byRows && schedule.laneStride.x != 1 && schedule.pieceStride.x == 1);
  const bool gathers = (schedule.byRows ? schedule.pieceStride : schedule.laneStride).x != 1;
  std::ostringstream text;
  text << (transposes        ? "short-rows"
           : gathers         ? "strided"
           : schedule.byRows ? "rows"
                             : "columns")
       << " in pieces of " << schedule.pieceLength << ", lanes are " << kLaneNames[static_cast<int>(schedule.lanes)]
       << (schedule.kept.second.axis < 0 ? "" : " in layers") << ", " << schedule.tiles << " tiles in "
       << schedule.chunks << " chunks";
  return text.str();
}

}  // namespace tadpole::cpu
