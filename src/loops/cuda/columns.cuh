// The column pattern, and any other strides: a thread loads one element of each of several rows, and its neighbours
// the elements beside those. Columns narrower than a word are loaded a word at a time.
#pragma once

#include <loops/cuda/groups.cuh>

namespace tadpole::gpu {

template <class F>
struct ColumnReader {
  using Lane = typename F::Lane;
  using Element = typename F::Element;
  static constexpr int kBytes = sizeof(Element);
  static constexpr int kPacket = 1;
  static constexpr int kLoads = sizeof(Lane) == 8 && !kMergesSlowly<F> && kBytes == 8 ? 8 : 16;
  static constexpr int kColumns = kBytes < 4 ? 4 / kBytes : 1;
  static constexpr int kStateBytes = sizeof(typename F::Partial) * kColumns;
  static constexpr int kLoadedBytes = kLoads * kColumns * kBytes * (F::kPair ? 2 : 1);
  /// Narrow columns wait on memory with fewer than three blocks, even if that spills a register or two.
  static constexpr int kResidentBlocks = kColumns > 1 && !F::kPair && kStateBytes <= 64
                                             ? 3
                                             : residentBlocksFor(kLoadedBytes + (kColumns > 1 ? 32 : 0), kStateBytes);
  using Word = std::make_unsigned_t<folds::SignedOfSize<kBytes * kColumns>>;
  using Words = Array<Word, kLoads>;

  struct Elements {
    const Words& x;
    const Words& y;
    int column;
    int count;
    int step;

    __device__ __forceinline__ Lane laneOf(Word word) const {
      return folds::toLane<Lane, Element>(static_cast<folds::SignedOfSize<kBytes>>(word >> 8 * kBytes * column));
    }
    __device__ __forceinline__ Lane first() const { return laneOf(x[0]); }
    __device__ __forceinline__ int positionOf(int number) const { return number * step; }

    template <class Visit>
    __device__ __forceinline__ void each(Visit visit) const {
      eachBelow(count, [&](int i) { visit(laneOf(x[i]), laneOf(y[i]), i); });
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

  /// Hides the stepping from the compiler, which would otherwise keep every multiple of the step in registers.
  __device__ __forceinline__ static const char* take(const char*& from, LongType step) {
    const char* taken = from;
    asm volatile("add.s64 %0, %0, %1;" : "+l"(from) : "l"(step));
    return taken;
  }

  template <class T>
  __device__ __forceinline__ static Array<T, kLoads> loadSpaced(const char* from, LongType step, int count) {
    Array<T, kLoads> values{};
    eachBelow(count, [&](int i) { values[i] = loadGlobal<T>(take(from, step)); });
    return values;
  }

  __device__ __forceinline__ static Words loadLines(const char* from, LongType step, int count) {
    Words words{};
    eachBelow(count, [&](int i) { words[i] = loadWithLine<Word>(take(from, step)); });
    return words;
  }

  /// Words at any address, each from the two aligned ones that it straddles; in two halves, to spare registers.
  __device__ __forceinline__ static Words loadStraddling(const char* from, LongType step, int count) {
    Words words;
    auto shift = 8 * static_cast<unsigned>(reinterpret_cast<uintptr_t>(from));
    TADPOLE_UNROLL
    for (int half = 0; half < kLoads; half += kLoads / 2) {
      Word after[kLoads / 2];
      TADPOLE_UNROLL
      for (int i = 0; i < kLoads / 2; ++i) {
        const auto at = reinterpret_cast<uintptr_t>(take(from, half + i + 1 < count ? step : 0)) & ~uintptr_t{3};
        words[half + i] = loadWithLine<Word>(reinterpret_cast<const char*>(at));
        after[i] = loadGlobal<Word>(reinterpret_cast<const char*>(at) + 4);
      }
      TADPOLE_UNROLL
      for (int i = 0; i < kLoads / 2; ++i, shift += 8 * static_cast<unsigned>(step)) {
        words[half + i] = __funnelshift_r(words[half + i], after[i], shift);
      }
    }
    return words;
  }

  __device__ __forceinline__ static Words load(const Launch& launch, const Source& source, const char* from,
                                               LongType step, LongType columnStride, int count, int columns,
                                               bool isAligned) {
    if constexpr (folds::kConverts<F>) {
      Words words;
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
    } else if constexpr (kColumns == 1) {
      return launch.sharing.usesLines ? loadLines(from, step, count) : loadSpaced<Word>(from, step, count);
    } else {
      // A row's last word takes the path of its neighbours, since a warp waits for each of its paths in turn.
      if (launch.block > 1 && columnStride == 1) {
        const char* last = from + (count - 1) * step;
        const bool endsInside = (step < 0 ? from : last) + (isAligned ? 4 : 8) <= source.end;
        if (endsInside && isAligned) return loadLines(from, step, count);
        if (endsInside && (step < 0 ? last : from) - 4 >= source.begin) return loadStraddling(from, step, count);
      }
      Words words{};
#pragma unroll 1
      for (int c = 0; c < columns; ++c, from += columnStride * kBytes) {
        const auto stored = loadSpaced<std::make_unsigned_t<folds::SignedOfSize<kBytes>>>(from, step, count);
        TADPOLE_UNROLL
        for (int i = 0; i < kLoads; ++i) words[i] |= Word{stored[i]} << 8 * kBytes * c;
      }
      return words;
    }
  }

  __device__ __forceinline__ static void fold(Array<typename F::Partial, kColumns>& partials, const Launch& launch,
                                              const Cursor& cursor, int columns) {
    const Sharing& sharing = launch.sharing;
    int count = kLoads;
    if (cursor.remaining <= (kLoads - 1) * sharing.spanLanes) {
      count = static_cast<unsigned>(cursor.remaining - 1) / sharing.spanLanes + 1;
    }
    const Words x =
        load(launch, launch.x, cursor.x, sharing.xLoadStep, launch.across.stride.x, count, columns, sharing.xAligned);
    const Words y = F::kPair ? load(launch, launch.y, cursor.y, sharing.yLoadStep, launch.across.stride.y, count,
                                    columns, sharing.yAligned)
                             : x;
    TADPOLE_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      if (c > 0 && c >= columns) break;
      partials[c].merge(partialOf<F>(Elements{x, y, c, count, sharing.spanLanes}, cursor.index, launch.along.stride.out,
                                     launch.settings),
                        launch.settings);
    }
  }
};

}  // namespace tadpole::gpu
