// The GPU driver: one launch for each call.
#include <loops/cuda/device_guard.h>
#include <loops/cuda/early_launch.h>
#include <loops/cuda/geometry.h>
#include <loops/cuda/scratch.h>

#include <algorithm>
#include <optional>
#include <sstream>

namespace tadpole::gpu {

namespace {

Kernels kernelsFor(const folds::Recipe& recipe) {
  const Fold fold = recipe.op.fold;
  if (fold == Fold::Extremum) return extremumKernels(recipe);
  if (fold == Fold::ArgExtremum) return argKernels(recipe);
  if (fold <= Fold::Find) return matchKernels(recipe);
  if (fold <= Fold::SumSquares) return sumKernels(recipe);
  if (fold <= Fold::Moments) return momentKernels(recipe);
  return fold <= Fold::Euclidean ? distanceKernels(recipe) : similarityKernels(recipe);
}

Geometry arrangeFor(Launch& launch, const Job& job, int device) {
  int multiprocessors = 0;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device), "reading the GPU's size");
  return arrange(launch, job, kernelsFor(job.recipe), multiprocessors);
}

}  // namespace

void run(Job& job, const Context& context) {
  const DeviceGuard guard(context.device);
  auto* stream = static_cast<cudaStream_t>(context.stream);
  Launch launch{};
  const Geometry geometry = arrangeFor(launch, job, context.device);
  std::optional<ScratchLease> scratch;
  if (geometry.splits > 1) launch.scratch = scratch.emplace(context.device, stream).memory();
  const LongType layers = ceilDiv(launch.tiles, INT32_MAX);
  const dim3 grid(ceilDiv(launch.tiles, layers), geometry.splits, layers);
  void* arguments[] = {&launch};
  launchKernel(context.device, geometry.function, grid, geometry.block, arguments, geometry.sharedBytes, stream,
               geometry.startsEarly);
}

std::string explain(Job& job, const Context& context) {
  Launch launch{};
  const Geometry geometry = arrangeFor(launch, job, context.device);
  std::ostringstream text;
  text << geometry.pattern << " in blocks of " << geometry.block.x << 'x' << geometry.block.y << 'x' << geometry.block.z
       << ", " << launch.tiles << " tiles in " << geometry.splits << " splits";
  return text.str();
}

}  // namespace tadpole::gpu
