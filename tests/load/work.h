// One call of each kind that has a driver or a memory pattern of its own, each large enough for threads to share.
#pragma once

#include <engine/reduce.h>

#include "api/fixture.h"

namespace tadpole::test {

inline void* dataOf(const NDArray& array) { return array.device() == kHost ? array.buffer() : array.specialBuffer(); }
inline Input in(const NDArray& array) { return {dataOf(array), array.shapeInfo()}; }
inline Result to(const NDArray* array) { return {dataOf(*array), array->shapeInfo()}; }

struct Work {
  std::string name;
  NDArray out;  ///< What the outputs are like.
  NDArray secondOut;
  std::function<void(const sd::ReduceOptions&)> call;
};

/// They share their inputs.
std::vector<Work> everyKindOfWork(int device);

/// Work with outputs of its own, and the answer that one caller with one thread got. Any one thread may repeat it.
class Job {
 public:
  explicit Job(const Work& work);
  Job(const Job& other);
  Job& operator=(const Job&) = delete;
  ~Job() = default;

  const std::string& name() const { return work_.name; }

  /// Only the library's call.
  void start(void* stream = nullptr, int threads = 3) const;
  /// Clears the outputs first, and compares them afterwards.
  bool repeatsItsAnswer(void* stream = nullptr) const;

 private:
  Reals results(void* stream) const;

  const Work& work_;
  NDArray out_;
  NDArray secondOut_;
  Reals answer_;
};

std::vector<Job> jobsOf(const std::vector<Work>& works);

/// Makes small calls of several kinds, each on a shape that none before it had, and checks their answers.
class DistinctShapes {
 public:
  explicit DistinctShapes(int device);

  /// There are over 1.1 million shapes.
  void call(int times);

 private:
  uint32_t longAxes_;
  NDArray ones_;
  NDArray value_;
  NDArray index_;
};

}  // namespace tadpole::test
