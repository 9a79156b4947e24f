// The host driver for selections: it passes what a scanner finds through the sieve, into a shortlist for each TAD.
#include <loops/cpu/scanners.h>
#include <loops/cpu/shares.h>
#include <loops/cpu/shortlist.h>

#include <memory>
#include <vector>

namespace tadpole::cpu {

namespace {

using sd::OmpLaunchHelper;

constexpr int kMostRows = 64;
/// What the shortlists of a tile may hold together, so that a large k takes few rows.
constexpr LongType kMostWinnersInTile = 1 << 14;

/// Shares tiles of TADs among threads. With too few tiles it also cuts the candidates into chunks, whose winners meet
/// in a final round. All memory is taken before the first thread starts.
template <class Scanner>
class Driver {
 public:
  Driver(const SelectionJob& job, const Scanner& scanner, int maxThreads)
      : job_(job),
        scanner_(scanner),
        sieve_(activeInstructionSet().sieveFor(job.podium.ranking.type)),
        rows_(std::clamp<LongType>(kMostWinnersInTile / job.k, 1,
                                   std::min<LongType>({scanner.mostRows(), kMostRows, job.plan.kept[0].extent}))),
        kept_{.first = {0, rows_}, .second = {}},
        pieces_{.first = {0, scanner.longestPiece()}, .second = {}},
        tiles_(kept_.stepsIn(job.plan.kept)),
        steps_(pieces_.stepsIn(job.candidates)),
        capacity_(Shortlist::capacityFor(job.k, scanner.longestPiece(), job.candidateCount)) {
    const double work = static_cast<double>(job.plan.outputs) * job.candidateCount * scanner.bytesEach();
    bytes_ = static_cast<LongType>(std::min(work, 0x1p50));
    threads_ = OmpLaunchHelper::betterThreads(bytes_, maxThreads);
    if (tiles_ < 4 * threads_ && tiles_ % threads_ != 0) {
      chunks_ = std::clamp<LongType>(job.candidateCount / job.k / 8, 1, std::min<LongType>(threads_, steps_));
    }
    threads_ = static_cast<int>(std::min<LongType>(threads_, tiles_ * chunks_));
  }

  void run() {
    const LongType lists = rows_ * capacity_;
    const LongType each = lists + ceilDiv(scanner_.bufferBytes(rows_) + kWidestVectorBytes, sizeof(Candidate));
    const auto memory = std::make_unique_for_overwrite<Candidate[]>(threads_ * each);
    finalists_.resize(chunks_ == 1 ? 0 : tiles_ * rows_ * chunks_ * job_.k, Candidate::worst());
    forEachShare(threads_, tiles_ * chunks_, bytes_, [&](Workspace& workspace, LongType first, LongType end) {
      Candidate* own = memory.get() + workspace.thread * each;
      char* buffer = reinterpret_cast<char*>(own + lists);
      buffer += -reinterpret_cast<uintptr_t>(buffer) % kWidestVectorBytes;
      Walk tile(job_.plan.kept, kept_, first / chunks_);
      for (LongType task = first, chunk = first % chunks_; task < end; ++task) {
        runTask(workspace, own, buffer, tile, task, chunk);
        if (++chunk < chunks_) continue;
        chunk = 0;
        tile.next();
      }
    });
    if (chunks_ > 1) runFinals();
  }

 private:
  Offsets tadAt(const Walk& tile, int row) const {
    return job_.plan.origin + tile.at() + job_.plan.kept[0].stride * row;
  }
  Candidate* finalistsOf(LongType tile, int row) { return finalists_.data() + (tile * rows_ + row) * chunks_ * job_.k; }

  void runTask(Workspace& workspace, Candidate* storage, char* buffer, const Walk& tile, LongType task,
               LongType chunk) {
    const int rows = tile.extent(kept_.first);
    Shortlist lists[kMostRows];
    for (int row = 0; row < rows; ++row) lists[row] = {storage + row * capacity_, job_.k};
    LongType step = chunk == 0 ? 0 : OmpLaunchHelper::shareStart(steps_, chunks_, chunk);
    const LongType end = chunks_ == 1 ? steps_ : OmpLaunchHelper::shareStart(steps_, chunks_, chunk + 1);
    for (Walk piece(job_.candidates, pieces_, step); step < end; ++step, piece.next()) {
      const int length = piece.extent(pieces_.first);
      const Rows scanned = scanner_.scan(workspace, buffer, tadAt(tile, 0) + piece.at(), rows, length);
      for (int row = 0; row < rows; ++row) {
        lists[row].offer(sieve_,
                         {scanned.data + row * scanned.step, length, piece.at().out, job_.candidates[0].stride.out},
                         job_.podium.ranking);
      }
    }
    for (int row = 0; row < rows; ++row) {
      const auto winners = lists[row].winners(sieve_);
      if (chunks_ == 1) {
        scanner_.write(tadAt(tile, row), winners);
      } else {
        std::ranges::copy(winners, finalistsOf(task / chunks_, row) + chunk * job_.k);
      }
    }
  }

  void runFinals() {
    Walk tile(job_.plan.kept, kept_, 0);
    for (LongType number = 0; number < tiles_; ++number, tile.next()) {
      for (int row = 0; row < tile.extent(kept_.first); ++row) {
        Candidate* finalists = finalistsOf(number, row);
        const auto isPadding = [](const Candidate& finalist) { return !finalist.beats(Candidate::worst()); };
        const LongType count = std::remove_if(finalists, finalists + chunks_ * job_.k, isPadding) - finalists;
        scanner_.write(tadAt(tile, row), Shortlist(finalists, job_.k, count).winners(sieve_));
      }
    }
  }

  const SelectionJob& job_;
  const Scanner& scanner_;
  Sieve sieve_;
  LongType rows_;
  Blocking kept_;
  Blocking pieces_;
  LongType tiles_;
  LongType steps_;
  LongType capacity_;
  LongType bytes_;
  int threads_;
  LongType chunks_ = 1;
  std::vector<Candidate> finalists_;
};

}  // namespace

void select(SelectionJob& job, const Context& context) {
  if (!job.isNearest()) return Driver(job, ElementScanner(job), context.threads).run();
  const InstructionSet& isa = activeInstructionSet();
  if (QueryScanner::suits(job)) return Driver(job, QueryScanner(job, isa), context.threads).run();
  Driver(job, PairScanner(job, isa), context.threads).run();
}

}  // namespace tadpole::cpu
