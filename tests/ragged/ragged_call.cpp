#include "ragged/ragged_call.h"

#include <algorithm>
#include <cstring>

#include "oracle/formulas.h"

namespace tadpole::test {
namespace {

constexpr Real kUnwrittenKey = 99;

/// The rows of x in each segment.
std::vector<Longs> membersOf(const RaggedCall& call) {
  const Values list = call.list.values();
  std::vector<Longs> members(call.by == By::Keys ? 0 : call.z.view.extents[0]);
  if (call.by == By::Offsets) {
    for (size_t i = 0; i < members.size(); ++i) {
      for (auto row = static_cast<int64_t>(list[i]); row < list[i + 1]; ++row) members[i].push_back(row);
    }
    return members;
  }
  for (int64_t row = 0; row < std::ssize(list); ++row) {
    if (call.by == By::Keys && (row == 0 || list[row] != list[row - 1])) members.emplace_back();
    (call.by == By::Keys ? members.back() : members[static_cast<size_t>(list[row])]).push_back(row);
  }
  return members;
}

std::string keysFault(const RaggedCall& call, const RaggedOutcome& outcome, const std::vector<Longs>& runs) {
  if (outcome.runs != std::ssize(runs)) return "the run count is " + std::to_string(outcome.runs);
  const Longs positions = call.list.view.positions();
  Tensor expected = filled(call.list.type, {call.z.view.extents[0]}, kUnwrittenKey);
  const size_t size = expected.type.size;
  for (size_t i = 0; i < runs.size(); ++i)
    std::memcpy(&expected.bytes[i * size], &call.list.bytes[positions[runs[i][0]] * size], size);
  return expected.bytes == outcome.uniqueKeys.bytes ? "" : "the unique keys are " + toText(outcome.uniqueKeys);
}

}  // namespace

PlacedCall::PlacedCall(int device, const RaggedCall& call)
    : call_(call),
      uniqueKeys_(filled(call.list.type, {call.by == By::Keys ? call.z.view.extents[0] : 0}, kUnwrittenKey)),
      runs_(filled(kInt64, {call.by == By::Keys ? 1 : 0}, -1)),
      x_(device, call.x),
      list_(device, call.list),
      z_(device, call.z),
      uniqueKeysMemory_(device, uniqueKeys_),
      runsMemory_(device, runs_) {}

int32_t PlacedCall::invoke(tadpole_context context) const {
  context.skip_nan = call_.skipNan ? 1 : 0;
  std::vector<Longs> shapeInfos;
  const auto describe = [&](const Tensor& tensor, const Memory& memory) {
    std::byte* data = tensor.bytes.empty() ? nullptr : memory.data() + tensor.view.offset * tensor.type.size;
    return tadpole_tensor{data, shapeInfos.emplace_back(tensor.shapeInfo()).data()};
  };
  const tadpole_tensor x = describe(call_.x, x_);
  const tadpole_tensor list = describe(call_.list, list_);
  const tadpole_tensor z = describe(call_.z, z_);
  const tadpole_tensor uniqueKeys = describe(uniqueKeys_, uniqueKeysMemory_);
  const tadpole_tensor runs = describe(runs_, runsMemory_);
  const Op op = opNamed(call_.op);
  if (call_.by == By::Offsets) return tadpole_reduce_segments(&context, op.family, op.number, &x, &list, &z);
  if (call_.by == By::Keys)
    return tadpole_reduce_by_key(&context, op.family, op.number, &x, &list, &z, &uniqueKeys, &runs);
  return tadpole_reduce_by_ids(&context, op.family, op.number, &x, &list, call_.by == By::SortedIds ? 1 : 0, &z);
}

RaggedOutcome PlacedCall::collect(const tadpole_context& context, int32_t status) const {
  RaggedOutcome outcome{{.status = status != TADPOLE_OK ? status : tadpole_check_segments(&context), .z = call_.z},
                        uniqueKeys_};
  if (outcome.status != TADPOLE_OK) outcome.error = tadpole_last_error();
  z_.read(outcome.z.bytes);
  uniqueKeysMemory_.read(outcome.uniqueKeys.bytes);
  runsMemory_.read(std::as_writable_bytes(std::span(&outcome.runs, runs_.view.length())));
  return outcome;
}

RaggedOutcome run(const tadpole_context& context, const RaggedCall& call) {
  const PlacedCall placed(context.device, call);
  return placed.collect(context, placed.invoke(context));
}

std::string faultIn(const RaggedCall& call, const RaggedOutcome& outcome) {
  if (outcome.status != TADPOLE_OK) return "refused: " + outcome.error;
  const std::vector<Longs> members = membersOf(call);
  const Formula formula = formulaFor(call.op);
  const bool isIndex = call.op.starts_with("arg");
  const Values x = call.x.values();
  const Longs positions = call.z.view.positions();
  const int64_t columns = product({call.x.view.extents.begin() + 1, call.x.view.extents.end()});
  const size_t size = call.z.type.size;
  std::vector<std::byte> restored = outcome.z.bytes;
  Values sample;
  for (int64_t i = 0; i < std::ssize(members) * columns; ++i) {
    const Longs& rows = members[i / columns];
    sample.clear();
    for (const int64_t row : rows) sample.push_back(x[row * columns + i % columns]);
    Expected expected =
        isIndex && rows.empty() ? Expected(-1) : formula({call.x.type, sample, {}, {}, call.skipNan}).in(call.z.type);
    if (isIndex && !rows.empty() && call.by != By::Offsets)
      expected = Expected(rows[static_cast<size_t>(expected.value)]);
    if (const Real result = outcome.z.at(positions[i]); !expected.admits(result)) {
      return "segment " + std::to_string(i / columns) + " of " + std::to_string(rows.size()) + " rows, column " +
             std::to_string(i % columns) + " is " + toText(result) + ", expected " + toText(expected.value);
    }
    std::memcpy(&restored[positions[i] * size], &call.z.bytes[positions[i] * size], size);
  }
  if (restored != call.z.bytes) return "an element outside the segments' rows was written";
  return call.by == By::Keys ? keysFault(call, outcome, members) : "";
}

Values listFor(By by, const Longs& lengths) {
  Values list;
  if (by == By::Offsets) list.push_back(0);
  int64_t runs = 0;
  for (size_t id = 0; id < lengths.size(); ++id) {
    if (by == By::Offsets) {
      list.push_back(list.back() + lengths[id]);
    } else if (lengths[id] != 0) {
      list.insert(list.end(), lengths[id], by == By::Keys ? runs++ % 2 * (id % 7 + 1) : id);
    }
  }
  return list;
}

}  // namespace tadpole::test
