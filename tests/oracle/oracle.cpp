// Gathers TADs, and compares outputs with the formulas' intervals.
#include "oracle/oracle.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tadpole::test {
namespace {

/// A tensor's elements, TAD after TAD.
class Tads {
 public:
  Tads() = default;
  Tads(const Tensor& tensor, const Longs& dims) {
    const Split parts = split(tensor.view, dims);
    const Longs steps = parts.reduced.positions();
    count_ = parts.kept.length();
    length_ = steps.size();
    values_.reserve(count_ * length_);
    for (const int64_t start : parts.kept.positions()) {
      for (const int64_t step : steps) values_.push_back(tensor.at(start + step));
    }
  }

  size_t count() const { return count_; }
  /// Wraps round, so that a lone TAD meets every other.
  std::span<const Real> operator[](size_t i) const { return {values_.data() + i % count_ * length_, length_}; }

 private:
  Values values_;
  size_t count_ = 1;
  size_t length_ = 0;
};

std::vector<Expected> expectations(const Call& call, const std::string& opName, const Type& outputType) {
  const Formula formula = formulaFor(opName);
  const Values params = call.params ? call.params->values() : Values{};
  const Tads x(call.x, call.xIsOneTad ? Longs{} : call.dims);
  Tads y;
  if (call.y) {
    const bool isSplit = call.xIsOneTad || call.op.isAllPairs() || call.y->view.extents == call.x.view.extents;
    y = Tads(*call.y, isSplit ? call.dims : Longs{});
  }
  std::vector<Expected> results;
  const size_t count = product(call.outputExtents());
  results.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const size_t row = call.op.isAllPairs() ? i / y.count() : i;
    results.push_back(formula({call.x.type, x[row], y[i], params, call.skipNan}).in(outputType));
  }
  return results;
}

std::string toText(const Expected& expected) {
  std::string low = test::toText(expected.low);
  if (!(expected.low < expected.high)) return low;
  return test::toText(expected.value) + " (from " + low + " to " + test::toText(expected.high) + ")";
}

std::string outputFault(const std::string& name, const Tensor& before, const Tensor& after,
                        const std::vector<Expected>& expected) {
  const Longs positions = after.view.positions();
  const size_t size = after.type.size;
  std::vector<std::byte> restored = after.bytes;
  std::string first;
  int64_t wrong = 0;
  for (size_t i = 0; i < positions.size(); ++i) {
    const size_t at = positions[i] * size;
    const Real result = after.type == kBool ? kUint8.load(&after.bytes[at]) : after.at(positions[i]);
    if (!expected.at(i).admits(result) && wrong++ == 0) {
      first = name + "[" + std::to_string(i) + "] is " + test::toText(result) + ", expected " + toText(expected[i]);
    }
    std::memcpy(&restored[at], &before.bytes[at], size);
  }
  if (wrong > 0) return first + "; " + std::to_string(wrong) + " of " + std::to_string(positions.size()) + " are wrong";
  if (restored == before.bytes) return "";
  const size_t stray = std::ranges::mismatch(restored, before.bytes).in1 - restored.begin();
  return "element " + std::to_string(stray / size) + " of the buffer, outside " + name + ", was written";
}

std::string outputDifference(const std::string& name, const Tensor& first, const Tensor& second) {
  if (first.bytes == second.bytes) return "";
  const size_t size = first.type.size;
  for (int64_t i = 0; i < first.bufferLength(); ++i) {
    if (std::memcmp(&first.bytes[i * size], &second.bytes[i * size], size) == 0) continue;
    if (std::isnan(first.at(i)) && std::isnan(second.at(i))) continue;
    return "element " + std::to_string(i) + " of " + name + "'s buffer changed from " + test::toText(first.at(i)) +
           " to " + test::toText(second.at(i));
  }
  return "";
}

}  // namespace

std::vector<Type> outputTypes(const Op& op, const Type& xType) {
  if (op.family == TADPOLE_INDEX_REDUCE) return {kInt64, kInt32};
  if (op.family == TADPOLE_REDUCE_BOOL) return {kBool};
  if (op.family == TADPOLE_REDUCE_LONG) return {kInt64, kUint64};
  std::vector<Type> types{kFloat64, kFloat32, kFloat16, kBfloat16};
  Type picked = xType.isFloat() ? xType : kFloat64;
  if (op.family == TADPOLE_REDUCE_SAME && !xType.isFloat()) {
    const Type& wide = xType.kind == Kind::Unsigned ? kUint64 : kInt64;
    types = std::vector<Type>{wide};
    if (xType != wide) types.push_back(xType);
    picked = op.name() == "max" || op.name() == "min" ? xType : wide;
  }
  std::iter_swap(types.begin(), std::ranges::find(types, picked));
  return types;
}

Verdict::Verdict(const Call& call) : call_(&call), z_(expectations(call, call.op.name(), call.z.type)) {
  if (!call.companion) return;
  companion_ = expectations(call, companionOf(call.op.name()), call.companion->type);
  for (Expected& expected : companion_) expected.zeroHasSign = false;  // the arg ops tie -0 with +0
}

std::string Verdict::faultIn(const Outcome& outcome) const {
  if (outcome.status != TADPOLE_OK) return "refused: " + outcome.error;
  std::string fault = outputFault("z", call_->z, outcome.z, z_);
  const auto& companion = call_->companion;
  if (fault.empty() && companion) fault = outputFault("companion", *companion, outcome.companion, companion_);
  return fault;
}

std::string difference(const Outcome& first, const Outcome& second) {
  if (second.status != first.status) return "the status changed: " + first.error + second.error;
  return outputDifference("z", first.z, second.z) + outputDifference("companion", first.companion, second.companion);
}

}  // namespace tadpole::test
