// Runs batches of cases and reports the first few faults.
#include "ops/op_suite.h"

#include "oracle/oracle.h"
#include "support/gpu.h"

namespace tadpole::test {
namespace {

constexpr int kMostReports = 3;

/// Describes the first fault, or gives "".
std::string firstFault(Cases& cases, const std::vector<Verdict>& verdicts, tadpole_context context) {
  context.threads = 1;
  const std::vector<Outcome> first = run(context, cases.calls);
  context.threads = cases.random.pick({0, 2, 3, 7});
  const auto shift = static_cast<int>(cases.random.between(1, 15));
  const std::vector<Outcome> again = run(context, cases.calls, shift);

  for (size_t i = 0; i < first.size(); ++i) {
    std::string fault = verdicts[i].faultIn(first[i]);
    if (fault.empty()) {
      fault = difference(first[i], again[i]);
      if (fault.empty()) continue;
      fault += " with threads = " + std::to_string(context.threads) + " and the buffers moved by " +
               std::to_string(shift) + " elements";
    }
    return fault + "\n  " + toText(cases.calls[i]) + "\n  plan: " + first[i].plan;
  }
  return "";
}

std::string firstFault(Cases& cases, bool gpu) {
  const std::vector<Verdict> verdicts(cases.calls.begin(), cases.calls.end());
  if (gpu) return firstFault(cases, verdicts, kOnGpu);
  for (const char* name : instructionSets()) {
    const UsingInstructionSet forced(name);
    std::string fault = firstFault(cases, verdicts, kOnHost);
    if (!fault.empty()) return fault.append("\n  instruction set: ").append(name);
  }
  return "";
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const OpOnBackend& param) {
  return out << (param.gpu ? "Gpu_" : "Host_") << param.op;
}

std::vector<OpOnBackend> onEachBackend(bool (*filter)(const Op&)) {
  std::vector<OpOnBackend> params;
  for (const bool gpu : {false, true}) {
    for (const Op& op : allOps()) {
      if (filter(op)) params.push_back({op, gpu});
    }
  }
  return params;
}

uint64_t seedFor(const Op& op, const Type& type) {
  const std::string test = testing::UnitTest::GetInstance()->current_test_info()->name();
  uint64_t seed = GTEST_FLAG_GET(random_seed);
  for (const char letter : test.substr(0, test.find('/')) + op.name() + type.name) seed = Random(seed + letter).bits();
  return seed;
}

void OpSuite::SetUp() {
  if (GetParam().gpu) needGpu();
}

void OpSuite::checkEveryType(const std::function<void(Cases&)>& addCases) {
  int reports = 0;
  for (const Type& type : kTypes) {
    Cases cases(GetParam().op, type, seedFor(GetParam().op, type));
    addCases(cases);
    ASSERT_FALSE(cases.calls.empty());
    const std::string fault = firstFault(cases, GetParam().gpu);
    if (fault.empty()) continue;
    ADD_FAILURE() << fault;
    if (++reports == kMostReports) return;
  }
}

}  // namespace tadpole::test
