// libnd4j's IndexReduce: the row-major position, inside each TAD, of an extreme or of a match.
#pragma once

#include <legacy/call.h>
#include <loops/legacy_ops.h>
#include <ops/ops.h>
#include <system/op_boilerplate.h>

namespace functions::indexreduce {

template <typename T>
struct IndexValue {
  T value;
  sd::LongType index;
};

/// X is x's type, and that of extraParams: [compare, eps, mode] for FirstIndex and LastIndex. Z is int32 or int64.
template <typename X, typename Z>
class IndexReduce {
 public:
  static sd::LongType execScalar(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams) {
    RETURNING_DISPATCH_BY_OPNUM_TT(execScalar, PARAMS(x, xShapeInfo, extraParams), INDEX_REDUCE_OPS);
  }

  template <typename OpType>
  static sd::LongType execScalar(const void* x, const sd::LongType* xShapeInfo, void* extraParams) {
    return tadpole::legacy::returnFromHost<X, sd::LongType>({OpType::define(), {x, xShapeInfo}, extraParams});
  }

  static void exec(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams, void* z,
                   const sd::LongType* zShapeInfo, sd::LongType* dimension, sd::LongType dimensionLength,
                   const sd::LongType* tadShapeInfo, const sd::LongType* tadOffsets) {
    DISPATCH_BY_OPNUM_TT(
        exec, PARAMS(x, xShapeInfo, extraParams, z, zShapeInfo, dimension, dimensionLength, tadShapeInfo, tadOffsets),
        INDEX_REDUCE_OPS);
  }

  template <typename OpType>
  static void exec(const void* x, const sd::LongType* xShapeInfo, void* extraParams, void* z,
                   const sd::LongType* zShapeInfo, sd::LongType* dimension, sd::LongType dimensionLength,
                   const sd::LongType* tadShapeInfo, const sd::LongType* tadOffsets) {
    tadpole::legacy::runOnHost(kTypes, {.op = OpType::define(),
                                        .x = {x, xShapeInfo},
                                        .extraParams = extraParams,
                                        .z = {z, zShapeInfo},
                                        .dims = {dimension, dimensionLength},
                                        .xTads = {tadShapeInfo, tadOffsets}});
  }

  static void executeIndexReduceScalar(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, int opNum, const void* x,
                                       const sd::LongType* xShapeInfo, sd::LongType /*xRank*/, void* extraParams,
                                       void* z, const sd::LongType* zShapeInfo, sd::LongType /*zRank*/,
                                       sd::LongType* /*dimension*/, sd::LongType /*dimensionLength*/,
                                       int /*postProcessOrNot*/, sd::LongType* /*allocationBuffer*/,
                                       void* /*reductionBuffer*/, const sd::LongType* /*tadOnlyShapeInfo*/,
                                       const sd::LongType* /*tadOffsets*/) {
    tadpole::legacy::runOnDevice(
        kTypes, stream, {.op = define(opNum), .x = {x, xShapeInfo}, .extraParams = extraParams, .z = {z, zShapeInfo}});
  }

  static void executeIndexReduce(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, int opNum, const void* x,
                                 const sd::LongType* xShapeInfo, sd::LongType /*xRank*/, void* extraParams, void* z,
                                 const sd::LongType* zShapeInfo, sd::LongType /*zRank*/, sd::LongType* dimension,
                                 sd::LongType dimensionLength, int /*postProcessOrNot*/,
                                 sd::LongType* /*allocationBuffer*/, void* /*reductionBuffer*/,
                                 const sd::LongType* tadOnlyShapeInfo, const sd::LongType* tadOffsets) {
    tadpole::legacy::runOnDevice(kTypes, stream,
                                 {.op = define(opNum),
                                  .x = {x, xShapeInfo},
                                  .extraParams = extraParams,
                                  .z = {z, zShapeInfo},
                                  .dims = {dimension, dimensionLength},
                                  .xTads = {tadOnlyShapeInfo, tadOffsets}});
  }

#ifdef __CUDACC__
  static SD_DEVICE void transform(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams,
                                  void* result, const sd::LongType* resultShapeInfo, sd::LongType* dimension,
                                  sd::LongType dimensionLength, int postProcessOrNot, sd::LongType* allocationBuffer,
                                  void* reductionBuffer, const sd::LongType* tadOnlyShapeInfo,
                                  const sd::LongType* tadOffsets);

  template <typename OpType>
  static SD_DEVICE void transform(const void* x, const sd::LongType* xShapeInfo, void* extraParams, void* result,
                                  const sd::LongType* resultShapeInfo, sd::LongType* dimension,
                                  sd::LongType dimensionLength, int postProcessOrNot, sd::LongType* allocationBuffer,
                                  void* reductionBuffer, const sd::LongType* tadOnlyShapeInfo,
                                  const sd::LongType* tadOffsets);

  template <typename OpType>
  static SD_DEVICE void aggregatePartials(IndexValue<X>* partials, sd::LongType tid, sd::LongType numElements,
                                          void* extraParams);
#endif

 private:
  static constexpr auto kTypes = tadpole::legacy::kTypes<X, Z>;

  static tadpole::OpDefinition define(int opNum) {
    RETURNING_DISPATCH_BY_OPNUM_TT(tadpole::legacy::definitionOf, PARAMS(), INDEX_REDUCE_OPS);
  }
};

}  // namespace functions::indexreduce

#ifdef __CUDACC__
#include <loops/cuda/indexreduce.cuh>
#endif
