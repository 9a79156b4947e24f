// Compiles the folds that compare: extremes, counts and searches.
#include <loops/cpu/simd/table.h>

namespace tadpole::cpu::TADPOLE_ISA {

[[gnu::flatten]] const Kernels& keyKernels(const folds::Recipe& recipe) {
  return kernelsAmong<Fold::Extremum, Fold::Find>(recipe);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
