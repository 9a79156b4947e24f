// Pooled device memory in which the blocks of one launch meet.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace tadpole::gpu {

/// The start of a slab is zero between launches: a kernel resets what it uses there.
inline constexpr size_t kZeroedBytes = size_t{128} << 10;
inline constexpr size_t kSlabBytes = size_t{2} << 20;

struct Slab;

/// A slab for launches on one stream of the current device, made while the lease lasts. A stream reuses its slab at
/// once, since its kernels run in turn; another stream gets it when an event shows that they are done. A graph that is
/// being captured keeps its slab until the graph and its instances are gone.
class ScratchLease {
 public:
  ScratchLease(int device, cudaStream_t stream);
  ScratchLease(const ScratchLease&) = delete;
  ScratchLease& operator=(const ScratchLease&) = delete;
  ~ScratchLease();

  char* memory() const;

 private:
  cudaStream_t stream_;
  Slab* slab_;
  bool isCaptured_;
};

}  // namespace tadpole::gpu
