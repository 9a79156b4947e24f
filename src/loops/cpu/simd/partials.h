// Loops over a tile of partials. They are plain scalar code, shared with CUDA, which the compiler vectorises.
#pragma once

#include <loops/cpu/kernels.h>
#include <loops/cpu/simd/transfer.h>
#include <loops/cpu/simd/vector.h>

#ifdef __clang__
#define TADPOLE_INDEPENDENT
#else
/// No iteration touches another's lanes.
#define TADPOLE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace tadpole::cpu::TADPOLE_ISA {

template <class Partial>
SD_INLINE Partial loadPartial(Tile tile, ptrdiff_t lane) {
  Partial partial;
  partial.fields([&]<class T>(T& field) {
    field = reinterpret_cast<const T*>(tile.fields)[lane];
    tile.fields += tile.pitch;
  });
  return partial;
}

template <class Partial>
SD_INLINE void storePartial(Tile tile, ptrdiff_t lane, Partial partial) {
  partial.fields([&]<class T>(T& field) {
    reinterpret_cast<T*>(tile.fields)[lane] = field;
    tile.fields += tile.pitch;
  });
}

template <class Summary>
SD_INLINE Summary loadSummary(const char* summaries, ptrdiff_t lane) {
  Summary summary;
  TADPOLE_UNROLL
  for (int i = 0; i < Summary::kSize; ++i)
    summary[i] = reinterpret_cast<const typename Summary::Item*>(summaries + i * kFieldPitch)[lane];
  return summary;
}

template <class Partial, class Summary>
SD_INLINE void absorbAt(const char* summaries, Tile partials, int lanes, folds::Place place, folds::Settings settings,
                        bool replace) {
  const auto partialOf = [&](ptrdiff_t lane) { return Partial::from(loadSummary<Summary>(summaries, lane), place); };
  if (replace) {
    TADPOLE_INDEPENDENT
    for (ptrdiff_t lane = 0; lane < lanes; ++lane) storePartial(partials, lane, partialOf(lane));
    return;
  }
  TADPOLE_INDEPENDENT
  for (ptrdiff_t lane = 0; lane < lanes; ++lane) {
    auto partial = loadPartial<Partial>(partials, lane);
    partial.merge(partialOf(lane), settings);
    storePartial(partials, lane, partial);
  }
}

template <class Partial, class Summary>
[[gnu::flatten]] void absorb(const char* summaries, Tile partials, int lanes, const folds::Place& place,
                             const folds::Settings& settings, bool replace) {
  // Most indices count elements, which spares a 64-bit multiplication.
  if (folds::Indexed<Partial> && place.weight == 1)
    return absorbAt<Partial, Summary>(summaries, partials, lanes, {place.index, 1, place.length}, settings, replace);
  absorbAt<Partial, Summary>(summaries, partials, lanes, place, settings, replace);
}

template <class Partial>
[[gnu::noinline, gnu::flatten]] void clear(Tile partials, int lanes) {
  TADPOLE_INDEPENDENT
  for (ptrdiff_t lane = 0; lane < lanes; ++lane) storePartial(partials, lane, Partial::identity());
}

template <class Partial>
[[gnu::noinline, gnu::flatten]] void merge(Tile into, Tile from, int firstLane, int lanes,
                                           [[maybe_unused]] LongType shift, const folds::Settings& givenSettings) {
  const folds::Settings settings = givenSettings;
  TADPOLE_INDEPENDENT
  for (ptrdiff_t lane = 0; lane < lanes; ++lane) {
    auto partial = loadPartial<Partial>(into, lane);
    auto other = loadPartial<Partial>(from, firstLane + lane);
    if constexpr (folds::Indexed<Partial>) other.shift(shift);
    partial.merge(other, settings);
    storePartial(into, lane, partial);
  }
}

template <class Partial>
[[gnu::flatten]] void mergeSeries(Tile into, TileSeries from, LongType count, int firstLane, int lanes,
                                  const folds::Settings& settings) {
  // The tiles lie in other cores' caches, and the processor follows only the rest of a long field by itself.
  constexpr int kTilesAhead = 8;
  constexpr int kFetchedLanes = 64;
  clear<Partial>(into, lanes);
  for (LongType next = 0; next < count + kTilesAhead; ++next) {
    if (next < count) {
      const char* field = from.from(next).first.fields;
      Partial().fields([&]<class T>(T&) {
        prefetchLines(field, firstLane * sizeof(T), folds::minOf(lanes, kFetchedLanes) * sizeof(T));
        field += from.first.pitch;
      });
    }
    if (next >= kTilesAhead) merge<Partial>(into, from.from(next - kTilesAhead).first, firstLane, lanes, 0, settings);
  }
}

