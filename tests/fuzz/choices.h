// Reads a fuzzer's bytes as decisions. A zero byte is always the tamest one, and zeros follow the last byte.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>

namespace tadpole::test {

class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : rest_(bytes) {}

  uint8_t byte() {
    if (rest_.empty()) return 0;
    const uint8_t first = rest_.front();
    rest_ = rest_.subspan(1);
    return first;
  }

  /// For a count of 1 to 256.
  int below(int64_t count) { return static_cast<int>(byte() % count); }
  bool oneIn(int count) { return below(count) == count - 1; }
  /// Whether to do something wrong: so seldom that many calls have no fault, or just one.
  bool errs() { return oneIn(64); }

  template <class Range>
  auto pick(const Range& choices) {
    return *(std::begin(choices) + below(std::ssize(choices)));
  }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return pick<std::initializer_list<T>>(choices);
  }

  /// A small number, one beside a power of two or its negative, or any bits at all.
  int64_t wild() {
    const int kind = below(4);
    if (kind == 0) return below(44) - 4;
    uint64_t bits = 0;
    if (kind == 3) {
      for (int i = 0; i < 8; ++i) bits = bits << 8 | byte();
    } else {
      bits = uint64_t{1} << below(64);
      bits += below(3) - 1;
    }
    return static_cast<int64_t>(kind == 2 ? 0 - bits : bits);
  }

  template <class T>
  T mostly(T right) {
    return errs() ? static_cast<T>(wild()) : right;
  }
  template <class T>
  T* mostly(T* right) {
    return errs() ? nullptr : right;
  }

 private:
  std::span<const uint8_t> rest_;
};

}  // namespace tadpole::test
