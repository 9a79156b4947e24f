#include "support/heap.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace tadpole::test::heap {
namespace {

/// Any stronger order would hide races from ThreadSanitizer.
constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr std::align_val_t kUsual{alignof(std::max_align_t)};

std::atomic<int64_t> calls{0};
std::atomic<int64_t> live{0};
std::atomic<int64_t> peak{0};
std::atomic<int64_t> firstFailingCall{INT64_MAX};
std::atomic<uint64_t> largestBytes{UINT64_MAX};

void* tryToTake(size_t bytes, std::align_val_t alignment) noexcept {
  void* memory = nullptr;
  if (calls.fetch_add(1, kRelaxed) >= firstFailingCall.load(kRelaxed) || bytes > largestBytes.load(kRelaxed) ||
      posix_memalign(&memory, static_cast<size_t>(std::max(alignment, kUsual)), std::max<size_t>(bytes, 1)) != 0) {
    return nullptr;
  }
  const auto size = static_cast<int64_t>(malloc_usable_size(memory));
  const int64_t now = live.fetch_add(size, kRelaxed) + size;
  for (int64_t seen = peak.load(kRelaxed); seen < now && !peak.compare_exchange_weak(seen, now, kRelaxed);) continue;
  return memory;
}

void* take(size_t bytes, std::align_val_t alignment) {
  void* memory = tryToTake(bytes, alignment);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void giveBack(void* memory) noexcept {
  live.fetch_sub(static_cast<int64_t>(malloc_usable_size(memory)), kRelaxed);
  std::free(memory);
}

}  // namespace

int64_t allocations() { return calls; }

int64_t liveBytes() { return live; }

int64_t peakBytesOf(const std::function<void()>& action) {
  const int64_t before = peak = live.load();
  action();
  return peak - before;
}

Ration::Ration(int64_t count, uint64_t largest) {
  firstFailingCall = calls + count;
  largestBytes = largest;
}

Ration::~Ration() {
  firstFailingCall = INT64_MAX;
  largestBytes = UINT64_MAX;
}

}  // namespace tadpole::test::heap

// Every form, since a sanitizer's own do not call one another as the standard library's do.
namespace heap = tadpole::test::heap;
#define TADPOLE_REPLACE(NEW, DELETE)                                                                                \
  void* operator NEW(size_t bytes) { return heap::take(bytes, heap::kUsual); }                                      \
  void* operator NEW(size_t bytes, std::align_val_t alignment) { return heap::take(bytes, alignment); }             \
  void* operator NEW(size_t bytes, const std::nothrow_t&) noexcept { return heap::tryToTake(bytes, heap::kUsual); } \
  void operator DELETE(void* memory) noexcept { heap::giveBack(memory); }                                           \
  void operator DELETE(void* memory, size_t) noexcept { heap::giveBack(memory); }                                   \
  void operator DELETE(void* memory, std::align_val_t) noexcept { heap::giveBack(memory); }                         \
  void operator DELETE(void* memory, size_t, std::align_val_t) noexcept { heap::giveBack(memory); }
TADPOLE_REPLACE(new, delete)
TADPOLE_REPLACE(new[], delete[])
