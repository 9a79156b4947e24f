// A run of equally spaced vectors. A row piece is one whose vectors touch, and a column piece one that steps by rows.
#pragma once

#include <loops/cpu/kernels.h>
#include <loops/cpu/simd/vector.h>
#include <ops/pack.h>

namespace tadpole::cpu::TADPOLE_ISA {

using folds::Array;

inline constexpr int kVectorsInRowPiece = std::min(kRowPieceBytes / kVectorBytes, 4 * kChainedVectors);

/// Each step of a run takes kAbreast vectors that lie side by side.
template <class F, bool kTouching = true, int kAbreast = 1>
struct Run {
  template <class T>
  using Of = folds::PackOrOne<Vector<T>, kAbreast>;
  using V = Of<typename F::Lane>;
  static constexpr int kWidth = kLanes<typename F::Lane>;
  static constexpr ptrdiff_t kElementBytes = sizeof(typename F::Element);
  static constexpr ptrdiff_t kVectorStep = kWidth * kElementBytes;

  const char* x;
  const char* y;
  ptrdiff_t xStep;
  ptrdiff_t yStep;
  /// Bytes from each vector to what is prefetched as it is read.
  ptrdiff_t xAhead;
  ptrdiff_t yAhead;

  SD_INLINE static V read(const char* from) {
    V vectors;
    TADPOLE_UNROLL
    for (int i = 0; i < kAbreast; ++i)
      folds::itemOf(vectors, i) = load<typename F::Lane, typename F::Element>(from + i * kVectorStep);
    return vectors;
  }

  /// For a pass that takes two vectors in any order. Those of bfloat16 are the halves of one's words, with no shuffle.
  SD_INLINE static V readOneOfTwo(const char* from, [[maybe_unused]] bool isSecond) {
    if constexpr (kTouching && std::is_same_v<typename F::Element, bfloat16>) {
      const auto words = load<int32_t, int32_t>(from - (isSecond ? kVectorStep : 0));
      return as<float>(isSecond ? words & Vector<int32_t>(-0x10000) : Vector<int32_t>(hn::ShiftLeft<16>(words.raw)));
    } else {
      return read(from);
    }
  }

  /// `phase` is a vector's number in an unrolled group. Vectors that touch need one prefetch for each cache line.
  SD_INLINE static constexpr bool prefetches(int phase) { return !kTouching || phase * kVectorStep % kLineBytes == 0; }

  SD_INLINE V at(int vector, int phase = 0) const {
    if (prefetches(phase)) prefetch(x + vector * xStep, xAhead);
    return read(x + vector * xStep);
  }

  SD_INLINE Run from(int vector) const {
    return {x + vector * xStep, y + vector * yStep, xStep, yStep, xAhead, yAhead};
  }

  /// Steps N accumulators over the first `count` vectors, in four chains. Columns that may go abreast have registers
  /// for only two chains of several accumulators.
  template <int N, class Combine, class Sum, class Step>
  SD_INLINE Array<Of<Sum>, N> accumulate(int count, Combine combine, Sum identity, Step step) const {
    using Sums = Array<Of<Sum>, N>;
    constexpr bool kHasFourChains = kTouching || F::kPair || N == 1;
    const char* xAt = x;
    const char* yAt = y;
    const auto take = [&](Sums& sums, int phase, bool isPaired = true) {
      if (prefetches(phase)) {
        prefetch(xAt, xAhead);
        if constexpr (F::kPair) prefetch(yAt, yAhead);
      }
      const auto readAt = [&](const char* at) { return isPaired ? readOneOfTwo(at, phase % 2 != 0) : read(at); };
      const V value = readAt(xAt);
      step(sums, value, F::kPair ? readAt(yAt) : value);
      xAt += xStep;
      if constexpr (F::kPair) yAt += yStep;
    };
    const auto join = [&](Sums& into, const Sums& from) {
      TADPOLE_UNROLL
      for (int i = 0; i < N; ++i) into[i] = combine(into[i], from[i]);
    };
    Sums a;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) a[i] = Of<Sum>(identity);
    if (count >= 4) {
      Sums b = a;
      Sums c = a;
      Sums d = a;
      const auto takeFour = [&] {
        take(a, 0);
        take(b, 1);
        take(kHasFourChains ? c : a, 2);
        take(kHasFourChains ? d : b, 3);
      };
      // With a load of its own for each of 16 rows, the processor's stride prefetcher follows the rows.
      for (; !kTouching && count >= 16; count -= 16) {
        TADPOLE_UNROLL
        for (int i = 0; i < 4; ++i) takeFour();
      }
      for (; count >= 4; count -= 4) takeFour();
      join(a, b);
      if constexpr (kHasFourChains) {
        join(c, d);
        join(a, c);
      }
    }
    _Pragma("GCC unroll 1") for (; count > 0; --count) take(a, 0, false);
    return a;
  }

  template <class Key>
  using KeysOf = std::invoke_result_t<Key, V>;
  template <class Keys>
  struct Tracked {
    Keys best;
    V found;
  };

  /// Each lane's greatest key among the first `count` vectors, and the position that goes with it where it first
  /// occurs. Positions start at `position`, and grow by `step`.
  template <class Key>
  SD_INLINE Tracked<KeysOf<Key>> track(int count, Key key, V position, V step) const {
    using Keys = KeysOf<Key>;
    Keys best(folds::kLeastKey<typename Keys::Lane>);
    V found = position;
    const auto take = [&](int vector, int phase) {
      const Keys next = key(at(vector, phase));
      found = select(best < next, position, found);
      best = maxOf(best, next);
      position = position + step;
    };
    int vector = 0;
    for (; vector + 2 <= count; vector += 2) {
      take(vector, 0);
      take(vector + 1, 1);
    }
    if (vector < count) take(vector, 0);
    return {best, found};
  }
};

/// A piece's summary, or with kGuessing a guess at it. Unusual data comes in runs, so after a guess that does not hold,
/// loops do not guess at the rest of their block.
template <class F, bool kGuessing, class Piece>
SD_INLINE auto summaryOf(const Piece& piece, const folds::Settings& settings, [[maybe_unused]] bool& holds) {
  if constexpr (kGuessing) {
    return F::guess(piece, settings, holds);
  } else {
    return F::summarize(piece, settings);
  }
}

/// One field of a tile of summaries.
template <class T>
SD_INLINE T* summaryField(char* summaries, int field) {
  return reinterpret_cast<T*>(summaries + field * kFieldPitch);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
