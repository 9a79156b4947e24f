// The vector loops of selections. A first pass keeps the maxima of interleaved groups of elements; the k-th greatest
// of those is a floor for the k-th greatest element, so a second pass finds few to list, even in sorted data.
#include <loops/cpu/sieve.h>
#include <loops/cpu/simd/vector.h>

namespace tadpole::cpu::TADPOLE_ISA {

namespace {

template <class Key, int kBytes, class Lane>
class Sifter {
  using V = Vector<Lane>;
  static constexpr int kWidth = kLanes<Lane>;
  static constexpr int kGroups = 8;
  static constexpr ptrdiff_t kAhead = 4096;

 public:
  [[gnu::flatten]] static int sift(const SievePiece& piece, const folds::Settings& ranking, LongType k,
                                   Candidate& threshold, Candidate* to) {
    Lane floor = 0;
    if (!threshold.findFloor(piece.index, floor)) return 0;
    Sifter sifter(piece, ranking, to);
    if (piece.length < kWidth) {
      for (int i = 0; i < piece.length; ++i) {
        if (sifter.keyAt(i) >= floor) sifter.list(i);
      }
      return sifter.count_;
    }

    V maxima[kGroups];
    const Lane greatest = sifter.findMaxima(maxima);
    const auto countFrom = [&](Lane key) {
      int count = kGroups * kWidth;
      TADPOLE_UNROLL
      for (const V& group : maxima) count -= (group < V(key)).count();
      return count;
    };
    if (greatest > floor && (k == 1 || countFrom(floor) > k)) {
      floor = k == 1 ? greatest : raiseFloor(floor, greatest, static_cast<int>(k), countFrom);
      const Candidate raised = Candidate::of(floor, folds::kHighest<LongType>);
      if (raised.beats(threshold)) threshold = raised;
    }
    const int whole = piece.length / kWidth;
    for (int group = 0; group < kGroups && greatest >= floor; ++group) {
      if (!anyLane(!(maxima[group] < V(floor)))) continue;
      for (int vector = group; vector < whole; vector += kGroups) sifter.listFrom(vector * kWidth, 0, floor);
    }
    if (const int ragged = piece.length % kWidth; ragged != 0)
      sifter.listFrom(piece.length - kWidth, kWidth - ragged, floor);
    return sifter.count_;
  }

 private:
  Sifter(const SievePiece& piece, const folds::Settings& ranking, Candidate* to)
      : piece_(piece), ranking_(ranking), to_(to) {}

  Lane keyAt(int i) const { return rankOf<Key, kBytes>(reinterpret_cast<const Lane*>(piece_.data)[i], ranking_); }
  V keysAt(int i) const { return rankOf<Key, kBytes>(load<Lane, Lane>(piece_.data + i * kBytes), ranking_); }

  /// Of the whole vectors. Returns the greatest.
  Lane findMaxima(V (&maxima)[kGroups]) const {
    const auto take = [&](V& group, int i) {
      prefetch(piece_.data + i * kBytes, kAhead);
      group = maxOf(group, keysAt(i));
    };
    TADPOLE_UNROLL
    for (V& group : maxima) group = V(folds::kLowest<Lane>);
    int i = 0;
    for (; i + kGroups * kWidth <= piece_.length; i += kGroups * kWidth) {
      TADPOLE_UNROLL
      for (int group = 0; group < kGroups; ++group) take(maxima[group], i + group * kWidth);
    }
    V greatest = maxima[0];
    TADPOLE_UNROLL
    for (int group = 0; group < kGroups; ++group) {
      if (i + (group + 1) * kWidth <= piece_.length) take(maxima[group], i + group * kWidth);
      greatest = maxOf(greatest, maxima[group]);
    }
    return across(folds::Greater{}, greatest);
  }

  void list(int i) { to_[count_++] = Candidate::of(keyAt(i), piece_.index + i * piece_.weight); }

  /// Lists the elements of one vector that reach the floor, but for the first `seen`.
  void listFrom(int start, int seen, Lane floor) {
    for (uint64_t hits = (!(keysAt(start) < V(floor))).bits() >> seen; hits != 0; hits &= hits - 1) {
      list(start + seen + __builtin_ctzll(hits));
    }
  }

  const SievePiece piece_;
  const folds::Settings ranking_;
  Candidate* to_;
  int count_ = 0;
};

/// A candidate's rank is the number that beat it. Counting takes n^2 steps, but no branch that could be mispredicted.
[[gnu::flatten]] void rank(Candidate* candidates, int count) {
  using V = Vector<int64_t>;
  constexpr int kWidth = kLanes<int64_t>;
  int64_t keys[kMostRankedByCounting + kWidth];
  int64_t indices[kMostRankedByCounting + kWidth];
  const auto read = [](const int64_t* from) { return load<int64_t, int64_t>(reinterpret_cast<const char*>(from)); };
  V(0).store(keys + count);
  V(0).store(indices + count);
  for (int i = 0; i < count; ++i) {
    keys[i] = candidates[i].key;
    indices[i] = candidates[i].index;
  }
  for (int start = 0; start < count; start += kWidth) {
    const V key = read(keys + start);
    const V index = read(indices + start);
    V beaten(0);
    for (int i = 0; i < count; ++i) {
      const auto loses = key < V(keys[i]) || (key == V(keys[i]) && V(indices[i]) < index);
      beaten = select(loses, beaten + V(1), beaten);
    }
    int64_t ranks[kWidth];
    beaten.store(ranks);
    for (int i = start; i < folds::minOf(start + kWidth, count); ++i)
      candidates[ranks[i - start]] = {keys[i], indices[i]};
  }
}

}  // namespace

[[gnu::flatten]] Sieve sieveFor(DataType type) {
  Sieve sieve{nullptr, rank};
  visitRank<Sifter, 1>(type, [&]<class F>(std::type_identity<F>) { sieve.sift = F::sift; });
  return sieve;
}

}  // namespace tadpole::cpu::TADPOLE_ISA
