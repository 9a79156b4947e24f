// The ways in which libnd4j's callers say which axes to reduce, and which outputs to write.
#pragma once

#include <array/LongList.h>
#include <array/ShapeDescriptor.h>
#include <engine/reduce.h>
#include <legacy/call.h>

namespace tadpole::legacy {

/// x with its axes in the order of a permutation, and which of those are reduced.
struct Permuted {
  sd::ShapeDescriptor x;
  sd::Axes dims;
};
Permuted applyPermutation(const Call& call, std::span<const LongType> permutation);

/// Whether y is the operand that a pair op splits into TADs, and x the single TAD.
bool splitsY(const Call& call);

/// The axes that the call's TAD pack spans.
sd::Axes axesOfTads(const Call& call);

/// Throws std::invalid_argument if the call has a TAD pack that is not that of its operand and `dims`.
void requireMatchingTads(const Call& call, std::span<const LongType> dims);

/// Runs a pair op for some of its outputs. x must be the operand that is split.
void reduceRange(const Context& context, const Request& request, Range range);

}  // namespace tadpole::legacy
