// The GPU driver of ragged calls.
#include <loops/cuda/device_guard.h>
#include <loops/cuda/ragged/steps.h>
#include <loops/cuda/scratch.h>

#include <map>
#include <memory>
#include <mutex>

namespace tadpole::gpu {

namespace {

/// For scratch that outgrows a slab. Unlike the device's default pool it keeps its memory, so a warm call takes none
/// from the system.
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

void run(RaggedJob& job, const Context& context) {
  const DeviceGuard guard(context.device);
  auto* stream = static_cast<cudaStream_t>(context.stream);
  Faults* faults = faultsOf(context.device, stream);
  const auto runIn = [&](void* memory) {
    Carver carver(memory);
    foldSegments(carver, job, findBounds(carver, job, faults, stream), stream);
    return carver.bytes();
  };
  const size_t bytes = runIn(nullptr);
  if (bytes <= kSlabBytes - kZeroedBytes) {
    const ScratchLease lease(context.device, stream);
    runIn(lease.memory() + kZeroedBytes);
    return;
  }
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, poolOf(context.device), stream), "allocating scratch memory");
  const auto release = [&](void* held) { cudaFreeAsync(held, stream); };
  const std::unique_ptr<void, decltype(release)> owner(memory, release);
  runIn(memory);
}

}  // namespace tadpole::gpu
