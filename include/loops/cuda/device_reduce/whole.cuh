// DeviceReduce's sums and extremes. Pointers to the engine's types go to the engine. Other iterators over those types
// go through CUB with the engine's folds, and other types to CUB itself.
// Here null storage asks for the size, and storage that is given has it.
#pragma once

#include <ops/ops.h>
#include <tadpole.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <limits>
#include <loops/cuda/device_reduce/element.cuh>
#include <loops/cuda/ragged/carries.cuh>

namespace tadpole::gpu {

/// A pointer with its shapeInfo, as a vector.
class DenseVector {
 public:
  template <class T>
  DenseVector(T* data, int64_t length) : data_(const_cast<std::remove_const_t<T>*>(data)) {
    tadpole_make_shape_info(kTypeOf<std::remove_const_t<T>>, 1, &length, nullptr, shapeInfo_);
  }
  tadpole_tensor tensor() const { return {data_, shapeInfo_}; }

 private:
  void* data_;
  int64_t shapeInfo_[6] = {};
};

/// Through the C interface, so that tadpole_last_error() has the cause of a refusal.
inline cudaError_t callEngine(void* storage, size_t& bytes, const OpDefinition& op, const DenseVector& x,
                              const DenseVector& z, const DenseVector* companion, cudaStream_t stream) {
  if (storage == nullptr) {
    bytes = 1;  // An allocation of no bytes may be null, which would ask for the size again.
    return cudaSuccess;
  }
  tadpole_context context{0, 0, stream, 0};
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (stream == nullptr) context.stream = cudaStreamPerThread;  // The library was compiled with the legacy meaning.
#endif
  if (const cudaError_t status = cudaGetDevice(&context.device); status != cudaSuccess) return status;
  int32_t family = 0;
  int32_t number = 0;
  tadpole_find_op(op.name, &family, &number);
  const tadpole_tensor tensors[] = {x.tensor(), z.tensor(),
                                    companion != nullptr ? companion->tensor() : tadpole_tensor{}};
  switch (companion != nullptr
              ? tadpole_reduce_with_companion(&context, family, number, tensors, nullptr, nullptr, 0, tensors + 1,
                                              tensors + 2)
              : tadpole_reduce(&context, family, number, tensors, nullptr, nullptr, nullptr, 0, tensors + 1)) {
    case TADPOLE_OK: return cudaSuccess;
    case TADPOLE_BAD_ARGUMENT: return cudaErrorInvalidValue;
    case TADPOLE_OUT_OF_MEMORY: return cudaErrorMemoryAllocation;
    default: return cudaErrorUnknown;
  }
}

template <class Rules, class In>
struct PartialAt {
  Rules rules;
  mutable In in;
  __device__ typename Rules::Partial operator()(LongType index) const {
    return rules.partialOf(LaneList<typename Rules::Lane, 1>{{rules.laneOf(in[index])}}, index);
  }
};

template <class Rules>
struct Merged {
  Rules rules;
  __host__ __device__ typename Rules::Partial operator()(typename Rules::Partial a,
                                                         const typename Rules::Partial& b) const {
    rules.merge(a, b);
    return a;
  }
};

/// `deliver(index, partial)` gets the total.
template <class Rules, class In, class Deliver>
cudaError_t foldThroughCub(void* storage, size_t& bytes, const Rules& rules, In in, Deliver deliver, LongType count,
                           cudaStream_t stream) {
  return cub::DeviceReduce::TransformReduce(storage, bytes, thrust::counting_iterator<LongType>(0),
                                            thrust::make_tabulate_output_iterator(deliver), count, Merged<Rules>{rules},
                                            PartialAt<Rules, In>{rules, in}, Rules::identity(), stream);
}

template <class Rules, class Z, class Out>
struct DeliverValue {
  Rules rules;
  mutable Out out;
  __device__ void operator()(LongType, const typename Rules::Partial& total) const {
    *out = rules.template finish<Z>(total);
  }
};

template <class F, class T>
FoldRules<F, T> rulesFor(const OpDefinition& op, LongType count) {
  return {folds::settingsFor(op, kTypeOf<T>, count, false, nullptr, 0)};
}

template <class In, class Out>
cudaError_t sumOf(void* storage, size_t& bytes, In in, Out out, LongType count, cudaStream_t stream) {
  using T = ValueOf<In>;
  using Z = OutputValueOf<Out, T>;
  constexpr OpDefinition kOp = simdOps::Sum<void>::define();
  constexpr bool kAreNumbers = kIsNumber<T> && kIsNumber<Z>;
  constexpr bool kWidens = std::is_integral_v<T> && std::is_integral_v<Z> && sizeof(Z) == 8;
  if constexpr (kAreNumbers && std::is_pointer_v<In> && std::is_pointer_v<Out> && (std::is_same_v<T, Z> || kWidens)) {
    return callEngine(storage, bytes, kOp, {in, count}, {out, 1}, nullptr, stream);
  } else if constexpr (kAreNumbers && kIsReal<Z>) {
    const auto rules = rulesFor<RealSum<T, Z>, T>(kOp, count);
    return foldThroughCub(storage, bytes, rules, in, DeliverValue<decltype(rules), Z, Out>{rules, out}, count, stream);
  } else {
    return cub::DeviceReduce::Sum(storage, bytes, in, out, count, stream);
  }
}

template <bool kLargest, class In, class Out>
cudaError_t extremumOf(void* storage, size_t& bytes, In in, Out out, LongType count, cudaStream_t stream) {
  using T = ValueOf<In>;
  constexpr OpDefinition kOp = kLargest ? simdOps::Max<void>::define() : simdOps::Min<void>::define();
  if constexpr (kIsNumber<T> && std::is_pointer_v<In> && std::is_same_v<Out, T*>) {
    return callEngine(storage, bytes, kOp, {in, count}, {out, 1}, nullptr, stream);
  } else if constexpr (kIsNumber<T>) {
    const auto rules = rulesFor<KeyFold<folds::Extremum, false, T>, T>(kOp, count);
    return foldThroughCub(storage, bytes, rules, in, DeliverValue<decltype(rules), T, Out>{rules, out}, count, stream);
  } else if constexpr (kLargest) {
    return cub::DeviceReduce::Max(storage, bytes, in, out, count, stream);
  } else {
    return cub::DeviceReduce::Min(storage, bytes, in, out, count, stream);
  }
}

/// The two forms of an arg op's output.
template <class T, class ValueOut, class IndexOut>
struct ValueAndIndex {
  using Index = OutputValueOf<IndexOut, LongType>;
  static constexpr bool kIsInMemory = std::is_same_v<ValueOut, T*> && std::is_pointer_v<IndexOut>;
  mutable ValueOut value;
  mutable IndexOut index;

