// The kernel that rows, columns and strided views share. A group of lanes folds each output's pieces, and a tree merges
// the lanes. Where an output is split over blocks, one of them merges all their partials in a fixed tree.
#pragma once

#include <loops/cuda/scratch.h>

#include <cuda/ptx>
#include <loops/cuda/meeting.cuh>
#include <loops/cuda/merging.cuh>

namespace tadpole::gpu {

/// Such a fold takes pieces of twice the size, and so half as many merges. So many 16-bit floats would be too long a
/// chain of roundings.
template <class F>
inline constexpr bool kMergesSlowly = !F::kPair && !folds::kConverts<F> && sizeof(typename F::Partial) >= 24 &&
                                      (sizeof(typename F::Element) >= 4 || folds::LoadsAsReal<typename F::Element>);

/// The blocks on a multiprocessor that leave a thread enough registers: 64, 80 or 128.
constexpr int residentBlocksFor(int loadedBytes, int stateBytes) {
  const int bytes = loadedBytes + 2 * stateBytes;
  return bytes <= 96 ? 4 : bytes <= 160 ? 3 : 2;
}

/// Where a lane's next piece starts.
struct Cursor {
  const char* x;
  const char* y;
  LongType index;
  LongType remaining;  ///< Elements from there to the end of the row.
};

/// A tile has one for each of its splits.
__device__ __forceinline__ Meeting* meetingsOf(const Launch& launch, LongType tile) {
  return reinterpret_cast<Meeting*>(launch.scratch) + static_cast<unsigned>(tile) * gridDim.y;
}

/// Lets the lanes of a search stop once one of them has a match that no later piece can beat.
class Bulletin {
 public:
  __device__ __forceinline__ Bulletin(const Launch& launch, LongType tile, const Seat& seat) {
    __shared__ unsigned long long inBlock[kBlockThreads];
    if (!launch.sharing.stopsEarly) return;
    const bool isShared = gridDim.y > 1 && seat.groups == 1;
    found_ = isShared ? &meetingsOf(launch, tile)->found : &inBlock[seat.group];
    if (seat.lane == 0) inBlock[seat.group] = 0;
    __syncthreads();
  }

  /// Reads only now and then, since every warp of the grid may be reading one address.
  __device__ __forceinline__ bool hasMatchBy(LongType index) {
    if (found_ == nullptr) return false;
    if (own_ <= static_cast<unsigned long long>(index)) return true;
    if (++turns_ % 8 != 2) return false;
    return (__isShared(found_) ? atomicMax(found_, 0) : __ldcv(found_)) >= ~static_cast<unsigned long long>(index);
  }

  /// One lane speaks for its group's lanes in a warp: the first, whose piece usually comes first.
  __device__ __forceinline__ void post(unsigned long long index, int group) {
    if (found_ == nullptr || index >= own_) return;
    own_ = index;
    const unsigned peers = __match_any_sync(__activemask(), group);
    if ((peers & cuda::ptx::get_sreg_lanemask_lt()) == 0) atomicMax(found_, ~index);
  }

