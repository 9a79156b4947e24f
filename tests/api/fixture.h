// What the API tests share: a fixture that runs each test on the host and on a GPU, and a few checks.
#pragma once

#include <array/NDArray.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef TADPOLE_CUDA
#include <vector_types.h>
#else
struct dim3 {};
#endif

namespace tadpole::test {

using sd::NDArray;
using sd::Slice;
using Longs = std::vector<LongType>;
using Reals = std::vector<double>;

#define TADPOLE_ROW(ID, T, NAME, BITS) sd::ID,
inline constexpr DataType kEveryType[] = {TADPOLE_DATA_TYPES(TADPOLE_ROW)};
#undef TADPOLE_ROW

/// 0, 1, 2... row by row, on the host.
NDArray iota(const sd::Shape& shape, DataType type = sd::FLOAT32);

Reals valuesOf(const NDArray& array);

/// The array has this shape and these values, to float's precision; NaN equals NaN.
testing::AssertionResult holds(const NDArray& array, const Longs& shape, const Reals& values);

/// The action throws an `Error` whose message has `text` in it.
template <class Error = std::invalid_argument>
testing::AssertionResult refuses(const std::string& text, const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if (std::string(error.what()).find(text) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the message is: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// The parameter is the device.
class OnEachSide : public testing::TestWithParam<int> {
 protected:
  void SetUp() override;
  static bool onGpu() { return GetParam() != kHost; }
  static NDArray here(const NDArray& array) { return array.to(GetParam()); }
  static NDArray filled(const sd::Shape& shape, double value, DataType type = sd::FLOAT32) {
    return NDArray::full(shape, value, type, GetParam());
  }
};

std::string sideName(const testing::TestParamInfo<int>& info);

#define TADPOLE_ON_EACH_SIDE(SUITE) \
  using SUITE = OnEachSide;         \
  INSTANTIATE_TEST_SUITE_P(, SUITE, testing::Values(kHost, 0), sideName)

/// Has a non-blocking stream on GPU 0.
class OnGpu : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Captures what `enqueue` puts on the stream, and returns a function that replays it and waits.
  std::function<void()> capture(const std::function<void()>& enqueue) const;

  void* stream() const { return stream_; }

 private:
  void* stream_ = nullptr;
};

}  // namespace tadpole::test
