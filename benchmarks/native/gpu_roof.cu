// The GPU's read roof: a kernel that loads every 16 bytes of a buffer and does next to nothing with them.
#include <cstdint>

namespace {

constexpr int kThreads = 256;
constexpr int kLoadsInFlight = 4;
constexpr int kTilePackets = kThreads * kLoadsInFlight;

__device__ unsigned sink;

__global__ void __launch_bounds__(kThreads) readTiles(const uint4* __restrict__ packets, int64_t tiles) {
  unsigned bits = 0;
  for (int64_t tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    uint4 loaded[kLoadsInFlight];
    for (int i = 0; i < kLoadsInFlight; ++i) loaded[i] = packets[tile * kTilePackets + i * kThreads + threadIdx.x];
    for (const uint4& packet : loaded) bits ^= packet.x ^ packet.y ^ packet.z ^ packet.w;
  }
  // A store that almost never happens keeps the loads alive.
  if (bits == 0x9e3779b9u) atomicAdd(&sink, 1u);
}

}  // namespace

/// `bytes` must be a multiple of 16 KiB. Returns a cudaError_t.
extern "C" int bench_read(const uint4* packets, int64_t bytes, int blocks, cudaStream_t stream) {
  constexpr int64_t kTileBytes = kTilePackets * sizeof(uint4);
  if (bytes % kTileBytes != 0) return cudaErrorInvalidValue;
  readTiles<<<blocks, kThreads, 0, stream>>>(packets, bytes / kTileBytes);
  return cudaGetLastError();
}
