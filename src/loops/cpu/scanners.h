// A scanner turns a tile of TADs and a piece of their candidates into rows for the sieve: elements for top-k, and for
// nearest neighbours scores that it has just folded. It also writes the winners.
#pragma once

#include <loops/cpu/pair_folder.h>
#include <loops/cpu/sieve.h>
#include <loops/cpu/tile_folder.h>
#include <loops/selection_job.h>

namespace tadpole::cpu {

struct Rows {
  const char* data;
  ptrdiff_t step;
};

class ElementScanner {
 public:
  explicit ElementScanner(const SelectionJob& job)
      : job_(job), isa_(activeInstructionSet()), isDirect_(job.candidates[0].stride.x == 1) {}

  /// Strided TADs are staged side by side, which reads columns in whole cache lines.
  int mostRows() const { return isDirect_ ? 1 : kWidestVectorBytes / std::max(job_.elementBytes, 2); }
  int longestPiece() const { return isDirect_ ? kLongestSievePiece : kStagedPiece; }
  LongType bufferBytes(LongType rows) const { return isDirect_ ? 0 : rows * pitch(); }
  LongType bytesEach() const { return job_.elementBytes; }

  Rows scan(Workspace& /*workspace*/, char* buffer, const Offsets& at, int rows, int length) const {
    const char* from = job_.x.data + at.x * job_.elementBytes;
    if (isDirect_) return {from, 0};
    isa_.gather(
        {buffer, pitch(), from, job_.plan.kept[0].stride.x, job_.candidates[0].stride.x, rows, length, job_.x.end},
        job_.elementBytes);
    return {buffer, pitch()};
  }

  void write(const Offsets& tad, std::span<const Candidate> winners) const {
    switch (job_.elementBytes) {
      case 1: return writeElements<1>(tad, winners);
      case 2: return writeElements<2>(tad, winners);
      case 4: return writeElements<4>(tad, winners);
      default: return writeElements<8>(tad, winners);
    }
  }

 private:
  static constexpr int kStagedPiece = 512;

  ptrdiff_t pitch() const { return kStagedPiece * job_.elementBytes + kWidestVectorBytes; }

  LongType offsetOf(LongType index) const {
    if (job_.candidates.count == 1) return index * job_.candidates[0].stride.x;
    LongType offset = 0;
    for (const Axis& axis : job_.candidates) offset += offsetAlong(axis.extent, axis.stride, index);
    return offset;
  }

  template <int kBytes>
  void writeElements(const Offsets& tad, std::span<const Candidate> winners) const {
    const Podium podium = job_.podium;  // A copy, which the stores cannot alias.
    for (LongType rank = 0; const Candidate& winner : winners) {
      podium.putElement<kBytes>(tad, rank, job_.x.data + (tad.x + offsetOf(winner.index)) * kBytes);
      podium.putIndex(tad, rank++, winner.index);
    }
  }

  const SelectionJob& job_;
  const InstructionSet& isa_;
  bool isDirect_;
};

/// What the two scanners of nearest neighbours share.
class ScoreScanner {
 public:
  ScoreScanner(SelectionJob& job, const InstructionSet& isa)
      : job_(job), kernels_(isa.kernelsFor(job.recipe)), score_{job.recipe.op.finish, false, sd::DOUBLE} {
    if (isOwnScore(8 * kernels_.partialFields)) std::swap(score_.finish, job.podium.pending);
  }

  static int longestPiece() { return kPiece; }
  LongType bytesEach() const { return (job_.plan.length + 1) * kernels_.laneBytes; }
  static LongType bufferBytes(LongType rows) { return rows * kPitch; }

  void write(const Offsets& tad, std::span<const Candidate> winners) const {
    for (LongType rank = 0; const Candidate& winner : winners) job_.podium.putNeighbour(tad, rank++, winner);
  }

 protected:
  static constexpr int kPiece = 4 * kPairLanes;
  static constexpr ptrdiff_t kPitch = kPiece * sizeof(double) + kWidestVectorBytes;

  void score(Tile partials, int firstLane, int lanes, char* row, int start) const {
    kernels_.finish(partials, firstLane, lanes, job_.recipe.settings, score_, row + start * sizeof(double), 1);
  }

  const SelectionJob& job_;
  const Kernels& kernels_;

 private:
  folds::Target score_;
};

/// Folds in the register tiles of all pairs.
class PairScanner : public ScoreScanner {
 public:
  PairScanner(SelectionJob& job, const InstructionSet& isa)
      : ScoreScanner(job, isa), folder_(job, isa, kernels_, job.plan.kept[0].stride, job.candidates[0].stride) {}

  int mostRows() const { return folder_.mostRows(); }

  Rows scan(Workspace& workspace, char* buffer, const Offsets& at, int rows, int length) const {
    for (int start = 0; start < length; start += kPairLanes) {
      const int lanes = std::min(kPairLanes, length - start);
      folder_.fold(workspace, at + job_.candidates[0].stride * start, rows, lanes);
      for (int row = 0; row < rows; ++row) {
        score(folder_.partialsOf(workspace, row), PairFolder::firstLaneOf(row), lanes, buffer + row * kPitch, start);
      }
    }
    return {buffer, kPitch};
  }

 private:
  PairFolder folder_;
};

/// For TADs of x that are too few to fill a register tile: each meets y's in an ordinary reduction.
class QueryScanner : public ScoreScanner {
 public:
  static bool suits(const SelectionJob& job) {
    return job.plan.kept[0].extent <= kMostQueries && job.candidates[0].stride.y >= 0;
  }

  QueryScanner(SelectionJob& job, const InstructionSet& isa)
      : ScoreScanner(job, isa),
        query_(queryOf(job)),
        schedule_(scheduleFor(query_, kernels_, 1)),
        folder_(query_, isa, kernels_, schedule_) {}

  static int mostRows() { return kMostQueries; }

  Rows scan(Workspace& workspace, char* buffer, const Offsets& at, int rows, int length) const {
    const auto tile = static_cast<int>(schedule_.kept.first.size);
    for (int row = 0; row < rows; ++row) {
      for (int start = 0; start < length; start += tile) {
        const int lanes = std::min(tile, length - start);
        const Offsets origin = at + job_.plan.kept[0].stride * row + job_.candidates[0].stride * start;
        folder_.fold(workspace, {exchanged(origin), lanes, 1}, schedule_.laneStride * lanes, 0, schedule_.steps, {});
        score(workspace.tile(), 0, lanes, buffer + row * kPitch, start);
      }
    }
    return {buffer, kPitch};
  }

 private:
  static constexpr int kMostQueries = 4;

  static Offsets exchanged(const Offsets& offsets) { return {offsets.y, offsets.x, 0, 0}; }

  /// A piece of y's TADs against one of x's. The schedule follows its job's x, so the two change places.
  static Job queryOf(const SelectionJob& job) {
    Job query = static_cast<const Job&>(job);
    Plan& plan = query.plan;
    std::swap(query.x, query.y);
    plan.outputs = std::min<LongType>(job.candidates[0].extent, kPiece);
    plan.kept.count = 0;
    plan.kept.add({plan.outputs, exchanged(job.candidates[0].stride)});
    for (int i = 0; i < plan.reduced.count; ++i) plan.reduced[i].stride = exchanged(plan.reduced[i].stride);
    return query;
  }

  Job query_;
  Schedule schedule_;
  TileFolder folder_;
};

}  // namespace tadpole::cpu
