// Checks everything about a ragged call but the values of its offsets, ids or keys, which only the loops can read.
#include <engine/checks.h>
#include <engine/ragged.h>
#include <engine/validate.h>
#include <helpers/overlap.h>
#include <helpers/refuse.h>
#include <loops/ragged_job.h>

#include <algorithm>
#include <optional>

namespace tadpole {

namespace {

void checkOp(const OpDefinition& op) {
  const bool isExtremum = op.fold <= Fold::ArgExtremum && !op.magnitude;
  if (!isExtremum && op.fold != Fold::Sum && op.fold != Fold::Product) {
    refuse("the op is ", op.name, "; expected sum, mean, prod, min, max, argmin or argmax for segments");
  }
}

struct Argument : View {
  const void* data;

  template <class Pointer>
  Argument(const Context& context, const char* argument, Operand<Pointer> operand)
      : View(argument, operand.shapeInfo), data(operand.data) {
    checkPointer(context, *this, data);
  }

  const char* bytes() const { return static_cast<const char*>(data); }

  LongType rows() const {
    if (rank == 0) refuse(name, " has rank 0; expected an axis 0 for the segments");
    return extents[0];
  }
  LongType rowStride() const { return length == 0 || rows() == 1 ? 0 : strides[0]; }

  /// Refuses anything but a vector of `expected` elements, size-1 axes aside.
  LongType vectorStride(LongType expected, const char* because) const {
    const auto* axis = std::ranges::find(extents, extents + rank, length);
    if (length != expected || (length > 1 && axis == extents + rank)) {
      refuse(name, " has the shape ", shape(), "; expected a vector of ", expected, ", ", because);
    }
    return length > 1 ? strides[axis - extents] : 0;
  }

  bool hasWideIndices() const {
    if (type != sd::INT64 && type != sd::INT32) refuse(name, " has the type ", type, "; expected int64 or int32");
    return type == sd::INT64;
  }
};

/// Refuses outputs that share memory with themselves, an input or each other.
void checkOverlaps(std::span<const Argument* const> arguments, size_t inputs) {
  for (size_t output = inputs; output < arguments.size(); ++output) {
    checkDistinctElements(*arguments[output]);
    for (const Argument* other : arguments.first(output)) {
      checkApart(*arguments[output], arguments[output]->data, *other, other->data);
    }
  }
}

void checkColumns(const Argument& x, const Argument& z) {
  const auto columnsOf = [](const Argument& argument) {
    std::array<LongType, SD_MAX_RANK> extents;
    std::fill(std::ranges::remove_copy(argument.shape().subspan(1), extents.begin(), 1).out, extents.end(), 1);
    return extents;
  };
  if (columnsOf(x) != columnsOf(z)) {
    refuse("z has the shape ", z.shape(),
           "; expected a row for each segment, shaped as x's rows: ", x.shape().subspan(1));
  }
}

/// The engine plans the columns and checks the types, for an x whose first row stands in for all of them.
void prepareRow(Job& job, const Context& context, const OpDefinition& op, const Argument& x, const Argument& z) {
  std::array<LongType, SD_MAX_RANK> extents{};
  std::array<LongType, SD_MAX_RANK> strides{};
  const auto describe = [&](const Argument& argument, LongType rows) {
    const auto rank = static_cast<size_t>(argument.rank);
    for (size_t axis = 0; axis < rank; ++axis) {
      extents[axis] = axis == 0 ? rows : argument.extents[axis];
      strides[axis] = axis == 0 || argument.length == 0 ? 0 : argument.strides[axis];
    }
    shape::ShapeInfoWords words;
    shape::writeShapeInfo(words, argument.type, std::span(extents).first(rank), std::span(strides).first(rank));
    return words;
  };
  const auto xInfo = describe(x, std::max<LongType>(x.rows(), 1));
  auto zInfo = describe(z, 1);
  if (z.length == 0) shape::writeDenseShapeInfo(zInfo, z.type, std::span(extents).first(z.rank));
  constexpr std::array<LongType, 1> kAlongRows{0};
  prepare(job, context,
          {.op = op, .x = {x.data, xInfo.data()}, .dims = kAlongRows, .z = {const_cast<void*>(z.data), zInfo.data()}},
          false);
  if (x.length != 0) job.x = job.y = sourceOf(x, x.data);
}

class RaggedCall {
 public:
  RaggedCall(const Context& context, const OpDefinition& op, Input xInput, const char* listName, Input listInput,
             Result zResult)
      : context_((checkContext(context), context)),
        x_(context, "x", xInput),
        list_(context, listName, listInput),
        z_(context, "z", zResult) {
    checkOp(op);
    job_.rows = x_.rows();
    job_.segments = z_.rows();
    checkColumns(x_, z_);
    if (job_.rows > kMostRows || job_.segments > kMostRows) {
      refuse("x has ", job_.rows, " rows and z has ", job_.segments, "; expected at most 2^56 each");
    }
    prepareRow(job_.row, context, op, x_, z_);
    job_.rowStride = x_.rowStride();
    job_.segmentStride = z_.rowStride();
  }

