#include <loops/cpu/simd/transfer.h>
#include <loops/cpu/simd/vector.h>

namespace tadpole::cpu::TADPOLE_ISA {

namespace {

template <class T>
using Tag = hn::ScalableTag<T>;

/// A gather of unsigned elements of one width.
template <class T>
class Gatherer {
  using V = hn::Vec<Tag<T>>;
  static constexpr int kWidth = kLanes<T>;
  static constexpr ptrdiff_t kBytes = sizeof(T);
  static constexpr ptrdiff_t kAhead = kBytesAhead / 2;
  /// Shuffles work within blocks of 16 bytes.
  static constexpr int kBlock = 16 / sizeof(T);

 public:
  explicit Gatherer(const Gather& gather)
      : to_(reinterpret_cast<T*>(gather.to)),
        from_(reinterpret_cast<const T*>(gather.from)),
        end_(reinterpret_cast<const T*>(gather.end)),
        pitch_(gather.pitch / kBytes),
        rowStride_(gather.rowStride),
        stride_(gather.stride),
        rows_(gather.rows),
        length_(gather.length) {}

  void run() const {
    if (rowStride_ == 1 && rows_ > 1 && length_ > 1 && stride_ != 0 && stride_ != 1)
      return length_ >= kWidth ? transpose() : transposeNarrow(*this);
    for (int row = 0; row < rows_; ++row) copyRow(to_ + row * pitch_, from_ + row * rowStride_);
  }

 private:
  /// Calls `whole(start)` for vectors that cover the length from `first` on, the last one overlapping, and `single(i)`
  /// for the elements of any vector whose loads, which go up to `reach` past its last element, would leave the operand.
  template <class Whole, class Single>
  void cover(const T* from, ptrdiff_t reach, Whole whole, Single single, int first = 0) const {
    const auto isInside = [&](int start) {
      return start >= 0 && reach < end_ - (from + (stride_ > 0 ? start + kWidth - 1 : start) * stride_);
    };
    const bool allAreInside = isInside(length_ - kWidth) && isInside(0);
    for (int next = first; next < length_; next += kWidth) {
      const int start = folds::minOf(next, length_ - kWidth);
      if (allAreInside || isInside(start)) {
        whole(start);
      } else {
        for (int i = next; i < folds::minOf(next + kWidth, length_); ++i) single(i);
      }
    }
  }

  /// Splits groups of kWays neighbours into rows, and keeps the first `rows` of them.
  template <int kWays, class Single>
  void deinterleave(T* to, const T* from, int rows, Single single) const {
    const auto whole = [&](int start) {
      prefetchLines(from + start * kWays, rows > 1 ? kBytesAhead : kAhead, kWays * kVectorBytes);
      V v[4];
      if constexpr (kWays == 2) hn::LoadInterleaved2(Tag<T>(), from + start * 2, v[0], v[1]);
      if constexpr (kWays == 3) hn::LoadInterleaved3(Tag<T>(), from + start * 3, v[0], v[1], v[2]);
      if constexpr (kWays == 4) hn::LoadInterleaved4(Tag<T>(), from + start * 4, v[0], v[1], v[2], v[3]);
      TADPOLE_UNROLL
      for (int row = 0; row < kWays; ++row) {
        if (row < rows) hn::StoreU(v[row], Tag<T>(), to + row * pitch_ + start);
      }
    };
    cover(from, kWays - 1, whole, single);
  }

  template <class Single>
  bool tryDeinterleave(T* to, const T* from, int rows, Single single) const {
    if (stride_ < 2 || stride_ > 4 || rows > stride_) return false;
    if (stride_ == 2) deinterleave<2>(to, from, rows, single);
    if (stride_ == 3) deinterleave<3>(to, from, rows, single);
    if (stride_ == 4) deinterleave<4>(to, from, rows, single);
    return true;
  }

  static V reversed(V v) {
    if constexpr (sizeof(T) == 1) {
      const hn::Repartition<uint16_t, Tag<T>> pairs;
      const auto swapped = hn::Reverse(pairs, hn::BitCast(pairs, v));
      return hn::BitCast(Tag<T>(), hn::Or(hn::ShiftLeft<8>(swapped), hn::ShiftRight<8>(swapped)));
    } else {
      return hn::Reverse(Tag<T>(), v);
    }
  }

