// libnd4j's SummaryStatsReduce: variance and standard deviation.
#pragma once

#include <legacy/call.h>
#include <loops/legacy_ops.h>
#include <ops/ops.h>
#include <system/op_boilerplate.h>

namespace functions::summarystats {

/// X is x's type and Z a float type. Neither op reads extraParams.
template <typename X, typename Z>
class SummaryStatsReduce {
 public:
  static Z execScalar(int opNum, bool biasCorrected, const void* x, const sd::LongType* xShapeInfo, void* extraParams) {
    RETURNING_DISPATCH_BY_OPNUM_TT(execScalar, PARAMS(biasCorrected, x, xShapeInfo, extraParams), SUMMARY_STATS_OPS);
  }

  template <typename OpType>
  static Z execScalar(bool biasCorrected, const void* x, const sd::LongType* xShapeInfo, void* /*extraParams*/) {
    return tadpole::legacy::returnFromHost<X, Z>(
        {.op = OpType::define(), .x = {x, xShapeInfo}, .biasCorrected = biasCorrected});
  }

  static void execScalar(int opNum, bool biasCorrected, const void* x, const sd::LongType* xShapeInfo,
                         void* extraParams, void* z, const sd::LongType* zShapeInfo) {
    exec(opNum, biasCorrected, x, xShapeInfo, extraParams, z, zShapeInfo, nullptr, 0);
  }

  template <typename OpType>
  static void execScalar(bool biasCorrected, const void* x, const sd::LongType* xShapeInfo, void* extraParams, void* z,
                         const sd::LongType* zShapeInfo) {
    exec<OpType>(biasCorrected, x, xShapeInfo, extraParams, z, zShapeInfo, nullptr, 0);
  }

  static void exec(int opNum, bool biasCorrected, const void* x, const sd::LongType* xShapeInfo, void* extraParams,
                   void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension, sd::LongType dimensionLength) {
    DISPATCH_BY_OPNUM_TT(exec,
                         PARAMS(biasCorrected, x, xShapeInfo, extraParams, z, zShapeInfo, dimension, dimensionLength),
                         SUMMARY_STATS_OPS);
  }

  template <typename OpType>
  static void exec(bool biasCorrected, const void* x, const sd::LongType* xShapeInfo, void* /*extraParams*/, void* z,
                   const sd::LongType* zShapeInfo, sd::LongType* dimension, sd::LongType dimensionLength) {
    tadpole::legacy::runOnHost(kTypes, {.op = OpType::define(),
                                        .x = {x, xShapeInfo},
                                        .z = {z, zShapeInfo},
                                        .dims = {dimension, dimensionLength},
                                        .biasCorrected = biasCorrected});
  }

  static void execSummaryStatsReduceScalar(dim3& launchDims, cudaStream_t* stream, int opNum, const void* x,
                                           const sd::LongType* dXShapeInfo, const sd::LongType* hXShapeInfo,
                                           void* extraParams, void* z, const sd::LongType* dZShapeInfo,
                                           const sd::LongType* hZShapeInfo, const sd::LongType* /*tadShapeInfo*/,
                                           const sd::LongType* /*tadOffsets*/, bool biasCorrected,
                                           void* reductionBuffer) {
    execSummaryStatsReduce(launchDims, stream, opNum, x, dXShapeInfo, hXShapeInfo, extraParams, z, dZShapeInfo,
                           hZShapeInfo, nullptr, nullptr, biasCorrected, reductionBuffer);
  }

  static void execSummaryStatsReduce(dim3& launchDims, cudaStream_t* stream, int opNum, const void* x,
                                     const sd::LongType* dXShapeInfo, const sd::LongType* hXShapeInfo,
                                     void* extraParams, void* z, const sd::LongType* dZShapeInfo,
                                     const sd::LongType* hZShapeInfo, const sd::LongType* tadShapeInfo,
                                     const sd::LongType* tadOffsets, bool biasCorrected, void* reductionBuffer) {
    execSummaryStatsReduce(launchDims, stream, opNum, x, dXShapeInfo, hXShapeInfo, extraParams, z, dZShapeInfo,
                           hZShapeInfo, nullptr, 0, tadShapeInfo, tadOffsets, biasCorrected, reductionBuffer);
  }

  static void execSummaryStatsReduce(dim3& /*launchDims*/, cudaStream_t* stream, int opNum, const void* x,
                                     const sd::LongType* dXShapeInfo, const sd::LongType* hXShapeInfo,
                                     void* /*extraParams*/, void* z, const sd::LongType* dZShapeInfo,
                                     const sd::LongType* hZShapeInfo, sd::LongType* dimension,
                                     sd::LongType dimensionLength, const sd::LongType* tadShapeInfo,
                                     const sd::LongType* tadOffsets, bool biasCorrected, void* /*reductionBuffer*/) {
    tadpole::legacy::runOnDevice(kTypes, stream,
                                 {.op = define(opNum),
                                  .x = {x, tadpole::legacy::preferHost(hXShapeInfo, dXShapeInfo)},
                                  .z = {z, tadpole::legacy::preferHost(hZShapeInfo, dZShapeInfo)},
                                  .dims = {dimension, dimensionLength},
                                  .xTads = {tadShapeInfo, tadOffsets},
                                  .biasCorrected = biasCorrected});
  }

 private:
  static constexpr auto kTypes = tadpole::legacy::kTypes<X, Z>;

  static tadpole::OpDefinition define(int opNum) {
    RETURNING_DISPATCH_BY_OPNUM_TT(tadpole::legacy::definitionOf, PARAMS(), SUMMARY_STATS_OPS);
  }
};

}  // namespace functions::summarystats
