// No host kernel touches a byte before an operand's first or after its last: inaccessible pages lie there.
#include <algorithm>
#include <csignal>

#include "ops/op_suite.h"
#include "oracle/oracle.h"
#include "support/pages.h"

namespace tadpole::test {
namespace {

/// Says which call crashed.
class CrashNote {
 public:
  CrashNote() : previous_(std::signal(SIGSEGV, print)) {}
  CrashNote(const CrashNote&) = delete;
  CrashNote& operator=(const CrashNote&) = delete;
  ~CrashNote() { std::signal(SIGSEGV, previous_); }

  static inline std::string text;

 private:
  static void print(int number) {
    std::signal(number, SIG_DFL);  // the fault recurs on return, and ends the program
    std::ignore = write(STDERR_FILENO, text.data(), text.size());
  }

  void (*previous_)(int);
};

std::byte* place(const GuardedPages& pages, const Tensor& tensor, bool atEnd) {
  const std::span<std::byte> room = pages.bytes();
  std::byte* first = atEnd ? room.last(tensor.bytes.size()).data() : room.data();
  std::ranges::copy(tensor.bytes, first);
  return first;
}

std::string faultBesideGuardPages(const Call& call, const Verdict& verdict, bool atEnd) {
  constexpr size_t kRoom = 1 << 24;
  static const GuardedPages x(kRoom), y(kRoom), z(kRoom);
  const Buffers buffers{place(x, call.x, atEnd), call.y ? place(y, *call.y, atEnd) : nullptr, place(z, call.z, atEnd)};
  Outcome outcome = start(kOnHost, call, buffers);
  std::copy_n(buffers.z, outcome.z.bytes.size(), outcome.z.bytes.data());
  return verdict.faultIn(outcome);
}

void addTightCases(Cases& c) {
  const auto add = [&](Recipe recipe) {
    recipe.margins = false;
    recipe.companion = false;
    c.add(recipe);
  };
  for (const int64_t most : {3, 9, 33, 70, 200, 1100}) {
    const int64_t size = c.random.between(most / 3, most);
    const int64_t other = c.random.between(2, std::min<int64_t>(70, 3000 / most));
    add({{size}, {}, c.random.pick({Layout::RowMajor, Layout::RowMajor, Layout::Reversed, Layout::Stepped})});
    for (const int64_t dim : {0, 1}) {
      add({{other, size}, {dim}});
      add({{size, other}, {dim}, c.random.oneIn(2) ? Layout::RowMajor : c.random.pick(kLayouts)});
    }
    if (c.op.isPair()) add({.extents = {other, size}, .dims = {1}, .allPairsWith = Longs{3, size}});
  }
}

class HostOp : public testing::TestWithParam<Op> {};
INSTANTIATE_TEST_SUITE_P(, HostOp, testing::ValuesIn(allOps()), testing::PrintToStringParamName());

TEST_P(HostOp, StaysInsideItsOperands) {
  const CrashNote note;
  for (const Type& type : kTypes) {
    Cases cases(GetParam(), type, seedFor(GetParam(), type));
    addTightCases(cases);
    for (const Call& call : cases.calls) {
      const Verdict verdict(call);
      for (const char* name : instructionSets()) {
        const UsingInstructionSet forced(name);
        CrashNote::text = std::string("with ") + name + ": " + toText(call) + "\n";
        ASSERT_EQ(faultBesideGuardPages(call, verdict, false), "") << CrashNote::text;
        ASSERT_EQ(faultBesideGuardPages(call, verdict, true), "") << CrashNote::text;
      }
    }
  }
}

}  // namespace
}  // namespace tadpole::test