  void copyRow(T* to, const T* from) const {
    const auto single = [&](int i) { to[i] = from[i * stride_]; };
    const auto put = [&](int start, V v) { hn::StoreU(v, Tag<T>(), to + start); };
    if (stride_ == 0) {
      for (int start = 0; start < length_; start += kWidth) put(start, hn::Set(Tag<T>(), *from));
    } else if (stride_ == 1) {
      cover(
          from, 0, [&](int start) { put(start, hn::LoadU(Tag<T>(), from + start)); }, single);
    } else if (stride_ == -1) {
      cover(
          from, 0, [&](int start) { put(start, reversed(hn::LoadU(Tag<T>(), from - start - (kWidth - 1)))); }, single);
    } else if (stride_ == 2) {
      const auto whole = [&](int start) {
        const T* pairs = from + 2 * start;
        prefetchLines(pairs, kAhead, 2 * kVectorBytes);
        put(start, hn::ConcatEven(Tag<T>(), hn::LoadU(Tag<T>(), pairs + kWidth), hn::LoadU(Tag<T>(), pairs)));
      };
      int start = 0;
      _Pragma("GCC unroll 4") for (; start + kWidth < length_; start += kWidth) whole(start);
      cover(from, 1, whole, single, start);
    } else if (!tryDeinterleave(to, from, 1, single)) {
      _Pragma("GCC unroll 4") for (int i = 0; i < length_; ++i) single(i);
    }
  }

  /// A vector of 16-byte blocks that lie `step` elements apart.
  template <class D>
  static hn::Vec<D> loadBlocks(D tag, const T* from, ptrdiff_t step) {
    constexpr int kBlocks = hn::MaxLanes(D()) / kBlock;
    if constexpr (kBlocks == 1) {
      return hn::LoadU(tag, from);
    } else {
      const hn::Half<D> half;
      return hn::Combine(tag, loadBlocks(half, from + kBlocks / 2 * step, step), loadBlocks(half, from, step));
    }
  }

  /// Transposes within each block of kSide lanes, in log2(kSide) rounds of a perfect shuffle.
  template <class Vector, int kSide>
  static void shuffle(Vector (&v)[kSide]) {
    const hn::DFromV<Vector> tag;
    TADPOLE_UNROLL
    for (int round = 1; round < kSide; round *= 2) {
      Vector next[kSide];
      TADPOLE_UNROLL
      for (int i = 0; i < kSide / 2; ++i) {
        next[2 * i] = hn::InterleaveLower(tag, v[i], v[i + kSide / 2]);
        next[2 * i + 1] = hn::InterleaveUpper(tag, v[i], v[i + kSide / 2]);
      }
      TADPOLE_UNROLL
      for (int i = 0; i < kSide; ++i) v[i] = next[i];
    }
  }

  /// Fills a vector of each of kRows rows, or of the first `rows` of them.
  template <int kRows = kBlock>
  static void transposeBlock(T* to, ptrdiff_t pitch, const T* from, ptrdiff_t stride, int rows = kRows) {
    V v[kBlock];
    TADPOLE_UNROLL
    for (int i = 0; i < kBlock; ++i, from += stride) {
      asm("" : "+r"(from));  // Or the compiler keeps a pointer for each load, on the stack.
      v[i] = loadBlocks(Tag<T>(), from, kBlock * stride);
    }
    shuffle(v);
    TADPOLE_UNROLL
    for (int i = 0; i < kRows; ++i, to += pitch) {
      asm("" : "+r"(to));
      if (i < rows) hn::StoreU(v[i], Tag<T>(), to);
    }
  }

