// The contract between folds, which know arithmetic, and loops, which know memory.
//
// A loop cuts each TAD into pieces: short runs that stay in registers or in the nearest cache, so that a fold may pass
// over one several times. A fold turns a piece into a summary, a few numbers as narrow as its lanes. A partial, always
// scalar and wide enough for any length, is made from each summary; partials merge, and the last is finished.
//
// A fold has
//   Element, Lane            what is loaded, and what it becomes
//   Partial
//   summarize(piece, settings) -> Array of results
//   guess(piece, settings, holds)   with kGuesses: the very same summary at less cost, unless the data is unusual
// A piece has these passes. A result is a scalar, or a vector where the piece's lanes belong to different TADs.
//   reduce<N>(combine, identity, step)   N accumulators; step(accumulators, x, y) updates them
//   top(key)                             [the bits of the greatest key, its first position]
//   find(test, backwards)                the first or last position that passes, or -1
//   count(test)
//   first(), length()
//   isLong(), sample()                   optional, for one TAD: a short piece of a long one's elements
//   giveUp()                             optional: has the loop drop this summary, and fold the piece again without it
// A partial has
//   identity(), from(summary, place), merge(other, settings), fields(visitor)
//   finish(settings, target, emit)       calls emit once, with a function from a partial to a double or an int64_t
#pragma once

#include <ops/definition.h>
#include <ops/lanes.h>

namespace tadpole::folds {

/// What a call tells its fold. Bit patterns are aligned to the top of the word, so they serve any lane width.
struct Settings {
  int64_t mask;       ///< The element's bits that matter.
  int64_t flip;       ///< Reverses or biases a key's order.
  int64_t offset;     ///< Rotates keys, with wrap-around.
  int64_t limit;      ///< The key that all NaNs share, or the end of a matching range.
  int64_t infinity;   ///< A float type's infinity.
  int64_t lowestKey;  ///< A key below this is a NaN that was skipped.
  int64_t emptyKey;   ///< The key of an empty TAD's value.
  double parameter;   ///< p, eps, or what variance subtracts from n.
  double length;      ///< Elements in a TAD.
  DataType type;      ///< x's.
  bool isUnsigned;    ///< An integer key's value has no sign.
  bool signedRange;   ///< A float condition depends on the sign, and so needs an ordered key.
  bool last;          ///< Find wants the last match.
};

template <class Lane>
TADPOLE_INLINE constexpr Lane topBits(int64_t pattern) {
  return static_cast<Lane>(pattern >> (64 - 8 * sizeof(Lane)));
}

/// One of a call's outputs.
struct Target {
  Finish finish;
  bool companion;
  DataType type;
};

/// Where a piece lies in its TAD: its element i has the index `index + i * weight`.
struct Place {
  LongType index;
  LongType weight;
  int length;
};

/// Defaults for a fold.
struct FoldBase {
  static constexpr bool kPair = false;
  static constexpr bool kGuesses = false;
  static constexpr int kLongestPiece = 1 << 14;
};

/// Below or equal to every key of this type.
template <class Key>
inline constexpr Key kLeastKey = std::is_integral_v<Key> ? kLowest<Key> : static_cast<Key>(-kInfinity<Key>);

/// A partial that holds an index, which moves when its piece does.
template <class Partial>
concept Indexed = requires(Partial partial) {
  partial.shift(LongType{});
};

/// A partial that can be finished into a second output.
template <class Partial>
inline constexpr bool kHasCompanion = requires {
  Partial::kCompanion;
};

/// A partial that can be final before the end of its TAD.
template <class Partial>
concept Settles = Partial::kSettles;

/// Whether a fold should take its slow path for a piece that `isUnusual`. A loop's fastest piece gives up instead, and
/// so has no such path to share its registers with.
template <class Piece>
TADPOLE_INLINE bool redoes([[maybe_unused]] const Piece& piece, bool isUnusual) {
  if constexpr (requires { piece.giveUp(); }) {
    if (isUnusual) piece.giveUp();
    return false;
  } else {
    return __builtin_expect(isUnusual, 0);
  }
}

/// One sum over a piece: `step(total, x, y)` returns the next total.
template <class Sum, class Piece, class Step>
TADPOLE_INLINE auto sumOf(const Piece& piece, Step step) {
  return piece.template reduce<1>(Plus{}, Sum(0),
                                  [&](auto& sums, auto x, auto y) { sums[0] = step(sums[0], x, y); })[0];
}

/// The greatest `term(x)` of a piece, and at least `floor`.
template <class Lane, class Piece, class Term>
TADPOLE_INLINE auto greatestOf(const Piece& piece, Lane floor, Term term) {
  return piece.template reduce<1>(Greater{}, floor,
                                  [&](auto& best, auto x, auto) { best[0] = maxOf(best[0], term(x)); })[0];
}

/// A float that rounds to the same 16-bit float as `value` does. Rounding to odd at 12 bits loses nothing on the way
/// to float, and keeps the second rounding from landing on a false tie.
TADPOLE_INLINE float roundedToOdd(double value) {
  constexpr uint64_t kDropped = (uint64_t{1} << 40) - 1;
  const auto bits = as<uint64_t>(value);
  return static_cast<float>(as<double>((bits | ((bits & kDropped) + kDropped)) & ~kDropped));
}

/// Stores a finished value as `Z`: a double as a float type, an int64_t as an integer or as a float's bits.
template <class Z, class Value>
TADPOLE_INLINE Z narrow(Value value) {
  if constexpr (sizeof(Z) == 2 && std::is_floating_point_v<Value>) {
    return Z(roundedToOdd(value));
  } else {
    return static_cast<Z>(value);
  }
}

/// Calls `visitor(std::type_identity<Z>{})` with the type that a finished Value is narrowed to for an output.
template <class Value, class Visitor>
TADPOLE_INLINE void visitStoredType(DataType type, Visitor visitor) {
  if constexpr (std::is_floating_point_v<Value>) {
    if (type == sd::FLOAT32) return visitor(std::type_identity<float>{});
    if (type == sd::DOUBLE) return visitor(std::type_identity<double>{});
    if (type == sd::HALF) return visitor(std::type_identity<float16>{});
    return visitor(std::type_identity<bfloat16>{});
  } else {
    constexpr unsigned kEightBytes = 1U << sd::INT64 | 1U << sd::UINT64 | 1U << sd::DOUBLE;
    constexpr unsigned kFourBytes = 1U << sd::INT32 | 1U << sd::UINT32 | 1U << sd::FLOAT32;
    constexpr unsigned kOneByte = 1U << sd::INT8 | 1U << sd::UINT8;
    if ((kEightBytes >> type & 1) != 0) return visitor(std::type_identity<int64_t>{});
    if ((kFourBytes >> type & 1) != 0) return visitor(std::type_identity<int32_t>{});
    if ((kOneByte >> type & 1) != 0) return visitor(std::type_identity<int8_t>{});
    if (type == sd::BOOL) return visitor(std::type_identity<bool>{});
    return visitor(std::type_identity<int16_t>{});
  }
}

}  // namespace tadpole::folds
