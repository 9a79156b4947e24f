// The members that libnd4j's four Reduce*Function classes have in common. They differ only in their opcodes.
#pragma once

#include <legacy/call.h>
#include <loops/legacy_ops.h>
#include <ops/ops.h>
#include <system/op_boilerplate.h>

namespace sd::memory {
class Workspace;
}

namespace functions::reduce {

/// `Family::define(opNum)` finds an op. `dims` is a permutation of x's axes: the kept ones, then the reduced ones.
template <typename Family, typename X, typename Z>
class ReduceFunction {
 public:
  static Z execScalar(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams) {
    return tadpole::legacy::returnFromHost<X, Z>({Family::define(opNum), {x, xShapeInfo}, extraParams});
  }

  template <typename OpType>
  static Z execScalar(const void* x, const sd::LongType* xShapeInfo, void* extraParams) {
    return tadpole::legacy::returnFromHost<X, Z>({OpType::define(), {x, xShapeInfo}, extraParams});
  }

  template <typename OpType>
  static Z execScalar(const void* x, sd::LongType xElementWiseStride, sd::LongType length, void* extraParams) {
    const auto xShapeInfo = tadpole::legacy::vectorShapeInfo(kTypes.x, length, xElementWiseStride);
    return execScalar<OpType>(x, xShapeInfo.data(), extraParams);
  }

  static void execScalar(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams, void* z,
                         const sd::LongType* zShapeInfo) {
    tadpole::legacy::runOnHost(kTypes, whole(Family::define(opNum), {x, xShapeInfo}, extraParams, {z, zShapeInfo}));
  }

  template <typename OpType>
  static void execScalar(const void* x, const sd::LongType* xShapeInfo, void* extraParams, void* z,
                         const sd::LongType* zShapeInfo) {
    tadpole::legacy::runOnHost(kTypes, whole(OpType::define(), {x, xShapeInfo}, extraParams, {z, zShapeInfo}));
  }

  /// The whole array.
  template <typename OpType>
  static void exec(const void* x, const sd::LongType* xShapeInfo, void* extraParams, void* z,
                   const sd::LongType* zShapeInfo) {
    execScalar<OpType>(x, xShapeInfo, extraParams, z, zShapeInfo);
  }

  static void exec(int opNum, sd::memory::Workspace* /*workspace*/, const void* x, const sd::LongType* xShapeInfo,
                   void* extraParams, void* z, const sd::LongType* zShapeInfo, const sd::LongType* dims) {
    tadpole::legacy::runOnHost(kTypes,
                               along(Family::define(opNum), {x, xShapeInfo}, extraParams, {z, zShapeInfo}, dims));
  }

  template <typename OpType>
  static void exec(sd::memory::Workspace* /*workspace*/, const void* x, const sd::LongType* xShapeInfo,
                   void* extraParams, void* z, const sd::LongType* zShapeInfo, const sd::LongType* dims) {
    tadpole::legacy::runOnHost(kTypes, along(OpType::define(), {x, xShapeInfo}, extraParams, {z, zShapeInfo}, dims));
  }

  static void execReduceScalar(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, int opNum, const void* x,
                               const sd::LongType* dXShapeInfo, const sd::LongType* hXShapeInfo, void* extraParams,
                               void* z, const sd::LongType* dZShapeInfo, const sd::LongType* hZShapeInfo,
                               sd::LongType* /*dimension*/, sd::LongType /*dimensionLength*/, void* /*reductionBuffer*/,
                               const sd::LongType* /*tadOnlyShapeInfo*/) {
    launch(stream, whole(Family::define(opNum), {x, hXShapeInfo}, extraParams, {z, hZShapeInfo}), dXShapeInfo,
           dZShapeInfo);
  }

  template <typename OpType>
  static void intermediateScalar(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, const void* x,
                                 const sd::LongType* dXShapeInfo, const sd::LongType* hXShapeInfo, void* extraParams,
                                 void* z, const sd::LongType* dZShapeInfo, const sd::LongType* hZShapeInfo,
                                 sd::LongType* /*dimension*/, sd::LongType /*dimensionLength*/,
                                 void* /*reductionBuffer*/, const sd::LongType* /*tadOnlyShapeInfo*/) {
    launch(stream, whole(OpType::define(), {x, hXShapeInfo}, extraParams, {z, hZShapeInfo}), dXShapeInfo, dZShapeInfo);
  }

  static void execReduceXD(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, int opNum, const void* x,
                           const sd::LongType* dXShapeInfo, const sd::LongType* hXShapeInfo, void* extraParams,
                           void* /*reductionBuffer*/, void* z, const sd::LongType* dZShapeInfo,
                           const sd::LongType* hZShapeInfo, const sd::LongType* dims) {
    launch(stream, along(Family::define(opNum), {x, hXShapeInfo}, extraParams, {z, hZShapeInfo}, dims), dXShapeInfo,
           dZShapeInfo);
  }

  template <typename OpType>
  static void intermediateXD(tadpole::Dim3<X> /*launchDims*/, cudaStream_t* stream, const void* x,
                             const sd::LongType* dXShapeInfo, const sd::LongType* hXShapeInfo, void* extraParams,
                             void* /*reductionBuffer*/, void* z, const sd::LongType* dZShapeInfo,
                             const sd::LongType* hZShapeInfo, const sd::LongType* dims) {
    launch(stream, along(OpType::define(), {x, hXShapeInfo}, extraParams, {z, hZShapeInfo}, dims), dXShapeInfo,
           dZShapeInfo);
  }

 private:
  using Call = tadpole::legacy::Call;
  static constexpr auto kTypes = tadpole::legacy::kTypes<X, Z>;

  static Call whole(const tadpole::OpDefinition& op, tadpole::Input x, void* extraParams, tadpole::Result z) {
    return {.op = op, .x = x, .extraParams = extraParams, .z = z};
  }

  static Call along(const tadpole::OpDefinition& op, tadpole::Input x, void* extraParams, tadpole::Result z,
                    const sd::LongType* dims) {
    return {.op = op, .x = x, .extraParams = extraParams, .z = z, .dims = {dims}, .isPermutation = true};
  }

  static void launch(cudaStream_t* stream, Call call, const sd::LongType* dXShapeInfo,
                     const sd::LongType* dZShapeInfo) {
    call.x.shapeInfo = tadpole::legacy::preferHost(call.x.shapeInfo, dXShapeInfo);
    call.z.shapeInfo = tadpole::legacy::preferHost(call.z.shapeInfo, dZShapeInfo);
    tadpole::legacy::runOnDevice(kTypes, stream, call);
  }
};

}  // namespace functions::reduce
