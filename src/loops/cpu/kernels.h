// What each instruction set provides to the host driver. The driver is compiled once and knows no fold; the kernels
// are compiled for each fold and instruction set, and see only unit strides.
#pragma once

#include <ops/recipe.h>

#include <cstddef>

namespace tadpole::cpu {

/// The outputs that are worked on together. Tall columns take more, so that a tile's rows are still long runs.
inline constexpr int kTileLanes = 1024;
inline constexpr int kMostTileLanes = 4096;
inline constexpr int kWidestVectorBytes = 64;
/// Bytes between the fields of a tile. The slack takes a last whole vector, and staggers the fields in the cache.
inline constexpr ptrdiff_t kFieldPitch = kMostTileLanes * 8 + 2 * kWidestVectorBytes;
inline constexpr int kMostSummaryFields = 6;
inline constexpr int kMostPartialFields = 9;

/// Four accumulators take this many vectors in chains of 32, which is what the error bound allows.
inline constexpr int kChainedVectors = 128;
/// A row piece stays in the nearest cache, and adds up at most four such stretches.
inline constexpr int kRowPieceBytes = 16 << 10;
/// Positions and counts in a column piece must fit an 8-bit lane.
inline constexpr int kLongestColumnPiece = 120;
/// A column piece adds up in chains of this many rows. A piece of one chain may be unrolled.
inline constexpr int kShortColumnPiece = 32;
/// What prefetches aim to have on the way, over all the streams that a loop reads.
inline constexpr int kBytesAhead = 8 << 10;
/// The all-pairs kernel has one chain for each pair.
inline constexpr int kLongestPairPiece = 48;
/// Its block: TADs of x, by TADs of y across the lanes.
inline constexpr int kPairRows = 16;
inline constexpr int kPairLanes = kTileLanes / kPairRows;

/// Rows that lie so far apart share a few sets of a cache whose sets repeat with this period.
constexpr bool liesAboutMultiple(ptrdiff_t rowBytes, ptrdiff_t period) {
  const ptrdiff_t distance = rowBytes < 0 ? -rowBytes : rowBytes;
  return distance > period / 2 && (distance + 16) % period <= 32;
}

/// Partials or summaries, stored field by field so that loops over them vectorise.
struct Tile {
  char* fields;
  ptrdiff_t pitch;
};

/// Tiles that lie `step` bytes apart.
struct TileSeries {
  Tile first;
  ptrdiff_t step;

  SD_INLINE TileSeries from(LongType tile) const { return {{first.fields + tile * step, first.pitch}, step}; }
};

struct Strip {
  const char* data;
  ptrdiff_t step;     ///< Bytes between rows.
  ptrdiff_t advance;  ///< For the column kernel, bytes between lanes: 0 repeats one vector across the strip.
  ptrdiff_t ahead;    ///< Bytes from here to what is read next, for prefetching.
  ptrdiff_t layerStep = 0;
  bool isStaged = false;  ///< It lies in the nearest cache.
};

/// `lanes` pieces of `length` elements each.
struct Block {
  Strip x;
  Strip y;  ///< For pair folds only.
  int lanes;
  int length;
  int firstLane;          ///< Where the summaries go.
  bool oneTad;            ///< All pieces belong to one TAD, so one that cannot win need not find its position.
  int layers = 1;         ///< The column kernel takes so many such blocks, whose summaries follow each other.
  bool isCached = false;  ///< The job is so small that a core's own caches may hold its share.
};

using Summarize = void (*)(const Block& block, const folds::Settings& settings, char* summaries);
/// Merges summaries into partials, or with `replace` starts the partials from them.
using Absorb = void (*)(const char* summaries, Tile partials, int lanes, const folds::Place& place,
                        const folds::Settings& settings, bool replace);

using FinishLanes = void (*)(Tile from, int firstLane, int lanes, const folds::Settings& settings,
                             const folds::Target& target, char* z, LongType stride);

struct Pattern {
  Summarize summarize;
  Absorb absorb;
  FinishLanes finish;  ///< Straight from the summaries of pieces that are whole TADs.
};

struct Kernels {
  /// Each piece is one row. The vector that ends at a row's end is read, so shorter rows need padding before them.
  Pattern rows;
  /// Each piece is one column, and there is at least a vector of them.
  Pattern columns;
  /// kPairRows rows of x against `lanes` columns of y; summaries are [kPairRows][kPairLanes]. Pair folds only.
  Pattern pairs;
  void (*clear)(Tile partials, int lanes);
  /// Merges lanes of `from`, starting at `firstLane` and with their indices moved by `shift`, into the first of `into`.
  void (*merge)(Tile into, Tile from, int firstLane, int lanes, LongType shift, const folds::Settings& settings);
  /// Starts the first lanes of `into` from those of `count` tiles, from `firstLane` on, and merged in order.
  void (*mergeSeries)(Tile into, TileSeries from, LongType count, int firstLane, int lanes,
                      const folds::Settings& settings);
  /// Merges each `neighbours` adjacent lanes, whose indices are `weight` apart, into one of the first `outputs`.
  void (*mergeNeighbours)(Tile partials, int outputs, int neighbours, LongType weight, const folds::Settings& settings);
  /// How many partials later pieces cannot change. Null if that never happens.
  int (*countSettled)(Tile partials, int lanes);
  FinishLanes finish;

  int vectorLanes;
  int laneBytes;
  int elementBytes;
  int shortestRow;  ///< Shorter ones are faster transposed than with steps across the lanes for each.
  int longestRow;
  int partialFields;
  DataType convertsTo;  ///< DOUBLE or INT64 if x must be converted to it first, else INHERIT.
};

/// A two-dimensional copy into rows of unit stride. Strides count elements.
struct Gather {
  char* to;
  ptrdiff_t pitch;  ///< Bytes between the rows of `to`. Only a stride of 0 writes past `length`, to a whole vector.
  const char* from;
  LongType rowStride;
  LongType stride;
  int rows;
  int length;
  const char* end;  ///< No byte from here on is read.
};

struct Sieve;
struct SegmentKernels;

struct InstructionSet {
  const Kernels& (*kernelsFor)(const folds::Recipe& recipe);
  void (*gather)(const Gather& gather, int elementBytes);
  /// For a gather of unit stride.
  void (*convert)(const Gather& gather, DataType from, DataType to);
  Sieve (*sieveFor)(DataType type);
  SegmentKernels (*segmentKernelsFor)(const folds::Recipe& recipe);
};

const InstructionSet& activeInstructionSet();

}  // namespace tadpole::cpu
