// Shares tasks among threads, each of which works in a workspace of its own.
#pragma once

#include <helpers/OmpLaunchHelper.h>
#include <loops/cpu/workspace.h>

#include <algorithm>

namespace tadpole::cpu {

/// So much of a share is left to its owner, whose cache may still hold it from the last call.
inline constexpr LongType kUnhelpedBytes = LongType{1} << 20;
inline constexpr LongType kMostBatchesInShare = 32;

/// Calls `body(workspace, first, end)` for ranges that cover the tasks once. Cores differ in speed, so a thread that is
/// done with its share takes batches from the ends of the others. `body` is copied, and is best small: it is the first
/// thing that each thread must fetch from the caller's cache.
template <class Body>
void forEachShare(int threads, LongType tasks, LongType bytes, const Body& body) {
  using sd::OmpLaunchHelper;
  const int shares = static_cast<int>(std::clamp<LongType>(tasks, 1, threads));
  Workspace* const* workspaces = workspacesFor(shares);
  if (shares == 1 || shares == tasks || bytes < 2 * kUnhelpedBytes * shares) {
    return OmpLaunchHelper::parallelFor(
        shares, tasks, bytes, [=](int thread, LongType first, LongType end) { body(*workspaces[thread], first, end); });
  }
  for (int i = 0; i < shares; ++i) workspaces[i]->taken.store(0, std::memory_order_relaxed);
  const LongType batches = std::min(ceilDiv(tasks, shares), kMostBatchesInShare);
  const LongType unhelped = batches * shares * kUnhelpedBytes / bytes;
  OmpLaunchHelper::parallelFor(shares, shares, bytes, [=](int thread, LongType firstOwn, LongType endOwn) {
    constexpr LongType kFromEnd = LongType{1} << 32;
    const auto leftAfter = [&](LongType taken) { return batches - taken % kFromEnd - taken / kFromEnd; };
    for (LongType turn = firstOwn; turn < firstOwn + shares; ++turn) {
      const bool isOwn = turn < endOwn;
      const LongType share = turn % shares;
      std::atomic<LongType>& counter = workspaces[share]->taken;
      while (isOwn || leftAfter(counter.load(std::memory_order_relaxed)) > unhelped) {
        const LongType taken = counter.fetch_add(isOwn ? 1 : kFromEnd, std::memory_order_relaxed);
        if (leftAfter(taken) <= 0) break;
        const LongType batch = share * batches + (isOwn ? taken % kFromEnd : batches - 1 - taken / kFromEnd);
        const LongType first = OmpLaunchHelper::shareStart(tasks, shares * batches, batch);
        const LongType end = OmpLaunchHelper::shareStart(tasks, shares * batches, batch + 1);
        if (first != end) body(*workspaces[thread], first, end);
      }
    }
  });
}

}  // namespace tadpole::cpu
