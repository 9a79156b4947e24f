// What the kernels of a ragged call know, and how they write a segment.
#pragma once

#include <loops/cuda/ragged/steps.h>

#include <loops/cuda/addressing.cuh>

namespace tadpole::gpu {

struct Segments {
  const char* x;
  Sink z;
  folds::Settings settings;
  LongType rowStride;
  LongType segmentStride;
  Bounds bounds;
  bool indexesRowsOfX;
  const LongType* firstRows;  ///< For each tile, and for the end.
  int columnAxes;
  DeviceAxis columns[SD_MAX_RANK];

  __device__ __forceinline__ Offsets columnAt(LongType column) const { return locate({}, columns, columnAxes, column); }
  __device__ __forceinline__ LongType rowOfX(LongType row) const {
    return bounds.order.data != nullptr ? bounds.order[row] : row;
  }
  __device__ __forceinline__ void reportBadOffsets() const {
    if (bounds.faults != nullptr) bounds.faults->badOffsets = 1;
  }
};

/// The rules of carries.cuh. A partial's index is a row, counted as the offsets count.
template <class P>
struct SegmentRules : Segments {
  using Partial = P;

  __device__ __forceinline__ static Partial identity() { return Partial::identity(); }
  __device__ __forceinline__ void merge(Partial& partial, const Partial& later) const {
    partial.merge(later, settings);
  }

  __device__ __forceinline__ void write(const Partial& partial, LongType segment, LongType column) const {
    const LongType start = bounds.offsets[segment];
    const auto length = static_cast<LongType>(static_cast<uint64_t>(bounds.offsets[segment + 1]) - start);
    writeAt(partial, segment * segmentStride + columnAt(column).out, start, length);
  }

  __device__ __forceinline__ void writeAt(Partial partial, LongType offset, LongType start, LongType length) const {
    if constexpr (folds::Indexed<Partial>) {
      LongType index = -1;
      if (length > 0) {
        partial.shift(-start);
        Partial::finish(settings, {Finish::Plain, false, sd::INT64},
                        [&](auto valueOf) { index = static_cast<LongType>(valueOf(partial)); });
        if (indexesRowsOfX) index = rowOfX(start + index);
      }
      Indices<char>{z.data, 1, z.target.type == sd::INT64}.set(offset, index);
    } else {
      folds::Settings own = settings;
      own.length = static_cast<double>(length);
      writeResult(partial, own, {z.target.finish == Finish::Mean ? Finish::Mean : Finish::Plain, false, z.target.type},
                  z.data, offset);
    }
  }
};

/// A tile's stretch of the merge path. It is empty if bad offsets have made it impossible.
struct Stretch {
  LongType firstSegment;
  LongType firstRow;
  int segments;  ///< That end in it.
  int rows;

  __device__ __forceinline__ Stretch(const Segments& all, const LongType* endedBefore, LongType tile, int steps)
      : firstSegment(endedBefore[tile]), firstRow(all.firstRows[tile]) {
    const auto ends = static_cast<uint64_t>(endedBefore[tile + 1] - firstSegment);
    const auto span = static_cast<uint64_t>(all.firstRows[tile + 1] - firstRow);
    const bool isGood = ends <= steps && span <= steps;
    if (!isGood) all.reportBadOffsets();
    segments = isGood ? static_cast<int>(ends) : 0;
    rows = isGood ? static_cast<int>(span) : 0;
  }

  /// Where a segment that ends at `end` ends among the tile's rows; 0 if that is outside them.
  __device__ __forceinline__ int positionOf(LongType end) const {
    return end >= firstRow && end <= firstRow + rows ? static_cast<int>(end - firstRow) : 0;
  }
};

/// Loads the rows `rowAt(0)` to `rowAt(N - 1)` of a column, all before any is used.
template <class F, int N, class RowAt>
__device__ __forceinline__ void loadRows(typename F::Lane (&lanes)[N], const Segments& all, LongType column,
                                         RowAt rowAt) {
  visitStored<F>(all.settings.type, [&]<class T>(std::type_identity<T>) {
    using Stored = folds::SignedOfSize<sizeof(T)>;
    const Stored* x = reinterpret_cast<const Stored*>(all.x) + column;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) lanes[i] = folds::toLane<typename F::Lane, T>(__ldg(x + rowAt(i) * all.rowStride));
  });
}

/// Loads `count` elements that lie `stride` apart, all before any is used. The other lanes get 0.
template <class F, int N>
__device__ __forceinline__ void loadSpaced(typename F::Lane (&lanes)[N], const Segments& all, LongType first,
                                           LongType stride, int count) {
  visitStored<F>(all.settings.type, [&]<class T>(std::type_identity<T>) {
    using Stored = folds::SignedOfSize<sizeof(T)>;
    const Stored* x = reinterpret_cast<const Stored*>(all.x) + first;
    Stored bits[N];
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i, x += stride) bits[i] = i < count ? __ldg(x) : 0;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) lanes[i] = folds::toLane<typename F::Lane, T>(bits[i]);
  });
}

__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace tadpole::gpu
