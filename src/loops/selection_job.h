// A checked selection, as the loops receive it.
#pragma once

#include <loops/job.h>
#include <loops/ranking.h>

namespace tadpole {

/// The plan's kept axes are those of x alone, and the job's sinks are unused.
struct SelectionJob : Job {
  /// The axes of what is chosen from: a TAD's for top-k, y's kept ones for nearest neighbours. `out` is the index.
  Axes candidates;
  LongType candidateCount;
  LongType k;
  Podium podium;

  bool isNearest() const { return recipe.op.isPair(); }
};

namespace cpu {
void select(SelectionJob& job, const Context& context);
}

namespace gpu {
void select(SelectionJob& job, const Context& context);
}

}  // namespace tadpole
