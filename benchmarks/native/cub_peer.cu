// CUB as a peer: DeviceReduce for one row, DeviceSegmentedReduce for several. There is one entry, cub_<op>_<type>,
// for each pair that the workload list needs.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

/// Mirrors `_Rows` in cub.py.
struct Rows {
  void* scratch;  ///< Null asks for scratchBytes.
  size_t scratchBytes;
  const void* x;
  void* z;  ///< 8 bytes a row and 8 more. A row's index is in the first 4 of its 8.
  int64_t count;
  int64_t length;
  cudaStream_t stream;
};

namespace {

struct RowStart {
  int64_t length;
  __host__ __device__ int64_t operator()(int64_t row) const { return row * length; }
};

auto rowStarts(const Rows& rows) {
  return thrust::make_transform_iterator(thrust::counting_iterator<int64_t>(0), RowStart{rows.length});
}

template <class T>
cudaError_t sum(Rows& r) {
  const auto* x = static_cast<const T*>(r.x);
  auto* z = static_cast<T*>(r.z);
  if (r.count == 1) return cub::DeviceReduce::Sum(r.scratch, r.scratchBytes, x, z, r.length, r.stream);
  const auto starts = rowStarts(r);
  return cub::DeviceSegmentedReduce::Sum(r.scratch, r.scratchBytes, x, z, r.count, starts, starts + 1, r.stream);
}

template <class T, bool kLargest>
cudaError_t argExtremum(Rows& r) {
  using Pair = cub::KeyValuePair<int, T>;
  static_assert(sizeof(Pair) == 8);
  const auto* x = static_cast<const T*>(r.x);
  auto* index = static_cast<int64_t*>(r.z);
  auto* value = reinterpret_cast<T*>(index + 1);
  auto* pairs = static_cast<Pair*>(r.z);
  const auto starts = rowStarts(r);
  using Whole = cub::DeviceReduce;
  using Segmented = cub::DeviceSegmentedReduce;
  if constexpr (kLargest) {
    if (r.count == 1) return Whole::ArgMax(r.scratch, r.scratchBytes, x, value, index, r.length, r.stream);
    return Segmented::ArgMax(r.scratch, r.scratchBytes, x, pairs, r.count, starts, starts + 1, r.stream);
  } else {
    if (r.count == 1) return Whole::ArgMin(r.scratch, r.scratchBytes, x, value, index, r.length, r.stream);
    return Segmented::ArgMin(r.scratch, r.scratchBytes, x, pairs, r.count, starts, starts + 1, r.stream);
  }
}

}  // namespace

extern "C" {
int cub_sum_float32(Rows* rows) { return sum<float>(*rows); }
int cub_sum_float16(Rows* rows) { return sum<__half>(*rows); }
int cub_argmax_float32(Rows* rows) { return argExtremum<float, true>(*rows); }
int cub_argmax_float16(Rows* rows) { return argExtremum<__half, true>(*rows); }
int cub_argmax_bfloat16(Rows* rows) { return argExtremum<__nv_bfloat16, true>(*rows); }
int cub_argmax_uint8(Rows* rows) { return argExtremum<uint8_t, true>(*rows); }
int cub_argmin_uint8(Rows* rows) { return argExtremum<uint8_t, false>(*rows); }
}
