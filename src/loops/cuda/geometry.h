// Fits a plan to the CUDA kernels: which one, how threads share the work, and the grid. It depends on shapes, strides
// and the GPU model alone, never on addresses, which is what makes results repeatable.
#pragma once

#include <loops/cuda/launch.h>
#include <vector_types.h>

namespace tadpole::gpu {

struct Geometry {
  const char* pattern;
  const void* function;
  dim3 block = kBlockThreads;
  int splits = 1;
  int sharedBytes = 0;
  bool startsEarly = true;
};

/// Fills in all of the launch but its scratch.
Geometry arrange(Launch& launch, const Job& job, const Kernels& kernels, int multiprocessors);

}  // namespace tadpole::gpu
