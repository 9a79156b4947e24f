// Where and how a call runs.
#pragma once

#include <system/common.h>

#include <string_view>
#include <vector>

namespace tadpole {

inline constexpr int kHost = -1;

struct Context {
  int device = kHost;      ///< kHost, or a CUDA device number.
  int threads = 0;         ///< The most host threads to use; 0 lets the library decide. Never changes a result.
  void* stream = nullptr;  ///< A cudaStream_t.
  bool skipNan = false;    ///< Extremum and index ops pass over NaN.
};

/// The instruction sets that this build has and this processor runs, best first: of "avx512", "avx2", "baseline".
SD_LIB_EXPORT std::vector<const char*> instructionSets();

/// The one that host calls use: the best, unless TADPOLE_ISA in the environment or `useInstructionSet` names another.
SD_LIB_EXPORT const char* instructionSet();

/// For tests and benchmarks; applies to the whole process. Throws std::invalid_argument unless it is available.
SD_LIB_EXPORT void useInstructionSet(std::string_view name);

}  // namespace tadpole
