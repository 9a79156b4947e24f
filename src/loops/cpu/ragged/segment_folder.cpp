#include <loops/cpu/ragged/segment_folder.h>

#include <cstring>

namespace tadpole::cpu {

namespace {

/// With fewer columns, a call for each column costs less than staging them as a vector.
constexpr LongType kFewestAcross = 8;
constexpr int kColumnPiece = 32;
/// A piece of so many columns fits a stage in any type.
constexpr int kStagedColumns = Workspace::kStagedBytes / kColumnPiece / 8;
/// From here on, planning a segment as a reduction of its own is a small part of its cost.
constexpr LongType kLongAcross = 1 << 15;
/// Likewise, where the other way is to take many columns one at a time.
constexpr LongType kLongByColumn = 1 << 9;
constexpr ptrdiff_t kAhead = 2048;

/// The most rows that a segment may have before it goes to the engine, which alone can share one among threads.
LongType longestShortOf(LongType columns, bool isAcross, LongType longestPiece) {
  if (columns < kFewestAcross) return longestPiece;
  if (!isAcross) return std::min(kLongByColumn / columns, longestPiece);
  return columns < kLongAcross ? std::max<LongType>(kLongAcross / columns, kColumnPiece) : 0;
}

/// Calls `visit(offsets, width)` for each block of up to `most` columns.
template <class Visit>
void eachColumnBlock(const Plan& plan, LongType most, Visit visit) {
  if (plan.kept.count == 1 && plan.outputs <= most) return visit(plan.origin, static_cast<int>(plan.outputs));
  const Blocking blocking{{0, most}, {}};
  Walk walk(plan.kept, blocking, 0);
  for (LongType left = blocking.stepsIn(plan.kept); left > 0; --left, walk.next()) {
    visit(plan.origin + walk.at(), walk.extent(blocking.first));
  }
}

/// Lists the ends of up to a tile of the segments from `first` to `last`, as long as none is over `longest` and they
/// span no more than `widest`. Returns how many.
int listEnds(const IndexList& list, LongType first, LongType last, LongType longest, LongType widest, int* ends) {
  const int most = static_cast<int>(std::min<LongType>(last - first, kTileLanes));
  return list.visit([=](const auto offsets) {
    const LongType start = offsets[first];
    const auto endOf = [&](int i) { return offsets[first + i + 1] - start; };
    int count = 0;
    // A group that is no longer than one segment may be needs no test for each.
    for (constexpr int kGroup = 8; count < most;) {
      const LongType previous = endOf(count - 1);
      const LongType reach = std::min(previous + longest, widest);
      if (count + kGroup <= most && endOf(count + kGroup - 1) <= reach) {
        __builtin_prefetch(list.addressOf(std::min(first + count + kTileLanes, last)));
        for (int i = 0; i < kGroup; ++i, ++count) ends[count] = static_cast<int>(endOf(count));
      } else if (endOf(count) <= reach) {
        ends[count] = static_cast<int>(endOf(count));
        ++count;
      } else {
        break;
      }
    }
    return count;
  });
}

}  // namespace

SegmentFolder::SegmentFolder(const RaggedJob& job, const Bounds& bounds)
    : job_(job),
      plan_(job.row.plan),
      offsets_(bounds.offsets),
      order_(bounds.order.get()),
      kernels_(activeInstructionSet().kernelsFor(job.row.recipe)),
      segmentKernels_(activeInstructionSet().segmentKernelsFor(job.row.recipe)),
      stager_(job.row, activeInstructionSet(), kernels_),
      isAcross_(plan_.kept[0].extent >= kFewestAcross),
      isIndex_(job.row.recipe.op.output == Output::Index),
      zBytes_(sizeOf(job.row.z.target.type)),
      longestShort_(longestShortOf(plan_.outputs, isAcross_, segmentKernels_.longest)) {
  if (isIndex_) return;
  const Tile identity = callerWorkspace().tile();
  folds::Settings settings = job.row.recipe.settings;
  settings.length = 0;
  kernels_.clear(identity, 1);
  kernels_.finish(identity, 0, 1, settings, job.row.z.target, reinterpret_cast<char*>(&emptyValue_), 1);
}

void SegmentFolder::foldLong(LongType segment, int maxThreads) const {
  const Job& row = job_.row;
  Job job;
  for (const Axis& axis : plan_.kept) job.plan.kept.add(axis);
  job.plan.outputs = plan_.outputs;
  job.plan.length = lengthOf(segment);
  job.plan.reduced.add({job.plan.length, {job_.rowStride, 0, 0, 0}});
  job.plan.origin = plan_.origin + Offsets{offsets_[segment] * job_.rowStride, 0, 0, 0};
  simplify(job.plan, isIndex_);
  job.recipe = row.recipe;
  job.recipe.settings.length = static_cast<double>(job.plan.length);
  job.x = job.y = row.x;
  job.z = row.z;
  job.z.data += segment * job_.segmentStride * zBytes_;
  job.companion = {};
  job.elementBytes = row.elementBytes;
  run(job, {.threads = maxThreads});
  indexRowsOfX(segment, segment + 1);
}

LongType SegmentFolder::foldShort(Workspace& workspace, LongType first, LongType end) const {
  if (isAcross_) {
    const bool isDirect = stager_.isDirect(plan_.kept[0].stride.x, kTileLanes);
    if (lengthOf(first) == 0) {
      fillEmpty(first);
      return first + 1;
    }
    eachColumnBlock(plan_, isDirect ? kTileLanes : kStagedColumns,
                    [&](const Offsets& column, int width) { foldAcross(workspace, first, column, width); });
    indexRowsOfX(first, first + 1);
    return first + 1;
  }

  // A batch that is read in place may be of any span, but the kernels read a vector back from a segment's end.
  Batch batch;
  batch.first = first;
  batch.isDirect =
      stager_.isDirect(job_.rowStride, kTileLanes) && plan_.outputs == 1 && offsets_[first] >= kernels_.vectorLanes;
  batch.starts[0] = 0;
  const int count =
      listEnds(offsets_, first, end, longestShort_,
               batch.isDirect ? INT32_MAX : Workspace::kStagedBytes / kernels_.elementBytes, batch.starts + 1);
  batch.count = count;
  std::fill(batch.starts + count + 1, batch.starts + roundUp(count, kernels_.vectorLanes) + 1, batch.starts[count]);
  int empties = 0;
  for (int lane = 0; lane < count; ++lane) empties += batch.lengthOf(lane) == 0 ? 1 : 0;

  if (empties != count)
    eachColumnBlock(plan_, 1, [&](const Offsets& column, int) { foldColumn(workspace, batch, column); });
  indexRowsOfX(first, first + count);
  for (int lane = 0; empties != 0 && lane < count; ++lane) {
    if (batch.lengthOf(lane) == 0) fillEmpty(first + lane);
  }
  return first + count;
}

/// Each segment is one piece, and has a lane of the tile. Lanes of empty ones get values that mean nothing.
void SegmentFolder::foldColumn(Workspace& workspace, const Batch& batch, const Offsets& column) const {
  const folds::Settings& settings = job_.row.recipe.settings;
  const LongType start = column.x + offsets_[batch.first] * job_.rowStride;
  const int span = batch.starts[batch.count];
  const Strip rows = batch.isDirect ? stager_.direct(job_.row.x, start, 0, kAhead)
                                    : stager_.stage(job_.row.x, {start, 0, job_.rowStride, 1, span},
                                                    stager_.pitchFor(span), workspace.x, workspace);
  if (segmentKernels_.summarize({rows, batch.starts, batch.count}, settings, workspace.summaries)) {
    kernels_.columns.absorb(workspace.summaries, workspace.tile(), batch.count, {0, 1, 0}, settings, true);
  } else {
    absorbAsRows(workspace, batch, rows);
  }

  const Sink& z = job_.row.z;
  const LongType offset = column.out + batch.first * job_.segmentStride;
  // Of the ops here, only the mean looks at a length that is not 0.
  if (z.target.finish != Finish::Mean) return finish(workspace.tile(), batch.count, 1, offset, job_.segmentStride);
  segmentKernels_.finishMeans(workspace.tile(), batch.starts, batch.count, z.target.type, z.data + offset * zBytes_,
                              job_.segmentStride);
}

void SegmentFolder::absorbAsRows(Workspace& workspace, const Batch& batch, const Strip& rows) const {
  const folds::Settings& settings = job_.row.recipe.settings;
  for (int lane = 0; lane < batch.count; ++lane) {
    Strip row = rows;
    row.data += batch.starts[lane] * ptrdiff_t{kernels_.elementBytes};
    kernels_.rows.summarize({row, row, 1, batch.lengthOf(lane), lane, false}, settings, workspace.summaries);
  }
  kernels_.rows.absorb(workspace.summaries, workspace.tile(), batch.count, {0, 1, 0}, settings, true);
}

void SegmentFolder::foldAcross(Workspace& workspace, LongType segment, const Offsets& column, int width) const {
  const folds::Settings& settings = job_.row.recipe.settings;
  const Offsets& across = plan_.kept[0].stride;
  const LongType length = lengthOf(segment);
  for (LongType row = 0; row < length; row += kColumnPiece) {
    const LongType start = column.x + (offsets_[segment] + row) * job_.rowStride;
    const int rows = static_cast<int>(std::min<LongType>(length - row, kColumnPiece));
    const ptrdiff_t ahead = std::max(kAhead, static_cast<ptrdiff_t>(rows * job_.rowStride * job_.row.elementBytes));
    const Strip strip = stager_.isDirect(across.x, width)
                            ? stager_.direct(job_.row.x, start, job_.rowStride, ahead)
                            : stager_.stage(job_.row.x, {start, job_.rowStride, across.x, rows, width},
                                            stager_.pitchFor(width), workspace.x, workspace);
    kernels_.columns.summarize({strip, strip, std::max(width, kernels_.vectorLanes), rows, 0, false}, settings,
                               workspace.summaries);
    kernels_.columns.absorb(workspace.summaries, workspace.tile(), width, {row, 1, rows}, settings, row == 0);
  }
  finish(workspace.tile(), width, length, column.out + segment * job_.segmentStride, across.out);
}

void SegmentFolder::finish(Tile partials, int lanes, LongType length, LongType offset, LongType stride) const {
  folds::Settings settings = job_.row.recipe.settings;
  settings.length = static_cast<double>(length);
  kernels_.finish(partials, 0, lanes, settings, job_.row.z.target, job_.row.z.data + offset * zBytes_, stride);
}

void SegmentFolder::fillEmpty(LongType segment) const {
  visitWord(zBytes_, [&]<class Word>(Word value) {
    std::memcpy(&value, &emptyValue_, sizeof(value));
    Word* z = reinterpret_cast<Word*>(job_.row.z.data) + segment * job_.segmentStride;
    eachColumnBlock(plan_, kTileLanes, [&](const Offsets& column, int width) {
      for (int i = 0; i < width; ++i) z[column.out + i * plan_.kept[0].stride.out] = value;
    });
  });
}

/// The kernels count from a segment's start, which a caller who gave ids or keys does not know.
void SegmentFolder::indexRowsOfX(LongType first, LongType end) const {
  if (!isIndex_ || job_.by == Segmenting::Offsets) return;
  const Indices<char> z{job_.row.z.data, 1, zBytes_ == 8};
  for (LongType segment = first; segment < end; ++segment) {
    if (lengthOf(segment) == 0) continue;
    eachColumnBlock(plan_, kTileLanes, [&](const Offsets& column, int width) {
      for (int i = 0; i < width; ++i) {
        const LongType at = column.out + segment * job_.segmentStride + i * plan_.kept[0].stride.out;
        const LongType row = offsets_[segment] + z[at];
        z.set(at, order_ != nullptr ? order_[row] : row);
      }
    });
  }
}

}  // namespace tadpole::cpu
