// Walks a list of axes like an odometer, taking up to two of them in blocks.
#pragma once

#include <helpers/plan.h>

#include <algorithm>

namespace tadpole::cpu {

struct Blocked {
  int axis = -1;
  LongType size = 1;
};

struct Blocking {
  Blocked first;
  Blocked second;

  LongType sizeOf(int axis) const { return axis == first.axis ? first.size : axis == second.axis ? second.size : 1; }

  LongType stepsIn(const Axes& axes) const {
    LongType steps = 1;
    for (int axis = 0; axis < axes.count; ++axis) steps *= ceilDiv(axes[axis].extent, sizeOf(axis));
    return steps;
  }
};

class Walk {
 public:
  Walk(const Axes& axes, const Blocking& blocking, LongType step) : axes_(axes), blocking_(blocking) {
    for (int axis = 0; axis < axes.count; ++axis) {
      coordinates_[axis] = 0;
      if (step == 0) continue;
      const LongType blocks = ceilDiv(axes[axis].extent, blocking.sizeOf(axis));
      coordinates_[axis] = step % blocks * blocking.sizeOf(axis);
      step /= blocks;
      at_ = at_ + axes[axis].stride * coordinates_[axis];
    }
  }

  const Offsets& at() const { return at_; }

  /// The size of the current block, which is short at the end of its axis.
  int extent(const Blocked& blocked) const {
    if (blocked.axis < 0) return 1;
    return static_cast<int>(std::min(blocked.size, axes_[blocked.axis].extent - coordinates_[blocked.axis]));
  }

  void next() {
    for (int axis = 0; axis < axes_.count; ++axis) {
      const LongType size = blocking_.sizeOf(axis);
      const bool fits = size < axes_[axis].extent - coordinates_[axis];
      const LongType move = fits ? size : -coordinates_[axis];
      coordinates_[axis] += move;
      at_ = at_ + axes_[axis].stride * move;
      if (fits) return;
    }
  }

 private:
  const Axes& axes_;
  const Blocking& blocking_;
  Offsets at_{};
  LongType coordinates_[Axes::kCapacity];
};

}  // namespace tadpole::cpu
