// Counts the elements that meet a condition, or finds the first or last of them.
#pragma once

#include <ops/folds/conditions.h>
#include <ops/folds/totals.h>

namespace tadpole::folds {

struct MatchAt {
  /// Later pieces cannot change a first match.
  static constexpr bool kSettles = true;

  LongType index;  ///< -1 for none, which is above every index when read as unsigned.

  TADPOLE_INLINE static MatchAt identity() { return {-1}; }
  template <class Summary>
  TADPOLE_INLINE static MatchAt from(const Summary& summary, const Place& place) {
    return {summary[0] < 0 ? -1 : place.index + summary[0] * place.weight};
  }
  TADPOLE_INLINE void merge(const MatchAt& other, const Settings& settings) {
    index =
        settings.last ? maxOf(index, other.index) : as<LongType>(minOf(as<uint64_t>(index), as<uint64_t>(other.index)));
  }
  TADPOLE_INLINE void shift(LongType by) { index = index < 0 ? index : index + by; }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(index);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& /*settings*/, const Target& target, Emit emit) {
    if (target.finish == Finish::Plain) return emit([](const MatchAt& match) -> int64_t { return match.index; });
    const bool wanted = target.finish == Finish::Found;
    emit([&](const MatchAt& match) -> int64_t { return (match.index >= 0) == wanted ? 1 : 0; });
  }
};

template <class Test, int kBytes, class KeyLane>
struct Find : FoldBase {
  using Element = Bits<kBytes>;
  using Lane = KeyLane;
  using Partial = MatchAt;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return arrayOf(piece.find([&](auto x) { return Test::template holds<kBytes>(x, settings); }, settings.last));
  }
};

template <class Test, int kBytes, class KeyLane>
struct Count : FoldBase {
  using Element = Bits<kBytes>;
  using Lane = KeyLane;
  using Partial = IntegerTotal<Plus>;

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return arrayOf(piece.count([&](auto x) { return Test::template holds<kBytes>(x, settings); }));
  }
};

}  // namespace tadpole::folds
