// Checks of single operands, which every kind of request shares.
#pragma once

#include <helpers/refuse.h>
#include <loops/job.h>

namespace tadpole {

SD_INLINE void checkOutputType(const OpDefinition& op, DataType xType, const View& z, LongType length) {
  const bool isWide = z.type == sd::INT64 || z.type == sd::UINT64;
  const auto require = [&](bool holds, const char* expected) {
    if (!holds) refuse(z.name, " has the type ", z.type, "; expected ", expected, " for ", op.name, " of ", xType);
  };
  if (op.output == Output::Index) {
    require(z.type == sd::INT64 || z.type == sd::INT32, "int64 or int32");
    if (z.type == sd::INT32 && length - 1 > INT32_MAX) {
      refuse(z.name, " has the type int32; expected int64 for indices into TADs of ", length, " elements");
    }
  } else if (op.output == Output::Count) {
    require(isWide, "int64 or uint64");
  } else if (op.output == Output::Bool) {
    require(z.type == sd::BOOL, "bool");
  } else if (op.output == Output::Real || isFloating(xType)) {
    require(isFloating(z.type), "a float type");
  } else {
    require(isWide || z.type == xType, "x's type, int64 or uint64");
  }
}

SD_INLINE void checkParameters(const OpDefinition& op, std::span<const Number> parameters) {
  if (op.takes == Takes::Power && parameters.empty()) refuse("params is missing; expected [p] for ", op.name);
  if (op.takes != Takes::Condition) return;
  if (parameters.size() < 3) {
    refuse("params has ", parameters.size(), " values; expected [compare, eps, mode] for ", op.name);
  }
  const double mode = parameters[2].real;
  if (!(mode >= 0 && mode <= static_cast<int>(Match::NotFinite)) || mode != static_cast<int>(mode)) {
    refuse("params has the match mode ", mode, "; expected a whole number from 0 to 15");
  }
}

SD_INLINE void checkPointer(const Context& context, const View& view, const void* data) {
  view.checkData(data);
  if (context.device != kHost && view.length != 0) gpu::checkReachable(context.device, view.name, data);
}

SD_INLINE Source sourceOf(const View& view, const void* data) {
  const auto* bytes = static_cast<const char*>(data);
  return bytes == nullptr ? Source{} : Source{bytes, bytes + view.firstByte, bytes + view.endByte};
}

}  // namespace tadpole
