// Turns a Call into the arguments of the C interface.
#include "support/call.h"

#include <ostream>
#include <stdexcept>

namespace tadpole::test {
namespace {

class Argument {
 public:
  Argument(const Tensor& tensor, const std::byte* buffer) { bind(tensor, buffer); }
  Argument(const std::optional<Tensor>& tensor, const std::byte* buffer) {
    if (tensor) bind(*tensor, buffer);
  }

  const tadpole_tensor* get() const { return shapeInfo_.empty() ? nullptr : &tensor_; }

 private:
  void bind(const Tensor& tensor, const std::byte* buffer) {
    shapeInfo_ = tensor.shapeInfo();
    tensor_.shape_info = shapeInfo_.data();
    if (!tensor.bytes.empty()) tensor_.data = const_cast<std::byte*>(buffer) + tensor.view.offset * tensor.type.size;
  }

  Longs shapeInfo_;
  tadpole_tensor tensor_{};
};

Argument paramsOf(const Call& call) { return {call.params, call.params ? call.params->bytes.data() : nullptr}; }

/// tadpole_reduce and tadpole_explain take the same arguments.
template <class Function>
auto pass(Function function, tadpole_context context, const Call& call, const Buffers& buffers) {
  context.skip_nan = call.skipNan;
  return function(&context, call.op.family, call.op.number, Argument(call.x, buffers.x).get(),
                  Argument(call.y, buffers.y).get(), paramsOf(call).get(), call.dims.data(), std::ssize(call.dims),
                  Argument(call.z, buffers.z).get());
}

}  // namespace

std::string Op::name() const {
  const char* text = tadpole_op_name(isPair() ? TADPOLE_REDUCE3 : family, number);
  return text ? text : "unknown";
}

std::ostream& operator<<(std::ostream& out, const Op& op) { return out << op.name(); }

std::vector<Op> allOps() {
  std::vector<Op> ops;
  for (int32_t family = 0; tadpole_op_count(family) > 0 || family == TADPOLE_REDUCE3_ALL_PAIRS; ++family) {
    if (family == TADPOLE_REDUCE3_ALL_PAIRS) continue;
    for (int32_t number = 0; number < tadpole_op_count(family); ++number) ops.push_back({family, number});
  }
  return ops;
}

Op opNamed(const std::string& name) {
  Op op;
  if (tadpole_find_op(name.c_str(), &op.family, &op.number) != TADPOLE_OK) {
    throw std::invalid_argument(tadpole_last_error());
  }
  return op;
}

Split Call::tads() const { return split(xIsOneTad && y ? y->view : x.view, dims); }

Longs Call::outputExtents() const {
  if (op.isAllPairs() && y) return {tads().kept.length(), split(y->view, dims).kept.length()};
  return tads().kept.extents;
}

int32_t invoke(tadpole_context context, const Call& call, const Buffers& buffers) {
  if (!call.companion) return pass(tadpole_reduce, context, call, buffers);
  context.skip_nan = call.skipNan;
  return tadpole_reduce_with_companion(&context, call.op.family, call.op.number, Argument(call.x, buffers.x).get(),
                                       paramsOf(call).get(), call.dims.data(), std::ssize(call.dims),
                                       Argument(call.z, buffers.z).get(),
                                       Argument(call.companion, buffers.companion).get());
}

std::string explain(tadpole_context context, const Call& call, const Buffers& buffers) {
  const char* line = pass(tadpole_explain, context, call, buffers);
  return line ? line : tadpole_last_error();
}

std::string toText(const Call& call) {
  std::string text = call.op.name() + (call.op.isAllPairs() ? " of all pairs" : "") + " over " + toText(call.dims);
  if (call.skipNan) text += ", skipping NaN";
  if (call.params) {
    text.append(", ").append(call.params->type.name).append(" params");
    for (const Real value : call.params->values()) text.append(" ").append(toText(value));
  }
  text += "\n  x: " + toText(call.x);
  if (call.y) text += "\n  y: " + toText(*call.y);
  text += "\n  z: " + toText(call.z);
  if (call.companion) text += "\n  companion: " + toText(*call.companion);
  if (!call.origin.empty()) text += "\n  data: " + call.origin;
  return text;
}

}  // namespace tadpole::test
