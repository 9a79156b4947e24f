// What each instruction set provides to the host's selections.
#pragma once

#include <loops/ranking.h>

namespace tadpole::cpu {

inline constexpr int kLongestSievePiece = 2048;
inline constexpr int kMostRankedByCounting = 160;

/// Elements of unit stride. Element i has the index `index + i * weight`.
struct SievePiece {
  const char* data;
  int length;
  LongType index;
  LongType weight;
};

struct Sieve {
  /// Lists those elements of a piece that could be among the k best, given that k earlier ones are no worse than the
  /// threshold, which it may raise. Returns how many.
  int (*sift)(const SievePiece& piece, const folds::Settings& ranking, LongType k, Candidate& threshold, Candidate* to);
  /// Sorts a few candidates, best first.
  void (*rank)(Candidate* candidates, int count);
};

}  // namespace tadpole::cpu
