// Bad input is refused with a message that names the cause, and the output is left as it was: with a code in C, and
// with an exception in C++.
#include <engine/reduce.h>
#include <execution/device.h>
#include <ops/op_table.h>

#include "contract/target.h"
#include "support/gpu.h"

namespace tadpole::test {
namespace {

using Words = std::vector<std::string>;

Tensor table() { return tensorOf(kFloat32, counting(6), rowMajor({2, 3})); }
Call rowSums() { return callOf("sum", table(), {{1}}); }
Call rowDots(Tensor y) { return callOf("dot", table(), {{1}, std::move(y)}); }

void expectNamed(const std::string& message, const Words& words) {
  for (const std::string& word : words) EXPECT_THAT(message, testing::ContainsRegex(word));
}

/// The call as a C++ caller would make it.
void reduceInCpp(const tadpole_context& context, const Call& call, const Buffers& buffers) {
  std::vector<std::vector<LongType>> shapeInfos;
  const auto operand = [&](const std::optional<Tensor>& tensor, std::byte* buffer) {
    if (!tensor) return Result{};
    const Longs words = tensor->shapeInfo();
    return Result{tensor->bytes.empty() ? nullptr : buffer + tensor->view.offset * tensor->type.size,
                  shapeInfos.emplace_back(words.begin(), words.end()).data()};
  };
  const Result x = operand(call.x, buffers.x);
  const Result y = operand(call.y, buffers.y);
  const std::vector<LongType> dims(call.dims.begin(), call.dims.end());
  const Values values = call.params ? call.params->values() : Values{};
  const std::vector<Number> parameters(values.begin(), values.end());
  reduce({context.device, context.threads}, {.op = findOp(static_cast<Family>(call.op.family), call.op.number),
                                             .x = {x.data, x.shapeInfo},
                                             .y = {y.data, y.shapeInfo},
                                             .dims = dims,
                                             .parameters = parameters,
                                             .z = operand(call.z, buffers.z),
                                             .companion = operand(call.companion, buffers.companion),
                                             .allPairs = call.op.isAllPairs()});
}

template <class Error = std::invalid_argument>
void expectRefusal(const tadpole_context& context, const Call& call, const Buffers& buffers, const Words& words) {
  SCOPED_TRACE(toText(call));
  const int32_t status = std::is_same_v<Error, DeviceError> ? TADPOLE_DEVICE_ERROR : TADPOLE_BAD_ARGUMENT;
  EXPECT_EQ(invoke(context, call, buffers), status);
  const std::string message = tadpole_last_error();
  expectNamed(message, words);
  EXPECT_THAT([&] { reduceInCpp(context, call, buffers); }, testing::ThrowsMessage<Error>(testing::Eq(message)));
}

void expectUntouched(const Memory& memory, const Tensor& before) {
  std::vector<std::byte> after(before.bytes.size());
  memory.read(after);
  EXPECT_TRUE(after == before.bytes) << "a refused call wrote to " << toText(before);
}

/// The buffers are in host memory, whatever the context says.
template <class Error = std::invalid_argument>
void expectRefusalInPlace(const tadpole_context& context, const Words& words) {
  Call call = rowSums();
  expectRefusal<Error>(context, call, {.x = call.x.bytes.data(), .z = call.z.bytes.data()}, words);
  EXPECT_EQ(call.z.values(), Values(2, 77));
}

class Refuses : public TargetTest {
 protected:
  static void refused(const Call& call, const Words& words) {
    const int device = context().device;
    const Memory x(device, call.x);
    const Memory y(device, call.y.value_or(call.x));
    const Memory z(device, call.z);
    const Memory companion(device, call.companion.value_or(call.z));
    expectRefusal(context(), call, {x.data(), y.data(), z.data(), companion.data()}, words);
    expectUntouched(z, call.z);
    expectUntouched(companion, call.companion.value_or(call.z));
    EXPECT_EQ(reduce("sum", table()), Values{15}) << "the next call must work";
  }

  /// All operands lie in one buffer, at these byte offsets.
  static void refusedInOneBuffer(const Call& call, size_t x, size_t y, size_t z, size_t companion, const Words& words) {
    const Tensor before = vectorOf(kFloat32, counting(64));
    const Memory memory(context().device, before);
    std::byte* base = memory.data();
    expectRefusal(context(), call, {base + x, base + y, base + z, base + companion}, words);
    expectUntouched(memory, before);
  }

