// The operands of fuzzed calls, and what must hold after each call. Any word of a descriptor may be wrong, but it never
// lies about memory, which no library could check: a view gets just the bytes that it spans, or else null data.
#pragma once

#include <tadpole.h>

#include <functional>
#include <list>
#include <map>
#include <memory>

#include "fuzz/choices.h"
#include "support/tensor.h"

namespace tadpole::test {

/// For each entry point, how often it gave each status.
using Tally = std::map<std::string, std::map<int32_t, int64_t>>;

/// Calls with no more elements than this, or pairs of them, are quick.
inline constexpr int64_t kMostElements = 1 << 18;

struct Buffer {
  std::span<std::byte> bytes;
  std::vector<std::byte> expected;  ///< Its contents, but for what a call may write.
  std::unique_ptr<std::byte[]> owned;
};

struct Argument {
  Longs shapeInfo;
  tadpole_tensor tensor{};
  bool isAbsent = false;
  Buffer* buffer = nullptr;
  View view;  ///< Its strides and offset count bytes of the buffer.
  int elementBytes = 0;
  double bulk = 1;  ///< The product of the extents that are not 0.

  const tadpole_tensor* get() const { return isAbsent ? nullptr : &tensor; }
};

class Scene {
 public:
  Scene(std::span<const uint8_t> bytes, Tally& tally) : choices(bytes), tally_(tally) {}

  /// In any layout, with arbitrary elements unless `values` gives them.
  const Argument& input(const Type& type, const Longs& extents, const Values& values = {});
  const Argument& output(const Type& type, const Longs& extents);
  /// Memory for a view, whose descriptor is left as it is.
  const Argument& exactly(const Type& type, const View& view);

  /// Makes a call, sometimes with too little memory. Throws std::logic_error if it
  /// failed without a cause, or wrote anything but the outputs' own elements, or was refused and wrote at all.
  void check(const std::string& entry, std::initializer_list<const Argument*> outputs,
             const std::function<int32_t()>& call);

  Choices choices;

 private:
  View layOut(const Longs& extents, bool mayOverlap);
  void corrupt(Longs& shapeInfo);
  Argument& place(Longs shapeInfo, bool mayShare);
  Buffer& newBuffer(size_t size);
  void fill(const Argument& argument, const Values& values);
  const Argument& mishandle(Argument& argument);

  Tally& tally_;
  std::list<Buffer> buffers_;
  std::list<Argument> arguments_;
};

}  // namespace tadpole::test
