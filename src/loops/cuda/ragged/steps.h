// The two steps of a ragged call on the GPU. Each takes its scratch from a carver, and launches nothing while that is
// only measuring.
#pragma once

#include <cuda_runtime_api.h>
#include <loops/cuda/ragged/carver.h>
#include <loops/ragged_job.h>

namespace tadpole::gpu {

/// Words in host memory that a kernel sets to 1.
struct Faults {
  int badOffsets;
  int idOutOfRange;
  int idsOutOfOrder;
  int tooManyRuns;
};

/// Those of a stream of the current device.
Faults* faultsOf(int device, cudaStream_t stream);

struct Bounds {
  IndexList offsets;
  Faults* faults = nullptr;        ///< Where bad offsets are reported; null for offsets that the library made.
  const LongType* runs = nullptr;  ///< For keys: the segments are no more than this.
  /// Unsorted ids give one of these, segment by segment: x's rows, or its one column, an element at the start of each
  /// entry.
  IndexList order{};
  IndexList elements{};
};

/// Turns ids or keys into offsets. For keys, it also writes the unique keys and their count.
Bounds findBounds(Carver& carver, const RaggedJob& job, Faults* faults, cudaStream_t stream);

/// Reads no row outside x and writes none outside z, whatever the offsets are.
void foldSegments(Carver& carver, const RaggedJob& job, const Bounds& bounds, cudaStream_t stream);

}  // namespace tadpole::gpu