  static void refusedDescriptor(const Longs& shapeInfo, Words words) {
    Call call = callOf("sum", table());
    call.x.rawShapeInfo = shapeInfo;
    words.emplace_back("\\bx\\b");
    refused(call, words);
  }
};
INSTANTIATE_TEST_SUITE_P(, Refuses, testing::Values("Host", "Gpu"), [](const auto& test) { return test.param; });

TEST_P(Refuses, ARankOutOfRange) {
  refusedDescriptor({33, 0, 0, 0}, {"rank", "33", "32"});
  refusedDescriptor({-1, 0, 0, 0}, {"rank", "-1"});
}

TEST_P(Refuses, ANegativeExtent) { refusedDescriptor({2, 2, -3, 3, 1, 8192, 1, 99}, {"extent", "-3"}); }

TEST_P(Refuses, ADescriptorWithoutANumericType) {
  refusedDescriptor({1, 6, 1, 0, 1, 99}, {"type"});
  refusedDescriptor({1, 6, 1, 1048576, 1, 99}, {"type", "1048576"});
}

TEST_P(Refuses, ACountPast63Bits) { refusedDescriptor({2, 4294967296, 4294967296, 0, 0, 8192, 0, 99}, {"2\\^63"}); }

TEST_P(Refuses, StridesThatReachPastAnyMemory) {
  refusedDescriptor({1, 3, INT64_MAX / 2, 8192, 0, 99}, {"strides", "4611686018427387903"});
}

TEST_P(Refuses, AnAxisOutOfRange) {
  Call call = callOf("sum", filled(kFloat32, {2, 3, 4}, 1), {{0}});
  for (const int64_t axis : {3, -4, INT32_MAX}) {
    call.dims = Longs{0, axis};
    refused(call, {"dim", std::to_string(axis), "3"});
  }
}

TEST_P(Refuses, AnUnknownFamilyOrOpcode) {
  Call call = rowSums();
  for (const int32_t family : {-1, 8}) {
    call.op = Op{family, 0};
    refused(call, {"family", std::to_string(family)});
  }
  for (const int32_t number : {-1, 7}) {
    call.op = Op{TADPOLE_REDUCE_SAME, number};
    refused(call, {"op", std::to_string(number), "6"});
  }
}

TEST_P(Refuses, AnOutputOfTheWrongType) {
  const std::tuple<const char*, Type, Type, const char*> cases[] = {{"sum", kFloat32, kInt32, "float"},
                                                                    {"sum", kInt8, kInt16, "int64"},
                                                                    {"mean", kInt32, kInt32, "float"},
                                                                    {"argmax", kFloat32, kFloat32, "int64"},
                                                                    {"count_nonzero", kFloat32, kInt32, "int64"},
                                                                    {"any", kFloat32, kUint8, "bool"}};
  for (const auto& [op, input, output, wanted] : cases) {
    refused(callOf(op, filled(input, {4}, 1), {.output = output}), {"\\bz\\b", output.name, wanted});
  }
}

TEST_P(Refuses, Int32IndicesThatMightNotFit) {
  refused(callOf("argmax", tensorOf(kUint8, {0}, {{2147483649}, {0}}), {.output = kInt32}), {"int32", "int64"});
}

TEST_P(Refuses, AnOutputOfTheWrongShape) {
  Call call = rowSums();
  call.z = filled(kFloat32, {3}, 77);
  refused(call, {"\\bz\\b", "\\[3\\]", "\\[2\\]"});
  call = callOf("sum", filled(kFloat32, {2, 3, 4}, 1), {{2}});
  call.z = filled(kFloat32, {3, 2}, 77);
  refused(call, {"\\bz\\b", "\\[3, 2\\]", "\\[2, 3\\]"});
}

TEST_P(Refuses, AnOutputThatOverlapsItself) {
  Call call = rowSums();
  call.z.view.strides = Longs{0};
  refused(call, {"\\bz\\b", "overlap"});
  call = callOf("sum", filled(kFloat32, {2, 3, 4}, 1), {{2}});
  call.z.view.strides = Longs{2, 1};
  refused(call, {"\\bz\\b", "overlap"});
}

TEST_P(Refuses, AnOutputThatOverlapsAnInputOrTheOtherOutput) {
  refusedInOneBuffer(rowSums(), 0, 0, 20, 0, {"\\bz\\b", "overlap", "\\bx\\b"});
  refusedInOneBuffer(rowSums(), 4, 0, 0, 0, {"\\bz\\b", "overlap", "\\bx\\b"});
  refusedInOneBuffer(rowDots(table()), 0, 64, 72, 0, {"\\bz\\b", "overlap", "\\by\\b"});
  Call both = callOf("variance", table(), {{1}});
  both.companion = both.z;
  refusedInOneBuffer(both, 0, 0, 64, 68, {"companion", "overlap", "\\bz\\b"});
  refusedInOneBuffer(both, 0, 0, 64, 8, {"companion", "overlap", "\\bx\\b"});
}

TEST_P(Refuses, APointerThatIsNotAlignedToItsElements) {
  refusedInOneBuffer(rowSums(), 1, 0, 64, 0, {"\\bx\\b", "align"});
  refusedInOneBuffer(rowSums(), 0, 0, 66, 0, {"\\bz\\b", "align"});
}

TEST_P(Refuses, NullDataThatIsNotEmpty) {
  Call call = rowSums();
  call.x.bytes.clear();
  refused(call, {"\\bx\\b", "null"});
  call = rowSums();
  call.z.bytes.clear();
  refused(call, {"\\bz\\b", "null"});
  Tensor y = table();
  y.bytes.clear();
  refused(rowDots(y), {"\\by\\b", "null"});
}

TEST_P(Refuses, TheIndexOfAnExtremeOfNothing) {
  for (const char* op : {"argmax", "argmin", "argamax", "argamin"}) {
    refused(callOf(op, filled(kFloat32, {0, 3}, 0), {{0}}), {op, "empty"});
  }
}

TEST_P(Refuses, AMissingOrUnwantedY) {
  refused(callOf("dot", table()), {"dot", "\\by\\b"});
  refused(callOf("sum", table(), {.y = table()}), {"sum", "\\by\\b"});
}

TEST_P(Refuses, AYOfAnotherTypeOrShape) {
  refused(rowDots(filled(kFloat64, {2, 3}, 1)), {"\\by\\b", "float64", "float32"});
  refused(rowDots(filled(kFloat32, {2}, 1)), {"\\by\\b", "\\[2\\]", "\\[2, 3\\]"});
  refused(callOf("dot", table(), {.y = filled(kFloat32, {3, 2}, 1)}), {"\\by\\b", "\\[3, 2\\]", "\\[2, 3\\]"});
}

TEST_P(Refuses, AllPairsOfTadsThatDifferInLength) {
  Call call = rowDots(filled(kFloat32, {2, 4}, 1));
  call.op = call.op.overAllPairs();
  call.z = filled(kFloat32, {2, 2}, 77);
  refused(call, {"\\by\\b", "4", "3"});
}

TEST_P(Refuses, MissingParameters) {
  for (const char* op : {"match_condition", "first_index", "last_index"}) {
    refused(callOf(op, table()), {op, "compare"});
    refused(callOf(op, table(), {.params = vectorOf(kFloat64, {1, 0})}), {op, "mode"});
  }
  refused(callOf("norm_p", table()), {"norm_p", "\\bp\\b"});
}

TEST_P(Refuses, AnUnknownMatchMode) {
  for (const Real mode : {-1.0, 16.0, 2.5}) {
    refused(callOf("match_condition", table(), {.params = vectorOf(kFloat64, {1, 0, mode})}),
            {"mode", toText(mode), "15"});
  }
}

TEST_P(Refuses, ACompanionThatTheOpLacksOrThatDoesNotFit) {
  Call call = rowSums();
  call.companion = call.z;
  refused(call, {"sum", "companion"});
  call = callOf("argmax", table(), {{1}});
  call.companion = filled(kFloat32, {3}, 77);
  refused(call, {"companion", "\\[3\\]", "\\[2\\]"});
  call.companion = filled(kInt32, {2}, 77);
  refused(call, {"companion", "int32", "float"});
}

TEST(RefusesArguments, ThatAreNullOrNegative) {
  Call call = rowSums();
  const Longs xShape = call.x.shapeInfo();
  const Longs zShape = call.z.shapeInfo();
  const tadpole_tensor x{call.x.bytes.data(), xShape.data()};
  const tadpole_tensor z{call.z.bytes.data(), zShape.data()};
  const tadpole_tensor shapeless{x.data, nullptr};
  const auto refused = [&](const tadpole_tensor* input, const int64_t* dims, int64_t dimCount,
                           const tadpole_tensor* output, const Words& words) {
    EXPECT_EQ(tadpole_reduce(nullptr, TADPOLE_REDUCE_SAME, 0, input, nullptr, nullptr, dims, dimCount, output),
              TADPOLE_BAD_ARGUMENT);
    expectNamed(tadpole_last_error(), words);
    EXPECT_EQ(call.z.values(), Values(2, 77));
  };
  refused(nullptr, call.dims.data(), 1, &z, {"\\bx\\b", "null"});
  refused(&shapeless, call.dims.data(), 1, &z, {"\\bx\\b", "null"});
  refused(&x, call.dims.data(), 1, nullptr, {"\\bz\\b", "null"});
  refused(&x, nullptr, 1, &z, {"dims", "null"});
  refused(&x, call.dims.data(), -1, &z, {"dim_count", "-1"});
}

TEST(RefusesAContext, WithANegativeThreadCountOrDevice) {
  expectRefusalInPlace({-1, -2, nullptr, 0}, {"threads", "-2"});
  expectRefusalInPlace({-2, 0, nullptr, 0}, {"device", "-2"});
}

TEST(RefusesAContext, WithADeviceThatDoesNotExist) {
  const int32_t count = tadpole_device_count();
  if (count == 0) return expectRefusalInPlace<DeviceError>(kOnGpu, {"GPU|CUDA"});
  expectRefusalInPlace({count, 0, nullptr, 0}, {"device is " + std::to_string(count), "GPU"});
}

class GpuRefuses : public testing::Test {
  void SetUp() override { needGpu(); }
};

TEST_F(GpuRefuses, PageableHostMemory) {
  expectRefusalInPlace(kOnGpu, {"\\bx\\b", "host"});
  Call call = rowSums();
  const Memory x(kOnGpu.device, call.x);
  expectRefusal(kOnGpu, call, {.x = x.data(), .z = call.z.bytes.data()}, {"\\bz\\b", "host"});
  EXPECT_EQ(call.z.values(), Values(2, 77));
}

}  // namespace
}  // namespace tadpole::test
