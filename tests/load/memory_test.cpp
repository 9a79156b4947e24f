// Running out of memory is an error that the next call does not feel, and distinct shapes leave nothing behind.
#include <sys/resource.h>
#include <tadpole.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "load/work.h"
#include "support/heap.h"

namespace tadpole::test {
namespace {

/// No machine has the memory for so many elements.
constexpr LongType kCountless = LongType{1} << 46;

struct Footprint {
  int64_t mapped = 0;
  int64_t resident = 0;
};

Footprint footprint() {
  Footprint pages;
  std::ifstream("/proc/self/statm") >> pages.mapped >> pages.resident;
  return {pages.mapped * getpagesize(), pages.resident * getpagesize()};
}

/// From a new thread, which has no workspace yet. The same thread then repeats the job.
bool succeedsWith(int64_t allocations, const Job& job) {
  bool succeeds = true;
  std::jthread([&] {
    try {
      const heap::Ration ration(allocations);
      job.start();
    } catch (const std::bad_alloc&) {
      succeeds = false;
    }
    EXPECT_TRUE(job.repeatsItsAnswer()) << job.name() << ", after " << allocations << " allocations";
  }).join();
  return succeeds;
}

TADPOLE_ON_EACH_SIDE(OutOfMemory);

TEST_P(OutOfMemory, AtAnyHostAllocationIsAnErrorAndTheNextCallWorks) {
  const std::vector<Work> works = everyKindOfWork(GetParam());
  for (const Job& job : jobsOf(works)) {
    int64_t allocations = 0;
    while (!succeedsWith(allocations, job)) allocations += 1 + allocations / 32;
    EXPECT_TRUE(allocations > 0 || onGpu()) << job.name() << " never ran out";
  }
}

TEST_P(OutOfMemory, ForAnArrayIsAnErrorAndTheNextCallWorks) {
  const NDArray x = filled({1}, 2);
  EXPECT_THROW(x.broadcastTo({kCountless, 3}).sum({1}), std::bad_alloc);
  EXPECT_EQ(x.broadcastTo({3}).sum().item<float>(), 6);
}

TEST_P(OutOfMemory, ForScratchIsAnErrorCodeAndTheNextCallWorks) {
  // Rows without columns take no memory, but sorted ids need an offset for each segment.
  const auto sumInto = [&](LongType segments) {
    const NDArray x = filled({1, 0}, 0);
    const NDArray ids = filled({1}, 0, sd::INT64);
    const NDArray sums = filled({segments, 0}, 0);
    const auto tensorOf = [](const NDArray& array) {
      return tadpole_tensor{dataOf(array), reinterpret_cast<const int64_t*>(array.shapeInfo())};
    };
    const tadpole_tensor tensors[] = {tensorOf(x), tensorOf(ids), tensorOf(sums)};
    const tadpole_context context{GetParam(), 0, nullptr, 0};
    const int32_t status =
        tadpole_reduce_by_ids(&context, TADPOLE_REDUCE_SAME, 0, tensors, tensors + 1, 1, tensors + 2);
    return status != TADPOLE_OK ? status : tadpole_check_segments(&context);
  };
  EXPECT_EQ(sumInto(kCountless), TADPOLE_OUT_OF_MEMORY);
  EXPECT_STREQ(tadpole_last_error(), onGpu() ? "out of GPU memory" : "out of host memory");
  EXPECT_EQ(sumInto(1 << 20), TADPOLE_OK) << tadpole_last_error();
}

TEST(AddressSpace, RunningOutIsAnErrorAndTheNextCallWorks) {
  // Selecting every element takes far more scratch than the outputs do.
  const NDArray x = NDArray::full({1}, 1, sd::UINT8).broadcastTo({1 << 23});
  const NDArray values = NDArray::empty({1 << 23}, sd::UINT8);
  const NDArray indices = NDArray::empty({1 << 23}, sd::INT32);
  const auto selectAll = [&] { x.topK(1 << 23, {}, {.out = &values, .secondOut = &indices, .threads = 1}); };
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_AS, &before), 0);
  const rlimit tight{static_cast<rlim_t>(footprint().mapped + (16 << 20)), before.rlim_max};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &tight), 0);
  EXPECT_THROW(selectAll(), std::bad_alloc);
  EXPECT_EQ(x.sum({}, {.threads = 1}).item<LongType>(), 1 << 23);
  ASSERT_EQ(setrlimit(RLIMIT_AS, &before), 0);
}

TADPOLE_ON_EACH_SIDE(Footprints);

TEST_P(Footprints, StayFlatOverAMillionDistinctShapes) {
  DistinctShapes shapes(GetParam());
  shapes.call(100'000);  // Fills the bounded caches.
  const int64_t live = heap::liveBytes();
  const int64_t resident = footprint().resident;
  shapes.call(1'000'000);
  EXPECT_LT(heap::liveBytes() - live, 64 << 10);
  EXPECT_LT(footprint().resident - resident, 4 << 20);
}

}  // namespace
}  // namespace tadpole::test
