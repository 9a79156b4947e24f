// The GPU driver for selections: one launch for each heat, and one heat unless k is large.
#include <loops/cuda/device_guard.h>
#include <loops/cuda/early_launch.h>
#include <loops/cuda/heat.h>
#include <loops/cuda/large_scratch.h>
#include <loops/cuda/scratch.h>

#include <algorithm>
#include <bit>
#include <optional>

namespace tadpole::gpu {

namespace {

/// Up to this many comparisons, a thread for each TAD beats a warp.
constexpr LongType kMostThreadSteps = 512;
/// Blocks for each multiprocessor that a split launch aims for.
constexpr LongType kTopKBlocks = 20;
constexpr LongType kNearestBlocks = 2;
constexpr int kCandidateBytes = sizeof(Candidate);
constexpr LongType kSlabRoom = kSlabBytes - kZeroedBytes;

class Launcher {
 public:
  Launcher(const SelectionJob& job, const Context& context)
      : job_(job), device_(context.device), stream_(static_cast<cudaStream_t>(context.stream)) {
    check(cudaDeviceGetAttribute(&multiprocessors_, cudaDevAttrMultiProcessorCount, device_), "reading the GPU's size");
    const Offsets& origin = job.plan.origin;
    launch_.x = {job.x.data + origin.x * job.elementBytes, job.x.begin, job.x.end};
    launch_.y = {job.y.data + origin.y * job.elementBytes, job.y.begin, job.y.end};
    launch_.settings = job.recipe.settings;
    launch_.elementBytes = job.elementBytes;
    launch_.down = job.plan.kept[0];
    launch_.across = job.candidates[0];
    heat_.podium = job.podium;
    heat_.podium.values += origin.out * sizeOf(job.podium.valueType);
    heat_.podium.indices += origin.companion * sizeOf(job.podium.indexType);
  }

  void runTopK() {
    const TopKKernels kernels = topKKernels(job_.recipe.settings.type);
    setAxes(1, kWarpPiece);
    if (job_.candidates.count == 1 && job_.candidateCount <= kMostThreadSteps / job_.k &&
        launch_.tiles >= kBlockThreads) {
      return runHeats(kMostRanks,
                      [&] { start(kernels.byThread, ceilDiv(launch_.tiles, kBlockThreads), 1, kBlockThreads, 0); });
    }
    const LongType splits = splitsFor(kTopKBlocks, kMostRanks, kSlabRoom);
    runHeats(kMostRanks, [&] {
      heat_.capacity = std::max(2 * static_cast<int>(std::bit_ceil<unsigned>(heat_.k)), 4 * kWarpThreads);
      // Blocks this small take longer to start than a short TAD takes to read, so each has several.
      const LongType blocks = std::min(launch_.tiles, 8 * kTopKBlocks * multiprocessors_);
      start(kernels.byWarp, blocks, splits, kWarpThreads, heat_.capacity * kCandidateBytes);
    });
  }

  void runNearest() {
    const Plan& plan = job_.plan;
    const NearestKernel kernel = nearestKernel(job_.recipe, job_.k);
    (isOwnScore(kernel.partialBytes) ? heat_.podium.pending : launch_.sinks[0].target.finish) = job_.recipe.op.finish;
    setAxes(kernel.tads, kernel.tads);
    launch_.along = plan.reduced[0];
    launch_.sharing.rows = plan.length == 0 ? 0 : plan.length / launch_.along.extent;
    launch_.outerAxes = plan.reduced.count - 1;
    for (int i = 0; i < launch_.outerAxes; ++i) {
      launch_.axes[launch_.keptAxes + i] = {Divisor::of(plan.reduced[i + 1].extent), plan.reduced[i + 1].stride};
    }

    const auto bytesFor = [&](int k) { return kernel.tads * (k + 1) * kCandidateBytes; };
    if (job_.k > kMostNeighbours / 4) {
      check(
          cudaFuncSetAttribute(kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytesFor(kMostNeighbours)),
          "asking for shared memory");
    }
    const LongType splits = splitsFor(kNearestBlocks, kMostNeighbours, folds::kHighest<LongType>);
    runHeats(kMostNeighbours, [&] { start(kernel.function, launch_.tiles, splits, kBlockThreads, bytesFor(heat_.k)); });
  }

 private:
  /// Lists some axes, the first in blocks, and returns the number of blocks.
  LongType addAxes(const Axes& axes, LongType block) {
    LongType blocks = 1;
    for (const Axis& axis : axes) {
      const LongType size = &axis == axes.begin() ? block : 1;
      launch_.axes[launch_.keptAxes++] = {Divisor::of(ceilDiv(axis.extent, size)), axis.stride * size};
      blocks *= ceilDiv(axis.extent, size);
    }
    return blocks;
  }

  void setAxes(int rows, int candidates) {
    launch_.tiles = addAxes(job_.plan.kept, rows);
    launch_.block = candidates;
    heat_.steps = addAxes(job_.candidates, candidates);
    heat_.tadAxes = job_.plan.kept.count;
    heat_.candidateAxes = job_.candidates.count;
    heat_.rows = static_cast<int>(std::min<LongType>(rows, launch_.down.extent));
  }

  /// As many as fill the GPU, as long as each rules out most of its share and their winners fit `room`.
  LongType splitsFor(LongType blocksEach, LongType mostRanks, LongType room) {
    const LongType wanted = blocksEach * multiprocessors_ / launch_.tiles;
    if (wanted <= 1 || launch_.tiles > static_cast<LongType>(kZeroedBytes / sizeof(Meeting))) return 1;
    const LongType k = std::min(job_.k, mostRanks);
    const LongType bytesEach = launch_.tiles * heat_.rows * k * kCandidateBytes;
    const LongType splits = std::min({wanted, heat_.steps, job_.candidateCount / (8 * k), room / bytesEach});
    if (splits <= 1) return 1;
    launch_.scratch = scratch_.emplace(device_, stream_).memory();
    heat_.saved = static_cast<Candidate*>(splits * bytesEach <= kSlabRoom
                                              ? launch_.scratch + kZeroedBytes
                                              : largeScratch_.emplace(device_, stream_, splits * bytesEach).memory());
    return splits;
  }

  /// The short heat comes first, so that every baton has room.
  template <class Start>
  void runHeats(int mostRanks, Start startHeat) {
    for (heat_.k = static_cast<int>((job_.k - 1) % mostRanks) + 1; heat_.done < job_.k; heat_.k = mostRanks) {
      heat_.isLast = heat_.done + heat_.k == job_.k;
      startHeat();
      heat_.done += heat_.k;
    }
  }

  void start(const void* function, LongType blocks, LongType splits, int threads, int sharedBytes) {
    const dim3 grid(static_cast<unsigned>(std::min<LongType>(blocks, INT32_MAX)), static_cast<unsigned>(splits));
    void* arguments[] = {&launch_, &heat_};
    launchKernel(device_, function, grid, threads, arguments, sharedBytes, stream_, false);
  }

  const SelectionJob& job_;
  int device_;
  cudaStream_t stream_;
  int multiprocessors_ = 0;
  Launch launch_{};
  Heat heat_{};
  std::optional<ScratchLease> scratch_;
  std::optional<LargeScratch> largeScratch_;
};

}  // namespace

void select(SelectionJob& job, const Context& context) {
  const DeviceGuard guard(context.device);
  Launcher launcher(job, context);
  job.isNearest() ? launcher.runNearest() : launcher.runTopK();
}

}  // namespace tadpole::gpu
