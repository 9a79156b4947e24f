// Compiles variance, products and the folds with a logarithm.
#include <loops/cuda/table.cuh>

namespace tadpole::gpu {

Kernels momentKernels(const folds::Recipe& recipe) { return kernelsAmong<Fold::SumPowers, Fold::Moments>(recipe); }

}  // namespace tadpole::gpu
