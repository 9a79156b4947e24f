#include <helpers/OmpLaunchHelper.h>
#include <helpers/refuse.h>
#include <loops/cpu/ragged/bounds.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>
#include <vector>

namespace tadpole::cpu {

namespace {

using sd::OmpLaunchHelper;

/// A list cut into one stretch for each thread, the same on every pass.
class Stretches {
 public:
  Stretches(LongType length, int maxThreads)
      : length_(length), count_(OmpLaunchHelper::betterThreads(bytes(), maxThreads)) {}

  int count() const { return count_; }

  /// Calls `body(stretch, first, end)` for each.
  template <class Body>
  void each(const Body& body) const {
    OmpLaunchHelper::parallelFor(count_, count_, bytes(), [&](int, LongType stretch, LongType end) {
      for (; stretch < end; ++stretch) {
        body(stretch, OmpLaunchHelper::shareStart(length_, count_, stretch),
             OmpLaunchHelper::shareStart(length_, count_, stretch + 1));
      }
    });
  }

 private:
  LongType bytes() const { return length_ * 8; }

  LongType length_;
  int count_;
};

/// Refuses a list unless it lies from 0 to `highest` and, with `ascends`, never falls.
void checkList(const char* name, const IndexList& list, LongType length, LongType highest, const char* meaning,
               bool ascends, int maxThreads) {
  const auto isOutside = [=](LongType i) { return list[i] < 0 || list[i] > highest; };
  const auto falls = [=](LongType i) { return ascends && i > 0 && list[i] < list[i - 1]; };
  std::atomic<bool> isBad = false;
  Stretches(length, maxThreads).each([&](LongType, LongType first, LongType end) {
    if (first == end) return;
    bool bad = isOutside(first) || isOutside(end - 1) || falls(first);
    if (ascends) {
      for (LongType i = first + 1; i < end; ++i) bad |= list[i] < list[i - 1];
    } else {
      for (LongType i = first + 1; i < end; ++i) bad |= isOutside(i);
    }
    if (bad) isBad = true;
  });
  for (LongType i = 0; isBad && i < length; ++i) {
    if (isOutside(i)) refuse(name, "[", i, "] is ", list[i], "; expected 0 to ", highest, ", ", meaning);
    if (falls(i))
      refuse(name, "[", i, "] is ", list[i], " after ", list[i - 1], "; expected ", name, " that never decrease");
  }
}

Bounds withRoomFor(LongType segments) {
  auto offsets = std::make_unique_for_overwrite<LongType[]>(segments + 1);
  return {segments, listOf(offsets.get()), std::move(offsets)};
}

Bounds boundsOfSortedIds(const RaggedJob& job, int maxThreads) {
  Bounds bounds = withRoomFor(job.segments);
  LongType* offsets = bounds.ownOffsets.get();
  const IndexList ids = job.list;
  // A segment starts where the one before it ends, and one that no row ends is empty. Stretches split the segments,
  // so none writes to another's.
  const Stretches stretches(job.rows, maxThreads);
  offsets[0] = 0;
  stretches.each([&](LongType stretch, LongType first, LongType end) {
    const LongType firstId = stretch == 0 ? 0 : ids[first];
    const LongType endId = end == job.rows ? job.segments : ids[end];
    const auto rowOf = [&](LongType id) {
      return partitionPoint(job.rows, [&](LongType row) { return ids[row] < id; });
    };
    std::fill(offsets + firstId + 1, offsets + endId + 1, 0);
    for (LongType row = first, stop = rowOf(endId); row < stop; ++row) offsets[ids[row] + 1] = row + 1;
    for (LongType id = firstId, latest = rowOf(firstId); id < endId; ++id)
      latest = offsets[id + 1] = std::max(offsets[id + 1], latest);
  });
  return bounds;
}

/// A counting sort. It is stable, so that ties go to the lowest row and sums have one order.
Bounds boundsOfUnsortedIds(const RaggedJob& job, int maxThreads) {
  Bounds bounds = withRoomFor(job.segments);
  bounds.order = std::make_unique_for_overwrite<LongType[]>(job.rows);
  const IndexList ids = job.list;
  // Each stretch counts on its own, so there are no more of them than keeps the counts smaller than the ids.
  const LongType affordable = std::max<LongType>(job.rows / std::max<LongType>(job.segments, 1), 1);
  const Stretches stretches(job.rows,
                            static_cast<int>(std::min<LongType>(affordable, Stretches(job.rows, maxThreads).count())));
  const LongType pitch = job.segments + 8;  // No cache line is shared.
  std::vector<LongType> next(stretches.count() * pitch);
  stretches.each([&](LongType stretch, LongType first, LongType end) {
    for (LongType* counts = &next[stretch * pitch]; first < end; ++first) ++counts[ids[first]];
  });
  LongType start = 0;
  for (LongType id = 0; id <= job.segments; ++id) {
    bounds.ownOffsets[id] = start;
    for (int stretch = 0; stretch < stretches.count(); ++stretch)
      start += std::exchange(next[stretch * pitch + id], start);
  }
  stretches.each([&](LongType stretch, LongType first, LongType end) {
    for (LongType* places = &next[stretch * pitch]; first < end; ++first) bounds.order[places[ids[first]]++] = first;
  });
  return bounds;
}

template <class Word>
Bounds boundsOfKeys(const RaggedJob& job, int maxThreads) {
  const Stretches stretches(job.rows, maxThreads);
  std::vector<LongType> runsBefore(stretches.count() + 1);
  stretches.each([&](LongType stretch, LongType first, LongType end) {
    const Keys keys = job.keys;
    LongType runs = 0;
    for (LongType row = first; row < end; ++row) runs += keys.startsRun<Word>(row) ? 1 : 0;
    runsBefore[stretch + 1] = runs;
  });
  std::partial_sum(runsBefore.begin(), runsBefore.end(), runsBefore.begin());
  const LongType runs = runsBefore.back();
  if (runs > job.segments)
    refuse("z has ", job.segments, " rows; expected at least ", runs, ", the number of runs of keys");

  Bounds bounds = withRoomFor(runs);
  LongType* offsets = bounds.ownOffsets.get();
  offsets[runs] = job.rows;
  stretches.each([&](LongType stretch, LongType row, LongType) {
    const Keys keys = job.keys;
    // Every row is stored, and only a run's first is kept: no branch depends on the keys.
    for (LongType run = runsBefore[stretch], end = runsBefore[stretch + 1]; run < end; ++row) {
      offsets[run] = row;
      run += keys.startsRun<Word>(row) ? 1 : 0;
    }
  });
  return bounds;
}

}  // namespace

Bounds boundsOf(const RaggedJob& job, int maxThreads) {
  if (job.by == Segmenting::Keys) {
    return visitWord(job.keys.bytes, [&]<class Word>(Word) { return boundsOfKeys<Word>(job, maxThreads); });
  }
  if (job.by == Segmenting::Offsets) {
    checkList("offsets", job.list, job.segments + 1, job.rows, "the number of x's rows", true, maxThreads);
    return {job.segments, job.list};
  }
  const bool isSorted = job.by == Segmenting::SortedIds;
  checkList("ids", job.list, job.rows, job.segments - 1, "a row of z", isSorted, maxThreads);
  return isSorted ? boundsOfSortedIds(job, maxThreads) : boundsOfUnsortedIds(job, maxThreads);
}

void writeKeys(const RaggedJob& job, const Bounds& bounds, int maxThreads) {
  job.keys.runCount.set(0, bounds.segments);
  if (job.keys.unique == nullptr) return;
  visitWord(job.keys.bytes, [&]<class Word>(Word) {
    Stretches(bounds.segments, maxThreads).each([&](LongType, LongType run, LongType end) {
      for (const Keys keys = job.keys; run < end; ++run) keys.keep<Word>(run, bounds.ownOffsets[run]);
    });
  });
}

}  // namespace tadpole::cpu
