#include <helpers/refuse.h>
#include <loops/legacy_ops.h>
#include <ops/op_table.h>
#include <ops/ops.h>
#include <system/op_boilerplate.h>

#include <array>

namespace tadpole {

namespace {

#define TADPOLE_PLACE_OP(OPS, NUMBER, OP) OPS[NUMBER] = simdOps::OP<void>::define();
#define TADPOLE_OP_ARRAY(...)                                            \
  [] {                                                                   \
    std::array<OpDefinition, BOOST_PP_VARIADIC_SIZE(__VA_ARGS__)> ops{}; \
    TADPOLE_FOR_EACH_OP(TADPOLE_PLACE_OP, ops, __VA_ARGS__)              \
    return ops;                                                          \
  }()

constexpr auto kIndexReduce = TADPOLE_OP_ARRAY(INDEX_REDUCE_OPS);
constexpr auto kReduceSame = TADPOLE_OP_ARRAY(REDUCE_SAME_OPS);
constexpr auto kReduceFloat = TADPOLE_OP_ARRAY(REDUCE_FLOAT_OPS);
constexpr auto kReduceBool = TADPOLE_OP_ARRAY(REDUCE_BOOL_OPS);
constexpr auto kReduceLong = TADPOLE_OP_ARRAY(REDUCE_LONG_OPS);
constexpr auto kReduce3 = TADPOLE_OP_ARRAY(REDUCE3_OPS);
constexpr auto kSummaryStats = TADPOLE_OP_ARRAY(SUMMARY_STATS_OPS);

constexpr std::span<const OpDefinition> kFamilies[kFamilyCount] = {
    kIndexReduce, kReduceSame, kReduceFloat, kReduceBool, kReduceLong, kReduce3, kReduce3, kSummaryStats};

}  // namespace

std::span<const OpDefinition> opsOf(Family family) {
  const int number = static_cast<int>(family);
  if (number < 0 || number >= kFamilyCount) refuse("family is ", number, "; expected 0 to ", kFamilyCount - 1);
  return kFamilies[number];
}

const OpDefinition& findOp(Family family, int opNum) {
  const std::span<const OpDefinition> ops = opsOf(family);
  if (opNum < 0 || opNum >= std::ssize(ops)) throwUnknownOpcode(opNum, static_cast<int>(ops.size()));
  return ops[opNum];
}

void throwUnknownOpcode(int opNum, int opCount) {
  refuse("the opcode op_num is ", opNum, "; expected 0 to ", opCount - 1, " in this family");
}

}  // namespace tadpole
