// A descriptor taken apart, for the front ends that derive one view from another.
#pragma once

#include <array/DataType.h>
#include <array/LongList.h>
#include <array/ShapeDescriptor.h>
#include <helpers/view.h>

#include <span>
#include <type_traits>

namespace tadpole {

/// Resolves a negative axis. Throws std::invalid_argument if it is out of range.
int resolveAxis(LongType axis, int rank);

struct ViewLayout {
  DataType type;
  char order;
  sd::Shape extents;
  sd::Strides strides;

  /// With no axes yet.
  ViewLayout(DataType elementType, char preferredOrder) : type(elementType), order(preferredOrder) {}

  /// Trusts the descriptor, which a View must have checked. An empty array of rank 0 becomes an empty vector.
  explicit ViewLayout(const LongType* shapeInfo);

  int rank() const { return static_cast<int>(extents.size()); }
  LongType length() const;

  void push(LongType extent, LongType stride) {
    extents.push(extent);
    strides.push(stride);
  }
  void pushAxisOf(const ViewLayout& other, int axis) { push(other.extents[axis], other.strides[axis]); }

  ViewLayout withoutAxes() const { return {type, order}; }
  ViewLayout select(AxisSet axes) const;
  /// Those whose extent is not 1.
  AxisSet longAxes() const;
  ViewLayout squeezed() const { return select(longAxes()); }
  /// Throws std::invalid_argument unless `axes` names each axis once.
  ViewLayout permuted(std::span<const LongType> axes) const;

  sd::ShapeDescriptor describe() const { return {type, extents, strides, order}; }
};

/// The address of the element at `offset`. An empty array's null stays null.
template <class Void>
Void* advance(Void* data, LongType offset, DataType type) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
  return data == nullptr ? nullptr : static_cast<Byte*>(data) + offset * sizeOf(type);
}

}  // namespace tadpole
