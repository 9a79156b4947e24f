// Views, TADs and shapeInfo by their definitions, one element at a time.
#include "support/tensor.h"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace tadpole::test {

int64_t product(const Longs& extents) {
  return std::accumulate(extents.begin(), extents.end(), int64_t{1}, std::multiplies<>());
}

Longs View::positions() const {
  Longs result{offset};
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    Longs longer;
    longer.reserve(result.size() * extents[axis]);
    for (const int64_t start : result) {
      for (int64_t i = 0; i < extents[axis]; ++i) longer.push_back(start + i * strides[axis]);
    }
    result = std::move(longer);
  }
  return result;
}

View rowMajor(const Longs& extents) {
  Longs strides(extents.size());
  std::exclusive_scan(extents.rbegin(), extents.rend(), strides.rbegin(), int64_t{1}, std::multiplies<>());
  return {extents, strides};
}

Tensor::Tensor(const Type& elementType, View elements, int64_t bufferLength)
    : type(elementType), view(std::move(elements)), bytes(bufferLength * type.size) {}

void Tensor::fill(const Values& pattern) {
  const int64_t period = std::min(std::ssize(pattern), bufferLength());
  for (int64_t i = 0; i < period; ++i) set(i, pattern[i]);
  for (size_t done = period * type.size; done < bytes.size(); done *= 2) {
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  }
}

Values Tensor::values() const {
  Values result;
  for (const int64_t position : view.positions()) result.push_back(at(position));
  return result;
}

Longs Tensor::shapeInfo() const {
  if (!rawShapeInfo.empty()) return rawShapeInfo;
  constexpr int64_t kEmptyFlag = 8;
  Longs words{std::ssize(view.extents)};
  for (const int64_t extent : view.extents) words.push_back(extent);
  for (const int64_t stride : view.strides) words.push_back(stride);
  if (view.extents.empty()) words = Longs{0, 0, 1};
  words.push_back(type.options | (std::ranges::count(view.extents, 0) > 0 ? kEmptyFlag : 0));
  words.push_back(1);
  words.push_back('c');
  return words;
}

Tensor tensorOf(const Type& type, const Values& buffer, View view) {
  Tensor tensor(type, std::move(view), std::ssize(buffer));
  tensor.fill(buffer);
  return tensor;
}

Tensor vectorOf(const Type& type, const Values& values) {
  return tensorOf(type, values, rowMajor({std::ssize(values)}));
}

Tensor filled(const Type& type, const Longs& extents, Real value) {
  Tensor tensor(type, rowMajor(extents), product(extents));
  tensor.fill({value});
  return tensor;
}

Values counting(int64_t count, Real first) {
  Values values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

bool isReduced(int64_t axis, int64_t rank, const Longs& dims) {
  const bool whole = dims.empty() || dims == Longs{INT32_MAX};
  return whole || std::ranges::any_of(dims, [&](int64_t dim) { return dim == axis || dim + rank == axis; });
}

Split split(const View& view, const Longs& dims) {
  Split parts;
  parts.kept.offset = view.offset;
  const int64_t rank = std::ssize(view.extents);
  for (int64_t axis = 0; axis < rank; ++axis) {
    View& part = isReduced(axis, rank, dims) ? parts.reduced : parts.kept;
    part.extents.push_back(view.extents[axis]);
    part.strides.push_back(view.strides[axis]);
  }
  return parts;
}

std::string toText(const Tensor& tensor) {
  return std::string(tensor.type.name) + " shape " + toText(tensor.view.extents) + " strides " +
         toText(tensor.view.strides) + " offset " + std::to_string(tensor.view.offset);
}

}  // namespace tadpole::test
