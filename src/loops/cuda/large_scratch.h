// Scratch that outgrows a slab.
#pragma once

#include <cuda_runtime_api.h>

namespace tadpole::gpu {

/// Memory for the launches that are put on a stream of the current device while this lasts. Unlike the device's default
/// pool, its pool keeps what it has, so a warm call takes nothing from the system.
class LargeScratch {
 public:
  LargeScratch(int device, cudaStream_t stream, size_t bytes);
  LargeScratch(const LargeScratch&) = delete;
  LargeScratch& operator=(const LargeScratch&) = delete;
  ~LargeScratch();

  void* memory() const { return memory_; }

 private:
  cudaStream_t stream_;
  void* memory_ = nullptr;
};

}  // namespace tadpole::gpu
