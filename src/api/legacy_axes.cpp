// Reads permutations and TAD packs as dimension lists.
#include <api/legacy_axes.h>
#include <helpers/refuse.h>
#include <helpers/shape.h>
#include <helpers/view_layout.h>

#include <algorithm>

namespace tadpole::legacy {
namespace {

/// An operand with the pack that was given for it.
struct Split {
  const char* name;
  const LongType* shapeInfo;
  Tads tads;
};

/// The host members have one pack, which is y's when y is the longer operand. A single TAD's pack means nothing.
Split splitOperand(const Call& call) {
  if (!splitsY(call)) return {"x", call.x.shapeInfo, call.xTads};
  return {"y", call.y.shapeInfo, call.yTads.shapeInfo != nullptr ? call.yTads : call.xTads};
}

ViewLayout readTad(const Tads& tads) {
  const View checked("the TAD pack", tads.shapeInfo);
  return ViewLayout(tads.shapeInfo).squeezed();
}

void requireMatching(const Split& operand, std::span<const LongType> dims) {
  if (operand.tads.shapeInfo == nullptr || shape::isEmpty(operand.shapeInfo)) return;
  const ViewLayout whole(operand.shapeInfo);
  const AxisSet listed = axesOf(View(operand.name, operand.shapeInfo), dims);
  const ViewLayout expected = whole.select(listed).squeezed();
  const ViewLayout given = readTad(operand.tads);
  if (!std::ranges::equal(given.extents, expected.extents) || !std::ranges::equal(given.strides, expected.strides)) {
    refuse("tadShapeInfo has extents ", given.extents, " and strides ", given.strides, ", but the TADs of ",
           operand.name, " along ", dims, " have ", expected.extents, " and ", expected.strides);
  }
  if (operand.tads.offsets == nullptr) return;
  // Reading every offset would cost more than reducing short rows does.
  const sd::ShapeDescriptor kept = whole.select(~listed).describe();
  const LongType last = shape::length(kept.data()) - 1;
  for (const LongType tad : {0LL, std::min(1LL, last), last}) {
    const LongType offset = shape::getIndexOffset(tad, kept.data());
    if (operand.tads.offsets[tad] != offset) {
      refuse("tadOffsets[", tad, "] is ", operand.tads.offsets[tad], ", but that TAD of ", operand.name, " starts at ",
             offset);
    }
  }
}

}  // namespace

Permuted applyPermutation(const Call& call, std::span<const LongType> permutation) {
  // Size-1 axes say nothing about the split, since z may have them or not.
  ViewLayout x = ViewLayout(call.x.shapeInfo).permuted(permutation).squeezed();
  const int kept = std::min(x.rank(), ViewLayout(call.z.shapeInfo).squeezed().rank());
  if (kept == x.rank()) x.push(1, 0);  // An empty list would mean the whole array.
  Permuted result{x.describe(), {}};
  for (int axis = kept; axis < x.rank(); ++axis) result.dims.push(axis);
  return result;
}

bool splitsY(const Call& call) {
  if (call.y.shapeInfo == nullptr || call.allPairs) return false;
  const LongType xLength = shape::length(call.x.shapeInfo);
  const LongType yLength = shape::length(call.y.shapeInfo);
  return xLength != 0 && (yLength == 0 || yLength > xLength);
}

sd::Axes axesOfTads(const Call& call) {
  const Split operand = splitOperand(call);
  if (operand.tads.shapeInfo == nullptr) return {};
  const ViewLayout whole(operand.shapeInfo);
  ViewLayout tad = readTad(operand.tads);
  if (tad.rank() == 0) tad.push(1, 0);
  sd::Axes axes;
  for (int axis = 0; axis < whole.rank() && axes.size() < tad.extents.size(); ++axis) {
    const bool anyStride = whole.extents[axis] == 1 || whole.length() == 0;
    if (whole.extents[axis] == tad.extents[axes.size()] &&
        (anyStride || whole.strides[axis] == tad.strides[axes.size()])) {
      axes.push(axis);
    }
  }
  if (axes.size() < tad.extents.size()) {
    refuse("tadShapeInfo has extents ", tad.extents, " and strides ", tad.strides, ", which no axes of ", operand.name,
           " have");
  }
  return axes;
}

void requireMatchingTads(const Call& call, std::span<const LongType> dims) {
  requireMatching(splitOperand(call), dims);
  if (call.allPairs) requireMatching({"y", call.y.shapeInfo, call.yTads}, dims);
}

}  // namespace tadpole::legacy
