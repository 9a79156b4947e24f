// The functions of tadpole.h that describe tensors, ops and the library.
#include <thread>

#include "contract/target.h"
#include "oracle/oracle.h"

extern "C" int32_t argmax_of_rows_in_c(float* table, int64_t rows, int64_t columns, int64_t* indices);

namespace tadpole::test {
namespace {

using testing::HasSubstr;

/// The words that a function wrote into a buffer of -1s.
Longs written(Longs words) {
  while (!words.empty() && words.back() == -1) words.pop_back();
  return words;
}

Longs made(int32_t type, const Longs& extents, const int64_t* strides = nullptr) {
  Longs words(TADPOLE_MAX_SHAPE_INFO + 1, -1);
  const int32_t status =
      tadpole_make_shape_info(type, static_cast<int32_t>(extents.size()), extents.data(), strides, words.data());
  EXPECT_EQ(status == TADPOLE_OK, !written(words).empty());
  return written(words);
}

Longs outputOf(const Op& op, const Longs& x, const int64_t* y, const Longs& dims, bool keepDims = false) {
  Longs words(TADPOLE_MAX_SHAPE_INFO, -1);
  const int32_t status = tadpole_output_shape_info(op.family, op.number, x.data(), y, dims.data(), std::ssize(dims),
                                                   keepDims, words.data());
  EXPECT_EQ(status == TADPOLE_OK, !written(words).empty());
  return written(words);
}

TEST(CInterface, WorksFromC) {
  float table[] = {1, 9, 3, 6, 5, 4};
  Longs indices(2, -1);
  ASSERT_EQ(argmax_of_rows_in_c(table, 2, 3, indices.data()), TADPOLE_OK) << tadpole_last_error();
  EXPECT_EQ(indices, (Longs{1, 0}));
}

TEST(CInterface, MakesShapeInfoAsNd4jDoes) {
  EXPECT_EQ(made(TADPOLE_FLOAT32, {2, 3}), (Longs{2, 2, 3, 3, 1, 8192, 1, 99}));
  EXPECT_EQ(made(TADPOLE_FLOAT64, {2, 3}, Longs{1, 2}.data()), (Longs{2, 2, 3, 1, 2, 16384, 1, 102}));
  EXPECT_EQ(made(TADPOLE_UINT8, {3, 2}, Longs{5, 2}.data()), (Longs{2, 3, 2, 5, 2, 8421376, 0, 99}));
  EXPECT_EQ(made(TADPOLE_INT64, {}), (Longs{0, 0, 1, 262144, 1, 99}));
  EXPECT_EQ(made(TADPOLE_FLOAT32, {0, 3}).at(5), 8200);
  EXPECT_EQ(made(TADPOLE_FLOAT32, Longs(32, 1)).size(), size_t{TADPOLE_MAX_SHAPE_INFO});
}

TEST(CInterface, MakesNoShapeInfoFromBadArguments) {
  EXPECT_EQ(made(50, {2}), Longs{});
  EXPECT_THAT(tadpole_last_error(), HasSubstr("50"));
  EXPECT_EQ(made(TADPOLE_FLOAT32, Longs(33, 1)), Longs{});
  EXPECT_THAT(tadpole_last_error(), HasSubstr("33"));
  EXPECT_EQ(made(TADPOLE_FLOAT32, {2, -3}), Longs{});
  EXPECT_THAT(tadpole_last_error(), HasSubstr("-3"));
  EXPECT_EQ(made(TADPOLE_FLOAT32, {INT64_MAX, 2}), Longs{});
  Longs words(TADPOLE_MAX_SHAPE_INFO);
  EXPECT_EQ(tadpole_make_shape_info(TADPOLE_FLOAT32, -1, words.data(), nullptr, words.data()), TADPOLE_BAD_ARGUMENT);
  EXPECT_EQ(tadpole_make_shape_info(TADPOLE_FLOAT32, 1, nullptr, nullptr, words.data()), TADPOLE_BAD_ARGUMENT);
  EXPECT_EQ(tadpole_make_shape_info(TADPOLE_FLOAT32, 1, words.data(), nullptr, nullptr), TADPOLE_BAD_ARGUMENT);
}

TEST(CInterface, KnowsEveryType) {
  for (const Type& type : kTypes) {
    EXPECT_EQ(tadpole_type_size(type.code), type.size);
    const Longs words = made(type.code, {4});
    EXPECT_EQ(words, (Longs{1, 4, 1, type.options, 1, 99}));
    int32_t code = 0;
    int64_t length = 0;
    EXPECT_EQ(tadpole_read_shape_info(words.data(), &code, &length), TADPOLE_OK);
    EXPECT_EQ(code, type.code);
    EXPECT_EQ(length, 4);
  }
  for (const int32_t unknown : {-1, 0, 2, 50, 261}) EXPECT_EQ(tadpole_type_size(unknown), 0);
}

TEST(CInterface, ReadsTheLengthOfScalarsAndEmptyArrays) {
  const std::pair<Longs, int64_t> cases[] = {
      {{0, 262144, 1, 99}, 1}, {{0, 0, 1, 262144, 1, 99}, 1}, {{0, 8200, 1, 99}, 0}, {{2, 0, 3, 0, 0, 8200, 0, 99}, 0}};
  for (const auto& [words, expected] : cases) {
    int64_t length = -1;
    EXPECT_EQ(tadpole_read_shape_info(words.data(), nullptr, &length), TADPOLE_OK);
    EXPECT_EQ(length, expected);
  }
  EXPECT_EQ(tadpole_read_shape_info(nullptr, nullptr, nullptr), TADPOLE_BAD_ARGUMENT);
}

TEST(CInterface, PicksTheOutputTypeOfEveryOp) {
  for (const Op& op : allOps()) {
    for (const Type& type : kTypes) {
      const Longs x = made(type.code, {2, 3});
      EXPECT_EQ(outputOf(op, x, op.isPair() ? x.data() : nullptr, {1}), made(outputTypes(op, type).front().code, {2}))
          << op << " of " << type.name;
    }
  }
}

TEST(CInterface, GivesTheOutputShape) {
  const auto floats = [](const Longs& extents) { return made(TADPOLE_FLOAT32, extents); };
  const Op sum = opNamed("sum");
  const Op dot = opNamed("dot");
  EXPECT_EQ(outputOf(sum, floats({2, 3, 4}), nullptr, {-1, 0}), floats({3}));
  EXPECT_EQ(outputOf(sum, floats({2, 3, 4}), nullptr, {-1, 0}, true), floats({1, 3, 1}));
  EXPECT_EQ(outputOf(sum, floats({2, 3, 4}), nullptr, {}), floats({}));
  EXPECT_EQ(outputOf(dot, floats({4}), floats({5, 4}).data(), {1}), floats({5}));
  EXPECT_EQ(outputOf(dot.overAllPairs(), floats({2, 3, 4}), floats({5, 1, 4}).data(), {2}), floats({6, 5}));
  EXPECT_EQ(outputOf(sum, floats({2}), nullptr, {1}), Longs{});
}

TEST(CInterface, NumbersOpsAsLibnd4jDoes) {
  const char* pairs = "manhattan euclidean cosine_similarity dot equals_with_eps cosine_distance jaccard hamming ";
  const char* floats =
      "mean amean norm1 norm2 norm_max frobenius norm_p squared_norm entropy log_entropy "
      "shannon_entropy logsumexp ";
  const char* families[] = {"argmax argmin argamax argamin first_index last_index ",
                            "sum max min prod asum amax amin ",
                            floats,
                            "any all is_finite is_inf_or_nan is_nan is_inf is_positive is_negative ",
                            "count_nonzero count_zero match_condition ",
                            pairs,
                            pairs,
                            "variance stddev "};
  for (int32_t family = 0; family < std::ssize(families); ++family) {
    std::string names;
    for (int32_t op = 0; op < tadpole_op_count(family); ++op) names.append(tadpole_op_name(family, op)).append(" ");
    EXPECT_THAT(names, testing::StartsWith(families[family]));
    EXPECT_EQ(tadpole_op_name(family, tadpole_op_count(family)), nullptr);
    EXPECT_EQ(tadpole_op_name(family, -1), nullptr);
  }
  EXPECT_EQ(tadpole_op_count(-1), 0);
  EXPECT_EQ(tadpole_op_count(8), 0);
}

TEST(CInterface, FindsOpsByName) {
  for (const Op& op : allOps()) {
    const Op found = opNamed(op.name());
    EXPECT_EQ(std::pair(found.family, found.number), std::pair(op.family, op.number));
  }
  Op op;
  EXPECT_EQ(tadpole_find_op("median", &op.family, &op.number), TADPOLE_BAD_ARGUMENT);
  EXPECT_THAT(tadpole_last_error(), HasSubstr("median"));
  EXPECT_EQ(tadpole_find_op(nullptr, &op.family, &op.number), TADPOLE_BAD_ARGUMENT);
}

TEST(CInterface, KeepsTheLastErrorOfEachThread) {
  ASSERT_NE(tadpole_use_instruction_set("mine"), TADPOLE_OK);
  std::jthread([] {
    EXPECT_STREQ(tadpole_last_error(), "");
    EXPECT_NE(tadpole_use_instruction_set("theirs"), TADPOLE_OK);
    EXPECT_THAT(tadpole_last_error(), HasSubstr("theirs"));
  }).join();
  made(TADPOLE_FLOAT32, {2});
  EXPECT_THAT(tadpole_last_error(), HasSubstr("mine"));
}

TEST(CInterface, ForcesEachInstructionSet) {
  const UsingInstructionSet restorer(instructionSet());
  for (const char* name : instructionSets()) {
    EXPECT_EQ(tadpole_use_instruction_set(name), TADPOLE_OK);
    EXPECT_EQ(tadpole_use_instruction_set("mmx"), TADPOLE_BAD_ARGUMENT);
    EXPECT_STREQ(tadpole_instruction_set(), name);
  }
  EXPECT_EQ(tadpole_use_instruction_set(nullptr), TADPOLE_BAD_ARGUMENT);
}

TEST(CInterface, GivesItsVersion) { EXPECT_THAT(tadpole_version(), testing::MatchesRegex("[0-9]+\\.[0-9]+\\.[0-9]+")); }

}  // namespace
}  // namespace tadpole::test
