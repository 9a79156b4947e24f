// Every op, as libnd4j's `simdOps::` class. The template arguments are the input and output types; they are there
// for libnd4j's signatures, since one definition serves all types.
#pragma once

#include <ops/definition.h>

#define TADPOLE_DEFINE_OP(CLASS, ...)                                \
  template <typename X, typename Z = X>                              \
  struct CLASS {                                                     \
    TADPOLE_INLINE static constexpr tadpole::OpDefinition define() { \
      using tadpole::Finish, tadpole::Fold, tadpole::Match;          \
      using tadpole::Output, tadpole::Takes;                         \
      return {__VA_ARGS__};                                          \
    }                                                                \
  }

namespace simdOps {

TADPOLE_DEFINE_OP(IndexMax, .name = "argmax", .fold = Fold::ArgExtremum, .output = Output::Index);
TADPOLE_DEFINE_OP(IndexMin, .name = "argmin", .fold = Fold::ArgExtremum, .output = Output::Index, .reversed = true);
TADPOLE_DEFINE_OP(IndexAbsoluteMax, .name = "argamax", .fold = Fold::ArgExtremum, .output = Output::Index,
                  .magnitude = true);
TADPOLE_DEFINE_OP(IndexAbsoluteMin, .name = "argamin", .fold = Fold::ArgExtremum, .output = Output::Index,
                  .reversed = true, .magnitude = true);
TADPOLE_DEFINE_OP(FirstIndex, .name = "first_index", .fold = Fold::Find, .output = Output::Index,
                  .takes = Takes::Condition);
TADPOLE_DEFINE_OP(LastIndex, .name = "last_index", .fold = Fold::Find, .output = Output::Index,
                  .takes = Takes::Condition, .reversed = true);

TADPOLE_DEFINE_OP(Sum, .name = "sum", .fold = Fold::Sum, .output = Output::Wide);
TADPOLE_DEFINE_OP(Max, .name = "max", .fold = Fold::Extremum, .output = Output::Same);
TADPOLE_DEFINE_OP(Min, .name = "min", .fold = Fold::Extremum, .output = Output::Same, .reversed = true);
TADPOLE_DEFINE_OP(Prod, .name = "prod", .fold = Fold::Product, .output = Output::Wide);
TADPOLE_DEFINE_OP(ASum, .name = "asum", .fold = Fold::SumAbs, .output = Output::Wide);
TADPOLE_DEFINE_OP(AMax, .name = "amax", .fold = Fold::Extremum, .output = Output::Wide, .magnitude = true);
TADPOLE_DEFINE_OP(AMin, .name = "amin", .fold = Fold::Extremum, .output = Output::Wide, .reversed = true,
                  .magnitude = true);

TADPOLE_DEFINE_OP(Mean, .name = "mean", .fold = Fold::Sum, .finish = Finish::Mean);
TADPOLE_DEFINE_OP(AMean, .name = "amean", .fold = Fold::SumAbs, .finish = Finish::Mean);
TADPOLE_DEFINE_OP(Norm1, .name = "norm1", .fold = Fold::SumAbs);
TADPOLE_DEFINE_OP(Norm2, .name = "norm2", .fold = Fold::SumSquares, .finish = Finish::Root);
TADPOLE_DEFINE_OP(NormMax, .name = "norm_max", .fold = Fold::Extremum, .magnitude = true);
TADPOLE_DEFINE_OP(NormFrobenius, .name = "frobenius", .fold = Fold::SumSquares, .finish = Finish::Root);
TADPOLE_DEFINE_OP(NormP, .name = "norm_p", .fold = Fold::SumPowers, .takes = Takes::Power);
TADPOLE_DEFINE_OP(SquaredNorm, .name = "squared_norm", .fold = Fold::SumSquares);
TADPOLE_DEFINE_OP(Entropy, .name = "entropy", .fold = Fold::XLogX, .finish = Finish::Negated);
TADPOLE_DEFINE_OP(LogEntropy, .name = "log_entropy", .fold = Fold::XLogX, .finish = Finish::LogNegated);
TADPOLE_DEFINE_OP(ShannonEntropy, .name = "shannon_entropy", .fold = Fold::XLogX, .finish = Finish::NegatedBits);
TADPOLE_DEFINE_OP(LogSumExp, .name = "logsumexp", .fold = Fold::LogSumExp);

TADPOLE_DEFINE_OP(Any, .name = "any", .fold = Fold::Find, .finish = Finish::Found, .output = Output::Bool,
                  .match = Match::NotEqual);
TADPOLE_DEFINE_OP(All, .name = "all", .fold = Fold::Find, .finish = Finish::NotFound, .output = Output::Bool,
                  .match = Match::Equal);
TADPOLE_DEFINE_OP(IsFinite, .name = "is_finite", .fold = Fold::Find, .finish = Finish::NotFound, .output = Output::Bool,
                  .match = Match::NotFinite);
TADPOLE_DEFINE_OP(IsInfOrNan, .name = "is_inf_or_nan", .fold = Fold::Find, .finish = Finish::Found,
                  .output = Output::Bool, .match = Match::NotFinite);
TADPOLE_DEFINE_OP(IsNan, .name = "is_nan", .fold = Fold::Find, .finish = Finish::Found, .output = Output::Bool,
                  .match = Match::Nan);
TADPOLE_DEFINE_OP(IsInf, .name = "is_inf", .fold = Fold::Find, .finish = Finish::Found, .output = Output::Bool,
                  .match = Match::Infinite);
TADPOLE_DEFINE_OP(IsPositive, .name = "is_positive", .fold = Fold::Find, .finish = Finish::Found,
                  .output = Output::Bool, .match = Match::Greater);
TADPOLE_DEFINE_OP(IsNegative, .name = "is_negative", .fold = Fold::Find, .finish = Finish::Found,
                  .output = Output::Bool, .match = Match::Less);

TADPOLE_DEFINE_OP(CountNonZero, .name = "count_nonzero", .fold = Fold::Count, .output = Output::Count,
                  .match = Match::NotEqual);
TADPOLE_DEFINE_OP(CountZero, .name = "count_zero", .fold = Fold::Count, .output = Output::Count, .match = Match::Equal);
TADPOLE_DEFINE_OP(MatchCondition, .name = "match_condition", .fold = Fold::Count, .output = Output::Count,
                  .takes = Takes::Condition);

TADPOLE_DEFINE_OP(ManhattanDistance, .name = "manhattan", .fold = Fold::Manhattan);
TADPOLE_DEFINE_OP(EuclideanDistance, .name = "euclidean", .fold = Fold::Euclidean, .finish = Finish::Root);
TADPOLE_DEFINE_OP(CosineSimilarity, .name = "cosine_similarity", .fold = Fold::Cosine);
TADPOLE_DEFINE_OP(Dot, .name = "dot", .fold = Fold::Dot);
TADPOLE_DEFINE_OP(EqualsWithEps, .name = "equals_with_eps", .fold = Fold::Mismatch, .takes = Takes::Epsilon);
TADPOLE_DEFINE_OP(CosineDistance, .name = "cosine_distance", .fold = Fold::Cosine, .finish = Finish::Complement);
TADPOLE_DEFINE_OP(JaccardDistance, .name = "jaccard", .fold = Fold::Jaccard);
TADPOLE_DEFINE_OP(SimpleHammingDistance, .name = "hamming", .fold = Fold::Mismatch, .finish = Finish::Mean);

TADPOLE_DEFINE_OP(SummaryStatsVariance, .name = "variance", .fold = Fold::Moments, .takes = Takes::BiasCorrection);
TADPOLE_DEFINE_OP(SummaryStatsStandardDeviation, .name = "stddev", .fold = Fold::Moments, .finish = Finish::Root,
                  .takes = Takes::BiasCorrection);

}  // namespace simdOps
