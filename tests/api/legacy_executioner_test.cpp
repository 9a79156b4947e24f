// Every member of NativeOpExecutioner, on each side.
#include <legacy/NativeOpExecutioner.h>

#include <cmath>

#include "legacy_example.h"

namespace tadpole::test {
namespace {

using Executioner = NativeOpExecutioner;

/// Passes an operand as libnd4j's four arguments.
auto sides(void* data, const LongType* shapeInfo, bool onGpu) {
  return std::tuple<void*, const LongType*, void*, const LongType*>(onGpu ? nullptr : data, shapeInfo,
                                                                    onGpu ? data : nullptr, nullptr);
}

auto sides(const NDArray& array) {
  return sides(Example<float>::dataOf(array), array.shapeInfo(), array.device() != kHost);
}

/// The call of a member on the example's x, on its y too for a pair op, and on the arguments that follow z.
template <bool kIsPair = false, class Z, class Member, class... Rest>
auto callOf(const Example<Z>& e, Member member, Rest... rest) {
  return [=, &e](void* z, const LongType* zInfo) {
    const auto head = std::tuple_cat(std::tuple(nullptr, e.opNum), sides(e.x), std::tuple(e.extraParams()));
    const auto tail = std::tuple_cat(sides(z, zInfo, e.x.device() != kHost), std::tuple(rest...));
    if constexpr (kIsPair) {
      std::apply(member, std::tuple_cat(head, sides(e.y), tail));
    } else {
      std::apply(member, std::tuple_cat(head, tail));
    }
  };
}

// These two names are overloaded.
constexpr auto kReduce3 = [](auto... arguments) { Executioner::execReduce3(arguments...); };
constexpr auto kSummaryStats = [](auto... arguments) { Executioner::execSummaryStats(arguments...); };

TADPOLE_ON_EACH_SIDE(NativeOpExecutioners);

TEST_P(NativeOpExecutioners, RunEveryIndexOp) {
  for (auto& e : examplesOf<LongType>(Family::IndexReduce, GetParam())) {
    const sd::TadPack pack(e.x.shapeInfo(), e.dims);
    e.expectWhole(callOf(e, Executioner::execIndexReduceScalar));
    e.expectAlong(callOf(e, Executioner::execIndexReduce, e.dims.data(), 2, nullptr, nullptr));
    e.expectAlong(callOf(e, Executioner::execIndexReduce, nullptr, 0, pack.platformShapeInfo(onGpu()),
                         pack.platformOffsets(onGpu())));
  }
}

template <class Z, class Whole, class Along>
void expectFamily(Family family, int device, Whole whole, Along along) {
  for (auto& e : examplesOf<Z>(family, device)) {
    e.expectWhole(callOf(e, whole));
    e.expectWhole(callOf(e, along, nullptr, 0));
    e.expectAlong(callOf(e, along, e.permutation.data(), 3));
  }
}

TEST_P(NativeOpExecutioners, RunEveryReduceOp) {
  expectFamily<float>(Family::ReduceSame, GetParam(), Executioner::execReduceSameScalar, Executioner::execReduceSame);
  expectFamily<double>(Family::ReduceFloat, GetParam(), Executioner::execReduceFloatScalar,
                       Executioner::execReduceFloat);
  expectFamily<bool>(Family::ReduceBool, GetParam(), Executioner::execReduceBoolScalar, Executioner::execReduceBool);
  expectFamily<LongType>(Family::ReduceLong, GetParam(), Executioner::execReduceLongScalar,
                         Executioner::execReduceLong);
}

TEST_P(NativeOpExecutioners, RunEveryPairOp) {
  for (auto& e : examplesOf<double>(Family::Reduce3, GetParam())) {
    const auto along = [&](auto member) {
      return callOf<true>(e, member, e.dims.data(), 2, nullptr, nullptr, nullptr, nullptr);
    };
    e.expectWhole(callOf<true>(e, Executioner::execReduce3Scalar));
    e.expectWhole(callOf<true>(e, kReduce3));
    e.expectAlong(along(kReduce3));
    e.expectAlong(along(Executioner::execReduce3TAD));
    e.expectAllPairs(along(Executioner::execReduce3All));
  }
}

TEST_P(NativeOpExecutioners, RunEverySummaryOp) {
  for (auto& e : examplesOf<double>(Family::SummaryStats, GetParam())) {
    e.expectWhole(callOf(e, Executioner::execSummaryStatsScalar, false));
    e.expectWhole(callOf(e, kSummaryStats, false));
    e.expectAlong(callOf(e, kSummaryStats, e.dims.data(), 2, nullptr, nullptr, false));
  }
}

TEST_P(NativeOpExecutioners, FollowTheContextsNanPolicyAndTakeOneBufferInBothPlaces) {
  const NDArray x = here(NDArray::from<float>({4, NAN, 9}));
  const NDArray z = filled({}, -1, sd::INT64);
  sd::LaunchContext context;
  for (const bool skip : {false, true}) {
    context.setSkipNan(skip);
    Executioner::execIndexReduceScalar(&context, 0, x.data<float>(), x.shapeInfo(), x.data<float>(), x.shapeInfo(),
                                       nullptr, z.data<LongType>(), z.shapeInfo(), z.data<LongType>(), z.shapeInfo());
    EXPECT_EQ(z.item<int>(), skip ? 2 : 1);
  }
}

TEST_P(NativeOpExecutioners, RefuseAxesWhereAPermutationIsDue) {
  Example<float> e(GetParam(), Family::ReduceSame, 0);
  EXPECT_TRUE(refuses("no permutation of 3 axes",
                      [&] { e.expectAlong(callOf(e, Executioner::execReduceSame, e.dims.data(), 2)); }));
}

using NativeOpExecutionerGpu = OnGpu;

TEST_F(NativeOpExecutionerGpu, UsesTheContextsStream) {
  const NDArray x = iota({4}).to(0);
  const NDArray z = NDArray::zeros({}, sd::FLOAT32, 0);
  auto* handle = static_cast<cudaStream_t>(stream());
  sd::LaunchContext* context = sd::LaunchContext::defaultContext();
  context->setCudaStream(&handle);
  const auto replay = capture([&] {
    Executioner::execReduceSameScalar(context, 0, nullptr, x.shapeInfo(), x.specialBuffer(), nullptr, nullptr, nullptr,
                                      z.shapeInfo(), z.specialBuffer(), nullptr);
  });
  context->setCudaStream(nullptr);
  EXPECT_EQ(z.item<int>(), 0);
  replay();
  EXPECT_EQ(z.item<int>(), 6);
}

}  // namespace
}  // namespace tadpole::test
