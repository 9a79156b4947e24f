#include <loops/cuda/device_guard.h>
#include <loops/cuda/scratch.h>

#include <atomic>
#include <list>
#include <mutex>

namespace tadpole::gpu {

struct Slab {
  int device = 0;
  char* memory = nullptr;
  cudaEvent_t idle = nullptr;
  /// Who used it last. Unlike handles, these ids are never reused.
  unsigned long long streamId = 0;
  unsigned long long captureId = 0;
  cudaStream_t capturedStream = nullptr;
  std::atomic<int> leases{0};
  std::atomic<bool> heldByGraph{false};
};

namespace {

class Pool {
 public:
  Slab& forStream(int device, cudaStream_t stream) {
    unsigned long long id = 0;
    check(cudaStreamGetId(stream, &id), "identifying a stream");
    const std::lock_guard lock(mutex_);
    Slab* slab =
        find(device, [&](const Slab& candidate) { return candidate.streamId == id + 1 && !candidate.heldByGraph; });
    if (slab == nullptr) slab = &idleOrNew(device);
    slab->streamId = id + 1;
    ++slab->leases;
    return *slab;
  }

  Slab& forCapture(int device, cudaStream_t stream, unsigned long long captureId, cudaGraph_t graph) {
    const std::lock_guard lock(mutex_);
    Slab* slab = find(device, [&](const Slab& candidate) {
      return candidate.heldByGraph && candidate.captureId == captureId && candidate.capturedStream == stream;
    });
    if (slab == nullptr) {
      slab = &idleOrNew(device);
      tieToGraph(*slab, graph);
      slab->streamId = 0;
      slab->captureId = captureId;
      slab->capturedStream = stream;
    }
    ++slab->leases;
    return *slab;
  }

 private:
  /// Never one that is leased: the kernels of two calls may interleave on one stream.
  template <class Test>
  Slab* find(int device, Test test) {
    for (Slab& slab : slabs_) {
      if (slab.device == device && slab.leases == 0 && test(slab)) return &slab;
    }
    return nullptr;
  }

  Slab& idleOrNew(int device) {
    const RelaxedCapture relaxed;
    Slab* slab = find(device, [](const Slab& candidate) {
      return !candidate.heldByGraph && cudaEventQuery(candidate.idle) == cudaSuccess;
    });
    if (slab != nullptr) return *slab;

    std::list<Slab> fresh(1);
    slab = &fresh.back();
    slab->device = device;
    slab->memory = static_cast<char*>(device::allocate(device, kSlabBytes));
    // On a stream of its own, so that this neither waits for the caller's work nor enters a graph.
    cudaStream_t side = nullptr;
    cudaError_t status = cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    if (status == cudaSuccess) status = cudaMemsetAsync(slab->memory, 0, kZeroedBytes, side);
    if (status == cudaSuccess) status = cudaStreamSynchronize(side);
    if (status == cudaSuccess) status = cudaEventCreateWithFlags(&slab->idle, cudaEventDisableTiming);
    device::destroyStream(side);
    if (status != cudaSuccess) device::release(slab->memory);
    check(status, "preparing scratch memory");
    slabs_.splice(slabs_.end(), fresh);
    return *slab;
  }

  static void tieToGraph(Slab& slab, cudaGraph_t graph) {
    cudaUserObject_t object = nullptr;
    // CUDA forbids its own calls in this destructor, so it only hands the slab back.
    const auto release = [](void* held) { static_cast<Slab*>(held)->heldByGraph = false; };
    check(cudaUserObjectCreate(&object, &slab, release, 1, cudaUserObjectNoDestructorSync), "tying scratch to a graph");
    slab.heldByGraph = true;
    const cudaError_t status = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
    if (status != cudaSuccess) cudaUserObjectRelease(object);
    check(status, "tying scratch to a graph");
  }

  std::mutex mutex_;
  std::list<Slab> slabs_;
};

/// Never destroyed: graphs may hand slabs back while the process exits.
Pool& pool() {
  static Pool& instance = *new Pool;
  return instance;
}

}  // namespace

ScratchLease::ScratchLease(int device, cudaStream_t stream) : stream_(stream) {
  // First, because asking a capturing stream for its id ends the capture.
  cudaStreamCaptureStatus status{};
  unsigned long long captureId = 0;
  cudaGraph_t graph = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, &captureId, &graph), "asking whether a stream is being captured");
  if (status == cudaStreamCaptureStatusInvalidated) check(cudaErrorStreamCaptureInvalidated, "capturing a graph");
  isCaptured_ = status == cudaStreamCaptureStatusActive;
  slab_ = isCaptured_ ? &pool().forCapture(device, stream, captureId, graph) : &pool().forStream(device, stream);
}

ScratchLease::~ScratchLease() {
  // If the event cannot be recorded, nothing would show when the slab is free, so it stays leased.
  if (isCaptured_ || cudaEventRecord(slab_->idle, stream_) == cudaSuccess) --slab_->leases;
}

char* ScratchLease::memory() const { return slab_->memory; }

}  // namespace tadpole::gpu
