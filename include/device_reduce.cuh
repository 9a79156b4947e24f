// Device-wide reductions under CUB's and muda's signatures. See docs/device-reduce.md.
//
//   DeviceReduce::Max(storage, bytes, in, out, count, stream);       // null storage asks for the size
//   DeviceReduce(stream).Max(in, out, count).Sum(in, total, count);  // keeps its own scratch
#pragma once

#include <helpers/DebugHelper.h>

#include <concepts>
#include <loops/cuda/device_reduce/keyed.cuh>
#include <loops/cuda/device_reduce/whole.cuh>
#include <utility>

namespace tadpole {

template <class Key, class Value>
using KeyValuePair = cub::KeyValuePair<Key, Value>;

/// Each call returns once its work is on the stream, or with `debugSynchronous` once it is done. Storage that is too
/// small, and a negative count, give cudaErrorInvalidValue with nothing written.
struct DeviceReduce {
  /// `op` is associative and commutative.
  template <class In, class Out, std::integral Count, class Op, class T>
  static cudaError_t Reduce(void* storage, size_t& bytes, In in, Out out, Count count, Op op, T initial,
                            cudaStream_t stream = nullptr, bool debugSynchronous = false) {
    return twoPhase(storage, bytes, count, stream, debugSynchronous, [&](void* memory, size_t& size) {
      return cub::DeviceReduce::Reduce(memory, size, in, out, count, op, initial, stream);
    });
  }

  template <class In, class Out>
  static cudaError_t Sum(void* storage, size_t& bytes, In in, Out out, LongType count, cudaStream_t stream = nullptr,
                         bool debugSynchronous = false) {
    return twoPhase(storage, bytes, count, stream, debugSynchronous,
                    [&](void* memory, size_t& size) { return gpu::sumOf(memory, size, in, out, count, stream); });
  }

  template <class In, class Out>
  static cudaError_t Min(void* storage, size_t& bytes, In in, Out out, LongType count, cudaStream_t stream = nullptr,
                         bool debugSynchronous = false) {
    return twoPhase(storage, bytes, count, stream, debugSynchronous, [&](void* memory, size_t& size) {
      return gpu::extremumOf<false>(memory, size, in, out, count, stream);
    });
  }

  template <class In, class Out>
  static cudaError_t Max(void* storage, size_t& bytes, In in, Out out, LongType count, cudaStream_t stream = nullptr,
                         bool debugSynchronous = false) {
    return twoPhase(storage, bytes, count, stream, debugSynchronous, [&](void* memory, size_t& size) {
      return gpu::extremumOf<true>(memory, size, in, out, count, stream);
    });
  }

  /// Writes a KeyValuePair of the index and the value.
  template <class In, class PairOut>
  static cudaError_t ArgMin(void* storage, size_t& bytes, In in, PairOut pair, LongType count,
                            cudaStream_t stream = nullptr, bool debugSynchronous = false) {
    return arg<false>(storage, bytes, in, gpu::PairOutput<gpu::ValueOf<In>, PairOut>{pair}, count, stream,
                      debugSynchronous);
  }

  template <class In, class PairOut>
  static cudaError_t ArgMax(void* storage, size_t& bytes, In in, PairOut pair, LongType count,
                            cudaStream_t stream = nullptr, bool debugSynchronous = false) {
    return arg<true>(storage, bytes, in, gpu::PairOutput<gpu::ValueOf<In>, PairOut>{pair}, count, stream,
                     debugSynchronous);
  }

  template <class In, class ValueOut, class IndexOut, class = gpu::ValueOf<IndexOut>>
  static cudaError_t ArgMin(void* storage, size_t& bytes, In in, ValueOut value, IndexOut index, LongType count,
                            cudaStream_t stream = nullptr, bool debugSynchronous = false) {
    const gpu::ValueAndIndex<gpu::ValueOf<In>, ValueOut, IndexOut> output{value, index};
    return arg<false>(storage, bytes, in, output, count, stream, debugSynchronous);
  }

  template <class In, class ValueOut, class IndexOut, class = gpu::ValueOf<IndexOut>>
  static cudaError_t ArgMax(void* storage, size_t& bytes, In in, ValueOut value, IndexOut index, LongType count,
                            cudaStream_t stream = nullptr, bool debugSynchronous = false) {
    const gpu::ValueAndIndex<gpu::ValueOf<In>, ValueOut, IndexOut> output{value, index};
    return arg<true>(storage, bytes, in, output, count, stream, debugSynchronous);
  }

