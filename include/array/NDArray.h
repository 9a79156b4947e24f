// A tensor in host or GPU memory: its making, views, copies and reductions.
#pragma once

#include <array/DataType.h>
#include <array/ExtraArguments.h>
#include <array/LongList.h>
#include <array/ReduceOptions.h>
#include <array/ShapeDescriptor.h>
#include <array/Slice.h>
#include <execution/context.h>
#include <execution/device.h>
#include <helpers/shape.h>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace sd {

using tadpole::kHost;

/// One of the 13 element types.
template <class T>
concept Element = tadpole::kDataType<std::remove_const_t<T>>
!= INHERIT;

struct Extreme;
struct Moments;

/// A handle: copies and views share the elements and keep them alive, and `dup` copies them. As with a pointer, a
/// const handle can write. Bad input throws std::invalid_argument, or std::out_of_range for an index, before anything
/// is written.
///
/// On a GPU, reductions return once they are on their stream. Members that copy or read elements wait: for the
/// `stream` that they are given, or without one for all of the GPU's work.
class SD_LIB_EXPORT NDArray {
 public:
  // Making one. `device` is kHost or a GPU's number, and `order` is 'c' (row-major) or 'f' (column-major).

  /// An empty float vector.
  NDArray() = default;
  NDArray(const NDArray&) = default;
  /// Leaves `other` empty, never pointing at memory that it no longer keeps alive.
  NDArray(NDArray&& other) noexcept { swap(other); }
  /// Rebinds the handle. `x[0] = y` would write nothing, so it does not compile: use `assign`.
  NDArray& operator=(NDArray other) & noexcept {
    swap(other);
    return *this;
  }

  /// The elements are not initialised.
  static NDArray empty(const Shape& shape, DataType type = FLOAT32, int device = kHost, char order = 'c');
  static NDArray full(const Shape& shape, Number value, DataType type = FLOAT32, int device = kHost, char order = 'c');
  static NDArray zeros(const Shape& shape, DataType type = FLOAT32, int device = kHost, char order = 'c') {
    return full(shape, 0, type, device, order);
  }

  /// Copies values, which are listed row by row whatever the order: `NDArray::from<float>({2, 2}, {1, 2, 3, 4})`.
  template <Element T>
  static NDArray from(const Shape& shape, std::initializer_list<T> values, char order = 'c') {
    return fromValues<T>(shape, values, order);
  }
  template <Element T>
  static NDArray from(const Shape& shape, const std::vector<T>& values, char order = 'c') {
    return fromValues<T>(shape, values, order);
  }
  template <Element T>
  static NDArray from(std::initializer_list<T> values) {
    return from(values.size(), values);
  }
  template <Element T>
  static NDArray from(const std::vector<T>& values) {
    return from(values.size(), values);
  }
  template <Element T>
  static NDArray scalar(T value) {
    return from<T>({}, {value});
  }

  /// A view of the caller's host memory, which must outlive it. No strides means dense and row-major. Through a
  /// pointer to const the view is read-only.
  template <Element T>
  static NDArray wrap(T* data, const Shape& shape, const Strides& strides = {}) {
    using Value = std::remove_const_t<T>;
    return {ShapeDescriptor(tadpole::kDataType<Value>, shape, strides), const_cast<Value*>(data), kHost,
            std::is_const_v<T>};
  }

  /// The same for GPU memory, on whichever GPU holds it.
  template <Element T>
  static NDArray wrapDevice(T* data, const Shape& shape, const Strides& strides = {}) {
    NDArray view = wrap(data, shape, strides);
    view.device_ = deviceOf(data);
    return view;
  }

  /// A view by a libnd4j descriptor, which is copied. The array and its views keep `owner` alive.
  static NDArray wrapShapeInfo(void* data, const LongType* shapeInfo, int device = kHost,
                               std::shared_ptr<void> owner = {});

  // What it is. The pointers and spans into the descriptor last as long as this handle is unchanged.

