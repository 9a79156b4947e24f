// NDArrays as the engine's operands.
#pragma once

#include <array/NDArray.h>
#include <engine/reduce.h>
#include <helpers/refuse.h>

namespace sd {

inline std::string placeOf(const NDArray& array) {
  return array.device() == kHost ? "the host" : "GPU " + std::to_string(array.device());
}

/// Refuses an array that is not where x is.
template <class Pointer>
tadpole::Operand<Pointer> operandOf(const NDArray& array, const char* name, const NDArray& x) {
  if (array.device() != x.device()) {
    tadpole::refuse(name, " is on ", placeOf(array), ", but x is on ", placeOf(x), "; move one with to()");
  }
  return {array.device() == kHost ? array.buffer() : array.specialBuffer(), array.shapeInfo()};
}

/// An output that the caller gave, with the type that the options ask for.
inline const NDArray& checkedOutput(const NDArray& given, const char* name, DataType type, const NDArray& x) {
  operandOf<void*>(given, name, x);
  if (given.isReadOnly()) tadpole::refuse(name, " is read-only");
  if (type != INHERIT && type != given.dataType()) {
    tadpole::refuse(name, " has type ", given.dataType(), ", but the options ask for ", type);
  }
  return given;
}

}  // namespace sd
