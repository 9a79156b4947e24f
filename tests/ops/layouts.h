// The ways in which a tensor of given extents can lie in memory.
#pragma once

#include "support/random.h"
#include "support/tensor.h"

namespace tadpole::test {

enum class Layout : uint8_t {
  RowMajor,
  ColumnMajor,
  Permuted,
  Padded,       ///< Row-major, sliced out of a larger array.
  Stepped,      ///< Row-major, every second or third element.
  Reversed,     ///< Row-major, some axes backwards.
  Scattered,    ///< Permuted, padded, stepped and reversed at random.
  Broadcast,    ///< Some strides are 0.
  Overlapping,  ///< Sliding windows.
};

/// Those that an output may have.
inline constexpr Layout kDisjointLayouts[] = {Layout::RowMajor, Layout::ColumnMajor, Layout::Permuted, Layout::Padded,
                                              Layout::Stepped,  Layout::Reversed,    Layout::Scattered};
inline constexpr Layout kLayouts[] = {Layout::RowMajor,  Layout::ColumnMajor, Layout::Permuted,
                                      Layout::Padded,    Layout::Stepped,     Layout::Reversed,
                                      Layout::Scattered, Layout::Broadcast,   Layout::Overlapping};

/// A tensor of zeros whose buffer has `margin` elements before the view's lowest and after its highest.
Tensor layOut(const Type& type, const Longs& extents, Layout layout, int64_t margin, Random& random);

}  // namespace tadpole::test
