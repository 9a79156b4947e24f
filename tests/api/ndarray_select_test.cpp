// NDArray's top-k and nearest neighbours: the outputs that it makes, and those that it is given.
#include <array/NDArray.h>
#include <gmock/gmock.h>

namespace {

using sd::NDArray;
using testing::ElementsAre;

auto refusesWith(const char* message) {
  return testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(message));
}

TEST(NDArraySelection, KeepsSizeOneAxesAndAddsOneForK) {
  const NDArray x = NDArray::from<int16_t>({2, 1, 3}, {1, 7, 3, 9, 5, 5});
  const auto [values, indices] = x.topK(2, {2});
  EXPECT_THAT(values.shape(), ElementsAre(2, 1, 2));
  EXPECT_EQ(values.dataType(), sd::INT16);
  EXPECT_THAT(values.toVector<int>(), ElementsAre(7, 3, 9, 5));
  EXPECT_THAT(indices.toVector<int>(), ElementsAre(1, 2, 0, 1));
  EXPECT_THAT(x.bottomK(3).indices.toVector<int>(), ElementsAre(0, 2, 4));
}

TEST(NDArraySelection, GivesDistancesOfIntegersAsDoubles) {
  const NDArray x = NDArray::from<uint8_t>({1, 2}, {0, 0});
  const auto [distances, indices] =
      x.nearest(sd::reduce3::EuclideanDistance, NDArray::from<uint8_t>({2, 2}, {6, 8, 3, 4}), 2, {1});
  EXPECT_EQ(distances.dataType(), sd::DOUBLE);
  EXPECT_THAT(distances.toVector<double>(), ElementsAre(5, 10));
  EXPECT_THAT(indices.toVector<int>(), ElementsAre(1, 0));
}

TEST(NDArraySelection, WritesToGivenOutputsOnlyIfTheyFitK) {
  const NDArray x = NDArray::from<float>({1, 7, 3});
  const NDArray values = NDArray::zeros({2});
  const NDArray indices = NDArray::zeros({2}, sd::INT32);
  const sd::ReduceOptions options{.out = &values, .secondOut = &indices};
  EXPECT_THAT([&] { x.topK(3, {}, options); }, refusesWith("out has the shape [2]; expected [3]"));
  EXPECT_THAT([&] { x.topK(-1); }, refusesWith("k is -1; expected 0 to 3"));
  EXPECT_THAT([&] { x.topK(1, {}, {.keepDims = true}); }, refusesWith("keepDims"));
  x.topK(2, {}, options);
  EXPECT_THAT(indices.toVector<int>(), ElementsAre(1, 2));
}

}  // namespace
