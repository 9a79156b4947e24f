// Compiles the folds that add or multiply one operand.
#include <loops/cpu/simd/table.h>

namespace tadpole::cpu::TADPOLE_ISA {

[[gnu::flatten]] const Kernels& sumKernels(const folds::Recipe& recipe) {
  return kernelsAmong<Fold::Sum, Fold::Moments>(recipe);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
