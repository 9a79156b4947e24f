// Compiles the pair folds that are one sum.
#include <loops/cuda/table.cuh>

namespace tadpole::gpu {

Kernels distanceKernels(const folds::Recipe& recipe) { return kernelsAmong<Fold::Dot, Fold::Euclidean>(recipe); }

}  // namespace tadpole::gpu
