// DeviceReduce::ReduceByKey. CUB groups a run's values as its tiles happen to finish, which only integers survive.
#pragma once

#include <thrust/functional.h>

#include <cub/device/device_reduce.cuh>
#include <functional>
#include <loops/cuda/device_reduce/element.cuh>
#include <loops/cuda/ragged/by_key.cuh>

namespace tadpole::gpu {

/// The caller's operator, which has no identity: a partial says whether it has a value yet.
template <class T, class Op, class Out>
struct OperatorRules {
  using Lane = T;
  struct Partial {
    T value;
    bool isSet;
  };
  Op op;
  Out out;

  __device__ __forceinline__ static Partial identity() { return {T{}, false}; }
  __device__ __forceinline__ T laneOf(const T& value) const { return value; }
  __device__ __forceinline__ void merge(Partial& partial, const Partial& later) const {
    if (later.isSet) partial = {partial.isSet ? static_cast<T>(Op(op)(partial.value, later.value)) : later.value, true};
  }
  template <class Lanes>
  __device__ __forceinline__ Partial partialOf(const Lanes& lanes, LongType /*index*/) const {
    Partial partial = identity();
    lanes.each([&](const T& value, const T&, int) { merge(partial, {value, true}); });
    return partial;
  }
  __device__ __forceinline__ void write(const Partial& partial, LongType run, LongType /*column*/) const {
    *(out + run) = partial.value;
  }
};

template <class T, class Out>
struct RunSumRules : FoldRules<RealSum<T, T>, T> {
  Out out;

  __device__ __forceinline__ void write(const typename RunSumRules::Partial& partial, LongType run,
                                        LongType /*column*/) const {
    using Z = OutputValueOf<Out, T>;
    *(out + run) = this->template finish<std::conditional_t<kIsReal<Z>, Z, T>>(partial);
  }
};

template <class Op, class T, template <class> class... Plus>
inline constexpr bool kIsAnyOf = ((std::is_same_v<Op, Plus<void>> || std::is_same_v<Op, Plus<T>>) || ...);

template <class KeysIn, class KeysOut, class ValuesIn, class ValuesOut, class CountOut, class Op, class Count>
cudaError_t reduceByKey(void* storage, size_t& bytes, KeysIn keys, KeysOut uniqueKeys, ValuesIn values, ValuesOut out,
                        CountOut runCount, Op op, Count count, cudaStream_t stream) {
  using T = ValueOf<ValuesIn>;
  using Accumulator = std::decay_t<cuda::std::invoke_result_t<Op, T, T>>;
  const KeyedArrays<KeysIn, KeysOut, ValuesIn, CountOut> arrays{keys, uniqueKeys, values, runCount,
                                                                static_cast<LongType>(count)};
  if constexpr (std::is_integral_v<Accumulator>) {
    return cub::DeviceReduce::ReduceByKey(storage, bytes, keys, uniqueKeys, values, out, runCount, op, count, stream);
  } else if constexpr (kIsReal<T> && kIsAnyOf<Op, T, cuda::std::plus, std::plus, thrust::plus>) {
    return reduceRuns(storage, bytes, RunSumRules<T, ValuesOut>{{}, out}, arrays, stream);
  } else {
    return reduceRuns(storage, bytes, OperatorRules<Accumulator, Op, ValuesOut>{op, out}, arrays, stream);
  }
}

}  // namespace tadpole::gpu
