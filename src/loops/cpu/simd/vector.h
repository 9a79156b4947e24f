// The operations of ops/lanes.h on Highway vectors, with what Highway 1.0.3 lacks or gets wrong filled in.
// Everything in this folder is compiled once for each instruction set, in the namespace TADPOLE_ISA.
#pragma once

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>
#include <loops/cpu/prefetch.h>
#include <ops/lanes.h>

namespace tadpole::cpu::TADPOLE_ISA {

namespace hn = hwy::HWY_NAMESPACE;
using folds::Scalar;
using folds::SignedOfSize;

inline constexpr int kVectorBytes = hn::MaxLanes(hn::ScalableTag<uint8_t>());
static_assert(kVectorBytes >= 16, "Highway fell back to its scalar target: check the compiler flags");
template <class T>
inline constexpr int kLanes = kVectorBytes / static_cast<int>(sizeof(T));

/// The result of a comparison. It serves every lane type of its width.
template <int kBytes, int N>
struct Mask {
  using Lane = bool;
  using Tag = hn::FixedTag<SignedOfSize<kBytes>, N>;
  hn::Mask<Tag> raw;

  SD_INLINE friend Mask operator&&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
  SD_INLINE friend Mask operator||(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }
  SD_INLINE friend Mask operator!(Mask a) { return {hn::Not(a.raw)}; }
  SD_INLINE friend bool anyLane(Mask a) { return !hn::AllFalse(Tag(), a.raw); }

  SD_INLINE static Mask firstLanes(int count) { return {hn::FirstN(Tag(), count)}; }
  SD_INLINE int count() const { return static_cast<int>(hn::CountTrue(Tag(), raw)); }
  /// Lane i is bit i.
  SD_INLINE uint64_t bits() const {
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(Tag(), raw, bytes);
    std::make_unsigned_t<SignedOfSize<(N + 7) / 8>> word;
    __builtin_memcpy(&word, bytes, sizeof(word));
    return word;
  }
};

template <class T, int N = kLanes<T>>
struct Vector {
  using Lane = T;
  using Tag = hn::FixedTag<T, N>;
  using Raw = hn::Vec<Tag>;
  using Test = Mask<sizeof(T), N>;
  Raw raw;

  Vector() = default;
  SD_INLINE Vector(Raw value) : raw(value) {}  // NOLINT(google-explicit-constructor)
  template <Scalar S>
  SD_INLINE explicit Vector(S value) : raw(hn::Set(Tag(), static_cast<T>(value))) {}

  SD_INLINE static Vector laneNumbers() { return hn::Iota(Tag(), 0); }
  SD_INLINE void store(T* to) const { hn::StoreU(raw, Tag(), to); }
  SD_INLINE void storeAlternating(Vector odd, T* to) const { hn::StoreInterleaved2(raw, odd.raw, Tag(), to); }

  SD_INLINE friend Vector operator+(Vector a, Vector b) { return hn::Add(a.raw, b.raw); }
  SD_INLINE friend Vector operator-(Vector a, Vector b) { return hn::Sub(a.raw, b.raw); }
  SD_INLINE friend Vector operator-(Vector a) { return hn::Neg(a.raw); }
  SD_INLINE friend Vector operator/(Vector a, Vector b) { return hn::Div(a.raw, b.raw); }
  SD_INLINE friend Vector operator&(Vector a, Vector b) { return hn::And(a.raw, b.raw); }
  SD_INLINE friend Vector operator^(Vector a, Vector b) { return hn::Xor(a.raw, b.raw); }
  SD_INLINE friend Vector operator*(Vector a, Vector b) {
    if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
      const hn::RebindToUnsigned<Tag> wide;
      const hn::Repartition<uint32_t, Tag> halves;
      const auto low = [&](Vector v) { return hn::BitCast(halves, v.raw); };
      const auto high = [&](Vector v) { return hn::BitCast(halves, hn::ShiftRight<32>(hn::BitCast(wide, v.raw))); };
      const auto cross = hn::Add(hn::MulEven(low(a), high(b)), hn::MulEven(high(a), low(b)));
      return hn::BitCast(Tag(), hn::Add(hn::MulEven(low(a), low(b)), hn::ShiftLeft<32>(cross)));
    } else {
      return hn::Mul(a.raw, b.raw);
    }
  }

