// Ragged calls on a stream of their own: in graphs, and with faults that stay on that stream.
#include <execution/device.h>

#include <thread>

#include "ragged/captured.h"
#include "ragged/ragged_call.h"

namespace tadpole::test {
namespace {

using GpuRaggedStream = OnOwnStream;

TEST_F(GpuRaggedStream, EveryFormReplaysFromAGraph) {
  const tadpole_context context{0, 0, stream_, 0};
  // The larger one's ids and keys need more scratch than a slab has.
  for (const int64_t segments : {100, 300000}) {
    for (const By by : {By::Offsets, By::SortedIds, By::UnsortedIds, By::Keys}) {
      const RaggedCall call{"sum", by, vectorOf(kFloat32, counting(2 * segments)),
                            vectorOf(kInt32, listFor(by, Longs(segments, 2))), filled(kFloat32, {segments}, 42)};
      const PlacedCall placed(0, call);
      replayTwice([&] { EXPECT_EQ(placed.invoke(context), TADPOLE_OK) << tadpole_last_error(); },
                  [&] { placed.resetZ(); }, [&] { EXPECT_EQ(faultIn(call, placed.collect(context, TADPOLE_OK)), ""); });
    }
  }
}

TEST_F(GpuRaggedStream, AFaultIsReportedOnItsOwnStreamOnly) {
  const tadpole_context context{0, 0, stream_, 0};
  const RaggedCall call{"sum", By::Offsets, filled(kFloat32, {2}, 1), vectorOf(kInt32, {0, 3}),
                        filled(kFloat32, {1}, 42)};
  const PlacedCall placed(0, call);
  ASSERT_EQ(placed.invoke(context), TADPOLE_OK);
  ASSERT_EQ(cudaStreamSynchronize(stream_), cudaSuccess);
  EXPECT_EQ(tadpole_check_segments(&kOnGpu), TADPOLE_OK);
  EXPECT_EQ(tadpole_check_segments(&context), TADPOLE_BAD_ARGUMENT);
}

TEST_F(GpuRaggedStream, AFaultPassesToNoOtherStreamOfTheSameHandle) {
  const RaggedCall call{"sum", By::Offsets, filled(kFloat32, {2}, 1), vectorOf(kInt32, {0, 3}),
                        filled(kFloat32, {1}, 42)};
  const PlacedCall placed(0, call);
  for (int round = 0; round < 4; ++round) {
    const tadpole_context fresh{0, 0, device::createStream(0), 0};
    EXPECT_EQ(tadpole_check_segments(&fresh), TADPOLE_OK);
    EXPECT_EQ(placed.invoke(fresh), TADPOLE_OK);
    device::synchronize(0, fresh.stream);
    device::destroyStream(fresh.stream);
  }
  const tadpole_context own{0, 0, cudaStreamPerThread, 0};
  ASSERT_EQ(placed.invoke(own), TADPOLE_OK);
  device::synchronize(0, own.stream);
  std::jthread([&] { EXPECT_EQ(tadpole_check_segments(&own), TADPOLE_OK); }).join();
  EXPECT_EQ(tadpole_check_segments(&own), TADPOLE_BAD_ARGUMENT);
}

}  // namespace
}  // namespace tadpole::test
