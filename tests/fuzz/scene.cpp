#include "fuzz/scene.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <deque>
#include <numeric>
#include <stdexcept>

#include "support/heap.h"
#include "support/pages.h"
#include "support/random.h"

namespace tadpole::test {
namespace {

constexpr int64_t kMostBytes = 8 * kMostElements;
constexpr uint64_t kLargestAllocation = 8 * kMostBytes;

/// Null for a descriptor that the library refuses.
const Type* typeOf(const Longs& shapeInfo) {
  int32_t code = 0;
  if (tadpole_read_shape_info(shapeInfo.data(), &code, nullptr) != TADPOLE_OK) return nullptr;
  return std::ranges::find(kTypes, code, &Type::code);
}

Longs describe(const Type& type, const View& view) {
  Tensor tensor;
  tensor.type = type;
  tensor.view = view;
  return tensor.shapeInfo();
}

/// Calls `visit` with where each element starts in the buffer.
template <class Visit>
void forEachElement(const Argument& argument, const Visit& visit) {
  if (argument.buffer == nullptr) return;
  for (const int64_t position : argument.view.positions()) visit(position);
}

}  // namespace

const Argument& Scene::input(const Type& type, const Longs& extents, const Values& values) {
  Longs shapeInfo = describe(type, layOut(extents, values.empty()));
  corrupt(shapeInfo);
  Argument& argument = place(std::move(shapeInfo), false);
  fill(argument, values);
  return mishandle(argument);
}

const Argument& Scene::output(const Type& type, const Longs& extents) {
  Longs shapeInfo = describe(choices.errs() ? choices.pick(kTypes) : type, layOut(extents, choices.errs()));
  corrupt(shapeInfo);
  return mishandle(place(std::move(shapeInfo), choices.oneIn(16)));
}

const Argument& Scene::exactly(const Type& type, const View& view) {
  Argument& argument = place(describe(type, view), false);
  fill(argument, {});
  return mishandle(argument);
}

View Scene::layOut(const Longs& extents, bool mayOverlap) {
  View view{extents, Longs(extents.size())};
  Longs fastestFirst(extents.size());
  std::iota(fastestFirst.rbegin(), fastestFirst.rend(), 0);
  const bool isPlain = !choices.oneIn(2);
  uint64_t step = 1;  // It may wrap.
  for (size_t i = 0; i < extents.size(); ++i) {
    if (!isPlain) std::swap(fastestFirst[i], fastestFirst[i + choices.below(std::ssize(extents) - i)]);
    const int twist = isPlain ? 0 : choices.below(mayOverlap ? 8 : 6);
    step = twist == 3 ? 2 * step : step + (twist == 4 ? 1 : 0);
    view.strides[fastestFirst[i]] = static_cast<int64_t>(twist >= 6 ? twist - 6 : twist == 5 ? 0 - step : step);
    if (twist < 6) step *= extents[fastestFirst[i]];
  }
  return view;
}

void Scene::corrupt(Longs& shapeInfo) {
  if (choices.oneIn(24)) {
    do {
      int64_t& word = shapeInfo[choices.below(std::ssize(shapeInfo))];
      word = choices.oneIn(2) ? word ^ choices.wild() : choices.wild();
    } while (choices.oneIn(3));
  }
  // As many words as the rank calls for, and no more, so that a sanitizer sees any read past them.
  const int64_t rank = shapeInfo[0];
  shapeInfo.resize(rank < 0 || rank > 32 ? 1 : rank == 0 ? 6 : 2 * rank + 4);
  if (rank == 0 && (shapeInfo[3] == 'c' || shapeInfo[3] == 'f')) shapeInfo.resize(4);
  shapeInfo.shrink_to_fit();
}

Argument& Scene::place(Longs shapeInfo, bool mayShare) {
  Argument& argument = arguments_.emplace_back();
  const Longs& words = argument.shapeInfo = std::move(shapeInfo);
  argument.tensor.shape_info = words.data();
  const Type* type = typeOf(words);
  if (type == nullptr) return argument;

  View& view = argument.view;
  view.extents.assign(&words[1], &words[1 + words[0]]);
  double below = 0;
  double above = 0;
  for (int64_t axis = 0; axis < words[0]; ++axis) {
    const auto extent = static_cast<double>(std::max<int64_t>(view.extents[axis], 1));
    const double reach = (extent - 1) * static_cast<double>(words[1 + words[0] + axis]) * type->size;
    (reach < 0 ? below : above) += std::abs(reach);
    argument.bulk *= extent;
  }
  const double span = below + above + type->size;
  if (std::ranges::count(view.extents, 0) > 0 || argument.bulk > kMostElements || span > kMostBytes) return argument;

  const auto size = static_cast<int64_t>(span);
  view.offset = static_cast<int64_t>(below);
  for (int64_t axis = 0; axis < words[0]; ++axis) {
    view.strides.push_back(view.extents[axis] == 1 ? 0 : words[1 + words[0] + axis] * type->size);
  }
  argument.elementBytes = type->size;
  Buffer* shared =
      mayShare && !buffers_.empty() ? &*std::next(buffers_.begin(), choices.below(buffers_.size())) : nullptr;
  if (shared != nullptr && std::ssize(shared->bytes) >= size) {
    argument.buffer = shared;
    view.offset += std::min<int64_t>(choices.byte(), std::ssize(shared->bytes) - size);
  } else {
    argument.buffer = &newBuffer(size);
  }
  argument.tensor.data = &argument.buffer->bytes[view.offset];
  return argument;
}

/// On the heap, where a sanitizer watches both ends, or against a guard page, which stops any instruction.
Buffer& Scene::newBuffer(size_t size) {
  static std::deque<GuardedPages> pages;
  if (pages.size() == buffers_.size()) pages.emplace_back(kMostBytes);
  const std::span<std::byte> room = pages[buffers_.size()].bytes();
  Buffer& buffer = buffers_.emplace_back();
  const int where = choices.below(3);
  if (where == 0) buffer.owned = std::make_unique<std::byte[]>(size);
  buffer.bytes = where == 0 ? std::span(buffer.owned.get(), size) : where == 1 ? room.last(size) : room.first(size);
  std::memset(buffer.bytes.data(), 0x5a, size);
  return buffer;
}

void Scene::fill(const Argument& argument, const Values& values) {
  if (argument.buffer == nullptr) return;
  const Type& type = *typeOf(argument.shapeInfo);
  const std::span<std::byte> bytes = argument.buffer->bytes;
  if (!values.empty()) {
    size_t next = 0;
    forEachElement(argument, [&](int64_t at) { type.store(&bytes[at], values[next++ % values.size()]); });
    return;
  }
  // Any bits, or so few different values that there are ties.
  Random random(choices.byte());
  uint64_t palette[16];
  for (uint64_t& bits : palette) {
    bits = random.bits();
    const Real special = random.pick<Real>({0, 1, type.lowest(), type.highest(), type.isFloat() ? kNan : 2});
    if (random.oneIn(2)) type.store(reinterpret_cast<std::byte*>(&bits), special);
  }
  const int colours = choices.pick({16, 1, 2, 0});
  for (size_t at = 0; at < bytes.size(); at += type.size) {
    const uint64_t bits = colours == 0 ? random.bits() : palette[random.bits() % colours];
    std::memcpy(&bytes[at], &bits, type.size);
  }
}

const Argument& Scene::mishandle(Argument& argument) {
  if (!choices.errs()) return argument;
  const int how = choices.below(4);
  if (how == 0) argument.isAbsent = true;
  if (how == 1) argument.tensor.shape_info = nullptr;
  if (how == 2) argument.tensor.data = nullptr;
  const auto address = reinterpret_cast<uintptr_t>(argument.tensor.data);
  if (how == 3 && argument.elementBytes > 1) argument.tensor.data = reinterpret_cast<void*>(address | 1);
  return argument;
}

void Scene::check(const std::string& entry, std::initializer_list<const Argument*> outputs,
                  const std::function<int32_t()>& call) {
  for (Buffer& buffer : buffers_) buffer.expected.assign(buffer.bytes.begin(), buffer.bytes.end());
  const int32_t status = [&] {
    const heap::Ration ration(choices.errs() ? choices.below(16) : INT32_MAX, kLargestAllocation);
    return call();
  }();
  ++tally_[entry][status];

  const std::string message = status == TADPOLE_OK ? "" : tadpole_last_error();
  const auto require = [&](bool holds, const char* fault) {
    if (!holds) throw std::logic_error(entry + " " + fault + "; status " + std::to_string(status) + ": " + message);
  };
  require(status >= TADPOLE_OK && status <= TADPOLE_OUT_OF_MEMORY, "failed for a reason of its own");
  require(status == TADPOLE_OK || !message.empty(), "gave no message");
  if (status == TADPOLE_OK || status == TADPOLE_OUT_OF_MEMORY) {
    for (const Argument* output : outputs) {
      forEachElement(*output, [&](int64_t at) {
        std::memcpy(&output->buffer->expected[at], &output->buffer->bytes[at], output->elementBytes);
      });
    }
  }
  for (const Buffer& buffer : buffers_) {
    require(std::memcmp(buffer.bytes.data(), buffer.expected.data(), buffer.bytes.size()) == 0, "made a stray write");
  }
}

}  // namespace tadpole::test
