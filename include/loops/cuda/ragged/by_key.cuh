// Reduce by key in one pass, with the same bits on every run. Tiles pass each other only their counts of runs; values
// that cross tiles go through the ordered carries.
#pragma once

#include <cub/block/block_scan.cuh>
#include <loops/cuda/ragged/carries.cuh>
#include <loops/cuda/ragged/run_counts.cuh>
#include <loops/cuda/ragged/tile.cuh>

namespace tadpole::gpu {

template <class KeysIn, class KeysOut, class ValuesIn, class CountOut>
struct KeyedArrays {
  KeysIn keys;
  KeysOut uniqueKeys;
  ValuesIn values;
  CountOut runCount;
  LongType count;
};

template <class CountOut>
__global__ void clearRunCounts(RunCounts counts, CountOut runCount) {
  const LongType word = threadInGrid();
  if (word < counts.wordCount()) counts.clear(word);
  if (counts.wordCount() == 0 && word == 0) *runCount = 0;
}

/// Loads a thread's elements of a tile. Those past the last get an earlier one's value.
template <class Tile, class T, class Iterator, class Convert>
__device__ __forceinline__ void loadItems(T* items, Iterator from, int last, Convert convert) {
  const int first = min(Tile::firstPosition(), last);
  from += first;
  if (last >= Tile::kSize - 1) {
    TADPOLE_UNROLL
    for (int i = 0; i < Tile::kItems; ++i) items[i] = convert(from[32 * i]);
    return;
  }
  items[0] = convert(*from);
  TADPOLE_UNROLL
  for (int i = 1; i < Tile::kItems; ++i) items[i] = 32 * i <= last - first ? convert(from[32 * i]) : items[0];
}

/// A bit for each element of the thread's chunk, set where a run has its last.
template <class Tile, class Keys>
__device__ __forceinline__ unsigned findEnds(Keys keys, int last) {
  using Key = cuda::std::iter_value_t<Keys>;
  constexpr int kItems = Tile::kItems;
  const int lane = threadIdx.x % 32;
  Key own[kItems + 1];
  own[kItems] = keys[min(Tile::firstPosition() - lane + 32 * kItems, last)];
  loadItems<Tile>(own, keys, last, [](const Key& key) { return key; });
  unsigned ends = 0;
  TADPOLE_UNROLL
  for (int i = 0; i < kItems; ++i) {
    const Key next = cub::ShuffleIndex<32>(lane == 0 ? own[i + 1] : own[i], (lane + 1) % 32, 0xffffffffU);
    const unsigned word = __ballot_sync(0xffffffffU, !(own[i] == next));
    if (lane * kItems / 32 == i) ends = word;
  }
  const int left = last - static_cast<int>(threadIdx.x) * kItems;
  ends = ends >> lane * kItems % 32 & ((1U << kItems) - 1);
  return left >= kItems ? ends : left < 0 ? 0 : (ends & ((1U << left) - 1)) | 1U << left;
}

/// Reads the keys again, from the cache.
template <class Tile, class KeysIn, class KeysOut>
__device__ __forceinline__ void copyLastKeys(const Tile& tile, int runs, KeysIn from, KeysOut to) {
  constexpr int kInFlight = 4;
#pragma unroll 1
  for (int first = threadIdx.x; first < runs; first += kInFlight * Tile::kThreads) {
    cuda::std::iter_value_t<KeysIn> keys[kInFlight];
    TADPOLE_UNROLL
    for (int i = 0; i < kInFlight; ++i) keys[i] = from[tile.endOf(min(first + i * Tile::kThreads, runs - 1)) - 1];
    TADPOLE_UNROLL
    for (int i = 0; i < kInFlight; ++i) {
      if (const int run = first + i * Tile::kThreads; run < runs) to[run] = keys[i];
    }
  }
}

template <class Rules>
using KeyedTile = RunTile<typename Rules::Lane, typename Rules::Partial>;

/// `Rules` is as for tile.cuh, and has laneOf(value).
template <class Rules, class Arrays>
__global__ void __launch_bounds__(KeyedTile<Rules>::kThreads, sizeof(typename Rules::Partial) <= 16 ? 5 : 1)
    foldKeyedTiles(const __grid_constant__ Rules rules, Arrays arrays, RunCounts counts,
                   const Carries<typename Rules::Partial> carries) {
  using Tile = KeyedTile<Rules>;
  using Scan = cub::BlockScan<int, Tile::kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Tile tile;
  __shared__ typename Scan::TempStorage scan;
  __shared__ LongType runsBefore;

  const int number = static_cast<int>(blockIdx.x);
  const LongType start = LongType{number} * Tile::kSize;
  // May be the next tile's first.
  const int last = static_cast<int>(min(arrays.count - start - 1, LongType{Tile::kSize}));
  auto keys = arrays.keys + start;
  unsigned ends = findEnds<Tile>(keys, last);
  // The values arrive while the runs are counted.
  typename Rules::Lane lanes[Tile::kItems];
  loadItems<Tile>(lanes, arrays.values + start, last, [&](const auto& value) { return rules.laneOf(value); });

  int rank = 0;
  int runs = 0;
  Scan(scan).ExclusiveSum(__popc(ends), rank, runs);
  if (threadIdx.x == 0) {
    counts.publish(number, runs);
    tile.setEnd(runs, min(last + 1, Tile::kSize));  // The tail.
  }
  for (; ends != 0; ends &= ends - 1) tile.setEnd(rank++, threadIdx.x * Tile::kItems + __ffs(ends));
  TADPOLE_UNROLL
  for (int i = 0; i < Tile::kItems; ++i) tile.put(i, lanes[i]);
  tile.summarize(rules, runs + 1, start);
  // As late as can be, so that the earlier tiles have had time to count.
  if (threadIdx.x < 32) {
    const LongType before = counts.before(number);
    if (threadIdx.x == 0) {
      runsBefore = carries.endedBefore[number] = before;
      if (number + 1 == carries.tiles) *arrays.runCount = carries.endedBefore[number + 1] = before + runs;
    }
  }
  __syncthreads();

  copyLastKeys(tile, runs, keys, arrays.uniqueKeys + runsBefore);
  tile.foldRuns(rules, runs + 1, start, [&](int run, const auto& partial) {
    if (run == runs || run == 0) {
      (run == runs ? carries.tails : carries.heads)[number] = partial;
    } else {
      rules.write(partial, runsBefore + run, 0);
    }
  });
}

/// Null storage asks for the size. Storage that is given has it.
template <class Rules, class Arrays>
cudaError_t reduceRuns(void* storage, size_t& bytes, const Rules& rules, const Arrays& arrays, cudaStream_t stream) {
  using Partial = typename Rules::Partial;
  using Tile = KeyedTile<Rules>;
  const LongType tiles = ceilDiv(arrays.count, Tile::kSize);
  if (tiles > INT32_MAX - 1024) return cudaErrorInvalidValue;
  Carver carver(storage);
  const RunCounts counts(carver, tiles);
  const Carries<Partial> carries(carver, tiles, 1);
  if (carver.isMeasuring()) {
    bytes = carver.bytes();
    return cudaSuccess;
  }
  cudaError_t status = launchOver(clearRunCounts<decltype(arrays.runCount)>, counts.wordCount() + 1, kCarryThreads,
                                  kCarryThreads, stream, counts, arrays.runCount);
  if (status != cudaSuccess) return status;
  status = launchOver(foldKeyedTiles<Rules, Arrays>, tiles, 1, Tile::kThreads, stream, rules, arrays, counts, carries);
  return status != cudaSuccess ? status : closeSegments(rules, carries, stream);
}

}  // namespace tadpole::gpu
