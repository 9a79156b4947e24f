// NDArray's views: each is another descriptor and first element over the same memory.
#include <array/NDArray.h>
#include <array/TadPack.h>
#include <helpers/refuse.h>
#include <helpers/view_layout.h>

#include <algorithm>
#include <stdexcept>

namespace sd {
namespace {

using tadpole::refuse;
using tadpole::ViewLayout;

LongType resolvePosition(LongType position, LongType extent, const char* place, int axis = -1) {
  if (position < -extent || position >= extent) {
    throw std::out_of_range("index " + std::to_string(position) + " is out of range for " + place +
                            (axis < 0 ? "" : std::to_string(axis)) + ", whose length is " + std::to_string(extent));
  }
  return position < 0 ? position + extent : position;
}

struct Run {
  LongType first;
  LongType count;
};

/// As Python's `slice.indices`.
Run resolveSlice(const Slice& slice, LongType extent, int axis) {
  if (slice.step == 0) refuse("the slice of axis ", axis, " has a step of 0");
  const bool forward = slice.step > 0;
  const LongType lowest = forward ? 0 : -1;
  const LongType highest = extent + lowest;
  const auto resolve = [&](std::optional<LongType> end, LongType absent) {
    return end ? std::clamp(*end < 0 ? *end + extent : *end, lowest, highest) : absent;
  };
  const LongType start = resolve(slice.start, forward ? lowest : highest);
  const LongType stop = resolve(slice.stop, forward ? highest : lowest);
  if (forward ? start >= stop : start <= stop) return {0, 0};
  return {start, (stop - start - (forward ? 1 : -1)) / slice.step + 1};
}

/// The axes that an ellipsis stands for, or that are left over at the end.
int countFreeAxes(std::span<const Index> indices, int rank) {
  const auto count = [&]<class T>(T) {
    return std::ranges::count_if(indices, [](const Index& index) { return std::holds_alternative<T>(index); });
  };
  if (count(kEllipsis) > 1) refuse("an index list may have only one ellipsis");
  const auto used = std::ssize(indices) - count(kEllipsis) - count(kNewAxis);
  if (used > rank) {
    throw std::out_of_range("there are " + std::to_string(used) + " indices for an array of rank " +
                            std::to_string(rank));
  }
  return rank - static_cast<int>(used);
}

[[noreturn]] void refuseShape(const char* action, const ViewLayout& from, const Shape& to, const char* reason) {
  refuse("cannot ", action, " ", from.extents, " to ", to, ": ", reason);
}

/// Fills in an extent of -1.
Shape completeShape(const ViewLayout& from, const Shape& wanted) {
  Shape extents = wanted;
  const auto unknown = static_cast<size_t>(std::ranges::find(wanted, -1) - wanted.begin());
  const bool hasUnknown = unknown < wanted.size();
  if (hasUnknown) extents[unknown] = 1;
  if (std::ranges::any_of(extents, [](LongType extent) { return extent < 0; })) {
    refuseShape("reshape", from, wanted, "one extent may be -1, and no other negative");
  }
  const LongType known = shape::length(ShapeDescriptor(from.type, extents, {}).data());
  if (hasUnknown ? known == 0 || from.length() % known != 0 : known != from.length()) {
    refuseShape("reshape", from, wanted, "the numbers of elements do not match");
  }
  if (hasUnknown) extents[unknown] = from.length() / known;
  return extents;
}

}  // namespace

NDArray NDArray::view(ShapeDescriptor descriptor, LongType offset) const {
  // An empty view has no first element to point at.
  void* first = shape::isEmpty(descriptor.data()) ? data_ : tadpole::advance(data_, offset, dataType());
  return {std::move(descriptor), first, device_, readOnly_, owner_};
}

NDArray NDArray::elementAt(LongType position) const {
  position = resolvePosition(position, lengthOf(), "the array");
  return view({dataType(), {}, {}}, shape::getIndexOffset(position, shapeInfo()));
}

NDArray NDArray::index(std::span<const Index> indices) const {
  const ViewLayout from(shapeInfo());
  const int freeAxes = countFreeAxes(indices, from.rank());
  ViewLayout to = from.withoutAxes();
  LongType offset = 0;
  int axis = 0;
  for (const Index& entry : indices) {
    if (const auto* position = std::get_if<LongList::Entry>(&entry)) {
      offset += resolvePosition(position->value, from.extents[axis], "axis ", axis) * from.strides[axis];
      ++axis;
    } else if (const auto* slice = std::get_if<Slice>(&entry)) {
      const Run run = resolveSlice(*slice, from.extents[axis], axis);
      offset += run.first * from.strides[axis];
      // A step that is never taken may be large enough to overflow.
      to.push(run.count, from.strides[axis] * (run.count > 1 ? slice->step : 1));
      ++axis;
    } else if (std::holds_alternative<NewAxis>(entry)) {
      to.push(1, 1);
    } else {
      for (int i = 0; i < freeAxes; ++i) to.pushAxisOf(from, axis++);
    }
  }
  while (axis < from.rank()) to.pushAxisOf(from, axis++);
  return view(to.describe(), offset);
}

NDArray NDArray::permute(const Axes& axes) const { return view(ViewLayout(shapeInfo()).permuted(axes).describe()); }

NDArray NDArray::transpose() const {
  Axes reversed;
  for (int axis = rankOf() - 1; axis >= 0; --axis) reversed.push(axis);
  return permute(reversed);
}

NDArray NDArray::reshape(const Shape& shape) const {
  const ViewLayout from(shapeInfo());
  const Shape extents = completeShape(from, shape);
  if (isContiguous()) return view({from.type, extents, {}});

  // From the last axis on, new axes take their elements from a run of old ones that one stride walks.
  const ViewLayout old = from.squeezed();
  Strides strides = extents;
  int next = old.rank() - 1;
  LongType stride = 1;
  LongType left = 1;
  for (size_t axis = extents.size(); axis-- > 0;) {
    while (left % extents[axis] != 0) {
      if (left == 1) stride = old.strides[next];
      if (old.strides[next] != stride * left) {
        refuseShape("reshape", from, shape, "no view of these strides has that shape; reshape a dup()");
      }
      left *= old.extents[next--];
    }
    strides[axis] = stride;
    stride *= extents[axis];
    left /= extents[axis];
  }
  return view({from.type, extents, strides, from.order});
}

NDArray NDArray::broadcastTo(const Shape& shape) const {
  const ViewLayout from(shapeInfo());
  const int added = static_cast<int>(shape.size()) - from.rank();
  if (added < 0) refuseShape("broadcast", from, shape, "that has fewer axes");
  ViewLayout to = from.withoutAxes();
  for (int axis = -added; axis < from.rank(); ++axis) {
    const LongType extent = shape[axis + added];
    const bool repeats = axis < 0 || from.extents[axis] != extent;
    if (repeats && axis >= 0 && from.extents[axis] != 1) {
      refuseShape("broadcast", from, shape, "counted from the last, each extent must be the same or 1");
    }
    to.push(extent, repeats ? 0 : from.strides[axis]);
  }
  NDArray result = view(to.describe());
  result.readOnly_ = true;
  return result;
}

LongType NDArray::tensorsAlongDimension(const Axes& axes) const {
  return ViewLayout(shapeInfo()).select(~tadpole::axesOf(tadpole::View("the array", shapeInfo()), axes)).length();
}

std::vector<NDArray> NDArray::allTensorsAlongDimension(const Axes& axes) const {
  const TadPack pack(shapeInfo(), axes);
  const ShapeDescriptor tad = ViewLayout(pack.primaryShapeInfo()).describe();
  std::vector<NDArray> tensors;
  tensors.reserve(pack.numberOfTads());
  for (LongType i = 0; i < pack.numberOfTads(); ++i) tensors.push_back(view(tad, pack.primaryOffsets()[i]));
  return tensors;
}

}  // namespace sd
