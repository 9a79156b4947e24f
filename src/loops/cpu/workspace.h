// The buffers that one thread works in.
#pragma once

#include <loops/cpu/kernels.h>

#include <atomic>

namespace tadpole::cpu {

struct alignas(kWidestVectorBytes) Workspace {
  /// What a staged block aims for, to stay in the nearest cache. It holds the longest row piece.
  static constexpr int kStagedBytes = 16 << 10;
  /// Leaves room to pad every row to whole vectors.
  static constexpr int kStageCapacity = 2 * kStagedBytes + kWidestVectorBytes;

  explicit Workspace(int number) : thread(number) {}

  /// Counts the batches taken of this thread's share: from its start in the low half, and from its end in the high.
  std::atomic<LongType> taken;
  int thread;

  alignas(kWidestVectorBytes) char summaries[kMostSummaryFields * kFieldPitch];
  char partials[kMostPartialFields * kFieldPitch];
  char x[kStageCapacity];
  char y[kStageCapacity];
  char unconverted[kStageCapacity];

  Tile summaryTile() { return {summaries, kFieldPitch}; }
  Tile tile() { return {partials, kFieldPitch}; }
};

/// At least so many workspaces, which the calling thread keeps for itself and its team. They are on the heap, since a
/// thread's stack may be small, and made beforehand, so that nothing can fail once the threads have started.
Workspace* const* workspacesFor(int threads);

inline Workspace& callerWorkspace() { return **workspacesFor(1); }

}  // namespace tadpole::cpu
