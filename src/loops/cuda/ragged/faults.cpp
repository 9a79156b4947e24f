// Where kernels report bad offsets, ids and keys: in pinned memory, so that a good call costs no copy.
#include <helpers/refuse.h>
#include <loops/cuda/device_guard.h>
#include <loops/cuda/ragged/steps.h>

#include <atomic>
#include <map>
#include <mutex>
#include <optional>
#include <thread>

namespace tadpole::gpu {

namespace {

/// Unlike its handle, a stream's id is never reused. Asking for it would end a capture.
std::optional<unsigned long long> idUnlessCaptured(cudaStream_t stream) {
  if (isCapturing(stream)) return {};
  unsigned long long id = 0;
  check(cudaStreamGetId(stream, &id), "identifying a stream");
  return id;
}

/// Never freed, since a graph may report long after its stream is gone. The caller holds the lock.
Faults* newFaults() {
  constexpr int kInPage = 4096 / sizeof(Faults);
  static Faults* page = nullptr;
  static int unused = 0;
  if (unused == 0) {
    const RelaxedCapture relaxed;
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, kInPage * sizeof(Faults), cudaHostAllocPortable | cudaHostAllocMapped),
          "allocating pinned memory");
    page = static_cast<Faults*>(memory);
    unused = kInPage;
  }
  return &(page[--unused] = {});
}

}  // namespace

Faults* faultsOf(int device, cudaStream_t stream) {
  struct Entry {
    Faults* faults = nullptr;
    std::optional<unsigned long long> streamId;
  };
  // Handles and thread ids are reused, which bounds the map.
  static auto& known = *new std::map<std::tuple<int, cudaStream_t, std::thread::id>, Entry>;
  static std::mutex mutex;

  const auto id = idUnlessCaptured(stream);
  const std::lock_guard lock(mutex);
  Entry& entry =
      known[{device, stream, stream == cudaStreamPerThread ? std::this_thread::get_id() : std::thread::id()}];
  if (entry.faults == nullptr) entry.faults = newFaults();
  if (id && entry.streamId && id != entry.streamId) *entry.faults = {};  // Those of a stream that is gone.
  entry.streamId = id;
  return entry.faults;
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
