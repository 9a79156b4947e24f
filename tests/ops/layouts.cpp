// Strides for each layout.
#include "ops/layouts.h"

#include <algorithm>
#include <numeric>

namespace tadpole::test {
namespace {

/// From the axis with the smallest stride to that with the largest.
Longs axisOrder(int64_t rank, Layout layout, Random& random) {
  Longs axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (layout != Layout::ColumnMajor) std::ranges::reverse(axes);
  if (layout == Layout::Permuted || layout == Layout::Scattered) {
    for (int64_t i = 1; i < rank; ++i) std::swap(axes[i], axes[random.between(0, i)]);
  }
  return axes;
}

Longs stridesFor(const Longs& extents, Layout layout, Random& random) {
  const int64_t rank = std::ssize(extents);
  const auto has = [&](Layout trait) { return layout == trait || (layout == Layout::Scattered && random.oneIn(2)); };
  const int64_t chosen = random.between(0, rank - 1);
  Longs strides(rank);
  int64_t step = has(Layout::Stepped) ? random.between(2, 3) : 1;
  for (const int64_t axis : axisOrder(rank, layout, random)) {
    const bool affected = axis == chosen || random.oneIn(3);
    if (extents[axis] == 1) {
      strides[axis] = random.pick<int64_t>({step, 1, 0, -7, 1000003});
    } else if (layout != Layout::Broadcast || !affected) {
      strides[axis] = affected && has(Layout::Reversed) ? -step : step;
      if (layout == Layout::Overlapping) {
        step = random.between(1, std::max<int64_t>(1, step * extents[axis] / 2));
      } else {
        step = step * extents[axis] + (has(Layout::Padded) ? random.pick<int64_t>({1, 3, 16}) : 0);
      }
    }
  }
  return strides;
}

}  // namespace

Tensor layOut(const Type& type, const Longs& extents, Layout layout, int64_t margin, Random& random) {
  View view{extents, stridesFor(extents, layout, random), margin};
  int64_t span = 1;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    const int64_t reach = std::max<int64_t>(extents[axis] - 1, 0) * view.strides[axis];
    span += std::abs(reach);
    view.offset -= std::min<int64_t>(reach, 0);
  }
  return {type, view, span + 2 * margin};
}

}  // namespace tadpole::test