  T* valueAddress() const { return value; }
  Index* indexAddress() const { return index; }
  __device__ void set(LongType at, const T& extreme) const {
    *value = extreme;
    *index = static_cast<Index>(at);
  }
};

template <class T, class PairOut>
struct PairOutput {
  using Pair = OutputValueOf<PairOut, cub::KeyValuePair<int, T>>;
  using Index = decltype(Pair::key);
  static constexpr bool kIsInMemory = std::is_same_v<decltype(Pair::value), T> && std::is_pointer_v<PairOut>;
  mutable PairOut pair;

  T* valueAddress() const { return pair == nullptr ? nullptr : &pair->value; }
  Index* indexAddress() const { return pair == nullptr ? nullptr : &pair->key; }
  __device__ void set(LongType at, const T& extreme) const { *pair = Pair{static_cast<Index>(at), extreme}; }
};

template <class Rules, class T, class Output>
struct DeliverArg {
  Rules rules;
  Output output;
  __device__ void operator()(LongType, const typename Rules::Partial& best) const {
    output.set(rules.settings.length == 0 ? -1 : rules.template finish<LongType>(best),
               rules.template finish<T>(best, true));
  }
};

template <class Deliver, class Partial>
__global__ void deliverEmpty(Deliver deliver, Partial identity) {
  deliver(0, identity);
}

template <bool kLargest, class In, class Output>
cudaError_t argExtremumOfNumbers(void* storage, size_t& bytes, In in, const Output& output, LongType count,
                                 cudaStream_t stream) {
  using T = ValueOf<In>;
  using Index = typename Output::Index;
  constexpr OpDefinition kOp = kLargest ? simdOps::IndexMax<void>::define() : simdOps::IndexMin<void>::define();
  const auto rules = rulesFor<KeyFold<folds::ArgExtremum, true, T>, T>(kOp, count);
  const DeliverArg<decltype(rules), T, Output> deliver{rules, output};
  if constexpr (std::is_pointer_v<In> && Output::kIsInMemory &&
                (kTypeOf<Index> == sd::INT32 || kTypeOf<Index> == sd::INT64)) {
    if (count == 0 && storage != nullptr) {
      if (output.valueAddress() == nullptr || output.indexAddress() == nullptr) return cudaErrorInvalidValue;
      return launchOver(deliverEmpty<decltype(deliver), decltype(rules.identity())>, 1, 1, 1, stream, deliver,
                        rules.identity());
    }
    const DenseVector value(output.valueAddress(), 1);
    return callEngine(storage, bytes, kOp, {in, count}, {output.indexAddress(), 1}, &value, stream);
  } else {
    return foldThroughCub(storage, bytes, rules, in, deliver, count, stream);
  }
}

template <class T, class In>
struct PairAt {
  mutable In in;
  __device__ cub::KeyValuePair<LongType, T> operator()(LongType index) const { return {index, in[index]}; }
};

/// For types that only have `<`. The index -1 marks the initial value, which never wins.
template <bool kLargest>
struct BetterPair {
  template <class Pair>
  __host__ __device__ Pair operator()(const Pair& a, const Pair& b) const {
    if (a.key < 0 || b.key < 0) return a.key < 0 ? b : a;
    if (a.value < b.value || b.value < a.value) return (a.value < b.value) == kLargest ? b : a;
    return a.key < b.key ? a : b;
  }
};

template <class T, class Output>
struct DeliverPair {
  Output output;
  __device__ void operator()(LongType, const cub::KeyValuePair<LongType, T>& best) const {
    output.set(best.key, best.value);
  }
};

template <bool kLargest, class In, class Output>
cudaError_t argExtremumOf(void* storage, size_t& bytes, In in, const Output& output, LongType count,
                          cudaStream_t stream) {
  using T = ValueOf<In>;
  if (static_cast<long double>(count - 1) > std::numeric_limits<typename Output::Index>::max())
    return cudaErrorInvalidValue;
  if constexpr (kIsNumber<T>) {
    return argExtremumOfNumbers<kLargest>(storage, bytes, in, output, count, stream);
  } else {
    return cub::DeviceReduce::TransformReduce(storage, bytes, thrust::counting_iterator<LongType>(0),
                                              thrust::make_tabulate_output_iterator(DeliverPair<T, Output>{output}),
                                              count, BetterPair<kLargest>{}, PairAt<T, In>{in},
                                              cub::KeyValuePair<LongType, T>{-1, T{}}, stream);
  }
}

}  // namespace tadpole::gpu
