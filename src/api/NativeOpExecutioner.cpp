// Picks the side that a call runs on, and hands it to the path that the classes under loops/ take.
#include <execution/device.h>
#include <legacy/NativeOpExecutioner.h>
#include <legacy/call.h>
#include <ops/op_table.h>

namespace {

using tadpole::Family;
using tadpole::findOp;

template <class Pointer>
struct Sides {
  Pointer host = nullptr;
  const sd::LongType* hostShapeInfo = nullptr;
  Pointer device = nullptr;
  const sd::LongType* deviceShapeInfo = nullptr;

  tadpole::Operand<Pointer> on(bool onDevice) const {
    if (!onDevice) return {host, hostShapeInfo};
    return {device, tadpole::legacy::preferHost(hostShapeInfo, deviceShapeInfo)};
  }
};

/// libnd4j's CPU build passes the host buffer in both places.
bool runsOnDevice(const Sides<void*>& z) {
  if (z.device == nullptr) return false;
  return z.device != z.host || (tadpole::device::count() > 0 && tadpole::device::owner(z.device) != tadpole::kHost);
}

void execute(const sd::LaunchContext* lc, const Sides<const void*>& x, const Sides<const void*>& y,
             const Sides<void*>& z, tadpole::legacy::Call call) {
  const bool onDevice = runsOnDevice(z);
  call.x = x.on(onDevice);
  call.y = y.on(onDevice);
  call.z = z.on(onDevice);
  call.skipNan = lc != nullptr && lc->skipsNan();
  if (onDevice) {
    tadpole::legacy::runOnDevice({}, lc == nullptr ? nullptr : lc->getCudaStream(), call);
  } else {
    tadpole::legacy::runOnHost({}, call);
  }
}

}  // namespace

void NativeOpExecutioner::execIndexReduceScalar(sd::LaunchContext* lc, int opNum, const void* hX,
                                                const sd::LongType* hXShapeInfo, const void* dX,
                                                const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                                const sd::LongType* hZShapeInfo, void* dZ,
                                                const sd::LongType* dZShapeInfo) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::IndexReduce, opNum), .extraParams = extraParams});
}

void NativeOpExecutioner::execIndexReduce(sd::LaunchContext* lc, int opNum, const void* hX,
                                          const sd::LongType* hXShapeInfo, const void* dX,
                                          const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                          const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                                          sd::LongType* dimension, sd::LongType dimensionLength,
                                          const sd::LongType* tadShapeInfo, const sd::LongType* tadOffsets) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::IndexReduce, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .xTads = {tadShapeInfo, tadOffsets}});
}

void NativeOpExecutioner::execReduceSameScalar(sd::LaunchContext* lc, int opNum, const void* hX,
                                               const sd::LongType* hXShapeInfo, const void* dX,
                                               const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                               const sd::LongType* hZShapeInfo, void* dZ,
                                               const sd::LongType* dZShapeInfo) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::ReduceSame, opNum), .extraParams = extraParams});
}

void NativeOpExecutioner::execReduceFloatScalar(sd::LaunchContext* lc, int opNum, const void* hX,
                                                const sd::LongType* hXShapeInfo, const void* dX,
                                                const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                                const sd::LongType* hZShapeInfo, void* dZ,
                                                const sd::LongType* dZShapeInfo) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::ReduceFloat, opNum), .extraParams = extraParams});
}

void NativeOpExecutioner::execReduceBoolScalar(sd::LaunchContext* lc, int opNum, const void* hX,
                                               const sd::LongType* hXShapeInfo, const void* dX,
                                               const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                               const sd::LongType* hZShapeInfo, void* dZ,
                                               const sd::LongType* dZShapeInfo) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::ReduceBool, opNum), .extraParams = extraParams});
}

void NativeOpExecutioner::execReduceLongScalar(sd::LaunchContext* lc, int opNum, const void* hX,
                                               const sd::LongType* hXShapeInfo, const void* dX,
                                               const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                               const sd::LongType* hZShapeInfo, void* dZ,
                                               const sd::LongType* dZShapeInfo) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::ReduceLong, opNum), .extraParams = extraParams});
}

void NativeOpExecutioner::execReduceSame(sd::LaunchContext* lc, int opNum, const void* hX,
                                         const sd::LongType* hXShapeInfo, const void* dX,
                                         const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                         const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                                         sd::LongType* dimension, sd::LongType dimensionLength) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::ReduceSame, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .isPermutation = true});
}

void NativeOpExecutioner::execReduceFloat(sd::LaunchContext* lc, int opNum, const void* hX,
                                          const sd::LongType* hXShapeInfo, const void* dX,
                                          const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                          const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                                          sd::LongType* dimension, sd::LongType dimensionLength) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::ReduceFloat, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .isPermutation = true});
}

void NativeOpExecutioner::execReduceBool(sd::LaunchContext* lc, int opNum, const void* hX,
                                         const sd::LongType* hXShapeInfo, const void* dX,
                                         const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                         const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                                         sd::LongType* dimension, sd::LongType dimensionLength) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::ReduceBool, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .isPermutation = true});
}

void NativeOpExecutioner::execReduceLong(sd::LaunchContext* lc, int opNum, const void* hX,
                                         const sd::LongType* hXShapeInfo, const void* dX,
                                         const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                         const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                                         sd::LongType* dimension, sd::LongType dimensionLength) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::ReduceLong, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .isPermutation = true});
}

