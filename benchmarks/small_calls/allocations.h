// Counts heap allocations.
#pragma once

#include <cstdint>

/// How many the process has made, in any library and on any thread.
int64_t allocationCount();
