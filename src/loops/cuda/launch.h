// What the host tells a kernel, and what it knows about a fold's kernels.
#pragma once

#include <loops/job.h>

namespace tadpole::gpu {

inline constexpr int kBlockThreads = 256;
inline constexpr int kPacketBytes = 16;
inline constexpr int kStagedThreads = 128;
/// TADs that a thread of each staged kernel folds side by side, which shares the cost of starting and finishing them.
inline constexpr int kBatches[] = {1, 4, 8};
/// The largest partial that splits may post rather than save.
inline constexpr int kMostPostedBytes = 24;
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
    const auto quotient =
        static_cast<LongType>(__umul64hi(multiplier, 2 * static_cast<uint64_t>(n)) >> (64 - __clzll(value - 1)));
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

/// An axis of a tile that is copied step by step, because the steps lie apart.
struct Repeat {
  int count;
  int pitch;        ///< Bytes in shared memory.
  LongType stride;  ///< Bytes in global memory.
};

/// The layout of one operand's tile in shared memory, in bytes. Segments keep their alignment in global memory.
struct Stage {
  int start;
  int outputStep;
  int innerStep;
  int elementStep;
  int rowStep;
  int partStep;     ///< From one TAD of a batch to the next.
  int segmentSpan;  ///< Of one step along `across`.
  int teamBits;     ///< Of the number of threads that copy a segment together.
  LongType reach;   ///< From the first segment to the last, in global memory.
  Repeat teams;
  Repeat turns;
};

/// How the threads of a group, its lanes, share the TAD of their outputs. Pieces run along one reduced axis, a row;
/// `alongLanes` lanes take turns through a row, and `rowLanes` such teams take turns through the rows. In each turn a
/// lane loads packets that lie `spanLanes` packets apart.
struct Sharing {
  LongType rows;
  LongType turnElements;
  LongType xTurn;  ///< Bytes, as the three that follow.
  LongType yTurn;
  LongType xLoadStep;
  LongType yLoadStep;
  unsigned alongLanes;
  unsigned rowLanes;
  int spanLanes;
  int xRunBytes;  ///< What a block prefetches as it starts, or 0.
  int yRunBytes;
  bool rowsAdjacent;   ///< Neighbouring lanes have neighbouring rows.
  bool lanesAdjacent;  ///< A block's threads go [lanes, groups, more lanes], else [groups, lanes, more groups].
  bool xAligned;       ///< Every packet, or word of columns, is.
  bool yAligned;
  bool usesLines;  ///< Most of each cache line that columns touch is wanted.
  bool stopsEarly;
};

/// Columns that make one output. A block has all of an output's.
struct Neighbours {
  int count;
  int spacing;      ///< Columns from each to the next; those between belong to the next outputs.
  LongType weight;  ///< The index from each to the next.
  LongType outputs;
  Divisor outputsAcross;
};

/// Strides count elements. What a kernel reads first comes first, since each line of this is a cache miss.
struct Launch {
  LongType tiles;
  LongType groups;
  int keptAxes;
  int outerAxes;  ///< The reduced ones but `along`, which follow the kept in `axes`.
  int block;
  int elementBytes;
  Sharing sharing;
  Source x;
  Source y;
  Axis along;
  /// The kept axis of which a thread or a tile takes `block` outputs; `axes[0]` steps by such blocks.
  Axis across;
  folds::Settings settings;
  Sink sinks[2];
  char* scratch;
  int fanIn;   ///< Splits that one block merges: a power of two.
  bool posts;  ///< The last split waits for the others' partials.
  Neighbours neighbours;

  Stage xStage;
  Stage yStage;
  /// A second kept axis: for all pairs x's, stepped by `axes[1]`; in a staged tile, one that neighbouring threads take.
  Axis down;
  // For staged tiles.
  Divisor downBlocks;
  int downBlock;
  int stagedLength;
  unsigned downReciprocal;  ///< 2^20 / downBlock, rounded up.
  int crowding;             ///< The power of two of bytes that the TADs of neighbouring threads lie apart, or 0.

  DeviceAxis axes[Axes::kCapacity];
};

/// What a split launch keeps for each block in the zeroed part of its scratch.
struct Meeting {
  unsigned long long found;  ///< The complement of the lowest index that has matched, so that zero means none.
  unsigned int arrivals;
};

/// A kernel in which groups of lanes share outputs.
struct Kernel {
  const void* function;
  int residentBlocks;  ///< On a multiprocessor, at least.
  int loads;           ///< In a piece.
  int packet;          ///< Elements of one TAD in a load.
  int columns;         ///< TADs in a load.
};

struct Kernels {
  Kernel rows;  ///< Null, as `staged` is, for a fold that converts its elements.
  Kernel strided;
  Kernel words;                             ///< Null unless elements are narrower than a word.
  const void* staged[std::size(kBatches)];  ///< Only small elements and partials have the larger batches.
  const void* pairs;                        ///< Null unless the fold takes two operands.
  int pairsInThread;                        ///< Along each side.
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
