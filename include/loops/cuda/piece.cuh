// The passes of ops/fold.h for one CUDA thread, over any source of elements.
#pragma once

#include <ops/fold.h>
#include <ops/pack.h>

namespace tadpole::gpu {

using folds::Array;
using folds::itemOf;

/// Narrow keys sit at the top of a 32-bit lane, since that is a thread's narrowest arithmetic.
inline constexpr int kNarrowestLane = 4;

/// `Elements` has `each(visit)`, which calls `visit(x, y, number)` with numbers from 0 in order; `first()`; `count`;
/// and `positionOf(number)`. Numbers are below 256. An element is a lane, or a pack of one lane from each of several
/// TADs.
template <class F, class Elements>
struct ThreadPiece {
  using Lane = typename F::Lane;
  using V = decltype(std::declval<Elements>().first());
  static constexpr int kTads = folds::kItems<V>;
  template <class T>
  using Each = folds::PackOrOne<T, kTads>;

  Elements elements;

  __device__ __forceinline__ int length() const { return elements.count; }
  __device__ __forceinline__ V first() const { return elements.first(); }

  template <int N, class Combine, class Sum, class Step>
  __device__ __forceinline__ Array<Each<Sum>, N> reduce(Combine /*combine*/, Sum identity, Step step) const {
    Array<Each<Sum>, N> sums;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) sums[i] = Each<Sum>(identity);
    elements.each([&](V x, V y, int) { step(sums, x, y); });
    return sums;
  }

  template <class Test>
  __device__ __forceinline__ Each<int> count(Test test) const {
    Each<int> total(0);
    eachLane([&](int tad, Lane x, int) {
      if (test(x)) ++itemOf(total, tad);
    });
    return total;
  }

  /// Searches usually fail, so the first pass only asks whether there is anything to find.
  template <class Test>
  __device__ __forceinline__ Each<int> find(Test test, bool backwards) const {
    bool any = false;
    eachLane([&](int, Lane x, int) { any |= test(x); });
    Each<int> best(-1);
    if (!any) return best;
    const int flip = backwards ? 0 : 255;
    eachLane([&](int tad, Lane x, int number) {
      if (test(x)) itemOf(best, tad) = max(itemOf(best, tad), number ^ flip);
    });
    TADPOLE_UNROLL
    for (int tad = 0; tad < kTads; ++tad) {
      if (itemOf(best, tad) >= 0) itemOf(best, tad) = elements.positionOf(itemOf(best, tad) ^ flip);
    }
    return best;
  }

  template <class Key>
  __device__ __forceinline__ Array<Each<Lane>, 2> top(Key key) const {
    using KeyLane = decltype(key(Lane()));
    // The number rides in a narrow key's free low bits, so one maximum finds both.
    constexpr bool kRides = sizeof(typename F::Element) < sizeof(Lane);
    Each<KeyLane> best(folds::kLeastKey<KeyLane>);
    Each<int> found(0);
    eachLane([&](int tad, Lane x, int number) {
      KeyLane next = key(x);
      if constexpr (kRides) {
        next += 255 - number;
      } else {
        itemOf(found, tad) = next > itemOf(best, tad) ? number : itemOf(found, tad);
      }
      itemOf(best, tad) = folds::maxOf(itemOf(best, tad), next);
    });
    Array<Each<Lane>, 2> tops;
    TADPOLE_UNROLL
    for (int tad = 0; tad < kTads; ++tad) {
      const auto bits = folds::as<Lane>(itemOf(best, tad));
      itemOf(tops[0], tad) = kRides ? bits & ~255 : bits;
      itemOf(tops[1], tad) = elements.positionOf(kRides ? 255 - (bits & 255) : itemOf(found, tad));
    }
    return tops;
  }

 private:
  template <class Visit>
  __device__ __forceinline__ void eachLane(Visit visit) const {
    elements.each([&](V x, V, int number) {
      TADPOLE_UNROLL
      for (int tad = 0; tad < kTads; ++tad) visit(tad, itemOf(x, tad), number);
    });
  }
};

