#include <loops/cuda/device_guard.h>
#include <loops/cuda/early_launch.h>

#include <atomic>
#include <vector>

namespace tadpole::gpu {

namespace {

/// Whether the code that a device picks from this build has the wait. It picks the same architecture for every kernel.
bool canWait(int device, const void* function) {
  constexpr int kFirstArchitecture = 90;
  static std::vector<std::atomic<int>> architectures(device::count());
  if (architectures[device] == 0) {
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, function), "loading a kernel");
    architectures[device] = attributes.ptxVersion;
  }
  return architectures[device] >= kFirstArchitecture;
}

}  // namespace

void launchKernel(int device, const void* function, dim3 grid, dim3 block, void** arguments, int sharedBytes,
                  cudaStream_t stream, bool startsEarly) {
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = startsEarly && canWait(device, function) ? 1 : 0;
  const cudaLaunchConfig_t config{grid, block, static_cast<size_t>(sharedBytes), stream, &early, 1};
  check(cudaLaunchKernelExC(&config, function, arguments), "launching a kernel");
}

}  // namespace tadpole::gpu
