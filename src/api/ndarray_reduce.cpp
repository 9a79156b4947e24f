// NDArray's reductions: each finds or makes its outputs and hands one Request to the engine.
#include <api/extra_params.h>
#include <api/ndarray_operands.h>
#include <engine/reduce.h>
#include <helpers/refuse.h>

#include <algorithm>

namespace sd {
namespace {

using tadpole::refuse;

/// One call of the engine, set up step by step.
class Reduction {
 public:
  Reduction(AnyOp op, const NDArray& x, const Axes& axes, const ReduceOptions& options,
            std::span<const Number> parameters = {})
      : x_(x),
        options_(options),
        biasCorrected_(options.biasCorrected),
        request_{.op = op.definition(), .dims = axes, .parameters = parameters} {
    request_.x = operandOf<const void*>(x, "x", x_);
    if (request_.op.takes == tadpole::Takes::BiasCorrection && parameters.empty()) {
      request_.parameters = {&biasCorrected_, 1};
    }
  }

  Reduction& against(const NDArray& y, bool allPairs) {
    request_.y = operandOf<const void*>(y, "y", x_);
    request_.allPairs = allPairs;
    return *this;
  }

  NDArray result() {
    if (options_.secondOut != nullptr) {
      refuse("secondOut is set, but ", request_.op.name, " has one result");
    }
    NDArray z = output(options_.out, "out", options_.type, tadpole::outputType);
    run(z);
    return z;
  }

  /// The companion first: the extreme before its index, the mean before the variance.
  template <class Pair>
  Pair results(DataType secondType) {
    Pair pair{output(options_.out, "out", options_.type, tadpole::companionType),
              output(options_.secondOut, "secondOut", secondType, tadpole::outputType)};
    const auto& [companion, z] = pair;
    request_.companion = operandOf<void*>(companion, "out", x_);
    run(z);
    return pair;
  }

 private:
  NDArray output(const NDArray* given, const char* name, DataType type,
                 DataType (*pickType)(const tadpole::OpDefinition&, DataType)) const {
    if (given == nullptr) {
      std::array<LongType, SD_MAX_RANK> extents;
      return NDArray::empty(tadpole::outputShape(request_, options_.keepDims, extents),
                            type == INHERIT ? pickType(request_.op, x_.dataType()) : type, x_.device());
    }
    return checkedOutput(*given, name, type, x_);
  }

  void run(const NDArray& z) {
    request_.z = operandOf<void*>(z, "out", x_);
    tadpole::reduce({x_.device(), options_.threads, options_.stream, options_.skipNan}, request_);
  }

