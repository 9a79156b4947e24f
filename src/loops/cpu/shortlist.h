// The candidates of one TAD that are still in the running.
#pragma once

#include <loops/cpu/sieve.h>

#include <algorithm>

namespace tadpole::cpu {

/// It grows to about 2k and is then cut back to k, so each candidate costs constant time on average.
class Shortlist {
 public:
  static LongType capacityFor(LongType k, LongType longestPiece, LongType candidates) {
    return std::min(crowdFor(k) + longestPiece, candidates);
  }

  Shortlist() = default;
  Shortlist(Candidate* storage, LongType k, LongType count = 0)
      : items_(storage), k_(k), count_(count), threshold_(Candidate::worst()) {}

  void offer(const Sieve& sieve, const SievePiece& piece, const folds::Settings& ranking) {
    count_ += sieve.sift(piece, ranking, k_, threshold_, items_ + count_);
    if (count_ > crowdFor(k_)) cut(sieve);
  }

  /// The best k in order, or all if there are fewer.
  std::span<const Candidate> winners(const Sieve& sieve) {
    if (count_ > kMostRankedByCounting && count_ > k_) cut(sieve);
    if (count_ > kMostRankedByCounting) {
      std::sort(items_, items_ + count_, Beats{});
    } else if (count_ > 1) {
      sieve.rank(items_, static_cast<int>(count_));
    }
    return {items_, static_cast<size_t>(std::min(count_, k_))};
  }

 private:
  struct Beats {
    bool operator()(const Candidate& a, const Candidate& b) const { return a.beats(b); }
  };

  static LongType crowdFor(LongType k) { return 2 * k + 8; }

  void cut(const Sieve& sieve) {
    if (count_ > kMostRankedByCounting) {
      std::nth_element(items_, items_ + k_ - 1, items_ + count_, Beats{});
    } else {
      sieve.rank(items_, static_cast<int>(count_));
    }
    count_ = k_;
    if (items_[k_ - 1].beats(threshold_)) threshold_ = items_[k_ - 1];
  }

  Candidate* items_;
  LongType k_;
  LongType count_;
  Candidate threshold_;
};

}  // namespace tadpole::cpu