template <class Partial>
[[gnu::flatten]] void mergeNeighbours(Tile partials, int outputs, int neighbours, [[maybe_unused]] LongType weight,
                                      const folds::Settings& settings) {
  for (ptrdiff_t output = 0; output < outputs; ++output) {
    auto total = Partial::identity();
    for (int i = 0; i < neighbours; ++i) {
      auto other = loadPartial<Partial>(partials, output * neighbours + i);
      if constexpr (folds::Indexed<Partial>) other.shift(i * weight);
      total.merge(other, settings);
    }
    storePartial(partials, output, total);
  }
}

template <class Partial>
[[gnu::flatten]] int countSettled(Tile partials, int lanes) {
  int count = 0;
  for (ptrdiff_t lane = 0; lane < lanes; ++lane) count += loadPartial<Partial>(partials, lane).index >= 0 ? 1 : 0;
  return count;
}

/// Which of two NaNs survives an operation differs between a loop's vectors and its tail, which follows the threads.
SD_INLINE double canonical(double value) { return __builtin_isnan(value) ? folds::kNan : value; }
SD_INLINE int64_t canonical(int64_t value) { return value; }

template <class Summary>
inline constexpr bool kHoldsFloats = false;
template <int N>
inline constexpr bool kHoldsFloats<folds::Array<float, N>> = true;

/// `from` holds partials, or Summaries of whole TADs.
template <class Partial, class Summary = void>
[[gnu::flatten]] void finish(Tile from, int firstLane, int lanes, const folds::Settings& givenSettings,
                             const folds::Target& target, char* z, LongType stride) {
  const folds::Settings settings = givenSettings;
  const auto partialAt = [&](ptrdiff_t lane) {
    if constexpr (std::is_void_v<Summary>) {
      return loadPartial<Partial>(from, lane);
    } else {
      return Partial::from(loadSummary<Summary>(from.fields, lane), {0, 1, static_cast<int>(settings.length)});
    }
  };
  Partial::finish(settings, target, [&](auto valueOf) {
    using Value = decltype(valueOf(Partial{}));
    // Small enough to stay in the nearest cache, and for a stack frame that needs no probing.
    constexpr int kBatch = 256;
    alignas(kWidestVectorBytes) Value values[kBatch];
    const int bytes = sizeOf(target.type);
    // The usual narrow outputs are written straight away, since the way through 64 bits would cost the most.
    constexpr bool kIsKey = std::is_integral_v<Value> && sizeof(Partial) < sizeof(Value);
    constexpr bool kIsFloat = std::is_floating_point_v<Value> && kHoldsFloats<Summary>;
    using Direct = std::conditional_t<kIsKey, SignedOfSize<kIsKey ? sizeof(Partial) : 8>,
                                      std::conditional_t<kIsFloat, float, Value>>;
    const bool isDirect = bytes == sizeof(Direct) && (stride == 1 || lanes == 1);
    for (int start = 0; start < lanes; start += kBatch) {
      const int count = folds::minOf(kBatch, lanes - start);
      char* to = z + start * stride * bytes;
      // Stores that miss the cache would hold up the next tile's set-up.
      if (stride == 1) prefetchLines(to, kBytesAhead / 4, count * bytes & -kLineBytes);
      const auto finishAs = [&]<class Result>(Result* results) {
        TADPOLE_INDEPENDENT
        for (ptrdiff_t lane = 0; lane < count; ++lane)
          results[lane] = static_cast<Result>(canonical(valueOf(partialAt(firstLane + start + lane))));
      };
      if constexpr (std::is_same_v<Direct, Value>) {
        finishAs(isDirect ? reinterpret_cast<Value*>(to) : values);
      } else {
        isDirect ? finishAs(reinterpret_cast<Direct*>(to)) : finishAs(values);
      }
      if (!isDirect) store(values, count, target.type, to, stride);
    }
  });
}

}  // namespace tadpole::cpu::TADPOLE_ISA
