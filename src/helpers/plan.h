// The planner: reduces any views and dimension list to a few axes in memory order. It knows no ops and reads no data.
#pragma once

#include <helpers/view.h>

#include <string>

namespace tadpole {

/// A place in every operand, or a step through them, in elements.
struct Offsets {
  LongType x;
  LongType y;
  LongType out;  ///< Along kept axes, in z. Along reduced axes, in the TAD's row-major index.
  LongType companion;

  TADPOLE_INLINE Offsets operator*(LongType n) const { return {x * n, y * n, out * n, companion * n}; }
  TADPOLE_INLINE Offsets operator+(const Offsets& b) const {
    return {x + b.x, y + b.y, out + b.out, companion + b.companion};
  }
  bool operator==(const Offsets&) const = default;
};

struct Axis {
  LongType extent;
  Offsets stride;
};

/// A list without allocation. It has no size-1 axes, so fewer than 64 can multiply to a 64-bit count.
struct Axes {
  static constexpr int kCapacity = 64;
  int count = 0;
  Axis items[kCapacity];

  Axes() {}  // NOLINT(modernize-use-equals-default): small calls cannot afford to have `items` zeroed.

  Axis& operator[](int i) { return items[i]; }
  const Axis& operator[](int i) const { return items[i]; }
  const Axis* begin() const { return items; }
  const Axis* end() const { return items + count; }
  void add(const Axis& axis) { items[count++] = axis; }
};

struct Plan {
  /// In logical order until `simplify`. After it, innermost in memory first, and each has at least one axis.
  Axes kept;
  Axes reduced;
  Offsets origin{};
  LongType outputs = 1;
  LongType length = 1;   ///< Of one TAD.
  bool swapped = false;  ///< The plan's x is the caller's y.
};

/// Splits the axes of one operand, or of a pair. Refuses dims that are out of range, and a y that does not fit x.
void splitAxes(Plan& plan, const View& x, std::span<const LongType> dims);
void splitPair(Plan& plan, const View& x, const View& y, std::span<const LongType> dims);
void splitAllPairs(Plan& plan, const View& x, const View& y, std::span<const LongType> dims);

/// The extents of the axes that are in `axes`.
std::vector<LongType> extentsOf(const View& view, AxisSet axes);

/// Sets one stride of each kept axis from an output. Refuses it unless it has the kept extents, size-1 axes aside.
void attachOutput(Plan& plan, const View& output, LongType Offsets::*stride);

/// As `attachOutput`, for the [x TADs, y TADs] matrix of all pairs.
void attachMatrix(Plan& plan, const View& output, LongType rows, LongType columns);

/// Flips negative strides, sorts axes by stride and merges those that line up. With `indexed`, reduced axes keep
/// their direction and their weight in the index, so that an F-ordered argmax still reads memory in order.
void simplify(Plan& plan, bool indexed);

/// Whether the innermost axis is a reduced one, under another, whose runs touch: those of neighbouring outputs, or with
/// one output, those of its next axis.
bool canSpreadInnermost(const Plan& plan);

/// Makes that axis's elements neighbouring columns, and returns it. The plan then counts outputs, and offsets in them,
/// that many times over.
Axis spreadInnermost(Plan& plan);

/// Whether the first reduced axis steps over the first kept one and no further, in both operands.
bool rowsTouch(const Plan& plan);

/// Takes so many of those rows as one of more columns, and returns the axis that they were. It must divide their
/// number.
Axis widenRows(Plan& plan, LongType rows);

/// Where kept axes move only x or only y, every TAD of x meets every TAD of y: the longest such axis of each, or -1.
struct PairAxes {
  int x = -1;
  int y = -1;
};
PairAxes pairAxesOf(const Plan& plan);

/// Such as "kept 4:12 reduced 12:1", with extent:stride of x for each axis.
std::string toString(const Plan& plan);

}  // namespace tadpole
