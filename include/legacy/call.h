// Turns the positional arguments of libnd4j's entry points into one named, checked call of the engine.
#pragma once

#include <array/DataType.h>
#include <engine/reduce.h>
#include <execution/cuda_types.h>
#include <ops/definition.h>

#include <array>
#include <optional>

namespace tadpole::legacy {

/// A dimension list. A length-1 z means the whole array whatever the list says.
struct Dimensions {
  const LongType* axes = nullptr;
  LongType count = 0;
};

/// A TadPack's buffers. They stand in for a missing dimension list, and otherwise must agree with it.
struct Tads {
  const LongType* shapeInfo = nullptr;
  const LongType* offsets = nullptr;
};

/// TAD numbers, half open.
struct Range {
  LongType start;
  LongType stop;
};

struct Call {
  OpDefinition op;
  Input x{};
  /// Read as X for a condition, and as Z for NormP's p (slot 0) and EqualsWithEps's eps (slot 2).
  const void* extraParams = nullptr;
  Input y{};
  Result z{};
  Dimensions dims{};
  /// `dims` lists every axis of x, the kept ones first and in z's order. A count of 0 stands for x's rank.
  bool isPermutation = false;
  Tads xTads{};
  Tads yTads{};
  std::optional<Range> range{};  ///< Only these outputs are written; for all pairs, these rows.
  bool allPairs = false;
  bool biasCorrected = true;
  bool skipNan = false;
};

/// What a class's template arguments promise of the descriptors. INHERIT promises nothing.
struct Types {
  DataType x = sd::INHERIT;
  DataType z = sd::INHERIT;
};
template <class X, class Z>
inline constexpr Types kTypes{kDataType<X>, kDataType<Z>};

SD_LIB_EXPORT void runOnHost(Types types, const Call& call);

/// Runs on the GPU that holds x. Descriptors, lists and extraParams in device memory are first copied back, which
/// waits for the stream; nothing else does.
SD_LIB_EXPORT void runOnDevice(Types types, const cudaStream_t* stream, const Call& call);

/// The descriptor of `length` elements that lie `stride` apart.
SD_LIB_EXPORT std::array<LongType, 6> vectorShapeInfo(DataType type, LongType length, LongType stride);

/// Runs a call that has no z on the host, and returns the one result.
template <class X, class Z>
Z returnFromHost(Call call) {
  static const auto kShapeInfo = vectorShapeInfo(kDataType<Z>, 1, 1);
  Z result{};
  call.z = {&result, kShapeInfo.data()};
  runOnHost(kTypes<X, Z>, call);
  return result;
}

/// Of two copies of a descriptor, the one that costs least to read.
inline const LongType* preferHost(const LongType* onHost, const LongType* onDevice) {
  return onHost != nullptr ? onHost : onDevice;
}

/// For DISPATCH_BY_OPNUM, where a member has no template form to dispatch to.
template <class OpType>
constexpr OpDefinition definitionOf() {
  return OpType::define();
}

}  // namespace tadpole::legacy