  const LongType* shapeInfo() const { return descriptor_.data(); }
  DataType dataType() const { return shape::dataType(shapeInfo()); }
  int rankOf() const { return shape::rank(shapeInfo()); }
  LongType lengthOf() const { return shape::length(shapeInfo()); }
  bool isEmpty() const { return lengthOf() == 0; }
  char ordering() const { return shape::order(shapeInfo()); }
  LongType sizeAt(LongType axis) const;
  std::vector<LongType> shape() const;
  std::vector<LongType> strides() const;
  int device() const { return device_; }
  /// Broadcast views and views of const memory are.
  bool isReadOnly() const { return readOnly_; }
  /// Dense and row-major.
  bool isContiguous() const;

  /// The first element, in host or GPU memory. T must be the array's type, and const if that is read-only.
  template <Element T>
  T* data() const {
    return static_cast<T*>(checkedData(tadpole::kDataType<std::remove_const_t<T>>, !std::is_const_v<T>));
  }
  /// The first element if it is on the host, and if it is on a GPU; otherwise null.
  void* buffer() const { return device_ == kHost ? data_ : nullptr; }
  void* specialBuffer() const { return device_ == kHost ? nullptr : data_; }

  // Elements and copies. Values convert between types as with static_cast, but one that an integer type cannot hold
  // is refused.

  /// The only element.
  template <Element T>
  T item(void* stream = nullptr) const {
    T value{};
    readItem(tadpole::kDataType<T>, &value, stream);
    return value;
  }

  /// The element at a row-major position, or at coordinates.
  template <Element T>
  T e(LongType position) const {
    return elementAt(position).template item<T>();
  }
  template <Element T, Integer... Rest>
  T e(LongType first, LongType second, Rest... rest) const {
    return (*this)(first, second, rest...).template item<T>();
  }

  /// Sets the element at a row-major position.
  void p(LongType position, Number value) const { elementAt(position).fill(value); }

  /// Every element, row by row.
  template <Element T>
  std::vector<T> toVector(void* stream = nullptr) const {
    if constexpr (std::is_same_v<T, bool>) {
      const NDArray flags = copy(BOOL, kHost, 'c', stream);
      return std::vector<bool>(flags.data<bool>(), flags.data<bool>() + lengthOf());
    } else {
      std::vector<T> values(static_cast<size_t>(lengthOf()));
      wrap(values.data(), shape::extents(shapeInfo())).assign(*this, stream);
      return values;
    }
  }

  /// Overwrites the elements with `source`'s, broadcast to this shape. The two may overlap, and differ in type and
  /// device.
  void assign(const NDArray& source, void* stream = nullptr) const;
  void fill(Number value, void* stream = nullptr) const;

  /// A dense copy.
  NDArray dup(char order = 'c', void* stream = nullptr) const { return copy(dataType(), device_, order, stream); }
  /// A dense copy of another type.
  NDArray cast(DataType type, void* stream = nullptr) const { return copy(type, device_, 'c', stream); }
  /// This array if it is on that device already, or else a dense copy there.
  NDArray to(int device, void* stream = nullptr) const {
    return device == device_ ? *this : copy(dataType(), device, 'c', stream);
  }
  NDArray toHost(void* stream = nullptr) const { return to(kHost, stream); }
  /// To the calling thread's current GPU.
  NDArray toDevice(void* stream = nullptr) const { return to(tadpole::device::current(), stream); }

  /// Nested brackets; more than 1000 elements are abridged.
  std::string toString() const;

  // Views. None copies an element.

  /// Python's indexing: `x(0, Slice{1, -1}, kEllipsis, Slice{.step = -1})`.
  template <std::convertible_to<Index>... Indices>
  NDArray operator()(const Indices&... indices) const {
    return index(std::array<Index, sizeof...(Indices)>{indices...});
  }
  NDArray operator[](LongType position) const { return (*this)(position); }
  NDArray index(std::span<const Index> indices) const;

