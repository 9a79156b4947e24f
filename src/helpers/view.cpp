#include <helpers/refuse.h>
#include <helpers/view.h>

#include <algorithm>

namespace tadpole {

namespace {
constexpr LongType kZero = 0;
/// Leaves room to add the offsets of two views, and to step one block past an end.
constexpr LongType kWidestSpan = LongType{1} << 60;
/// Sparse, compressed, ragged, CSR, CSC, COO, complex and quantized: none is a plain strided array.
constexpr LongType kUnsupportedOptions = 0x6f6;
}  // namespace

View::View(const char* argument, const LongType* shapeInfo) : name(argument) {
  if (shapeInfo == nullptr) refuse(name, " has a null shapeInfo");
  if (shapeInfo[0] < 0 || shapeInfo[0] > SD_MAX_RANK) {
    refuse(name, " has rank ", shapeInfo[0], "; expected 0 to ", SD_MAX_RANK);
  }
  rank = shape::rank(shapeInfo);
  extents = shape::shapeOf(shapeInfo);
  strides = shape::stride(shapeInfo);
  const LongType options = shape::extra(shapeInfo);
  type = shape::dataType(shapeInfo);
  if (type == sd::INHERIT || (options & kUnsupportedOptions) != 0) {
    refuse(name, " has the options word ", options, "; expected a dense array of one of the 13 numeric types");
  }
  elementBytes = sizeOf(type);
  if (rank == 0 && (options & shape::kEmptyFlag) != 0) {
    rank = 1;
    extents = strides = &kZero;
  }

  bool isEmpty = false;
  bool tooWide = false;
  LongType count = 1;
  LongType below = 0;
  LongType above = 0;
  for (int axis = 0; axis < rank; ++axis) {
    const LongType extent = extents[axis];
    if (extent < 0) refuse(name, " has the shape ", shape(), "; an extent cannot be negative");
    if (extent == 0) {
      isEmpty = true;
      continue;
    }
    if (__builtin_mul_overflow(count, extent, &count)) {
      refuse(name, " has the shape ", shape(), "; expected fewer than 2^63 elements");
    }
    LongType reach = 0;
    LongType& side = strides[axis] < 0 ? below : above;
    tooWide |= __builtin_mul_overflow(extent - 1, strides[axis], &reach);
    tooWide |= __builtin_add_overflow(side, reach, &side);
  }
  if (isEmpty) {
    length = firstByte = endByte = 0;
    return;
  }
  if (tooWide || below < -kWidestSpan / 8 || above > kWidestSpan / 8) {
    refuse(name, " has the shape ", shape(), " and the strides ", shape::strides(shapeInfo),
           "; expected offsets within 2^57 elements");
  }
  length = count;
  firstByte = below * elementBytes;
  endByte = (above + 1) * elementBytes;
}

void View::refuseData(const void* data) const {
  if (data == nullptr) refuse(name, " has null data, but the shape ", shape(), " is not empty");
  refuse(name, " has its data at ", data, "; expected an address aligned to ", elementBytes, " bytes for ", type);
}

bool hasAxes(const View& view, std::span<const LongType> dims) {
  return isWholeArray(dims) ||
         std::ranges::all_of(dims, [&](LongType dim) { return dim >= -view.rank && dim < view.rank; });
}

AxisSet axesOf(const View& view, std::span<const LongType> dims) {
  if (isWholeArray(dims)) return allAxes(view.rank);
  AxisSet axes = 0;
  for (const LongType dim : dims) {
    if (dim < -view.rank || dim >= view.rank) {
      if (view.rank == 0) refuse("dims has the axis ", dim, ", but ", view.name, " has rank 0; expected no axes");
      refuse("dims has the axis ", dim, ", but ", view.name, " has rank ", view.rank, "; expected ", -view.rank, " to ",
             view.rank - 1);
    }
    axes |= AxisSet{1} << (dim < 0 ? dim + view.rank : dim);
  }
  return axes;
}

}  // namespace tadpole
