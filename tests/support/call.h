// One call of the C interface as a value: the op, the operands and the outputs as they are beforehand.
#pragma once

#include <tadpole.h>

#include <iosfwd>
#include <optional>

#include "support/tensor.h"

namespace tadpole::test {

struct Op {
  int32_t family = 0;
  int32_t number = 0;

  std::string name() const;
  bool isPair() const { return family == TADPOLE_REDUCE3 || isAllPairs(); }
  bool isAllPairs() const { return family == TADPOLE_REDUCE3_ALL_PAIRS; }
  Op overAllPairs() const { return {TADPOLE_REDUCE3_ALL_PAIRS, number}; }
};
std::ostream& operator<<(std::ostream& out, const Op& op);

/// Every row of the library's op table, pair ops once.
std::vector<Op> allOps();
Op opNamed(const std::string& name);

struct Call {
  Op op{};
  Tensor x{};
  std::optional<Tensor> y{};
  std::optional<Tensor> params{};
  Longs dims{};
  Tensor z{};
  std::optional<Tensor> companion{};
  bool skipNan = false;
  bool xIsOneTad = false;  ///< The dimensions apply to y.
  std::string origin{};    ///< How the data was made, for a failure's message.

  /// The operand that the dimensions apply to, taken apart by them.
  Split tads() const;
  Longs outputExtents() const;
};

/// Where each operand's buffer starts, in the memory of the back end that runs the call.
struct Buffers {
  std::byte* x = nullptr;
  std::byte* y = nullptr;
  std::byte* z = nullptr;
  std::byte* companion = nullptr;
};

constexpr tadpole_context kOnHost{-1, 0, nullptr, 0};
constexpr tadpole_context kOnGpu{0, 0, nullptr, 0};

/// Returns the status. The NaN policy is the call's.
int32_t invoke(tadpole_context context, const Call& call, const Buffers& buffers);

/// tadpole_explain's line, or its error.
std::string explain(tadpole_context context, const Call& call, const Buffers& buffers);

std::string toText(const Call& call);

}  // namespace tadpole::test
