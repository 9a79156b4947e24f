// The tests' own tensor: a host buffer and a view of it.
#pragma once

#include "support/types.h"

namespace tadpole::test {

int64_t product(const Longs& extents);

/// Strides and the offset count elements.
struct View {
  Longs extents;
  Longs strides;
  int64_t offset = 0;

  int64_t length() const { return product(extents); }
  /// Where in the buffer each element is, in row-major order.
  Longs positions() const;
};

View rowMajor(const Longs& extents);

struct Tensor {
  Type type = kFloat32;
  View view;
  std::vector<std::byte> bytes;  ///< If there are none, the data pointer is null.
  Longs rawShapeInfo;            ///< If set, the library gets these words instead.

  Tensor() = default;
  /// A buffer of zeros.
  Tensor(const Type& elementType, View elements, int64_t bufferLength);

  int64_t bufferLength() const { return std::ssize(bytes) / type.size; }
  Real at(int64_t position) const { return type.load(&bytes[position * type.size]); }
  void set(int64_t position, Real value) { type.store(&bytes[position * type.size], value); }
  /// Sets the whole buffer, gaps included, to a repeating pattern.
  void fill(const Values& pattern);

  /// The view's elements in row-major order.
  Values values() const;

  /// Always claims an element-wise stride of 1 and C order, which the library must not trust.
  Longs shapeInfo() const;
};

Tensor tensorOf(const Type& type, const Values& buffer, View view);
Tensor vectorOf(const Type& type, const Values& values);
/// Dense and row-major.
Tensor filled(const Type& type, const Longs& extents, Real value);

/// The numbers first, first + 1 and so on.
Values counting(int64_t count, Real first = 0);

/// A view taken apart by a dimension list: `kept` has the TADs' starts, and `reduced` the steps from a start.
struct Split {
  View kept;
  View reduced;
};
Split split(const View& view, const Longs& dims);

bool isReduced(int64_t axis, int64_t rank, const Longs& dims);

std::string toText(const Tensor& tensor);

}  // namespace tadpole::test
