// What needs up to 13 GB, or a GPU to itself: arrays past 2^32 elements, scratch at ten times the benchmark's sizes,
// and a GPU that is full.
#include <engine/ragged.h>
#include <tadpole.h>

#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>

#include "load/work.h"
#include "support/heap.h"

#ifdef TADPOLE_CUDA
#include <cuda_runtime_api.h>
#endif

namespace tadpole::test {
namespace {

using sd::reduce3::EuclideanDistance;

#ifdef TADPOLE_CUDA
int64_t freeGpuBytes() {
  size_t free = 0;
  size_t total = 0;
  device::synchronizeAll(0);
  EXPECT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  return static_cast<int64_t>(free);
}
void setGpuBytes(void* data, int byte, size_t count) { EXPECT_EQ(cudaMemset(data, byte, count), cudaSuccess); }
#else
int64_t freeGpuBytes() { throw DeviceError("no CUDA"); }
void setGpuBytes(void* /*data*/, int /*byte*/, size_t /*count*/) { throw DeviceError("no CUDA"); }
#endif

class Large : public OnEachSide {
 protected:
  static NDArray ofBytes(const sd::Shape& shape, DataType type, int byte, char order = 'c') {
    NDArray array = NDArray::empty(shape, type, GetParam(), order);
    const size_t bytes = array.lengthOf() * sizeOf(type);
    onGpu() ? setGpuBytes(dataOf(array), byte, bytes) : void(std::memset(dataOf(array), byte, bytes));
    return array;
  }

  /// The most host memory that a call takes beside its outputs, and the GPU memory that it keeps. It keeps all that it
  /// takes there.
  static void expectLittleScratch(const std::string& name, const std::function<void()>& call) {
    const int64_t free = onGpu() ? freeGpuBytes() : 0;
    const int64_t hostBytes = heap::peakBytesOf(call);
    const int64_t gpuBytes = onGpu() ? free - freeGpuBytes() : 0;
    std::cout << name << ": " << hostBytes << " bytes on the host, " << gpuBytes << " on the GPU\n";
    EXPECT_LT(hostBytes, 8 << 20) << name;
    EXPECT_LT(gpuBytes, 32 << 20) << name;  // A kernel's code counts too, when it is first used.
  }
};
INSTANTIATE_TEST_SUITE_P(, Large, testing::Values(kHost, 0), sideName);

constexpr LongType kLength = 3 * ((LongType{1} << 32) / 3 + 1000);
constexpr LongType kPeak = kLength - 5;
constexpr LongType kSecond = (LongType{1} << 31) + 2;

TEST_P(Large, ArraysPastTwoToThe32ElementsAreReducedWhole) {
  for (const DataType type : {sd::UINT8, sd::BFLOAT16}) {
    SCOPED_TRACE(nameOf(type));
    const NDArray x = ofBytes({kLength}, type, 0x40);
    const auto usual = x.e<double>(0);
    x.p(kPeak, 200);
    x.p(kSecond, 100);
    const double total = usual * (kLength - 2) + 300;
    const double bound = type == sd::UINT8 ? 0 : 64 * 0x1p-24;
    const sd::ReduceOptions wide{.type = type == sd::UINT8 ? sd::UINT64 : sd::DOUBLE};

    EXPECT_NEAR(x.sum({}, wide).item<double>(), total, bound * total);
    EXPECT_EQ(x.countIf({Match::Less, 99}).item<LongType>(), kLength - 2);
    EXPECT_EQ(x.argMax().item<LongType>(), kPeak);
    EXPECT_EQ(x(Slice{.step = -1}).argMax().item<LongType>(), 4);
    EXPECT_EQ(x.firstIndex({Match::Greater, 150}).item<LongType>(), kPeak);
    EXPECT_EQ(x.topK(3).indices.toVector<LongType>(), (Longs{kPeak, kSecond, 0}));
    EXPECT_EQ(x.hammingDistance(x(Slice{.step = -1}), {}, {.type = sd::DOUBLE}).item<double>(), 4.0 / kLength);

    const NDArray tall = x.reshape({-1, 3});
    static_assert(kPeak % 3 == 1 && kSecond % 3 == 1);
    EXPECT_EQ(tall.argMax({0}).toVector<LongType>(), (Longs{0, kPeak / 3, 0}));
    EXPECT_EQ(tall.transpose().argMax().item<LongType>(), kLength / 3 + kPeak / 3);
    EXPECT_EQ(x.reshape({3, -1}).max({1}).toVector<double>(), (Reals{usual, 100, 200}));

    const NDArray offsets = here(NDArray::from<LongType>({0, 10, kPeak + 1, kLength}));
    const NDArray found = filled({3}, -1, sd::INT64);
    reduceSegments({GetParam()}, findOp(Family::IndexReduce, sd::indexreduce::IndexMax), in(x), in(offsets),
                   to(&found));
    EXPECT_EQ(found.toVector<LongType>(), (Longs{0, kPeak - 10, 0}));
  }
}

TEST_P(Large, OutputsPastTwoToThe32ElementsAreWrittenWhole) {
  const NDArray x = ofBytes({kLength + 1}, sd::UINT8, 1);
  x.p(kPeak, 200);
  const auto windows = shape::makeShapeInfo(sd::UINT8, Longs{kLength, 2}, Longs{1, 1});
  const NDArray z = ofBytes({kLength}, sd::UINT8, 0);
  NDArray::wrapShapeInfo(dataOf(x), windows.data(), GetParam()).max({1}, {.out = &z});
  EXPECT_EQ(z.sum().item<LongType>(), kLength + 2 * 199);
  EXPECT_EQ(z.argMax().item<LongType>(), kPeak - 1);
}

Longs numbersIn(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter == 'x' || letter == ','; }, ' ');
  std::istringstream words(text);
  return {std::istream_iterator<LongType>(words), {}};
}

