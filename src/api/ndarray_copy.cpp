// Copies NDArrays between layouts, types and devices. Only dense blocks cross between devices, and only the host
// converts types.
#include <api/convert.h>
#include <array/NDArray.h>
#include <engine/reduce.h>
#include <helpers/refuse.h>
#include <helpers/view_layout.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace sd {
namespace {

using tadpole::refuse;
using tadpole::ViewLayout;

void* dataOf(const NDArray& array) { return array.device() == kHost ? array.buffer() : array.specialBuffer(); }
size_t bytesOf(const NDArray& array) { return array.lengthOf() * tadpole::sizeOf(array.dataType()); }

NDArray emptyLike(const NDArray& array, DataType type, int device) {
  return NDArray::empty(shape::extents(array.shapeInfo()), type, device);
}

/// Without a stream to follow, only waiting for the whole GPU is sure to see what was written on a non-blocking one.
void waitUnlessOrdered(int device, void* stream) {
  if (device != kHost && stream == nullptr) tadpole::device::synchronizeAll(device);
}

bool mayOverlap(const NDArray& a, const NDArray& b) {
  const auto reach = [](const NDArray& array) {
    const tadpole::View view("the array", array.shapeInfo());
    const auto first = reinterpret_cast<uintptr_t>(dataOf(array));
    return std::pair{first + view.firstByte, first + view.endByte};
  };
  const auto [aStart, aEnd] = reach(a);
  const auto [bStart, bEnd] = reach(b);
  return aStart < bEnd && bStart < aEnd;
}

/// The array's bits as unsigned integers, with one more axis of extent 1 at the end.
ShapeDescriptor describeBits(const NDArray& array) {
  ViewLayout layout = ViewLayout(array.shapeInfo()).squeezed();
  const int size = tadpole::sizeOf(layout.type);
  layout.type = size == 1 ? UINT8 : size == 2 ? UINT16 : size == 4 ? UINT32 : UINT64;
  layout.push(1, 1);
  return layout.describe();
}

/// For arrays of one shape, type and device that do not overlap.
void copyElements(const NDArray& to, const NDArray& from, void* stream) {
  if (to.device() == kHost && to.isContiguous() && from.isContiguous()) {
    std::memcpy(to.buffer(), from.buffer(), bytesOf(to));
    return;
  }
  // The maximum of one element is that element, so the engine's loops serve as the strided copy on both sides.
  const ShapeDescriptor source = describeBits(from);
  const ShapeDescriptor target = describeBits(to);
  const LongType lastAxis = -1;
  tadpole::reduce({.device = to.device(), .stream = stream}, {.op = AnyOp(reduce::Max).definition(),
                                                              .x = {dataOf(from), source.data()},
                                                              .dims = {&lastAxis, 1},
                                                              .z = {dataOf(to), target.data()}});
  if (to.device() != kHost) tadpole::device::synchronize(to.device(), stream);
}

NDArray denseCopy(const NDArray& array, void* stream) {
  NDArray copy = emptyLike(array, array.dataType(), array.device());
  copyElements(copy, array, stream);
  return copy;
}

NDArray contiguous(const NDArray& array, void* stream) {
  return array.isContiguous() ? array : denseCopy(array, stream);
}

/// Between the host and a GPU, into a contiguous array of the same type and length.
const NDArray& transfer(const NDArray& to, const NDArray& from, void* stream) {
  const NDArray dense = contiguous(from, stream);
  tadpole::device::copy(std::max(to.device(), from.device()), dataOf(to), dataOf(dense), bytesOf(to), stream);
  return to;
}

NDArray movedTo(int device, const NDArray& array, void* stream) {
  if (array.device() == device) return array;
  return transfer(emptyLike(array, array.dataType(), device), array, stream);
}

NDArray converted(const NDArray& dense, DataType type) {
  NDArray result = emptyLike(dense, type, kHost);
  const DataType from = dense.dataType();
  const LongType length = dense.lengthOf();
  std::array<Number, 64> tile;
  for (LongType done = 0; done < length; done += std::ssize(tile)) {
    const std::span<Number> numbers(tile.data(), std::min<LongType>(std::ssize(tile), length - done));
    tadpole::loadNumbers(from, tadpole::advance(dense.buffer(), done, from), numbers);
    tadpole::storeNumbers(numbers, type, tadpole::advance(result.buffer(), done, type));
  }
  return result;
}

}  // namespace

void NDArray::assign(const NDArray& source, void* stream) const {
  if (readOnly_) refuse("the array is read-only: it is a broadcast, or wraps const memory");
  const Shape extents = shape::extents(shapeInfo());
  if (source.broadcastTo(extents).isEmpty()) return;

  NDArray from = source;
  waitUnlessOrdered(from.device_, stream);
  if (from.device_ != kHost && device_ != kHost && from.device_ != device_) {
    from = movedTo(kHost, from, stream);
    stream = nullptr;  // It was the other GPU's.
  }
  if (from.device_ != device_) waitUnlessOrdered(device_, stream);
  // Any byte but 0 is true in an array, while C++ code may read only 0 and 1 as a bool.
  if (from.dataType() != dataType() || (dataType() == BOOL && device_ == kHost)) {
    from = converted(contiguous(movedTo(kHost, from, stream), stream), dataType());
  }
  if (from.device_ != device_ && isContiguous() && from.lengthOf() == lengthOf()) {
    transfer(*this, from, stream);
    return;
  }
  from = movedTo(device_, from, stream);
  if (mayOverlap(*this, from)) from = denseCopy(from, stream);
  copyElements(*this, from.broadcastTo(extents), stream);
}

void NDArray::fill(Number value, void* stream) const {
  if (device_ == kHost && !readOnly_ && lengthOf() == 1) return tadpole::storeNumbers({&value, 1}, dataType(), data_);
  uint64_t element = 0;
  tadpole::storeNumbers({&value, 1}, dataType(), &element);
  assign({{dataType(), {}, {}}, &element, kHost, true}, stream);
}

NDArray NDArray::copy(DataType type, int device, char order, void* stream) const {
  NDArray result = empty(shape::extents(shapeInfo()), type, device, order);
  result.assign(*this, stream);
  return result;
}

void NDArray::readItem(DataType type, void* value, void* stream) const {
  if (lengthOf() != 1) {
    refuse("item: the array has shape ", shape(), "; expected one element");
  }
  uint64_t fetched = 0;
  if (device_ != kHost) {
    waitUnlessOrdered(device_, stream);
    tadpole::device::copy(device_, &fetched, data_, bytesOf(*this), stream);
  }
  Number number;
  tadpole::loadNumbers(dataType(), device_ == kHost ? data_ : &fetched, {&number, 1});
  tadpole::storeNumbers({&number, 1}, type, value);
}

}  // namespace sd
