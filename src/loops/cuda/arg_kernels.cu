// Compiles the extremes with an index.
#include <loops/cuda/table.cuh>

namespace tadpole::gpu {

Kernels argKernels(const folds::Recipe& recipe) { return kernelsAmong<Fold::ArgExtremum, Fold::ArgExtremum>(recipe); }

}  // namespace tadpole::gpu
