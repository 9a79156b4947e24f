// Which of the folds that ops/recipe.h visits a ragged op can have, so that no kernel is compiled for the others; and
// which of them are sums.
#pragma once

#include <ops/recipe.h>

namespace tadpole {

template <class F>
inline constexpr bool kIsRagged = true;
template <template <class, int, class> class F, int kBytes, class Lane>
inline constexpr bool kIsRagged<F<folds::MagnitudeKey, kBytes, Lane>> = false;
template <class T>
inline constexpr bool kIsRagged<folds::SumAbs<T>> = false;
template <class F>
inline constexpr bool kIsRagged<folds::Converting<F>> = kIsRagged<F>;

template <class F>
inline constexpr bool kIsSum = false;
template <class T>
inline constexpr bool kIsSum<folds::Sum<T>> = true;
template <class F>
inline constexpr bool kIsSum<folds::Converting<F>> = kIsSum<F>;

}  // namespace tadpole
