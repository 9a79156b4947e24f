// Runs and judges selections. A selection is a Call whose z takes the indices and whose companion takes the values;
// its op is argmax or argmin for top-k, and a pair op over all pairs for nearest neighbours.
#pragma once

#include "ops/cases.h"
#include "support/runner.h"

namespace tadpole::test {

/// A tensor in the form that the C interface takes, over a copy of its buffer or over the tensor's own.
class Bound {
 public:
  Bound(const Tensor& tensor, const std::byte* buffer);
  explicit Bound(const Tensor& tensor) : Bound(tensor, tensor.bytes.data()) {}
  Bound(const Bound&) = delete;
  Bound& operator=(const Bound&) = delete;
  ~Bound() = default;

  const tadpole_tensor* get() const { return &tensor_; }

 private:
  Longs shapeInfo_;
  tadpole_tensor tensor_;
};

/// Gives a call its two outputs for k winners: in any types and layouts with `random`, else dense and of the types
/// that the library picks.
Call selecting(Call call, int64_t k, Random* random = nullptr);

/// The call's values. It must have them.
const Tensor& valuesOf(const Call& call);

int32_t invokeSelection(tadpole_context context, const Call& call, const Buffers& buffers);
Outcome runSelection(const tadpole_context& context, const Call& call);

/// What is wrong with the outcome, or "".
std::string selectionFault(const Call& call, const Outcome& outcome);

}  // namespace tadpole::test
