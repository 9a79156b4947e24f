#include <helpers/DebugHelper.h>

#include "user_kernels.h"

namespace tadpole::test {

using functions::indexreduce::IndexReduce;
using functions::indexreduce::IndexValue;

template <class X>
__global__ void transform(TransformArguments a) {
  IndexReduce<X, LongType>::transform(a.opNum, a.x, a.xShapeInfo, a.extraParams, a.z, a.zShapeInfo, a.dims, a.dimCount,
                                      1, nullptr, a.reductionBuffer, a.tadShapeInfo, a.tadOffsets);
}

template <template <class, class> class Op>
__global__ void aggregate(IndexValue<float>* partials, int count, float* extraParams) {
  extern __shared__ IndexValue<float> shared[];
  for (int i = threadIdx.x; i < count; i += blockDim.x) shared[i] = partials[i];
  IndexReduce<float, LongType>::aggregatePartials<Op<float, LongType>>(shared, threadIdx.x, count, extraParams);
  if (threadIdx.x == blockDim.x - 1) partials[0] = shared[0];
}

template <class X>
void launchTransform(int blocks, int threads, const TransformArguments& arguments) {
  transform<X><<<blocks, threads>>>(arguments);
  sd::DebugHelper::check(cudaGetLastError(), "launching a user's kernel");
  sd::DebugHelper::checkErrorCode(nullptr);
}
template void launchTransform<float>(int, int, const TransformArguments&);
template void launchTransform<int8_t>(int, int, const TransformArguments&);
template void launchTransform<float16>(int, int, const TransformArguments&);
template void launchTransform<uint64_t>(int, int, const TransformArguments&);

void launchAggregate(int threads, IndexValue<float>* partials, int count, float* extraParams) {
  const auto kernel = extraParams == nullptr ? aggregate<simdOps::IndexMax> : aggregate<simdOps::LastIndex>;
  kernel<<<1, threads, count * sizeof(*partials)>>>(partials, count, extraParams);
  sd::DebugHelper::check(cudaGetLastError(), "launching a user's kernel");
  sd::DebugHelper::checkErrorCode(nullptr);
}

}  // namespace tadpole::test
