// The settings that NativeOpExecutioner takes as its first argument.
#pragma once

#include <execution/cuda_types.h>

namespace sd {

class LaunchContext {
 public:
  /// The stream stays the caller's. Null is the default stream.
  explicit LaunchContext(cudaStream_t* stream = nullptr) : stream_(stream) {}

  /// The calling thread's own.
  static LaunchContext* defaultContext() {
    thread_local LaunchContext context;
    return &context;
  }

  cudaStream_t* getCudaStream() const { return stream_; }
  void setCudaStream(cudaStream_t* stream) { stream_ = stream; }

  /// Whether extremum and index ops pass over NaN, as libnd4j's do.
  bool skipsNan() const { return skipNan_; }
  void setSkipNan(bool skip) { skipNan_ = skip; }

 private:
  cudaStream_t* stream_;
  bool skipNan_ = false;
};

}  // namespace sd
