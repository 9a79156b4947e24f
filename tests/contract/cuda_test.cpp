// What only the CUDA runtime can show: graph capture, asynchrony, kinds of memory and the current device.
#include <cuda_runtime_api.h>

#include <chrono>
#include <cstring>
#include <future>

#include "contract/target.h"
#include "ops/cases.h"
#include "oracle/oracle.h"
#include "selection/selection.h"
#include "support/gpu.h"

namespace tadpole::test {
namespace {

constexpr int64_t kLength = 1 << 20;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

class GpuStream : public testing::Test {
 protected:
  void SetUp() override {
    needGpu();
    if (IsSkipped() || HasFailure()) return;
    check(cudaStreamCreate(&stream_));
  }
  void TearDown() override {
    if (stream_ != nullptr) check(cudaStreamDestroy(stream_));
  }

  tadpole_context context() const { return {0, 0, stream_, 0}; }

  /// Captures the call in the strictest mode, which an allocation or a wait would break.
  std::shared_ptr<CUgraphExec_st> capture(const Call& call, const Buffers& buffers,
                                          decltype(&invoke) entry = invoke) const {
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    EXPECT_EQ(entry(context(), call, buffers), TADPOLE_OK) << tadpole_last_error();
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream_, &graph));
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, 0));
    check(cudaGraphDestroy(graph));
    return {executable, cudaGraphExecDestroy};
  }

  /// Runs the graph over a fresh copy of the call's output.
  Tensor replay(cudaGraphExec_t graph, const Call& call, const Memory& z) const {
    z.write(call.z.bytes);
    check(cudaGraphLaunch(graph, stream_));
    check(cudaStreamSynchronize(stream_));
    Tensor result = call.z;
    z.read(result.bytes);
    return result;
  }

  void captureOnesAndReplayTwos() const {
    const Call call = callOf("sum", filled(kFloat32, {kLength}, 1));
    const Memory x(0, call.x);
    const Memory z(0, call.z);
    const auto graph = capture(call, {.x = x.data(), .z = z.data()});
    x.write(filled(kFloat32, {kLength}, 2).bytes);
    EXPECT_EQ(replay(graph.get(), call, z).at(0), 2097152);
    EXPECT_EQ(replay(graph.get(), call, z).at(0), 2097152);
  }

  cudaStream_t stream_ = nullptr;
};

TEST_F(GpuStream, CapturesTheFirstCallOfAProcess) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // starts the program afresh
  EXPECT_EXIT((captureOnesAndReplayTwos(), _exit(HasFailure() ? 1 : 0)), testing::ExitedWithCode(0), "");
}

TEST_F(GpuStream, CapturesEveryOp) {
  for (const Op& op : allOps()) {
    Cases cases(op, kFloat32, 1);
    cases.add({.extents = {2, 100'000}, .dims = {1}, .companion = false});
    cases.add({.extents = {5000, 40}, .dims = {0}, .companion = false});
    if (op.isPair()) cases.add({.extents = {70, 30}, .dims = {1}, .allPairsWith = Longs{40, 30}});
    for (const Call& call : cases.calls) {
      const Memory x(0, call.x);
      const Memory y(0, call.y.value_or(call.z));
      const Memory z(0, call.z);
      const auto graph = capture(call, {x.data(), y.data(), z.data()});
      const Verdict verdict(call);
      for (int i = 0; i < 2; ++i) ASSERT_EQ(verdict.faultIn({.z = replay(graph.get(), call, z)}), "") << toText(call);
    }
  }
}

TEST_F(GpuStream, CapturesSelectionsThatAreSplitAndTakeSeveralHeats) {
  Cases topK(opNamed("argmax"), kFloat32, 1);
  topK.add({.extents = {2, 50'000}, .dims = {1}});
  Cases nearest(opNamed("euclidean"), kFloat32, 1);
  nearest.add({.extents = {3, 4}, .dims = {1}, .allPairsWith = Longs{5000, 4}});
  for (const Call& call : {selecting(topK.calls[0], 1100), selecting(nearest.calls[0], 70)}) {
    const Memory x(0, call.x);
    const Memory y(0, call.y.value_or(call.z));
    const Memory indices(0, call.z);
    const Memory values(0, valuesOf(call));
    const auto graph = capture(call, {x.data(), y.data(), indices.data(), values.data()}, invokeSelection);
    for (int i = 0; i < 2; ++i) {
      Outcome outcome{.z = replay(graph.get(), call, indices), .companion = valuesOf(call)};
      values.read(outcome.companion.bytes);
      ASSERT_EQ(selectionFault(call, outcome), "") << toText(call);
    }
  }
}

TEST_F(GpuStream, ReturnsWhileEarlierWorkIsStillRunning) {
  Call call = callOf("sum", filled(kFloat32, {kLength}, 1));
  const Memory x(0, call.x);
  const Memory z(0, call.z);
  const Buffers buffers{.x = x.data(), .z = z.data()};
  ASSERT_EQ(invoke(context(), call, buffers), TADPOLE_OK);  // loading a kernel may wait for the device
  z.write(call.z.bytes);

  std::promise<void> gate;
  std::future<void> opened = gate.get_future();
  const auto wait = [](void* future) { static_cast<std::future<void>*>(future)->wait_for(std::chrono::seconds(20)); };
  check(cudaLaunchHostFunc(stream_, wait, &opened));
  EXPECT_EQ(invoke(context(), call, buffers), TADPOLE_OK);
  EXPECT_EQ(cudaStreamQuery(stream_), cudaErrorNotReady);
  gate.set_value();
  check(cudaStreamSynchronize(stream_));
  z.read(call.z.bytes);
  EXPECT_EQ(call.z.at(0), kLength);
}

TEST_F(GpuStream, ReadsAndWritesPinnedAndManagedMemory) {
  const Call call = callOf("sum", vectorOf(kFloat32, counting(100)));
  const size_t size = call.x.bytes.size();
  void* pinned = nullptr;
  void* managed = nullptr;
  check(cudaMallocHost(&pinned, size + sizeof(float)));
  check(cudaMallocManaged(&managed, size + sizeof(float)));
  for (void* memory : {pinned, managed}) {
    auto* data = static_cast<std::byte*>(std::memcpy(memory, call.x.bytes.data(), size));
    EXPECT_EQ(invoke(context(), call, {.x = data, .z = data + size}), TADPOLE_OK) << tadpole_last_error();
    check(cudaStreamSynchronize(stream_));
    EXPECT_EQ(kFloat32.load(data + size), 4950);
  }
  check(cudaFreeHost(pinned));
  check(cudaFree(managed));
}

TEST_F(GpuStream, LeavesTheCurrentDeviceAloneWhenUsingAnother) {
  if (tadpole_device_count() < 2) GTEST_SKIP() << "Needs two GPUs";
  check(cudaSetDevice(0));
  EXPECT_EQ(run({1, 0, nullptr, 0}, callOf("sum", filled(kFloat32, {kLength}, 1))).z.at(0), kLength);
  int current = -1;
  check(cudaGetDevice(&current));
  EXPECT_EQ(current, 0);
}

}  // namespace
}  // namespace tadpole::test
