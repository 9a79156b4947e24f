// A bounded cache of TadPacks. The engine itself needs no TAD offsets; they are built only for callers who ask.
#pragma once

#include <array/LongList.h>
#include <array/TadPack.h>
#include <system/common.h>

#include <cstddef>
#include <memory>
#include <span>

namespace sd {

/// Drops the least recently used pack to stay within both limits. A dropped pack stays valid for those who hold it,
/// so keep the TadPack, not only its pointers. Any thread may call at any time.
class SD_LIB_EXPORT ConstantTadHelper {
 public:
  explicit ConstantTadHelper(size_t maxEntries = 1024, size_t maxBytes = size_t{64} << 20);
  ~ConstantTadHelper();

  /// The process's own, with the default limits.
  static ConstantTadHelper& getInstance();

  /// Throws std::invalid_argument for a bad descriptor or axis.
  TadPack tadForDimensions(const LongType* shapeInfo, const Axes& dimensions, bool keepUnitiesInShape = false);

  template <Integer T>
  TadPack tadForDimensions(const LongType* shapeInfo, const T* dimensions, LongType count,
                           bool keepUnitiesInShape = false) {
    if (count < 0 || (count > 0 && dimensions == nullptr)) {
      throw std::invalid_argument("dimensions: the list is null or its length is negative");
    }
    return tadForDimensions(shapeInfo, std::span(dimensions, static_cast<size_t>(count)), keepUnitiesInShape);
  }

  size_t totalCachedEntries() const;
  size_t totalCachedBytes() const;

 private:
  struct Cache;
  std::unique_ptr<Cache> cache_;
};

}  // namespace sd
