// Kernels as a user would write them around IndexReduce's device members. All pointers are the device's.
#pragma once

#include <loops/indexreduce.h>

namespace tadpole::test {

struct TransformArguments {
  int opNum;
  const void* x;
  const LongType* xShapeInfo;
  void* extraParams;
  void* z;
  const LongType* zShapeInfo;
  LongType* dims;
  LongType dimCount;
  void* reductionBuffer;
  const LongType* tadShapeInfo;
  const LongType* tadOffsets;
};

/// For an int64 z. X is float, int8_t, float16 or uint64_t.
template <class X>
void launchTransform(int blocks, int threads, const TransformArguments& arguments);

/// Replaces partials[0] with the winner, by IndexMax or, given extraParams, by LastIndex.
void launchAggregate(int threads, functions::indexreduce::IndexValue<float>* partials, int count, float* extraParams);

}  // namespace tadpole::test
