// A shapeInfo as a value.
#pragma once

#include <array/DataType.h>
#include <helpers/shape.h>
#include <system/common.h>

#include <array>
#include <memory>
#include <span>

namespace sd {

/// Up to rank 6 the words lie inside the object, so that results and views need no allocation for them.
class SD_LIB_EXPORT ShapeDescriptor {
 public:
  /// An empty float vector's.
  ShapeDescriptor() = default;

  /// No strides means dense in `order`. Throws std::invalid_argument for a bad type, rank, extent or stride count.
  ShapeDescriptor(DataType type, std::span<const LongType> extents, std::span<const LongType> strides,
                  char order = 'c');

  /// Lasts as long as this object.
  const LongType* data() const { return large_ ? large_.get() : small_.data(); }

 private:
  std::array<LongType, 16> small_{1, 0, 0, 0x2000 | shape::kEmptyFlag, 1, 'c'};
  std::shared_ptr<const LongType[]> large_;
};

}  // namespace sd
