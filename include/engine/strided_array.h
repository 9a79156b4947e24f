// Warp's array_sum and array_inner, as views over the engine: one pass, and on a GPU one launch.
#pragma once

#include <engine/reduce.h>

namespace tadpole {

/// `count` elements, such as vectors or matrices, of `typeLength` adjacent scalars each.
struct ElementLayout {
  DataType type;  ///< float32 or float64.
  LongType count;
  LongType typeLength;
};

/// Writes `typeLength` scalars to `out`: each component's sum over elements that lie `byteStride` apart.
SD_LIB_EXPORT void arraySum(const Context& context, const ElementLayout& layout, const void* a, LongType byteStride,
                            void* out);

/// Writes one scalar to `out`: the sum of the products of all components.
SD_LIB_EXPORT void arrayInner(const Context& context, const ElementLayout& layout, const void* a, LongType aByteStride,
                              const void* b, LongType bByteStride, void* out);

template <class T>
void arraySum(const Context& context, const T* a, T* out, LongType count, LongType byteStride, LongType typeLength) {
  arraySum(context, {kDataType<T>, count, typeLength}, a, byteStride, out);
}

template <class T>
void arrayInner(const Context& context, const T* a, const T* b, T* out, LongType count, LongType aByteStride,
                LongType bByteStride, LongType typeLength) {
  arrayInner(context, {kDataType<T>, count, typeLength}, a, aByteStride, b, bByteStride, out);
}

}  // namespace tadpole