  SD_INLINE friend Test operator<(Vector a, Vector b) { return test(hn::Lt(a.raw, b.raw)); }
  SD_INLINE friend Test operator<=(Vector a, Vector b) { return test(hn::Le(a.raw, b.raw)); }
  SD_INLINE friend Test operator==(Vector a, Vector b) { return test(hn::Eq(a.raw, b.raw)); }

  SD_INLINE friend Vector select(Test condition, Vector yes, Vector no) {
    return hn::IfThenElse(hn::RebindMask(Tag(), condition.raw), yes.raw, no.raw);
  }
  SD_INLINE friend Vector plus(Vector a, Vector b) { return a + b; }
  SD_INLINE friend Vector times(Vector a, Vector b) { return a * b; }
  SD_INLINE friend Vector absOf(Vector a) { return hn::Abs(a.raw); }
  SD_INLINE friend Vector maxOf(Vector a, Vector b) { return hn::Max(a.raw, b.raw); }
  SD_INLINE friend Vector minOf(Vector a, Vector b) { return hn::Min(a.raw, b.raw); }
  SD_INLINE friend Vector signFill(Vector a) { return hn::BroadcastSignBit(a.raw); }
  SD_INLINE friend Vector mulAdd(Vector a, Vector b, Vector c) {
    if constexpr (std::is_integral_v<T>) {
      return a * b + c;
    } else {
      return hn::MulAdd(a.raw, b.raw, c.raw);
    }
  }

  SD_INLINE friend Vector nanAsGreatest(Vector x) { return lesserOr(x, Vector(folds::kInfinity<T>)); }

  // Highway's Exp and Log are only specified for ordinary arguments.
  SD_INLINE friend Vector decay(Vector x) {
    if constexpr (std::is_same_v<T, float>) {
      return floatDecay(x);
    } else {
      return select(x <= Vector(0), hn::Exp(Tag(), maxOf(x, Vector(-800)).raw), x);
    }
  }
  SD_INLINE friend Vector logarithm(Vector x) {
    const Vector special =
        select(x == Vector(0), Vector(-folds::kInfinity<T>), select(x < Vector(0), Vector(folds::kNan), x));
    return select(Vector(0) < x && x <= Vector(folds::kHighest<T>), hn::Log(Tag(), x.raw), special);
  }

 private:
  /// With a NaN, these give `otherwise`. That is x86's own rule, and so one instruction.
  SD_INLINE static Vector lesserOr(Vector a, Vector otherwise) {
    return HWY_ARCH_X86 ? minOf(a, otherwise) : select(a < otherwise, a, otherwise);
  }
  SD_INLINE static Vector greaterOr(Vector a, Vector otherwise) {
    return HWY_ARCH_X86 ? maxOf(a, otherwise) : select(otherwise < a, a, otherwise);
  }

  /// 2^n e^r, within 3 u of e^x or u of 1, in a third of the instructions of Highway's Exp. At the ends of the clamp,
  /// 2^n has the bits of 0 and of infinity.
  SD_INLINE static Vector floatDecay(Vector given) {
    const Vector x = lesserOr(Vector(89), greaterOr(Vector(-88), given));
    const Vector n = hn::Round((x * Vector(1.44269504F)).raw);
    const Vector r = mulAdd(n, Vector(-0.693147181F), x);
    Vector sum(0.00829025886F);
    sum = mulAdd(sum, r, Vector(0.0418982303F));
    sum = mulAdd(sum, r, Vector(0.166676387F));
    sum = mulAdd(sum, r, Vector(0.499991473F));
    sum = mulAdd(sum, r, Vector(0.999999706F));
    sum = mulAdd(sum, r, Vector(1));
    const Vector biased = n + Vector(0x1p23F + 127);
    return sum * hn::BitCast(Tag(), hn::ShiftLeft<23>(hn::BitCast(hn::RebindToSigned<Tag>(), biased.raw)));
  }

