// The buffers that one thread works in.
#pragma once

#include <helpers/OmpLaunchHelper.h>
#include <loops/cpu/kernels.h>

#include <algorithm>
#include <memory>

namespace tadpole::cpu {

struct alignas(kWidestVectorBytes) Workspace {
  /// What a staged block aims for, to stay in the nearest cache. It holds the longest row piece.
  static constexpr int kStagedBytes = 16 << 10;
  /// Leaves room to pad every row to whole vectors.
  static constexpr int kStageCapacity = 2 * kStagedBytes + kWidestVectorBytes;

  char summaries[kMostSummaryFields * kFieldPitch];
  char partials[kMostPartialFields * kFieldPitch];
  char x[kStageCapacity];
  char y[kStageCapacity];
  char unconverted[kStageCapacity];

  Tile tile() { return {partials, kFieldPitch}; }
};

/// At least so many workspaces, which the calling thread keeps for itself and its team. They are on the heap, since a
/// thread's stack may be small, and made beforehand, so that nothing can fail once the threads have started.
Workspace* const* workspacesFor(int threads);

inline Workspace& callerWorkspace() { return **workspacesFor(1); }

/// Calls `body(workspace, first, end)` for shares of the tasks.
template <class Body>
void forEachShare(int threads, LongType tasks, LongType bytes, const Body& body) {
  Workspace* const* workspaces = workspacesFor(static_cast<int>(std::clamp<LongType>(tasks, 1, threads)));
  sd::OmpLaunchHelper::parallelFor(
      threads, tasks, bytes, [&](int thread, LongType first, LongType end) { body(*workspaces[thread], first, end); });
}

}  // namespace tadpole::cpu
