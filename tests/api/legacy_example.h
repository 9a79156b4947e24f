// One set of operands for the tests of libnd4j's entry points, which must agree with NDArray on every opcode.
#pragma once

#include <array/TadPack.h>

#include "fixture.h"

namespace tadpole::test {

/// x and y are float [2, 3, 4], reduced along {0, 2}. Outputs are of type Z.
template <class Z>
struct Example {
  Example(int device, Family opFamily, int opcode) : family(opFamily), opNum(opcode) {
    std::vector<float> values(24);
    for (int i = 0; i < 24; ++i) values[i] = static_cast<float>(i * 7 % 11 + i % 3 - 1) / 16;
    x = NDArray::from({2, 3, 4}, values).to(device).dup('f');
    y = x(Slice{.step = -1}).dup();
    const Takes takes = findOp(family, opNum).takes;
    if (takes == Takes::Condition) {
      parameters = {0.5, 0, 3};
      extra = NDArray::from<float>({0.5, 0, 3});
    } else if (takes == Takes::Power) {
      parameters = {3};
      extra = NDArray::scalar(3).cast(kDataType<Z>);
    } else if (takes == Takes::Epsilon) {
      parameters = {0.25};
      extra = NDArray::from<double>({9, 9, 0.25}).cast(kDataType<Z>);
    }
    extra = extra.to(device);
  }

  static void* dataOf(const NDArray& array) { return array.device() == kHost ? array.buffer() : array.specialBuffer(); }
  void* extraParams() const { return dataOf(extra); }

  /// Each runs `call(z, zShapeInfo)` on a fresh output.
  using Call = std::function<void(void*, const LongType*)>;
  void expectWhole(const Call& call) const { expect(reference({}), call); }
  void expectAlong(const Call& call) const { expect(reference(dims), call); }
  void expectAllPairs(const Call& call) const {
    expect(x.allPairs(static_cast<sd::reduce3::Ops>(opNum), y, dims, {.type = kDataType<Z>}, parameters), call);
  }
  void expectReturned(Z value) const {
    EXPECT_TRUE(holds(NDArray::scalar(value), {}, valuesOf(reference({})))) << findOp(family, opNum).name;
  }

  Family family;
  int opNum;
  NDArray x;
  NDArray y;
  NDArray extra;
  std::vector<Number> parameters;
  Longs dims{0, 2};
  Longs permutation{1, 0, 2};

 private:
  NDArray reference(const sd::Axes& axes) const {
    const sd::ReduceOptions options{.biasCorrected = false, .type = kDataType<Z>};
    return family == Family::Reduce3 ? x.apply(static_cast<sd::reduce3::Ops>(opNum), y, axes, options, parameters)
                                     : x.apply({family, opNum}, axes, options, parameters);
  }

  void expect(const NDArray& expected, const Call& call) const {
    // Two fills, since one might be the answer.
    for (const int fill : {0, 1}) {
      const NDArray z = NDArray::full(expected.shape(), fill, kDataType<Z>, x.device());
      call(dataOf(z), z.shapeInfo());
      EXPECT_TRUE(holds(z, expected.shape(), valuesOf(expected))) << findOp(family, opNum).name;
    }
  }
};

template <class Z>
std::vector<Example<Z>> examplesOf(Family family, int device = kHost) {
  std::vector<Example<Z>> examples;
  for (int opNum = 0; opNum < std::ssize(opsOf(family)); ++opNum) examples.emplace_back(device, family, opNum);
  return examples;
}

}  // namespace tadpole::test