  /// A small dense stretch is fetched as one stream. This loop has a function of its own, and so all the registers.
  [[gnu::noinline, gnu::flatten]] static void transposeStream(T* to, ptrdiff_t pitch, const T* from, ptrdiff_t stride,
                                                              int rows, int vectors) {
    const ptrdiff_t lastRow = rows - kBlock;
    for (; vectors > 0; --vectors, to += kWidth, from += kWidth * stride) {
      if (rows < kBlock) {
        prefetchLines(from, kBytesAhead, kVectorBytes * stride);
        rows <= kBlock / 2 ? transposeBlock<kBlock / 2>(to, pitch, from, stride, rows)
                           : transposeBlock(to, pitch, from, stride, rows);
        continue;
      }
      // Prefetches in one long burst would wait for each other.
      ptrdiff_t row = 0;
      for (; row < lastRow; row += kBlock) {
        prefetchLines(from + row * kWidth, kBytesAhead, kVectorBytes * kBlock);
        transposeBlock(to + row * pitch, pitch, from + row, stride);
      }
      prefetchLines(from + row * kWidth, kBytesAhead, kVectorBytes * (stride - row));
      transposeBlock(to + lastRow * pitch, pitch, from + lastRow, stride);
    }
  }

  /// The source is contiguous across the rows of the tile.
  void transpose() const {
    const auto single = [&](int i) {
      for (int row = 0; row < rows_; ++row) to_[row * pitch_ + i] = from_[row + i * stride_];
    };
    if (tryDeinterleave(to_, from_, rows_, single)) return;
    const ptrdiff_t reach = folds::maxOf(rows_, kBlock) - 1;
    const bool isStream = stride_ > 0 && stride_ <= 2 * (reach + 1) && stride_ * kVectorBytes <= kBytesAhead;
    const int streamed = isStream && reach < end_ - (from_ + (length_ - 1) * stride_) ? length_ / kWidth : 0;
    transposeStream(to_, pitch_, from_, stride_, rows_, streamed);
    const auto whole = [&](int start) {
      const T* from = from_ + start * stride_;
      for (int next = 0; next < rows_; next += kBlock) {
        const int row = folds::maxOf(folds::minOf(next, rows_ - kBlock), 0);
        // The next vector's lines are fetched in step with these.
        constexpr int kBlocksInLine = kLineBytes / 16;
        for (int i = next / kBlock % kBlocksInLine; !isStream && i < kWidth; i += kBlocksInLine)
          prefetch(from + row, (folds::maxOf(kWidth, 16) + i) * stride_ * kBytes);
        transposeBlock(to_ + row * pitch_ + start, pitch_, from + row, stride_, rows_);
      }
    };
    cover(from_, reach, whole, single, streamed * kWidth);
  }

  /// Merges kWays vectors at a time into dense rows of that length.
  template <int kWays>
  void interleave() const {
    const Tag<T> tag;
    for (int next = 0; next < rows_; next += kWidth) {
      const ptrdiff_t row = folds::minOf(next, rows_ - kWidth);
      const auto way = [&](int i) { return hn::LoadU(tag, from_ + i * stride_ + row); };
      if constexpr (kWays == 2) hn::StoreInterleaved2(way(0), way(1), tag, to_ + 2 * row);
      if constexpr (kWays == 3) hn::StoreInterleaved3(way(0), way(1), way(2), tag, to_ + 3 * row);
      if constexpr (kWays == 4) hn::StoreInterleaved4(way(0), way(1), way(2), way(3), tag, to_ + 4 * row);
    }
  }

  /// Covers the tile with the largest squares that fit it, the last ones overlapping.
  template <int kSide = kBlock>
  void transposeSquares() const {
    if constexpr (kSide > 2) {
      if (folds::minOf(rows_, length_) < kSide) return transposeSquares<kSide / 2>();
    }
    const hn::FixedTag<T, kSide> tag;
    for (int nextRow = 0; nextRow < rows_; nextRow += kSide) {
      const ptrdiff_t row = folds::minOf(nextRow, rows_ - kSide);
      for (int next = 0; next < length_; next += kSide) {
        const ptrdiff_t start = folds::minOf(next, length_ - kSide);
        hn::Vec<decltype(tag)> v[kSide];
        TADPOLE_UNROLL
        for (int i = 0; i < kSide; ++i) v[i] = hn::LoadU(tag, from_ + (start + i) * stride_ + row);
        shuffle(v);
        TADPOLE_UNROLL
        for (int i = 0; i < kSide; ++i) hn::StoreU(v[i], tag, to_ + (row + i) * pitch_ + start);
      }
    }
  }

