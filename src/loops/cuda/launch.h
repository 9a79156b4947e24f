// What the host tells a kernel, and what it knows about a fold's kernels.
#pragma once

#include <loops/job.h>

namespace tadpole::gpu {

inline constexpr int kBlockThreads = 256;
inline constexpr int kPacketBytes = 16;
/// A thread's loads in flight in the row kernel.
inline constexpr int kPackets = 4;
inline constexpr int kStagedThreads = 128;
/// The all-pairs kernel: threads along each side of a block, and elements of a TAD that are staged at once.
inline constexpr int kPairThreads = 16;
inline constexpr int kPairDepth = 32;

/// Division by a constant through a multiplication (Granlund and Montgomery, 1994), for dividends below 2^63.
struct Divisor {
  LongType value;
  uint64_t multiplier;

  static Divisor of(LongType value) {
    if (value <= 1) return {value, uint64_t{1} << 63};
    const int bits = 64 - __builtin_clzll(value - 1);
    return {value, static_cast<uint64_t>(((static_cast<unsigned __int128>(1) << (63 + bits)) - 1) / value + 1)};
  }

#ifdef __CUDACC__
  /// Returns the remainder, and leaves the quotient in `n`.
  __device__ __forceinline__ LongType take(LongType& n) const {
    const auto quotient = static_cast<LongType>(__umul64hi(multiplier, 2 * static_cast<uint64_t>(n)) >> (64 - __clzll(value - 1)));
    const LongType remainder = n - quotient * value;
    n = quotient;
    return remainder;
  }
#endif
};

struct DeviceAxis {
  Divisor extent;
  Offsets stride;
};

/// The layout of one operand's tile in shared memory, in bytes. Segments keep their alignment in global memory.
struct Stage {
  int start;
  int segments;
  int pitch;
  int outputStep;
  int elementStep;
  int segmentSpan;  ///< Of one output.
  LongType segmentStride;
};

/// Pieces run along the first reduced axis. The threads that share an output are its lanes; each of their turns is a
/// slot, in which they load packets that lie `spanLanes` packets apart.
struct Launch {
  Source x;
  Source y;
  Sink sinks[2];
  folds::Settings settings;
  Axis along;
  /// The first kept axis, of which a thread or a tile takes `block` outputs; `axes[0]` steps by such blocks.
  Axis across;
  int block;
  int elementBytes;
  LongType tiles;

  LongType groups;  ///< Of lanes.
  LongType slots;   ///< Of one group.
  Divisor slotsInRow;
  int spanLanes;
  int spanShift;    ///< Slots to spans.
  int lanes;        ///< A power of two.
  int groupsInBlock;
  bool lanesAdjacent;  ///< Else neighbouring threads have neighbouring outputs.
  bool xAligned;       ///< Every packet, or word of columns, is.
  bool yAligned;
  bool stopsEarly;
  char* scratch;

  Stage xStage;
  Stage yStage;
  Axis down;  ///< For all pairs: the kept axis of x, stepped by `axes[1]`.

  int keptAxes;
  int outerAxes;  ///< The other reduced ones, which follow the kept.
  DeviceAxis axes[Axes::kCapacity];
};

/// What a split launch keeps for each tile in the zeroed part of its scratch.
struct Meeting {
  unsigned long long found;  ///< The complement of the lowest index that has matched, so that zero means none.
  unsigned int arrivals;
};

struct Kernel {
  const void* function;
  int residentBlocks;  ///< On a multiprocessor, at least.
};

struct Kernels {
  Kernel rows;    ///< Null, as `staged` is, for a fold that converts its elements.
  Kernel strided;
  Kernel staged;
  Kernel pairs;   ///< Null unless the fold takes two operands.
  int stridedPiece;
  int columnsInWord;
  int pairsInThread;  ///< Along each side.
  int longestStaged;
  int partialBytes;
};

Kernels extremumKernels(const folds::Recipe& recipe);
Kernels argKernels(const folds::Recipe& recipe);
Kernels matchKernels(const folds::Recipe& recipe);
Kernels sumKernels(const folds::Recipe& recipe);
Kernels momentKernels(const folds::Recipe& recipe);
Kernels distanceKernels(const folds::Recipe& recipe);
Kernels similarityKernels(const folds::Recipe& recipe);

}  // namespace tadpole::gpu
