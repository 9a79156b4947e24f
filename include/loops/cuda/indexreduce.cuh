// IndexReduce's device members, for a user's own kernel. They run on whatever one-dimensional grid that kernel has,
// on the folds of the library's kernels. Every thread of the grid must make the call, with descriptors and extraParams
// in device memory. A kernel cannot throw, so bad arguments trap.
#pragma once

#include <helpers/shape.h>
#include <loops/indexreduce.h>
#include <ops/recipe.h>

#include <loops/cuda/meeting.cuh>
#include <loops/cuda/piece.cuh>

namespace tadpole::gpu {

inline constexpr int kMostThreads = 1024;
/// libnd4j's layout of reductionBuffer: a slot for each block, then a count of finished blocks that is 0 on entry.
inline constexpr int kTicketByte = 65536;

/// The fold of an index op, chosen at compile time as `visitFold` chooses it at run time.
template <class X, class OpType>
struct IndexFold {
  static constexpr OpDefinition kOp = OpType::define();
  static constexpr bool kIsFloat = isFloating(kDataType<X>);
  using Lane = folds::SignedOfSize<sizeof(X) == 8 ? 8 : kNarrowestLane>;
  using IntegerKey = std::conditional_t<kOp.magnitude && std::is_signed_v<X>, folds::MagnitudeKey, folds::IntegerKey>;
  using Key = std::conditional_t<kIsFloat, folds::FloatKey<true>,
                                 std::conditional_t<std::is_same_v<X, bool>, folds::BoolKey, IntegerKey>>;

  struct AnyRange {
    template <int kBytes>
    __device__ static bool holds(Lane x, const folds::Settings& settings) {
      return kIsFloat && settings.signedRange ? folds::SignedRange::holds<kBytes>(x, settings)
                                              : folds::MaskedRange::holds<kBytes>(x, settings);
    }
  };
  using Type = std::conditional_t<kOp.fold == Fold::Find, folds::Find<AnyRange, sizeof(X), Lane>,
                                  folds::ArgExtremum<Key, sizeof(X), Lane>>;

  __device__ static folds::Settings settingsFor(const void* extraParams, LongType length) {
    constexpr OpDefinition op = OpType::define();
    Number parameters[3];
    if constexpr (op.takes == Takes::Condition) {
      if (extraParams == nullptr) __trap();
      for (int i = 0; i < 3; ++i)
        parameters[i] = folds::toLane<X, X>(static_cast<const folds::SignedOfSize<sizeof(X)>*>(extraParams)[i]);
      if (!(parameters[2].real >= 0 && parameters[2].real <= static_cast<int>(Match::NotFinite))) __trap();
    }
    return folds::settingsFor(op, kDataType<X>, length, false, parameters, 3);
  }
};

/// Calls `merge(into, from)` in a tree over the first `count` threads' items, which leaves the total in item 0.
template <class Merge>
__device__ void mergeInBlock(LongType thread, LongType count, Merge merge) {
  __syncthreads();
  while (count > 1) {
    const LongType upper = count / 2;
    count -= upper;
    if (thread < upper) merge(thread, thread + count);
    __syncthreads();
  }
}

/// Some axes of a descriptor, as bits.
struct AxesOf {
  const LongType* shapeInfo;
  uint64_t axes;

