// libnd4j's untyped extraParams, as the engine's parameters.
#pragma once

#include <api/convert.h>
#include <array/DataType.h>
#include <helpers/view_layout.h>
#include <ops/definition.h>

#include <array>
#include <span>

namespace tadpole::legacy {

/// Where an op's parameters lie in extraParams.
struct Slots {
  static constexpr int kMost = 3;

  DataType type = sd::INHERIT;
  int first = 0;
  int count = 0;

  Slots(const OpDefinition& op, DataType xType, DataType zType) {
    if (op.takes == Takes::Condition) {
      type = xType;
      count = kMost;
    } else if (op.takes == Takes::Power || op.takes == Takes::Epsilon) {
      type = zType;
      first = op.takes == Takes::Epsilon ? 2 : 0;
      count = 1;
    }
  }

  size_t bytes() const { return static_cast<size_t>(first + count) * sizeOf(type); }

  /// A null extraParams gives no parameters.
  std::span<const Number> read(const void* extraParams, std::array<Number, kMost>& storage) const {
    if (extraParams == nullptr || count == 0) return {};
    const std::span<Number> parameters(storage.data(), count);
    loadNumbers(type, advance(extraParams, first, type), parameters);
    return parameters;
  }
};

}  // namespace tadpole::legacy