  void byList(Segmenting by) {
    const LongType stride = by == Segmenting::Offsets ? list_.vectorStride(job_.segments + 1, "one more than z's rows")
                                                      : list_.vectorStride(job_.rows, "one for each row of x");
    job_.list = {list_.bytes(), stride, list_.hasWideIndices()};
    checkOverlaps(std::array{&x_, &list_, &z_}, 2);
    run(by);
  }

  void byKeys(Result uniqueKeys, Result runCount) {
    const Argument count(context_, "run_count", runCount);
    Keys& keys = job_.keys;
    keys = {list_.bytes(),
            list_.vectorStride(job_.rows, "one for each row of x"),
            list_.elementBytes,
            KeyEquality::of(list_.type),
            nullptr,
            0,
            {static_cast<char*>(runCount.data), count.vectorStride(1, "the number of runs"), count.hasWideIndices()}};
    if (!keys.runCount.isWide && job_.rows > INT32_MAX) {
      refuse("run_count has the type int32; expected int64 for ", job_.rows, " keys");
    }
    std::optional<Argument> unique;
    if (uniqueKeys.shapeInfo != nullptr) {
      unique.emplace(context_, "unique_keys", uniqueKeys);
      if (unique->type != list_.type)
        refuse("unique_keys has the type ", unique->type, "; expected the keys' type, ", list_.type);
      keys.uniqueStride = unique->vectorStride(job_.segments, "one for each row of z");
      keys.unique = static_cast<char*>(uniqueKeys.data);
    }
    const std::array<const Argument*, 5> arguments{&x_, &list_, &z_, &count, unique ? &*unique : nullptr};
    checkOverlaps(std::span(arguments).first(unique ? 5 : 4), 2);
    run(Segmenting::Keys);
  }

 private:
  /// Leaves room to add rows to segments, and to count their scratch in bytes.
  static constexpr LongType kMostRows = LongType{1} << 56;

  void run(Segmenting by) {
    job_.by = by;
    context_.device == kHost ? cpu::run(job_, context_) : gpu::run(job_, context_);
  }

  const Context& context_;
  const Argument x_;
  const Argument list_;
  const Argument z_;
  RaggedJob job_;
};

}  // namespace

void reduceSegments(const Context& context, const OpDefinition& op, Input x, Input offsets, Result z) {
  RaggedCall(context, op, x, "offsets", offsets, z).byList(Segmenting::Offsets);
}

void reduceByIds(const Context& context, const OpDefinition& op, Input x, Input ids, IdOrder order, Result z) {
  RaggedCall(context, op, x, "ids", ids, z)
      .byList(order == IdOrder::Sorted ? Segmenting::SortedIds : Segmenting::UnsortedIds);
}

void reduceByKey(const Context& context, const OpDefinition& op, Input x, Input keys, Result z, Result uniqueKeys,
                 Result runCount) {
  RaggedCall(context, op, x, "keys", keys, z).byKeys(uniqueKeys, runCount);
}

void checkSegments(const Context& context) {
  checkContext(context);
  if (context.device != kHost) gpu::checkSegments(context);
}

}  // namespace tadpole
