// Converts elements between the 13 types on the host.
#pragma once

#include <array/DataType.h>
#include <ops/definition.h>

#include <span>

namespace tadpole {

/// Reads consecutive elements exactly.
void loadNumbers(DataType type, const void* from, std::span<Number> to);

/// Floats round to nearest; integers drop a fraction; bool is "not zero".
/// Throws std::invalid_argument at the first value that an integer type cannot hold.
void storeNumbers(std::span<const Number> from, DataType type, void* to);

}  // namespace tadpole
