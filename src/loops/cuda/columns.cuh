// The column pattern, and any other strides: a thread loads one element of each of several rows, and its neighbours
// the elements beside those.
#pragma once

#include <loops/cuda/groups.cuh>

namespace tadpole::gpu {

/// Hides the stepping from the compiler, which would otherwise keep every multiple of the step in registers.
__device__ __forceinline__ const char* take(const char*& from, LongType step) {
  const char* taken = from;
  asm volatile("add.s64 %0, %0, %1;" : "+l"(from) : "l"(step));
  return taken;
}

/// How many rows a lane has in a piece of at most kLoads.
template <int kLoads>
__device__ __forceinline__ int rowsInPiece(const Sharing& sharing, const Cursor& cursor) {
  if (cursor.remaining > (kLoads - 1) * sharing.spanLanes) return kLoads;
  return static_cast<unsigned>(cursor.remaining - 1) / sharing.spanLanes + 1;
}

template <class F>
struct ColumnReader {
  using Lane = typename F::Lane;
  using Element = typename F::Element;
  static constexpr int kBytes = sizeof(Element);
  static constexpr int kPacket = 1;
  static constexpr int kLoads = sizeof(Lane) == 8 && !kMergesSlowly<F> && kBytes == 8 ? 8 : 16;
  static constexpr int kColumns = 1;
  static constexpr int kResidentBlocks =
      residentBlocksFor(kLoads * std::max(kBytes, 4) * (F::kPair ? 2 : 1), sizeof(typename F::Partial));
  using Word = folds::SignedOfSize<kBytes>;
  using Words = Array<Word, kLoads>;

  struct Elements {
    const Words& x;
    const Words& y;
    int count;
    int step;

    __device__ __forceinline__ Lane first() const { return folds::toLane<Lane, Element>(x[0]); }
    __device__ __forceinline__ int positionOf(int number) const { return number * step; }

    template <class Visit>
    __device__ __forceinline__ void each(Visit visit) const {
      eachBelow(count,
                [&](int i) { visit(folds::toLane<Lane, Element>(x[i]), folds::toLane<Lane, Element>(y[i]), i); });
    }
  };

  __device__ __forceinline__ static void prefetch(const Launch& /*launch*/, const Offsets& /*at*/) {}

  /// A whole piece takes a path with no test for each element.
  template <class Visit>
  __device__ __forceinline__ static void eachBelow(int count, Visit visit) {
    if (count == kLoads) {
      TADPOLE_UNROLL
      for (int i = 0; i < kLoads; ++i) visit(i);
    } else {
      TADPOLE_UNROLL
      for (int i = 0; i < kLoads - 1; ++i) {
        if (i == 0 || i < count) visit(i);
      }
    }
  }

  __device__ __forceinline__ static Words load(const Launch& launch, const char* from, LongType step, int count) {
    Words words{};
    if constexpr (folds::kConverts<F>) {
      visitStored<F>(launch.settings.type, [&]<class T>(std::type_identity<T>) {
        Array<folds::SignedOfSize<sizeof(T)>, kLoads> stored{};
        TADPOLE_UNROLL
        for (int i = 0; i < kLoads; ++i) {
          if (i < count) stored[i] = loadGlobal<folds::SignedOfSize<sizeof(T)>>(take(from, step));
        }
        TADPOLE_UNROLL
        for (int i = 0; i < kLoads; ++i) words[i] = bitCast<Word>(folds::toLane<Lane, T>(stored[i]));
      });
      return words;
    } else {
      if constexpr (kBytes >= 4) {
        if (launch.sharing.usesLines) {
          eachBelow(count, [&](int i) { words[i] = loadWithLine<Word>(take(from, step)); });
          return words;
        }
      }
      eachBelow(count, [&](int i) { words[i] = loadGlobal<Word>(take(from, step)); });
      return words;
    }
  }

  __device__ __forceinline__ static auto read(const Launch& launch, const Cursor& cursor, int /*columns*/) {
    const Sharing& sharing = launch.sharing;
    const int count = rowsInPiece<kLoads>(sharing, cursor);
    const Words x = load(launch, cursor.x, sharing.xLoadStep, count);
    const Words y = F::kPair ? load(launch, cursor.y, sharing.yLoadStep, count) : x;
    const Elements elements{x, y, count, sharing.spanLanes};
    return partialsOf<F, true>(elements, cursor.index, launch.along.stride.out, launch.settings);
  }
};

}  // namespace tadpole::gpu