  /// Axis i of the view is axis `axes[i]` of this array.
  NDArray permute(const Axes& axes) const;
  /// Reverses the axes.
  NDArray transpose() const;
  /// Keeps the row-major order of the elements. One extent may be -1. Throws where strides cannot express the result.
  NDArray reshape(const Shape& shape) const;
  /// By NumPy's rule. The view is read-only.
  NDArray broadcastTo(const Shape& shape) const;

  /// The number of TADs that span `axes`, and each as a view.
  LongType tensorsAlongDimension(const Axes& axes) const;
  std::vector<NDArray> allTensorsAlongDimension(const Axes& axes) const;

  // Reductions: `x.sum()`, `x.argMax({1})`, `x.mean({0, 2}, {.keepDims = true})`. The result is on x's device.

  /// Any op of one operand, with its parameters as the C interface lists them.
  NDArray apply(AnyOp op, const Axes& axes = {}, const ReduceOptions& options = {},
                std::span<const Number> parameters = {}) const;

#define TADPOLE_REDUCTION(NAME, OP) \
  NDArray NAME(const Axes& axes = {}, const ReduceOptions& options = {}) const { return apply(OP, axes, options); }
  TADPOLE_REDUCTION(argMax, indexreduce::IndexMax)
  TADPOLE_REDUCTION(argMin, indexreduce::IndexMin)
  TADPOLE_REDUCTION(argAMax, indexreduce::IndexAbsoluteMax)
  TADPOLE_REDUCTION(argAMin, indexreduce::IndexAbsoluteMin)
  TADPOLE_REDUCTION(sum, reduce::Sum)
  TADPOLE_REDUCTION(max, reduce::Max)
  TADPOLE_REDUCTION(min, reduce::Min)
  TADPOLE_REDUCTION(prod, reduce::Prod)
  TADPOLE_REDUCTION(asum, reduce::ASum)
  TADPOLE_REDUCTION(amax, reduce::AMax)
  TADPOLE_REDUCTION(amin, reduce::AMin)
  TADPOLE_REDUCTION(mean, reduce::Mean)
  TADPOLE_REDUCTION(amean, reduce::AMean)
  TADPOLE_REDUCTION(norm1, reduce::Norm1)
  TADPOLE_REDUCTION(norm2, reduce::Norm2)
  TADPOLE_REDUCTION(normMax, reduce::NormMax)
  TADPOLE_REDUCTION(normFrobenius, reduce::NormFrobenius)
  TADPOLE_REDUCTION(squaredNorm, reduce::SquaredNorm)
  TADPOLE_REDUCTION(entropy, reduce::Entropy)
  TADPOLE_REDUCTION(logEntropy, reduce::LogEntropy)
  TADPOLE_REDUCTION(shannonEntropy, reduce::ShannonEntropy)
  TADPOLE_REDUCTION(logSumExp, reduce::LogSumExp)
  TADPOLE_REDUCTION(any, reduce::Any)
  TADPOLE_REDUCTION(all, reduce::All)
  TADPOLE_REDUCTION(allFinite, reduce::IsFinite)
  TADPOLE_REDUCTION(anyInfOrNan, reduce::IsInfOrNan)
  TADPOLE_REDUCTION(anyNan, reduce::IsNan)
  TADPOLE_REDUCTION(anyInf, reduce::IsInf)
  TADPOLE_REDUCTION(anyPositive, reduce::IsPositive)
  TADPOLE_REDUCTION(anyNegative, reduce::IsNegative)
  TADPOLE_REDUCTION(countNonZero, reduce::CountNonZero)
  TADPOLE_REDUCTION(countZero, reduce::CountZero)
  TADPOLE_REDUCTION(variance, sd::variance::SummaryStatsVariance)
  TADPOLE_REDUCTION(stddev, sd::variance::SummaryStatsStandardDeviation)
#undef TADPOLE_REDUCTION

