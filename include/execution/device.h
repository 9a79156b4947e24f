// GPU memory and streams for callers that have no CUDA headers. Every function leaves the current device as it was,
// and throws DeviceError where there is no GPU or the build has no CUDA.
#pragma once

#include <system/common.h>

#include <cstddef>
#include <new>
#include <stdexcept>

namespace tadpole {

/// No GPU, or a failed CUDA call.
class SD_LIB_EXPORT DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class SD_LIB_EXPORT OutOfDeviceMemory : public std::bad_alloc {
 public:
  const char* what() const noexcept override { return "out of GPU memory"; }
};

namespace device {

/// 0 without a GPU, a driver or CUDA in the build. Never throws.
SD_LIB_EXPORT int count() noexcept;

/// The calling thread's current CUDA device.
SD_LIB_EXPORT int current();

/// The device whose memory holds `pointer`, or kHost for host memory, pinned or not.
SD_LIB_EXPORT int owner(const void* pointer);

SD_LIB_EXPORT void* allocate(int device, size_t bytes);
SD_LIB_EXPORT void release(void* pointer) noexcept;

/// Copies in any direction after the work already on `stream`, and waits for the copy.
/// Throws std::invalid_argument while the stream is being captured.
SD_LIB_EXPORT void copy(int device, void* to, const void* from, size_t bytes, void* stream = nullptr);

SD_LIB_EXPORT void* createStream(int device);
SD_LIB_EXPORT void destroyStream(void* stream) noexcept;
SD_LIB_EXPORT void synchronize(int device, void* stream = nullptr);
/// Waits for every stream of the device.
SD_LIB_EXPORT void synchronizeAll(int device);

}  // namespace device
}  // namespace tadpole
