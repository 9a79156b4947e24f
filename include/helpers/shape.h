// Reads and writes libnd4j's shapeInfo: [rank, extents..., strides..., options, ews, order].
// The readers trust their argument; `tadpole::reduce` checks descriptors before it uses them.
#pragma once

#include <array/DataType.h>
#include <system/common.h>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace shape {

using sd::LongType;

inline constexpr LongType kEmptyFlag = 8;
inline constexpr int kMaxShapeInfoLength = 2 * SD_MAX_RANK + 4;

TADPOLE_INLINE int rank(const LongType* shapeInfo) { return static_cast<int>(shapeInfo[0]); }
TADPOLE_INLINE const LongType* shapeOf(const LongType* shapeInfo) { return shapeInfo + 1; }
TADPOLE_INLINE const LongType* stride(const LongType* shapeInfo) { return shapeInfo + 1 + shapeInfo[0]; }

/// Words in the descriptors that this library writes. Rank 0 takes libnd4j master's six-word form.
TADPOLE_INLINE constexpr int shapeInfoLength(int rank) { return 2 * (rank == 0 ? 1 : rank) + 4; }

/// Words in this descriptor. Word 3 tells the rank-0 forms apart: it is the order in ND4J 1.0.0-M2.1's four words.
TADPOLE_INLINE int shapeInfoLength(const LongType* shapeInfo) {
  const bool shortScalar = shapeInfo[0] == 0 && (shapeInfo[3] == 'c' || shapeInfo[3] == 'f');
  return shortScalar ? 4 : shapeInfoLength(rank(shapeInfo));
}

TADPOLE_INLINE LongType extra(const LongType* shapeInfo) { return shapeInfo[shapeInfoLength(shapeInfo) - 3]; }
TADPOLE_INLINE LongType elementWiseStride(const LongType* shapeInfo) {
  return shapeInfo[shapeInfoLength(shapeInfo) - 2];
}
TADPOLE_INLINE char order(const LongType* shapeInfo) {
  return static_cast<char>(shapeInfo[shapeInfoLength(shapeInfo) - 1]);
}

/// INHERIT if the options word names none of the 13 types.
TADPOLE_INLINE sd::DataType dataType(const LongType* shapeInfo) {
  const LongType options = extra(shapeInfo);
#define TADPOLE_ROW(ID, T, NAME, BITS) (options & (BITS)) == (BITS) ? sd::ID:
  return TADPOLE_DATA_TYPES(TADPOLE_ROW) sd::INHERIT;
#undef TADPOLE_ROW
}

TADPOLE_INLINE LongType length(const LongType* shapeInfo) {
  if (rank(shapeInfo) == 0) return (extra(shapeInfo) & kEmptyFlag) != 0 ? 0 : 1;
  unsigned long long product = 1;  // Wraps harmlessly where huge extents precede a zero one.
  for (int axis = 0; axis < rank(shapeInfo); ++axis) product *= shapeOf(shapeInfo)[axis];
  return static_cast<LongType>(product);
}

TADPOLE_INLINE bool isEmpty(const LongType* shapeInfo) { return length(shapeInfo) == 0; }

/// The offset, in elements, of the element at a row-major position.
TADPOLE_INLINE LongType getIndexOffset(LongType index, const LongType* shapeInfo) {
  LongType offset = 0;
  for (int axis = rank(shapeInfo) - 1; axis > 0; --axis) {
    offset += index % shapeOf(shapeInfo)[axis] * stride(shapeInfo)[axis];
    index /= shapeOf(shapeInfo)[axis];
  }
  return rank(shapeInfo) == 0 ? 0 : offset + index * stride(shapeInfo)[0];
}

/// The descriptor of a view, with ews and order by libnd4j's rule; `order` stays where the strides imply none.
/// Throws std::invalid_argument for a bad type, rank, extent or stride count.
SD_LIB_EXPORT std::vector<LongType> makeShapeInfo(sd::DataType type, std::span<const LongType> extents,
                                                  std::span<const LongType> strides, char order = 'c');

/// The descriptor of a dense array in order 'c' or 'f'.
SD_LIB_EXPORT std::vector<LongType> makeDenseShapeInfo(sd::DataType type, std::span<const LongType> extents,
                                                       char order = 'c');

/// The same two without allocating. They write `shapeInfoLength(rank)` words.
using ShapeInfoWords = std::array<LongType, kMaxShapeInfoLength>;
SD_LIB_EXPORT void writeShapeInfo(ShapeInfoWords& to, sd::DataType type, std::span<const LongType> extents,
                                  std::span<const LongType> strides, char order = 'c');
SD_LIB_EXPORT void writeDenseShapeInfo(ShapeInfoWords& to, sd::DataType type, std::span<const LongType> extents,
                                       char order = 'c');

/// A list as messages show it, such as "[2, 3]".
SD_LIB_EXPORT std::string toString(std::span<const LongType> values);

inline std::span<const LongType> extents(const LongType* shapeInfo) {
  return {shapeOf(shapeInfo), static_cast<size_t>(rank(shapeInfo))};
}
inline std::span<const LongType> strides(const LongType* shapeInfo) {
  return {stride(shapeInfo), static_cast<size_t>(rank(shapeInfo))};
}

}  // namespace shape
