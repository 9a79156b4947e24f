// The one symbol through which the rest of the library reaches an instruction set.
#include <loops/cpu/ragged/segment_kernels.h>
#include <loops/cpu/sieve.h>
#include <loops/cpu/simd/table.h>

namespace tadpole::cpu::TADPOLE_ISA {

Sieve sieveFor(DataType type);
SegmentKernels segmentKernelsFor(const folds::Recipe& recipe);

namespace {
const Kernels& kernelsFor(const folds::Recipe& recipe) {
  if (recipe.op.fold <= Fold::Find) return keyKernels(recipe);
  return recipe.op.isPair() ? pairKernels(recipe) : sumKernels(recipe);
}
}  // namespace

extern constinit const InstructionSet kInstructionSet{kernelsFor, gather, convert, sieveFor, segmentKernelsFor};

}  // namespace tadpole::cpu::TADPOLE_ISA
