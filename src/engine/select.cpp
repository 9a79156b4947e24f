// Checks a selection, before anything is written, and hands it to a back end.
#include <engine/checks.h>
#include <engine/select.h>
#include <engine/validate.h>
#include <helpers/overlap.h>
#include <loops/selection_job.h>

#include <optional>

namespace tadpole {

namespace {

/// The op whose rule the values' type follows.
OpDefinition valuesOf(OpDefinition op) {
  if (op.isPair()) return op;
  op.name = "top-k";
  op.output = Output::Same;
  return op;
}

bool wantsLargest(const OpDefinition& op) {
  if (!op.isPair()) return !op.reversed;
  return op.fold == Fold::Dot || (op.fold == Fold::Cosine && op.finish != Finish::Complement);
}

/// The inputs of a selection, checked against each other and split into the job's axes.
struct Operands {
  View x;
  std::optional<View> y;

  Operands(SelectionJob& job, const Selection& selection) : x("x", selection.x.shapeInfo) {
    const OpDefinition& op = selection.op;
    Plan& plan = job.plan;
    splitAxes(plan, x, selection.dims);
    job.candidateCount = plan.length;
    if (!op.isPair()) {
      if (op.fold != Fold::ArgExtremum || op.magnitude) {
        refuse("the op is ", op.name, "; expected argmax or argmin for top-k, or a pair op for nearest neighbours");
      }
      if (selection.y.shapeInfo != nullptr) refuse("y is given, but top-k takes one operand");
      return;
    }
    y.emplace("y", selection.y.shapeInfo);
    if (y->type != x.type) refuse("y has the type ", y->type, "; expected x's type, ", x.type);
    const int xAxes = plan.kept.count;
    const LongType xTads = plan.outputs;
    splitAllPairs(plan, x, *y, selection.dims);

    // y's TADs are numbered as the elements of a TAD are.
    Plan others;
    others.reduced.count = 0;
    for (int i = xAxes; i < plan.kept.count; ++i) {
      others.reduced.add(plan.kept[i]);
      others.length *= plan.kept[i].extent;
    }
    simplify(others, true);
    job.candidates = others.reduced;
    job.candidateCount = others.length;
    plan.kept.count = xAxes;
    plan.outputs = xTads;
  }
};

void checkCount(const SelectionJob& job, const Selection& selection, LongType k, const char* origin) {
  if (k >= 0 && k <= job.candidateCount) return;
  refuse("k is ", k, origin, "; expected 0 to ", job.candidateCount,
         selection.op.isPair() ? ", the number of y's TADs" : ", the length of x's TADs");
}

/// The last extent, unless that is a kept one because the axis of k = 1 was left out.
LongType countOf(const View& values, LongType tads) {
  if (tads != 0 && values.length % tads == 0) return values.length / tads;
  return values.rank == 0 ? 1 : values.extents[values.rank - 1];
}

/// Sets one stride of each kept axis from an output, and returns that of its last axis, k's.
LongType attachRanked(SelectionJob& job, const View& output, bool isMatrix, LongType Offsets::*stride) {
  Plan& plan = job.plan;
  Plan ranked;
  for (const Axis& axis : plan.kept) ranked.kept.add(axis);
  if (job.k != 1) ranked.kept.add({job.k, {}});
  ranked.outputs = plan.outputs * job.k;
  if (isMatrix) {
    attachMatrix(ranked, output, plan.outputs, job.k);
  } else {
    attachOutput(ranked, output, &Offsets::out);
  }
  checkDistinctElements(output);
  for (int i = 0; i < plan.kept.count; ++i) plan.kept[i].stride.*stride = ranked.kept[i].stride.out;
  return job.k == 1 ? 0 : ranked.kept[plan.kept.count].stride.out;
}

void prepare(SelectionJob& job, const Context& context, const Selection& selection) {
  const OpDefinition& op = selection.op;
  const Operands operands(job, selection);
  const auto& [x, y] = operands;
  const View values("values", selection.values.shapeInfo);
  const View indices("indices", selection.indices.shapeInfo);
  job.k = countOf(values, job.plan.outputs);
  checkCount(job, selection, job.k, ", by the shape of values");
  checkOutputType(valuesOf(op), x.type, values, job.candidateCount);
  checkOutputType({.name = op.isPair() ? op.name : "top-k", .fold = op.fold, .output = Output::Index}, x.type, indices,
                  job.candidateCount);
  const Offsets step{0, 0, attachRanked(job, values, op.isPair(), &Offsets::out),
                     attachRanked(job, indices, op.isPair(), &Offsets::companion)};

  checkPointer(context, x, selection.x.data);
  if (y) checkPointer(context, *y, selection.y.data);
  for (const auto& [output, data] : {std::pair{&values, selection.values.data}, {&indices, selection.indices.data}}) {
    checkPointer(context, *output, data);
    checkApart(*output, data, x, selection.x.data);
    if (y) checkApart(*output, data, *y, selection.y.data);
  }
  checkApart(indices, selection.indices.data, values, selection.values.data);

  job.x = sourceOf(x, selection.x.data);
  job.y = y ? sourceOf(*y, selection.y.data) : job.x;
  job.elementBytes = x.elementBytes;
  job.recipe = {op, folds::settingsFor(op, x.type, job.plan.length, context.skipNan, nullptr, 0)};
  job.podium = {.values = static_cast<char*>(selection.values.data),
                .indices = static_cast<char*>(selection.indices.data),
                .step = step,
                .valueType = values.type,
                .indexType = indices.type,
                .pending = Finish::Plain,
                .ranking = rankingFor(op.isPair() ? sd::DOUBLE : x.type, wantsLargest(op), context.skipNan),
                .length = job.recipe.settings.length};
}

}  // namespace

void select(const Context& context, const Selection& selection) {
  checkContext(context);
  SelectionJob job;
  prepare(job, context, selection);
  if (job.plan.outputs == 0 || job.k == 0) return;
  simplify(job.plan, !job.isNearest());
  if (!job.isNearest()) job.candidates = job.plan.reduced;
  (context.device == kHost ? cpu::select : gpu::select)(job, context);
}

std::vector<LongType> outputShape(const Selection& selection, LongType k) {
  SelectionJob job;
  const Operands operands(job, selection);
  checkCount(job, selection, k, "");
  if (selection.op.isPair()) return {job.plan.outputs, k};
  std::vector<LongType> extents = extentsOf(operands.x, ~axesOf(operands.x, selection.dims));
  extents.push_back(k);
  return extents;
}

DataType valueType(const OpDefinition& op, DataType xType) { return outputType(valuesOf(op), xType); }

}  // namespace tadpole
