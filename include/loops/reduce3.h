// libnd4j's Reduce3: dots, distances and similarities between the TADs of two arrays.
#pragma once

#include <legacy/call.h>
#include <loops/legacy_ops.h>
#include <ops/ops.h>
#include <system/op_boilerplate.h>

namespace functions::reduce3 {

/// X is the type of x and y. Z is z's, and that of extraParams, of which EqualsWithEps reads slot 2.
/// The host members write only outputs `start` to `stop`; for `execAll` those are rows, one for each TAD of x.
template <typename X, typename Z>
class Reduce3 {
 public:
  static void execScalar(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams, const void* y,
                         const sd::LongType* yShapeInfo, void* z, const sd::LongType* zShapeInfo) {
    DISPATCH_BY_OPNUM_TT(execScalar, PARAMS(x, xShapeInfo, extraParams, y, yShapeInfo, z, zShapeInfo), REDUCE3_OPS);
  }

  template <typename OpType>
  static void execScalar(const void* x, const sd::LongType* xShapeInfo, void* extraParams, const void* y,
                         const sd::LongType* yShapeInfo, void* z, const sd::LongType* zShapeInfo) {
    tadpole::legacy::runOnHost(kTypes,
                               {OpType::define(), {x, xShapeInfo}, extraParams, {y, yShapeInfo}, {z, zShapeInfo}});
  }

  static void exec(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams, const void* y,
                   const sd::LongType* yShapeInfo, void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension,
                   sd::LongType dimensionLength, sd::LongType start, sd::LongType stop) {
    exec(opNum, x, xShapeInfo, extraParams, y, yShapeInfo, z, zShapeInfo, dimension, dimensionLength, nullptr, nullptr,
         start, stop);
  }

  template <typename OpType>
  static void exec(const void* x, const sd::LongType* xShapeInfo, void* extraParams, const void* y,
                   const sd::LongType* yShapeInfo, void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension,
                   sd::LongType dimensionLength, sd::LongType start, sd::LongType stop) {
    exec<OpType>(x, xShapeInfo, extraParams, y, yShapeInfo, z, zShapeInfo, dimension, dimensionLength, nullptr, nullptr,
                 start, stop);
  }

  static void exec(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams, const void* y,
                   const sd::LongType* yShapeInfo, void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension,
                   sd::LongType dimensionLength, const sd::LongType* tadShapeInfo, const sd::LongType* tadOffsets,
                   sd::LongType start, sd::LongType stop) {
    DISPATCH_BY_OPNUM_TT(exec,
                         PARAMS(x, xShapeInfo, extraParams, y, yShapeInfo, z, zShapeInfo, dimension, dimensionLength,
                                tadShapeInfo, tadOffsets, start, stop),
                         REDUCE3_OPS);
  }

  template <typename OpType>
  static void exec(const void* x, const sd::LongType* xShapeInfo, void* extraParams, const void* y,
                   const sd::LongType* yShapeInfo, void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension,
                   sd::LongType dimensionLength, const sd::LongType* tadShapeInfo, const sd::LongType* tadOffsets,
                   sd::LongType start, sd::LongType stop) {
    Call call{OpType::define(), {x, xShapeInfo}, extraParams, {y, yShapeInfo}, {z, zShapeInfo}};
    call.range = {start, stop};
    tadpole::legacy::runOnHost(kTypes, along(call, {dimension, dimensionLength}, {tadShapeInfo, tadOffsets}, {}));
  }

  static void execAll(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams, const void* y,
                      const sd::LongType* yShapeInfo, void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension,
                      sd::LongType dimensionLength, const sd::LongType* xTadShapeInfo, const sd::LongType* xOffsets,
                      const sd::LongType* yTadShapeInfo, const sd::LongType* yOffsets, sd::LongType start,
                      sd::LongType stop) {
    DISPATCH_BY_OPNUM_TT(execAll,
                         PARAMS(x, xShapeInfo, extraParams, y, yShapeInfo, z, zShapeInfo, dimension, dimensionLength,
                                xTadShapeInfo, xOffsets, yTadShapeInfo, yOffsets, start, stop),
                         REDUCE3_OPS);
  }

