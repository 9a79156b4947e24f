// The column pattern for elements narrower than a word: a thread loads a word of each of several rows, and folds its
// columns side by side. The roof leaves few instructions for a byte, so pieces are tall and addresses cheap.
#pragma once

#include <loops/cuda/columns.cuh>

namespace tadpole::gpu {

template <class F>
struct WordReader {
  using Lane = typename F::Lane;
  using Element = typename F::Element;
  static constexpr int kBytes = sizeof(Element);
  static constexpr int kPacket = 1;
  static constexpr int kLoads = F::kPair ? 16 : 32;
  static constexpr int kGroup = kLoads / 4;
  static constexpr int kColumns = 4 / kBytes;
  /// A wait for any load takes as long as one for memory, so a thread needs the registers to make all of its at once.
  static constexpr int kResidentBlocks = 2;
  using Words = Array<uint32_t, kLoads>;
  using Lanes = folds::Pack<Lane, kColumns>;

  /// Calls `visit(slot, row)` in order. Whole groups of rows need no test for each; the rest take the last slots, which
  /// a piece that has a rest leaves free.
  template <class Visit>
  __device__ __forceinline__ static void eachRow(int count, Visit visit) {
    const int whole = count & -kGroup;
    TADPOLE_UNROLL
    for (int start = 0; start < kLoads; start += kGroup) {
      if (start >= whole) break;
      TADPOLE_UNROLL
      for (int i = 0; i < kGroup; ++i) visit(start + i, start + i);
    }
    TADPOLE_UNROLL
    for (int i = 0; i < kGroup - 1; ++i) {
      if (whole + i >= count) break;
      visit(kLoads - kGroup + i, whole + i);
    }
  }

  struct Elements {
    const Words& x;
    const Words& y;
    int count;
    int step;

    __device__ __forceinline__ static Lanes lanesOf(uint32_t word) {
      return folds::packOf<kColumns>([&](int column) {
        return folds::toLane<Lane, Element>(static_cast<folds::SignedOfSize<kBytes>>(word >> 8 * kBytes * column));
      });
    }
    __device__ __forceinline__ Lanes first() const { return lanesOf(count < kGroup ? x[kLoads - kGroup] : x[0]); }
    __device__ __forceinline__ int positionOf(int number) const { return number * step; }

    template <class Visit>
    __device__ __forceinline__ void each(Visit visit) const {
      eachRow(count, [&](int slot, int row) { visit(lanesOf(x[slot]), lanesOf(y[slot]), row); });
    }
  };

  __device__ __forceinline__ static void prefetch(const Launch& /*launch*/, const Offsets& /*at*/) {}

  /// Words at any address, each from the two aligned ones that it straddles. Rows four apart straddle alike.
  __device__ __forceinline__ static void loadStraddling(Words& words, const char* from, LongType step, int count) {
    const char* aligned[4];
    uint32_t skews[4];
    TADPOLE_UNROLL
    for (int i = 0; i < 4; ++i) {
      const auto address = reinterpret_cast<uintptr_t>(take(from, step));
      aligned[i] = reinterpret_cast<const char*>(address & ~uintptr_t{3});
      skews[i] = 8 * static_cast<uint32_t>(address);
    }
    const auto loadRows = [&](int rows) {
      Words after{};
      eachRow(rows, [&](int slot, int) {
        const char* at = take(aligned[slot % 4], 4 * step);
        words[slot] = loadWithLine<uint32_t>(at);
        after[slot] = loadGlobal<uint32_t>(at + 4);
      });
      TADPOLE_UNROLL
      for (int slot = 0; slot < kLoads; ++slot)
        words[slot] = __funnelshift_r(words[slot], after[slot], skews[slot % 4]);
    };
    count == kLoads ? loadRows(kLoads) : loadRows(count);
  }

  /// For the ends of an operand, and a y of other strides.
  __device__ __forceinline__ static void loadByElements(Words& words, const char* from, LongType step,
                                                        LongType columnStride, int count, int columns) {
#pragma unroll 1
    for (int column = 0; column < columns; ++column, from += columnStride * kBytes) {
      const char* at = from;
      Words elements{};
      using Stored = std::make_unsigned_t<folds::SignedOfSize<kBytes>>;
      eachRow(count, [&](int slot, int) { elements[slot] = loadGlobal<Stored>(take(at, step)); });
      TADPOLE_UNROLL
      for (int slot = 0; slot < kLoads; ++slot) words[slot] |= elements[slot] << 8 * kBytes * column;
    }
  }

  __device__ __forceinline__ static void load(Words& words, const Source& source, const char* from, LongType step,
                                              LongType columnStride, int count, int columns, bool isAligned) {
    const char* last = from + (count - 1) * step;
    // A row's last word takes the path of its neighbours, since a warp waits for each of its paths in turn.
    const bool suits = columnStride == 1 && (step < 0 ? from : last) + (isAligned ? 4 : 8) <= source.end;
    if (suits && isAligned) {
      eachRow(count, [&](int slot, int) { words[slot] = loadWithLine<uint32_t>(take(from, step)); });
    } else if (suits && (reinterpret_cast<uintptr_t>(step < 0 ? last : from) & ~uintptr_t{3}) >=
                            reinterpret_cast<uintptr_t>(source.begin)) {
      loadStraddling(words, from, step, count);
    } else {
      loadByElements(words, from, step, columnStride, count, columns);
    }
  }

  __device__ __forceinline__ static auto read(const Launch& launch, const Cursor& cursor, int columns) {
    const Sharing& sharing = launch.sharing;
    const int count = rowsInPiece<kLoads>(sharing, cursor);
    // Registers that some path leaves unset would be kept from piece to piece.
    Words x{};
    Words y{};
    load(x, launch.x, cursor.x, sharing.xLoadStep, 1, count, columns, sharing.xAligned);
    if constexpr (F::kPair)
      load(y, launch.y, cursor.y, sharing.yLoadStep, launch.across.stride.y, count, columns, sharing.yAligned);
    const Elements elements{x, F::kPair ? y : x, count, sharing.spanLanes};
    return partialsOf<F>(elements, cursor.index, launch.along.stride.out, launch.settings);
  }
};

}  // namespace tadpole::gpu
