// Compiles the counts and searches.
#include <loops/cuda/table.cuh>

namespace tadpole::gpu {

Kernels matchKernels(const folds::Recipe& recipe) { return kernelsAmong<Fold::Count, Fold::Find>(recipe); }

}  // namespace tadpole::gpu
