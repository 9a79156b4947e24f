// The row pattern: a thread loads 16-byte packets along a TAD of unit stride. Packets are counted from the row's start,
// so a misaligned view changes the loads and never the order of a sum.
#pragma once

#include <loops/cuda/groups.cuh>

namespace tadpole::gpu {

using Packet = Array<uint32_t, 4>;

/// The elements of a packet that lie inside the operand, for the few at its ends. A y of one TAD has its end in every
/// row, so the loads must not wait for each other.
template <int kBytes>
__device__ __noinline__ uint4 loadEdge(const char* from, const char* end) {
  using Stored = std::make_unsigned_t<folds::SignedOfSize<kBytes>>;
  const int bytes = static_cast<int>(min(end - from, ptrdiff_t{kPacketBytes}));
  Array<Stored, kPacketBytes / kBytes> elements;
  TADPOLE_UNROLL
  for (int i = 0; i < elements.kSize; ++i) elements[i] = i * kBytes < bytes ? loadGlobal<Stored>(from + i * kBytes) : 0;
  return bitCast<uint4>(elements);
}

/// Asks the second-level cache for the whole packets of a run that lie inside the operand.
__device__ __forceinline__ void prefetchRun([[maybe_unused]] const Source& source, [[maybe_unused]] LongType offset,
                                            [[maybe_unused]] int bytes) {
#if __CUDA_ARCH__ >= 900
  const char* from = source.data + offset;
  from += -reinterpret_cast<uintptr_t>(from) % kPacketBytes;
  const int size = static_cast<int>(min(source.end - from, ptrdiff_t{bytes})) & -kPacketBytes;
  if (size > 0) asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from), "r"(size) : "memory");
#endif
}

/// Loads `count` packets that are `step` bytes apart. With `isWhole` they are all there, and all inside the row.
template <int kElementBytes, int kPackets>
__device__ __forceinline__ Array<Packet, kPackets> loadPackets(const Source& source, const char* from, int step,
                                                               int count, bool isWhole, bool isAligned) {
  Array<Packet, kPackets> packets;
  const char* end = from + (count - 1) * step + kPacketBytes;
  const int skew = kElementBytes >= 4 ? 0 : static_cast<int>(reinterpret_cast<uintptr_t>(from) % 4);
  if (isAligned && isWhole) {
    TADPOLE_UNROLL
    for (int i = 0; i < kPackets; ++i) packets[i] = bitCast<Packet>(loadGlobal<uint4>(from + i * step));
  } else if (isAligned && end <= source.end) {
    TADPOLE_UNROLL
    for (int i = 0; i < kPackets; ++i) {
      if (i < count) packets[i] = bitCast<Packet>(loadGlobal<uint4>(from + i * step));
    }
  } else if (!isAligned && from - skew >= source.begin && end + (skew == 0 ? 0 : 4 - skew) <= source.end) {
    // The lines are the same, so the first-level cache turns these narrower loads into the same traffic.
    using Word = std::conditional_t<kElementBytes == 8, uint2, uint32_t>;
    uint32_t after[kPackets];
    TADPOLE_UNROLL
    for (int i = 0; i < kPackets; ++i) {
      if (i >= count) continue;
      Array<Word, kPacketBytes / sizeof(Word)> words;
      TADPOLE_UNROLL
      for (int w = 0; w < words.kSize; ++w) words[w] = loadGlobal<Word>(from - skew + i * step + w * sizeof(Word));
      packets[i] = bitCast<Packet>(words);
      if (skew != 0) after[i] = loadGlobal<uint32_t>(from - skew + i * step + kPacketBytes);
    }
    if (skew != 0) {
      TADPOLE_UNROLL
      for (int i = 0; i < kPackets; ++i) {
        TADPOLE_UNROLL
        for (int w = 0; w < 4; ++w)
          packets[i][w] = __funnelshift_r(packets[i][w], w < 3 ? packets[i][w + 1] : after[i], 8 * skew);
      }
    }
  } else {
    TADPOLE_UNROLL
    for (int i = 0; i < kPackets; ++i) {
      if (i >= count) continue;
      const char* at = from + i * step;
      packets[i] =
          bitCast<Packet>(isAligned && i + 1 < count ? loadGlobal<uint4>(at) : loadEdge<kElementBytes>(at, source.end));
    }
  }
  return packets;
}

template <class F>
struct PacketElements {
  using Element = typename F::Element;
  using Lane = typename F::Lane;
  static constexpr int kBytes = sizeof(Element);
  static constexpr int kPacket = kPacketBytes / kBytes;

  static constexpr int kPackets = kMergesSlowly<F> ? 8 : 4;

