// The short-row pattern: a tile is copied flat into shared memory, whatever the rows' length and alignment, and then
// each thread folds whole TADs. A few long rows that are reduced across take the same path.
#pragma once

#include <cuda_pipeline.h>

#include <loops/cuda/addressing.cuh>

namespace tadpole::gpu {

/// Starts the copy of a tile, and returns where its first element will be.
__device__ __forceinline__ const char* stageTile(char* shared, const Stage& stage, const Source& source,
                                                 const char* from, int outputs) {
  char* first = shared + stage.start + reinterpret_cast<uintptr_t>(from) % kPacketBytes;
  const int bytes = (outputs - 1) * stage.outputStep + stage.segmentSpan;
  // The block copies one segment together; each warp takes its own of several.
  const int team = stage.segments == 1 ? kStagedThreads : 32;
  const int firstSegment = static_cast<int>(threadIdx.x) / 32 & -static_cast<int>(stage.segments != 1);
  from += firstSegment * stage.segmentStride;
#pragma unroll 1
  for (int segment = firstSegment; segment < stage.segments;
       segment += kStagedThreads / 32, from += kStagedThreads / 32 * stage.segmentStride) {
    char* to = first + segment * stage.pitch;
    const int skew = static_cast<int>(reinterpret_cast<uintptr_t>(from) % kPacketBytes);
    const bool isInside = from - skew >= source.begin && from + bytes + kPacketBytes <= source.end;
#pragma unroll 1
    for (int at = (static_cast<int>(threadIdx.x) & (team - 1)) * kPacketBytes - skew; at < bytes;
         at += team * kPacketBytes) {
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
  if (tileNumber() >= launch.tiles) return;
  const Outputs outputs = outputsOf(launch, tileNumber());
  awaitEarlierKernels();
  const char* x = stageTile(shared, launch.xStage, launch.x, launch.x.data + outputs.at.x * kBytes, outputs.count);
  const char* y =
      F::kPair ? stageTile(shared, launch.yStage, launch.y, launch.y.data + outputs.at.y * kBytes, outputs.count) : x;
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  const auto inner = static_cast<unsigned>(launch.down.extent);
#pragma unroll 1
  for (unsigned output = threadIdx.x; output < outputs.count * inner; output += kStagedThreads) {
    const unsigned i = output * launch.downReciprocal >> 20;
    const unsigned j = output - i * inner;
    const SpacedElements<F, int> elements{x + (i * launch.xStage.outputStep + j * launch.xStage.innerStep),
                                          y + (i * launch.yStage.outputStep + j * launch.yStage.innerStep),
                                          launch.xStage.elementStep, launch.yStage.elementStep,
                                          static_cast<int>(launch.along.extent)};
    writeOutputs(partialOf<F>(elements, 0, 1, launch.settings), launch,
                 outputs.at + launch.across.stride * i + launch.down.stride * j);
  }
}

}  // namespace tadpole::gpu
