// Compiles the plain sums.
#include <loops/cuda/table.cuh>

namespace tadpole::gpu {

Kernels sumKernels(const folds::Recipe& recipe) { return kernelsAmong<Fold::Sum, Fold::SumSquares>(recipe); }

}  // namespace tadpole::gpu
