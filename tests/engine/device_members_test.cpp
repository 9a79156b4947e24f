// IndexReduce's device members, called from a user's kernel on grids of any size.
#include <gtest/gtest.h>
#include <helpers/ConstantTadHelper.h>

#include <cmath>

#include "ops/cases.h"
#include "oracle/oracle.h"
#include "support/gpu.h"
#include "user_kernels.h"

namespace tadpole::test {
namespace {

using functions::indexreduce::IndexValue;

template <class T>
Memory onGpu(const std::vector<T>& values) {
  Memory memory(kOnGpu.device, (values.size() + 1) * sizeof(T));
  memory.write(std::as_bytes(std::span(values)));
  return memory;
}

class GpuDeviceMembers : public testing::Test {
 protected:
  void SetUp() override { needGpu(); }

  template <class X>
  static Outcome transform(const Call& call, int blocks, int threads, bool withPack, const Memory& reductionBuffer) {
    const Memory x(kOnGpu.device, call.x);
    const Memory z(kOnGpu.device, call.z);
    const Longs xWords = call.x.shapeInfo();
    const Memory xInfo = onGpu(xWords);
    const Memory zInfo = onGpu(call.z.shapeInfo());
    const Memory dims = onGpu(call.dims);
    const Memory params(kOnGpu.device, call.params.value_or(vectorOf(call.x.type, {0})));
    const auto words = [](const Memory& memory) { return reinterpret_cast<LongType*>(memory.data()); };
    std::vector<LongType> axes(call.dims.begin(), call.dims.end());
    const auto pack =
        sd::ConstantTadHelper::getInstance().tadForDimensions(reinterpret_cast<const LongType*>(xWords.data()), axes);
    launchTransform<X>(blocks, threads,
                       {call.op.number, x.data() + call.x.view.offset * sizeof(X), words(xInfo), params.data(),
                        z.data() + call.z.view.offset * sizeof(LongType), words(zInfo), words(dims),
                        std::ssize(call.dims), reductionBuffer.data(), withPack ? pack.specialShapeInfo() : nullptr,
                        withPack ? pack.specialOffsets() : nullptr});
    Outcome outcome{.z = call.z};
    z.read(outcome.z.bytes);
    return outcome;
  }

  template <class X>
  static void checkTransform(const Type& type) {
    const Memory reductionBuffer = onGpu(std::vector<char>(65540));
    const std::pair<Longs, Longs> shapes[] = {
        {{20'011}, {}}, {{41, 67}, {}}, {{7, 300}, {1}}, {{5, 6, 7}, {0, -1}}, {{}, {}}};
    for (int32_t number = 0; number < tadpole_op_count(TADPOLE_INDEX_REDUCE); ++number) {
      const Op op{TADPOLE_INDEX_REDUCE, number};
      Cases cases(op, type, static_cast<uint64_t>(number));
      for (const auto& [extents, dims] : shapes) {
        for (const Layout layout : {Layout::RowMajor, Layout::ColumnMajor, Layout::Stepped}) {
          cases.add({.extents = extents,
                     .dims = dims,
                     .layout = layout,
                     .outputType = kInt64,
                     .skipNan = false,
                     .companion = false});
          Call& call = cases.calls.back();
          const auto turn = static_cast<int>(cases.calls.size()) + number;
          // extraParams has x's type.
          if (takesCondition(op))
            call.params = vectorOf(type, {call.x.values().back(), 1, static_cast<Real>(turn % 16)});
          const int threads[] = {1, 37, 256, 96};
          const Outcome outcome = transform<X>(call, 1 + turn % 5, threads[turn % 4], turn % 2 == 0, reductionBuffer);
          ASSERT_EQ(Verdict(call).faultIn(outcome), "") << toText(call);
        }
      }
    }
  }

  static LongType aggregate(const std::vector<IndexValue<float>>& partials, int threads,
                            const std::vector<float>& params = {}) {
    const Memory items = onGpu(partials);
    const Memory extraParams = onGpu(params);
    launchAggregate(threads, reinterpret_cast<IndexValue<float>*>(items.data()), static_cast<int>(partials.size()),
                    params.empty() ? nullptr : reinterpret_cast<float*>(extraParams.data()));
    IndexValue<float> winner{};
    items.read(std::as_writable_bytes(std::span(&winner, 1)));
    return winner.index;
  }
};

TEST_F(GpuDeviceMembers, TransformAgreesWithTheOracleOnAnyGrid) {
  checkTransform<float>(kFloat32);
  checkTransform<int8_t>(kInt8);
  checkTransform<float16>(kFloat16);
  checkTransform<uint64_t>(kUint64);
}

TEST_F(GpuDeviceMembers, AggregatePartialsPicksByValueThenIndex) {
  for (const int threads : {1, 3, 64, 256}) {
    std::vector<IndexValue<float>> partials;
    partials.reserve(100);
    for (int i = 0; i < 100; ++i) partials.push_back({static_cast<float>(i % 7), 1000 - i});
    EXPECT_EQ(aggregate(partials, threads), 1000 - 97);
    EXPECT_EQ(aggregate(partials, threads, {3, 0, 3}), 1000 - 4);
    EXPECT_EQ(aggregate(partials, threads, {6, 0, 3}), -1);
    partials[0] = {99, -1};
    partials[50].value = NAN;
    EXPECT_EQ(aggregate(partials, threads), 1000 - 50);
  }
}

}  // namespace
}  // namespace tadpole::test
