// The passes of ops/fold.h for one CUDA thread, over any source of elements.
#pragma once

#include <ops/fold.h>

namespace tadpole::gpu {

using folds::Array;

/// Narrow keys sit at the top of a 32-bit lane, since that is a thread's narrowest arithmetic.
inline constexpr int kNarrowestLane = 4;

/// `Elements` has `each(visit)`, which calls `visit(x, y, number)` with numbers from 0 in order; `first()`; `count`;
/// and `positionOf(number)`. Numbers are below 256.
template <class F, class Elements>
struct ThreadPiece {
  using Lane = typename F::Lane;
  Elements elements;

  __device__ __forceinline__ int length() const { return elements.count; }
  __device__ __forceinline__ Lane first() const { return elements.first(); }

  template <int N, class Combine, class Sum, class Step>
  __device__ __forceinline__ Array<Sum, N> reduce(Combine /*combine*/, Sum identity, Step step) const {
    Array<Sum, N> sums;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) sums[i] = identity;
    elements.each([&](Lane x, Lane y, int) { step(sums, x, y); });
    return sums;
  }

  template <class Test>
  __device__ __forceinline__ int count(Test test) const {
    int total = 0;
    elements.each([&](Lane x, Lane, int) {
      if (test(x)) ++total;
    });
    return total;
  }

  /// Searches usually fail, so the first pass only asks whether there is anything to find.
  template <class Test>
  __device__ __forceinline__ int find(Test test, bool backwards) const {
    bool any = false;
    elements.each([&](Lane x, Lane, int) { any |= test(x); });
    if (!any) return -1;
    const int flip = backwards ? 0 : 255;
    int best = 0;
    elements.each([&](Lane x, Lane, int number) {
      if (test(x)) best = max(best, number ^ flip);
    });
    return elements.positionOf(best ^ flip);
  }

  template <class Key>
  __device__ __forceinline__ Array<Lane, 2> top(Key key) const {
    Lane best = folds::kLowest<Lane>;
    int found = 0;
    if constexpr (sizeof(typename F::Element) < sizeof(Lane)) {
      // The number rides in the key's free low bits, so one maximum finds both.
      elements.each([&](Lane x, Lane, int number) { best = max(best, key(x) + (255 - number)); });
      found = 255 - (best & 255);
      best &= ~255;
    } else {
      elements.each([&](Lane x, Lane, int number) {
        const Lane next = key(x);
        found = next > best ? number : found;
        best = folds::maxOf(best, next);
      });
    }
    return {{best, elements.positionOf(found)}};
  }
};

/// Summarises some elements into a partial. Element 0 has the index `index`, and a position is worth `weight`.
template <class F, class Elements>
__device__ __forceinline__ typename F::Partial partialOf(const Elements& elements, LongType index, LongType weight,
                                                         const folds::Settings& settings) {
  return F::Partial::from(F::summarize(ThreadPiece<F, Elements>{elements}, settings), {index, weight, elements.count});
}

/// Elements that are read anew on each pass, a fixed number of bytes apart.
template <class F, class Address>
struct SpacedElements {
  using Lane = typename F::Lane;
  const char* x;
  const char* y;
  Address xStep;
  Address yStep;
  int count;

  __device__ __forceinline__ static Lane read(const char* from) {
    using Element = typename F::Element;
    return folds::toLane<Lane, Element>(*reinterpret_cast<const folds::SignedOfSize<sizeof(Element)>*>(from));
  }
  __device__ __forceinline__ Lane first() const { return read(x); }
  __device__ __forceinline__ int positionOf(int number) const { return number; }

  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) const {
    const auto take = [&](int i) { visit(read(x + i * xStep), F::kPair ? read(y + i * yStep) : Lane(), i); };
    int i = 0;
#pragma unroll 1
    for (; i + 4 <= count; i += 4) {
      TADPOLE_UNROLL
      for (int k = 0; k < 4; ++k) take(i + k);
    }
    TADPOLE_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (i + k < count) take(i + k);
    }
  }
};

/// Finishes a partial into element `offset` of an output.
template <class Partial>
__device__ __forceinline__ void writeResult(const Partial& partial, const folds::Settings& settings,
                                            const folds::Target& target, void* z, LongType offset) {
  // One store for each kind of value, however many ways the partial has of finishing.
  double real = 0;
  int64_t integer = 0;
  bool isReal = false;
  Partial::finish(settings, target, [&](auto valueOf) {
    const auto value = valueOf(partial);
    isReal = std::is_same_v<decltype(value), const double>;
    if constexpr (std::is_same_v<decltype(value), const double>) {
      real = value;
    } else {
      integer = value;
    }
  });
  const auto store = [&]<class Value>(Value value) {
    folds::visitStoredType<Value>(
        target.type, [&]<class Z>(std::type_identity<Z>) { static_cast<Z*>(z)[offset] = folds::narrow<Z>(value); });
  };
  isReal ? store(real) : store(integer);
}

}  // namespace tadpole::gpu
