// The skip message is also how CTest knows that the GPU tests did not run.
#include "support/gpu.h"

#include <gtest/gtest.h>
#include <tadpole.h>

#include <cstdlib>
#include <string_view>

namespace tadpole::test {

void needGpu() {
  if (tadpole_device_count() > 0) return;
  const char* required = std::getenv("TADPOLE_REQUIRE_GPU");
  if (required != nullptr && std::string_view(required) == "1") FAIL() << "TADPOLE_REQUIRE_GPU=1, but there is no GPU";
  GTEST_SKIP() << "No GPU to test on";
}

}  // namespace tadpole::test
