// Picks the instruction set that host calls use.
#include <execution/context.h>
#include <helpers/refuse.h>
#include <loops/cpu/kernels.h>

#include <atomic>
#include <cstdlib>

namespace tadpole {

namespace cpu {
namespace baseline {
extern const InstructionSet kInstructionSet;
}
namespace avx2 {
extern const InstructionSet kInstructionSet;
}
namespace avx512 {
extern const InstructionSet kInstructionSet;
}
}  // namespace cpu

namespace {

struct Candidate {
  const char* name;
  const cpu::InstructionSet* set;
  bool (*isSupported)();
};

#ifdef __x86_64__
// Every processor with these also has the rest of its x86-64 level.
[[maybe_unused]] bool hasAvx2() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}
[[maybe_unused]] bool hasAvx512() {
  return hasAvx2() && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl");
}
[[maybe_unused]] bool hasBaseline() { return __builtin_cpu_supports("ssse3"); }
#else
bool hasBaseline() { return true; }
#endif

/// Those that were built, best first.
constexpr Candidate kCandidates[] = {
#ifdef TADPOLE_WITH_AVX512
    {"avx512", &cpu::avx512::kInstructionSet, hasAvx512},
#endif
#ifdef TADPOLE_WITH_AVX2
    {"avx2", &cpu::avx2::kInstructionSet, hasAvx2},
#endif
#ifdef TADPOLE_WITH_BASELINE
    {"baseline", &cpu::baseline::kInstructionSet, hasBaseline},
#endif
};

std::atomic<const Candidate*> active{nullptr};

/// The best supported candidate of that name, or of any name if it is empty.
const Candidate& supported(const char* argument, std::string_view name) {
  for (const Candidate& candidate : kCandidates) {
    if ((name.empty() || name == candidate.name) && candidate.isSupported()) return candidate;
  }
  if (name.empty()) {
    throw std::runtime_error(std::string("this processor lacks ") + std::rbegin(kCandidates)->name +
                             ", the least instruction set in this build (on x86-64, baseline is SSSE3)");
  }
  std::string names;
  for (const char* available : instructionSets()) names.append(names.empty() ? "" : ", ").append(available);
  refuse(argument, " is \"", name, "\"; expected one that this processor has: ", names);
}

const Candidate& activeCandidate() {
  const Candidate* candidate = active.load(std::memory_order_relaxed);
  if (candidate != nullptr) return *candidate;
  const char* forced = std::getenv("TADPOLE_ISA");  // NOLINT(concurrency-mt-unsafe)
  active.compare_exchange_strong(candidate, &supported("TADPOLE_ISA", forced != nullptr ? forced : ""));
  return *active;
}

}  // namespace

const cpu::InstructionSet& cpu::activeInstructionSet() { return *activeCandidate().set; }

std::vector<const char*> instructionSets() {
  std::vector<const char*> names;
  for (const Candidate& candidate : kCandidates) {
    if (candidate.isSupported()) names.push_back(candidate.name);
  }
  return names;
}

const char* instructionSet() { return activeCandidate().name; }

void useInstructionSet(std::string_view name) { active = &supported("the instruction set", name); }

}  // namespace tadpole
