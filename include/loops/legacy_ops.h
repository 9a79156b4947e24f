// The opcode lists: (number, class in simdOps). The numbers are libnd4j's. Enums, dispatch and the op table
// are all generated from these lists.
#pragma once

// clang-format off
#define INDEX_REDUCE_OPS \
  (0, IndexMax), \
  (1, IndexMin), \
  (2, IndexAbsoluteMax), \
  (3, IndexAbsoluteMin), \
  (4, FirstIndex), \
  (5, LastIndex)

#define REDUCE_SAME_OPS \
  (0, Sum), \
  (1, Max), \
  (2, Min), \
  (3, Prod), \
  (4, ASum), \
  (5, AMax), \
  (6, AMin)

#define REDUCE_FLOAT_OPS \
  (0, Mean), \
  (1, AMean), \
  (2, Norm1), \
  (3, Norm2), \
  (4, NormMax), \
  (5, NormFrobenius), \
  (6, NormP), \
  (7, SquaredNorm), \
  (8, Entropy), \
  (9, LogEntropy), \
  (10, ShannonEntropy), \
  (11, LogSumExp)

#define REDUCE_BOOL_OPS \
  (0, Any), \
  (1, All), \
  (2, IsFinite), \
  (3, IsInfOrNan), \
  (4, IsNan), \
  (5, IsInf), \
  (6, IsPositive), \
  (7, IsNegative)

#define REDUCE_LONG_OPS \
  (0, CountNonZero), \
  (1, CountZero), \
  (2, MatchCondition)

#define REDUCE3_OPS \
  (0, ManhattanDistance), \
  (1, EuclideanDistance), \
  (2, CosineSimilarity), \
  (3, Dot), \
  (4, EqualsWithEps), \
  (5, CosineDistance), \
  (6, JaccardDistance), \
  (7, SimpleHammingDistance)

#define SUMMARY_STATS_OPS \
  (0, SummaryStatsVariance), \
  (1, SummaryStatsStandardDeviation)
// clang-format on