/// Summarises some elements into a partial for each of their TADs. Element 0 has the index `index`, and a position is
/// worth `weight`. A guess pays for floats that are many and in registers.
template <class F, bool kMayGuess = false, class Elements>
__device__ __forceinline__ auto partialsOf(const Elements& elements, LongType index, LongType weight,
                                           const folds::Settings& settings) {
  using Piece = ThreadPiece<F, Elements>;
  const Piece piece{elements};
  decltype(F::summarize(piece, settings)) summaries;
  bool holds = false;
  if constexpr (kMayGuess && F::kGuesses && sizeof(typename F::Element) == 4)
    summaries = F::guess(piece, settings, holds);
  if (!holds) summaries = F::summarize(piece, settings);
  Array<typename F::Partial, Piece::kTads> partials;
  TADPOLE_UNROLL
  for (int tad = 0; tad < Piece::kTads; ++tad) {
    Array<folds::LaneOf<typename decltype(summaries)::Item>, summaries.kSize> summary;
    TADPOLE_UNROLL
    for (int i = 0; i < summary.kSize; ++i) summary[i] = itemOf(summaries[i], tad);
    partials[tad] = F::Partial::from(summary, {index, weight, elements.count});
  }
  return partials;
}

template <class F, class Elements>
__device__ __forceinline__ typename F::Partial partialOf(const Elements& elements, LongType index, LongType weight,
                                                         const folds::Settings& settings) {
  return partialsOf<F>(elements, index, weight, settings)[0];
}

/// Elements that are read anew on each pass, a fixed number of bytes apart, of one TAD or of kTads equally spaced ones.
template <class F, class Address, int kTads = 1>
struct SpacedElements {
  using Lane = typename F::Lane;
  using V = folds::PackOrOne<Lane, kTads>;
  const char* x;
  const char* y;
  Address xStep;
  Address yStep;
  int count;
  Address xTadStep = 0;
  Address yTadStep = 0;
  /// Elements narrower than a lane may come in any order: here, with these bits of their numbers flipped.
  int shuffle = 0;

  __device__ __forceinline__ static V read(const char* from, Address tadStep) {
    using Element = typename F::Element;
    V lanes;
    TADPOLE_UNROLL
    for (int tad = 0; tad < kTads; ++tad) {
      itemOf(lanes, tad) = folds::toLane<Lane, Element>(
          *reinterpret_cast<const folds::SignedOfSize<sizeof(Element)>*>(from + tad * tadStep));
    }
    return lanes;
  }
  __device__ __forceinline__ V first() const { return read(x, xTadStep); }
  __device__ __forceinline__ int positionOf(int number) const { return number; }

  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) const {
    constexpr int kAtOnce = kTads == 1 ? 4 : 2;
    const auto take = [&](int turn) {
      const int i = turn ^ shuffle;
      visit(read(x + i * xStep, xTadStep), F::kPair ? read(y + i * yStep, yTadStep) : V(0), i);
    };
    int i = 0;
#pragma unroll 1
    for (; i + kAtOnce <= count; i += kAtOnce) {
      TADPOLE_UNROLL
      for (int k = 0; k < kAtOnce; ++k) take(i + k);
    }
    TADPOLE_UNROLL
    for (int k = 0; k < kAtOnce - 1; ++k) {
      if (i + k < count) take(i + k);
    }
  }
};

/// Finishes the first `count` of some partials, and at least one, into elements `offset`, `offset + step`... of an
/// output.
template <class Partial, int N>
__device__ __forceinline__ void writeResults(const Array<Partial, N>& partials, int count,
                                             const folds::Settings& settings, const folds::Target& target, void* z,
                                             LongType offset, LongType step) {
  // One store for each kind of value, however many ways the partial has of finishing.
  Array<int64_t, N> bits{};
  bool isReal = false;
  Partial::finish(settings, target, [&](auto valueOf) {
    isReal = std::is_same_v<decltype(valueOf(partials[0])), double>;
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) bits[i] = folds::as<int64_t>(valueOf(partials[i]));
  });
  const auto store = [&]<class Value>(std::type_identity<Value>) {
    folds::visitStoredType<Value>(target.type, [&]<class Z>(std::type_identity<Z>) {
      asm volatile("" : "+l"(offset));  // Or the addresses for every type would be worked out beforehand.
      Z* to = static_cast<Z*>(z) + offset;
      TADPOLE_UNROLL
      for (int i = 0; i < N; ++i, to += step) {
        if (i == 0 || i < count) *to = folds::narrow<Z>(folds::as<Value>(bits[i]));
      }
    });
  };
  isReal ? store(std::type_identity<double>{}) : store(std::type_identity<int64_t>{});
}

template <class Partial>
__device__ __forceinline__ void writeResult(const Partial& partial, const folds::Settings& settings,
                                            const folds::Target& target, void* z, LongType offset) {
  writeResults(folds::arrayOf(partial), 1, settings, target, z, offset, 0);
}

}  // namespace tadpole::gpu
