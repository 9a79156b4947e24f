// libnd4j's NativeOpExecutioner: the reductions by opcode, with types taken from the descriptors.
#pragma once

#include <execution/LaunchContext.h>
#include <system/common.h>

/// Each operand comes as a host pointer and descriptor, then a device pointer and descriptor. A call runs on the GPU
/// if `dZ` is set, unless it only repeats a host `hZ`. There it returns once the work is on `lc`'s stream.
/// `lc` may be null.
class SD_LIB_EXPORT NativeOpExecutioner {
 public:
  static void execIndexReduceScalar(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                    const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                    const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo);

  static void execIndexReduce(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                              const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                              const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                              sd::LongType* dimension, sd::LongType dimensionLength, const sd::LongType* tadShapeInfo,
                              const sd::LongType* tadOffsets);

  static void execReduceSameScalar(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                   const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                   const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo);

  static void execReduceFloatScalar(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                    const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                    const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo);

  static void execReduceBoolScalar(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                   const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                   const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo);

  static void execReduceLongScalar(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                   const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                   const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo);

  /// In these four, `dimension` is a permutation of x's axes: the kept ones, then the reduced ones.
  static void execReduceSame(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                             const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                             const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                             sd::LongType* dimension, sd::LongType dimensionLength);

  static void execReduceFloat(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                              const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                              const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                              sd::LongType* dimension, sd::LongType dimensionLength);

  static void execReduceBool(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                             const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                             const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                             sd::LongType* dimension, sd::LongType dimensionLength);

  static void execReduceLong(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                             const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                             const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                             sd::LongType* dimension, sd::LongType dimensionLength);

  static void execReduce3Scalar(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, const void* hY,
                                const sd::LongType* hYShapeInfo, const void* dY, const sd::LongType* dYShapeInfo,
                                void* hZ, const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo);

  static void execReduce3(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                          const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, const void* hY,
                          const sd::LongType* hYShapeInfo, const void* dY, const sd::LongType* dYShapeInfo, void* hZ,
                          const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo);

  static void execReduce3(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                          const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, const void* hY,
                          const sd::LongType* hYShapeInfo, const void* dY, const sd::LongType* dYShapeInfo, void* hZ,
                          const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                          sd::LongType* dimension, sd::LongType dimensionLength, const sd::LongType* xTadShapeInfo,
                          const sd::LongType* xOffsets, const sd::LongType* yTadShapeInfo,
                          const sd::LongType* yOffsets);

  static void execReduce3TAD(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                             const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, const void* hY,
                             const sd::LongType* hYShapeInfo, const void* dY, const sd::LongType* dYShapeInfo, void* hZ,
                             const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                             sd::LongType* dimension, sd::LongType dimensionLength, const sd::LongType* xTadShapeInfo,
                             const sd::LongType* xOffsets, const sd::LongType* yTadShapeInfo,
                             const sd::LongType* yOffsets);

  static void execReduce3All(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                             const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, const void* hY,
                             const sd::LongType* hYShapeInfo, const void* dY, const sd::LongType* dYShapeInfo, void* hZ,
                             const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                             sd::LongType* dimension, sd::LongType dimensionLength, const sd::LongType* xTadShapeInfo,
                             const sd::LongType* xOffsets, const sd::LongType* yTadShapeInfo,
                             const sd::LongType* yOffsets);

  static void execSummaryStatsScalar(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                                     const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                                     const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                                     bool biasCorrected);

  static void execSummaryStats(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                               const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                               const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                               bool biasCorrected);

  static void execSummaryStats(sd::LaunchContext* lc, int opNum, const void* hX, const sd::LongType* hXShapeInfo,
                               const void* dX, const sd::LongType* dXShapeInfo, void* extraParams, void* hZ,
                               const sd::LongType* hZShapeInfo, void* dZ, const sd::LongType* dZShapeInfo,
                               sd::LongType* dimension, sd::LongType dimensionLength, const sd::LongType* tadShapeInfo,
                               const sd::LongType* tadOffsets, bool biasCorrected);
};
