// A short list of axes, extents or strides, written in whichever way a caller has it at hand.
#pragma once

#include <system/common.h>

#include <concepts>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <vector>

namespace sd {

template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// Takes `1`, `{}`, `{0}`, `{0, n}`, a container of integers, or libnd4j's pointer to a vector. Never allocates.
/// As the one parameter type for all of these, it keeps `{0}` from turning into a null pointer or a size.
class LongList {
 public:
  /// Lets braces mix integer types without a narrowing error.
  struct Entry {
    template <Integer T>
    Entry(T integer) : value(static_cast<LongType>(integer)) {}
    LongType value;
  };

  LongList() {}  // NOLINT(modernize-use-equals-default): with `= default`, `{}` would zero all of the storage.

  LongList(std::initializer_list<Entry> entries) {
    for (const Entry entry : entries) push(entry.value);
  }

  template <Integer T>
  LongList(T value) {
    push(static_cast<LongType>(value));
  }

  template <class Container>
  requires Integer<typename Container::value_type> LongList(const Container& values) {
    for (const auto value : values) push(static_cast<LongType>(value));
  }

  template <Integer T>
  LongList(const std::vector<T>* values) {
    if (values == nullptr) return;
    for (const T value : *values) push(static_cast<LongType>(value));
  }

  void push(LongType value) {
    if (size_ == kCapacity) throw std::invalid_argument("a list of axes, extents or strides has more than 64 entries");
    values_[size_++] = value;
  }

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const LongType* begin() const { return values_; }
  const LongType* end() const { return values_ + size_; }
  LongType operator[](size_t position) const { return values_[position]; }
  LongType& operator[](size_t position) { return values_[position]; }

 private:
  // A dimension list may name each axis both from the start and from the end.
  static constexpr size_t kCapacity = size_t{2} * SD_MAX_RANK;

  size_t size_ = 0;
  LongType values_[kCapacity];
};

/// Negatives count from the end. For a reduction, none means the whole array.
using Axes = LongList;
using Shape = LongList;
/// In elements.
using Strides = LongList;

}  // namespace sd
