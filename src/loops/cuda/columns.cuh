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
  static constexpr int kLoads = sizeof(Lane) == 8 ? 8 : 16;
  static constexpr int kColumns = kBytes < 4 ? 4 / kBytes : 1;
  static constexpr int kStateBytes = sizeof(typename F::Partial) * kColumns;
  static constexpr int kResidentBlocks = kStateBytes > (F::kPair ? 24 : 64) ? 2 : F::kPair || kStateBytes > 16 ? 3 : 4;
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

  template <class T>
  __device__ __forceinline__ static Array<T, kLoads> loadSpaced(const char* from, LongType step, int count) {
    Array<T, kLoads> values;
    eachBelow(count, [&](int i) {
      values[i] = loadGlobal<T>(from);
      from += step;
    });
    return values;
  }

  __device__ __forceinline__ static Words load(const Launch& launch, const Source& source, LongType Offsets::*operand,
                                               const Slot& slot, int count, int columns, bool isAligned) {
    const int bytes = folds::kConverts<F> ? launch.elementBytes : kBytes;
    const char* from = source.data + slot.at.*operand * bytes;
    const LongType step = launch.along.stride.*operand * launch.spanLanes * bytes;
    Words words{};
    if constexpr (folds::kConverts<F>) {
      visitStored<F>(launch.settings.type, [&]<class T>(std::type_identity<T>) {
        Array<folds::SignedOfSize<sizeof(T)>, kLoads> stored{};
        TADPOLE_UNROLL
        for (int i = 0; i < kLoads; ++i) {
          if (i < count) stored[i] = loadGlobal<folds::SignedOfSize<sizeof(T)>>(from + i * step);
        }
        TADPOLE_UNROLL
        for (int i = 0; i < kLoads; ++i) words[i] = bitCast<Word>(folds::toLane<Lane, T>(stored[i]));
      });
    } else if (kColumns == 1 || (isAligned && columns == kColumns)) {
      words = loadSpaced<Word>(from, step, count);
    } else {
#pragma unroll 1
      for (int c = 0; c < columns; ++c, from += launch.across.stride.*operand * kBytes) {
        const auto stored = loadSpaced<std::make_unsigned_t<folds::SignedOfSize<kBytes>>>(from, step, count);
        TADPOLE_UNROLL
        for (int i = 0; i < kLoads; ++i) words[i] |= Word{stored[i]} << 8 * kBytes * c;
      }
    }
    return words;
  }

  __device__ __forceinline__ static void fold(Array<typename F::Partial, kColumns>& partials, const Launch& launch, const Slot& slot, int columns) {
    int count = kLoads;
    if (slot.remaining < LongType{kLoads} * launch.spanLanes) {
      count = static_cast<unsigned>(slot.remaining - 1) / launch.spanLanes + 1;
    }
    const Words x = load(launch, launch.x, &Offsets::x, slot, count, columns, launch.xAligned);
    const Words y = F::kPair ? load(launch, launch.y, &Offsets::y, slot, count, columns, launch.yAligned) : x;
    TADPOLE_UNROLL
    for (int c = 0; c < kColumns; ++c) {
      if (c > 0 && c >= columns) break;
      partials[c].merge(partialOf<F>(Elements{x, y, c, count, launch.spanLanes}, slot.at.out, launch.along.stride.out, launch.settings), launch.settings);
    }
  }
};

}  // namespace tadpole::gpu
