// The host loop for all pairs, which shares tiles of them among threads.
#pragma once

#include <loops/cpu/kernels.h>
#include <loops/job.h>

namespace tadpole::cpu {

/// Whether the plan has enough TADs on both sides to fill a register tile.
bool suitsAllPairs(const Job& job);

void runAllPairs(Job& job, const InstructionSet& isa, const Kernels& kernels, int maxThreads);

}  // namespace tadpole::cpu
