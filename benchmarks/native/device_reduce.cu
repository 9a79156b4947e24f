// tadpole::DeviceReduce and CUB on the same float32 calls, and CUB's segmented sum.
#include <cub/device/device_segmented_reduce.cuh>
#include <device_reduce.cuh>

/// Mirrors `_Arguments` in ragged.py.
struct DeviceArguments {
  void* scratch;  ///< Null asks for scratchBytes.
  size_t scratchBytes;
  const float* x;
  const void* list;  ///< int32 keys or int64 offsets.
  float* z;
  void* indices;  ///< An int64 index, or int32 unique keys.
  int* runs;
  int count;  ///< Of elements, or of segments. CUB is at its fastest with 32 bits.
  cudaStream_t stream;
};

#define DEFINE_CALLS(NAME, API)                                                                                \
  int NAME##_whole_sum(DeviceArguments* a) {                                                                   \
    return API::Sum(a->scratch, a->scratchBytes, a->x, a->z, a->count, a->stream);                             \
  }                                                                                                            \
  int NAME##_whole_max(DeviceArguments* a) {                                                                   \
    return API::Max(a->scratch, a->scratchBytes, a->x, a->z, a->count, a->stream);                             \
  }                                                                                                            \
  int NAME##_whole_argmax(DeviceArguments* a) {                                                                \
    return API::ArgMax(a->scratch, a->scratchBytes, a->x, a->z, static_cast<int64_t*>(a->indices), a->count,   \
                       a->stream);                                                                             \
  }                                                                                                            \
  int NAME##_by_key(DeviceArguments* a) {                                                                      \
    return API::ReduceByKey(a->scratch, a->scratchBytes, static_cast<const int*>(a->list),                     \
                            static_cast<int*>(a->indices), a->x, a->z, a->runs, cuda::std::plus<>{}, a->count, \
                            a->stream);                                                                        \
  }

extern "C" {
DEFINE_CALLS(cub, cub::DeviceReduce)
DEFINE_CALLS(tadpole, tadpole::DeviceReduce)

int cub_segments(DeviceArguments* a) {
  const auto* offsets = static_cast<const int64_t*>(a->list);
  return cub::DeviceSegmentedReduce::Sum(a->scratch, a->scratchBytes, a->x, a->z, a->count, offsets, offsets + 1,
                                         a->stream);
}
}
