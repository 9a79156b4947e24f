// What a GPU test does on a machine without one.
#pragma once

namespace tadpole::test {

/// For a fixture's SetUp. Without a GPU it skips the test, or fails it if TADPOLE_REQUIRE_GPU is 1.
void needGpu();

}  // namespace tadpole::test
