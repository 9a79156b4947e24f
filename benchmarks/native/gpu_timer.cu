// Captures whatever is put on a stream as a CUDA graph, and times its replays. Functions return a cudaError_t.
#include <cuda_runtime.h>

#include <memory>
#include <vector>

#define RETURN_ON_ERROR(call)                                         \
  if (const cudaError_t status = (call); status != cudaSuccess) {     \
    cudaGetLastError(); /* Or the next launch would report it too. */ \
    return status;                                                    \
  }

namespace {

template <class Handle>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

}  // namespace

extern "C" const char* bench_error_text(cudaError_t error) { return cudaGetErrorString(error); }

/// Relaxed, because a peer's allocator may still grow its pool.
extern "C" int bench_begin_capture(cudaStream_t stream) {
  RETURN_ON_ERROR(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  return cudaSuccess;
}

/// Ends the capture, counts the graph's nodes, and times `replays` replays after an untimed one.
extern "C" int bench_replay_capture(cudaStream_t stream, int replays, float* milliseconds, size_t* nodes) {
  cudaGraph_t graph = nullptr;
  RETURN_ON_ERROR(cudaStreamEndCapture(stream, &graph));
  const Owner<cudaGraph_t> graphOwner(graph, cudaGraphDestroy);
  RETURN_ON_ERROR(cudaGraphGetNodes(graph, nullptr, nodes));

  cudaGraphExec_t replay = nullptr;
  RETURN_ON_ERROR(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  const Owner<cudaGraphExec_t> replayOwner(replay, cudaGraphExecDestroy);

  std::vector<Owner<cudaEvent_t>> ends;
  for (int i = 0; i <= replays; ++i) {
    cudaEvent_t event = nullptr;
    RETURN_ON_ERROR(cudaEventCreate(&event));
    ends.emplace_back(event, cudaEventDestroy);
  }
  for (const auto& end : ends) {
    RETURN_ON_ERROR(cudaGraphLaunch(replay, stream));
    RETURN_ON_ERROR(cudaEventRecord(end.get(), stream));
  }
  RETURN_ON_ERROR(cudaStreamSynchronize(stream));
  for (int i = 0; i < replays; ++i) {
    RETURN_ON_ERROR(cudaEventElapsedTime(&milliseconds[i], ends[i].get(), ends[i + 1].get()));
  }
  return cudaSuccess;
}
