// Compiles the extremes.
#include <loops/cuda/table.cuh>

namespace tadpole::gpu {

Kernels extremumKernels(const folds::Recipe& recipe) { return kernelsAmong<Fold::Extremum, Fold::Extremum>(recipe); }

}  // namespace tadpole::gpu
