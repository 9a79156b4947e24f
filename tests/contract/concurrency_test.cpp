// Repeated calls, many callers, and fork.
#include <execution/device.h>
#include <sys/wait.h>
#include <unistd.h>

#include <barrier>
#include <filesystem>
#include <thread>

#include "contract/target.h"

namespace tadpole::test {
namespace {

/// A call with buffers of its own, which any one thread may repeat.
class Job {
 public:
  Job(const tadpole_context& context, Call call)
      : context_(context), call_(std::move(call)), x_(context.device, call_.x), z_(context.device, call_.z) {}

  /// NaN if the call is refused.
  Real operator()() const {
    z_.write(call_.z.bytes);
    if (invoke(context_, call_, {.x = x_.data(), .z = z_.data()}) != TADPOLE_OK) return kNan;
    if (context_.device != kHost) device::synchronize(context_.device, context_.stream);
    Tensor z = call_.z;
    z_.read(z.bytes);
    return z.at(0);
  }

 private:
  tadpole_context context_;
  Call call_;
  Memory x_;
  Memory z_;
};

Job seriesSum(tadpole_context context, int threads) {
  static const Call call = callOf("sum", alternatingSeries(), {.output = kFloat64});
  context.threads = threads;
  return {context, call};
}

int64_t threadsInProcess() {
  const std::filesystem::directory_iterator tasks("/proc/self/task");
  return std::distance(begin(tasks), end(tasks));
}

TEST_P(EveryTarget, SumHasTheSameBitsOnEveryRunAndForAnyThreadCount) {
  const Job job = seriesSum(context(), 0);
  const Real first = job();
  constexpr double kSumOfMagnitudes = 13.19;
  EXPECT_NEAR(first, 0.69314885, 64 * 0x1p-24 * kSumOfMagnitudes);
  for (int i = 0; i < 100; ++i) ASSERT_EQ(job(), first);
  for (const int threads : {1, 2, 3, 7, 256}) EXPECT_EQ(seriesSum(context(), threads)(), first) << threads;
}

TEST_P(EveryTarget, NansHaveTheSameBitsForAnyThreadCount) {
  Tensor x = filled(kFloat32, {301, 900}, 1);
  for (int64_t row = 0; row < 301; ++row) {
    x.set(row * 900 + row % 7, kNan);
    x.set(row * 900 + 899 - row % 5, -kNan);
  }
  for (const char* op : {"prod", "sum", "variance", "logsumexp"}) {
    const auto bytesOn = [&](int threads) {
      tadpole_context own = context();
      own.threads = threads;
      return run(own, callOf(op, x, {{1}})).z.bytes;
    };
    EXPECT_EQ(bytesOn(7), bytesOn(1)) << op;
  }
}

/// From about 8 MiB, the host's threads help with each other's shares, and merge a tile's chunks in slices.
TEST_P(EveryTarget, LargeColumnsReachTheirOwnOutputsOnAnyThreadCount) {
  for (const auto& [columns, stub] : {std::pair<int64_t, int64_t>{1001, 1}, {101, 1}, {61, 10}}) {
    const int64_t rows = 2'600'000 / (columns * stub);
    Tensor x = filled(kFloat32, {rows, columns, stub}, 1);
    Values sums, places;
    for (int64_t column = 0; column < columns; ++column) {
      const int64_t place = column * 7919 % (rows * stub);
      x.set((place / stub * columns + column) * stub + place % stub, column + 2);
      sums.push_back(rows * stub + column + 1);
      places.push_back(place);
    }
    for (const int threads : {1, 3, 7}) {
      tadpole_context own = context();
      own.threads = threads;
      EXPECT_EQ(run(own, callOf("sum", x, {{0, 2}})).z.values(), sums) << columns << ' ' << threads;
      EXPECT_EQ(run(own, callOf("argmax", x, {{0, 2}})).z.values(), places) << columns << ' ' << threads;
    }
  }
}

/// The host cuts columns into tiles to suit its threads, and a tile's width picks the loop.
TEST_P(EveryTarget, AColumnHasTheSameBitsInATileOfAnyWidth) {
  if (context().device != kHost) GTEST_SKIP() << "a GPU has no thread count";
  constexpr int64_t kPitch = 800;
  const Tensor series = alternatingSeries();
  for (const char* op : {"sum", "norm2", "variance", "logsumexp"}) {
    for (const int64_t height : {20, 70}) {
      const auto firstColumns = [&](int64_t width) {
        Tensor x = series;
        x.view = {{height, width}, {kPitch, 1}};
        Values sums = reduce(op, x, {.dims = {0}, .output = kFloat64});
        sums.resize(17);
        return sums;
      };
      for (const int64_t width : {17, 40, 70}) EXPECT_EQ(firstColumns(width), firstColumns(300)) << op << ' ' << width;
    }
  }
}

TEST_P(EveryBackend, CallersOnSharedAndSeparateStreamsGetTheirOwnAnswers) {
  constexpr int kCallers = 8;
  constexpr int64_t kLength = 1 << 20;
  for (const int streamCount : {1, kCallers}) {
    std::vector<std::shared_ptr<void>> streams(streamCount);
    for (auto& stream : streams) {
      if (context().device != kHost) stream.reset(device::createStream(context().device), device::destroyStream);
    }
    std::barrier ready(kCallers);
    std::vector<std::jthread> callers;
    for (int k = 1; k <= kCallers; ++k) {
      tadpole_context own = context();
      own.stream = streams[k % streamCount].get();
      callers.emplace_back([&ready, k, job = Job(own, callOf("sum", filled(kFloat32, {kLength}, k)))] {
        ready.arrive_and_wait();
        for (int i = 0; i < 20; ++i) EXPECT_EQ(job(), k * kLength);
      });
    }
  }
}

TEST(HostThreads, StayBoundedUnderManyCallers) {
  constexpr int kCallers = 128;
  const Real answer = seriesSum(kOnHost, 1)();
  const int64_t before = threadsInProcess();
  std::barrier everyone(kCallers + 1);
  std::vector<std::jthread> callers;
  callers.reserve(kCallers);
  for (int i = 0; i < kCallers; ++i) {
    callers.emplace_back([&, job = seriesSum(kOnHost, 4)] {
      everyone.arrive_and_wait();
      for (int repeat = 0; repeat < 5; ++repeat) EXPECT_EQ(job(), answer);
      everyone.arrive_and_wait();
      everyone.arrive_and_wait();  // a caller's helpers would end with it
    });
  }
  everyone.arrive_and_wait();
  everyone.arrive_and_wait();
  EXPECT_LT(threadsInProcess() - before - kCallers, kCallers / 2);
  everyone.arrive_and_wait();
}

TEST(HostThreads, AreNotMissedAfterFork) {
  const Job job = seriesSum(kOnHost, 4);
  const Real answer = job();
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(60);  // turns a hang into a failure
    _exit(job() == answer ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(job(), answer);
}

}  // namespace
}  // namespace tadpole::test
