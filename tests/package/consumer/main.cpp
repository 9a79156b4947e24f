// Finds the largest element of each row, through NDArray and through libnd4j's class.
#include <array/NDArray.h>
#include <loops/indexreduce.h>

#include <cstdio>

int main() {
  const auto scores = sd::NDArray::from<float>({2, 3}, {1, 9, 2, 7, 3, 4});
  const sd::NDArray best = scores.argMax({1});
  const sd::LongType overall = functions::indexreduce::IndexReduce<float, sd::LongType>::execScalar(
      0, scores.buffer(), scores.shapeInfo(), nullptr);
  std::printf("%d %d %lld\n", best.e<int>(0), best.e<int>(1), overall);
}
