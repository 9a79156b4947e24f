// Making, reading, copying and printing NDArrays.
#include <cmath>
#include <limits>
#include <sstream>

#include "fixture.h"

namespace tadpole::test {
namespace {

TEST(NDArrayMaking, ValuesAreListedRowByRowInEitherOrder) {
  const NDArray rows = NDArray::from<int>({2, 3}, {1, 2, 3, 4, 5, 6});
  const NDArray columns = NDArray::from({2, 3}, std::vector<int>{1, 2, 3, 4, 5, 6}, 'f');
  EXPECT_TRUE(holds(rows, {2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(holds(columns, {2, 3}, {1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(columns.data<int>()[1], 4);
  EXPECT_EQ(columns.ordering(), 'f');
  EXPECT_EQ(columns.strides(), (Longs{1, 2}));
  EXPECT_TRUE(rows.isContiguous());
  EXPECT_FALSE(columns.isContiguous());
  EXPECT_EQ(rows.sizeAt(-1), 3);
}

TEST(NDArrayMaking, VectorsAndScalarsTakeTheirValuesType) {
  EXPECT_EQ(NDArray::from({1.5, 2.5}).dataType(), sd::DOUBLE);
  EXPECT_TRUE(holds(NDArray::from<float16>({1.5, 2}), {2}, {1.5, 2}));
  EXPECT_TRUE(holds(NDArray::from(std::vector<bool>{true, false}), {2}, {1, 0}));
  EXPECT_TRUE(holds(NDArray::scalar<uint8_t>(7), {}, {7}));
  EXPECT_TRUE(holds(NDArray::from<float>({0}, {}), {0}, {}));
  EXPECT_TRUE(holds(NDArray(), {0}, {}));
  EXPECT_EQ(NDArray().dataType(), sd::FLOAT32);
}

TEST(NDArrayMaking, AHandleThatWasMovedFromIsEmpty) {
  NDArray array = iota({3});
  const NDArray moved = std::move(array);
  EXPECT_TRUE(array.isEmpty());  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  EXPECT_TRUE(holds(moved, {3}, {0, 1, 2}));
}

TEST(NDArrayMaking, WrappingSharesTheCallersMemory) {
  std::vector<float> memory{0, 1, 2, 3, 4, 5};
  const NDArray view = NDArray::wrap(&memory[5], {memory.size() / 2}, {-2});
  EXPECT_TRUE(holds(view, {3}, {5, 3, 1}));
  view.p(1, 30);
  EXPECT_EQ(memory[3], 30);
}

TEST(NDArrayMaking, ConstMemoryIsNeverWritten) {
  const float memory[] = {1, 2};
  const NDArray view = NDArray::wrap(memory, {2});
  EXPECT_EQ(view.data<const float>(), memory);
  EXPECT_TRUE(refuses("read-only", [&] { view[0].fill(3); }));
  EXPECT_TRUE(refuses("read-only", [&] { view.data<float>(); }));
  EXPECT_TRUE(refuses("read-only", [&] { iota({2, 2}).sum({0}, {.out = &view}); }));
}

TEST(NDArrayMaking, ViewsKeepTheOwnerAlive) {
  auto memory = std::make_shared<Reals>(Reals{1, 4, 2, 5, 3, 6});
  const std::weak_ptr<Reals> watcher = memory;
  const LongType shapeInfo[] = {2, 2, 3, 1, 2, 16384, 1, 102};
  NDArray row = NDArray::wrapShapeInfo(memory->data(), shapeInfo, kHost, memory)[1];
  memory.reset();
  EXPECT_TRUE(holds(row, {3}, {4, 5, 6}));
  EXPECT_FALSE(watcher.expired());
  row = {};
  EXPECT_TRUE(watcher.expired());
}

TEST(NDArrayMaking, BadArgumentsAreRefused) {
  float value = 0;
  EXPECT_TRUE(refuses("takes 6 values, but there are 2", [] { NDArray::from<float>({2, 3}, {1, 2}); }));
  EXPECT_TRUE(refuses("-1", [] { NDArray::empty({2, -1}); }));
  EXPECT_TRUE(refuses("2^63", [] { NDArray::empty({1LL << 40, 1LL << 40}); }));
  EXPECT_TRUE(refuses("2^57", [] { NDArray::empty({1LL << 62}); }));
  EXPECT_TRUE(refuses("device is -2", [] { NDArray::empty({2}, sd::FLOAT32, -2); }));
  EXPECT_TRUE(refuses("null", [] { NDArray::wrap<float>(nullptr, {2}); }));
  EXPECT_TRUE(refuses("stride", [&] { NDArray::wrap(&value, {1, 1}, {1}); }));
  EXPECT_TRUE(refuses("float32, not float64", [] { iota({2}).data<double>(); }));
  EXPECT_TRUE(refuses("more than 64", [] { NDArray::empty(Longs(65, 1)); }));
}

TEST(NDArrayMaking, AGpuThatIsNotThereIsAnError) {
  if (device::count() == 0) {
    EXPECT_THROW(iota({2}).to(0), DeviceError);
  } else {
    EXPECT_TRUE(refuses("device is", [] { iota({2}).to(device::count()); }));
  }
}

TEST(NDArrayConversion, IntegersStayExactAndMustFit) {
  constexpr LongType kOdd = (1LL << 53) + 1;
  EXPECT_EQ(NDArray::scalar(kOdd).cast(sd::UINT64).item<LongType>(), kOdd);
  EXPECT_EQ(NDArray::from({-128.9, -0.5, 127.9}).toVector<int8_t>(), (std::vector<int8_t>{-128, 0, 127}));
  EXPECT_EQ(NDArray::scalar(-0x1p63).item<int64_t>(), std::numeric_limits<int64_t>::min());
  EXPECT_TRUE(refuses("128 does not fit in int8", [] { NDArray::scalar(128).item<int8_t>(); }));
  EXPECT_TRUE(refuses("-1 does not fit in uint64", [] { NDArray::scalar(-1).item<uint64_t>(); }));
  EXPECT_TRUE(refuses("does not fit in uint64", [] { NDArray::scalar(0x1p64).item<uint64_t>(); }));
  EXPECT_TRUE(refuses("nan does not fit", [] { NDArray::scalar(NAN).item<int>(); }));
}

TEST(NDArrayConversion, DoublesRoundOnceToSixteenBits) {
  // Just above a tie, by less than a float can tell.
  EXPECT_EQ(NDArray::scalar(1 + 0x1p-11 + 0x1p-40).item<float16>(), 1 + 0x1p-10F);
  EXPECT_EQ(NDArray::scalar(1 + 0x1p-8 + 0x1p-40).item<bfloat16>(), 1 + 0x1p-7F);
  EXPECT_EQ(NDArray::scalar(-1e300).item<bfloat16>(), -INFINITY);
}

TADPOLE_ON_EACH_SIDE(NDArrayCopies);

TEST_P(NDArrayCopies, EveryTypeIsFilledAndReadBack) {
  for (const DataType type : kEveryType) {
    const NDArray array = NDArray::zeros({2, 2}, type, GetParam(), 'f');
    array(0, 1).fill(1);
    EXPECT_TRUE(holds(array, {2, 2}, {0, 1, 0, 0})) << nameOf(type);
    EXPECT_EQ(array.dataType(), type);
    EXPECT_EQ(array.device(), GetParam());
  }
}

TEST_P(NDArrayCopies, ElementsGoByPositionOrCoordinates) {
  const NDArray array = here(iota({2, 3, 4})).transpose();
  EXPECT_EQ(array.e<int>(1), 12);
  EXPECT_EQ(array.e<int>(-1), 23);
  EXPECT_EQ(array.e<double>(3, -1, 0), 11);
  array.p(2, -4.5);
  EXPECT_EQ(array(0, 1, 0).item<float>(), -4.5);
  EXPECT_TRUE(refuses<std::out_of_range>("index 24", [&] { array.e<int>(24); }));
  EXPECT_TRUE(refuses("expected one element", [&] { array.e<int>(0, 0); }));
}

TEST_P(NDArrayCopies, CopiedHandlesShareAndDupDoesNot) {
  const NDArray array = here(iota({3}));
  const NDArray duplicate = array.dup();
  NDArray(array).p(0, 9);
  EXPECT_TRUE(holds(array, {3}, {9, 1, 2}));
  EXPECT_TRUE(holds(duplicate, {3}, {0, 1, 2}));
  EXPECT_EQ(array.to(GetParam()).data<float>(), array.data<float>());
  EXPECT_EQ(onGpu() ? array.specialBuffer() : array.buffer(), array.data<float>());
  EXPECT_EQ(onGpu() ? array.buffer() : array.specialBuffer(), nullptr);
}

TEST_P(NDArrayCopies, StridedViewsCopyInEveryDirectionAndTouchOnlyTheirElements) {
  for (const DataType type : {sd::INT8, sd::HALF, sd::FLOAT32, sd::INT64}) {
    for (const auto& [from, to] : {std::pair{kHost, GetParam()}, {GetParam(), kHost}, {GetParam(), GetParam()}}) {
      const NDArray target = NDArray::full({2, 4}, -1, type, to);
      target(Slice{}, Slice{.step = -2}).assign(iota({3, 3}, type).to(from)(Slice{1}, Slice{.step = 2}).transpose());
      EXPECT_TRUE(holds(target, {2, 4}, {-1, 6, -1, 3, -1, 8, -1, 5})) << nameOf(type) << from << to;
    }
  }
}

TEST_P(NDArrayCopies, LargeTransposesKeepEveryElement) {
  const Longs copy = here(iota({301, 517}, sd::INT32)).transpose().dup().toVector<LongType>();
  for (LongType i = 0; i < std::ssize(copy); ++i) ASSERT_EQ(copy[i], i % 301 * 517 + i / 301);
}

TEST_P(NDArrayCopies, CopiesKeepEveryBit) {
  const std::vector<uint32_t> bits{0x80000000, 0x7fa00001, 0xffc12345, 1};
  const NDArray floats = NDArray::from(
      {bitCast<float>(bits[3]), bitCast<float>(bits[2]), bitCast<float>(bits[1]), bitCast<float>(bits[0])});
  const auto copy = here(floats)(Slice{.step = -1}).dup().toVector<float>();
  for (size_t i = 0; i < bits.size(); ++i) EXPECT_EQ(bitCast<uint32_t>(copy[i]), bits[i]);
}

TEST_P(NDArrayCopies, AssignBroadcastsConvertsAndAllowsOverlap) {
  const NDArray array = filled({2, 3}, 0);
  array.assign(NDArray::from({1, 2, 3}));
  EXPECT_TRUE(holds(array, {2, 3}, {1, 2, 3, 1, 2, 3}));
  const NDArray flat = array.reshape({-1});
  flat(Slice{1}).assign(flat(Slice{.stop = -1}));
  EXPECT_TRUE(holds(flat, {6}, {1, 1, 2, 3, 1, 2}));
  flat.assign(flat(Slice{.step = -1}));
  EXPECT_TRUE(holds(flat, {6}, {2, 1, 3, 2, 1, 1}));
}

TEST_P(NDArrayCopies, ARefusedAssignWritesNothing) {
  const NDArray array = filled({100}, 5, sd::INT8);
  EXPECT_TRUE(refuses("cannot broadcast [2] to [100]", [&] { array.assign(iota({2})); }));
  EXPECT_TRUE(refuses("128 does not fit", [&] { array.assign(iota({129})(Slice{29})); }));
  EXPECT_EQ(valuesOf(array), Reals(100, 5));
}

TEST_P(NDArrayCopies, AnyByteButZeroReadsAsTrue) {
  const NDArray bytes = here(NDArray::from<uint8_t>({0, 2, 255}));
  const NDArray flags =
      NDArray::wrapShapeInfo(bytes.data<uint8_t>(), NDArray::empty({3}, sd::BOOL).shapeInfo(), GetParam());
  EXPECT_EQ(flags.toVector<bool>(), (std::vector<bool>{false, true, true}));
  EXPECT_EQ(flags.e<int>(2), 1);
}

TEST_P(NDArrayCopies, EmptyAndRank32ArraysCopy) {
  EXPECT_TRUE(holds(here(NDArray::empty({0, 3})).dup().toHost(), {0, 3}, {}));
  Longs extents(32, 1);
  extents.front() = extents.back() = 2;
  EXPECT_TRUE(holds(here(iota(extents)).transpose().dup(), extents, {0, 2, 1, 3}));
}

TADPOLE_ON_EACH_SIDE(NDArrayPrinting);

TEST_P(NDArrayPrinting, NestsBracketsAndAlignsColumns) {
  EXPECT_EQ(here(NDArray::scalar(2.5)).toString(), "2.5");
  EXPECT_EQ(here(NDArray::empty({0, 3})).toString(), "[]");
  EXPECT_EQ(here(NDArray::from({true, false})).toString(), "[true, false]");
  std::ostringstream stream;
  stream << here(iota({2, 2, 3}, sd::INT8));
  EXPECT_EQ(stream.str(), "[[[ 0,  1,  2],\n  [ 3,  4,  5]],\n\n [[ 6,  7,  8],\n  [ 9, 10, 11]]]");
}

TEST_P(NDArrayPrinting, ShowsTheFewestDigitsThatIdentifyAValue) {
  EXPECT_EQ(here(NDArray::from<float>({0.1F, -NAN, -INFINITY, 1e20F})).toString(), "[0.1, nan, -inf, 1e+20]");
  EXPECT_EQ(here(NDArray::from<float16>({0.1F, 65504, 1.001F})).toString(), "[0.1, 65504, 1.001]");
  EXPECT_EQ(here(NDArray::scalar(~uint64_t{0})).toString(), "18446744073709551615");
}

TEST_P(NDArrayPrinting, AbridgesLargeArrays) {
  EXPECT_EQ(here(iota({1001})).toString(), "[0, 1, 2, ..., 998, 999, 1000]");
  EXPECT_EQ(here(iota({1})).broadcastTo({1LL << 40, 1}).toString(), "[[0],\n [0],\n [0],\n ...,\n [0],\n [0],\n [0]]");
}

using NDArrayGpu = OnGpu;

TEST_F(NDArrayGpu, WrapsForeignDeviceMemory) {
  const NDArray owner = iota({2, 3}).toDevice(stream());
  const NDArray column = NDArray::wrapDevice(owner.data<float>() + 1, {2}, {3});
  EXPECT_EQ(column.device(), owner.device());
  EXPECT_TRUE(holds(column.toHost(stream()), {2}, {1, 4}));
  float onHost = 0;
  EXPECT_TRUE(refuses("host memory", [&] { NDArray::wrapDevice(&onHost, {1}); }));
}

TEST(Casts, RoundALargeIntegerOnce) {
  constexpr LongType kJustPastATie = (LongType{1} << 60) + (LongType{1} << 36) + 1;
  EXPECT_EQ(NDArray::scalar(-kJustPastATie).cast(sd::FLOAT32).item<double>(), -0x1.000002p60);
}

}  // namespace
}  // namespace tadpole::test
