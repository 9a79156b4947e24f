// Ragged calls on a stream of their own: in graphs, and with faults that stay on that stream.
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

}  // namespace
}  // namespace tadpole::test