  SD_INLINE static Test test(hn::Mask<Tag> mask) { return {hn::RebindMask(typename Test::Tag(), mask)}; }
};

template <class To, class T, int N>
SD_INLINE Vector<To, N> as(Vector<T, N> value) {
  return hn::BitCast(hn::FixedTag<To, N>(), value.raw);
}

template <class T, int N>
SD_INLINE auto toReal(Vector<T, N> value) {
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8) {
    return Vector<double, N>(hn::ConvertTo(hn::FixedTag<double, N>(), value.raw));
  } else {
    return value;
  }
}

template <int N>
SD_INLINE Vector<int64_t, N> nearestInteger(Vector<double, N> value) {
  return hn::ConvertTo(hn::FixedTag<int64_t, N>(), hn::Round(value.raw));
}

/// Combines all lanes, in a fixed order.
template <class Combine, class T, int N>
SD_INLINE T across(Combine combine, Vector<T, N> value) {
  if constexpr (N == 1) {
    return hn::GetLane(value.raw);
  } else {
    using Half = Vector<T, N / 2>;
    const typename Half::Tag half;
    return across(combine, combine(Half(hn::LowerHalf(half, value.raw)), Half(hn::UpperHalf(half, value.raw))));
  }
}

/// A vector of elements as lanes; the vector form of folds::toLane.
template <class Lane, class Element>
SD_INLINE Vector<Lane> load(const char* from) {
  using V = Vector<Lane>;
  const typename V::Tag tag;
  const auto read = [&]<class T>(std::type_identity<T>) {
    return hn::LoadU(hn::Rebind<T, typename V::Tag>(), reinterpret_cast<const T*>(from));
  };
  if constexpr (folds::LoadsAsReal<Element>) {
    using Integer = typename Element::Integer;
    const auto stored = read(std::type_identity<Integer>{});
    const hn::Rebind<int32_t, typename V::Tag> words;
    if constexpr (sizeof(Integer) == 8) {
      return hn::ConvertTo(tag, stored);
    } else if constexpr (sizeof(Integer) == 2) {
      return hn::PromoteTo(tag, hn::PromoteTo(words, stored));
    } else if constexpr (std::is_signed_v<Integer>) {
      return hn::PromoteTo(tag, stored);
    } else {
      return V(hn::PromoteTo(tag, hn::Xor(hn::BitCast(words, stored), hn::SignBit(words)))) + V(0x1p31);
    }
  } else if constexpr (sizeof(Element) == sizeof(Lane)) {
    return read(std::type_identity<Lane>{});
  } else if constexpr (std::is_same_v<Element, bool>) {
    return minOf(load<Lane, uint8_t>(from), V(1));
  } else if constexpr (std::is_same_v<Element, uint32_t>) {
    return hn::BitCast(tag,
                       hn::PromoteTo(hn::RebindToUnsigned<typename V::Tag>(), read(std::type_identity<Element>{})));
  } else if constexpr (std::is_same_v<Element, bfloat16>) {
    return hn::BitCast(tag, hn::ShiftLeft<16>(load<int32_t, uint16_t>(from).raw));
  } else if constexpr (std::is_same_v<Element, float16>) {
#ifdef __F16C__
    return hn::PromoteTo(tag, read(std::type_identity<hwy::float16_t>{}));
#else
    // Without the instruction, Highway makes infinities and NaNs finite.
    using Word = Vector<int32_t>;
    const Word bits = hn::ShiftLeft<13>(load<int32_t, int16_t>(from).raw);
    const Word magnitude = bits & Word(0x0fffe000);
    const V finite = as<float>(magnitude) * V(0x1p112F);
    const Word value = select(magnitude < Word(0x0f800000), as<int32_t>(finite), magnitude + Word(0x70000000));
    return as<float>(value ^ (bits & Word(folds::kLowest<int32_t>)));
#endif
  } else {
    return hn::PromoteTo(tag, read(std::type_identity<Element>{}));
  }
}

}  // namespace tadpole::cpu::TADPOLE_ISA
