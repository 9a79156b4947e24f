// What every C entry point does: turn its arguments into the engine's, and exceptions into codes.
#pragma once

#include <engine/reduce.h>
#include <execution/device.h>
#include <helpers/refuse.h>
#include <tadpole.h>

namespace tadpole::c {

/// Keeps the message of the exception in flight for `tadpole_last_error`, and returns its code.
int32_t recordError() noexcept;

template <class Body>
int32_t guarded(Body body) noexcept {
  try {
    body();
    return TADPOLE_OK;
  } catch (...) {
    return recordError();
  }
}

inline const LongType* wordsOf(const int64_t* words) { return reinterpret_cast<const LongType*>(words); }

inline Context contextOf(const tadpole_context* context) {
  if (context == nullptr) return {};
  return {context->device, context->threads, context->stream, context->skip_nan != 0};
}

template <class T>
T& required(const char* name, T* pointer) {
  if (pointer == nullptr) refuse(name, " is null");
  return *pointer;
}

inline Input inputOf(const tadpole_tensor& tensor) { return {tensor.data, wordsOf(tensor.shape_info)}; }
inline Result resultOf(const tadpole_tensor& tensor) { return {tensor.data, wordsOf(tensor.shape_info)}; }

/// Reads as many as any op takes, and returns the part of `storage` that it used.
std::span<const Number> readParameters(const tadpole_tensor& params, std::span<Number, 3> storage);

inline std::span<const LongType> listOf(const char* name, const int64_t* values, int64_t count) {
  if (count < 0) refuse("dim_count is ", count, "; expected 0 or more");
  if (count > 0 && values == nullptr) refuse(name, " is null; expected ", count, " values");
  return {wordsOf(values), static_cast<size_t>(count)};
}

}  // namespace tadpole::c
