#include <loops/cpu/tile_folder.h>

namespace tadpole::cpu {

namespace {
/// How far ahead each operand is prefetched, in bytes, where there are two.
constexpr LongType kAhead = kBytesAhead / 2;
/// Gaps between rows up to this many bytes are fetched with them.
constexpr LongType kFetchedGap = 256;
/// About what a core's own caches hold.
constexpr LongType kCachedBytes = LongType{3} << 20;
}  // namespace

void TileFolder::fold(Workspace& workspace, const Patch& patch, const Offsets& toNextTile, LongType firstStep,
                      LongType endStep, EarlyStop stop) const {
  const Tile partials = workspace.tile();
  const int outputs = patch.outputs();
  const auto isOvertaken = [&] {
    return stop.settledChunk != nullptr && stop.settledChunk->load(std::memory_order_relaxed) < stop.chunk;
  };
  if (firstStep == endStep || isOvertaken()) return kernels_.clear(partials, outputs);

  // Where lanes share outputs, a chunk's first step may be too short to fill them all.
  const bool shares = schedule_.lanes != Lanes::Outputs;
  if (shares) kernels_.clear(partials, outputs * schedule_.copies);
  Walk walk(job_.plan.reduced, schedule_.reduced, firstStep);
  for (LongType step = firstStep;;) {
    const Offsets here = walk.at();
    Slab slab{{patch.at.x + here.x, patch.at.y + here.y, here.out, 0},
              toNextTile,
              schedule_.lanes == Lanes::OuterRows ? walk.extent(schedule_.reduced.second) : patch.lanes,
              patch.layers,
              walk.extent(schedule_.reduced.first),
              shares ? 1 : walk.extent(schedule_.reduced.second)};
    if (schedule_.steps > 1) {
      walk.next();
      slab.toNext = (step + 1 == schedule_.steps ? toNextTile : walk.at()) + here * -1;
    }
    foldStep(workspace, slab, step == firstStep && !shares);
    if (schedule_.stopsEarly && kernels_.countSettled(partials, outputs * schedule_.copies) >= outputs) {
      if (stop.settledChunk != nullptr && !isOvertaken())
        stop.settledChunk->store(stop.chunk, std::memory_order_relaxed);
      break;
    }
    if (++step == endStep || isOvertaken()) break;
  }
  for (int copies = schedule_.copies; copies > 1;) {
    const int upper = copies / 2;
    copies -= upper;
    kernels_.merge(partials, partials, copies * outputs, upper * outputs, copies * schedule_.copyWeight,
                   job_.recipe.settings);
  }
}

SD_INLINE void TileFolder::foldStep(Workspace& workspace, const Slab& slab, bool replace) const {
  const bool isPieces = schedule_.lanes == Lanes::Pieces;
  if (!isPieces && schedule_.lanes != Lanes::Interleaved) return foldSlab(workspace, slab, replace);

  // The step's stretch of the axis is a matrix, and what is left over.
  const int width = isPieces ? schedule_.pieceLength : schedule_.copies;
  const int height = slab.length / width;
  const int rest = slab.length % width;
  if (height != 0) {
    foldSlab(workspace, {slab.at, slab.toNext, isPieces ? height : width * slab.lanes, 1, isPieces ? width : height},
             false);
  }
  if (rest != 0) {
    const Offsets at = slab.at + job_.plan.reduced[0].stride * (slab.length - rest);
    foldSlab(workspace, {at, {}, isPieces ? 1 : rest * slab.lanes, 1, isPieces ? rest : 1}, false);
  }
}

void TileFolder::foldSlab(Workspace& workspace, const Slab& slab, bool replace) const {
  if (schedule_.transposesLayers) {
    summarizeTransposed(workspace, slab);
  } else {
    slab.layers == 1 ? summarize(workspace, slab, 0) : summarizeLayers(workspace, slab);
  }
  if (schedule_.keepsSummaries) return;
  const Absorb absorb = (schedule_.byRows ? kernels_.rows : kernels_.columns).absorb;
  absorb(workspace.summaries, workspace.tile(), slab.lanes * slab.layers,
         {slab.at.out, schedule_.pieceStride.out, slab.length * slab.rows}, job_.recipe.settings, replace);
}

[[gnu::noinline]] void TileFolder::summarizeLayers(Workspace& workspace, const Slab& slab) const {
  // A small layer is done too soon for a prefetch of the very next to arrive, or to pay for a call of its own.
  const int layerBytes = std::max(slab.lanes * slab.length * job_.elementBytes, 1);
  const int lead = std::min<int>(ceilDiv(kBytesAhead, layerBytes), slab.layers);
  const bool goTogether = !schedule_.byRows && readsColumnsDirectly(slab.lanes);
  Slab part = slab;
  for (int i = 0; i < slab.layers; i += part.layers, part.at = part.at + schedule_.layerStride * part.layers) {
    const bool isLeading = i + lead >= slab.layers;
    part.layers = !goTogether ? 1 : isLeading ? lead : slab.layers - lead;
    part.toNext = isLeading ? slab.toNext + schedule_.layerStride * (lead - slab.layers) : schedule_.layerStride * lead;
    summarize(workspace, part, i * slab.lanes);
  }
}

SD_INLINE void TileFolder::summarize(Workspace& workspace, const Slab& slab, int firstLane) const {
  schedule_.byRows ? summarizeRows(workspace, slab, firstLane) : summarizeColumns(workspace, slab, firstLane);
}

SD_INLINE bool TileFolder::readsColumnsDirectly(int lanes) const {
  const Offsets& across = schedule_.laneStride;
  return stager_.isDirect(across.x, lanes) && (!job_.recipe.op.isPair() || stager_.isDirect(across.y, lanes));
}

SD_INLINE void TileFolder::summarizeRows(Workspace& workspace, const Slab& slab, int firstLane) const {
  const Offsets& across = schedule_.laneStride;
  const Offsets& along = schedule_.pieceStride;
  const int lanes = slab.lanes;
  const int length = slab.length;
  const bool isPair = job_.recipe.op.isPair();
  const bool isDirect = stager_.isDirect(along.x, length) && (!isPair || stager_.isDirect(along.y, length));
  const int pitch = stager_.pitchFor(length);
  // Dense rows are one stream. Rows with gaps are followed row by row, and the last few lead to the next slab's first.
  const auto hasGaps = [&](LongType step) { return lanes > 1 && (step - length) * job_.elementBytes > kFetchedGap; };
  const int lead = hasGaps(across.x) || hasGaps(across.y) ? std::min<int>(ceilDiv(kAhead, pitch), lanes) : 0;
  const int batch = isDirect || lanes == 1 ? lanes : Workspace::kStagedBytes / pitch;
  for (int lane = 0, count = 0; lane < lanes; lane += count) {
    const bool isLeading = lane >= lanes - lead;
    count = std::min(batch, lanes - lane - (isDirect && !isLeading ? lead : 0));
    const auto stripOf = [&](const Source& source, LongType Offsets::*operand, char* stage) {
      const LongType step = across.*operand;
      const LongType offset = slab.at.*operand + lane * step;
      if (!stager_.isDirect(along.*operand, length))
        return stager_.stage(source, {offset, step, along.*operand, count, length}, pitch, stage, workspace);
      if (!hasGaps(step)) return stager_.direct(source, offset, step, isPair ? kAhead : kBytesAhead);
      const LongType ahead = isLeading ? slab.toNext.*operand - (lanes - lead) * step : lead * step;
      return stager_.direct(source, offset, step, ahead * job_.elementBytes);
    };
    kernels_.rows.summarize(
        {stripOf(job_.x, &Offsets::x, workspace.x), isPair ? stripOf(job_.y, &Offsets::y, workspace.y) : Strip{}, count,
         length, firstLane + lane, schedule_.lanes != Lanes::Outputs},
        job_.recipe.settings, workspace.summaries);
  }
}

SD_INLINE void TileFolder::summarizeColumns(Workspace& workspace, const Slab& slab, int firstLane) const {
  const Offsets& across = schedule_.laneStride;
  const Offsets& along = schedule_.pieceStride;
  const int lanes = slab.lanes;
  const int length = slab.length;
  const int width = kernels_.vectorLanes;
  const bool isPair = job_.recipe.op.isPair();
  const int height = length * slab.rows;
  const bool isCached =
      slab.layers == 1 && length > kShortColumnPiece / 2 && schedule_.bytes <= schedule_.threads * kCachedBytes;
  const bool isWhole = readsColumnsDirectly(lanes) || (across.y == 0 && stager_.isDirect(across.x, lanes)) ||
                       height * stager_.pitchFor(lanes) <= Workspace::kStagedBytes;
  const int batch =
      isWhole ? lanes : std::max(Workspace::kStagedBytes / (height * kernels_.elementBytes) & -width, width);
  for (int next = 0; next < lanes; next += batch) {
    // A ragged end repeats a few columns, so that it too has a whole vector.
    const int lane = std::max(std::min(next, lanes - width), 0);
    const int count = std::min(batch, lanes - lane);
    const auto stripOf = [&](const Source& source, LongType Offsets::*operand, char* stage) {
      const LongType offset = slab.at.*operand + lane * across.*operand;
      if (stager_.isDirect(across.*operand, count)) {
        // Small dense slabs are one stream, in which the next alone would be too near.
        const LongType ahead = slab.toNext.*operand * job_.elementBytes;
        const bool isStream = along.*operand == lanes && ahead > 0;
        return stager_.direct(source, offset, along.*operand, isStream ? roundUp(kAhead, ahead) : ahead,
                              schedule_.layerStride.*operand);
      }
      const int staged = across.*operand == 0 ? width : count;
      const ptrdiff_t pitch = stager_.pitchFor(staged);
      Region region{offset, along.*operand, across.*operand, length, staged};
      const Strip first = stager_.stage(source, region, pitch, stage, workspace);
      for (int row = 1; row < slab.rows; ++row) {
        region.offset += job_.plan.reduced[1].stride.*operand;
        stager_.stage(source, region, pitch, stage + row * length * pitch, workspace);
      }
      return Strip{first.data, first.step, across.*operand == 0 ? 0 : first.advance, 0, 0, true};
    };
    // In place: copying fields just after they were written one by one stalls the processor.
    kernels_.columns.summarize(
        {stripOf(job_.x, &Offsets::x, workspace.x), isPair ? stripOf(job_.y, &Offsets::y, workspace.y) : Strip{},
         std::max(count, width), height, firstLane + lane, false, slab.layers, isCached},
        job_.recipe.settings, workspace.summaries);
  }
}

/// Each lane's elements are one run of memory, [position][layer]. Transposed, a position's layers lie side by side.
void TileFolder::summarizeTransposed(Workspace& workspace, const Slab& slab) const {
  const ptrdiff_t pitch = ptrdiff_t{slab.lanes} * kernels_.elementBytes;
  const auto stripOf = [&](const Source& source, LongType Offsets::*operand, char* stage) {
    const Region runs{slab.at.*operand, 1, schedule_.laneStride.*operand, slab.length * slab.layers, slab.lanes};
    Strip strip = stager_.stage(source, runs, pitch, stage, workspace);
    strip.step = pitch * slab.layers;
    return strip;
  };
  const Strip x = stripOf(job_.x, &Offsets::x, workspace.x);
  const Strip y = job_.recipe.op.isPair() ? stripOf(job_.y, &Offsets::y, workspace.y) : Strip{};
  kernels_.columns.summarize({x, y, std::max(slab.lanes * slab.layers, kernels_.vectorLanes), slab.length, 0, false},
                             job_.recipe.settings, workspace.summaries);
}

}  // namespace tadpole::cpu
