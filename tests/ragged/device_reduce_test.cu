// DeviceReduce beside CUB on ordinary data, and by the contract where the two differ.
#include <execution/device.h>
#include <thrust/iterator/transform_iterator.h>

#include <cmath>
#include <device_reduce.cuh>
#include <vector>

#include "ragged/captured.h"
#include "support/random.h"

namespace tadpole::test {
namespace {

constexpr float kInfinity = folds::kInfinity<float>;
const float kNotANumber = std::nanf("");

template <class T>
class OnDevice {
 public:
  explicit OnDevice(const std::vector<T>& values)
      : size_(values.size()), data_(static_cast<T*>(device::allocate(0, bytes()))) {
    set(values);
  }
  explicit OnDevice(size_t size = 1) : OnDevice(std::vector<T>(size)) {}
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { device::release(data_); }

  T* operator*() const { return data_; }
  void set(const std::vector<T>& values) const { cudaMemcpy(data_, values.data(), bytes(), cudaMemcpyDefault); }
  std::vector<T> all() const {
    std::vector<T> values(size_);
    EXPECT_EQ(cudaMemcpy(values.data(), data_, bytes(), cudaMemcpyDefault), cudaSuccess);
    return values;
  }
  T one() const { return all()[0]; }

 private:
  size_t bytes() const { return size_ * sizeof(T); }
  size_t size_;
  T* data_;
};

/// Asks for the size, then runs in exactly that much storage.
template <class Call>
void twoPhase(Call call) {
  size_t bytes = 0;
  ASSERT_EQ(call(nullptr, bytes), cudaSuccess);
  const OnDevice<char> storage(bytes);
  ASSERT_EQ(call(*storage, bytes), cudaSuccess) << tadpole_last_error();
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}
#define TWO_PHASE(FUNCTION, ...) \
  twoPhase([&](void* storage, size_t& bytes) { return FUNCTION(storage, bytes, __VA_ARGS__); })

/// Small whole numbers: they tie often, and their sums are exact in any order.
std::vector<float> smallNumbers(size_t count, Random& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random.between(-50, 50));
  return values;
}

std::vector<int> keysInRuns(size_t count, int64_t meanRun, Random& random) {
  std::vector<int> keys(count);
  for (size_t i = 1; i < count; ++i) keys[i] = random.oneIn(meanRun) ? (keys[i - 1] + 1) % 3 : keys[i - 1];
  return keys;
}

template <class T>
struct Read {
  const T* data;
  __host__ __device__ T operator()(LongType i) const { return data[i]; }
};

/// An iterator that is not a pointer.
template <class T>
auto through(const T* data) {
  return thrust::make_transform_iterator(thrust::counting_iterator<LongType>(0), Read<T>{data});
}

/// x -> scale * x + shift, modulo 2^32. Composition does not commute.
struct Affine {
  unsigned scale;
  unsigned shift;
  bool operator==(const Affine&) const = default;
  __host__ __device__ bool operator<(const Affine& other) const { return shift < other.shift; }
};
struct Compose {
  __host__ __device__ Affine operator()(Affine first, Affine second) const {
    return {first.scale * second.scale, first.shift * second.scale + second.shift};
  }
};

using GpuDeviceReduce = OnOwnStream;

TEST_F(GpuDeviceReduce, AKernelSampleOfPointersAndIteratorsMatchesCub) {
  Random random(1);
  for (const int count : {1, 1000, 100003}) {
    const OnDevice<float> x(smallNumbers(count, random));
    const OnDevice<float> expected(3);
    const OnDevice<LongType> expectedIndex;
    TWO_PHASE(cub::DeviceReduce::Sum, *x, *expected, count);
    TWO_PHASE(cub::DeviceReduce::Min, *x, *expected + 1, count);
    TWO_PHASE(cub::DeviceReduce::ArgMax, *x, *expected + 2, *expectedIndex, count);
    const auto expectSame = [&](auto in) {
      const OnDevice<float> out(3);
      const OnDevice<LongType> index;
      TWO_PHASE(DeviceReduce::Sum, in, *out, count);
      TWO_PHASE(DeviceReduce::Min, in, *out + 1, count, stream_);
      TWO_PHASE(DeviceReduce::ArgMax, in, *out + 2, *index, count, stream_, true);
      EXPECT_EQ(out.all(), expected.all());
      EXPECT_EQ(index.one(), expectedIndex.one());
    };
    expectSame(*x);
    expectSame(through(*x));

    const OnDevice<float> total;
    TWO_PHASE(DeviceReduce::Reduce, *x, *total, count, cuda::std::plus<>{}, 5.0F);
    EXPECT_EQ(total.one(), expected.one() + 5);
  }
}

TEST_F(GpuDeviceReduce, InfinitiesNansAndEmptyInputFollowTheContract) {
  const OnDevice<float> x({-kInfinity, -kInfinity, 4, kNotANumber, 1, kNotANumber});
  const auto expectContract = [&](auto in) {
    const OnDevice<float> out(3);
    const OnDevice<KeyValuePair<int, float>> pairs(3);
    DeviceReduce(stream_).Max(in, *out, 2).Max(in, *out + 1, 6).Max(in, *out + 2, 0);
    DeviceReduce(stream_).ArgMin(in, *pairs, 2).ArgMin(in, *pairs + 1, 6).ArgMin(in, *pairs + 2, 0).wait();
    EXPECT_EQ(out.all()[0], -kInfinity);
    EXPECT_TRUE(std::isnan(out.all()[1]));
    EXPECT_EQ(out.all()[2], -kInfinity);
    const auto found = pairs.all();
    EXPECT_EQ((std::vector{found[0].key, found[1].key, found[2].key}), (std::vector{0, 3, -1}));
    EXPECT_EQ(found[0].value, -kInfinity);
    EXPECT_TRUE(std::isnan(found[1].value));
    EXPECT_EQ(found[2].value, kInfinity);
  };
  expectContract(*x);
  expectContract(through(*x));
}

TEST_F(GpuDeviceReduce, CountsPast32BitsWork) {
  constexpr LongType kCount = (LongType{1} << 32) + 5;
  const thrust::counting_iterator<LongType> numbers(0);
  const OnDevice<LongType> out(2);
  DeviceReduce(stream_).ArgMax(numbers, *out, *out + 1, kCount).wait();
  EXPECT_EQ(out.all(), (std::vector{kCount - 1, kCount - 1}));
  size_t bytes = 0;
  const OnDevice<int> narrow;
  EXPECT_EQ(DeviceReduce::ArgMax(nullptr, bytes, *out, *out + 1, *narrow, kCount), cudaErrorInvalidValue);
}

TEST_F(GpuDeviceReduce, HalvesBytesAndStructsWork) {
  const OnDevice<__half> halves(std::vector(5000, __half(1.0F)));
  const OnDevice<__half> halfSum;
  const OnDevice<uint8_t> bytes(std::vector<uint8_t>(300, 200));
  const OnDevice<uint64_t> byteSum;
  const OnDevice<Affine> structs({{1, 4}, {2, 9}, {3, 9}});
  const OnDevice<KeyValuePair<int, Affine>> best;
  DeviceReduce(stream_).Sum(*halves, *halfSum, 5000).Sum(*bytes, *byteSum, 300).ArgMax(*structs, *best, 3).wait();
  EXPECT_EQ(static_cast<float>(halfSum.one()), 5000);
  EXPECT_EQ(byteSum.one(), 60000U);
  EXPECT_EQ(best.one().key, 1);
  EXPECT_EQ(best.one().value, (Affine{2, 9}));
}

TEST_F(GpuDeviceReduce, TooLittleStorageAndNegativeCountsAreErrorsThatWriteNothing) {
  const OnDevice<float> x({1, 2, 3});
  const OnDevice<float> out(std::vector{42.0F});
  const OnDevice<int> keys(7);
  const OnDevice<char> storage(1 << 16);
  const auto expectNeedsItAll = [&](auto call) {
    size_t bytes = 0;
    ASSERT_EQ(call(nullptr, bytes), cudaSuccess);
    --bytes;
    EXPECT_EQ(call(*storage, bytes), cudaErrorInvalidValue);
  };
  expectNeedsItAll([&](void* at, size_t& bytes) { return DeviceReduce::Sum(at, bytes, *x, *out, 3); });
  expectNeedsItAll(
      [&](void* at, size_t& bytes) { return DeviceReduce::Reduce(at, bytes, *x, *out, 3, cuda::std::plus<>{}, 5.0F); });
  expectNeedsItAll([&](void* at, size_t& bytes) {
    return DeviceReduce::ReduceByKey(at, bytes, *keys, *keys + 3, *x, *out, *keys + 6, cuda::std::plus<>{}, 3);
  });
  EXPECT_THROW(DeviceReduce(stream_).Sum(*x, *out, -1), DeviceError);
  EXPECT_EQ(out.one(), 42);
}

template <class T>
struct Runs {
  std::vector<int> keys;
  std::vector<T> values;
  bool operator==(const Runs&) const = default;
};

/// `reduce` has the static form's arguments. Entries past the last run must stay zero.
template <class T, class Op, class Reduce>
Runs<T> runsOf(const std::vector<int>& keys, const std::vector<T>& values, Op op, Reduce reduce) {
  const OnDevice<int> in(keys), unique(keys.size()), count(std::vector{-1});
  const OnDevice<T> x(values), out(keys.size());
  TWO_PHASE(reduce, *in, *unique, *x, *out, *count, op, static_cast<int>(keys.size()));
  Runs<T> runs{unique.all(), out.all()};
  const int found = count.one();
  if (found < 0 || found > std::ssize(keys)) throw std::out_of_range("the run count is " + std::to_string(found));
  for (size_t i = found; i < keys.size(); ++i) EXPECT_TRUE(runs.keys[i] == 0 && runs.values[i] == T{});
  runs.keys.resize(found);
  runs.values.resize(found);
  return runs;
}

const auto kTadpole = [](void* at, size_t& bytes, auto... rest) {
  return DeviceReduce::ReduceByKey(at, bytes, rest...);
};
const auto kCub = [](void* at, size_t& bytes, auto... rest) {
  return cub::DeviceReduce::ReduceByKey(at, bytes, rest...);
};

TEST_F(GpuDeviceReduce, RunsInAKernelSampleMatchCubAndKeepTheirOrder) {
  Random random(2);
  for (const size_t count : {1, 4095, 4096, 4097, 8192, 400001}) {
    for (const int64_t meanRun : {1, 4, 3000, 300000}) {
      const std::vector<int> keys = keysInRuns(count, meanRun, random);
      const std::vector<float> values = smallNumbers(count, random);
      EXPECT_TRUE(runsOf(keys, values, cuda::std::plus<>{}, kTadpole) ==
                  runsOf(keys, values, cuda::std::plus<>{}, kCub))
          << count << " in runs of " << meanRun;

      std::vector<Affine> maps(count);
      std::vector<Affine> composed;
      for (size_t i = 0; i < count; ++i) {
        maps[i] = {static_cast<unsigned>(random.bits()) | 1, static_cast<unsigned>(random.bits())};
        if (i == 0 || keys[i] != keys[i - 1]) composed.push_back({1, 0});
        composed.back() = Compose{}(composed.back(), maps[i]);
      }
      EXPECT_TRUE(runsOf(keys, maps, Compose{}, kTadpole).values == composed) << count << " in runs of " << meanRun;
    }
  }
}

TEST_F(GpuDeviceReduce, RunsAreCountedAcrossThousandsOfTiles) {
  Random random(3);
  constexpr size_t kCount = 9'000'001;
  const std::vector<int> keys = keysInRuns(kCount, 13, random);
  const std::vector<float> values = smallNumbers(kCount, random);
  EXPECT_TRUE(runsOf(keys, values, cuda::std::plus<>{}, kTadpole) == runsOf(keys, values, cuda::std::plus<>{}, kCub));
}

/// The widest value that the manual allows.
struct Wide {
  double terms[30];
  bool operator==(const Wide&) const = default;
  __host__ __device__ Wide operator+(Wide other) const {
    for (int i = 0; i < 30; ++i) other.terms[i] += terms[i];
    return other;
  }
};

TEST_F(GpuDeviceReduce, RunsOfWideValuesInAKernelSampleAreSummed) {
  Random random(4);
  const auto expectSums = [&](int64_t meanRun, auto valueOf) {
    const std::vector<int> keys = keysInRuns(9001, meanRun, random);
    std::vector<decltype(valueOf(0))> values, sums;
    for (size_t i = 0; i < keys.size(); ++i) {
      if (i == 0 || keys[i] != keys[i - 1]) sums.emplace_back();
      sums.back() = sums.back() + values.emplace_back(valueOf(static_cast<double>(random.between(-8, 8))));
    }
    EXPECT_TRUE(runsOf(keys, values, cuda::std::plus<>{}, kTadpole).values == sums) << "runs of " << meanRun;
  };
  for (const int64_t meanRun : {1, 9, 2000}) {
    expectSums(meanRun, [](double value) { return value; });
    expectSums(meanRun, [](double value) { return Wide{{value, 1, -value}}; });
  }
}

struct Greater {
  __device__ float operator()(float a, float b) const { return a < b ? b : a; }
};

TEST_F(GpuDeviceReduce, RunsWorkedOutByHand) {
  const auto plus = cuda::std::plus<>{};
  EXPECT_TRUE(
      (runsOf<float>({7, 7, 2, 7, 7, 7}, {1, 2, 3, 4, 5, 6}, plus, kTadpole) == Runs<float>{{7, 2, 7}, {3, 3, 15}}));
  EXPECT_TRUE(
      (runsOf<int>({7, 7, 2, 7, 7, 7}, {1, 2, 3, 4, 5, 6}, plus, kTadpole) == Runs<int>{{7, 2, 7}, {3, 3, 15}}));
  EXPECT_TRUE(runsOf<float>({}, {}, plus, kTadpole).keys.empty());
  EXPECT_TRUE(runsOf<int>({}, {}, plus, kTadpole).keys.empty());
  const std::vector<float> maxima = runsOf<float>({0, 1, 2}, {6, kNotANumber, -kInfinity}, Greater{}, kTadpole).values;
  ASSERT_EQ(maxima.size(), 3U);
  EXPECT_TRUE(maxima[0] == 6 && std::isnan(maxima[1]) && maxima[2] == -kInfinity);
}

TEST_F(GpuDeviceReduce, ALongFloatRunIsAccurateAndHasTheSameBitsEveryTime) {
  for (const size_t count : {200003, 20000003}) {
    std::vector<float> series(count);
    double exact = 0;
    double magnitude = 0;
    for (size_t i = 0; i < count; ++i) {
      exact += series[i] = (i % 2 == 0 ? 1.0F : -1.0F) / static_cast<float>(i + 1);
      magnitude += std::abs(series[i]);
    }
    const OnDevice<float> x(series), sums(100);
    const OnDevice<int> keys(count), unique, runs;
    StreamReduce reducer(stream_);
    for (int i = 0; i < 100; ++i)
      reducer.ReduceByKey(*keys, *unique, *x, *sums + i, *runs, cuda::std::plus<>{}, static_cast<int>(count));
    reducer.wait();
    EXPECT_NEAR(sums.one(), exact, 64 * 0x1p-24 * magnitude);
    EXPECT_EQ(sums.all(), std::vector(100, sums.one()));
  }
}

TEST_F(GpuDeviceReduce, CallsOnTheObjectRunOnItsStreamAndCanBeCaptured) {
  constexpr int kCount = 1 << 20;
  const OnDevice<float> x(std::vector(kCount, 1.0F)), out(3);
  const OnDevice<int> keys(kCount), unique, runs;
  const auto byKey = [&](void* at, size_t& size) {
    DeviceReduce(stream_).ReduceByKey(at, size, *keys, *unique, *x, *out, *runs, cuda::std::plus<>{}, kCount);
  };
  size_t bytes = 0;
  byKey(nullptr, bytes);
  const OnDevice<char> storage(bytes);
  replayTwice(
      [&] {
        byKey(*storage, bytes);
        DeviceReduce(stream_).Sum(*storage, bytes, *x, *out + 1, kCount).Sum(through(*x), *out + 2, kCount);
      },
      [&] {
        out.set({0, 0, 0});
      },
      [&] { EXPECT_EQ(out.all(), std::vector<float>(3, kCount)); });
}

}  // namespace
}  // namespace tadpole::test
