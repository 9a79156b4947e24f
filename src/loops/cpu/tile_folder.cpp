#include <loops/cpu/tile_folder.h>

namespace tadpole::cpu {

namespace {
/// How far ahead rows are prefetched, in bytes.
constexpr LongType kRowAhead = 4096;
/// Gaps between rows up to this many bytes are fetched with them.
constexpr LongType kFetchedGap = 256;
}  // namespace

void TileFolder::fold(Workspace& workspace, const Offsets& origin, int outputs, LongType firstStep, LongType endStep,
                      EarlyStop stop) const {
  const Tile partials = workspace.tile();
  const auto isOvertaken = [&] {
    return stop.settledChunk != nullptr && stop.settledChunk->load(std::memory_order_relaxed) < stop.chunk;
  };
  if (firstStep == endStep || isOvertaken()) return kernels_.clear(partials, outputs);

  // Where lanes share outputs, a chunk's first step may be too short to fill them all.
  const bool shares = schedule_.lanes != Lanes::Outputs;
  if (shares) kernels_.clear(partials, outputs * schedule_.copies);
  Walk walk(job_.plan.reduced, schedule_.reduced, firstStep);
  for (LongType step = firstStep;; walk.next()) {
    foldStep(workspace, origin, outputs, walk, step == firstStep && !shares);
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

SD_INLINE void TileFolder::foldStep(Workspace& workspace, const Offsets& origin, int outputs, const Walk& walk,
                                    bool replace) const {
  const Offsets at{origin.x + walk.at().x, origin.y + walk.at().y, walk.at().out, 0};
  const int extent = walk.extent(schedule_.reduced.first);
  if (schedule_.lanes == Lanes::Outputs) return foldBlock(workspace, at, outputs, extent, replace);
  if (schedule_.lanes == Lanes::OuterRows)
    return foldBlock(workspace, at, walk.extent(schedule_.reduced.second), extent, replace);

  // The step's stretch of the axis is a matrix, and what is left over.
  const bool isPieces = schedule_.lanes == Lanes::Pieces;
  const int width = isPieces ? schedule_.pieceLength : schedule_.copies;
  const int height = extent / width;
  const int rest = extent % width;
  if (height != 0) foldBlock(workspace, at, isPieces ? height : width * outputs, isPieces ? width : height, false);
  if (rest != 0) {
    foldBlock(workspace, at + job_.plan.reduced[0].stride * (extent - rest), isPieces ? 1 : rest * outputs,
              isPieces ? rest : 1, false);
  }
}

void TileFolder::foldBlock(Workspace& workspace, const Offsets& at, int lanes, int length, bool replace) const {
  if (schedule_.byRows) {
    summarizeRows(workspace, at, lanes, length);
  } else {
    summarizeColumns(workspace, at, lanes, length);
  }
  const Absorb absorb = (schedule_.byRows ? kernels_.rows : kernels_.columns).absorb;
  absorb(workspace.summaries, workspace.tile(), lanes, {at.out, schedule_.pieceStride.out, length},
         job_.recipe.settings, replace);
}

SD_INLINE void TileFolder::summarizeRows(Workspace& workspace, const Offsets& at, int lanes, int length) const {
  const Offsets& across = schedule_.laneStride;
  const Offsets& along = schedule_.pieceStride;
  const bool isPair = job_.recipe.op.isPair();
  const bool isDirect = stager_.isDirect(along.x, length) && (!isPair || stager_.isDirect(along.y, length));
  const int pitch = stager_.pitchFor(length);
  const int batch = isDirect || lanes == 1 ? lanes : Workspace::kStagedBytes / pitch;
  for (int lane = 0; lane < lanes; lane += batch) {
    const int count = std::min(batch, lanes - lane);
    const auto stripOf = [&](const Source& source, LongType Offsets::*operand, char* stage) {
      const LongType offset = at.*operand + lane * across.*operand;
      if (!stager_.isDirect(along.*operand, length)) {
        return stager_.stage(source, {offset, across.*operand, along.*operand, count, length}, pitch, stage, workspace);
      }
      // Dense rows are one stream; rows with gaps are followed row by row.
      const LongType step = across.*operand;
      const bool hasGaps = lanes > 1 && (step - length) * job_.elementBytes > kFetchedGap;
      return stager_.direct(source, offset, step,
                            hasGaps ? ceilDiv(kRowAhead, pitch) * step * job_.elementBytes : kRowAhead);
    };
    const Strip x = stripOf(job_.x, &Offsets::x, workspace.x);
    const Block block{x,     isPair ? stripOf(job_.y, &Offsets::y, workspace.y) : x,
                      count, length,
                      lane,  schedule_.lanes != Lanes::Outputs};
    kernels_.rows.summarize(block, job_.recipe.settings, workspace.summaries);
  }
}

SD_INLINE void TileFolder::summarizeColumns(Workspace& workspace, const Offsets& at, int lanes, int length) const {
  const Offsets& across = schedule_.laneStride;
  const Offsets& along = schedule_.pieceStride;
  const int width = kernels_.vectorLanes;
  const bool isPair = job_.recipe.op.isPair();
  const bool isDirect =
      stager_.isDirect(across.x, lanes) && (!isPair || across.y == 0 || stager_.isDirect(across.y, lanes));
  const int batch =
      isDirect ? lanes : std::max(Workspace::kStagedBytes / (length * kernels_.elementBytes) & -width, width);
  for (int next = 0; next < lanes; next += batch) {
    // A ragged end repeats a few columns, so that it too has a whole vector.
    const int lane = std::max(std::min(next, lanes - width), 0);
    const int count = std::min(batch, lanes - lane);
    const auto stripOf = [&](const Source& source, LongType Offsets::*operand, char* stage) {
      const LongType offset = at.*operand + lane * across.*operand;
      if (stager_.isDirect(across.*operand, count)) {
        // The next block lies below this one, unless this is the whole TAD.
        const LongType ahead = schedule_.steps > 1 || along.*operand == lanes ? length * along.*operand : lanes;
        return stager_.direct(source, offset, along.*operand, ahead * job_.elementBytes);
      }
      const int staged = across.*operand == 0 ? width : count;
      Strip strip = stager_.stage(source, {offset, along.*operand, across.*operand, length, staged},
                                  stager_.pitchFor(staged), stage, workspace);
      if (across.*operand == 0) strip.advance = 0;
      return strip;
    };
    const Strip x = stripOf(job_.x, &Offsets::x, workspace.x);
    const Block block{
        x, isPair ? stripOf(job_.y, &Offsets::y, workspace.y) : x, std::max(count, width), length, lane, false};
    kernels_.columns.summarize(block, job_.recipe.settings, workspace.summaries);
  }
}

}  // namespace tadpole::cpu
