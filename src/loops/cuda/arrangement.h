// What the ways of arranging a launch have in common: the job, and the launch's list of axes.
#pragma once

#include <loops/cuda/geometry.h>

#include <optional>

namespace tadpole::gpu {

inline constexpr LongType kWarp = 32;
inline constexpr LongType kLineBytes = 128;
struct Arrangement {
  Launch& launch;
  const Job& job;
  const Kernels& kernels;
  int multiprocessors;
  const Plan& plan = job.plan;

  bool isPair() const { return job.recipe.op.isPair(); }

  bool suitsPackets() const {
    const Offsets& along = plan.reduced[0].stride;
    return kernels.rows.function != nullptr && along.x == 1 && (!isPair() || along.y == 1);
  }

  /// Lists the kept axes but `skipped`, with `first` and `second` in front and in blocks. Returns the number of blocks.
  LongType setKept(int first, LongType block, int second = -1, int skipped = -1) const;

  /// Pieces run along one reduced axis, and the others are listed after the kept.
  void setReduced(int along) const;
};

/// For short TADs that a tile in shared memory can hold.
std::optional<Geometry> arrangeStaged(const Arrangement& arrangement);

/// For any plan.
Geometry arrangeInGroups(const Arrangement& arrangement);

}  // namespace tadpole::gpu
