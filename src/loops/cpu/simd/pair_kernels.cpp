// Compiles the folds over two operands.
#include <loops/cpu/simd/table.h>

namespace tadpole::cpu::TADPOLE_ISA {

[[gnu::flatten]] const Kernels& pairKernels(const folds::Recipe& recipe) {
  return kernelsAmong<Fold::Dot, Fold::Mismatch>(recipe);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
