// The CUDA entries of libnd4j's classes, with descriptors in host and in device memory.
#include <loops/indexreduce.h>
#include <loops/reduce3.h>
#include <loops/reduce_bool.h>
#include <loops/reduce_float.h>
#include <loops/reduce_long.h>
#include <loops/reduce_same.h>
#include <loops/summarystatsreduce.h>

#include "legacy_example.h"

namespace tadpole::test {
namespace {

using sd::TadPack;
using Index = functions::indexreduce::IndexReduce<float, LongType>;

class CudaEntriesGpu : public OnGpu {
 protected:
  cudaStream_t* cudaStream() {
    handle_ = static_cast<cudaStream_t>(stream());
    return &handle_;
  }

  /// A copy in device memory, exactly as long as the original, that lasts until the test ends.
  LongType* upload(const Longs& words) { return uploads_.emplace_back(NDArray::from(words).to(0)).data<LongType>(); }
  LongType* upload(const LongType* shapeInfo) {
    return upload(Longs(shapeInfo, shapeInfo + shape::shapeInfoLength(shapeInfo)));
  }

  template <class Function, class Z, class FirstOp>
  void expectFamily(Family family) {
    for (auto& e : examplesOf<Z>(family, 0)) {
      const void* x = e.x.specialBuffer();
      const LongType* xInfo = e.x.shapeInfo();
      void* extra = e.extraParams();
      e.expectWhole([&](void* z, auto* zInfo) {
        Function::execReduceScalar({}, cudaStream(), e.opNum, x, nullptr, xInfo, extra, z, nullptr, zInfo, nullptr, 1,
                                   nullptr, nullptr);
      });
      e.expectAlong([&](void* z, auto* zInfo) {
        Function::execReduceXD({}, cudaStream(), e.opNum, x, upload(xInfo), nullptr, extra, nullptr, z, upload(zInfo),
                               nullptr, e.permutation.data());
      });
      if (e.opNum != 0) continue;
      e.expectWhole([&](void* z, auto* zInfo) {
        Function::template intermediateScalar<FirstOp>({}, nullptr, x, upload(xInfo), xInfo, extra, z, upload(zInfo),
                                                       zInfo, nullptr, 0, nullptr, nullptr);
      });
      e.expectAlong([&](void* z, auto* zInfo) {
        Function::template intermediateXD<FirstOp>({}, nullptr, x, nullptr, xInfo, extra, nullptr, z, nullptr, zInfo,
                                                   upload(e.permutation));
      });
    }
  }

