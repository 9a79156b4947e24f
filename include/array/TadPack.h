// The TADs (tensors along dimension) of an array: one descriptor that they all share, and where each starts.
#pragma once

#include <array/LongList.h>
#include <system/common.h>

#include <cstddef>
#include <memory>

namespace tadpole {
#ifdef __CUDACC__
constexpr bool kInCudaSource = true;
#else
constexpr bool kInCudaSource = false;
#endif
}  // namespace tadpole

namespace sd {

/// Copies share the buffers, which last as long as any copy does. Any thread may use a pack at any time.
class SD_LIB_EXPORT TadPack {
 public:
  /// A TAD spans `dimensions`; with `keepUnitiesInShape` it has the other axes too, with extent 1.
  /// Throws std::invalid_argument for a bad descriptor or axis.
  TadPack(const LongType* shapeInfo, const Axes& dimensions, bool keepUnitiesInShape = false);

  /// In host memory. The offsets count elements, and follow the other axes in row-major order.
  const LongType* primaryShapeInfo() const;
  const LongType* primaryOffsets() const;

  /// In the current GPU's memory. The first use on a GPU copies them there and waits, so make it before a capture.
  const LongType* specialShapeInfo() const;
  const LongType* specialOffsets() const;

  /// The device's in a CUDA source file and the host's elsewhere, since one build of the library has both sides.
  const LongType* platformShapeInfo(bool onDevice = tadpole::kInCudaSource) const {
    return onDevice ? specialShapeInfo() : primaryShapeInfo();
  }
  const LongType* platformOffsets(bool onDevice = tadpole::kInCudaSource) const {
    return onDevice ? specialOffsets() : primaryOffsets();
  }

  LongType numberOfTads() const;
  int shapeInfoLength() const;

  /// Of the host buffers. Each GPU that has used the pack holds as many.
  size_t bytes() const;

  /// libnd4j hands out pointers to packs, so its callers write `pack->primaryOffsets()`.
  const TadPack* operator->() const { return this; }

 private:
  class Buffers;
  std::shared_ptr<Buffers> buffers_;
};

}  // namespace sd
