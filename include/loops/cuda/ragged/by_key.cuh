// Reduce by key in one pass, with the same bits on every run. Only the count of runs goes through the decoupled
// look-back, whose grouping depends on timing; values that cross tiles go through the ordered carries.
#pragma once

#include <cub/agent/single_pass_scan_operators.cuh>
#include <loops/cuda/ragged/carries.cuh>
#include <loops/cuda/ragged/tile.cuh>

namespace tadpole::gpu {

using RunCounts = cub::ScanTileState<LongType>;

template <class KeysIn, class KeysOut, class ValuesIn, class CountOut>
struct KeyedArrays {
  KeysIn keys;
  KeysOut uniqueKeys;
  ValuesIn values;
  CountOut runCount;
  LongType count;
};

template <class CountOut>
__global__ void clearRunCounts(RunCounts counts, int tiles, CountOut runCount) {
  counts.InitializeStatus(tiles);
  if (tiles == 0 && threadIdx.x == 0) *runCount = 0;
}

/// `Rules` is as for tile.cuh, and has laneOf(value).
template <class Rules, class Arrays>
__global__ void __launch_bounds__(kTileThreads, sizeof(typename Rules::Partial) <= 32 ? 4 : 1)
    foldKeyedTiles(const __grid_constant__ Rules rules, Arrays arrays, RunCounts counts,
                   const Carries<typename Rules::Partial> carries) {
  using Tile = SegmentedTile<typename Rules::Lane, typename Rules::Partial>;
  using LookBack = cub::TilePrefixCallbackOp<LongType, cuda::std::plus<>, RunCounts>;
  constexpr int kWarps = kTileThreads / 32;
  __shared__ Tile tile;
  __shared__ typename LookBack::TempStorage lookBack;
  __shared__ int endsInWarp[kWarps];
  __shared__ LongType runsBefore;

  // A warp has consecutive elements, 32 at a time, so that its ballots are words of the tile's ends.
  const int number = static_cast<int>(blockIdx.x);
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const int first = warp * 32 * Tile::kItems + lane;
  const LongType start = LongType{number} * Tile::kSize;
  const int last =
      static_cast<int>(min(arrays.count - start - 1, LongType{Tile::kSize}));  // May be the next tile's first.
  auto keys = arrays.keys + start;
  auto values = arrays.values + start;

  typename Rules::Lane lanes[Tile::kItems];
  unsigned ownEnds = 0;
  const auto load = [&](auto clamp) {
    TADPOLE_UNROLL
    for (int i = 0; i < Tile::kItems; ++i) {
      const int position = first + 32 * i;
      const cuda::std::iter_value_t<decltype(keys)> key = keys[clamp(position)], next = keys[clamp(position + 1)];
      lanes[i] = rules.laneOf(values[clamp(position)]);
      ownEnds |= (!(key == next) | (position == last)) & (position <= last) ? 1U << i : 0;
    }
  };
  if (last == Tile::kSize) {
    load([](int position) { return position; });
  } else {
    load([&](int position) { return min(position, last); });
  }
  int ended = 0;
  TADPOLE_UNROLL
  for (int i = 0; i < Tile::kItems; ++i) {
    const unsigned word = __ballot_sync(0xffffffffU, ownEnds >> i & 1);
    if (lane == 0) tile.ends[warp * Tile::kItems + i] = word;
    ended += __popc(word);
    tile.laneAt(first + 32 * i) = lanes[i];
  }
  if (lane == 0) endsInWarp[warp] = ended;
  __syncthreads();

  int rank = 0;
  int total = 0;
  TADPOLE_UNROLL
  for (int other = 0; other < kWarps; ++other) {
    rank = other == warp ? total : rank;
    total += endsInWarp[other];
  }
  if (warp == 0) {
    const LongType before = number == 0 ? 0 : LookBack(counts, lookBack, {}, number)(total);
    if (lane == 0) {
      if (number == 0) counts.SetInclusive(0, total);
      runsBefore = carries.endedBefore[number] = before;
      if (number + 1 == carries.tiles) *arrays.runCount = carries.endedBefore[number + 1] = before + total;
    }
    __syncwarp();
  }
  const auto tail = tile.fold(rules, min(last + 1, Tile::kSize), start);
  if (threadIdx.x == 0) carries.tails[number] = tail;
  if (ended == 0) return;

  const LongType firstRun = runsBefore;
#pragma unroll 4
  for (int i = 0; i < Tile::kItems; ++i) {
    const unsigned word = tile.ends[warp * Tile::kItems + i];
    if ((word >> lane & 1) != 0) {
      const int run = rank + __popc(word & ((1U << lane) - 1));
      arrays.uniqueKeys[firstRun + run] = keys[first + 32 * i];
      if (run == 0) {
        carries.heads[number] = tile.partialAt(first + 32 * i);
      } else {
        rules.write(tile.partialAt(first + 32 * i), firstRun + run, 0);
      }
    }
    rank += __popc(word);
  }
}

/// Null storage asks for the size. Storage that is given has it.
template <class Rules, class Arrays>
cudaError_t reduceRuns(void* storage, size_t& bytes, const Rules& rules, const Arrays& arrays, cudaStream_t stream) {
  using Partial = typename Rules::Partial;
  const LongType tiles = ceilDiv(arrays.count, SegmentedTile<typename Rules::Lane, Partial>::kSize);
  if (tiles > INT32_MAX - 1024) return cudaErrorInvalidValue;
  size_t countBytes = 0;
  cudaError_t status = RunCounts::AllocationSize(static_cast<int>(tiles), countBytes);
  Carver carver(storage);
  char* countStorage = carver.take<char>(static_cast<LongType>(countBytes));
  const Carries<Partial> carries(carver, tiles, 1);
  if (carver.isMeasuring()) {
    bytes = carver.bytes();
    return status;
  }
  RunCounts counts;
  status = counts.Init(static_cast<int>(tiles), countStorage, countBytes);
  if (status != cudaSuccess) return status;
  status = launchOver(clearRunCounts<decltype(arrays.runCount)>, tiles + 1, kCarryThreads, kCarryThreads, stream,
                      counts, static_cast<int>(tiles), arrays.runCount);
  if (status != cudaSuccess) return status;
  status = launchOver(foldKeyedTiles<Rules, Arrays>, tiles, 1, kTileThreads, stream, rules, arrays, counts, carries);
  return status != cudaSuccess ? status : closeSegments(rules, carries, stream);
}

}  // namespace tadpole::gpu