 private:
  unsigned long long* found_ = nullptr;
  unsigned long long own_ = ~0ULL;
  int turns_ = 0;
};

/// Calls `visit(cursor)` for each of a lane's pieces, in order, until it returns false.
template <class F, class Reader, class Visit>
__device__ __forceinline__ void forEachPiece(const Launch& launch, const Offsets& origin, unsigned lane, Visit visit) {
  const Sharing& sharing = launch.sharing;
  const LongType bytes = folds::kConverts<F> ? launch.elementBytes : sizeof(typename F::Element);
  unsigned firstRow = 0;
  if (launch.outerAxes != 0) {
    const unsigned inner = sharing.rowsAdjacent ? sharing.rowLanes : sharing.alongLanes;
    firstRow = sharing.rowsAdjacent ? lane % inner : lane / inner;
    lane = sharing.rowsAdjacent ? lane / inner : lane % inner;
  }
  if (firstRow >= sharing.rowLanes || lane >= sharing.alongLanes) return;
  const auto span = static_cast<unsigned>(sharing.spanLanes);
  const unsigned spanStart = lane < span ? 0 : (span & (span - 1)) == 0 ? lane & -span : lane - lane % span;
  const unsigned start = (lane + spanStart * (Reader::kLoads - 1)) * Reader::kPacket;
  const Offsets step = Reader::kPacket > 1 ? Offsets{1, 1, launch.along.stride.out, 0} : launch.along.stride;
  const Offsets first = Offsets{origin.x, origin.y, 0, 0} + step * start;
#pragma unroll 1
  for (LongType row = firstRow; row < sharing.rows; row += sharing.rowLanes) {
    const Offsets at = locate(first, launch.axes + launch.keptAxes, launch.outerAxes, row);
    Cursor cursor{launch.x.data + at.x * bytes, launch.y.data + at.y * bytes, at.out, launch.along.extent - start};
#pragma unroll 1
    for (; cursor.remaining > 0; cursor.remaining -= sharing.turnElements) {
      if (!visit(cursor)) return;
      cursor.x += sharing.xTurn;
      cursor.y += sharing.yTurn;
      cursor.index += sharing.turnElements * step.out;
    }
  }
}

template <class F, class Reader>
__device__ __forceinline__ auto foldShare(const Launch& launch, const Outputs& outputs, LongType tile,
                                          const Seat& seat) {
  auto partials = Abreast<typename F::Partial, Reader::kColumns>::identity();
  const auto sweep = [&](auto isOver, auto report) {
    if (outputs.count == 0) return;
    forEachPiece<F, Reader>(launch, outputs.at, blockIdx.y * seat.lanes + seat.lane, [&](const Cursor& cursor) {
      if (isOver(cursor.index)) return false;
      partials.merge(Reader::read(launch, cursor, outputs.count), launch.settings);
      report();
      return true;
    });
  };
  if constexpr (folds::Settles<typename F::Partial>) {
    Bulletin bulletin(launch, tile, seat);
    // With several columns, the thread is done at the latest of their matches.
    const auto report = [&] {
      auto latest = static_cast<uint64_t>(partials[0].index);
      TADPOLE_UNROLL
      for (int c = 1; c < Reader::kColumns; ++c)
        latest = c < outputs.count ? folds::maxOf<uint64_t>(latest, partials[c].index) : latest;
      bulletin.post(latest, seat.group);
    };
    sweep([&](LongType index) { return bulletin.hasMatchBy(index); }, report);
  } else {
    sweep([](LongType) { return false; }, [] {});
  }
  return partials;
}

/// Tiles of outputs lie along the grid's x and z, and the splits of each along its y.
template <class F, class Reader>
__global__ void __launch_bounds__(kBlockThreads, Reader::kResidentBlocks)
    reduceInGroups(const __grid_constant__ Launch launch) {
  const Seat seat = Seat::of<Reader>(launch.sharing);
  const int splits = static_cast<int>(gridDim.y);
  const LongType tile = tileNumber();
  const LongType number = tile * seat.groups + seat.group;
  Outputs outputs{};
  if (number < launch.groups) outputs = outputsOf(launch, number);
  awaitEarlierKernels();
  Reader::prefetch(launch, outputs.at);
  auto partials = foldShare<F, Reader>(launch, outputs, tile, seat);

  using Partials = decltype(partials);
  const bool posts = Reader::kPacket > 1 && sizeof(Partials) <= kMostPostedBytes && launch.posts;
  const bool isLeader = seat.lane == 0 && outputs.count > 0;
  // Few tiles are ever split, so 32 bits hold this.
  const auto placeOf = [&](int split) { return split * static_cast<int>(launch.groups) + static_cast<int>(number); };
  auto* saved = reinterpret_cast<Partials*>(launch.scratch + kZeroedBytes);
  auto* letters = reinterpret_cast<Letter<Partials>*>(launch.scratch);

  // The same code merges this block's lanes and then, level by level, the partials of `launch.fanIn` splits.
  int slot = static_cast<int>(blockIdx.y);
  int used = seat.lanes;
#pragma unroll 1
  for (int spacing = 1;; spacing *= launch.fanIn) {
    mergeLanes<Reader>(partials, launch.settings, seat, used);
    if (spacing >= splits) break;
    if (posts) {
      if (isLeader) letters[placeOf(slot)].post(partials);
      // As in CUB's scans, the wait is for blocks of lower numbers, which GPUs start first. Besides, the blocks that
      // wait are too few to fill the GPU.
      if (slot != splits - 1) return;
      used = splits;
      partials = outputs.count > 0 && seat.lane < used ? letters[placeOf(seat.lane)].collect() : Partials::identity();
      __syncthreads();
      continue;
    }
    if (isLeader) saved[placeOf(slot)] = partials;
    slot &= -(spacing * launch.fanIn);
    used = min(launch.fanIn, ((splits - slot - 1) >> (__ffs(spacing) - 1)) + 1);
    // A meeting is counted at its second slot, which is no other meeting's. A count of one stays zero, so those share
    // slot 0.
    if (!arrivesLast(&meetingsOf(launch, tile)[used > 1 ? slot + spacing : 0].arrivals, used)) return;
    partials = Partials::identity();
#pragma unroll(sizeof(typename F::Partial) > 16 ? 1 : sizeof(Partials) > 32 ? 2 : 4)
    for (int i = outputs.count > 0 ? seat.lane : used; i < used; i += seat.lanes)
      partials.merge(loadSaved(saved + placeOf(slot + i * spacing)), launch.settings);
  }
  if (Reader::kPacket == 1 && launch.neighbours.count > 1) {
    writeNeighbours<Reader>(partials, launch, seat, tile);
  } else if (isLeader) {
    writeOutputs(partials, outputs.count, launch, outputs.at, launch.across.stride);
  }
  if (folds::Settles<typename F::Partial> && splits > 1 && seat.lane == 0 && seat.group == 0)
    meetingsOf(launch, tile)->found = 0;
}

}  // namespace tadpole::gpu
