#include <helpers/plan.h>
#include <helpers/refuse.h>

#include <algorithm>
#include <cstdlib>
#include <limits>

namespace tadpole {

namespace {

/// Appends the chosen axes of a view that are not of size 1, and returns the product of their extents.
SD_INLINE LongType collect(Axes& list, const View& view, AxisSet axes, LongType Offsets::*operand) {
  LongType product = 1;
  for (int axis = 0; axis < view.rank; ++axis) {
    if (!contains(axes, axis) || view.extents[axis] == 1) continue;
    Axis& added = list[list.count++] = {view.extents[axis], {}};
    added.stride.*operand = view.length == 0 ? 0 : view.strides[axis];
    product *= added.extent;
  }
  return product;
}

/// Gives the axes the strides of one row-major run whose elements are `step` apart.
void layOut(Axis* axes, int count, LongType Offsets::*operand, LongType step) {
  for (int i = count - 1; i >= 0; --i) {
    axes[i].stride.*operand = step;
    if (i > 0) step *= axes[i].extent;
  }
}

/// Pairs the plan's TAD with the chosen axes of y, which must have its extents, or be a vector of its length.
bool pairTad(Plan& plan, const View& y, AxisSet axes) {
  Axes tad;
  if (collect(tad, y, axes, &Offsets::y) != plan.length) return false;
  if (tad.count == 1) {
    layOut(plan.reduced.items, plan.reduced.count, &Offsets::y, tad[0].stride.y);
    return true;
  }
  if (!std::ranges::equal(tad, plan.reduced, {}, &Axis::extent, &Axis::extent)) return false;
  for (int i = 0; i < tad.count; ++i) plan.reduced[i].stride.y = tad[i].stride.y;
  return true;
}

bool pairWithOneTad(Plan& plan, const View& whole, const View& tad, std::span<const LongType> dims) {
  if (!hasAxes(whole, dims)) return false;
  splitAxes(plan, whole, dims);
  return pairTad(plan, tad, allAxes(tad.rank));
}

/// How far apart an axis's elements lie. One that reads the same element again goes outermost.
LongType distanceOf(const Axis& axis) {
  if (axis.stride.x != 0) return std::abs(axis.stride.x);
  return axis.stride.y != 0 ? std::abs(axis.stride.y) : std::numeric_limits<LongType>::max();
}

SD_INLINE void simplifyAxes(Axes& axes, Offsets& origin, bool mayFlip) {
  if (axes.count == 0) {
    // Field by field: copying a temporary that was just written stalls a small call for a tenth of its time.
    axes[0].extent = axes.count = 1;
    axes[0].stride = {};
    return;
  }
  for (int i = 0; i < axes.count && mayFlip; ++i) {
    Axis& axis = axes[i];
    if ((axis.stride.x != 0 ? axis.stride.x : axis.stride.y) >= 0) continue;
    origin = origin + axis.stride * (axis.extent - 1);
    axis.stride = axis.stride * -1;
  }
  if (axes.count == 1) return;

  std::reverse(axes.items, axes.items + axes.count);
  for (Axis* next = axes.items + 1; next != axes.items + axes.count; ++next) {
    // An insertion sort is stable without allocating.
    std::rotate(std::ranges::upper_bound(axes.items, next, distanceOf(*next), {}, distanceOf), next, next + 1);
  }
  int last = 0;
  for (int i = 1; i < axes.count; ++i) {
    if (axes[i].stride == axes[last].stride * axes[last].extent) {
      axes[last].extent *= axes[i].extent;
    } else {
      axes[++last] = axes[i];
    }
  }
  axes.count = last + 1;
}

[[noreturn]] void refuseShape(const View& output, const Axes& expected) {
  std::vector<LongType> extents;
  for (const Axis& axis : expected) extents.push_back(axis.extent);
  refuse(output.name, " has the shape ", output.shape(), "; expected ", extents, ", with or without size-1 axes");
}

SD_INLINE void copyStrides(Axes& axes, LongType count, const View& output, LongType Offsets::*stride) {
  if (count == 0 && output.length == 0 && output.rank == 1) return;  // ND4J's empty array has no shape.
  int next = 0;
  for (int axis = 0; axis < output.rank; ++axis) {
    if (output.extents[axis] == 1) continue;
    if (next == axes.count || axes[next].extent != output.extents[axis]) refuseShape(output, axes);
    axes[next++].stride.*stride = count == 0 ? 0 : output.strides[axis];
  }
  if (next != axes.count) refuseShape(output, axes);
}

}  // namespace

void splitAxes(Plan& plan, const View& x, std::span<const LongType> dims) {
  const AxisSet reduced = axesOf(x, dims);
  plan.kept.count = plan.reduced.count = 0;
  plan.outputs = collect(plan.kept, x, ~reduced, &Offsets::x);
  plan.length = collect(plan.reduced, x, reduced, &Offsets::x);
}

void splitPair(Plan& plan, const View& x, const View& y, std::span<const LongType> dims) {
  if (std::ranges::equal(x.shape(), y.shape())) {
    splitAxes(plan, x, dims);
    const AxisSet reduced = axesOf(x, dims);
    Axis* kept = plan.kept.items;
    Axis* along = plan.reduced.items;
    for (int axis = 0; axis < y.rank && y.length != 0; ++axis) {
      if (y.extents[axis] != 1) (contains(reduced, axis) ? along++ : kept++)->stride.y = y.strides[axis];
    }
    return;
  }
  if (pairWithOneTad(plan, x, y, dims)) return;
  plan.swapped = true;
  if (pairWithOneTad(plan, y, x, dims)) return;
  const View& whole = y.length > x.length ? y : x;
  const View& other = y.length > x.length ? x : y;
  refuse(other.name, " has the shape ", other.shape(), "; expected ", whole.name, "'s shape ", whole.shape(),
         ", its TAD's shape ", extentsOf(whole, axesOf(whole, dims)), ", or a vector of the TAD's length");
}

void splitAllPairs(Plan& plan, const View& x, const View& y, std::span<const LongType> dims) {
  const AxisSet xReduced = axesOf(x, dims);
  const AxisSet yReduced = axesOf(y, dims);
  splitAxes(plan, x, dims);
  if (!pairTad(plan, y, yReduced)) {
    // x's TAD may be the vector.
    const Axes xTad = plan.reduced;
    plan.reduced.count = 0;
    if (xTad.count != 1 || collect(plan.reduced, y, yReduced, &Offsets::y) != plan.length) {
      refuse("y has TADs of shape ", extentsOf(y, yReduced), "; expected x's ", extentsOf(x, xReduced),
             ", or vectors of their length");
    }
    layOut(plan.reduced.items, plan.reduced.count, &Offsets::x, xTad[0].stride.x);
  }
  const LongType yTads = collect(plan.kept, y, ~yReduced, &Offsets::y);
  LongType pairs = 0;
  if (__builtin_mul_overflow(plan.outputs, yTads, &plan.outputs) ||
      __builtin_mul_overflow(plan.outputs, plan.length, &pairs)) {
    refuse("x has the shape ", x.shape(), " and y ", y.shape(), "; expected fewer than 2^63 pairs of elements");
  }
}

std::vector<LongType> extentsOf(const View& view, AxisSet axes) {
  std::vector<LongType> extents;
  extents.reserve(view.rank);
  for (int axis = 0; axis < view.rank; ++axis) {
    if (contains(axes, axis)) extents.push_back(view.extents[axis]);
  }
  return extents;
}

void attachOutput(Plan& plan, const View& output, LongType Offsets::*stride) {
  copyStrides(plan.kept, plan.outputs, output, stride);
}

void attachMatrix(Plan& plan, const View& output, LongType rows, LongType columns) {
  Axes matrix;
  if (rows != 1) matrix.add({rows, {}});
  if (columns != 1) matrix.add({columns, {}});
  copyStrides(matrix, plan.outputs, output, &Offsets::out);
  if (plan.outputs <= 1) return;
  int xAxes = 0;
  for (LongType product = 1; product != rows;) product *= plan.kept[xAxes++].extent;
  layOut(plan.kept.items, xAxes, &Offsets::out, matrix[0].stride.out);
  layOut(plan.kept.items + xAxes, plan.kept.count - xAxes, &Offsets::out, matrix[matrix.count - 1].stride.out);
}

void simplify(Plan& plan, bool indexed) {
  if (indexed) layOut(plan.reduced.items, plan.reduced.count, &Offsets::out, 1);
  if (plan.length == 0) {
    plan.reduced.count = 0;
    plan.reduced.add({0, {}});
  }
  simplifyAxes(plan.kept, plan.origin, true);
  simplifyAxes(plan.reduced, plan.origin, !indexed);
}

bool canSpreadInnermost(const Plan& plan) {
  const Axis& stub = plan.reduced[0];
  const Axis& next = plan.kept[0];
  if (plan.reduced.count == 1 || stub.stride.x != 1) return false;
  if (next.extent == 1) return plan.reduced[1].stride.x == stub.extent;
  return next.stride.x == stub.extent && next.stride.y == stub.stride.y * stub.extent;
}

Axis spreadInnermost(Plan& plan) {
  const Axis stub = plan.reduced[0];
  Axis& next = plan.kept[0];
  for (int i = 1; i < plan.kept.count; ++i) {
    plan.kept[i].stride.out *= stub.extent;
    plan.kept[i].stride.companion *= stub.extent;
  }
  plan.origin.out *= stub.extent;
  plan.origin.companion *= stub.extent;
  next = {next.extent * stub.extent, {1, stub.stride.y, next.stride.out, next.stride.companion}};
  std::copy(plan.reduced.begin() + 1, plan.reduced.end(), plan.reduced.items);
  --plan.reduced.count;
  plan.outputs *= stub.extent;
  plan.length /= stub.extent;
  return stub;
}

bool rowsTouch(const Plan& plan) {
  const Offsets row = plan.kept[0].stride * plan.kept[0].extent;
  return plan.reduced[0].stride.x == row.x && plan.reduced[0].stride.y == row.y;
}

Axis widenRows(Plan& plan, LongType rows) {
  const Axis taken{rows, plan.reduced[0].stride};
  plan.reduced[0] = {plan.reduced[0].extent / rows, taken.stride * rows};
  plan.kept[0].extent *= rows;
  plan.outputs *= rows;
  plan.length /= rows;
  return taken;
}

PairAxes pairAxesOf(const Plan& plan) {
  PairAxes axes;
  for (int i = 0; i < plan.kept.count; ++i) {
    const Axis& axis = plan.kept[i];
    if ((axis.stride.x == 0) == (axis.stride.y == 0)) continue;
    int& longest = axis.stride.x != 0 ? axes.x : axes.y;
    if (longest < 0 || axis.extent > plan.kept[longest].extent) longest = i;
  }
  return axes;
}

std::string toString(const Plan& plan) {
  std::ostringstream text;
  text << "kept";
  for (const Axis& axis : plan.kept) text << ' ' << axis.extent << ':' << axis.stride.x;
  text << " reduced";
  for (const Axis& axis : plan.reduced) text << ' ' << axis.extent << ':' << axis.stride.x;
  return text.str();
}

}  // namespace tadpole
