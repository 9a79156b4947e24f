#include <helpers/refuse.h>
#include <loops/cpu/ragged/bounds.h>
#include <loops/cpu/ragged/stretches.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <vector>

namespace tadpole::cpu {

namespace {

/// Refuses a list unless it lies from 0 to `highest` and, with `ascends`, never falls.
void checkList(const char* name, const IndexList& list, LongType length, LongType highest, const char* meaning,
               bool ascends, int maxThreads) {
  const auto isOutside = [=](LongType i) { return list[i] < 0 || list[i] > highest; };
  const auto falls = [=](LongType i) { return ascends && i > 0 && list[i] < list[i - 1]; };
  std::atomic<bool> isBad = false;
  Stretches(length, maxThreads).each([&](LongType, LongType first, LongType end) {
    if (first == end) return;
    // Differences wrap only if a value is negative, which shows by itself.
    const auto signs = list.visit([=](const auto values) {
      using Word = std::make_unsigned_t<std::decay_t<decltype(values[0])>>;
      const auto limit = static_cast<Word>(std::min<LongType>(highest, std::numeric_limits<Word>::max() / 2));
      Word all = 0;
      if (ascends) {
        for (LongType i = first + 1; i < end; ++i) all |= Word(values[i]) | (Word(values[i]) - Word(values[i - 1]));
      } else {
        for (LongType i = first + 1; i < end; ++i) all |= Word(values[i]) | (limit - Word(values[i]));
      }
      return static_cast<LongType>(static_cast<std::make_signed_t<Word>>(all));
    });
    if (signs < 0 || isOutside(first) || isOutside(end - 1) || falls(first)) isBad = true;
  });
  for (LongType i = 0; isBad && i < length; ++i) {
    if (isOutside(i)) refuse(name, "[", i, "] is ", list[i], "; expected 0 to ", highest, ", ", meaning);
    if (falls(i))
      refuse(name, "[", i, "] is ", list[i], " after ", list[i - 1], "; expected ", name, " that never decrease");
  }
}

Bounds boundsOfSortedIds(const RaggedJob& job, int maxThreads) {
  Bounds bounds = Bounds::withRoomFor(job.segments);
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
    ids.visit([first, stop = rowOf(endId), offsets](const auto values) {
      for (LongType row = first; row < stop; ++row) offsets[values[row] + LongType{1}] = row + 1;
    });
    for (LongType id = firstId, latest = rowOf(firstId); id < endId; ++id)
      latest = offsets[id + 1] = std::max(offsets[id + 1], latest);
  });
  return bounds;
}

/// `differs(row)` compares a row's key with the one before it.
template <class Differs>
Bounds boundsOfRuns(const RaggedJob& job, int maxThreads, Differs differs) {
  const Stretches stretches(job.rows, maxThreads);
  std::vector<LongType> runsBefore(stretches.count() + 1);
  stretches.each([&](LongType stretch, LongType first, LongType end) {
    LongType runs = first == 0 && end != 0 ? 1 : 0;
    for (LongType row = std::max<LongType>(first, 1); row < end; ++row) runs += differs(row) ? 1 : 0;
    runsBefore[stretch + 1] = runs;
  });
  std::partial_sum(runsBefore.begin(), runsBefore.end(), runsBefore.begin());
  const LongType runs = runsBefore.back();
  if (runs > job.segments)
    refuse("z has ", job.segments, " rows; expected at least ", runs, ", the number of runs of keys");

  Bounds bounds = Bounds::withRoomFor(runs);
  LongType* offsets = bounds.ownOffsets.get();
  offsets[runs] = job.rows;
  stretches.each([&](LongType stretch, LongType row, LongType) {
    const Differs startsRun = differs;  // A copy, which the stores cannot alias.
    LongType* next = offsets + runsBefore[stretch];
    const LongType* end = offsets + runsBefore[stretch + 1];
    if (row == 0 && next != end) *next++ = row++;
    // Every row is stored, and only a run's first is kept: no branch depends on the keys.
    for (; next != end; ++row) {
      *next = row;
      next += startsRun(row) ? 1 : 0;
    }
  });
  return bounds;
}

template <class Word>
Bounds boundsOfKeys(const RaggedJob& job, int maxThreads) {
  const Keys keys = job.keys;
  if (keys.stride != 1 || !keys.equal.isBitwise())
    return boundsOfRuns(job, maxThreads, [keys](LongType row) { return keys.startsRun<Word>(row); });
  const auto* words = reinterpret_cast<const Word*>(keys.data);
  return boundsOfRuns(job, maxThreads, [words](LongType row) { return words[row] != words[row - 1]; });
}

}  // namespace

Bounds boundsOf(RaggedJob& job, int maxThreads) {
  if (job.by == Segmenting::Keys) {
    return visitWord(job.keys.bytes, [&]<class Word>(Word) { return boundsOfKeys<Word>(job, maxThreads); });
  }
  if (job.by == Segmenting::Offsets) {
    checkList("offsets", job.list, job.segments + 1, job.rows, "the number of x's rows", true, maxThreads);
    return {job.segments, job.list};
  }
  const bool isSorted = job.by == Segmenting::SortedIds;
  checkList("ids", job.list, job.rows, job.segments - 1, "a row of z", isSorted, maxThreads);
  return isSorted ? boundsOfSortedIds(job, maxThreads) : sortRows(job, maxThreads);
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
