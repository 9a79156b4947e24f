// The short-row pattern: a tile is copied flat into shared memory, whatever the rows' length and alignment, and then
// each thread folds whole TADs. A few long rows that are reduced across take the same path.
#pragma once

#include <cuda_pipeline.h>

#include <loops/cuda/addressing.cuh>

namespace tadpole::gpu {

/// Starts the copy of a tile, and returns where its first element will be.
__device__ __forceinline__ const char* stageTile(char* shared, const Stage& stage, const Source& source, const char* from, int outputs) {
  char* first = shared + stage.start + reinterpret_cast<uintptr_t>(from) % kPacketBytes;
  const int bytes = (outputs - 1) * stage.outputStep + stage.segmentSpan;
#pragma unroll 1
  for (int segment = 0; segment < stage.segments; ++segment, from += stage.segmentStride) {
    char* to = first + segment * stage.pitch;
    const int skew = static_cast<int>(reinterpret_cast<uintptr_t>(from) % kPacketBytes);
    const bool isInside = from - skew >= source.begin && from + bytes + kPacketBytes <= source.end;
#pragma unroll 1
    for (int at = static_cast<int>(threadIdx.x) * kPacketBytes - skew; at < bytes; at += kStagedThreads * kPacketBytes) {
      if (isInside || (at >= 0 && at + kPacketBytes <= bytes)) {
        __pipeline_memcpy_async(to + at, from + at, kPacketBytes);
      } else {
#pragma unroll 1
        for (int i = max(at, 0); i < min(at + kPacketBytes, bytes); ++i) to[i] = from[i];
      }
    }
  }
  return first;
}

template <class F>
__global__ void __launch_bounds__(kStagedThreads) reduceStaged(const __grid_constant__ Launch launch) {
  extern __shared__ uint4 staged[];
  char* shared = reinterpret_cast<char*>(staged);
  constexpr int kBytes = sizeof(typename F::Element);
#pragma unroll 1
  for (LongType tile = blockIdx.x; tile < launch.tiles; tile += gridDim.x) {
    const Outputs outputs = outputsOf(launch, tile);
    const char* x = stageTile(shared, launch.xStage, launch.x, launch.x.data + outputs.at.x * kBytes, outputs.count);
    const char* y = F::kPair ? stageTile(shared, launch.yStage, launch.y, launch.y.data + outputs.at.y * kBytes, outputs.count) : x;
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
#pragma unroll 1
    for (int i = static_cast<int>(threadIdx.x); i < outputs.count; i += kStagedThreads) {
      const SpacedElements<F, int> elements{x + i * launch.xStage.outputStep, y + i * launch.yStage.outputStep,
                                            launch.xStage.elementStep, launch.yStage.elementStep, static_cast<int>(launch.along.extent)};
      writeOutputs(partialOf<F>(elements, 0, 1, launch.settings), launch, outputs.at + launch.across.stride * i);
    }
    __syncthreads();
  }
}

}  // namespace tadpole::gpu