  /// Transposes into rows that are shorter than a vector. `self` is a copy, which the stores cannot alias.
  [[gnu::noinline, gnu::flatten]] static void transposeNarrow(const Gatherer self) {
    if (self.pitch_ == self.length_ && self.rows_ >= kWidth) {
      if (self.length_ == 2) return self.interleave<2>();
      if (self.length_ == 3) return self.interleave<3>();
      if (self.length_ == 4) return self.interleave<4>();
    }
    self.transposeSquares();
  }

  T* to_;
  const T* from_;
  const T* end_;
  ptrdiff_t pitch_;
  ptrdiff_t rowStride_;
  ptrdiff_t stride_;
  int rows_;
  int length_;
};

template <class To, class From>
void convertRows(const Gather& given) {
  const Gather gather = given;
  for (int row = 0; row < gather.rows; ++row) {
    auto* __restrict to = reinterpret_cast<To*>(gather.to + row * gather.pitch);
    const auto* __restrict from =
        reinterpret_cast<const SignedOfSize<sizeof(From)>*>(gather.from) + row * gather.rowStride;
    for (int i = 0; i < gather.length; ++i) to[i] = folds::toLane<To, From>(from[i]);
  }
}

/// Stores whole vectors of float16, which the compiler cannot do with the instruction for it. Returns how many values.
template <class Value, class Z>
int storeHalves([[maybe_unused]] const Value* values, [[maybe_unused]] int count, [[maybe_unused]] Z* to) {
  int done = 0;
#ifdef __F16C__
  if constexpr (std::is_same_v<Z, float16>) {
    const hn::Rebind<hwy::float16_t, Tag<float>> halves;
    for (; done + kLanes<float> <= count; done += kLanes<float>) {
      float singles[kLanes<float>];
      for (int i = 0; i < kLanes<float>; ++i) singles[i] = folds::roundedToOdd(values[done + i]);
      hn::StoreU(hn::DemoteTo(halves, hn::LoadU(Tag<float>(), singles)), halves,
                 reinterpret_cast<hwy::float16_t*>(to + done));
    }
  }
#endif
  return done;
}

template <class Value>
void storeAs(const Value* __restrict values, int count, DataType type, char* z, LongType stride) {
  folds::visitStoredType<Value>(type, [&]<class Z>(std::type_identity<Z>) {
    Z* __restrict to = reinterpret_cast<Z*>(z);
    if (stride == 1) {
      for (int i = storeHalves(values, count, to); i < count; ++i) to[i] = folds::narrow<Z>(values[i]);
    } else {
      for (int i = 0; i < count; ++i) to[i * stride] = folds::narrow<Z>(values[i]);
    }
  });
}

}  // namespace

[[gnu::flatten]] void gather(const Gather& gather, int elementBytes) {
  switch (elementBytes) {
    case 1: return Gatherer<uint8_t>(gather).run();
    case 2: return Gatherer<uint16_t>(gather).run();
    case 4: return Gatherer<uint32_t>(gather).run();
    default: return Gatherer<uint64_t>(gather).run();
  }
}

[[gnu::flatten]] void convert(const Gather& gather, DataType from, DataType to) {
  visitType(from, [&]<class From>(std::type_identity<From>) {
    if constexpr (std::is_integral_v<From>) {
      if (to == sd::INT64) return convertRows<int64_t, From>(gather);
    }
    convertRows<double, From>(gather);
  });
}

[[gnu::flatten]] void store(const double* values, int count, DataType type, char* z, LongType stride) {
  storeAs(values, count, type, z, stride);
}

[[gnu::flatten]] void store(const int64_t* values, int count, DataType type, char* z, LongType stride) {
  storeAs(values, count, type, z, stride);
}

}  // namespace tadpole::cpu::TADPOLE_ISA
