// Classifies Fashion-MNIST by the nearest class mean, with sums, dots and an argmin, and then by the nearest training
// image: on the host, and on a GPU if there is one.
//
//   nearest_centroid [directory of the four .gz files]
#include <array/NDArray.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

#include "idx.h"

namespace {

using sd::NDArray;
using sd::Slice;

constexpr int kClasses = 10;
constexpr int kPixels = 28 * 28;

struct DataSet {
  NDArray images;  // [n, kPixels] of uint8
  NDArray labels;  // [n] of int64
};

DataSet load(const std::string& prefix) {
  const std::string imageFile = prefix + "-images-idx3-ubyte.gz";
  const std::string labelFile = prefix + "-labels-idx1-ubyte.gz";
  const NDArray images = readIdx(imageFile, 3);
  const NDArray labels = readIdx(labelFile, 1);
  if (images.isEmpty() || images.sizeAt(1) != 28 || images.sizeAt(2) != 28) {
    throw std::runtime_error(imageFile + ": expected images of 28 x 28 pixels");
  }
  if (labels.lengthOf() != images.sizeAt(0)) {
    throw std::runtime_error(labelFile + ": " + std::to_string(labels.lengthOf()) + " labels for " +
                             std::to_string(images.sizeAt(0)) + " images");
  }
  if (labels.max().item<int>() >= kClasses) throw std::runtime_error(labelFile + ": a label is above 9");
  return {images.reshape({-1, kPixels}), labels.cast(sd::INT64)};
}

/// The images of each class, on `device`.
std::vector<NDArray> splitByClass(const DataSet& data, int device) {
  std::vector<std::vector<uint8_t>> pixels(kClasses);
  const uint8_t* image = data.images.data<uint8_t>();
  for (const int label : data.labels.toVector<int>()) {
    pixels[label].insert(pixels[label].end(), image, image + kPixels);
    image += kPixels;
  }
  std::vector<NDArray> classes;
  for (const auto& rows : pixels) {
    if (rows.empty()) throw std::runtime_error("a class has no training images");
    classes.push_back(NDArray::from(rows).reshape({-1, kPixels}).to(device));
  }
  return classes;
}

// For an image x and a centroid c, |x - c|^2 = |x|^2 - 2 x.c + |c|^2. The first term is the same for every class, so
// the nearest centroid has the smallest dot of [x, 1] with [-2c, |c|^2].

/// [x, 1] for each image.
NDArray featuresOf(const NDArray& images) {
  NDArray features = NDArray::full({images.sizeAt(0), kPixels + 1}, 1);
  features(Slice{}, Slice{0, kPixels}).assign(images);
  return features;
}

/// [-2c, |c|^2] for each class.
NDArray train(const std::vector<NDArray>& classes) {
  std::vector<float> weights;
  for (const NDArray& images : classes) {
    double squaredNorm = 0;
    for (const double total : images.sum({0}).toVector<double>()) {
      const double mean = total / static_cast<double>(images.sizeAt(0));
      weights.push_back(static_cast<float>(-2 * mean));
      squaredNorm += mean * mean;
    }
    weights.push_back(static_cast<float>(squaredNorm));
  }
  return NDArray::from({kClasses, kPixels + 1}, weights).to(classes[0].device());
}

/// How many images get the wrong class.
int countMistakes(const NDArray& features, const NDArray& labels, const NDArray& weights) {
  const NDArray scores = features.allPairs(sd::reduce3::Dot, weights, {1});
  return scores.argMin({1}).countUnequal(labels, 0).item<int>();
}

/// Of a second run, since the first starts threads and loads GPU code. Reading a result waits for the GPU.
template <class Work>
double milliseconds(Work work) {
  work();
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

void classifyByCentroid(const char* place, int device, const DataSet& training, const DataSet& test) {
  const std::vector<NDArray> classes = splitByClass(training, device);
  const NDArray features = featuresOf(test.images).to(device);
  const NDArray labels = test.labels.to(device);

  NDArray weights;
  int mistakes = 0;
  const double trainingTime = milliseconds([&] { weights = train(classes); });
  const double testTime = milliseconds([&] { mistakes = countMistakes(features, labels, weights); });

  const auto count = static_cast<int>(labels.lengthOf());
  std::printf("%s, nearest centroid: %d of %d right (%.2f%%); training %.2f ms, classifying %.2f ms\n", place,
              count - mistakes, count, 100.0 * (count - mistakes) / count, trainingTime, testTime);
}

/// Exact 1-nearest-neighbour. The 600 million distances are never stored.
void classifyByNeighbour(const char* place, int device, const DataSet& training, const DataSet& test) {
  const NDArray known = training.images.to(device);
  const NDArray unknown = test.images.to(device);
  const auto start = std::chrono::steady_clock::now();
  const auto neighbours = unknown.nearest(sd::reduce3::EuclideanDistance, known, 1, {1}).indices.toVector<int>();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  int right = 0;
  for (int i = 0; i < std::ssize(neighbours); ++i)
    right += training.labels.e<int>(neighbours[i]) == test.labels.e<int>(i) ? 1 : 0;
  std::printf("%s, nearest neighbour: %d of %zu right (%.2f%%); classifying %.0f ms\n", place, right, neighbours.size(),
              100.0 * right / static_cast<double>(neighbours.size()), time.count());
}

void classify(const char* place, int device, const DataSet& training, const DataSet& test) {
  classifyByCentroid(place, device, training, test);
  classifyByNeighbour(place, device, training, test);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::fprintf(stderr, "usage: nearest_centroid [directory]\nThe default is Debian's dataset-fashion-mnist, in %s\n",
                 FASHION_MNIST);
    return 2;
  }
  try {
    const std::string directory = argc == 2 ? argv[1] : FASHION_MNIST;
    const DataSet training = load(directory + "/train");
    const DataSet test = load(directory + "/t10k");
    classify("host", sd::kHost, training, test);
    if (tadpole::device::count() > 0) classify("GPU", 0, training, test);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "nearest_centroid: %s\n", error.what());
    return 1;
  }
}
