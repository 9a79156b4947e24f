// Makes a device current for a scope.
#pragma once

#include <cuda_runtime_api.h>
#include <execution/device.h>
#include <helpers/DebugHelper.h>
#include <loops/job.h>

namespace tadpole::gpu {

inline void check(cudaError_t status, const char* action) { sd::DebugHelper::check(status, action); }

inline bool isCapturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  check(cudaStreamIsCapturing(stream, &status), "asking whether a stream is being captured");
  return status != cudaStreamCaptureStatusNone;
}

class DeviceGuard {
 public:
  explicit DeviceGuard(int device) : wanted_(device), previous_(device::current()) {
    checkDevice(device);
    if (wanted_ != previous_) check(cudaSetDevice(wanted_), "selecting a device");
  }
  DeviceGuard(const DeviceGuard&) = delete;
  DeviceGuard& operator=(const DeviceGuard&) = delete;
  ~DeviceGuard() {
    if (wanted_ != previous_) cudaSetDevice(previous_);
  }

 private:
  int wanted_;
  int previous_;
};

/// Lets this thread allocate and query while any thread captures a graph, which would otherwise end the capture.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace tadpole::gpu
