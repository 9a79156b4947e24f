// Python's indices and slices, for NDArray's views.
#pragma once

#include <array/LongList.h>
#include <system/common.h>

#include <optional>
#include <variant>

namespace sd {

/// Python's `start:stop:step`. `Slice{}` is `:`, `Slice{1}` is `1:`, `Slice{1, -1}` is `1:-1` and `Slice{.step = -1}`
/// is `::-1`. Ends outside the axis are clamped to it.
struct Slice {
  std::optional<LongType> start{};
  std::optional<LongType> stop{};
  LongType step = 1;
};

/// Python's `...`: every axis that the other indices leave.
inline constexpr struct Ellipsis {
} kEllipsis;

/// Python's `None`: adds an axis of extent 1.
inline constexpr struct NewAxis {
} kNewAxis;

/// An integer picks one position and drops its axis; a negative one counts from the end.
using Index = std::variant<LongList::Entry, Slice, Ellipsis, NewAxis>;

}  // namespace sd