  NDArray normP(double p, const Axes& axes = {}, const ReduceOptions& options = {}) const;
  NDArray countIf(const Condition& condition, const Axes& axes = {}, const ReduceOptions& options = {}) const;
  /// -1 where nothing matches.
  NDArray firstIndex(const Condition& condition, const Axes& axes = {}, const ReduceOptions& options = {}) const;
  NDArray lastIndex(const Condition& condition, const Axes& axes = {}, const ReduceOptions& options = {}) const;

  /// Two results from one pass. `options.type` is that of the values; indices are int64 unless `secondOut` says.
  Extreme maxWithIndex(const Axes& axes = {}, const ReduceOptions& options = {}) const;
  Extreme minWithIndex(const Axes& axes = {}, const ReduceOptions& options = {}) const;
  Extreme amaxWithIndex(const Axes& axes = {}, const ReduceOptions& options = {}) const;
  Extreme aminWithIndex(const Axes& axes = {}, const ReduceOptions& options = {}) const;
  Moments meanAndVariance(const Axes& axes = {}, const ReduceOptions& options = {}) const;

  // Pairs: y has x's type and device, and either x's shape or that of one TAD, which then meets every TAD.

  NDArray apply(reduce3::Ops op, const NDArray& y, const Axes& axes = {}, const ReduceOptions& options = {},
                std::span<const Number> parameters = {}) const;

#define TADPOLE_PAIR(NAME, OP)                                                                     \
  NDArray NAME(const NDArray& y, const Axes& axes = {}, const ReduceOptions& options = {}) const { \
    return apply(OP, y, axes, options);                                                            \
  }
  TADPOLE_PAIR(dot, reduce3::Dot)
  TADPOLE_PAIR(manhattanDistance, reduce3::ManhattanDistance)
  TADPOLE_PAIR(euclideanDistance, reduce3::EuclideanDistance)
  TADPOLE_PAIR(cosineSimilarity, reduce3::CosineSimilarity)
  TADPOLE_PAIR(cosineDistance, reduce3::CosineDistance)
  TADPOLE_PAIR(jaccardDistance, reduce3::JaccardDistance)
  TADPOLE_PAIR(hammingDistance, reduce3::SimpleHammingDistance)
#undef TADPOLE_PAIR

  /// The number of pairs that differ by more than `eps`, both absolutely and relatively.
  NDArray countUnequal(const NDArray& y, double eps, const Axes& axes = {}, const ReduceOptions& options = {}) const;

  /// Every TAD of x against every TAD of y: [x's TADs, y's TADs].
  NDArray allPairs(reduce3::Ops op, const NDArray& y, const Axes& axes, const ReduceOptions& options = {},
                   std::span<const Number> parameters = {}) const;

  // Selections give the best first. `options.out` takes the values and `options.secondOut` the indices.

  /// The k largest, or smallest, elements of each TAD: [kept extents..., k].
  Extreme topK(LongType k, const Axes& axes = {}, const ReduceOptions& options = {}) const;
  Extreme bottomK(LongType k, const Axes& axes = {}, const ReduceOptions& options = {}) const;
  /// The k TADs of y that are nearest to each TAD of x: [x's TADs, k].
  Extreme nearest(reduce3::Ops op, const NDArray& y, LongType k, const Axes& axes,
                  const ReduceOptions& options = {}) const;

  // libnd4j's calls. `extraParams` is in host memory, and typed as the classes under loops/ take it.

  template <ReduceOp Op>
  NDArray reduceNumber(Op op, const void* extraParams = nullptr) const {
    return reduceWithExtraParams(op, nullptr, extraParams);
  }
  template <ReduceOp Op>
  void reduceNumber(Op op, NDArray& target, const void* extraParams = nullptr) const {
    reduceWithExtraParams(op, &target, extraParams);
  }
  NDArray sumNumber() const { return sum(); }
  NDArray meanNumber() const { return mean(); }

