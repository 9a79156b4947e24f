// Runs calls on the host or the GPU and brings their outputs back.
#pragma once

#include <execution/context.h>

#include <memory>

#include "support/call.h"

namespace tadpole::test {

/// Memory of the host or of a GPU. A GPU allocation has exactly the size asked for.
class Memory {
 public:
  Memory(int device, size_t bytes);
  /// A copy of the tensor's buffer.
  Memory(int device, const Tensor& tensor);

  std::byte* data() const { return data_.get(); }
  size_t size() const { return size_; }

  /// Both wait for the default stream.
  void write(std::span<const std::byte> from) const;
  void read(std::span<std::byte> to, size_t offset = 0) const;

 private:
  void copy(void* to, const void* from, size_t bytes) const;

  int device_;
  size_t size_;
  std::shared_ptr<std::byte> data_;
};

struct Outcome {
  int32_t status = TADPOLE_OK;
  std::string error{};
  std::string plan{};
  Tensor z{};
  Tensor companion{};
};

/// Invokes the call, and returns all of its outcome but the outputs' new contents.
Outcome start(const tadpole_context& context, const Call& call, const Buffers& buffers);

/// Each buffer starts `shift` elements past a 256-byte boundary. The calls share one copy each way, since a wait
/// for a GPU that other processes use costs far more than a small kernel.
std::vector<Outcome> run(const tadpole_context& context, std::span<const Call> calls, int shift = 0);
Outcome run(const tadpole_context& context, const Call& call, int shift = 0);

/// Forces an instruction set for as long as it lives.
class UsingInstructionSet {
 public:
  explicit UsingInstructionSet(const std::string& name) { useInstructionSet(name); }
  UsingInstructionSet(const UsingInstructionSet&) = delete;
  UsingInstructionSet& operator=(const UsingInstructionSet&) = delete;
  ~UsingInstructionSet() { tadpole_use_instruction_set(previous_); }

 private:
  const char* previous_ = instructionSet();
};

}  // namespace tadpole::test
