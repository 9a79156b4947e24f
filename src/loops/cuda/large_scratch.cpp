#include <loops/cuda/device_guard.h>
#include <loops/cuda/large_scratch.h>

#include <map>
#include <mutex>

namespace tadpole::gpu {

namespace {

cudaMemPool_t poolOf(int device) {
  static auto& pools = *new std::map<int, cudaMemPool_t>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  cudaMemPool_t& pool = pools[device];
  if (pool != nullptr) return pool;
  const RelaxedCapture relaxed;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  check(cudaMemPoolCreate(&pool, &properties), "creating a memory pool");
  uint64_t kept = UINT64_MAX;
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept), "creating a memory pool");
  return pool;
}

}  // namespace

LargeScratch::LargeScratch(int device, cudaStream_t stream, size_t bytes) : stream_(stream) {
  check(cudaMallocFromPoolAsync(&memory_, bytes, poolOf(device), stream), "allocating scratch memory");
}

LargeScratch::~LargeScratch() { cudaFreeAsync(memory_, stream_); }

}  // namespace tadpole::gpu
