// The two 16-bit float types. They only store: arithmetic happens after conversion to float.
// The conversions are free of branches so that loops over them vectorise.
#pragma once

#include <system/common.h>

#include <cstdint>

/// IEEE 754 binary16. Conversion from float rounds to nearest, ties to even.
struct float16 {
  uint16_t bits;

  float16() = default;
  TADPOLE_INLINE float16(float value) : bits(encode(value)) {}

  TADPOLE_INLINE operator float() const {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const uint32_t magnitude = bits & 0x7fffU;
    const uint32_t subnormal = tadpole::bitCast<uint32_t>(static_cast<float>(static_cast<int>(magnitude)) * 0x1p-24F);
    const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 0x70000000U : 0x38000000U);
    return tadpole::bitCast<float>((magnitude < 0x400 ? subnormal : normal) | (bits & 0x8000U) << 16);
#endif
  }

 private:
  TADPOLE_INLINE static uint16_t encode(float value) {
#ifdef __CUDA_ARCH__
    uint16_t half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
#else
    const auto word = tadpole::bitCast<uint32_t>(value);
    const uint32_t magnitude = word & 0x7fffffffU;
    // Floats next to 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the rounding.
    const uint32_t subnormal = tadpole::bitCast<uint32_t>(tadpole::bitCast<float>(magnitude) + 0.5F) - 0x3f000000U;
    const uint32_t normal = (magnitude - 0x38000000U + 0xfffU + (magnitude >> 13 & 1)) >> 13;
    const uint32_t special = magnitude > 0x7f800000U ? 0x7e00 : 0x7c00;
    const uint32_t finite = magnitude < 0x38800000U ? subnormal : normal;
    return static_cast<uint16_t>((magnitude >= 0x47800000U ? special : finite) | (word >> 16 & 0x8000U));
#endif
  }
};

/// The upper half of a float. Conversion from float rounds to nearest, ties to even.
struct bfloat16 {
  uint16_t bits;

  bfloat16() = default;
  TADPOLE_INLINE bfloat16(float value) : bits(encode(tadpole::bitCast<uint32_t>(value))) {}
  TADPOLE_INLINE operator float() const { return tadpole::bitCast<float>(static_cast<uint32_t>(bits) << 16); }

 private:
  TADPOLE_INLINE static uint16_t encode(uint32_t word) {
    const bool isNan = (word & 0x7fffffffU) > 0x7f800000U;
    return static_cast<uint16_t>((isNan ? word | 0x400000U : word + 0x7fffU + (word >> 16 & 1)) >> 16);
  }
};
