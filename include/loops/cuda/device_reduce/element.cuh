// Joins a caller's C++ types to the engine's types and folds.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <ops/recipe.h>

#include <iterator>
#include <loops/cuda/piece.cuh>
#include <loops/cuda/ragged/tile.cuh>

namespace tadpole::gpu {

/// The engine's name for a type.
template <class T>
using EngineType = std::conditional_t<std::is_same_v<T, __half>, float16,
                                      std::conditional_t<std::is_same_v<T, __nv_bfloat16>, bfloat16, T>>;

/// INHERIT for a type that the engine lacks.
template <class T>
inline constexpr DataType kTypeOf = [] {
  if constexpr (std::is_void_v<T>) {
    return sd::INHERIT;
  } else {
    return sizeof(T) <= 8 ? kDataType<EngineType<T>> : sd::INHERIT;
  }
}();

template <class T>
inline constexpr bool kIsNumber = kTypeOf<T> != sd::INHERIT;
template <class T>
inline constexpr bool kIsReal = isFloating(kTypeOf<T>);

template <class Iterator>
using ValueOf = std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>;

/// What an output holds, or `Fallback` for one that does not say.
template <class Output, class Fallback>
using OutputValueOf = std::conditional_t<std::is_void_v<ValueOf<Output>>, Fallback, ValueOf<Output>>;

/// Extremum or ArgExtremum for elements of type T.
template <template <class, int, class> class F, bool kTies, class T>
using KeyFold = F<std::conditional_t<kIsReal<T>, folds::FloatKey<kTies>,
                                     std::conditional_t<std::is_same_v<T, bool>, folds::BoolKey, folds::IntegerKey>>,
                  sizeof(T), folds::SignedOfSize<(sizeof(T) < kNarrowestLane ? kNarrowestLane : sizeof(T))>>;

/// The sum of elements of type T into a float result of type Z.
template <class T, class Z>
using RealSum = folds::Sum<std::conditional_t<kIsReal<T> && sizeof(T) <= 4 && sizeof(Z) <= 4, float, double>>;

/// The rules of ragged/tile.cuh for the fold F over elements of type T.
template <class F, class T>
struct FoldRules {
  using Lane = typename F::Lane;
  using Partial = typename F::Partial;
  folds::Settings settings;

  TADPOLE_INLINE static Partial identity() { return Partial::identity(); }
  TADPOLE_INLINE void merge(Partial& partial, const Partial& later) const { partial.merge(later, settings); }

  /// By value, since the bits of a reference would be loaded a byte at a time.
  __device__ __forceinline__ Lane laneOf(T value) const {
    using Element = std::conditional_t<folds::kIsBits<typename F::Element>, typename F::Element, EngineType<T>>;
    return folds::toLane<Lane, Element>(bitCast<folds::SignedOfSize<sizeof(T)>>(value));
  }
  template <class Lanes>
  __device__ __forceinline__ Partial partialOf(const Lanes& lanes, LongType index) const {
    return gpu::partialOf<F>(lanes, index, 1, settings);
  }
  template <class Z>
  __device__ __forceinline__ Z finish(const Partial& partial, bool companion = false) const {
    alignas(8) char result[8];
    writeResult(partial, settings, {Finish::Plain, companion, kTypeOf<Z>}, result, 0);
    Z z;
    memcpy(static_cast<void*>(&z), result, sizeof(Z));
    return z;
  }
};

}  // namespace tadpole::gpu
