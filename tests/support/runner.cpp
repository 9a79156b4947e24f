// Lays a batch of calls out in one reused allocation, inputs first, so that only the outputs travel back.
#include "support/runner.h"

#include <execution/device.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <new>

namespace tadpole::test {
namespace {

constexpr size_t kAlignment = 256;

std::shared_ptr<std::byte> allocate(int device, size_t bytes) {
  if (device >= 0) return {static_cast<std::byte*>(device::allocate(device, bytes)), device::release};
  return {static_cast<std::byte*>(operator new (bytes, std::align_val_t{kAlignment})),
          [](std::byte* data) { operator delete (data, std::align_val_t{kAlignment}); }};
}

const Memory& arena(int device, size_t bytes) {
  // Never destroyed: the CUDA runtime may be gone by the time that statics are.
  static auto* const arenas = new std::map<int, Memory>;
  const auto found = arenas->find(device);
  if (found != arenas->end() && found->second.size() >= bytes) return found->second;
  return arenas->insert_or_assign(device, Memory(device, 2 * bytes + kAlignment)).first->second;
}

}  // namespace

Memory::Memory(int device, size_t bytes) : device_(device), size_(bytes), data_(allocate(device, bytes)) {}

Memory::Memory(int device, const Tensor& tensor) : Memory(device, tensor.bytes.size()) { write(tensor.bytes); }

void Memory::write(std::span<const std::byte> from) const { copy(data(), from.data(), from.size()); }

void Memory::read(std::span<std::byte> to, size_t offset) const { copy(to.data(), data() + offset, to.size()); }

void Memory::copy(void* to, const void* from, size_t bytes) const {
  if (bytes == 0) return;
  if (device_ >= 0) {
    device::copy(device_, to, from, bytes);
  } else {
    std::memcpy(to, from, bytes);
  }
}

Outcome start(const tadpole_context& context, const Call& call, const Buffers& buffers) {
  Outcome outcome{.status = invoke(context, call, buffers), .z = call.z};
  if (outcome.status != TADPOLE_OK) outcome.error = tadpole_last_error();
  if (call.companion) outcome.companion = *call.companion;
  outcome.plan = explain(context, call, buffers);
  return outcome;
}

std::vector<Outcome> run(const tadpole_context& context, std::span<const Call> calls, int shift) {
  static std::vector<std::byte> image;
  image.clear();
  const auto place = [&](const Tensor& tensor) {
    const size_t offset =
        (image.size() + kAlignment - 1) / kAlignment * kAlignment + size_t{1} * shift * tensor.type.size;
    image.resize(offset);
    image.insert(image.end(), tensor.bytes.begin(), tensor.bytes.end());
    return offset;
  };
  struct Offsets {
    size_t x = 0, y = 0, z = 0, companion = 0;
  };
  std::vector<Offsets> offsets(calls.size());
  for (size_t i = 0; i < calls.size(); ++i) {
    offsets[i].x = place(calls[i].x);
    if (const auto& y = calls[i].y) offsets[i].y = place(*y);
  }
  const size_t outputs = image.size();
  for (size_t i = 0; i < calls.size(); ++i) {
    offsets[i].z = place(calls[i].z);
    if (const auto& companion = calls[i].companion) offsets[i].companion = place(*companion);
  }

  const Memory& memory = arena(context.device, image.size());
  memory.write(image);
  std::vector<Outcome> outcomes;
  for (size_t i = 0; i < calls.size(); ++i) {
    std::byte* base = memory.data();
    const Offsets& at = offsets[i];
    outcomes.push_back(start(context, calls[i], {base + at.x, base + at.y, base + at.z, base + at.companion}));
  }
  memory.read(std::span(image).subspan(outputs), outputs);

  for (size_t i = 0; i < calls.size(); ++i) {
    const auto fetch = [](Tensor& to, size_t at) { std::copy_n(image.data() + at, to.bytes.size(), to.bytes.data()); };
    fetch(outcomes[i].z, offsets[i].z);
    fetch(outcomes[i].companion, offsets[i].companion);
  }
  return outcomes;
}

Outcome run(const tadpole_context& context, const Call& call, int shift) {
  return std::move(run(context, std::span(&call, 1), shift).front());
}

}  // namespace tadpole::test
