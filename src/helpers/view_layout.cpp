// Takes descriptors apart and puts them together again.
#include <helpers/refuse.h>
#include <helpers/shape.h>
#include <helpers/view_layout.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace tadpole {

int resolveAxis(LongType axis, int rank) {
  if (axis < -rank || axis >= rank) {
    refuse("axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

ViewLayout::ViewLayout(const LongType* shapeInfo)
    : type(shape::dataType(shapeInfo)),
      order(shape::order(shapeInfo) == 'f' ? 'f' : 'c'),
      extents(shape::extents(shapeInfo)),
      strides(shape::strides(shapeInfo)) {
  if (rank() == 0 && shape::isEmpty(shapeInfo)) push(0, 0);
}

LongType ViewLayout::length() const {
  return std::accumulate(extents.begin(), extents.end(), LongType{1}, std::multiplies());
}

ViewLayout ViewLayout::select(AxisSet axes) const {
  ViewLayout result = withoutAxes();
  for (int axis = 0; axis < rank(); ++axis) {
    if (contains(axes, axis)) result.pushAxisOf(*this, axis);
  }
  return result;
}

AxisSet ViewLayout::longAxes() const {
  AxisSet axes = 0;
  for (int axis = 0; axis < rank(); ++axis) {
    if (extents[axis] != 1) axes |= AxisSet{1} << axis;
  }
  return axes;
}

ViewLayout ViewLayout::permuted(std::span<const LongType> axes) const {
  ViewLayout result = withoutAxes();
  AxisSet seen = 0;
  for (const LongType entry : axes) {
    const int axis = resolveAxis(entry, rank());
    seen |= AxisSet{1} << axis;
    result.pushAxisOf(*this, axis);
  }
  if (result.rank() != rank() || std::popcount(seen) != rank()) {
    refuse("the list ", axes, " is no permutation of ", rank(), " axes");
  }
  return result;
}

}  // namespace tadpole

sd::ShapeDescriptor::ShapeDescriptor(DataType type, std::span<const LongType> extents,
                                     std::span<const LongType> strides, char order) {
  shape::ShapeInfoWords words;
  if (strides.empty()) {
    shape::writeDenseShapeInfo(words, type, extents, order);
  } else {
    shape::writeShapeInfo(words, type, extents, strides, order);
  }
  const int count = shape::shapeInfoLength(words.data());
  if (count <= std::ssize(small_)) {
    std::copy_n(words.begin(), count, small_.begin());
    return;
  }
  auto large = std::make_shared<LongType[]>(count);
  std::copy_n(words.begin(), count, large.get());
  large_ = std::move(large);
}
