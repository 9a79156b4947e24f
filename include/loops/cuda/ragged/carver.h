// Lays arrays out in scratch memory. The same code, run on null memory, finds how much it needs.
#pragma once

#include <system/common.h>

#include <cstddef>
#include <cstdint>

namespace tadpole::gpu {

class Carver {
 public:
  explicit Carver(void* memory) : memory_(static_cast<char*>(memory)) {}

  bool isMeasuring() const { return memory_ == nullptr; }
  /// Enough at any alignment.
  size_t bytes() const { return used_ + kAlignment; }

  template <class T>
  T* take(LongType count) {
    const size_t start = used_ + (0 - reinterpret_cast<uintptr_t>(memory_)) % kAlignment;
    used_ += roundUp(count * static_cast<LongType>(sizeof(T)), kAlignment);
    return isMeasuring() ? nullptr : reinterpret_cast<T*>(memory_ + start);
  }

 private:
  static constexpr size_t kAlignment = 256;

  char* memory_;
  size_t used_ = 0;
};

}  // namespace tadpole::gpu
