// Turns any bytes into calls of the C interface that are right, or wrong in a few places.
#pragma once

#include "fuzz/scene.h"

namespace tadpole::test {

/// Throws std::logic_error if the library breaks its contract.
void fuzzCalls(std::span<const uint8_t> bytes, Tally& tally);

}  // namespace tadpole::test
