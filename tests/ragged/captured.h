// A stream for tests of graph capture.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <functional>

#include "support/gpu.h"

namespace tadpole::test {

class OnOwnStream : public testing::Test {
 protected:
  void SetUp() override {
    needGpu();
    if (IsSkipped() || HasFailure()) return;
    ASSERT_EQ(cudaStreamCreate(&stream_), cudaSuccess);
  }
  void TearDown() override {
    if (stream_ != nullptr) cudaStreamDestroy(stream_);
  }

  /// Captures `work` in the strictest mode, then twice calls `reset`, replays it and calls `verify`.
  void replayTwice(const std::function<void()>& work, const std::function<void()>& reset,
                   const std::function<void()>& verify) const {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal), cudaSuccess);
    work();
    ASSERT_EQ(cudaStreamEndCapture(stream_, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph, 0), cudaSuccess);
    for (int i = 0; i < 2; ++i) {
      reset();
      ASSERT_EQ(cudaGraphLaunch(executable, stream_), cudaSuccess);
      ASSERT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
      verify();
    }
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
  }

  cudaStream_t stream_ = nullptr;
};

}  // namespace tadpole::test
