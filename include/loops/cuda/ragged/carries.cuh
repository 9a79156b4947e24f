// Finishes the segments that cross tiles. A tile leaves a head, its part of the first segment that ends in it, and a
// tail, its part of the segment that is still open. Tails are summed up in levels, so that a segment of any length is a
// few ranges of them, always merged in one order.
//
// `Rules` has a Partial, identity(), merge(partial, later) and write(partial, segment, column).
#pragma once

#include <cuda_runtime.h>
#include <loops/cuda/ragged/carver.h>

namespace tadpole::gpu {

inline constexpr int kCarryThreads = 128;
inline constexpr int kCarryRadix = 32;
inline constexpr int kLongestTopLevel = 64;

/// Runs a kernel with a thread for each item, or a block with `itemsInBlock`. Items past the largest grid are an error.
template <class... Parameters, class... Arguments>
cudaError_t launchOver(void (*kernel)(Parameters...), LongType items, int itemsInBlock, int threads,
                       cudaStream_t stream, const Arguments&... arguments) {
  const LongType blocks = ceilDiv(items, itemsInBlock);
  if (blocks == 0) return cudaSuccess;
  if (blocks > INT32_MAX) return cudaErrorInvalidConfiguration;
  const cudaLaunchConfig_t config{dim3(static_cast<unsigned>(blocks)), dim3(threads), 0, stream, nullptr, 0};
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

__device__ __forceinline__ LongType threadInGrid() { return LongType{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Partial>
struct Carries {
  LongType tiles;
  LongType columns;
  LongType* endedBefore;  ///< Segments, for each tile and for the end.
  Partial* heads;         ///< [tiles][columns]
  Partial* tails;         ///< Likewise, and then each level above.

  Carries(Carver& carver, LongType tileCount, LongType columnCount)
      : tiles(tileCount),
        columns(columnCount),
        endedBefore(carver.take<LongType>(tiles + 1)),
        heads(carver.take<Partial>(tiles * columns)),
        tails(carver.take<Partial>((tiles + tiles / (kCarryRadix - 1)) * columns)) {}
};

template <class Rules, class Partial>
__device__ __forceinline__ Partial mergeRange(const Rules& rules, Partial total, const Partial* from, LongType count,
                                              LongType stride) {
  constexpr int kInFlight = sizeof(Partial) <= 16 ? 8 : 2;
#pragma unroll 1
  for (; count > 0; count -= kInFlight, from += kInFlight * stride) {
    Partial loaded[kInFlight];
    TADPOLE_UNROLL
    for (int i = 0; i < kInFlight; ++i) loaded[i] = from[i < count ? i * stride : 0];
    TADPOLE_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      if (i < count) rules.merge(total, loaded[i]);
    }
  }
  return total;
}

/// A group that spans several segments gets a sum that nothing reads.
template <class Rules, class Partial>
__global__ void sumUpTails(const __grid_constant__ Rules rules, Partial* level, LongType count, LongType columns) {
  const LongType item = threadInGrid();
  const LongType group = item / columns;
  if (group >= count / kCarryRadix) return;
  const Partial* first = level + group * kCarryRadix * columns + item % columns;
  level[count * columns + item] = mergeRange(rules, rules.identity(), first, kCarryRadix, columns);
}

template <class Rules, class Partial>
__global__ void closeFirstSegments(const __grid_constant__ Rules rules, const Carries<Partial> carries) {
  const LongType item = threadInGrid();
  const LongType columns = carries.columns;
  const LongType tile = item / columns;
  if (tile >= carries.tiles) return;
  const LongType segment = carries.endedBefore[tile];
  if (carries.endedBefore[tile + 1] <= segment) return;

  // Gallops back to the first tile whose tail is this segment's, then closes in on it.
  const auto isOwn = [&](LongType other) { return other >= 0 && carries.endedBefore[other + 1] == segment; };
  LongType low = tile;
  LongType step = 1;
  for (; isOwn(low - step); step *= 2) low -= step;
  for (step /= 2; step > 0; step /= 2) low -= isOwn(low - step) ? step : 0;

  Partial left = rules.identity();
  Partial right = carries.heads[item];
  const Partial* level = carries.tails + item % columns;
  for (LongType high = tile, count = carries.tiles; low < high; level += count * columns, count /= kCarryRadix) {
    LongType up = roundUp(low, kCarryRadix);
    LongType down = high - high % kCarryRadix;
    if (count <= kLongestTopLevel || up >= down) up = down = high;
    left = mergeRange(rules, left, level + low * columns, up - low, columns);
    Partial before = mergeRange(rules, rules.identity(), level + down * columns, high - down, columns);
    rules.merge(before, right);
    right = before;
    low = up / kCarryRadix;
    high = down / kCarryRadix;
  }
  rules.merge(left, right);
  rules.write(left, segment, item % columns);
}

/// Follows the kernel that filled in the carries.
template <class Rules, class Partial>
cudaError_t closeSegments(const Rules& rules, const Carries<Partial>& carries, cudaStream_t stream) {
  Partial* level = carries.tails;
  for (LongType count = carries.tiles; count > kLongestTopLevel;
       level += count * carries.columns, count /= kCarryRadix) {
    const cudaError_t status = launchOver(sumUpTails<Rules, Partial>, count / kCarryRadix * carries.columns, 32, 32,
                                          stream, rules, level, count, carries.columns);
    if (status != cudaSuccess) return status;
  }
  return launchOver(closeFirstSegments<Rules, Partial>, carries.tiles * carries.columns, kCarryThreads, kCarryThreads,
                    stream, rules, carries);
}

}  // namespace tadpole::gpu
