// The only file of the API tests that calls the CUDA runtime.
#include "fixture.h"

#include <cmath>
#include <memory>
#include <numeric>

#include "support/gpu.h"

#ifdef TADPOLE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tadpole::test {

NDArray iota(const sd::Shape& shape, DataType type) {
  const NDArray array = NDArray::empty(shape, sd::INT64);
  std::iota(array.data<LongType>(), array.data<LongType>() + array.lengthOf(), 0);
  return array.cast(type);
}

Reals valuesOf(const NDArray& array) { return array.toVector<double>(); }

testing::AssertionResult holds(const NDArray& array, const Longs& shape, const Reals& values) {
  const auto agree = [](double actual, double expected) {
    return actual == expected || (std::isnan(actual) && std::isnan(expected)) ||
           (std::isfinite(expected) && std::abs(actual - expected) <= 1e-6 * std::abs(expected));
  };
  if (array.shape() == shape && std::ranges::equal(valuesOf(array), values, agree)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "it has shape " << testing::PrintToString(array.shape()) << " and values "
                                     << testing::PrintToString(valuesOf(array)) << ", not "
                                     << testing::PrintToString(shape) << " and " << testing::PrintToString(values);
}

void OnEachSide::SetUp() {
  if (onGpu()) needGpu();
}

std::string sideName(const testing::TestParamInfo<int>& info) { return info.param == kHost ? "Host" : "Gpu"; }

#ifdef TADPOLE_CUDA

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

void OnGpu::SetUp() {
  needGpu();
  if (IsSkipped() || HasFatalFailure()) return;
  cudaStream_t created = nullptr;
  check(cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking));
  stream_ = created;
}

std::function<void()> OnGpu::capture(const std::function<void()>& enqueue) const {
  auto* const captured = static_cast<cudaStream_t>(stream_);
  check(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
  EXPECT_NO_THROW(enqueue());
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(captured, &graph));
  const std::shared_ptr<CUgraph_st> graphOwner(graph, cudaGraphDestroy);
  cudaGraphExec_t instance = nullptr;
  check(cudaGraphInstantiateWithFlags(&instance, graph, 0));
  return [captured, owner = std::shared_ptr<CUgraphExec_st>(instance, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(owner.get(), captured));
    check(cudaStreamSynchronize(captured));
  };
}

#else

void OnGpu::SetUp() { needGpu(); }

std::function<void()> OnGpu::capture(const std::function<void()>& /*enqueue*/) const {
  throw DeviceError("the build has no CUDA");
}

#endif

void OnGpu::TearDown() {
  if (stream_ != nullptr) device::destroyStream(stream_);
}

}  // namespace tadpole::test
