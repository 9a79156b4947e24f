// The host driver without its last step, for callers that keep the partials.
#pragma once

#include <loops/cpu/kernels.h>
#include <loops/job.h>

#include <functional>

namespace tadpole::cpu {

/// Gets the complete partials of some outputs, which start at `at` and lie `stride` apart. It runs on any thread.
using Deliver =
    std::function<void(Tile partials, int firstLane, int outputs, const Offsets& at, const Offsets& stride)>;

void foldInto(const Job& job, int maxThreads, const Deliver& deliver);

}  // namespace tadpole::cpu
