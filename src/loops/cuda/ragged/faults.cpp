// Where kernels report bad offsets, ids and keys: in pinned memory, so that a good call costs no copy.
#include <helpers/refuse.h>
#include <loops/cuda/device_guard.h>
#include <loops/cuda/ragged/steps.h>

#include <atomic>
#include <map>
#include <mutex>

namespace tadpole::gpu {

Faults* faultsOf(int device, cudaStream_t stream) {
  constexpr int kInPage = 4096 / sizeof(Faults);
  // Never freed, since a graph may report long after its stream is gone. CUDA reuses handles, which bounds the map.
  static auto& known = *new std::map<std::pair<int, cudaStream_t>, Faults*>;
  static std::mutex mutex;
  static Faults* page = nullptr;
  static int unused = 0;

  const std::lock_guard lock(mutex);
  Faults*& faults = known[{device, stream}];
  if (faults != nullptr) return faults;
  if (unused == 0) {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, kInPage * sizeof(Faults), cudaHostAllocPortable | cudaHostAllocMapped),
          "allocating pinned memory");
    page = static_cast<Faults*>(memory);
    unused = kInPage;
  }
  faults = &page[--unused];
  *faults = {};
  return faults;
}

void checkSegments(const Context& context) {
  device::synchronize(context.device, context.stream);
  const DeviceGuard guard(context.device);
  Faults& faults = *faultsOf(context.device, static_cast<cudaStream_t>(context.stream));
  std::string causes;
  const auto collect = [&](int& fault, const char* cause) {
    if (std::atomic_ref(fault).exchange(0) != 0) causes.append(causes.empty() ? "" : "; and ").append(cause);
  };
  collect(faults.badOffsets, "bad offsets; expected offsets from 0 to the number of x's rows that never decrease");
  collect(faults.idOutOfRange, "ids out of range; expected each to be a row of z");
  collect(faults.idsOutOfOrder, "sorted ids out of order; expected ids that never decrease");
  collect(faults.tooManyRuns, "more runs of keys than z has rows; expected a row for each run");
  if (!causes.empty()) refuse("a ragged call on this stream had ", causes);
}

}  // namespace tadpole::gpu
