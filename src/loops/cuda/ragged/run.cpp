// The GPU driver of ragged calls.
#include <loops/cuda/device_guard.h>
#include <loops/cuda/large_scratch.h>
#include <loops/cuda/ragged/steps.h>
#include <loops/cuda/scratch.h>

namespace tadpole::gpu {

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
  } else {
    runIn(LargeScratch(context.device, stream, bytes).memory());
  }
}

}  // namespace tadpole::gpu