  const NDArray& x_;
  const ReduceOptions& options_;
  Number biasCorrected_;
  tadpole::Request request_;
};

std::array<Number, 3> parametersOf(const Condition& condition) {
  return {condition.compare, condition.eps, static_cast<int>(condition.mode)};
}

std::span<const Number> parametersOf(AnyOp op, const ExtraArguments* arguments) {
  const tadpole::legacy::Slots slots(op.definition(), INHERIT, INHERIT);
  if (arguments == nullptr || slots.count == 0) return {};
  if (std::ssize(arguments->values()) < slots.first + slots.count) {
    refuse(op.definition().name, " takes ", slots.first + slots.count, " extra arguments, but there are ",
           arguments->values().size());
  }
  return arguments->values().subspan(slots.first, slots.count);
}

Extreme findExtreme(indexreduce::Ops op, const NDArray& x, const Axes& axes, const ReduceOptions& options) {
  return Reduction(op, x, axes, options).results<Extreme>(INHERIT);
}

}  // namespace

NDArray NDArray::apply(AnyOp op, const Axes& axes, const ReduceOptions& options,
                       std::span<const Number> parameters) const {
  return Reduction(op, *this, axes, options, parameters).result();
}

NDArray NDArray::apply(reduce3::Ops op, const NDArray& y, const Axes& axes, const ReduceOptions& options,
                       std::span<const Number> parameters) const {
  return Reduction(op, *this, axes, options, parameters).against(y, false).result();
}

NDArray NDArray::allPairs(reduce3::Ops op, const NDArray& y, const Axes& axes, const ReduceOptions& options,
                          std::span<const Number> parameters) const {
  return Reduction(op, *this, axes, options, parameters).against(y, true).result();
}

NDArray NDArray::normP(double p, const Axes& axes, const ReduceOptions& options) const {
  return apply(reduce::NormP, axes, options, std::array<Number, 1>{p});
}

NDArray NDArray::countIf(const Condition& condition, const Axes& axes, const ReduceOptions& options) const {
  return apply(reduce::MatchCondition, axes, options, parametersOf(condition));
}

NDArray NDArray::firstIndex(const Condition& condition, const Axes& axes, const ReduceOptions& options) const {
  return apply(indexreduce::FirstIndex, axes, options, parametersOf(condition));
}

NDArray NDArray::lastIndex(const Condition& condition, const Axes& axes, const ReduceOptions& options) const {
  return apply(indexreduce::LastIndex, axes, options, parametersOf(condition));
}

NDArray NDArray::countUnequal(const NDArray& y, double eps, const Axes& axes, const ReduceOptions& options) const {
  return apply(reduce3::EqualsWithEps, y, axes, options, std::array<Number, 1>{eps});
}

Extreme NDArray::maxWithIndex(const Axes& axes, const ReduceOptions& options) const {
  return findExtreme(indexreduce::IndexMax, *this, axes, options);
}

Extreme NDArray::minWithIndex(const Axes& axes, const ReduceOptions& options) const {
  return findExtreme(indexreduce::IndexMin, *this, axes, options);
}

Extreme NDArray::amaxWithIndex(const Axes& axes, const ReduceOptions& options) const {
  return findExtreme(indexreduce::IndexAbsoluteMax, *this, axes, options);
}

Extreme NDArray::aminWithIndex(const Axes& axes, const ReduceOptions& options) const {
  return findExtreme(indexreduce::IndexAbsoluteMin, *this, axes, options);
}

Moments NDArray::meanAndVariance(const Axes& axes, const ReduceOptions& options) const {
  return Reduction(sd::variance::SummaryStatsVariance, *this, axes, options).results<Moments>(options.type);
}

NDArray NDArray::reduceWithExtraParams(AnyOp op, const NDArray* target, const void* extraParams) const {
  const DataType zType = target != nullptr ? target->dataType() : tadpole::outputType(op.definition(), dataType());
  const tadpole::legacy::Slots slots(op.definition(), dataType(), zType);
  std::array<Number, tadpole::legacy::Slots::kMost> parameters;
  return apply(op, {}, {.out = target}, slots.read(extraParams, parameters));
}

NDArray NDArray::indexReduceNumber(indexreduce::Ops op, const ExtraArguments* extraArguments) const {
  return applyIndexReduce(op, {}, extraArguments);
}

NDArray NDArray::applyIndexReduce(indexreduce::Ops op, const Axes& axes, const ExtraArguments* extraArguments) const {
  return apply(op, axes, {}, parametersOf(op, extraArguments));
}

void NDArray::applyIndexReduce(indexreduce::Ops op, NDArray& target, const Axes& axes,
                               const ExtraArguments* extraArguments) const {
  apply(op, axes, {.out = &target}, parametersOf(op, extraArguments));
}

NDArray NDArray::applyReduce3(reduce3::Ops op, const NDArray& other, const Axes& axes,
                              const ExtraArguments* extraArguments) const {
  return apply(op, other, axes, {}, parametersOf(op, extraArguments));
}

NDArray NDArray::applyAllReduce3(reduce3::Ops op, const NDArray& other, const Axes& axes,
                                 const ExtraArguments* extraArguments) const {
  return allPairs(op, other, axes, {}, parametersOf(op, extraArguments));
}

bool NDArray::equalsTo(const NDArray& other, double eps) const {
  const bool comparable = dataType() == other.dataType() &&
                          std::ranges::equal(shape::extents(shapeInfo()), shape::extents(other.shapeInfo()));
  if (!comparable) return false;
  if (device_ != kHost) tadpole::device::synchronizeAll(device_);
  return !countUnequal(other, eps, {}, {.type = DOUBLE}).item<bool>();
}

}  // namespace sd
