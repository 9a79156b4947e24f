// Folds ranges of whole segments with the engine's kernels.
#pragma once

#include <loops/cpu/ragged/bounds.h>
#include <loops/cpu/ragged/segment_kernels.h>
#include <loops/cpu/stager.h>
#include <loops/cpu/walk.h>

namespace tadpole::cpu {

class SegmentFolder {
 public:
  SegmentFolder(const RaggedJob& job, const Bounds& bounds);

  /// Folds the segments of a range, but for those of more than `longest` rows, which it passes to `defer`.
  template <class Defer>
  void fold(Workspace& workspace, LongType first, LongType end, LongType longest, Defer defer) const {
    while (first < end) {
      const LongType length = lengthOf(first);
      if (length <= longestShort_) {
        first = foldShort(workspace, first, end);
      } else {
        length > longest ? defer(first) : foldLong(first, 1);
        ++first;
      }
    }
  }

  /// Hands a segment to the engine, as a reduction of its own.
  void foldLong(LongType segment, int maxThreads) const;

 private:
  /// Consecutive short segments.
  struct Batch {
    LongType first;
    int count;
    bool isDirect;  ///< Read in place, and not through a stage.
    /// From the first one's first row.
    int starts[kTileLanes + 1];

    int lengthOf(int lane) const { return starts[lane + 1] - starts[lane]; }
  };

  LongType lengthOf(LongType segment) const { return offsets_[segment + 1] - offsets_[segment]; }
  /// Returns the first segment that it did not fold.
  LongType foldShort(Workspace& workspace, LongType first, LongType end) const;
  void foldColumn(Workspace& workspace, const Batch& batch, const Offsets& column) const;
  void absorbAsRows(Workspace& workspace, const Batch& batch, const Strip& rows) const;
  void foldAcross(Workspace& workspace, LongType segment, const Offsets& column, int width) const;
  void finish(Tile partials, int lanes, LongType length, LongType offset, LongType stride) const;
  void fillEmpty(LongType segment) const;
  void indexRowsOfX(LongType first, LongType end) const;

  const RaggedJob& job_;
  const Plan& plan_;
  IndexList offsets_;
  const LongType* order_;
  const Kernels& kernels_;
  SegmentKernels segmentKernels_;
  Stager stager_;
  bool isAcross_;  ///< Vectors run across the columns, and not along a segment.
  bool isIndex_;
  int zBytes_;
  LongType longestShort_;
  int64_t emptyValue_ = -1;
};

}  // namespace tadpole::cpu