TEST_P(Large, ScratchStaysSmallAtTenTimesTheBenchmarksSizes) {
  std::ifstream table("benchmarks/workloads.tsv");
  ASSERT_TRUE(table) << "Run this from the top of the checkout";
  table.ignore(1000, '\n');
  int rows = 0;
  for (std::string name, op, typeName, hostShape, gpuShape, axes, view;
       table >> name >> op >> typeName >> hostShape >> gpuShape >> axes >> view; ++rows) {
    Longs shape = numbersIn(onGpu() ? gpuShape : hostShape);
    shape[0] *= 10;
    const DataType type = *std::ranges::find(kEveryType, typeName, [](DataType each) { return nameOf(each); });
    NDArray x = ofBytes(shape, type, 0x3c, view == "f" ? 'f' : 'c');
    if (view == "step2") x = x(sd::kEllipsis, Slice{.step = 2});
    if (view == "crop1") x = x(Slice{1, -1}, Slice{1, -1});
    const NDArray y = view == "broadcast_y" ? x[0] : x;
    int32_t family = 0;
    int32_t number = 0;
    ASSERT_EQ(tadpole_find_op(op.c_str(), &family, &number), TADPOLE_OK);
    const Longs dims = numbersIn(axes);
    Request request{.op = findOp(static_cast<Family>(family), number), .x = in(x), .dims = dims};
    if (request.op.isPair()) request.y = in(y);
    const NDArray z = NDArray::empty(outputShape(request, false), outputType(request.op, type), GetParam());
    request.z = to(&z);
    expectLittleScratch(name, [&] { reduce({GetParam()}, request); });
  }
  EXPECT_GT(rows, 30);
}

TEST_P(Large, SelectionsTakeLittleScratchAtTenTimesTheBenchmarksSizes) {
  const auto select = [](const std::string& name, const sd::Shape& shape, const auto& call) {
    const NDArray values = NDArray::empty(shape, sd::FLOAT32, GetParam());
    const NDArray indices = NDArray::empty(shape, sd::INT64, GetParam());
    expectLittleScratch(name, [&] { call({.out = &values, .secondOut = &indices}); });
  };
  using Options = const sd::ReduceOptions&;
  const NDArray logits = ofBytes({640, 128256}, sd::FLOAT32, 0x3c);
  select("top-k of rows", {640, 50}, [&](Options options) { logits.topK(50, {1}, options); });
  select("top-k of all", {50}, [&](Options options) { logits.topK(50, {}, options); });
  const NDArray points = ofBytes({10'000'000, 32}, sd::FLOAT32, 0x3c);
  select("nearest", {10'000'000, 1}, [&](Options options) {
    points.nearest(EuclideanDistance, points(Slice{0, 256}), 1, {1}, options);
  });
  const NDArray many = ofBytes({40960, 128}, sd::FLOAT32, 0x3c);
  select("all pairs", {40960, 4096}, [&](Options options) {
    many.allPairs(EuclideanDistance, many(Slice{0, 4096}), {1}, {.out = options.out});
  });
}

using LargeGpu = OnGpu;

TEST_F(LargeGpu, MemoryStaysFlatOverAMillionDistinctShapes) {
  DistinctShapes shapes(0);
  shapes.call(100'000);
  const int64_t free = freeGpuBytes();
  shapes.call(1'000'000);
  EXPECT_GE(freeGpuBytes(), free);
}

/// Leaves the GPU too full for a stream's first scratch.
void sumOnAFullGpu() {
  const NDArray x = NDArray::full({1 << 22}, 1, sd::FLOAT32, 0);
  const NDArray z = NDArray::zeros({}, sd::FLOAT32, 0);
  std::vector<NDArray> ballast;
  for (LongType bytes = LongType{1} << 40; bytes >= 1 << 20;) {
    try {
      ballast.push_back(NDArray::empty({bytes}, sd::UINT8, 0));
    } catch (const OutOfDeviceMemory&) {
      bytes /= 2;
    }
  }
  EXPECT_THROW(x.sum({}, {.out = &z}), OutOfDeviceMemory);
  ballast.clear();
  EXPECT_EQ(x.sum({}, {.out = &z}).item<float>(), 1 << 22);
}

TEST_F(LargeGpu, BeingFullIsAnErrorAndTheNextCallWorks) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // starts the program afresh, with no scratch in its pool
  EXPECT_EXIT((sumOnAFullGpu(), _exit(HasFailure() ? 1 : 0)), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace tadpole::test
