// Joins an op to a call: the settings that its fold reads, and which instantiation of the fold serves x's type.
// Each back end builds its kernel table by visiting these functions, so they decide what gets compiled.
#pragma once

#include <ops/folds/exponentials.h>
#include <ops/folds/extremum.h>
#include <ops/folds/match.h>
#include <ops/folds/moments.h>
#include <ops/folds/pairs.h>
#include <ops/folds/product.h>
#include <ops/folds/sums.h>

#include <algorithm>

namespace tadpole::folds {

inline constexpr double kDefaultEpsilon = 1e-5;

struct Recipe {
  OpDefinition op;
  Settings settings;
};

/// `parameters` has been checked against `op.takes`.
TADPOLE_INLINE Settings settingsFor(const OpDefinition& op, DataType type, LongType length, bool skipNan,
                                    const Number* parameters, size_t parameterCount) {
  Settings settings{};
  settings.type = type;
  settings.length = static_cast<double>(length);
  settings.infinity = isFloating(type) ? infinityOf(type) : 0;
  if (op.fold <= Fold::ArgExtremum) {
    setKeys(settings, op, skipNan);
  } else if (op.fold <= Fold::Find) {
    settings.last = op.reversed;
    setCondition(settings,
                 op.takes == Takes::Condition
                     ? Condition{static_cast<Match>(static_cast<int>(parameters[2].real)), parameters[0], parameters[1]}
                     : Condition{op.match, 0, 0});
  } else if (op.takes == Takes::Power) {
    settings.parameter = parameters[0].real;
  } else if (op.takes == Takes::Epsilon) {
    settings.parameter = parameterCount == 0 ? kDefaultEpsilon : absOf(parameters[0].real);
  } else if (op.takes == Takes::BiasCorrection) {
    settings.parameter = parameterCount == 0 || parameters[0].real != 0 ? 1 : 0;
  }
  return settings;
}

/// A fold whose elements the loop converts from x's type first. Rare pairs of op and type share these, which keeps
/// the build short.
template <class F>
struct Converting : F {};
template <class F>
inline constexpr bool kConverts = false;
template <class F>
inline constexpr bool kConverts<Converting<F>> = true;

template <class F>
using Chosen = std::type_identity<F>;

template <template <class> class F, class... Listed, class Visitor>
SD_INLINE bool visitListed([[maybe_unused]] DataType type, [[maybe_unused]] Visitor visitor) {
  return ((type == kStoredType<Listed> && (visitor(Chosen<F<Listed>>{}), true)) || ...);
}

/// Visits F<T> if `type` is one of the listed T, and F<double> through conversion otherwise.
template <template <class> class F, class... Direct, class Visitor>
SD_INLINE void visitOrConvert(DataType type, Visitor visitor) {
  if (!visitListed<F, Direct...>(type, visitor)) visitor(Chosen<Converting<F<double>>>{});
}

/// For the folds that have a kernel for every type: these, and the two for 64-bit integers.
template <template <class> class F, class Signed, class Unsigned, class Visitor>
SD_INLINE void visitEveryType(DataType type, Visitor visitor) {
  visitListed<F, float, double, float16, bfloat16, bool, int8_t, uint8_t, AsReal<int16_t>, AsReal<uint16_t>,
              AsReal<int32_t>, AsReal<uint32_t>, Signed, Unsigned>(type, visitor);
}

template <template <class> class F, class... More, class Visitor>
SD_INLINE void visitFloatsAnd(DataType type, Visitor visitor) {
  visitOrConvert<F, float, double, float16, bfloat16, More...>(type, visitor);
}

/// Visits F<Key, bytes, lane> for a width of at least kLeast bytes. No lane is narrower than kNarrowestLane bytes.
template <template <class, int, class> class F, class Key, int kNarrowestLane, int kLeast = 1, class Visitor>
SD_INLINE void visitWidth(int bytes, Visitor visitor) {
  if constexpr (kLeast < 8) {
    if (bytes > kLeast) return visitWidth<F, Key, kNarrowestLane, 2 * kLeast>(bytes, visitor);
  }
  visitor(Chosen<F<Key, kLeast, SignedOfSize<std::max(kLeast, kNarrowestLane)>>>{});
}

template <template <class, int, class> class F, class Floats, int kNarrowestLane, class Visitor>
SD_INLINE void visitKey(const Recipe& recipe, Visitor visitor) {
  const DataType type = recipe.settings.type;
  if (isFloating(type)) return visitWidth<F, Floats, kNarrowestLane, 2>(sizeOf(type), visitor);
  if (type == sd::BOOL) return visitor(Chosen<F<BoolKey, 1, SignedOfSize<kNarrowestLane>>>{});
  if (recipe.op.magnitude && isSignedInteger(type))
    return visitWidth<F, MagnitudeKey, kNarrowestLane>(sizeOf(type), visitor);
  visitWidth<F, IntegerKey, kNarrowestLane>(sizeOf(type), visitor);
}

template <template <class, int, class> class F, int kNarrowestLane, class Visitor>
SD_INLINE void visitTest(const Recipe& recipe, Visitor visitor) {
  const int bytes = sizeOf(recipe.settings.type);
  if (recipe.settings.signedRange) return visitWidth<F, SignedRange, kNarrowestLane, 2>(bytes, visitor);
  visitWidth<F, MaskedRange, kNarrowestLane>(bytes, visitor);
}

template <class Visitor>
SD_INLINE void visitSum(const Recipe& recipe, Visitor visitor) {
  const DataType type = recipe.settings.type;
  const bool takesAbs = recipe.op.fold == Fold::SumAbs && (isFloating(type) || isSignedInteger(type));
  if (!isFloating(type) && sizeOf(type) >= 4 && recipe.op.output == Output::Real) {
    // An integer total could wrap.
    if (takesAbs) return visitOrConvert<SumAbs>(type, visitor);
    visitListed<Sum, AsReal<int32_t>, AsReal<uint32_t>, AsReal<int64_t>, AsReal<uint64_t>>(type, visitor);
    return;
  }
  if (takesAbs) return visitFloatsAnd<SumAbs, int8_t, int16_t, int32_t, int64_t>(type, visitor);
  visitListed<Sum, float, double, float16, bfloat16, bool, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t,
              int64_t>(type == sd::UINT64 ? sd::INT64 : type, visitor);
}

template <class T>
using MomentsOf = std::conditional_t<sizeof(T) == 1, ByteMoments<T>, Moments<T>>;

/// Calls `visitor(std::type_identity<F>{})` with the fold F that runs a recipe whose op has the fold kFold.
template <Fold kFold, int kNarrowestLane, class Visitor>
SD_INLINE void visitFold(const Recipe& recipe, Visitor visitor) {
  [[maybe_unused]] const DataType type = recipe.settings.type;
  if constexpr (kFold == Fold::Extremum) {
    visitKey<Extremum, FloatKey<false>, kNarrowestLane>(recipe, visitor);
  } else if constexpr (kFold == Fold::ArgExtremum) {
    visitKey<ArgExtremum, FloatKey<true>, kNarrowestLane>(recipe, visitor);
  } else if constexpr (kFold == Fold::Count) {
    visitTest<Count, kNarrowestLane>(recipe, visitor);
  } else if constexpr (kFold == Fold::Find) {
    visitTest<Find, kNarrowestLane>(recipe, visitor);
  } else if constexpr (kFold == Fold::Sum || kFold == Fold::SumAbs) {
    visitSum(recipe, visitor);
  } else if constexpr (kFold == Fold::SumSquares) {
    visitFloatsAnd<SumSquares, int8_t, uint8_t>(type, visitor);
  } else if constexpr (kFold == Fold::SumPowers) {
    visitor(Chosen<Converting<SumPowers>>{});
  } else if constexpr (kFold == Fold::XLogX) {
    visitOrConvert<XLogX, float>(type, visitor);
  } else if constexpr (kFold == Fold::Product) {
    isFloating(type) ? visitor(Chosen<Converting<RealProduct>>{}) : visitor(Chosen<Converting<IntegerProduct>>{});
  } else if constexpr (kFold == Fold::LogSumExp) {
    visitOrConvert<LogSumExp, float, float16, bfloat16>(type, visitor);
  } else if constexpr (kFold == Fold::Moments) {
    visitEveryType<MomentsOf, int64_t, uint64_t>(type, visitor);
  } else if constexpr (kFold == Fold::Dot) {
    visitEveryType<Dot, AsReal<int64_t>, AsReal<uint64_t>>(type, visitor);
  } else if constexpr (kFold == Fold::Manhattan) {
    visitFloatsAnd<Manhattan, uint8_t, int64_t, uint64_t>(type, visitor);
  } else if constexpr (kFold == Fold::Euclidean) {
    visitFloatsAnd<Euclidean, int8_t, uint8_t, int64_t, uint64_t>(type, visitor);
  } else if constexpr (kFold == Fold::Cosine) {
    visitFloatsAnd<Cosine>(type, visitor);
  } else if constexpr (kFold == Fold::Jaccard) {
    visitOrConvert<Jaccard, float>(type, visitor);
  } else {
    static_assert(kFold == Fold::Mismatch, "a fold needs a branch here");
    visitOrConvert<Mismatch, float, int64_t, uint64_t>(type, visitor);
  }
}

/// As `visitFold`, for a recipe whose fold lies from kFirst to kLast; a translation unit compiles one such group.
template <Fold kFirst, Fold kLast, int kNarrowestLane, class Visitor>
SD_INLINE void visitFolds(const Recipe& recipe, Visitor visitor) {
  if constexpr (kFirst != kLast) {
    constexpr auto kNext = static_cast<Fold>(static_cast<int>(kFirst) + 1);
    if (recipe.op.fold != kFirst) return visitFolds<kNext, kLast, kNarrowestLane>(recipe, visitor);
  }
  visitFold<kFirst, kNarrowestLane>(recipe, visitor);
}

}  // namespace tadpole::folds
