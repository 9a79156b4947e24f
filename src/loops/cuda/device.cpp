#include <helpers/refuse.h>
#include <loops/cuda/device_guard.h>

namespace tadpole {

using gpu::check;
using gpu::DeviceGuard;

namespace {

struct Census {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
};

const Census& census() {
  static const Census kCensus;
  return kCensus;
}

void requireGpu() {
  if (device::count() == 0)
    throw DeviceError(std::string("there is no GPU device: ") + cudaGetErrorString(census().status));
}

cudaPointerAttributes attributesOf(const void* pointer) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, pointer), "looking up a pointer");
  return attributes;
}

void refuseCapture(void* stream, const char* action) {
  if (gpu::isCapturing(static_cast<cudaStream_t>(stream)))
    refuse("the stream is under graph capture, where ", action, " is not possible");
}

}  // namespace

void gpu::checkDevice(int device) {
  requireGpu();
  if (device < 0 || device >= device::count())
    refuse("device is ", device, "; expected a GPU from 0 to ", device::count() - 1);
}

void gpu::checkReachable(int device, const char* name, const void* data) {
  const cudaPointerAttributes attributes = attributesOf(data);
  if (attributes.type == cudaMemoryTypeUnregistered) {
    refuse(name, " is in pageable host memory at ", data, "; expected device, managed or pinned memory for device ",
           device);
  }
  if (attributes.type == cudaMemoryTypeDevice && attributes.device != device) {
    refuse(name, " is on device ", attributes.device, "; expected it on device ", device);
  }
}

namespace device {

int count() noexcept { return census().status == cudaSuccess ? census().count : 0; }

int current() {
  requireGpu();
  int device = 0;
  check(cudaGetDevice(&device), "asking for the current device");
  return device;
}

int owner(const void* pointer) {
  requireGpu();
  const cudaPointerAttributes attributes = attributesOf(pointer);
  return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged ? attributes.device
                                                                                             : kHost;
}

void* allocate(int device, size_t bytes) {
  const DeviceGuard guard(device);
  const gpu::RelaxedCapture relaxed;
  void* pointer = nullptr;
  check(cudaMalloc(&pointer, bytes), "allocating memory");
  return pointer;
}

void release(void* pointer) noexcept {
  if (pointer == nullptr) return;
  const gpu::RelaxedCapture relaxed;
  cudaFree(pointer);
}

void copy(int device, void* to, const void* from, size_t bytes, void* stream) {
  const DeviceGuard guard(device);
  refuseCapture(stream, "a copy that waits");
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)), "copying");
  check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "waiting for a copy");
}

void* createStream(int device) {
  const DeviceGuard guard(device);
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream), "creating a stream");
  return stream;
}

void destroyStream(void* stream) noexcept {
  if (stream != nullptr) cudaStreamDestroy(static_cast<cudaStream_t>(stream));
}

void synchronize(int device, void* stream) {
  const DeviceGuard guard(device);
  refuseCapture(stream, "waiting");
  check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "waiting for a stream");
}

void synchronizeAll(int device) {
  const DeviceGuard guard(device);
  check(cudaDeviceSynchronize(), "waiting for the device");
}

}  // namespace device
}  // namespace tadpole
