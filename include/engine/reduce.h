// The one path that every front end takes: validate, plan, pick a kernel, run.
#pragma once

#include <array/DataType.h>
#include <execution/context.h>
#include <ops/definition.h>

#include <span>
#include <string>
#include <vector>

namespace tadpole {

/// A data pointer with its shapeInfo, which is in host memory. A null shapeInfo means "absent".
template <class Pointer>
struct Operand {
  Pointer data = nullptr;
  const LongType* shapeInfo = nullptr;
};
using Input = Operand<const void*>;
using Result = Operand<void*>;

struct Request {
  OpDefinition op;
  Input x{};
  Input y{};                             ///< Pair ops only.
  std::span<const LongType> dims{};      ///< None: the whole array.
  std::span<const Number> parameters{};  ///< As `op.takes` says; any more are ignored.
  Result z{};
  /// An optional second result of the same pass, shaped as z: the extreme value for the four arg ops (its
  /// magnitude for the absolute ones), and the mean for variance and standard deviation.
  Result companion{};
  bool allPairs = false;  ///< Every TAD of x meets every TAD of y.
};

/// Runs a reduction. On a GPU it returns once the work is on the stream.
/// Throws std::invalid_argument for bad input, before anything is written; DeviceError; std::bad_alloc.
SD_LIB_EXPORT void reduce(const Context& context, const Request& request);

/// The output type that the library picks.
SD_LIB_EXPORT DataType outputType(const OpDefinition& op, DataType xType);

/// The type that the library picks for the companion. Throws std::invalid_argument if the op has none.
SD_LIB_EXPORT DataType companionType(const OpDefinition& op, DataType xType);

/// The extents of the output. Reads only the descriptors of x and y, `dims` and `allPairs`, and checks those.
/// `keepDims` leaves reduced axes in with extent 1; all-pairs ignores it.
SD_LIB_EXPORT std::vector<LongType> outputShape(const Request& request, bool keepDims);

/// The same without allocating. Returns the part of `storage` that it used.
SD_LIB_EXPORT std::span<const LongType> outputShape(const Request& request, bool keepDims,
                                                    std::span<LongType, SD_MAX_RANK> storage);

/// How `reduce` would run the request, as one line of text that starts with the memory pattern. Reads no data.
SD_LIB_EXPORT std::string explain(const Context& context, const Request& request);

}  // namespace tadpole
