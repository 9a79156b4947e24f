// The parameters of an op, as NDArray's libnd4j calls take them.
#pragma once

#include <ops/definition.h>

#include <initializer_list>
#include <span>
#include <vector>

namespace sd {

/// [compare, eps, mode] for FirstIndex and LastIndex, and [0, 0, eps] for EqualsWithEps. Integers stay exact.
class ExtraArguments {
 public:
  ExtraArguments(std::initializer_list<tadpole::Number> values) : values_(values) {}

  template <class T>
  explicit ExtraArguments(const std::vector<T>& values) : values_(values.begin(), values.end()) {}

  std::span<const tadpole::Number> values() const { return values_; }

 private:
  std::vector<tadpole::Number> values_;
};

}  // namespace sd
