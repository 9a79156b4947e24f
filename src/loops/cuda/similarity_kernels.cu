// Compiles the other pair folds.
#include <loops/cuda/table.cuh>

namespace tadpole::gpu {

Kernels similarityKernels(const folds::Recipe& recipe) { return kernelsAmong<Fold::Cosine, Fold::Mismatch>(recipe); }

}  // namespace tadpole::gpu
