// The one way that bad input is refused.
#pragma once

#include <helpers/shape.h>

#include <sstream>
#include <stdexcept>

namespace tadpole {

/// Throws std::invalid_argument with the parts written one after another. Lists print as "[2, 3]", types by name.
template <class... Parts>
[[noreturn, gnu::noinline, gnu::cold]] void refuse(Parts... parts) {
  std::ostringstream message;
  const auto write = [&]<class Part>(const Part& part) {
    if constexpr (std::is_convertible_v<Part, std::span<const LongType>>) {
      message << shape::toString(part);
    } else if constexpr (std::is_same_v<Part, DataType>) {
      message << nameOf(part);
    } else {
      message << part;
    }
  };
  (write(parts), ...);
  throw std::invalid_argument(message.str());
}

}  // namespace tadpole
