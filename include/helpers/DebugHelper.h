// Turns CUDA errors into exceptions. Only in builds with CUDA.
#pragma once

#include <system/common.h>

struct CUstream_st;

namespace sd {

class SD_LIB_EXPORT DebugHelper {
 public:
  /// Unless `status`, a cudaError_t, is success, throws tadpole::OutOfDeviceMemory, or tadpole::DeviceError with what
  /// was being done and CUDA's message.
  static void check(int status, const char* action) {
    if (status != 0) fail(status, action);
  }

  /// Waits for a stream and throws if work on it failed, as libnd4j's does. The library itself never waits.
  static void checkErrorCode(CUstream_st** stream, const char* action = "running a kernel");

 private:
  [[noreturn]] static void fail(int status, const char* action);
};

}  // namespace sd
