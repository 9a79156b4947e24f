// Programmatic dependent launch: a kernel's blocks start, and work out their addresses, while the kernel before it on
// the stream is still ending. That hides most of a small call's latency.
#pragma once

#include <cuda_runtime_api.h>

namespace tadpole::gpu {

/// Launches on the current device. A kernel that starts early must call `awaitEarlierKernels` before it touches global
/// memory, and must not read through the read-only cache, whose loads may be moved ahead of that.
void launchKernel(int device, const void* function, dim3 grid, dim3 block, void** arguments, int sharedBytes,
                  cudaStream_t stream, bool startsEarly);

#ifdef __CUDACC__
/// The next kernel is let in only after the wait, so that it never runs beside any kernel but this one.
__device__ __forceinline__ void awaitEarlierKernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}
#endif

}  // namespace tadpole::gpu
