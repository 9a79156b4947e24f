#include <helpers/overlap.h>
#include <helpers/refuse.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace tadpole {

namespace {

/// Decides whether steps along some axes can add up to a distance in a given range. That is a knapsack problem, but
/// taking the longest strides first leaves one or two choices for each axis of a view cut from a dense array.
class Reach {
 public:
  void addAxis(LongType stride, LongType steps) {
    if (stride == 0 || steps == 0) return;
    stride = std::abs(stride);
    int at = 0;
    while (at < count_ && terms_[at].stride < stride) ++at;
    if (at < count_ && terms_[at].stride == stride) {
      terms_[at].steps += steps;
      return;
    }
    std::copy_backward(terms_ + at, terms_ + count_, terms_ + count_ + 1);
    terms_[at] = {stride, steps, 0, 0};
    ++count_;
  }

  /// Also true where the search runs out of patience, which takes strides built for the purpose.
  bool mayHit(LongType low, LongType high) {
    for (int i = 0; i < count_; ++i) {
      terms_[i].span = terms_[i].stride * terms_[i].steps + (i > 0 ? terms_[i - 1].span : 0);
      terms_[i].divisor = std::gcd(terms_[i].stride, i > 0 ? terms_[i - 1].divisor : 0);
    }
    return search(count_ - 1, low, high);
  }

 private:
  struct Term {
    LongType stride;
    LongType steps;
    LongType span;     ///< Of this term and the shorter ones.
    LongType divisor;  ///< Likewise.
  };

  // NOLINTNEXTLINE(misc-no-recursion): one level for each axis.
  bool search(int top, LongType low, LongType high) {
    if (top < 0 || high < 0) return low <= 0 && high >= 0;
    const Term& term = terms_[top];
    if (high / term.divisor * term.divisor < low) return false;
    const LongType rest = top > 0 ? terms_[top - 1].span : 0;
    const LongType most = std::min(term.steps, high / term.stride);
    for (LongType steps = ceilDiv(std::max(low - rest, LongType{0}), term.stride); steps <= most; ++steps) {
      if (--patience_ < 0 || search(top - 1, low - steps * term.stride, high - steps * term.stride)) return true;
    }
    return false;
  }

  Term terms_[2 * SD_MAX_RANK];
  int count_ = 0;
  int patience_ = 1 << 22;
};

/// Whether each stride steps over all the axes after it, as in a row-major array or a slice of one.
bool isNested(const View& view) {
  LongType span = 0;
  for (int axis = view.rank - 1; axis >= 0; --axis) {
    if (view.extents[axis] == 1) continue;
    if (std::abs(view.strides[axis]) <= span) return false;
    span += std::abs(view.strides[axis]) * (view.extents[axis] - 1);
  }
  return true;
}

}  // namespace

void checkDistinctElements(const View& output) {
  if (output.length <= 1 || isNested(output)) return;
  // Two elements that coincide first differ at some axis: by 1 to extent - 1 there, and either way at later ones.
  for (int first = 0; first < output.rank; ++first) {
    if (output.extents[first] == 1) continue;
    Reach reach;
    reach.addAxis(output.strides[first], output.extents[first] - 2);
    LongType distance = -std::abs(output.strides[first]);
    for (int axis = first + 1; axis < output.rank; ++axis) {
      if (output.extents[axis] == 1) continue;
      reach.addAxis(output.strides[axis], output.extents[axis] - 1);
      reach.addAxis(output.strides[axis], output.extents[axis] - 1);
      distance += std::abs(output.strides[axis]) * (output.extents[axis] - 1);
    }
    if (output.strides[first] == 0 || reach.mayHit(distance, distance)) {
      refuse(output.name, " has the shape ", output.shape(), " and the strides ",
             std::span(output.strides, output.shape().size()),
             ", so its elements overlap; expected each at its own address");
    }
  }
}

void checkApart(const View& output, const void* outputData, const View& other, const void* otherData) {
  // From the output's first element to the other's last, walking the other backwards.
  const auto gap = static_cast<LongType>(reinterpret_cast<uintptr_t>(otherData) + other.endByte - other.elementBytes -
                                         (reinterpret_cast<uintptr_t>(outputData) + output.firstByte));
  const LongType spans = (output.endByte - output.firstByte) + (other.endByte - other.firstByte);
  if (gap <= -other.elementBytes || gap >= spans - other.elementBytes || output.length == 0 || other.length == 0)
    return;
  Reach reach;
  for (const View* view : {&output, &other}) {
    for (int axis = 0; axis < view->rank; ++axis) {
      if (view->extents[axis] > 1) reach.addAxis(view->strides[axis] * view->elementBytes, view->extents[axis] - 1);
    }
  }
  if (reach.mayHit(gap - output.elementBytes + 1, gap + other.elementBytes - 1)) {
    refuse(output.name, " at ", outputData, " overlaps ", other.name, " at ", otherData,
           "; expected them to share no element");
  }
}

}  // namespace tadpole
