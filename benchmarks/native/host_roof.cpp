// The host's read roof: loops that load every word of a buffer and do next to nothing with it.
#include <cstdint>

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

namespace {

WIDEST_VECTORS uint64_t readOneStream(const uint64_t* words, int64_t count) {
  uint64_t bits = 0;
#pragma omp simd reduction(^ : bits)
  for (int64_t i = 0; i < count; ++i) bits ^= words[i];
  return bits;
}

/// Some cores keep more lines in flight when their prefetchers follow several streams.
WIDEST_VECTORS uint64_t readFourStreams(const uint64_t* words, int64_t count) {
  const int64_t quarter = count / 32 * 8;
  uint64_t bits = readOneStream(words + 4 * quarter, count - 4 * quarter);
#pragma omp simd reduction(^ : bits)
  for (int64_t i = 0; i < quarter; ++i) {
    bits ^= words[i] ^ words[quarter + i] ^ words[2 * quarter + i] ^ words[3 * quarter + i];
  }
  return bits;
}

}  // namespace

/// Reads `lines` cache lines of 64 bytes. The result keeps the loads alive.
extern "C" uint64_t bench_read(const uint64_t* words, int64_t lines, int32_t threads, bool fourStreams) {
  const auto read = fourStreams ? readFourStreams : readOneStream;
  if (threads == 1) return read(words, lines * 8);
  uint64_t bits = 0;
#pragma omp parallel for num_threads(threads) schedule(static) reduction(^ : bits)
  for (int32_t part = 0; part < threads; ++part) {
    const int64_t first = lines * part / threads;
    const int64_t last = lines * (part + 1) / threads;
    bits ^= read(words + first * 8, (last - first) * 8);
  }
  return bits;
}
