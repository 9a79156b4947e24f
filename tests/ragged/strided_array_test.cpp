// array_sum and array_inner, on small integers whose sums are exact.
#include <engine/strided_array.h>

#include "ragged/ragged_call.h"
#include "support/random.h"

namespace tadpole::test {
namespace {

using testing::HasSubstr;

class StridedArrays : public OnBackend {};
TADPOLE_ON_BOTH_BACKENDS(StridedArrays);

Tensor elements(const Type& type, int64_t count, int64_t length, int64_t stride, Random& random) {
  const int64_t reach = std::max<int64_t>(count - 1, 0) * std::abs(stride);
  Tensor tensor(type, {{count, length}, {stride, 1}, stride < 0 ? reach : 0}, reach + length);
  tensor.fill({kNan});
  for (const int64_t position : tensor.view.positions()) tensor.set(position, random.between(-3, 3));
  return tensor;
}

TEST_P(StridedArrays, SumsAndInnerProductsOfAKernelSampleSkipThePadding) {
  const tadpole_context where = context();
  Random random(5);
  for (const Type& type : {kFloat32, kFloat64}) {
    for (const int64_t length : {1, 3, 4, 9, 16}) {
      for (const int64_t count : {0, 1, 37, 5000}) {
        const Tensor a = elements(type, count, length, random.pick<int64_t>({length, length + 1, -length - 2}), random);
        const Tensor b = elements(type, count, length, random.pick<int64_t>({length, 2 * length, 0}), random);
        const Values as = a.values();
        const Values bs = b.values();
        Values expected(length + 2);
        expected.back() = 42;
        for (size_t i = 0; i < as.size(); ++i) {
          expected[i % length] += as[i];
          expected[length] += as[i] * bs[i];
        }

        Tensor out = filled(type, {length + 2}, 42);
        const Memory aMemory(where.device, a), bMemory(where.device, b), outMemory(where.device, out);
        const std::byte* first = aMemory.data() + a.view.offset * type.size;
        const int64_t aStride = a.view.strides[0] * type.size;
        ASSERT_EQ(tadpole_array_inner(&where, type.code, first, bMemory.data(), outMemory.data() + length * type.size,
                                      count, aStride, b.view.strides[0] * type.size, length),
                  TADPOLE_OK)
            << tadpole_last_error();
        ASSERT_EQ(tadpole_array_sum(&where, type.code, first, outMemory.data(), count, aStride, length), TADPOLE_OK)
            << tadpole_last_error();
        outMemory.read(out.bytes);
        EXPECT_EQ(out.values(), expected) << toText(a) << toText(b);
      }
    }
  }
}

TEST(StridedArray, BadLayoutsAreRefusedWithNothingWritten) {
  const std::array<double, 8> a{};
  double out = 42;
  const auto expectRefused = [&](int32_t status, const char* cause) {
    EXPECT_EQ(status, TADPOLE_BAD_ARGUMENT);
    EXPECT_THAT(tadpole_last_error(), HasSubstr(cause));
  };
  expectRefused(tadpole_array_sum(nullptr, TADPOLE_FLOAT64, a.data(), &out, 2, 12, 1),
                "byte_stride is 12; expected a multiple of 8");
  expectRefused(tadpole_array_inner(nullptr, TADPOLE_FLOAT32, a.data(), a.data(), &out, 2, 4, 6, 1),
                "b_byte_stride is 6");
  expectRefused(tadpole_array_sum(nullptr, TADPOLE_INT64, a.data(), &out, 2, 8, 1), "type is int64");
  expectRefused(tadpole_array_sum(nullptr, TADPOLE_FLOAT64, a.data(), &out, -1, 8, 1), "count is -1");
  expectRefused(tadpole_array_sum(nullptr, TADPOLE_FLOAT64, a.data(), &out, 2, 8, 0), "type_length is 0");
  expectRefused(tadpole_array_sum(nullptr, TADPOLE_FLOAT64, nullptr, &out, 2, 8, 1), "null data");
  EXPECT_EQ(out, 42);
}

TEST(StridedArray, TheTypedFormsTakeTheirTypeFromThePointers) {
  const std::array<float, 6> a{1, 2, -1, 3, 4, -1};
  std::array<float, 3> out{};
  arraySum({}, a.data(), out.data(), 2, 12, 2);
  arrayInner({}, a.data(), a.data(), &out[2], 2, 12, 0, 2);
  EXPECT_THAT(out, testing::ElementsAre(4, 6, 16));
}

}  // namespace
}  // namespace tadpole::test
