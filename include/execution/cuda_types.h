// Names the CUDA types in libnd4j's signatures, so that the headers need no CUDA installation.
#pragma once

#include <type_traits>

struct dim3;
struct CUstream_st;
using cudaStream_t = CUstream_st*;

namespace tadpole {

/// Exactly `dim3`. Depending on X lets a member take it by value while it is incomplete: only callers need CUDA's.
template <class X>
using Dim3 = std::enable_if_t<!std::is_void_v<X>, dim3>;

}  // namespace tadpole
