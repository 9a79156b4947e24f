// Asks for cache lines before they are needed.
#pragma once

#include <system/common.h>

#include <cstddef>
#include <cstdint>

namespace tadpole::cpu {

inline constexpr ptrdiff_t kLineBytes = 64;

/// The address is formed as an integer because it may lie outside the operand, where a prefetch does nothing.
SD_INLINE void prefetch(const void* from, ptrdiff_t ahead) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(from) + ahead));
}

SD_INLINE void prefetchLines(const void* from, ptrdiff_t ahead, ptrdiff_t bytes) {
  for (ptrdiff_t line = 0; line < bytes; line += kLineBytes) prefetch(from, ahead + line);
}

}  // namespace tadpole::cpu
