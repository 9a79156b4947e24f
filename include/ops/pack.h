// N independent values that take each operation of lanes.h together. An all-pairs loop runs a fold on one, which
// gives it a register tile: the compiler loads each distinct operand once. A CUDA thread runs several TADs as one, and
// so pays once for each loop and branch.
#pragma once

#include <ops/lanes.h>

namespace tadpole::folds {

template <class T, int N>
struct Pack;

template <int N, class Function>
TADPOLE_INLINE auto packOf(Function itemAt) {
  Pack<decltype(itemAt(0)), N> pack;
  TADPOLE_UNROLL
  for (int i = 0; i < N; ++i) pack.items[i] = itemAt(i);
  return pack;
}

template <class T, int N>
struct Pack {
  using Lane = LaneOf<T>;
  T items[N];

  Pack() = default;
  template <Scalar S>
  TADPOLE_INLINE explicit Pack(S value) {
    TADPOLE_UNROLL
    for (int i = 0; i < N; ++i) items[i] = T(value);
  }
};

/// Any other value counts as a pack of one.
template <class V>
inline constexpr int kItems = 1;
template <class T, int N>
inline constexpr int kItems<Pack<T, N>> = N;
template <class T, int N>
using PackOrOne = std::conditional_t<N == 1, T, Pack<T, N>>;

template <class V>
TADPOLE_INLINE auto& itemOf(V& value, [[maybe_unused]] int i) {
  if constexpr (kItems<std::remove_const_t<V>> == 1) {
    return value;
  } else {
    return value.items[i];
  }
}

#define TADPOLE_LIFT(FUNCTION, PARAMETERS, ITEM)   \
  template <class T, int N>                        \
  TADPOLE_INLINE auto FUNCTION PARAMETERS {        \
    return packOf<N>([&](int i) { return ITEM; }); \
  }
#define TADPOLE_LIFT_UNARY(FUNCTION, CALL) TADPOLE_LIFT(FUNCTION, (const Pack<T, N>& a), CALL(a.items[i]))
#define TADPOLE_LIFT_BINARY(FUNCTION) \
  TADPOLE_LIFT(FUNCTION, (const Pack<T, N>& a, const Pack<T, N>& b), FUNCTION(a.items[i], b.items[i]))
#define TADPOLE_LIFT_OPERATOR(OP) \
  TADPOLE_LIFT(operator OP, (const Pack<T, N>& a, const Pack<T, N>& b), a.items[i] OP b.items[i])

TADPOLE_LIFT_UNARY(operator-, -)
TADPOLE_LIFT_UNARY(operator!, !)
TADPOLE_LIFT_UNARY(absOf, absOf)
TADPOLE_LIFT_UNARY(toReal, toReal)
TADPOLE_LIFT_UNARY(nearestInteger, nearestInteger)
TADPOLE_LIFT_UNARY(nanAsGreatest, nanAsGreatest)
TADPOLE_LIFT_UNARY(signFill, signFill)
TADPOLE_LIFT_UNARY(decay, decay)
TADPOLE_LIFT_UNARY(logarithm, logarithm)
TADPOLE_LIFT_BINARY(plus)
TADPOLE_LIFT_BINARY(times)
TADPOLE_LIFT_BINARY(maxOf)
TADPOLE_LIFT_BINARY(minOf)
TADPOLE_LIFT_OPERATOR(+)
TADPOLE_LIFT_OPERATOR(-)
TADPOLE_LIFT_OPERATOR(*)
TADPOLE_LIFT_OPERATOR(/)
TADPOLE_LIFT_OPERATOR(&)
TADPOLE_LIFT_OPERATOR(^)
TADPOLE_LIFT_OPERATOR(<)
TADPOLE_LIFT_OPERATOR(<=)
TADPOLE_LIFT_OPERATOR(==)
TADPOLE_LIFT_OPERATOR(&&)
TADPOLE_LIFT_OPERATOR(||)
TADPOLE_LIFT(mulAdd, (const Pack<T, N>& a, const Pack<T, N>& b, const Pack<T, N>& c),
             mulAdd(a.items[i], b.items[i], c.items[i]))

#undef TADPOLE_LIFT_OPERATOR
#undef TADPOLE_LIFT_BINARY
#undef TADPOLE_LIFT_UNARY
#undef TADPOLE_LIFT

template <class To, class T, int N>
TADPOLE_INLINE auto as(const Pack<T, N>& a) {
  return packOf<N>([&](int i) { return as<To>(a.items[i]); });
}

template <class M, class T, int N>
TADPOLE_INLINE auto select(const Pack<M, N>& condition, const Pack<T, N>& yes, const Pack<T, N>& no) {
  return packOf<N>([&](int i) { return select(condition.items[i], yes.items[i], no.items[i]); });
}

template <class M, int N>
TADPOLE_INLINE bool anyLane(const Pack<M, N>& condition) {
  M any = condition.items[0];
  TADPOLE_UNROLL
  for (int i = 1; i < N; ++i) any = any || condition.items[i];
  return anyLane(any);
}

}  // namespace tadpole::folds
