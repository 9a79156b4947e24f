// From a launch's axes to addresses, and from a partial to the outputs.
#pragma once

#include <loops/cuda/early_launch.h>
#include <loops/cuda/launch.h>

#include <loops/cuda/piece.cuh>

namespace tadpole::gpu {

/// Adds the offsets of position `n` among `count` axes, the first of which moves fastest.
__device__ __forceinline__ Offsets locate(Offsets at, const DeviceAxis* axes, int count, LongType n) {
  if (count == 0) return at;
#pragma unroll 1
  for (; count > 1; --count, ++axes) at = at + axes->stride * axes->extent.take(n);
  return at + axes->stride * n;
}

/// A grid's x holds 2^31 - 1 tiles, and its z any more.
__device__ __forceinline__ LongType tileNumber() { return LongType{blockIdx.z} * gridDim.x + blockIdx.x; }

/// A block of outputs along the first kept axis.
struct Outputs {
  Offsets at;
  int count;
};

__device__ __forceinline__ Outputs outputsOf(const Launch& launch, LongType n) {
  const LongType first = (launch.keptAxes == 1 ? n : launch.axes[0].extent.take(n)) * launch.block;
  return {locate(launch.across.stride * first, launch.axes + 1, launch.keptAxes - 1, n),
          static_cast<int>(min(launch.across.extent - first, LongType{launch.block}))};
}

/// Writes the first `count` of some outputs, which lie `step` apart.
template <class Partial, int N>
__device__ __forceinline__ void writeOutputs(const Array<Partial, N>& partials, int count, const Launch& launch,
                                             const Offsets& at, const Offsets& step) {
  folds::Target target = launch.sinks[0].target;
  target.companion = false;
  writeResults(partials, count, launch.settings, target, launch.sinks[0].data, at.out, step.out);
  if constexpr (folds::kHasCompanion<Partial>) {
    target = launch.sinks[1].target;
    target.companion = true;
    if (launch.sinks[1].data != nullptr)
      writeResults(partials, count, launch.settings, target, launch.sinks[1].data, at.companion, step.companion);
  }
}

template <class Partial>
__device__ __forceinline__ void writeOutputs(const Partial& partial, const Launch& launch, const Offsets& at) {
  writeOutputs(folds::arrayOf(partial), 1, launch, at, {});
}

/// Calls `visit(std::type_identity<T>{})` with the type in memory: the fold's own, unless it converts.
template <class F, class Visit>
__device__ __forceinline__ void visitStored([[maybe_unused]] DataType type, Visit visit) {
  if constexpr (folds::kConverts<F>) {
    switch (type) {
#define TADPOLE_ROW(ID, T, NAME, BITS)                                                                            \
  case sd::ID:                                                                                                    \
    if constexpr (std::is_integral_v<T> || !std::is_integral_v<typename F::Lane>) visit(std::type_identity<T>{}); \
    break;
      TADPOLE_DATA_TYPES(TADPOLE_ROW)
#undef TADPOLE_ROW
      default: __builtin_unreachable();
    }
  } else {
    visit(std::type_identity<typename F::Element>{});
  }
}

template <class T>
__device__ __forceinline__ T loadGlobal(const char* from) {
  return __ldca(reinterpret_cast<const T*>(from));
}

/// Has the second-level cache fetch the word's whole line, whose other sectors a neighbouring warp would ask for later.
template <class Word>
__device__ __forceinline__ Word loadWithLine(const char* from) {
  Word word;
  if constexpr (sizeof(Word) == 8) {
    asm volatile("ld.global.L2::128B.u64 %0, [%1];" : "=l"(word) : "l"(from));
  } else {
    asm volatile("ld.global.L2::128B.u32 %0, [%1];" : "=r"(word) : "l"(from));
  }
  return word;
}

}  // namespace tadpole::gpu
