// A run of equally spaced vectors. A row piece is one whose vectors touch, and a column piece one that steps by rows.
#pragma once

#include <loops/cpu/kernels.h>
#include <loops/cpu/simd/vector.h>

namespace tadpole::cpu::TADPOLE_ISA {

using folds::Array;

template <class F>
struct Run {
  using V = Vector<typename F::Lane>;
  static constexpr int kWidth = kLanes<typename F::Lane>;
  static constexpr ptrdiff_t kElementBytes = sizeof(typename F::Element);

  const char* x;
  const char* y;
  ptrdiff_t xStep;
  ptrdiff_t yStep;
  ptrdiff_t xAhead;
  ptrdiff_t yAhead;

  SD_INLINE static V read(const char* from) { return load<typename F::Lane, typename F::Element>(from); }

  /// Reads a vector, and asks for the one that a later piece will want in its place.
  SD_INLINE static V stream(const char* from, ptrdiff_t ahead) {
    prefetchAhead(from, ahead);
    return read(from);
  }

  SD_INLINE V at(int vector) const { return stream(x + vector * xStep, xAhead); }

  /// Steps N accumulators over the first `count` vectors, in four chains.
  template <int N, class Combine, class Sum, class Step>
  SD_INLINE Array<Vector<Sum>, N> accumulate(int count, Combine combine, Sum identity, Step step) const {
    using Sums = Array<Vector<Sum>, N>;
    const char* xAt = x;
    const char* yAt = y;
    const auto take = [&](Sums& sums) {
      const V value = stream(xAt, xAhead);
      step(sums, value, F::kPair ? stream(yAt, yAhead) : value);
      xAt += xStep;
      if constexpr (F::kPair) yAt += yStep;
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
        take(a);
        take(b);
        take(c);
        take(d);
      }
      join(a, b);
      join(c, d);
      join(a, c);
    }
    _Pragma("GCC unroll 1") for (; count > 0; --count) take(a);
    return a;
  }
};

/// One field of a tile of summaries.
template <class T>
SD_INLINE T* summaryField(char* summaries, int field) {
  return reinterpret_cast<T*>(summaries + field * kFieldPitch);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