  template <typename OpType>
  static void execAll(const void* x, const sd::LongType* xShapeInfo, void* extraParams, const void* y,
                      const sd::LongType* yShapeInfo, void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension,
                      sd::LongType dimensionLength, const sd::LongType* xTadShapeInfo, const sd::LongType* xOffsets,
                      const sd::LongType* yTadShapeInfo, const sd::LongType* yOffsets, sd::LongType start,
                      sd::LongType stop) {
    Call call{OpType::define(), {x, xShapeInfo}, extraParams, {y, yShapeInfo}, {z, zShapeInfo}};
    call.range = {start, stop};
    call.allPairs = true;
    tadpole::legacy::runOnHost(
        kTypes, along(call, {dimension, dimensionLength}, {xTadShapeInfo, xOffsets}, {yTadShapeInfo, yOffsets}));
  }

  static void execScalar(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, int opNum, const void* x,
                         const sd::LongType* xShapeInfo, const void* y, const sd::LongType* yShapeInfo,
                         void* extraParams, void* z, const sd::LongType* zShapeInfo, sd::LongType* /*allocationBuffer*/,
                         void* /*reductionBuffer*/, const sd::LongType* /*tadOnlyShapeInfo*/) {
    tadpole::legacy::runOnDevice(kTypes, stream,
                                 {define(opNum), {x, xShapeInfo}, extraParams, {y, yShapeInfo}, {z, zShapeInfo}});
  }

  static void exec(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, int opNum, const void* x,
                   const sd::LongType* xShapeInfo, const void* y, const sd::LongType* yShapeInfo, void* extraParams,
                   void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension, sd::LongType dimensionLength,
                   int /*postProcessOrNot*/, sd::LongType* /*allocationBuffer*/, const sd::LongType* xTadShapeInfo,
                   const sd::LongType* xOffsets, const sd::LongType* yTadShapeInfo, const sd::LongType* yOffsets) {
    const Call call{define(opNum), {x, xShapeInfo}, extraParams, {y, yShapeInfo}, {z, zShapeInfo}};
    tadpole::legacy::runOnDevice(
        kTypes, stream,
        along(call, {dimension, dimensionLength}, {xTadShapeInfo, xOffsets}, {yTadShapeInfo, yOffsets}));
  }

  static void execAll(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, int opNum, const void* x,
                      const sd::LongType* xShapeInfo, const void* y, const sd::LongType* yShapeInfo, void* extraParams,
                      void* z, const sd::LongType* zShapeInfo, sd::LongType* dimension, sd::LongType dimensionLength,
                      int /*postProcessOrNot*/, sd::LongType* /*allocationBuffer*/, const sd::LongType* xTadShapeInfo,
                      const sd::LongType* xOffsets, const sd::LongType* yTadShapeInfo, const sd::LongType* yOffsets) {
    Call call{define(opNum), {x, xShapeInfo}, extraParams, {y, yShapeInfo}, {z, zShapeInfo}};
    call.allPairs = true;
    tadpole::legacy::runOnDevice(
        kTypes, stream,
        along(call, {dimension, dimensionLength}, {xTadShapeInfo, xOffsets}, {yTadShapeInfo, yOffsets}));
  }

 private:
  using Call = tadpole::legacy::Call;
  static constexpr auto kTypes = tadpole::legacy::kTypes<X, Z>;

  static tadpole::OpDefinition define(int opNum) {
    RETURNING_DISPATCH_BY_OPNUM_TT(tadpole::legacy::definitionOf, PARAMS(), REDUCE3_OPS);
  }

  static Call along(Call call, tadpole::legacy::Dimensions dims, tadpole::legacy::Tads xTads,
                    tadpole::legacy::Tads yTads) {
    call.dims = dims;
    call.xTads = xTads;
    call.yTads = yTads;
    return call;
  }
};

}  // namespace functions::reduce3
