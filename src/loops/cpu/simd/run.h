// A run of vectors that touch, and the steps that the patterns share.
#pragma once

#include <loops/cpu/kernels.h>
#include <loops/cpu/simd/vector.h>
#include <ops/pack.h>

namespace tadpole::cpu::TADPOLE_ISA {

using folds::Array;

inline constexpr int kVectorsInRowPiece = std::min(kRowPieceBytes / kVectorBytes, 4 * kChainedVectors);

template <class F>
struct Run {
  using V = Vector<typename F::Lane>;
  static constexpr int kWidth = kLanes<typename F::Lane>;
  static constexpr ptrdiff_t kElementBytes = sizeof(typename F::Element);
  static constexpr ptrdiff_t kVectorStep = kWidth * kElementBytes;

  const char* x;
  const char* y;

  /// Bytes from each vector to what is prefetched as it is read.
  ptrdiff_t xAhead;
  ptrdiff_t yAhead;

  SD_INLINE static V read(const char* from) { return load<typename F::Lane, typename F::Element>(from); }

  /// For a pass that takes two vectors in any order. Those of bfloat16 are the halves of one's words, with no shuffle.
  SD_INLINE static V readOneOfTwo(const char* from, [[maybe_unused]] bool isSecond) {
    if constexpr (std::is_same_v<typename F::Element, bfloat16>) {
      const auto words = load<int32_t, int32_t>(from - (isSecond ? kVectorStep : 0));
      return as<float>(isSecond ? words & Vector<int32_t>(-0x10000) : Vector<int32_t>(hn::ShiftLeft<16>(words.raw)));
    } else {
      return read(from);
    }
  }

  /// `phase` is a vector's number in a group. There is one prefetch for each cache line.
  SD_INLINE static constexpr bool prefetches(int phase) { return phase * kVectorStep % kLineBytes == 0; }

  SD_INLINE V at(int vector, int phase = 0) const {
    if (prefetches(phase)) prefetch(x + vector * kVectorStep, xAhead);
    return read(x + vector * kVectorStep);
  }

  SD_INLINE Run from(int vector) const { return {x + vector * kVectorStep, y + vector * kVectorStep, xAhead, yAhead}; }

  /// Steps N accumulators over the first `count` vectors, in four chains.
  template <int N, class Combine, class Sum, class Step>
  SD_INLINE Array<Vector<Sum>, N> accumulate(int count, Combine combine, Sum identity, Step step) const {
    using Sums = Array<Vector<Sum>, N>;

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
      xAt += kVectorStep;
      if constexpr (F::kPair) yAt += kVectorStep;
    };
    const auto join = [&](Sums& into, const Sums& from) {
      TADPOLE_UNROLL
      for (int i = 0; i < N; ++i) into[i] = combine(into[i], from[i]);
    };
    Sums a;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) a[i] = Vector<Sum>(identity);
    if (count >= 4) {
      Sums b = a;
      Sums c = a;
      Sums d = a;
      for (; count >= 4; count -= 4) {
        take(a, 0);
        take(b, 1);
        take(c, 2);
        take(d, 3);
      }
      join(a, b);
      join(c, d);
      join(a, c);
    }
    _Pragma("GCC unroll 1") for (; count > 0; --count) take(a, 0, false);
    return a;
  }
};

template <class Keys, class V>
struct Tracked {
  Keys best;
  V found;
};

/// Each lane's greatest key among the first `count` of `vectors`, and the position that goes with it where it first
/// occurs. Positions start at `position`, and grow by `step`.
template <class Vectors, class Key, class Lane>
SD_INLINE auto track(const Vectors& vectors, int count, Key key, Vector<Lane> position, Vector<Lane> step) {
  using V = decltype(vectors.at(0));
  using Keys = std::invoke_result_t<Key, V>;
  Tracked<Keys, V> top{Keys(folds::kLeastKey<typename Keys::Lane>), {}};
  TADPOLE_UNROLL
  for (int i = 0; i < folds::kItems<V>; ++i) folds::itemOf(top.found, i) = position;
  const auto take = [&](int vector, int phase) {
    const V next = vectors.at(vector, phase);
    TADPOLE_UNROLL
    for (int i = 0; i < folds::kItems<V>; ++i) {
      const auto keys = key(folds::itemOf(next, i));
      auto& best = folds::itemOf(top.best, i);
      folds::itemOf(top.found, i) = select(best < keys, position, folds::itemOf(top.found, i));
      best = maxOf(best, keys);
    }
    position = position + step;
  };
  constexpr int kInTurn = folds::kItems<V> <= 2 ? 2 : 1;
  int vector = 0;
  for (; vector + kInTurn <= count; vector += kInTurn) {
    TADPOLE_UNROLL
    for (int phase = 0; phase < kInTurn; ++phase) take(vector + phase, phase);
  }
  if (kInTurn > 1 && vector < count) take(vector, 0);
  return top;
}

/// Whether a fold has a faster way for usual data.
template <class F>
inline constexpr bool kTriesFirst = F::kGuesses || (folds::kSpansItsLanes<typename F::Element> && !folds::kConverts<F>);

template <class Piece>
struct TriedPiece : Piece {
  bool& holds;
  SD_INLINE void giveUp() const { holds = false; }
};

/// A piece's summary, or with kGuessing a guess at it. Unusual data comes in runs, so after a guess that does not hold,
/// a loop leaves the rest of its block to the next.
template <class F, bool kGuessing, class Piece>
SD_INLINE auto summaryOf(const Piece& piece, const folds::Settings& settings, [[maybe_unused]] bool& holds) {
  if constexpr (!kGuessing) {
    return F::summarize(piece, settings);
  } else if constexpr (F::kGuesses) {
    return F::guess(piece, settings, holds);
  } else {
    return F::summarize(TriedPiece<Piece>{piece, holds}, settings);
  }
}

/// One field of a tile of summaries.
template <class T>
SD_INLINE T* summaryField(char* summaries, int field) {
  return reinterpret_cast<T*>(summaries + field * kFieldPitch);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
