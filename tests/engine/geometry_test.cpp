// GPU launches are arranged on the host, so their limits can be checked without a GPU, on shapes of any size.
#include <engine/validate.h>
#include <gtest/gtest.h>
#include <loops/cuda/geometry.h>
#include <loops/cuda/scratch.h>
#include <ops/ops.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace tadpole::gpu {
namespace {

using Longs = std::vector<LongType>;

void expectSharedWhole(const Launch& launch, const Geometry& geometry, const Kernels& kernels) {
  const Sharing& sharing = launch.sharing;
  const LongType outer = LongType{geometry.block.x} * geometry.block.z;
  const LongType lanes = sharing.lanesAdjacent ? outer : geometry.block.y;
  const LongType groups = sharing.lanesAdjacent ? geometry.block.y : outer;
  const int columns = geometry.function == kernels.words.function ? kernels.words.columns : 1;
  EXPECT_GE(launch.tiles * groups, launch.groups);
  EXPECT_GE(std::min(sharing.alongLanes, sharing.rowLanes), 1U);
  EXPECT_LE(LongType{sharing.alongLanes} * sharing.rowLanes, lanes * geometry.splits);
  EXPECT_EQ(sharing.alongLanes % sharing.spanLanes, 0U);
  if (sharing.lanesAdjacent) {
    EXPECT_EQ(lanes * groups % 32, 0) << "shuffles need whole warps";
  }
  if (const Neighbours& neighbours = launch.neighbours; neighbours.count > 1 && launch.tiles > 1) {
    EXPECT_EQ(groups * launch.block % (LongType{neighbours.count} * neighbours.spacing), 0)
        << "a tile holds whole outputs";
  }
  if (launch.posts) {
    EXPECT_LE(geometry.splits, lanes);
    EXPECT_LE(launch.groups * geometry.splits * 2 * kernels.partialBytes, kZeroedBytes);
  }
  if (geometry.splits > 1) {
    EXPECT_LE(launch.tiles * geometry.splits * sizeof(Meeting), kZeroedBytes);
    EXPECT_LE(kZeroedBytes + launch.groups * columns * geometry.splits * kernels.partialBytes, kSlabBytes);
  }
}

TEST(LaunchGeometry, StaysWithinCudaLimitsAndSharesAllWorkOnRandomShapes) {
  std::mt19937 random(11);  // NOLINT(cert-msc32-c,cert-msc51-cpp): repeatable on purpose.
  const auto below = [&](size_t count) { return std::uniform_int_distribution<size_t>(0, count - 1)(random); };
  for (int round = 0; round < 50'000 && !HasFailure(); ++round) {
    Longs extents(1 + below(4));
    for (LongType& extent : extents) {
      const double most = below(2) == 0 ? 7 : 44.0 / static_cast<double>(extents.size());
      extent = std::llround(std::exp2(std::uniform_real_distribution<>(0, most)(random)));
    }
    Longs order(extents.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, random);
    Longs strides(extents.size());
    LongType stride = 1;
    for (const LongType axis : order) {
      strides[axis] = stride *= below(6) == 0 ? 2 : 1;
      stride *= extents[axis];
      if (below(10) == 0) strides[axis] *= -static_cast<LongType>(below(2));
    }
    std::ranges::shuffle(order, random);
    order.resize(1 + below(order.size()));

    const DataType type = std::array{sd::UINT8, sd::HALF, sd::FLOAT32, sd::DOUBLE}[below(4)];
    const Longs x = shape::makeShapeInfo(type, extents, strides);
    const bool isArg = below(2) == 0;
    Request request{.op = isArg ? simdOps::IndexMax<void>::define() : simdOps::SummaryStatsVariance<void>::define(),
                    .x = {nullptr, x.data()},
                    .dims = order};
    const Longs z = shape::makeDenseShapeInfo(outputType(request.op, type), outputShape(request, false));
    request.z.shapeInfo = z.data();
    Job job;
    prepare(job, {}, request, false);
    const Kernels kernels = (isArg ? argKernels : momentKernels)(job.recipe);
    Launch launch{};
    const Geometry geometry = arrange(launch, job, kernels, below(2) == 0 ? 132 : 20);

    SCOPED_TRACE(toString(job.plan) + " of " + nameOf(type));
    const unsigned threads = geometry.block.x * geometry.block.y * geometry.block.z;
    EXPECT_TRUE(threads >= 1 && threads <= kBlockThreads && geometry.block.z <= 64);
    EXPECT_TRUE(geometry.splits >= 1 && geometry.splits <= 65535);
    EXPECT_LE(geometry.sharedBytes, 48 << 10);
    if (std::ranges::count(kernels.staged, geometry.function) == 0) expectSharedWhole(launch, geometry, kernels);
  }
}

}  // namespace
}  // namespace tadpole::gpu