  template <ReduceOp Op>
  NDArray reduceAlongDimension(Op op, const Axes& axes, bool keepDims = false) const {
    return apply(op, axes, {.keepDims = keepDims});
  }
  /// The target may have the size-1 axes or not, and its shape is always checked.
  template <ReduceOp Op>
  void reduceAlongDimension(Op op, NDArray& target, const Axes& axes, bool /*keepDims*/ = false,
                            bool /*checkTargetShape*/ = true) const {
    apply(op, axes, {.out = &target});
  }

  NDArray indexReduceNumber(indexreduce::Ops op, const ExtraArguments* extraArguments = nullptr) const;
  NDArray applyIndexReduce(indexreduce::Ops op, const Axes& axes, const ExtraArguments* extraArguments = nullptr) const;
  void applyIndexReduce(indexreduce::Ops op, NDArray& target, const Axes& axes,
                        const ExtraArguments* extraArguments = nullptr) const;

  /// A template, so that `{0}` as the third argument is an axis and never a null pointer.
  template <std::convertible_to<const ExtraArguments*> Pointer>
  NDArray applyReduce3(reduce3::Ops op, const NDArray& other, Pointer extraArguments) const {
    return applyReduce3(op, other, {}, extraArguments);
  }
  NDArray applyReduce3(reduce3::Ops op, const NDArray& other, const Axes& axes = {},
                       const ExtraArguments* extraArguments = nullptr) const;
  NDArray applyAllReduce3(reduce3::Ops op, const NDArray& other, const Axes& axes,
                          const ExtraArguments* extraArguments = nullptr) const;

  NDArray varianceNumber(sd::variance::Ops op, bool biasCorrected = true) const {
    return varianceAlongDimension(op, biasCorrected, {});
  }
  NDArray varianceAlongDimension(sd::variance::Ops op, bool biasCorrected, const Axes& axes) const {
    return apply(op, axes, {.biasCorrected = biasCorrected});
  }
  void varianceAlongDimension(sd::variance::Ops op, NDArray& target, bool biasCorrected, const Axes& axes) const {
    apply(op, axes, {.biasCorrected = biasCorrected, .out = &target});
  }

  /// Whether type and shape are the same and `countUnequal` is 0.
  bool equalsTo(const NDArray& other, double eps = 1e-5) const;

 private:
  NDArray(ShapeDescriptor descriptor, void* data, int device, bool readOnly, std::shared_ptr<void> owner = {});

  template <class T, class Values>
  static NDArray fromValues(const Shape& shape, const Values& values, char order) {
    const NDArray rows = emptyFor(shape, tadpole::kDataType<T>, values.size());
    std::copy(values.begin(), values.end(), rows.data<T>());
    return order == 'c' ? rows : rows.dup(order);
  }

  void swap(NDArray& other) noexcept;
  static NDArray emptyFor(const Shape& shape, DataType type, size_t valueCount);
  static int deviceOf(const void* data);
  void* checkedData(DataType type, bool forWriting) const;
  void readItem(DataType type, void* value, void* stream) const;
  NDArray copy(DataType type, int device, char order, void* stream) const;
  NDArray view(ShapeDescriptor descriptor, LongType offset = 0) const;
  NDArray elementAt(LongType position) const;
  NDArray reduceWithExtraParams(AnyOp op, const NDArray* target, const void* extraParams) const;

  ShapeDescriptor descriptor_;
  void* data_ = nullptr;
  int device_ = kHost;
  bool readOnly_ = false;
  std::shared_ptr<void> owner_;
};

/// `auto [values, indices] = x.maxWithIndex({1});`
struct Extreme {
  NDArray values;
  NDArray indices;
};

struct Moments {
  NDArray mean;
  NDArray variance;
};

SD_LIB_EXPORT std::ostream& operator<<(std::ostream& stream, const NDArray& array);

}  // namespace sd