 private:
  cudaStream_t handle_ = nullptr;
  std::vector<NDArray> uploads_;
};

TEST_F(CudaEntriesGpu, IndexReduceRunsEveryOpcode) {
  for (auto& e : examplesOf<LongType>(Family::IndexReduce, 0)) {
    const void* x = e.x.specialBuffer();
    const LongType* xInfo = e.x.shapeInfo();
    const TadPack pack(xInfo, e.dims);
    const NDArray extraOnHost = e.extra.toHost();
    e.expectWhole([&](void* z, auto* /*zInfo*/) {
      Index::executeIndexReduceScalar({}, cudaStream(), e.opNum, x, upload(xInfo), 3, e.extraParams(), z,
                                      upload(Longs{0, 262144, 1, 99}), 0, nullptr, 0, 1, nullptr, nullptr, nullptr,
                                      nullptr);
    });
    e.expectAlong([&](void* z, auto* zInfo) {
      Index::executeIndexReduce({}, cudaStream(), e.opNum, x, xInfo, 3, extraOnHost.buffer(), z, zInfo, 1,
                                e.dims.data(), 2, 1, nullptr, nullptr, pack.primaryShapeInfo(), pack.primaryOffsets());
    });
    for (LongType* dims : {upload(e.dims), static_cast<LongType*>(nullptr)}) {
      e.expectAlong([&](void* z, auto* zInfo) {
        Index::executeIndexReduce({}, cudaStream(), e.opNum, x, upload(xInfo), 3, e.extraParams(), z, upload(zInfo), 1,
                                  dims, 2, 1, nullptr, nullptr, pack.specialShapeInfo(), pack.specialOffsets());
      });
    }
  }
}

TEST_F(CudaEntriesGpu, ReduceFunctionsRunEveryOpcode) {
  using namespace functions::reduce;
  expectFamily<ReduceSameFunction<float>, float, simdOps::Sum<float>>(Family::ReduceSame);
  expectFamily<ReduceFloatFunction<float, double>, double, simdOps::Mean<float, double>>(Family::ReduceFloat);
  expectFamily<ReduceBoolFunction<float, bool>, bool, simdOps::Any<float, bool>>(Family::ReduceBool);
  expectFamily<ReduceLongFunction<float, LongType>, LongType, simdOps::CountNonZero<float, LongType>>(
      Family::ReduceLong);
}

TEST_F(CudaEntriesGpu, Reduce3RunsEveryOpcode) {
  using Pair = functions::reduce3::Reduce3<float, double>;
  for (auto& e : examplesOf<double>(Family::Reduce3, 0)) {
    const void* x = e.x.specialBuffer();
    const void* y = e.y.specialBuffer();
    const LongType* xInfo = upload(e.x.shapeInfo());
    const LongType* yInfo = upload(e.y.shapeInfo());
    const TadPack xPack(e.x.shapeInfo(), e.dims);
    const TadPack yPack(e.y.shapeInfo(), e.dims);
    e.expectWhole([&](void* z, auto* zInfo) {
      Pair::execScalar({}, cudaStream(), e.opNum, x, xInfo, y, yInfo, e.extraParams(), z, zInfo, nullptr, nullptr,
                       nullptr);
    });
    e.expectAlong([&](void* z, auto* zInfo) {
      Pair::exec({}, cudaStream(), e.opNum, x, xInfo, y, yInfo, e.extraParams(), z, zInfo, upload(e.dims), 2, 1,
                 nullptr, xPack.specialShapeInfo(), xPack.specialOffsets(), yPack.specialShapeInfo(),
                 yPack.specialOffsets());
    });
    e.expectAllPairs([&](void* z, auto* zInfo) {
      Pair::execAll({}, cudaStream(), e.opNum, x, xInfo, y, yInfo, e.extraParams(), z, upload(zInfo), nullptr, 0, 1,
                    nullptr, xPack.specialShapeInfo(), xPack.specialOffsets(), yPack.specialShapeInfo(),
                    yPack.specialOffsets());
    });
  }
}

TEST_F(CudaEntriesGpu, SummaryStatsReduceRunsEveryOpcode) {
  using Stats = functions::summarystats::SummaryStatsReduce<float, double>;
  dim3 launch;
  for (auto& e : examplesOf<double>(Family::SummaryStats, 0)) {
    const void* x = e.x.specialBuffer();
    const LongType* xInfo = e.x.shapeInfo();
    const TadPack pack(xInfo, e.dims);
    e.expectWhole([&](void* z, auto* zInfo) {
      Stats::execSummaryStatsReduceScalar(launch, cudaStream(), e.opNum, x, nullptr, xInfo, nullptr, z, nullptr, zInfo,
                                          nullptr, nullptr, false, nullptr);
    });
    e.expectAlong([&](void* z, auto* zInfo) {
      Stats::execSummaryStatsReduce(launch, cudaStream(), e.opNum, x, upload(xInfo), nullptr, nullptr, z, upload(zInfo),
                                    nullptr, pack.specialShapeInfo(), pack.specialOffsets(), false, nullptr);
    });
    e.expectAlong([&](void* z, auto* zInfo) {
      Stats::execSummaryStatsReduce(launch, cudaStream(), e.opNum, x, nullptr, xInfo, nullptr, z, nullptr, zInfo,
                                    e.dims.data(), 2, nullptr, nullptr, false, nullptr);
    });
  }
}

TEST_F(CudaEntriesGpu, ACaptureTakesHostDescriptorsAndRefusesDeviceOnes) {
  const NDArray x = iota({2, 3}).to(0);
  const NDArray z = NDArray::full({2}, -1, sd::INT64, 0);
  const LongType* onDevice = upload(x.shapeInfo());
  const TadPack pack(x.shapeInfo(), {1});
  const LongType* tad = pack.specialShapeInfo();
  const LongType* offsets = pack.specialOffsets();
  LongType axis = 1;
  const auto launch = [&](const LongType* xInfo) {
    Index::executeIndexReduce({}, cudaStream(), 0, x.specialBuffer(), xInfo, 2, nullptr, z.specialBuffer(),
                              z.shapeInfo(), 1, &axis, 1, 1, nullptr, nullptr, tad, offsets);
  };
  const auto replay = capture([&] {
    EXPECT_TRUE(refuses("captur", [&] { launch(onDevice); }));
    launch(x.shapeInfo());
  });
  EXPECT_TRUE(holds(z, {2}, {-1, -1}));
  x.p(1, 9);
  replay();
  EXPECT_TRUE(holds(z, {2}, {1, 2}));
}

void argMaxOf(const NDArray& x, const LongType* xInfo, const NDArray& z) {
  using Operands = Example<LongType>;
  Index::executeIndexReduceScalar({}, nullptr, 0, Operands::dataOf(x), xInfo, 1, nullptr, Operands::dataOf(z),
                                  z.shapeInfo(), 0, nullptr, 0, 1, nullptr, nullptr, nullptr, nullptr);
}

TEST_F(CudaEntriesGpu, RunOnTheDeviceThatHoldsXAndLeaveTheCurrentOne) {
  const int last = device::count() - 1;
  const int current = device::current();
  const NDArray x = iota({5}).to(last);
  const NDArray z = NDArray::zeros({}, sd::INT64, last);
  argMaxOf(x, x.shapeInfo(), z);
  EXPECT_EQ(device::current(), current);
  EXPECT_EQ(z.item<int>(), 4);
}

TEST_F(CudaEntriesGpu, ABadDescriptorInDeviceMemoryIsRefused) {
  const NDArray x = iota({5}).to(0);
  const NDArray z = NDArray::full({}, -1, sd::INT64, 0);
  EXPECT_TRUE(refuses("1000", [&] { argMaxOf(x, upload(Longs{1000, 0, 0, 0}), z); }));
  EXPECT_TRUE(refuses("x has type int32", [&] { argMaxOf(x, upload(iota({5}, sd::INT32).shapeInfo()), z); }));
  EXPECT_EQ(z.item<int>(), -1);
}

TEST(CudaEntries, NeverFallBackToTheHost) {
  const NDArray x = iota({5});
  const NDArray z = NDArray::full({}, -1, sd::INT64);
  if (device::count() == 0) {
    EXPECT_THROW(argMaxOf(x, x.shapeInfo(), z), DeviceError);
  } else {
    EXPECT_THROW(argMaxOf(x, x.shapeInfo(), z), std::invalid_argument);
  }
  EXPECT_EQ(z.item<int>(), -1);
}

}  // namespace
}  // namespace tadpole::test
