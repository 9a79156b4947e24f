#include "load/work.h"

#include <engine/partial.h>
#include <engine/ragged.h>
#include <helpers/ConstantTadHelper.h>

#include <bit>

#include "support/random.h"

namespace tadpole::test {
namespace {

using sd::reduce3::EuclideanDistance;
using Options = const sd::ReduceOptions&;

constexpr LongType kRows = 1 << 16;
constexpr LongType kColumns = 4;
constexpr LongType kSegments = 64;

constexpr int kRank = 28;
constexpr int kLongAxes = 7;

Context contextOf(Options options) { return {options.out->device(), options.threads, options.stream}; }

template <class Formula>
NDArray tabulate(LongType length, int device, Formula formula) {
  std::vector<decltype(formula(0))> values(length);
  for (LongType i = 0; i < length; ++i) values[i] = formula(i);
  return NDArray::from(values).to(device);
}

sd::ReduceOptions oneResult(sd::ReduceOptions options) {
  options.secondOut = nullptr;
  return options;
}

void addRagged(std::vector<Work>& works, const NDArray& x) {
  const int device = x.device();
  const OpDefinition sum = findOp(Family::ReduceSame, sd::reduce::Sum);
  const NDArray z = NDArray::zeros({kSegments, kColumns}, sd::FLOAT32, device);
  const NDArray count = NDArray::zeros({}, sd::INT64, device);
  // The last segment has most rows, so threads share it as well as the others.
  const NDArray offsets = tabulate(kSegments + 1, device, [](LongType i) { return i == kSegments ? kRows : 100 * i; });
  const NDArray sorted = tabulate(kRows, device, [](LongType row) { return row * kSegments / kRows; });
  const NDArray unsorted = tabulate(kRows, device, [](LongType row) { return row * row % kSegments; });
  works.push_back(
      {"segments", z, count, [=](Options o) { reduceSegments(contextOf(o), sum, in(x), in(offsets), to(o.out)); }});
  works.push_back({"sorted ids", z, count,
                   [=](Options o) { reduceByIds(contextOf(o), sum, in(x), in(sorted), IdOrder::Sorted, to(o.out)); }});
  works.push_back({"unsorted ids", z, count, [=](Options o) {
                     reduceByIds(contextOf(o), sum, in(x), in(unsorted), IdOrder::Unsorted, to(o.out));
                   }});
  works.push_back({"keys", z, count, [=](Options o) {
                     reduceByKey(contextOf(o), sum, in(x), in(sorted), to(o.out), {}, to(o.secondOut));
                   }});
}

void addPartials(std::vector<Work>& works, const NDArray& x) {
  const auto through = [x](const Partial& empty, Options options) {
    Partial first = empty;
    Partial second = empty;
    first.update(in(x), 0, options.threads);
    second.update(in(x), kRows, options.threads);
    first.merge(Partial::deserialize(second.serialize()));
    first.finish(to(options.out), to(options.secondOut));
  };
  const Partial moments(Family::SummaryStats, 0, x.shapeInfo());
  const Partial best = Partial::topK(5, true, x.shapeInfo());
  works.push_back({"partial", NDArray::zeros({}), NDArray::zeros({}), [=](Options o) { through(moments, o); }});
  works.push_back(
      {"partial top-k", NDArray::zeros({5}, sd::INT64), NDArray::zeros({5}), [=](Options o) { through(best, o); }});
}

}  // namespace

std::vector<Work> everyKindOfWork(int device) {
  Random random(1);
  const NDArray flat =
      tabulate(kRows * kColumns, device, [&](LongType) { return static_cast<float>(random.fraction()); });
  const NDArray x = flat.reshape({kRows, kColumns});
  const NDArray square = flat.reshape({512, -1});
  const NDArray points = flat.reshape({-1, 32})(Slice{0, 100});
  // Enough for a caller that has no team to borrow one.
  const NDArray repeated = flat.broadcastTo({9, flat.lengthOf()});

  std::vector<Work> works;
  const auto one = [&](const char* name, const std::function<NDArray(Options)>& call) {
    works.push_back({name, call({}), NDArray::zeros({}, sd::FLOAT32, device), [=](Options o) { call(oneResult(o)); }});
  };
  const auto two = [&](const char* name, const std::function<sd::Extreme(Options)>& call) {
    const sd::Extreme like = call({});
    works.push_back({name, like.values, like.indices, call});
  };
  one("small", [=](Options o) { return points[0].argMax({}, o); });
  one("whole", [=](Options o) { return repeated.max({}, o); });
  one("rows", [=](Options o) { return square.sum({1}, o); });
  one("columns", [=](Options o) { return x.variance({0}, o); });
  one("early stop", [=](Options o) { return flat.firstIndex({Match::Greater, 0.9999}, {}, o); });
  one("all pairs", [=](Options o) { return points.allPairs(EuclideanDistance, points, {1}, o); });
  two("companion", [=](Options o) { return square.maxWithIndex({0}, o); });
  two("top-k", [=](Options o) { return flat.topK(10, {}, o); });
  two("nearest", [=](Options o) { return points.nearest(EuclideanDistance, points, 3, {1}, o); });
  one("TAD cache", [=](Options o) {
    const sd::TadPack pack = sd::ConstantTadHelper::getInstance().tadForDimensions(points.shapeInfo(), {1});
    return points[pack.numberOfTads() - 1].sum({}, o);
  });
  addRagged(works, x);
  if (device == kHost) addPartials(works, x);
  return works;
}

Job::Job(const Work& work) : work_(work), out_(work.out.dup()), secondOut_(work.secondOut.dup()) {
  start(nullptr, 1);
  answer_ = results(nullptr);
}

Job::Job(const Job& other)
    : work_(other.work_), out_(other.out_.dup()), secondOut_(other.secondOut_.dup()), answer_(other.answer_) {}

void Job::start(void* stream, int threads) const {
  work_.call({.out = &out_, .secondOut = &secondOut_, .stream = stream, .threads = threads});
}

bool Job::repeatsItsAnswer(void* stream) const {
  out_.fill(0, stream);
  secondOut_.fill(0, stream);
  start(stream);
  return results(stream) == answer_;
}

Reals Job::results(void* stream) const {
  Reals both = out_.toVector<double>(stream);
  for (const double value : secondOut_.toVector<double>(stream)) both.push_back(value);
  return both;
}

std::vector<Job> jobsOf(const std::vector<Work>& works) { return {works.begin(), works.end()}; }

DistinctShapes::DistinctShapes(int device)
    : longAxes_((1 << kLongAxes) - 1),
      ones_(NDArray::full({1 << kLongAxes}, 1, sd::FLOAT32, device)),
      value_(NDArray::zeros({1}, sd::FLOAT32, device)),
      index_(NDArray::zeros({1}, sd::INT64, device)) {}

void DistinctShapes::call(int times) {
  Longs extents(kRank);
  for (int i = 0; i < times; ++i) {
    for (int axis = 0; axis < kRank; ++axis) extents[axis] = 1 + (longAxes_ >> axis & 1);
    const NDArray x = ones_.reshape(extents);
    if (i % 3 == 0) x.sum({}, {.out = &value_});
    if (i % 3 == 1) x.topK(1, {}, {.out = &value_, .secondOut = &index_});
    if (i % 3 == 2) x.dot(x, {}, {.out = &value_});
    if (i % 16 == 0) sd::ConstantTadHelper::getInstance().tadForDimensions(x.shapeInfo(), {});
    if (i % 1000 == 0 && value_.item<float>() != (i % 3 == 1 ? 1 : 1 << kLongAxes)) {
      throw std::logic_error("wrong answer for the shape " + shape::toString(extents));
    }
    // The next larger number with as many bits set.
    const uint32_t carried = longAxes_ + (longAxes_ & -longAxes_);
    longAxes_ = carried | (carried ^ longAxes_) >> (std::countr_zero(longAxes_) + 2);
  }
}

}  // namespace tadpole::test
