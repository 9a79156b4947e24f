// What a host call costs beyond its arithmetic: through each interface, and with threads against without.
// Prints Markdown tables. TADPOLE_ISA in the environment picks the instruction set.
#include <array/NDArray.h>
#include <loops/indexreduce.h>
#include <tadpole.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <random>
#include <stdexcept>
#include <thread>
#include <vector>

#include "allocations.h"

namespace {

using sd::LongType;
using sd::NDArray;
using Call = std::function<void()>;

double nanosecondsEach(const Call& call, int calls) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) call();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / calls;
}

/// The median of each contestant's turns. They alternate, so that a slow spell of the machine hits all.
std::vector<double> race(const std::vector<Call>& contestants, int turns, double (*turn)(const Call&)) {
  std::vector<std::vector<double>> times(contestants.size());
  for (int round = 0; round < turns; ++round) {
    for (size_t i = 0; i < contestants.size(); ++i) times[i].push_back(turn(contestants[i]));
  }
  std::vector<double> medians;
  for (auto& own : times) {
    std::ranges::sort(own);
    medians.push_back(own[own.size() / 2]);
  }
  return medians;
}

double backToBack(const Call& call) {
  constexpr double kTurnNanoseconds = 2e6;
  return nanosecondsEach(call, 1 + static_cast<int>(kTurnNanoseconds / nanosecondsEach(call, 4)));
}

/// One call that finds the worker threads asleep.
double afterIdling(const Call& call) {
  std::this_thread::sleep_for(std::chrono::milliseconds(25));
  return nanosecondsEach(call, 1);
}

tadpole_tensor tensorOf(const NDArray& array) {
  return {array.buffer(), reinterpret_cast<const int64_t*>(array.shapeInfo())};
}

/// The argmax of each row of a random float matrix.
struct Problem {
  NDArray x;
  NDArray z;
  LongType axis = 1;

  Problem(LongType rows, LongType length) : x(NDArray::empty({rows, length})), z(NDArray::empty({rows}, sd::INT64)) {
    std::mt19937 engine(rows + length);
    std::normal_distribution<float> normal;
    std::generate_n(x.data<float>(), x.lengthOf(), [&] { return normal(engine); });
  }

  Call throughC(int threads) {
    const tadpole_context context{sd::kHost, threads, nullptr, 0};
    const tadpole_tensor in = tensorOf(x);
    const tadpole_tensor out = tensorOf(z);
    return [=, dim = int64_t{axis}] {
      if (tadpole_reduce(&context, TADPOLE_INDEX_REDUCE, 0, &in, nullptr, nullptr, &dim, 1, &out) != TADPOLE_OK) {
        throw std::runtime_error(tadpole_last_error());
      }
    };
  }

  /// `result` is where the call leaves its answer.
  void check(const Call& call, const NDArray& result) const {
    result.fill(-1);
    call();
    const LongType length = x.sizeAt(1);
    const float* row = x.data<float>();
    for (const LongType index : result.toVector<LongType>()) {
      if (index != std::max_element(row, row + length) - row) throw std::runtime_error("an argmax is wrong");
      row += length;
    }
  }
};

void compareInterfaces(LongType rows, LongType length) {
  Problem p(rows, length);
  NDArray fresh = p.z.dup();
  const std::vector<Call> calls = {
      p.throughC(0),
      [&] {
        functions::indexreduce::IndexReduce<float, LongType>::exec(
            0, p.x.buffer(), p.x.shapeInfo(), nullptr, p.z.buffer(), p.z.shapeInfo(), &p.axis, 1, nullptr, nullptr);
      },
      [&] { p.x.argMax({1}, {.out = &p.z}); },
      [&] { fresh = p.x.argMax({1}); },
  };
  std::vector<int64_t> allocations;
  for (const Call& call : calls) {
    p.check(call, &call == &calls.back() ? fresh : p.z);
    const int64_t before = allocationCount();
    call();
    allocations.push_back(allocationCount() - before);
  }
  if (allocations.back() == 0) throw std::runtime_error("the counter missed the allocation of a new result");

  const std::vector<double> times = race(calls, 31, backToBack);
  std::printf("| %lld x %lld |", rows, length);
  for (size_t i = 0; i < calls.size(); ++i) std::printf(" %.0f (%ld) |", times[i], allocations[i]);
  std::printf("\n");
}

void compareThreads(LongType length) {
  Problem p(1, length);
  const std::vector<Call> calls = {p.throughC(1), p.throughC(0)};
  for (const Call& call : calls) p.check(call, p.z);
  std::printf("| %lld |", length);
  for (const auto& times : {race(calls, 31, backToBack), race(calls, 15, afterIdling)}) {
    std::printf(" %.0f | %.0f | %.2f |", times[0], times[1], times[0] / times[1]);
  }
  std::printf("\n");
}

}  // namespace

int main() try {
  std::printf("Argmax of each float32 row on %s: nanoseconds a call (allocations).\n\n", tadpole::instructionSet());
  std::printf("| Shape | C | IndexReduce | NDArray, given output | NDArray, new output |\n");
  std::printf("| --- | ---: | ---: | ---: | ---: |\n");
  compareInterfaces(1, 16);
  compareInterfaces(1, 512);
  compareInterfaces(128, 10);
  compareInterfaces(4096, 1000);

  std::printf("\nArgmax of a float32 vector from C: nanoseconds a call, back to back and after 25 ms of idling.\n\n");
  std::printf("| Length | One thread | Default | Gain | Idle, one thread | Idle, default | Gain |\n");
  std::printf("| ---: | ---: | ---: | ---: | ---: | ---: | ---: |\n");
  for (LongType length = 100; length <= 10'000'000; length *= 10) {
    compareThreads(length);
    if (length == 10'000'000) break;
    compareThreads(2 * length);
    compareThreads(4 * length);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "small_calls: %s\n", error.what());
  return 1;
}
