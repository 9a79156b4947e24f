// The segment pattern: vectors run along each segment, as in a row, but as many segments as there are lanes share the
// steps across the lanes. A segment that fits one vector costs no branch.
#include <loops/cpu/ragged/segment_kernels.h>
#include <loops/cpu/simd/partials.h>
#include <loops/cpu/simd/run.h>
#include <loops/ragged_folds.h>

namespace tadpole::cpu::TADPOLE_ISA {

namespace {

template <class F>
class SegmentPiece {
  using Lane = typename F::Lane;
  using V = Vector<Lane>;
  static constexpr int kWidth = Run<F>::kWidth;
  static constexpr ptrdiff_t kElementBytes = Run<F>::kElementBytes;

 public:
  SD_INLINE SegmentPiece(const Strip& x, const int* starts) : x_(x), starts_(starts) {}

  template <int N, class Combine, class Sum, class Step>
  SD_INLINE Array<Vector<Sum>, N> reduce(Combine combine, Sum identity, Step step) const {
    static_assert(N == 1);
    using Sums = Array<Vector<Sum>, 1>;
    return foldEach(
        [&](const Segment& segment) {
          const Sums sums = segment.run.template accumulate<1>(segment.whole, combine, identity, step);
          Sums stepped = sums;
          step(stepped, segment.last, segment.last);
          return Sums{{select(segment.seen, sums[0], stepped[0])}};
        },
        [&](const Sums& a, const Sums& b) { return Sums{{combine(a[0], b[0])}}; });
  }

  template <class Key>
  SD_INLINE Array<V, 2> top(Key key) const {
    using Best = Array<V, 2>;
    return foldEach(
        [&](const Segment& segment) {
          const auto [best, found] = track(segment.run, segment.whole, key, V::laneNumbers(), V(kWidth));
          const V last = select(segment.seen, best, key(segment.last));
          const V position = V::laneNumbers() + V(segment.length - kWidth);
          return Best{{maxOf(best, last), select(best < last, position, found)}};
        },
        [](const Best& a, const Best& b) {
          return Best{{maxOf(a[0], b[0]), select(a[0] < b[0], b[1], select(b[0] < a[0], a[1], minOf(a[1], b[1])))}};
        });
  }

 private:
  /// Whole vectors, and then the vector that ends with the segment, less the lanes that were seen or lie before it.
  struct Segment {
    V last;
    typename V::Test seen;
    Run<F> run;
    int length;
    int whole;
  };

  SD_INLINE Segment segmentOf(ptrdiff_t start, ptrdiff_t end, int whole) const {
    const char* first = x_.data + start * kElementBytes;
    const char* last = x_.data + (end - kWidth) * kElementBytes;
    const auto length = static_cast<int>(end - start);
    prefetch(last, x_.ahead + Run<F>::kVectorStep);
    return {Run<F>::read(last),
            V::Test::firstLanes(static_cast<uint8_t>((whole + 1) * kWidth - length)),
            {first, first, x_.ahead, 0},
            length,
            whole};
  }

  /// Each round halves the lanes that a segment has, and puts those of two vectors into one.
  template <class Along, class Join>
  SD_INLINE auto foldEach(Along along, Join join) const {
    using Fields = decltype(along(Segment{}));
    Fields parts[kWidth];
    _Pragma("GCC unroll 2") for (ptrdiff_t lane = 0, start = starts_[0]; lane < kWidth; ++lane) {
      const ptrdiff_t end = starts_[lane + 1];
      parts[lane] = __builtin_expect(end - start <= kWidth, 1)
                        ? along(segmentOf(start, end, 0))
                        : along(segmentOf(start, end, static_cast<int>(static_cast<size_t>(end - start - 1) / kWidth)));
      start = end;
    }
    TADPOLE_UNROLL
    for (int count = kWidth / 2; count > 0; count /= 2) {
      _Pragma("GCC unroll 8") for (int i = 0; i < count; ++i) {
        Fields even;
        Fields odd;
        TADPOLE_UNROLL
        for (int field = 0; field < Fields::kSize; ++field) {
          const typename Fields::Item::Tag tag;
          even[field] = hn::ConcatEven(tag, parts[2 * i + 1][field].raw, parts[2 * i][field].raw);
          odd[field] = hn::ConcatOdd(tag, parts[2 * i + 1][field].raw, parts[2 * i][field].raw);
        }
        parts[i] = join(even, odd);
      }
    }
    return parts[0];
  }

  Strip x_;
  const int* starts_;
};

template <class F>
[[gnu::flatten]] bool summarize(const SegmentBlock& given, const folds::Settings& givenSettings, char* summaries) {
  // Copies, which the stores below cannot alias.
  const SegmentBlock block = given;
  const folds::Settings settings = givenSettings;
  for (int lane = 0; lane < block.count; lane += Run<F>::kWidth) {
    const auto summary = F::summarize(SegmentPiece<F>(block.x, block.starts + lane), settings);
    using Field = typename decltype(summary)::Item;
    if constexpr (kIsSum<F> && decltype(summary)::kSize > 1) {
      // The fold has scaled each lane of a vector by its own segment's factor, but here a vector is of one segment.
      if (anyLane(!(summary[1] == Field(0)))) return false;
    }
    TADPOLE_UNROLL
    for (int i = 0; i < summary.kSize; ++i) summary[i].store(summaryField<typename Field::Lane>(summaries, i) + lane);
  }
  return true;
}

template <class Partial>
[[gnu::flatten]] void finishMeans(Tile partials, const int* starts, int lanes, DataType type, char* z,
                                  LongType stride) {
  alignas(kWidestVectorBytes) double means[kTileLanes];
  TADPOLE_INDEPENDENT
  for (ptrdiff_t lane = 0; lane < lanes; ++lane) {
    folds::Settings settings{};
    settings.length = starts[lane + 1] - starts[lane];
    Partial::finish(settings, {Finish::Mean, false, sd::DOUBLE},
                    [&](auto valueOf) { means[lane] = valueOf(loadPartial<Partial>(partials, lane)); });
  }
  store(means, lanes, type, z, stride);
}

template <class F>
consteval SegmentKernels kernelsOf() {
  SegmentKernels kernels{summarize<F>, nullptr, std::min(kChainedVectors * Run<F>::kWidth, F::kLongestPiece)};
  if constexpr (kIsSum<F>) kernels.finishMeans = finishMeans<typename F::Partial>;
  // A position has to fit its lane.
  if constexpr (folds::Indexed<typename F::Partial> && sizeof(typename F::Lane) == 1) kernels.longest = INT8_MAX + 1;
  return kernels;
}

}  // namespace

[[gnu::flatten]] SegmentKernels segmentKernelsFor(const folds::Recipe& recipe) {
  SegmentKernels kernels{};
  const auto take = [&]<class F>(std::type_identity<F>) {
    if constexpr (kIsRagged<F>) kernels = kernelsOf<F>();
  };
  if (recipe.op.fold == Fold::Sum) {
    folds::visitFold<Fold::Sum, 1>(recipe, take);
  } else if (recipe.op.fold == Fold::Product) {
    folds::visitFold<Fold::Product, 1>(recipe, take);
  } else {
    folds::visitFolds<Fold::Extremum, Fold::ArgExtremum, 1>(recipe, take);
  }
  return kernels;
}

}  // namespace tadpole::cpu::TADPOLE_ISA