void NativeOpExecutioner::execReduce3Scalar(sd::LaunchContext* lc, int opNum, const void* hX,
                                            const sd::LongType* hXShapeInfo, const void* dX,
                                            const sd::LongType* dXShapeInfo, void* extraParams, const void* hY,
                                            const sd::LongType* hYShapeInfo, const void* dY,
                                            const sd::LongType* dYShapeInfo, void* hZ, const sd::LongType* hZShapeInfo,
                                            void* dZ, const sd::LongType* dZShapeInfo) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {hY, hYShapeInfo, dY, dYShapeInfo},
          {hZ, hZShapeInfo, dZ, dZShapeInfo}, {.op = findOp(Family::Reduce3, opNum), .extraParams = extraParams});
}

void NativeOpExecutioner::execReduce3(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                      const void* dX, const sd::LongType* dXShapeInfo, void* extraParams,
                                      const void* hY, const sd::LongType* hYShapeInfo, const void* dY,
                                      const sd::LongType* dYShapeInfo, void* hZ, const sd::LongType* hZShapeInfo,
                                      void* dZ, const sd::LongType* dZShapeInfo) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {hY, hYShapeInfo, dY, dYShapeInfo},
          {hZ, hZShapeInfo, dZ, dZShapeInfo}, {.op = findOp(Family::Reduce3, opNum), .extraParams = extraParams});
}

void NativeOpExecutioner::execReduce3(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                      const void* dX, const sd::LongType* dXShapeInfo, void* extraParams,
                                      const void* hY, const sd::LongType* hYShapeInfo, const void* dY,
                                      const sd::LongType* dYShapeInfo, void* hZ, const sd::LongType* hZShapeInfo,
                                      void* dZ, const sd::LongType* dZShapeInfo, sd::LongType* dimension,
                                      sd::LongType dimensionLength, const sd::LongType* xTadShapeInfo,
                                      const sd::LongType* xOffsets, const sd::LongType* yTadShapeInfo,
                                      const sd::LongType* yOffsets) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {hY, hYShapeInfo, dY, dYShapeInfo},
          {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::Reduce3, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .xTads = {xTadShapeInfo, xOffsets},
           .yTads = {yTadShapeInfo, yOffsets}});
}

void NativeOpExecutioner::execReduce3TAD(sd::LaunchContext* lc, int opNum, const void* hX,
                                         const sd::LongType* hXShapeInfo, const void* dX,
                                         const sd::LongType* dXShapeInfo, void* extraParams, const void* hY,
                                         const sd::LongType* hYShapeInfo, const void* dY,
                                         const sd::LongType* dYShapeInfo, void* hZ, const sd::LongType* hZShapeInfo,
                                         void* dZ, const sd::LongType* dZShapeInfo, sd::LongType* dimension,
                                         sd::LongType dimensionLength, const sd::LongType* xTadShapeInfo,
                                         const sd::LongType* xOffsets, const sd::LongType* yTadShapeInfo,
                                         const sd::LongType* yOffsets) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {hY, hYShapeInfo, dY, dYShapeInfo},
          {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::Reduce3, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .xTads = {xTadShapeInfo, xOffsets},
           .yTads = {yTadShapeInfo, yOffsets}});
}

void NativeOpExecutioner::execReduce3All(sd::LaunchContext* lc, int opNum, const void* hX,
                                         const sd::LongType* hXShapeInfo, const void* dX,
                                         const sd::LongType* dXShapeInfo, void* extraParams, const void* hY,
                                         const sd::LongType* hYShapeInfo, const void* dY,
                                         const sd::LongType* dYShapeInfo, void* hZ, const sd::LongType* hZShapeInfo,
                                         void* dZ, const sd::LongType* dZShapeInfo, sd::LongType* dimension,
                                         sd::LongType dimensionLength, const sd::LongType* xTadShapeInfo,
                                         const sd::LongType* xOffsets, const sd::LongType* yTadShapeInfo,
                                         const sd::LongType* yOffsets) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {hY, hYShapeInfo, dY, dYShapeInfo},
          {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::Reduce3, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .xTads = {xTadShapeInfo, xOffsets},
           .yTads = {yTadShapeInfo, yOffsets},
           .allPairs = true});
}

void NativeOpExecutioner::execSummaryStatsScalar(sd::LaunchContext* lc, int opNum, const void* hX,
                                                 const sd::LongType* hXShapeInfo, const void* dX,
                                                 const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                                 const sd::LongType* hZShapeInfo, void* dZ,
                                                 const sd::LongType* dZShapeInfo, bool biasCorrected) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::SummaryStats, opNum), .extraParams = extraParams, .biasCorrected = biasCorrected});
}

void NativeOpExecutioner::execSummaryStats(sd::LaunchContext* lc, int opNum, const void* hX,
                                           const sd::LongType* hXShapeInfo, const void* dX,
                                           const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                           const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                                           bool biasCorrected) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::SummaryStats, opNum), .extraParams = extraParams, .biasCorrected = biasCorrected});
}

void NativeOpExecutioner::execSummaryStats(sd::LaunchContext* lc, int opNum, const void* hX,
                                           const sd::LongType* hXShapeInfo, const void* dX,
                                           const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                           const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                                           sd::LongType* dimension, sd::LongType dimensionLength,
                                           const sd::LongType* tadShapeInfo, const sd::LongType* tadOffsets,
                                           bool biasCorrected) {
  execute(lc, {hX, hXShapeInfo, dX, dXShapeInfo}, {}, {hZ, hZShapeInfo, dZ, dZShapeInfo},
          {.op = findOp(Family::SummaryStats, opNum),
           .extraParams = extraParams,
           .dims = {dimension, dimensionLength},
           .xTads = {tadShapeInfo, tadOffsets},
           .biasCorrected = biasCorrected});
}
