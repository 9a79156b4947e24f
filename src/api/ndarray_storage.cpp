// Makes NDArrays, and says what one is.
#include <array/NDArray.h>
#include <helpers/refuse.h>
#include <helpers/view_layout.h>

#include <cstddef>
#include <memory>
#include <utility>

namespace sd {
namespace {

using tadpole::refuse;

// A cache line, so that vector loads of a fresh array do not straddle two.
constexpr size_t kAlignment = 64;

void requireDevice(int device) {
  if (device < kHost) {
    refuse("device is ", device, "; expected kHost or a GPU's number");
  }
}

}  // namespace

NDArray::NDArray(ShapeDescriptor descriptor, void* data, int device, bool readOnly, std::shared_ptr<void> owner)
    : descriptor_(std::move(descriptor)), data_(data), device_(device), readOnly_(readOnly), owner_(std::move(owner)) {
  if (data == nullptr && !isEmpty()) {
    refuse("data is null, but the shape ", shape(), " is not empty");
  }
}

void NDArray::swap(NDArray& other) noexcept {
  std::swap(descriptor_, other.descriptor_);
  std::swap(data_, other.data_);
  std::swap(device_, other.device_);
  std::swap(readOnly_, other.readOnly_);
  std::swap(owner_, other.owner_);
}

NDArray NDArray::empty(const Shape& shape, DataType type, int device, char order) {
  requireDevice(device);
  ShapeDescriptor descriptor(type, shape, {}, order);
  const LongType bytes = shape::length(descriptor.data()) * tadpole::sizeOf(type);
  if (bytes == 0) return {std::move(descriptor), nullptr, device, false};
  if (device != kHost) {
    void* data = tadpole::device::allocate(device, bytes);
    return {std::move(descriptor), data, device, false, std::shared_ptr<void>(data, tadpole::device::release)};
  }
  // The elements and the reference count share one allocation.
  size_t space = bytes + kAlignment - 1;
  auto block = std::make_shared_for_overwrite<std::byte[]>(space);
  void* data = block.get();
  std::align(kAlignment, bytes, data, space);
  return {std::move(descriptor), data, kHost, false, std::move(block)};
}

NDArray NDArray::full(const Shape& shape, Number value, DataType type, int device, char order) {
  NDArray array = empty(shape, type, device, order);
  array.fill(value);
  return array;
}

NDArray NDArray::emptyFor(const Shape& shape, DataType type, size_t valueCount) {
  const LongType length = shape::length(ShapeDescriptor(type, shape, {}).data());
  if (std::cmp_not_equal(length, valueCount)) {
    refuse("the shape ", shape, " takes ", length, " values, but there are ", valueCount);
  }
  return empty(shape, type);
}

NDArray NDArray::wrapShapeInfo(void* data, const LongType* shapeInfo, int device, std::shared_ptr<void> owner) {
  requireDevice(device);
  const tadpole::View checked("the array", shapeInfo);
  return {tadpole::ViewLayout(shapeInfo).describe(), data, device, false, std::move(owner)};
}

int NDArray::deviceOf(const void* data) {
  if (data == nullptr) return tadpole::device::current();
  const int device = tadpole::device::owner(data);
  if (device == kHost) refuse("wrapDevice: data is in host memory; use wrap for that");
  return device;
}

LongType NDArray::sizeAt(LongType axis) const {
  return shape::shapeOf(shapeInfo())[tadpole::resolveAxis(axis, rankOf())];
}

std::vector<LongType> NDArray::shape() const {
  const auto words = shape::extents(shapeInfo());
  return {words.begin(), words.end()};
}

std::vector<LongType> NDArray::strides() const {
  const auto words = shape::strides(shapeInfo());
  return {words.begin(), words.end()};
}

bool NDArray::isContiguous() const {
  if (isEmpty()) return true;
  LongType dense = 1;
  for (int axis = rankOf() - 1; axis >= 0; --axis) {
    const LongType extent = shape::shapeOf(shapeInfo())[axis];
    if (extent != 1 && shape::stride(shapeInfo())[axis] != dense) return false;
    dense *= extent;
  }
  return true;
}

void* NDArray::checkedData(DataType type, bool forWriting) const {
  if (type != dataType()) {
    refuse("data: the array has type ", dataType(), ", not ", type);
  }
  if (forWriting && readOnly_) refuse("data: the array is read-only; ask for a const type");
  return data_;
}

}  // namespace sd