  Array<Packet, kPackets> x;
  Array<Packet, kPackets> y;
  int count;
  int step;  ///< Elements from one packet to the next.

  __device__ __forceinline__ static Lane laneOf(const Packet& packet, int i) {
    using Stored = folds::SignedOfSize<kBytes>;
    if constexpr (kBytes == 8) {
      return folds::toLane<Lane, Element>(static_cast<Stored>(uint64_t{packet[2 * i + 1]} << 32 | packet[2 * i]));
    } else {
      return folds::toLane<Lane, Element>(static_cast<Stored>(packet[i * kBytes / 4] >> i * kBytes % 4 * 8));
    }
  }

  __device__ __forceinline__ Lane first() const { return laneOf(x[0], 0); }
  __device__ __forceinline__ int positionOf(unsigned number) const {
    return number / kPacket * step + number % kPacket;
  }

  template <class Visit>
  __device__ __forceinline__ void each(Visit visit) const {
    const int whole = static_cast<unsigned>(count) / kPacket;
    TADPOLE_UNROLL
    for (int p = 0; p < kPackets; ++p) {
      if (p >= whole) break;
      TADPOLE_UNROLL
      for (int i = 0; i < kPacket; ++i) visit(laneOf(x[p], i), laneOf(y[p], i), p * kPacket + i);
    }
    const int ragged = static_cast<unsigned>(count) % kPacket;
    if (ragged == 0) return;
    const Packet xEnd = pick(x, whole);
    const Packet yEnd = pick(y, whole);
    TADPOLE_UNROLL
    for (int i = 0; i < kPacket - 1; ++i) {
      if (i < ragged) visit(laneOf(xEnd, i), laneOf(yEnd, i), whole * kPacket + i);
    }
  }

 private:
  /// Word by word, since indexing by a variable would move the packets out of registers.
  __device__ __forceinline__ static Packet pick(const Array<Packet, kPackets>& packets, int p) {
    Packet picked = packets[0];
    TADPOLE_UNROLL
    for (int i = 1; i < kPackets; ++i) {
      TADPOLE_UNROLL
      for (int w = 0; w < 4; ++w) picked[w] = folds::select(p == i, packets[i][w], picked[w]);
    }
    return picked;
  }
};

template <class F>
struct RowReader {
  using Elements = PacketElements<F>;
  static constexpr int kPacket = Elements::kPacket;
  static constexpr int kPackets = Elements::kPackets;
  static constexpr int kLoads = kPackets;
  static constexpr int kColumns = 1;
  static constexpr int kResidentBlocks = residentBlocksFor(
      kPackets * kPacketBytes * (F::kPair ? 2 : 1),
      std::min<int>(sizeof(typename F::Partial), F::kPair && sizeof(typename F::Partial) <= 24 ? 16 : 72));

  /// `at` is this thread's output, and so for the first thread where the block's rows begin.
  __device__ __forceinline__ static void prefetch(const Launch& launch, const Offsets& at) {
    if (launch.sharing.xRunBytes == 0 || (threadIdx.x | threadIdx.y) != 0) return;
    prefetchRun(launch.x, at.x * Elements::kBytes, launch.sharing.xRunBytes);
    if constexpr (F::kPair) prefetchRun(launch.y, at.y * Elements::kBytes, launch.sharing.yRunBytes);
  }

  __device__ __forceinline__ static auto read(const Launch& launch, const Cursor& cursor, int /*columns*/) {
    const Sharing& sharing = launch.sharing;
    Elements elements;
    elements.step = sharing.spanLanes * kPacket;
    elements.count = kPackets * kPacket;
    int packets = kPackets;
    const bool isWhole = cursor.remaining >= (kPackets - 1) * elements.step + kPacket;
    if (!isWhole) {
      const int reach = static_cast<int>(cursor.remaining);
      packets = 1;
      TADPOLE_UNROLL
      for (int p = 1; p < kPackets; ++p) packets += reach > p * elements.step ? 1 : 0;
      elements.count = (packets - 1) * kPacket + min(reach - (packets - 1) * elements.step, kPacket);
    }
    const int step = sharing.spanLanes * kPacketBytes;
    elements.x = loadPackets<Elements::kBytes, kPackets>(launch.x, cursor.x, step, packets, isWhole, sharing.xAligned);
    elements.y =
        F::kPair ? loadPackets<Elements::kBytes, kPackets>(launch.y, cursor.y, step, packets, isWhole, sharing.yAligned)
                 : elements.x;
    return partialsOf<F, true>(elements, cursor.index, launch.along.stride.out, launch.settings);
  }
};

}  // namespace tadpole::gpu