  /// Reduces each run of equal keys. `op` is associative.
  template <class KeysIn, class KeysOut, class ValuesIn, class ValuesOut, class CountOut, class Op, std::integral Count>
  static cudaError_t ReduceByKey(void* storage, size_t& bytes, KeysIn keys, KeysOut uniqueKeys, ValuesIn values,
                                 ValuesOut out, CountOut runCount, Op op, Count count, cudaStream_t stream = nullptr,
                                 bool debugSynchronous = false) {
    return twoPhase(storage, bytes, count, stream, debugSynchronous, [&](void* memory, size_t& size) {
      return gpu::reduceByKey(memory, size, keys, uniqueKeys, values, out, runCount, op, count, stream);
    });
  }

 private:
  template <class Call>
  static cudaError_t twoPhase(void* storage, size_t& bytes, LongType count, cudaStream_t stream, bool waits,
                              Call call) {
    if (count < 0) return cudaErrorInvalidValue;
    if (storage == nullptr) return call(nullptr, bytes);
    size_t needed = 0;
    cudaError_t status = call(nullptr, needed);
    if (status == cudaSuccess) status = bytes < needed ? cudaErrorInvalidValue : call(storage, needed);
    return status == cudaSuccess && waits ? cudaStreamSynchronize(stream) : status;
  }

  template <bool kLargest, class In, class Output>
  static cudaError_t arg(void* storage, size_t& bytes, In in, const Output& output, LongType count, cudaStream_t stream,
                         bool waits) {
    return twoPhase(storage, bytes, count, stream, waits, [&](void* memory, size_t& size) {
      return gpu::argExtremumOf<kLargest>(memory, size, in, output, count, stream);
    });
  }
};

/// DeviceReduce's calls on one stream, which must outlive it. Each takes the static form's arguments up to the stream,
/// with or without the first two, and throws DeviceError or OutOfDeviceMemory where that returns an error.
class StreamReduce {
 public:
  explicit StreamReduce(cudaStream_t stream = nullptr) : stream_(stream) {}
  StreamReduce(const StreamReduce&) = delete;
  StreamReduce& operator=(const StreamReduce&) = delete;
  ~StreamReduce() { release(); }

  cudaStream_t stream() const { return stream_; }

  StreamReduce& wait() { return checked(cudaStreamSynchronize(stream_), "waiting for a stream"); }

#define TADPOLE_ON_STREAM(NAME)                                                                        \
  template <class... Arguments>                                                                        \
  StreamReduce& NAME(void* storage, size_t& bytes, Arguments... arguments) {                           \
    return checked(DeviceReduce::NAME(storage, bytes, arguments..., stream_), "running " #NAME);       \
  }                                                                                                    \
  template <class In, class Out, class... More, class = gpu::ValueOf<Out>>                             \
  StreamReduce& NAME(In in, Out out, More... more) {                                                   \
    return withScratch([&](void* storage, size_t& bytes) { NAME(storage, bytes, in, out, more...); }); \
  }
  TADPOLE_ON_STREAM(Reduce)
  TADPOLE_ON_STREAM(Sum)
  TADPOLE_ON_STREAM(Min)
  TADPOLE_ON_STREAM(Max)
  TADPOLE_ON_STREAM(ArgMin)
  TADPOLE_ON_STREAM(ArgMax)
  TADPOLE_ON_STREAM(ReduceByKey)
#undef TADPOLE_ON_STREAM

 private:
  StreamReduce& checked(cudaError_t status, const char* action) {
    sd::DebugHelper::check(status, action);
    return *this;
  }

  template <class Call>
  StreamReduce& withScratch(Call call) {
    cudaStreamCaptureStatus capture{};
    checked(cudaStreamIsCapturing(stream_, &capture), "asking whether a stream is being captured");
    // A graph may outlive this object, so it allocates and frees scratch of its own.
    StreamReduce inGraph(stream_);
    StreamReduce& owner = capture == cudaStreamCaptureStatusNone ? *this : inGraph;
    size_t bytes = 0;
    call(nullptr, bytes);
    call(owner.reserve(bytes), bytes);
    return *this;
  }

  void* reserve(size_t bytes) {
    if (bytes <= capacity_) return scratch_;
    release();
    checked(cudaMallocAsync(&scratch_, bytes, stream_), "allocating scratch");
    capacity_ = bytes;
    return scratch_;
  }

  void release() {
    if (std::exchange(capacity_, 0) != 0) cudaFreeAsync(scratch_, stream_);
  }

  cudaStream_t stream_;
  void* scratch_ = nullptr;
  size_t capacity_ = 0;
};

// A function, and not a constructor: on an object of the class above, a call with explicit storage would pick the
// static member and run on the default stream. `DeviceReduce::` still names the class.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
inline StreamReduce DeviceReduce(cudaStream_t stream = nullptr) { return StreamReduce(stream); }
#pragma GCC diagnostic pop

}  // namespace tadpole
