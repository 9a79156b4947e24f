#include "selection/selection.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oracle/oracle.h"

namespace tadpole::test {
namespace {

std::vector<Values> tadsOf(const Tensor& tensor, const Longs& dims) {
  const Split parts = split(tensor.view, dims);
  const Longs steps = parts.reduced.positions();
  std::vector<Values> tads;
  for (const int64_t start : parts.kept.positions()) {
    Values& tad = tads.emplace_back();
    for (const int64_t step : steps)
      tad.push_back(tensor.type == kBool ? tensor.at(start + step) != 0 : tensor.at(start + step));
  }
  return tads;
}

/// Whether `a` must come before `b`, whatever their indices.
bool precedes(const Expected& a, const Expected& b, bool largest, bool skipNan) {
  if (a.mayBeNan || b.mayBeNan)
    return skipNan ? std::isnan(b.value) && !a.mayBeNan : std::isnan(a.value) && !b.mayBeNan;
  return largest ? a.low > b.high : a.high < b.low;
}

/// One TAD's candidates, and whether two of them are the same, so that the lower index must come first.
struct Field {
  std::vector<Expected> scores;
  const std::vector<Values>* neighbours;

  bool ties(size_t a, size_t b) const {
    if (std::isnan(scores[a].value) && std::isnan(scores[b].value)) return true;
    return scores[a].value == scores[b].value && (neighbours == nullptr || (*neighbours)[a] == (*neighbours)[b]);
  }
};

std::string tadFault(const Call& call, const Field& field, std::span<const Real> indices,
                     std::span<const Real> values) {
  const std::string name = call.op.name();
  const bool largest = name == "argmax" || name == "dot" || name == "cosine_similarity";
  const auto beats = [&](size_t a, size_t b) {
    return precedes(field.scores[a], field.scores[b], largest, call.skipNan) || (a < b && field.ties(a, b));
  };
  std::vector<bool> isChosen(field.scores.size());
  for (size_t rank = 0; rank < indices.size(); ++rank) {
    const auto fault = [&](const std::string& what) {
      return "rank " + std::to_string(rank) + " has index " + toText(indices[rank]) + what;
    };
    if (indices[rank] < 0 || indices[rank] >= isChosen.size()) return fault(", which is out of range");
    const auto index = static_cast<size_t>(indices[rank]);
    if (isChosen[index]) return fault(" again");
    isChosen[index] = true;
    if (!field.scores[index].in(valuesOf(call).type).admits(values[rank])) {
      return fault(" and the value " + toText(values[rank]) + ", expected " + toText(field.scores[index].value));
    }
    if (rank > 0 && beats(index, static_cast<size_t>(indices[rank - 1]))) return fault(", which beats the rank before");
  }
  for (size_t index = 0; index < isChosen.size() && !indices.empty(); ++index) {
    if (!isChosen[index] && beats(index, static_cast<size_t>(indices.back())))
      return "index " + std::to_string(index) + " was missed";
  }
  return "";
}

bool wroteOutside(const Tensor& before, Tensor after) {
  for (const int64_t position : after.view.positions()) {
    std::copy_n(&before.bytes[position * after.type.size], after.type.size, &after.bytes[position * after.type.size]);
  }
  return after.bytes != before.bytes;
}

}  // namespace

Bound::Bound(const Tensor& tensor, const std::byte* buffer)
    : shapeInfo_(tensor.shapeInfo()),
      tensor_{tensor.bytes.empty() ? nullptr : const_cast<std::byte*>(buffer) + tensor.view.offset * tensor.type.size,
              shapeInfo_.data()} {}

Call selecting(Call call, int64_t k, Random* random) {
  Longs extents = call.y ? Longs{call.tads().kept.length()} : call.tads().kept.extents;
  extents.push_back(k);
  const auto output = [&](const std::vector<Type>& types) {
    Tensor tensor = random == nullptr
                        ? filled(types[0], extents, 0)
                        : layOut(random->pick(types), extents, random->pick(kDisjointLayouts), 8, *random);
    std::ranges::fill(tensor.bytes, std::byte{0x5a});
    return tensor;
  };
  call.z = output({kInt64, kInt32});
  call.companion = output(outputTypes(call.y ? call.op : opNamed("max"), call.x.type));
  call.params.reset();
  return call;
}

const Tensor& valuesOf(const Call& call) { return call.companion.value(); }

int32_t invokeSelection(tadpole_context context, const Call& call, const Buffers& buffers) {
  context.skip_nan = call.skipNan;
  const Bound x(call.x, buffers.x);
  const Bound indices(call.z, buffers.z);
  const Bound values(valuesOf(call), buffers.companion);
  const int64_t* dims = call.dims.data();
  if (!call.y)
    return tadpole_top_k(&context, call.op.name() == "argmax", x.get(), dims, std::ssize(call.dims), values.get(),
                         indices.get());
  return tadpole_nearest(&context, call.op.number, x.get(), Bound(*call.y, buffers.y).get(), dims,
                         std::ssize(call.dims), values.get(), indices.get());
}

Outcome runSelection(const tadpole_context& context, const Call& call) {
  const Memory x(context.device, call.x);
  const Memory y(context.device, call.y.value_or(Tensor()));
  const Memory indices(context.device, call.z);
  const Memory values(context.device, valuesOf(call));
  Outcome outcome{.status = invokeSelection(context, call, {x.data(), y.data(), indices.data(), values.data()}),
                  .z = call.z,
                  .companion = valuesOf(call)};
  if (outcome.status != TADPOLE_OK) outcome.error = tadpole_last_error();
  indices.read(outcome.z.bytes);
  values.read(outcome.companion.bytes);
  return outcome;
}

std::string selectionFault(const Call& call, const Outcome& outcome) {
  if (outcome.status != TADPOLE_OK) return "refused: " + outcome.error;
  if (wroteOutside(call.z, outcome.z) || wroteOutside(valuesOf(call), outcome.companion))
    return "a write went outside an output";
  const std::vector<Values> tads = tadsOf(call.x, call.dims);
  const std::vector<Values> neighbours = call.y ? tadsOf(*call.y, call.dims) : std::vector<Values>();
  const Formula formula = formulaFor(call.op.name());
  const Values indices = outcome.z.values();
  const Values values = outcome.companion.values();
  for (size_t tad = 0; tad < tads.size(); ++tad) {
    Field field{{}, call.y ? &neighbours : nullptr};
    for (const Values& neighbour : neighbours) field.scores.push_back(formula({call.x.type, tads[tad], neighbour, {}}));
    for (size_t i = 0; i < tads[tad].size() && !call.y; ++i) field.scores.emplace_back(tads[tad][i]).zeroHasSign = true;
    const size_t k = indices.size() / tads.size();
    const std::string fault =
        tadFault(call, field, std::span(indices).subspan(tad * k, k), std::span(values).subspan(tad * k, k));
    if (!fault.empty()) return "TAD " + std::to_string(tad) + ": " + fault;
  }
  return "";
}

}  // namespace tadpole::test
