#include <cuda_runtime_api.h>
#include <execution/device.h>
#include <helpers/DebugHelper.h>

#include <string>

namespace sd {

void DebugHelper::checkErrorCode(cudaStream_t* stream, const char* action) {
  check(cudaStreamSynchronize(stream != nullptr ? *stream : nullptr), action);
}

void DebugHelper::fail(int status, const char* action) {
  const auto error = static_cast<cudaError_t>(status);
  cudaGetLastError();  // Reported here, so that the next call starts clean.
  if (error == cudaErrorMemoryAllocation) throw tadpole::OutOfDeviceMemory();
  throw tadpole::DeviceError(std::string("CUDA failed while ") + action + ": " + cudaGetErrorString(error));
}

}  // namespace sd
