// A checked ragged call, as the loops receive it. Both back ends first turn ids or keys into offsets.
#pragma once

#include <loops/job.h>

namespace tadpole {

/// An int32 or int64 vector.
template <class Byte>
struct Indices {
  Byte* data;
  LongType stride;
  bool isWide;

  TADPOLE_INLINE LongType operator[](LongType i) const {
    return isWide ? reinterpret_cast<const int64_t*>(data)[i * stride]
                  : reinterpret_cast<const int32_t*>(data)[i * stride];
  }
  /// Calls `visitor` with something that reads as this does: if it can, a pointer, over which loops vectorise.
  template <class Visitor>
  auto visit(Visitor visitor) const {
    if (stride != 1) return visitor(*this);
    return isWide ? visitor(reinterpret_cast<const int64_t*>(data)) : visitor(reinterpret_cast<const int32_t*>(data));
  }
  TADPOLE_INLINE Byte* addressOf(LongType i) const { return data + i * stride * (isWide ? 8 : 4); }
  TADPOLE_INLINE void set(LongType i, LongType value) const {
    if (isWide) {
      reinterpret_cast<int64_t*>(data)[i * stride] = value;
    } else {
      reinterpret_cast<int32_t*>(data)[i * stride] = static_cast<int32_t>(value);
    }
  }
};
using IndexList = Indices<const char>;

TADPOLE_INLINE IndexList listOf(const LongType* values) { return {reinterpret_cast<const char*>(values), 1, true}; }

/// The first position from 0 to `count` at which `isBefore` fails. It stays in range whatever `isBefore` says.
template <class Test>
TADPOLE_INLINE LongType partitionPoint(LongType count, Test isBefore) {
  LongType low = 0;
  while (low < count) {
    const LongType middle = low + (count - low) / 2;
    if (isBefore(middle)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// Work is cut along a path with a step for each row and one for each segment's end (Merrill and Garland, "Merge-based
/// parallel sparse matrix-vector multiplication", 2016). Returns how many segments end in its first `steps` steps.
TADPOLE_INLINE LongType segmentsEndedIn(const IndexList& offsets, LongType segments, LongType steps) {
  const LongType reach = offsets[0] + steps;
  return partitionPoint(segments, [&](LongType segment) { return offsets[segment + 1] < reach - segment; });
}

/// Whether two keys are equal as their type has it: NaN differs from itself, and the zeros are equal.
struct KeyEquality {
  uint64_t magnitudeBits;  ///< Floats only.
  uint64_t infinity;
  bool isBool;

  static KeyEquality of(DataType type) {
    if (!isFloating(type)) return {0, 0, type == sd::BOOL};
    const int unusedBits = 64 - 8 * sizeOf(type);
    return {static_cast<uint64_t>(INT64_MAX >> unusedBits),
            static_cast<uint64_t>(folds::infinityOf(type) >> unusedBits), false};
  }

  bool isBitwise() const { return !isBool && magnitudeBits == 0; }

  template <class Word>
  TADPOLE_INLINE bool operator()(Word a, Word b) const {
    if (isBool) return (a == 0) == (b == 0);
    if (magnitudeBits == 0) return a == b;
    return a == b ? (a & magnitudeBits) <= infinity : ((a | b) & magnitudeBits) == 0;
  }
};

/// Calls `visit(Word{})` with the unsigned type of so many bytes.
template <class Visit>
TADPOLE_INLINE auto visitWord(int bytes, Visit visit) {
  if (bytes == 4) return visit(uint32_t{});
  if (bytes == 8) return visit(uint64_t{});
  return bytes == 2 ? visit(uint16_t{}) : visit(uint8_t{});
}

struct Keys {
  const char* data;
  LongType stride;
  int bytes;
  KeyEquality equal;
  char* unique;  ///< Null if not wanted.
  LongType uniqueStride;
  Indices<char> runCount;

  template <class Word>
  TADPOLE_INLINE bool startsRun(LongType row) const {
    const auto* words = reinterpret_cast<const Word*>(data);
    return row == 0 || !equal(words[(row - 1) * stride], words[row * stride]);
  }
  template <class Word>
  TADPOLE_INLINE void keep(LongType run, LongType row) const {
    if (unique != nullptr)
      reinterpret_cast<Word*>(unique)[run * uniqueStride] = reinterpret_cast<const Word*>(data)[row * stride];
  }
};

enum class Segmenting : uint8_t { Offsets, SortedIds, UnsortedIds, Keys };

struct RaggedJob {
  /// Reduces one row of x into one row of z: its kept axes are the columns.
  Job row;
  LongType rows;
  LongType rowStride;
  LongType segments;  ///< z's rows.
  LongType segmentStride;
  Segmenting by;
  IndexList list;  ///< The offsets or the ids.
  Keys keys;
};

namespace cpu {
void run(RaggedJob& job, const Context& context);
}  // namespace cpu

namespace gpu {
void run(RaggedJob& job, const Context& context);
void checkSegments(const Context& context);
}  // namespace gpu

}  // namespace tadpole
