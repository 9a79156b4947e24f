// The two kinds of state that a Partial may have. Both assume that terms and rows have been checked.
#pragma once

#include <engine/partial.h>
#include <loops/cpu/kernels.h>
#include <loops/job.h>

namespace tadpole {

/// A fold's partial for each output, in row-major order, with a word for each field.
class __attribute__((visibility("hidden"))) Partial::Reduction {
 public:
  explicit Reduction(const Partial& partial);

  LongType wordsEach() const { return kernels_->partialFields; }
  void clear(std::span<LongType> state) const;
  void update(std::span<LongType> state, Input block, LongType firstIndex, int threads) const;
  void merge(std::span<LongType> state, std::span<const LongType> other) const;
  void finish(Result z, Result companion) const;

 private:
  /// Checks a request and fills in its job, but reads no pointer.
  void prepareJob(Job& job, Input x, Result z, Result companion) const;
  cpu::Tile tileOf(std::span<const LongType> state, LongType output) const;

  const Partial& partial_;
  std::vector<LongType> outputShapeInfo_;
  folds::Settings settings_;
  const cpu::Kernels* kernels_;
};

/// The best elements so far, in order: the indices of every output, and then the elements, each starting a word.
class __attribute__((visibility("hidden"))) Partial::Ranking {
 public:
  explicit Ranking(const Partial& partial) : partial_(partial), outputs_(partial.outputs()) {}

  /// Fewer than k, while the rows have fewer elements.
  LongType heldBy(LongType rows) const { return std::min(partial_.terms_.k.value_or(0), partial_.lengthOf(rows)); }
  std::vector<LongType> ofBlock(Input block, LongType firstIndex, int threads) const;
  std::vector<LongType> mergedWith(std::span<const LongType> other) const;
  void finish(Result indices, Result values) const;

 private:
  /// Describes `held` words for each output as an array [kept extents..., held] of a type.
  std::vector<LongType> shapeInfoOf(DataType type, LongType held) const;

  const Partial& partial_;
  LongType outputs_;
};

}  // namespace tadpole
