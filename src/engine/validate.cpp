#include <engine/checks.h>
#include <engine/validate.h>
#include <helpers/overlap.h>
#include <helpers/refuse.h>

#include <array>
#include <new>
#include <optional>

namespace tadpole {

namespace {

/// The companion is an op's output in its own right: the matching extremum, or the mean.
OpDefinition companionOf(const OpDefinition& op) {
  if (op.fold != Fold::ArgExtremum && op.fold != Fold::Moments) {
    refuse(op.name, " has no companion result; expected one of the four arg ops, variance or stddev");
  }
  OpDefinition companion = op;
  if (op.fold == Fold::ArgExtremum) companion.output = op.magnitude ? Output::Wide : Output::Same;
  return companion;
}

/// The inputs of a request, checked against each other and split into the plan's axes.
struct Inputs {
  View x;
  std::optional<View> y;

  SD_INLINE Inputs(Plan& plan, const Request& request) : x("x", request.x.shapeInfo) {
    const OpDefinition& op = request.op;
    if (!op.isPair()) {
      if (request.y.shapeInfo != nullptr || request.allPairs) refuse("y is given, but ", op.name, " takes one operand");
      splitAxes(plan, x, request.dims);
      return;
    }
    if (request.y.shapeInfo == nullptr) refuse("y is missing; ", op.name, " takes two operands");
    y.emplace("y", request.y.shapeInfo);
    if (y->type != x.type) refuse("y has the type ", y->type, "; expected x's type, ", x.type);
    (request.allPairs ? splitAllPairs : splitPair)(plan, x, *y, request.dims);
  }
};

LongType tadCount(const View& view, std::span<const LongType> dims) {
  const AxisSet reduced = axesOf(view, dims);
  LongType count = 1;
  for (int axis = 0; axis < view.rank; ++axis) count *= contains(reduced, axis) ? 1 : view.extents[axis];
  return count;
}

SD_INLINE void checkOutputData(const Context& context, const Request& request, const Inputs& inputs, const View& output,
                               const void* data) {
  checkPointer(context, output, data);
  checkApart(output, data, inputs.x, request.x.data);
  if (inputs.y) checkApart(output, data, *inputs.y, request.y.data);
}

}  // namespace

void checkContext(const Context& context) {
  if (context.threads < 0) refuse("threads is ", context.threads, "; expected 0 (the library decides) or more");
  if (context.device < kHost) refuse("device is ", context.device, "; expected -1 (the host) or a CUDA device number");
  if (context.device != kHost) gpu::checkDevice(context.device);
}

void prepare(Job& job, const Context& context, const Request& request, bool withData) {
  const OpDefinition& op = request.op;
  Plan& plan = job.plan;
  const Inputs inputs(plan, request);
  const View& x = inputs.x;
  checkParameters(op, request.parameters);
  if (op.fold == Fold::ArgExtremum && plan.length == 0) {
    refuse("x has the shape ", x.shape(), ", so its TADs are empty; ", op.name, " needs at least one element");
  }

  const View z("z", request.z.shapeInfo);
  checkOutputType(op, x.type, z, plan.length);
  if (request.allPairs) {
    attachMatrix(plan, z, tadCount(x, request.dims), tadCount(*inputs.y, request.dims));
  } else {
    attachOutput(plan, z, &Offsets::out);
  }
  checkDistinctElements(z);
  if (withData) {
    checkPointer(context, x, request.x.data);
    if (inputs.y) checkPointer(context, *inputs.y, request.y.data);
    checkOutputData(context, request, inputs, z, request.z.data);
  }
  job.z = {static_cast<char*>(request.z.data), {op.finish, false, z.type}};

  job.companion = {};
  if (request.companion.shapeInfo != nullptr) {
    const View companion("companion", request.companion.shapeInfo);
    checkOutputType(companionOf(op), x.type, companion, plan.length);
    attachOutput(plan, companion, &Offsets::companion);
    checkDistinctElements(companion);
    if (withData) {
      checkOutputData(context, request, inputs, companion, request.companion.data);
      checkApart(companion, request.companion.data, z, request.z.data);
    }
    job.companion = {static_cast<char*>(request.companion.data), {op.finish, true, companion.type}};
  }

  job.x = sourceOf(x, request.x.data);
  job.y = sourceOf(inputs.y ? *inputs.y : x, inputs.y ? request.y.data : request.x.data);
  if (plan.swapped) std::swap(job.x, job.y);
  job.elementBytes = x.elementBytes;
  // In place: copying fields just after they were written one by one stalls the processor.
  new (&job.recipe) folds::Recipe{op, folds::settingsFor(op, x.type, plan.length, context.skipNan,
                                                         request.parameters.data(), request.parameters.size())};
  if (plan.outputs != 0) simplify(plan, op.output == Output::Index);
}

DataType outputType(const OpDefinition& op, DataType xType) {
  if (sizeOf(xType) == 0) refuse("x has the type ", static_cast<int>(xType), "; expected one of the 13 numeric types");
  if (op.output == Output::Index || op.output == Output::Count) return sd::INT64;
  if (op.output == Output::Bool) return sd::BOOL;
  if (op.output == Output::Same || isFloating(xType)) return xType;
  if (op.output == Output::Real) return sd::DOUBLE;
  return isUnsignedInteger(xType) ? sd::UINT64 : sd::INT64;
}

DataType companionType(const OpDefinition& op, DataType xType) { return outputType(companionOf(op), xType); }

std::span<const LongType> outputShape(const Request& request, bool keepDims, std::span<LongType, SD_MAX_RANK> storage) {
  Plan plan;
  const Inputs inputs(plan, request);
  if (request.allPairs) {
    storage[0] = tadCount(inputs.x, request.dims);
    storage[1] = tadCount(*inputs.y, request.dims);
    return storage.first(2);
  }
  const View& whole = plan.swapped ? *inputs.y : inputs.x;
  const bool isShapeless = shape::rank((plan.swapped ? request.y : request.x).shapeInfo) == 0;
  const AxisSet reduced = axesOf(whole, request.dims);
  size_t rank = 0;
  for (int axis = 0; axis < whole.rank; ++axis) {
    if (!contains(reduced, axis)) {
      storage[rank++] = whole.extents[axis];
    } else if (keepDims && !isShapeless) {
      storage[rank++] = 1;
    }
  }
  return storage.first(rank);
}

std::vector<LongType> outputShape(const Request& request, bool keepDims) {
  std::array<LongType, SD_MAX_RANK> storage;
  const std::span<const LongType> extents = outputShape(request, keepDims, storage);
  return {extents.begin(), extents.end()};
}

}  // namespace tadpole
