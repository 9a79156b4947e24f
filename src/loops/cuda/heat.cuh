// What the kernels of both selections do: find their blocks of work, and pass the baton from one heat to the next.
#pragma once

#include <loops/cuda/heat.h>

#include <loops/cuda/addressing.cuh>
#include <loops/cuda/meeting.cuh>

namespace tadpole::gpu {

inline constexpr unsigned kWholeWarp = 0xffffffffU;

/// Block `n` of some axes, the first of which has `extent` positions and steps by `size` of them.
__device__ __forceinline__ Outputs blockOf(const DeviceAxis* axes, int count, LongType extent, int size, LongType n) {
  const LongType first = count == 1 ? n : axes[0].extent.take(n);
  return {locate(axes[0].stride * first, axes + 1, count - 1, n),
          static_cast<int>(min(extent - first * size, LongType{size}))};
}

__device__ __forceinline__ Outputs tadsOf(const Launch& launch, const Heat& heat, LongType tile) {
  return blockOf(launch.axes, heat.tadAxes, launch.down.extent, heat.rows, tile);
}

__device__ __forceinline__ Outputs candidatesOf(const Launch& launch, const Heat& heat, LongType step) {
  return blockOf(launch.axes + heat.tadAxes, heat.candidateAxes, launch.across.extent, launch.block, step);
}

/// Leaves a heat's last key where the next heat's first two indices will go. Scratch would not do: it is the stream's,
/// and another thread's launch may come in between.
__device__ __forceinline__ void passBaton(const Heat& heat, const Offsets& tad, int rank, const Candidate& winner) {
  if (heat.isLast || rank != heat.k - 1) return;
  heat.podium.putIndex(tad, heat.done + heat.k, winner.key >> 32);
  heat.podium.putIndex(tad, heat.done + heat.k + 1, static_cast<int32_t>(winner.key));
}

/// The last winner of earlier heats. Only candidates that it beats take part.
__device__ __forceinline__ Candidate batonOf(const Heat& heat, const Offsets& tad) {
  if (heat.done == 0) return Candidate::best();
  const auto high = static_cast<uint64_t>(heat.podium.indexAt(tad, heat.done));
  const auto low = static_cast<uint32_t>(heat.podium.indexAt(tad, heat.done + 1));
  return {static_cast<int64_t>(high << 32 | low), heat.podium.indexAt(tad, heat.done - 1)};
}

/// Where the blocks that split a tile save the winners for one of its TADs: rank by rank, then split by split.
__device__ __forceinline__ Candidate* savedFor(const Heat& heat, LongType tile, int row) {
  return heat.saved + (tile * heat.rows + row) * heat.k * gridDim.y;
}

/// Another split's winner, or one that cannot win if there is no such other split.
__device__ __forceinline__ Candidate rivalOf(const Candidate* saved, int rank, unsigned split) {
  if (split >= gridDim.y || split == blockIdx.y) return Candidate::worst();
  const longlong2 words = __ldcg(reinterpret_cast<const longlong2*>(saved + rank * gridDim.y + split));
  return {words.x, words.y};
}

__device__ __forceinline__ bool finishesTile(const Launch& launch, LongType tile) {
  return arrivesLast(&reinterpret_cast<Meeting*>(launch.scratch)[tile].arrivals, gridDim.y);
}

}  // namespace tadpole::gpu