  __device__ LongType length() const {
    LongType product = shape::rank(shapeInfo) == 0 ? shape::length(shapeInfo) : 1;
    for (int axis = 0; axis < shape::rank(shapeInfo); ++axis)
      product *= (axes >> axis & 1) != 0 ? shape::shapeOf(shapeInfo)[axis] : 1;
    return product;
  }
  __device__ LongType offsetOf(LongType index) const {
    LongType offset = 0;
    for (int axis = shape::rank(shapeInfo) - 1; axis >= 0 && index != 0; --axis) {
      if ((axes >> axis & 1) == 0) continue;
      offset += index % shape::shapeOf(shapeInfo)[axis] * shape::stride(shapeInfo)[axis];
      index /= shape::shapeOf(shapeInfo)[axis];
    }
    return offset;
  }
};

/// One of `threads` threads' share of a TAD: pieces along its last axis, interleaved with its neighbours'.
template <class F>
__device__ typename F::Partial foldShare(const char* data, const AxesOf& tad, LongType thread, LongType threads,
                                         const folds::Settings& settings) {
  constexpr LongType kPiece = 8;
  constexpr LongType kBytes = sizeof(typename F::Element);
  auto partial = F::Partial::identity();
  const LongType length = tad.length();
  if (length == 0) return partial;
  const int last = 63 - __clzll(static_cast<LongType>(tad.axes));
  const LongType extent = last < 0 ? 1 : shape::shapeOf(tad.shapeInfo)[last];
  const LongType stride = last < 0 ? 0 : shape::stride(tad.shapeInfo)[last];
  const LongType lanes = min(ceilDiv(extent, kPiece), threads);
  const LongType slotsInRow = ceilDiv(extent, lanes * kPiece) * lanes;
  for (LongType slot = thread; slot < length / extent * slotsInRow; slot += threads) {
    const LongType start = slot % slotsInRow / lanes * lanes * kPiece + slot % lanes;
    if (start >= extent) continue;
    const LongType index = slot / slotsInRow * extent + start;
    const int count = static_cast<int>(min(ceilDiv(extent - start, lanes), kPiece));
    const SpacedElements<F, LongType> elements{data + tad.offsetOf(index) * kBytes, nullptr, lanes * stride * kBytes, 0,
                                               count};
    partial.merge(partialOf<F>(elements, index, lanes, settings), settings);
  }
  return partial;
}

/// One buffer for all ops, so that the form that takes an opcode does not hold six.
template <class Partial>
__device__ Partial blockTotal(const Partial& partial, const folds::Settings& settings, uint4* shared) {
  auto* partials = reinterpret_cast<Partial*>(shared);
  __syncthreads();
  partials[threadIdx.x] = partial;
  mergeInBlock(threadIdx.x, blockDim.x,
               [&](LongType into, LongType from) { partials[into].merge(partials[from], settings); });
  return partials[0];
}

inline __device__ uint4* blockPartials() {
  __shared__ uint4 partials[kMostThreads];
  return partials;
}

}  // namespace tadpole::gpu

