#include <engine/checks.h>
#include <engine/partial_state.h>
#include <engine/select.h>
#include <engine/validate.h>
#include <helpers/overlap.h>
#include <loops/cpu/run.h>
#include <loops/cpu/tile_writer.h>
#include <loops/ranking.h>

#include <utility>

namespace tadpole {

namespace {

template <class Key, int kBytes, class Lane>
struct WordRank {
  static int64_t of(const LongType& word, const folds::Settings& ranking) {
    using Element = folds::Bits<kBytes>;
    return rankOf<Key, kBytes>(folds::toLane<Lane, Element>(reinterpret_cast<const Element*>(&word)->value), ranking);
  }
};

}  // namespace

Partial::Reduction::Reduction(const Partial& partial) : partial_(partial), outputShapeInfo_(partial.outputShapeInfo()) {
  const Terms& terms = partial.terms_;
  checkParameters(partial.op(), terms.parameters);
  settings_ = folds::settingsFor(partial.op(), terms.type, partial.lengthOf(partial.rows()), terms.skipNan,
                                 terms.parameters.data(), terms.parameters.size());
  kernels_ = &cpu::activeInstructionSet().kernelsFor({partial.op(), settings_});
}

cpu::Tile Partial::Reduction::tileOf(std::span<const LongType> state, LongType output) const {
  return {reinterpret_cast<char*>(const_cast<LongType*>(&state[output * wordsEach()])), sizeof(LongType)};
}

void Partial::Reduction::prepareJob(Job& job, Input x, Result z, Result companion) const {
  const std::vector<LongType> dims = partial_.dims();
  const Request request{.op = partial_.op(),
                        .x = x,
                        .dims = dims,
                        .parameters = partial_.terms_.parameters,
                        .z = z,
                        .companion = companion};
  prepare(job, {.skipNan = partial_.terms_.skipNan}, request, false);
}

void Partial::Reduction::clear(std::span<LongType> state) const {
  for (LongType output = 0; output * wordsEach() < std::ssize(state); ++output)
    kernels_->clear(tileOf(state, output), 1);
}

void Partial::Reduction::update(std::span<LongType> state, Input block, LongType firstIndex, int threads) const {
  Job job;
  prepareJob(job, block, {nullptr, outputShapeInfo_.data()}, {});
  cpu::foldInto(job, threads, [&](cpu::Tile partials, int first, int lanes, const Offsets& at, const Offsets& stride) {
    for (int lane = 0; lane < lanes; ++lane)
      kernels_->merge(tileOf(state, at.out + lane * stride.out), partials, first + lane, 1, firstIndex, settings_);
  });
}

void Partial::Reduction::merge(std::span<LongType> state, std::span<const LongType> other) const {
  for (LongType output = 0; output * wordsEach() < std::ssize(state); ++output) {
    kernels_->merge(tileOf(state, output), tileOf(other, output), 0, 1, 0, settings_);
  }
}

void Partial::Reduction::finish(Result z, Result companion) const {
  // The outputs are checked against a stand-in for the whole array, whose offsets are the outputs' numbers.
  const Terms& terms = partial_.terms_;
  std::vector<LongType> extents = terms.extents;
  std::vector<LongType> strides(extents.size());
  extents[0] = partial_.endRow();
  for (LongType axis = std::ssize(extents) - 1, step = 1; axis > 0; --axis) {
    if (!contains(terms.reducedAxes, axis)) strides[axis] = std::exchange(step, step * extents[axis]);
  }
  Job job;
  prepareJob(job, {nullptr, shape::makeShapeInfo(terms.type, extents, strides).data()}, z, companion);
  const View zView("z", z.shapeInfo);
  zView.checkData(z.data);
  if (companion.shapeInfo != nullptr) {
    const View companionView("companion", companion.shapeInfo);
    companionView.checkData(companion.data);
    checkApart(companionView, companion.data, zView, z.data);
  }

  job.recipe.settings = settings_;
  const cpu::Blocking singly;
  cpu::Walk walk(job.plan.kept, singly, 0);
  for (LongType left = job.plan.outputs; left > 0; --left, walk.next()) {
    const Offsets at = job.plan.origin + walk.at();
    cpu::finishInto(job, {tileOf(partial_.state_, at.x), kernels_->finish}, 0, 1, at, {});
  }
}

std::vector<LongType> Partial::Ranking::shapeInfoOf(DataType type, LongType held) const {
  std::vector<LongType> extents = partial_.keptExtents();
  extents.push_back(held);
  const std::vector<LongType> dense = shape::makeDenseShapeInfo(type, extents);
  std::vector<LongType> strides;
  for (const LongType stride : shape::strides(dense.data())) strides.push_back(stride * (8 / sizeOf(type)));
  return shape::makeShapeInfo(type, extents, strides);
}

std::vector<LongType> Partial::Ranking::ofBlock(Input block, LongType firstIndex, int threads) const {
  const LongType held = heldBy(shape::shapeOf(block.shapeInfo)[0]);
  const LongType count = outputs_ * held;
  std::vector<LongType> state(2 * count);
  select({.threads = threads, .skipNan = partial_.terms_.skipNan},
         {.op = partial_.op(),
          .x = block,
          .dims = partial_.dims(),
          .values = {state.data() + count, shapeInfoOf(partial_.terms_.type, held).data()},
          .indices = {state.data(), shapeInfoOf(sd::INT64, held).data()}});
  for (LongType i = 0; i < count; ++i) state[i] += firstIndex;
  return state;
}

std::vector<LongType> Partial::Ranking::mergedWith(std::span<const LongType> other) const {
  if (other.empty()) return partial_.state_;
  const Terms& terms = partial_.terms_;
  const folds::Settings ranking = rankingFor(terms.type, !partial_.op().reversed, terms.skipNan);
  int64_t (*keyOf)(const LongType&, const folds::Settings&) = nullptr;
  visitRank<WordRank, 8>(terms.type, [&]<class F>(std::type_identity<F>) { keyOf = F::of; });

  const std::span<const LongType> sides[] = {partial_.state_, other};
  const LongType held[] = {std::ssize(sides[0]) / 2 / outputs_, std::ssize(sides[1]) / 2 / outputs_};
  const LongType merged = std::min(terms.k.value_or(0), held[0] + held[1]);
  std::vector<LongType> state(2 * outputs_ * merged);
  for (LongType output = 0; output < outputs_; ++output) {
    LongType next[] = {output * held[0], output * held[1]};
    const auto elementOf = [&](int side) -> const LongType& { return sides[side][outputs_ * held[side] + next[side]]; };
    const auto headOf = [&](int side) {
      if (next[side] == (output + 1) * held[side]) return Candidate::worst();
      return Candidate{keyOf(elementOf(side), ranking), sides[side][next[side]]};
    };
    for (LongType at = output * merged; at < (output + 1) * merged; ++at) {
      const int side = next[0] == (output + 1) * held[0] || headOf(1).beats(headOf(0)) ? 1 : 0;
      state[outputs_ * merged + at] = elementOf(side);
      state[at] = sides[side][next[side]++];
    }
  }
  return state;
}

void Partial::Ranking::finish(Result indices, Result values) const {
  const View view("indices", indices.shapeInfo);
  checkOutputType(partial_.op(), partial_.terms_.type, view, partial_.lengthOf(partial_.endRow()));
  // Selecting from the held elements checks the outputs and converts the values. They are in order already, so only
  // the indices are then left to put right.
  const LongType held = heldBy(partial_.rows());
  const std::vector<LongType>& state = partial_.state_;
  const LongType lastAxis[] = {-1};
  select({.skipNan = partial_.terms_.skipNan},
         {.op = partial_.op(),
          .x = {state.data() + outputs_ * held, shapeInfoOf(partial_.terms_.type, held).data()},
          .dims = lastAxis,
          .values = values,
          .indices = indices});
  for (LongType i = 0; i < view.length; ++i) {
    const LongType k = view.length / outputs_;
    const LongType offset = shape::getIndexOffset(i, indices.shapeInfo);
    const LongType index = state[i / k * held + i % k];
    if (view.type == sd::INT64) {
      static_cast<LongType*>(indices.data)[offset] = index;
    } else {
      static_cast<int32_t*>(indices.data)[offset] = static_cast<int32_t>(index);
    }
  }
}

}  // namespace tadpole
