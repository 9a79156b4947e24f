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
  const int team = 1 << stage.teamBits;
  const int own = (static_cast<int>(threadIdx.x) & (team - 1)) * kPacketBytes;
  const auto eachPacket = [&](auto copy) {
#pragma unroll 1
    for (int turn = 0; turn < stage.turns.count; ++turn) {
      int segment = static_cast<int>(threadIdx.x) >> stage.teamBits;
      const int teams = kStagedThreads >> stage.teamBits;
      const char* start = from + turn * stage.turns.stride + segment * stage.teams.stride;
      char* to = first + turn * stage.turns.pitch + segment * stage.teams.pitch;
#pragma unroll 1
      for (; segment < stage.teams.count;
           segment += teams, start += teams * stage.teams.stride, to += teams * stage.teams.pitch) {
#pragma unroll 1
        for (int at = own - static_cast<int>(reinterpret_cast<uintptr_t>(start) % kPacketBytes); at < bytes;
             at += team * kPacketBytes)
          copy(to + at, start + at, at);
      }
    }
  };
  const char* end = from + stage.reach + bytes;
  if (from - reinterpret_cast<uintptr_t>(from) % kPacketBytes >= source.begin &&
      end + -reinterpret_cast<uintptr_t>(end) % kPacketBytes <= source.end) {
    eachPacket([](char* to, const char* packet, int) { __pipeline_memcpy_async(to, packet, kPacketBytes); });
  } else {
    eachPacket([&](char* to, const char* packet, int at) {
      if (packet >= source.begin && packet + kPacketBytes <= source.end)
        return __pipeline_memcpy_async(to, packet, kPacketBytes);
#pragma unroll 1
      for (int i = max(-at, 0); i < min(kPacketBytes, bytes - at); ++i) to[i] = packet[i];
    });
  }
  return first;
}

/// A staged TAD: one row, or a few.
template <class Row>
struct StagedRows {
  Row row;
  int xStep;
  int yStep;
  int count;

  __device__ __forceinline__ auto first() const { return row.first(); }
  __device__ __forceinline__ int positionOf(int number) const { return number; }

  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) const {
    Row next = row;
    int before = 0;
#pragma unroll 1
    do {
      next.each([&](auto x, auto y, int number) { visit(x, y, before + number); });
      next.x += xStep;
      next.y += yStep;
      before += row.count;
    } while (before < count);
  }
};

/// A thread takes one TAD from each of kTads equal parts of the tile.
template <class F, int kTads>
__global__ void __launch_bounds__(kStagedThreads) reduceStaged(const __grid_constant__ Launch launch) {
  extern __shared__ uint4 staged[];
  char* shared = reinterpret_cast<char*>(staged);
  constexpr int kBytes = sizeof(typename F::Element);
  LongType tile = tileNumber();
  if (tile >= launch.tiles) return;
  // The last block of `down` moves back to be whole, and skips the outputs of the one before.
  const LongType wantedDown = launch.downBlocks.value > 1 ? launch.downBlocks.take(tile) * launch.downBlock : 0;
  const LongType firstDown = min(wantedDown, launch.down.extent - launch.downBlock);
  const auto skipped = static_cast<unsigned>(wantedDown - firstDown);
  Outputs outputs = outputsOf(launch, tile);
  outputs.at = outputs.at + launch.down.stride * firstDown;
  awaitEarlierKernels();
  const char* x = stageTile(shared, launch.xStage, launch.x, launch.x.data + outputs.at.x * kBytes, outputs.count);
  const char* y =
      F::kPair ? stageTile(shared, launch.yStage, launch.y, launch.y.data + outputs.at.y * kBytes, outputs.count) : x;
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  const auto inner = static_cast<unsigned>(launch.downBlock);
  // Threads whose TADs start in one bank each start at another word of theirs.
  const int shuffle = kTads > 1 && kBytes < 4 ? threadIdx.x % 32 * launch.crowding / 128 * (4 / kBytes) : 0;
  const int part = static_cast<unsigned>(launch.block) / kTads;
  const unsigned end = min(part, outputs.count) * inner;
#pragma unroll 1
  for (unsigned output = threadIdx.x; output < end; output += kStagedThreads) {
    const unsigned i = output * launch.downReciprocal >> 20;
    const unsigned j = output - i * inner;
    const SpacedElements<F, int, kTads> row{x + (i * launch.xStage.outputStep + j * launch.xStage.innerStep),
                                            y + (i * launch.yStage.outputStep + j * launch.yStage.innerStep),
                                            launch.xStage.elementStep,
                                            launch.yStage.elementStep,
                                            static_cast<int>(launch.along.extent),
                                            launch.xStage.partStep,
                                            launch.yStage.partStep,
                                            shuffle};
    const StagedRows<SpacedElements<F, int, kTads>> elements{row, launch.xStage.rowStep, launch.yStage.rowStep,
                                                             launch.stagedLength};
    int count = kTads;
    if (kTads > 1 && outputs.count < launch.block) count = (outputs.count - 1 - i) / part + 1;
    const auto partials = partialsOf<F>(elements, 0, 1, launch.settings);
    if (j < skipped) continue;
    writeOutputs(partials, count, launch, outputs.at + launch.across.stride * i + launch.down.stride * j,
                 launch.across.stride * part);
  }
}

}  // namespace tadpole::gpu
