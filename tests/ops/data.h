// The kinds of data that the op suite reduces.
#pragma once

#include "support/random.h"
#include "support/tensor.h"

namespace tadpole::test {

enum class Data : uint8_t {
  Random,
  Tied,  ///< A few small values, both zeros among them.
  Ascending,
  Descending,
  Constant,
  Needles,    ///< A constant, and about one other value in each TAD.
  Special,    ///< Random, and about one NaN, infinity or integer limit in each TAD.
  MostlyNan,  ///< Or mostly one infinity, or one integer limit.
  Factors,    ///< Odd integers, or floats near 1 and -1: a long product of them still depends on every one.
  Offset,     ///< Small differences on top of a large common value.
  Huge,       ///< Squares and totals overflow the type.
  Tiny,       ///< Squares underflow; some are subnormal.
  AnyScale,   ///< Every exponent of the type.
  Limits,     ///< The type's extremes, and the values round zero.
};

inline constexpr Data kOrdinaryData[] = {Data::Random,   Data::Tied,    Data::Ascending, Data::Descending,
                                         Data::Constant, Data::Needles, Data::Special,   Data::MostlyNan,
                                         Data::Factors,  Data::Offset};
inline constexpr Data kExtremeData[] = {Data::Huge, Data::Tiny, Data::AnyScale, Data::Limits};

const char* toText(Data data);

/// Fills the view with data, and the rest of the buffer with values that would spoil a result.
void generate(Tensor& tensor, Data data, int64_t tadLength, bool nonNegative, Random& random);

}  // namespace tadpole::test
