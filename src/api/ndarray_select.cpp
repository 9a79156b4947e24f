// NDArray's top-k and nearest neighbours.
#include <api/ndarray_operands.h>
#include <engine/select.h>

namespace sd {

namespace {

Extreme selectFrom(AnyOp op, const NDArray& x, const NDArray* y, LongType k, const Axes& axes,
                   const ReduceOptions& options) {
  if (options.keepDims)
    tadpole::refuse("keepDims is set, but a selection's last axis has k elements and no other is reduced to 1");
  tadpole::Selection selection{.op = op.definition(), .x = operandOf<const void*>(x, "x", x), .dims = axes};
  if (y != nullptr) selection.y = operandOf<const void*>(*y, "y", x);
  const std::vector<LongType> extents = tadpole::outputShape(selection, k);
  const auto output = [&](const NDArray* given, const char* name, DataType asked, DataType picked) {
    if (given == nullptr) return NDArray::empty(extents, asked == INHERIT ? picked : asked, x.device());
    // The engine reads k from the outputs, so it cannot tell that they are for another.
    LongType length = 1;
    for (const LongType extent : extents) length *= extent;
    if (given->lengthOf() != length) tadpole::refuse(name, " has the shape ", given->shape(), "; expected ", extents);
    return checkedOutput(*given, name, asked, x);
  };
  Extreme best{output(options.out, "out", options.type, tadpole::valueType(selection.op, x.dataType())),
               output(options.secondOut, "secondOut", INHERIT, INT64)};
  selection.values = operandOf<void*>(best.values, "out", x);
  selection.indices = operandOf<void*>(best.indices, "secondOut", x);
  tadpole::select({x.device(), options.threads, options.stream, options.skipNan}, selection);
  return best;
}

}  // namespace

Extreme NDArray::topK(LongType k, const Axes& axes, const ReduceOptions& options) const {
  return selectFrom(indexreduce::IndexMax, *this, nullptr, k, axes, options);
}

Extreme NDArray::bottomK(LongType k, const Axes& axes, const ReduceOptions& options) const {
  return selectFrom(indexreduce::IndexMin, *this, nullptr, k, axes, options);
}

Extreme NDArray::nearest(reduce3::Ops op, const NDArray& y, LongType k, const Axes& axes,
                         const ReduceOptions& options) const {
  return selectFrom(op, *this, &y, k, axes, options);
}

}  // namespace sd
