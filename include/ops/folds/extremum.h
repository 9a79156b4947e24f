// The greatest key, and the greatest key with its lowest index.
#pragma once

#include <ops/folds/keys.h>

namespace tadpole::folds {

/// A top-aligned element of any type, as a double.
TADPOLE_INLINE double realOfBits(int64_t bits, const Settings& settings, int bytes) {
  if (settings.type == sd::DOUBLE) return as<double>(bits);
  if (settings.type == sd::HALF) return toLane<float, float16>(topBits<int16_t>(bits));
  if (isFloating(settings.type)) return as<float>(topBits<int32_t>(bits));
  const int shift = 64 - 8 * bytes;
  return settings.isUnsigned ? toReal(as<uint64_t>(bits) >> shift) : toReal(bits >> shift);
}

/// Emits the element that each partial's key stands for.
template <class Partial, int kBytes, bool kTies, class Emit>
TADPOLE_INLINE void emitKeyValue(const Settings& settings, const Target& target, Emit emit) {
  using Lane = decltype(Partial::key);
  constexpr int kUnusedBits = 8 * (sizeof(Lane) - kBytes);
  const Lane empty = topBits<Lane>(settings.emptyKey);
  const Lane lowest = topBits<Lane>(settings.lowestKey);
  const bool isEmpty = settings.length == 0;
  const auto integerOf = [&](const Partial& partial) {
    return static_cast<Lane>((isEmpty ? empty : partial.key) ^ topBits<Lane>(settings.flip));
  };
  const auto floatOf = [&](const Partial& partial) {
    return floatOfKey<kBytes, kTies>(isEmpty || partial.key < lowest ? empty : partial.key, settings);
  };
  const bool isFloat = kBytes > 1 && settings.infinity != 0;
  if (isFloat && target.type == settings.type) {
    emit([&](const Partial& partial) { return static_cast<int64_t>(floatOf(partial) >> kUnusedBits); });
  } else if (!isFloating(target.type)) {
    const auto kept = static_cast<int64_t>(kHighest<uint64_t> >> (settings.isUnsigned ? 64 - 8 * kBytes : 0));
    emit([&](const Partial& partial) { return static_cast<int64_t>(integerOf(partial) >> kUnusedBits) & kept; });
  } else {
    emit([&](const Partial& partial) {
      const Lane bits = isFloat ? floatOf(partial) : integerOf(partial);
      return realOfBits(toLane<int64_t, Bits<sizeof(Lane)>>(bits), settings, kBytes);
    });
  }
}

template <int kBytes, class Lane>
struct BestKey {
  Lane key;

  TADPOLE_INLINE static BestKey identity() { return {kLowest<Lane>}; }
  template <class Summary>
  TADPOLE_INLINE static BestKey from(const Summary& summary, const Place& /*place*/) {
    return {summary[0]};
  }
  TADPOLE_INLINE void merge(const BestKey& other, const Settings& /*settings*/) { key = maxOf(key, other.key); }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(key);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& settings, const Target& target, Emit emit) {
    emitKeyValue<BestKey, kBytes, false>(settings, target, emit);
  }
};

template <int kBytes, class Lane>
struct BestKeyAt {
  static constexpr bool kCompanion = true;

  LongType index;
  Lane key;

  TADPOLE_INLINE static BestKeyAt identity() { return {kHighest<LongType>, kLowest<Lane>}; }
  template <class Summary>
  TADPOLE_INLINE static BestKeyAt from(const Summary& summary, const Place& place) {
    return {place.index + summary[1] * place.weight, static_cast<Lane>(summary[0])};
  }
  TADPOLE_INLINE void merge(const BestKeyAt& other, const Settings& /*settings*/) {
    const bool loses = (other.key > key) | ((other.key == key) & (other.index < index));
    index = loses ? other.index : index;
    key = maxOf(key, other.key);
  }
  TADPOLE_INLINE void shift(LongType by) { index = index == kHighest<LongType> ? index : index + by; }
  template <class Visitor>
  TADPOLE_INLINE void fields(Visitor visit) {
    visit(index);
    visit(key);
  }
  template <class Emit>
  TADPOLE_INLINE static void finish(const Settings& settings, const Target& target, Emit emit) {
    if (target.companion) return emitKeyValue<BestKeyAt, kBytes, true>(settings, target, emit);
    const Lane lowest = topBits<Lane>(settings.lowestKey);
    emit([&](const BestKeyAt& best) -> int64_t { return best.key < lowest ? 0 : best.index; });
  }
};

template <class Key, int kBytes, class KeyLane>
struct Extremum : FoldBase {
  using Element = Bits<kBytes>;
  using Lane = KeyLane;
  using Partial = BestKey<kBytes, Lane>;
  static constexpr bool kGuesses = kIsFloatKey<Key> && kBytes >= 4;

  template <class Piece>
  TADPOLE_INLINE static auto guess(const Piece& piece, const Settings& settings, bool& holds) {
    using Rough = RoughKey<false, kBytes>;
    const auto best =
        as<Lane>(greatestOf(piece, kLeastKey<typename Rough::Real>, [&](auto x) { return Rough::of(x, settings); }));
    holds = Rough::isUsual(best, settings);
    return arrayOf(Rough::exactOf(best, settings));
  }

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return arrayOf(greatestOf(piece, kLowest<Lane>, [&](auto x) { return Key::template of<kBytes>(x, settings); }));
  }
};

template <class Key, int kBytes, class KeyLane>
struct ArgExtremum : FoldBase {
  using Element = Bits<kBytes>;
  using Lane = KeyLane;
  using Partial = BestKeyAt<kBytes, Lane>;
  static constexpr bool kGuesses = kIsFloatKey<Key>;

  template <class Piece>
  TADPOLE_INLINE static auto guess(const Piece& piece, const Settings& settings, bool& holds) {
    using Rough = RoughKey<true, kBytes>;
    auto top = piece.top([&](auto x) { return Rough::of(x, settings); });
    holds = Rough::isUsual(top[0], settings);
    return arrayOf(Rough::exactOf(top[0], settings), top[1]);
  }

  template <class Piece>
  TADPOLE_INLINE static auto summarize(const Piece& piece, const Settings& settings) {
    return piece.top([&](auto x) { return Key::template of<kBytes>(x, settings); });
  }
};

}  // namespace tadpole::folds
