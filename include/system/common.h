// The integer type, limits and function qualifiers that every header shares.
#pragma once

#ifdef __CUDACC__
#define SD_HOST __host__
#define SD_DEVICE __device__
#define SD_KERNEL __global__
#define SD_INLINE __forceinline__
#else
#define SD_HOST
#define SD_DEVICE
#define SD_KERNEL
// Forced, so that no copy built for one instruction set is left for the linker to hand to another.
#define SD_INLINE inline __attribute__((always_inline))
#endif
#define SD_HOST_DEVICE SD_HOST SD_DEVICE
#define SD_LIB_EXPORT __attribute__((visibility("default")))

/// A small function that host loops and CUDA kernels both inline.
#define TADPOLE_INLINE SD_HOST_DEVICE SD_INLINE

/// Unrolls a loop of constant length, so that the arrays it indexes can live in registers.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define TADPOLE_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define TADPOLE_UNROLL
#else
#define TADPOLE_UNROLL _Pragma("GCC unroll 64")
#endif

#define SD_MAX_RANK 32
/// As the only entry of a dimension list: the whole array.
#define SD_MAX_DIMENSION 2147483647

namespace sd {
using LongType = long long;
}

namespace tadpole {

using sd::LongType;

template <class To, class From>
TADPOLE_INLINE To bitCast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

/// For a >= 0 and b > 0.
TADPOLE_INLINE constexpr LongType ceilDiv(LongType a, LongType b) {
  return a <= b ? (a != 0 ? 1 : 0) : (a - 1) / b + 1;  // Small calls are spared the division.
}
TADPOLE_INLINE constexpr LongType roundUp(LongType a, LongType multiple) { return ceilDiv(a, multiple) * multiple; }

}  // namespace tadpole
