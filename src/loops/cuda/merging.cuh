// How the threads of one block merge their partials: the lanes of a group, and the neighbouring columns of an output.
#pragma once

#include <cub/util_ptx.cuh>
#include <loops/cuda/addressing.cuh>

namespace tadpole::gpu {

/// A thread's place in its block.
struct Seat {
  int lane;
  int group;
  int lanes;
  int groups;
  int shuffled;  ///< Lanes that are neighbours in a block, a power of two.

  template <class Reader>
  __device__ __forceinline__ static Seat of(const Sharing& sharing) {
    const int outer = static_cast<int>(threadIdx.x + blockDim.x * threadIdx.z);
    const int outerCount = static_cast<int>(blockDim.x * blockDim.z);
    const int middle = static_cast<int>(threadIdx.y);
    const int middleCount = static_cast<int>(blockDim.y);
    if (Reader::kPacket > 1 || (Reader::kColumns == 1 && sharing.lanesAdjacent))
      return {outer, middle, outerCount, middleCount, static_cast<int>(blockDim.x)};
    return {middle, outer, middleCount, outerCount, 1};
  }
};

/// Leaves the total of the first `lanes` of each `width` neighbours in the first. The rest hold the identity.
template <class Partial>
__device__ __forceinline__ void mergeInWarp(Partial& partial, const folds::Settings& settings, int lanes,
                                            [[maybe_unused]] int width) {
#if __CUDA_ARCH__ >= 800
  if constexpr (requires {
                  { +partial.key } -> std::same_as<int32_t>;
                  partial.index;
                }) {
    // Three hardware reductions take a fifth of the time of five rounds of shuffles.
    if (width == 32) {
      const int32_t best = __reduce_max_sync(~0U, partial.key);
      const auto index = static_cast<uint64_t>(partial.key == best ? partial.index : folds::kHighest<LongType>);
      const uint32_t high = __reduce_min_sync(~0U, static_cast<uint32_t>(index >> 32));
      const uint32_t low = __reduce_min_sync(~0U, index >> 32 == high ? static_cast<uint32_t>(index) : ~0U);
      partial = {static_cast<LongType>(uint64_t{high} << 32 | low), best};
      return;
    }
  }
#endif
  // Lanes that have no partner merge what no one reads, which is cheaper than asking.
#pragma unroll(sizeof(Partial) <= 16 ? 5 : 1)
  for (int half = 16; half > 0; half /= 2) {
    if (half < lanes) partial.merge(cub::ShuffleDown<32>(partial, half, 31, 0xffffffffU), settings);
  }
}

/// The partials of a thread's columns. They merge as one, and so share each barrier and each trip to memory.
template <class Partial, int kColumns>
struct Abreast : Array<Partial, kColumns> {
  __device__ __forceinline__ static Abreast identity() {
    Abreast partials;
    TADPOLE_UNROLL
    for (int c = 0; c < kColumns; ++c) partials[c] = Partial::identity();
    return partials;
  }
  __device__ __forceinline__ void merge(const Array<Partial, kColumns>& other, const folds::Settings& settings) {
    TADPOLE_UNROLL
    for (int c = 0; c < kColumns; ++c) (*this)[c].merge(other[c], settings);
  }
};

template <class Reader, class Partials>
__device__ __forceinline__ Partials* exchange() {
  __shared__ Partials slots[Reader::kPacket > 1 ? kBlockThreads / 32 : kBlockThreads];
  return slots;
}

/// Leaves the total of a group's first `used` lanes in lane 0. Every thread of the block must call it, with a barrier
/// between two calls.
template <class Reader, class Partials>
__device__ __forceinline__ void mergeLanes(Partials& partials, const folds::Settings& settings, const Seat& seat,
                                           int used) {
  const int width = min(seat.shuffled, 32);
  const int team = seat.lane >> (__ffs(width) - 1);
  const int teams = (min(used, seat.lanes) + width - 1) >> (__ffs(width) - 1);
  const bool leads = (seat.lane & (width - 1)) == 0;
  Partials* mine = exchange<Reader, Partials>() + seat.group;
  if constexpr (Reader::kPacket > 1) {
#pragma unroll 1
    for (int round = 0; round < 2; ++round) {
      mergeInWarp(partials[0], settings, round == 0 ? min(used, width) : teams, width);
      if (teams <= 1 || round == 1) break;
      if (leads) mine[team * seat.groups] = partials;
      __syncthreads();
      if (team != 0) break;
      partials = seat.lane < teams ? mine[seat.lane * seat.groups] : Partials::identity();
    }
  } else {
    if constexpr (Reader::kColumns == 1) mergeInWarp(partials[0], settings, min(used, width), width);
#pragma unroll 1
    for (int count = teams; count > 1;) {
      const int upper = count / 2;
      count -= upper;
      if (leads && team >= count && team < count + upper) mine[team * seat.groups] = partials;
      __syncthreads();
      if (leads && team < upper) partials.merge(mine[(team + count) * seat.groups], settings);
    }
  }
}

/// Writes a tile's outputs, each from several neighbouring columns, whose totals are in lane 0 of their groups.
template <class Reader, class Partials>
__device__ __forceinline__ void writeNeighbours(Partials partials, const Launch& launch, const Seat& seat,
                                                LongType tile) {
  using Partial = typename Partials::Item;
  const unsigned neighbours = launch.neighbours.count;
  const unsigned spacing = launch.neighbours.spacing;
  const unsigned inTile = seat.groups * Reader::kColumns / neighbours;
  const auto outputs = static_cast<unsigned>(min(launch.neighbours.outputs - tile * inTile, LongType{inTile}));
  const auto firstColumnOf = [&](unsigned output) { return output + (output - output % spacing) * (neighbours - 1); };
  const unsigned thread = seat.group + seat.groups * seat.lane;
  const unsigned threads = seat.groups * seat.lanes;
  auto* columns = reinterpret_cast<Partial*>(exchange<Reader, Partials>());
  __syncthreads();
  TADPOLE_UNROLL
  for (int c = 0; c < Reader::kColumns; ++c) {
    const unsigned column = seat.group * Reader::kColumns + c;
    if constexpr (folds::Indexed<Partial>) partials[c].shift(column / spacing % neighbours * launch.neighbours.weight);
    if (seat.lane == 0) columns[column] = partials[c];
  }
  __syncthreads();
#pragma unroll 1
  for (unsigned count = neighbours; count > 1;) {
    const unsigned upper = count / 2;
    count -= upper;
#pragma unroll 1
    for (unsigned i = thread; i < outputs * upper; i += threads) {
      Partial* into = columns + firstColumnOf(i / upper) + i % upper * spacing;
      Partial partial = *into;
      partial.merge(into[count * spacing], launch.settings);
      *into = partial;
    }
    __syncthreads();
  }
#pragma unroll 1
  for (unsigned i = thread; i < outputs; i += threads) {
    LongType row = tile * inTile + i;
    const Offsets inRow = launch.across.stride * launch.neighbours.outputsAcross.take(row);
    writeOutputs(columns[firstColumnOf(i)], launch, locate(inRow, launch.axes + 1, launch.keptAxes - 1, row));
  }
}

}  // namespace tadpole::gpu
