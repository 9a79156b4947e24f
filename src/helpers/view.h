// A shapeInfo that has been checked, with the facts that later steps need.
#pragma once

#include <helpers/shape.h>

#include <cstdint>
#include <span>

namespace tadpole {

struct View {
  const char* name;  ///< The argument's, for messages.
  const LongType* extents;
  const LongType* strides;
  int rank;
  DataType type;
  int elementBytes;
  LongType length;
  LongType firstByte;  ///< The span of the elements around the data pointer; empty for an empty view.
  LongType endByte;

  /// Refuses a null or malformed descriptor. An empty one of rank 0 is read as the shape [0].
  View(const char* argument, const LongType* shapeInfo);

  std::span<const LongType> shape() const { return {extents, static_cast<size_t>(rank)}; }

  /// Refuses a null or misaligned pointer, unless the view is empty.
  void checkData(const void* data) const {
    if (length != 0 && (data == nullptr || (reinterpret_cast<uintptr_t>(data) & (elementBytes - 1)) != 0))
      refuseData(data);
  }

 private:
  [[noreturn]] void refuseData(const void* data) const;
};

/// A set of axes, as bits.
using AxisSet = uint64_t;

inline bool contains(AxisSet axes, int axis) { return (axes >> axis & 1) != 0; }
inline AxisSet allAxes(int rank) { return (AxisSet{1} << rank) - 1; }
inline bool isWholeArray(std::span<const LongType> dims) {
  return dims.empty() || (dims.size() == 1 && dims[0] == SD_MAX_DIMENSION);
}

/// Whether every entry of a dimension list names an axis of the view.
bool hasAxes(const View& view, std::span<const LongType> dims);

/// The axes that a dimension list names. Refuses one that is out of range.
AxisSet axesOf(const View& view, std::span<const LongType> dims);

}  // namespace tadpole
