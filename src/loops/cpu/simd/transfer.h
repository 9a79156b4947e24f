// Moves data between the caller's views and the unit-stride tiles that kernels use. It knows no folds.
#pragma once

#include <loops/cpu/kernels.h>

namespace tadpole::cpu::TADPOLE_ISA {

void gather(const Gather& gather, int elementBytes);
void convert(const Gather& gather, DataType from, DataType to);

/// Narrows finished values to the output's type.
void store(const double* values, int count, DataType type, char* z, LongType stride);
void store(const int64_t* values, int count, DataType type, char* z, LongType stride);

}  // namespace tadpole::cpu::TADPOLE_ISA