namespace functions::indexreduce {

template <typename X, typename Z>
SD_DEVICE void IndexReduce<X, Z>::transform(int opNum, const void* x, const sd::LongType* xShapeInfo, void* extraParams,
                                            void* result, const sd::LongType* resultShapeInfo, sd::LongType* dimension,
                                            sd::LongType dimensionLength, int postProcessOrNot,
                                            sd::LongType* allocationBuffer, void* reductionBuffer,
                                            const sd::LongType* tadOnlyShapeInfo, const sd::LongType* tadOffsets) {
  DISPATCH_BY_OPNUM_TT(transform,
                       PARAMS(x, xShapeInfo, extraParams, result, resultShapeInfo, dimension, dimensionLength,
                              postProcessOrNot, allocationBuffer, reductionBuffer, tadOnlyShapeInfo, tadOffsets),
                       INDEX_REDUCE_OPS);
}

/// Blocks take TADs in turn; without a TAD pack they follow `dimension`. A result of one element is the whole array's,
/// which all blocks share if there is a reductionBuffer.
template <typename X, typename Z>
template <typename OpType>
SD_DEVICE void IndexReduce<X, Z>::transform(const void* x, const sd::LongType* xShapeInfo, void* extraParams,
                                            void* result, const sd::LongType* resultShapeInfo, sd::LongType* dimension,
                                            sd::LongType dimensionLength, int /*postProcessOrNot*/,
                                            sd::LongType* /*allocationBuffer*/, void* reductionBuffer,
                                            const sd::LongType* tadOnlyShapeInfo, const sd::LongType* tadOffsets) {
  using namespace tadpole;
  using Choice = gpu::IndexFold<X, OpType>;
  using F = typename Choice::Type;
  using Partial = typename F::Partial;
  const LongType outputs = shape::length(resultShapeInfo);
  if (outputs == 0) return;
  const bool hasPack = outputs > 1 && tadOnlyShapeInfo != nullptr && tadOffsets != nullptr;
  gpu::AxesOf tad{hasPack ? tadOnlyShapeInfo : xShapeInfo, 0};
  const int rank = shape::rank(tad.shapeInfo);
  if (outputs == 1 || hasPack) tad.axes = (uint64_t{1} << rank) - 1;
  for (LongType i = 0; outputs > 1 && !hasPack && i < dimensionLength; ++i) {
    if (dimension[i] < -rank || dimension[i] >= rank) __trap();
    tad.axes |= uint64_t{1} << (dimension[i] + rank) % rank;
  }
  const gpu::AxesOf kept{xShapeInfo, ~tad.axes};
  const LongType length = tad.length();
  const bool fits = hasPack ? outputs * length == shape::length(xShapeInfo) : outputs == 1 || outputs == kept.length();
  if (!fits || shape::dataType(xShapeInfo) != kDataType<X> || shape::dataType(resultShapeInfo) != kDataType<Z>)
    __trap();
  if ((length == 0 && !folds::Settles<Partial>) || length - 1 > folds::kHighest<Z>) __trap();

  const folds::Settings settings = Choice::settingsFor(extraParams, length);
  const auto totalOf = [&](const Partial& partial) { return gpu::blockTotal(partial, settings, gpu::blockPartials()); };
  const auto write = [&](const Partial& total, LongType output) {
    if (threadIdx.x != 0) return;
    gpu::writeResult(total, settings, {Finish::Plain, false, kDataType<Z>}, result,
                     shape::getIndexOffset(output, resultShapeInfo));
  };
  const auto* data = static_cast<const char*>(x);

  if (outputs > 1 || gridDim.x == 1 || reductionBuffer == nullptr) {
    for (LongType output = blockIdx.x; output < outputs; output += gridDim.x) {
      const LongType offset = hasPack ? tadOffsets[output] : kept.offsetOf(output);
      write(totalOf(gpu::foldShare<F>(data + offset * LongType{sizeof(X)}, tad, threadIdx.x, blockDim.x, settings)),
            output);
    }
    return;
  }
  const unsigned blocks = min(gridDim.x, static_cast<unsigned>(gpu::kTicketByte / sizeof(Partial)));
  if (blockIdx.x >= blocks) return;
  auto* saved = static_cast<Partial*>(reductionBuffer);
  auto* ticket = reinterpret_cast<unsigned*>(static_cast<char*>(reductionBuffer) + gpu::kTicketByte);
  const Partial own = totalOf(gpu::foldShare<F>(data, tad, LongType{blockIdx.x} * blockDim.x + threadIdx.x,
                                                LongType{blocks} * blockDim.x, settings));
  if (threadIdx.x == 0) saved[blockIdx.x] = own;
  if (!gpu::arrivesLast(ticket, blocks)) return;
  Partial partial = Partial::identity();
  for (unsigned block = threadIdx.x; block < blocks; block += blockDim.x)
    partial.merge(gpu::loadSaved(saved + block), settings);
  write(totalOf(partial), 0);
}

/// Leaves the winner of the first `numElements` partials, in shared memory, in partials[0]. Every thread of the block
/// calls it. A negative index marks a partial that holds no element.
template <typename X, typename Z>
template <typename OpType>
SD_DEVICE void IndexReduce<X, Z>::aggregatePartials(IndexValue<X>* partials, sd::LongType tid, sd::LongType numElements,
                                                    void* extraParams) {
  using namespace tadpole;
  using Choice = gpu::IndexFold<X, OpType>;
  using F = typename Choice::Type;
  const folds::Settings settings = Choice::settingsFor(extraParams, numElements);
  const auto partialOf = [&](const IndexValue<X>& item) {
    const gpu::SpacedElements<F, int> element{reinterpret_cast<const char*>(&item.value), nullptr, 0, 0, 1};
    return item.index < 0 ? F::Partial::identity() : gpu::partialOf<F>(element, item.index, 0, settings);
  };
  const LongType threads = blockDim.x;
  __syncthreads();
  const auto merge = [&](LongType into, LongType from) {
    auto winner = partialOf(partials[into]);
    winner.merge(partialOf(partials[from]), settings);
    if (winner.index == partials[from].index) partials[into] = partials[from];
  };
  for (LongType i = tid; i < numElements; i += threads) {
    if (partialOf(partials[i]).index < 0) partials[i].index = -1;  // It does not meet the condition.
    if (i != tid) merge(tid, i);
  }
  gpu::mergeInBlock(tid, min(numElements, threads), merge);
}

}  // namespace functions::indexreduce
