// The 13 element types, under libnd4j's numbers.
#pragma once

#include <system/common.h>
#include <types/float16.h>

#include <cstdint>
#include <type_traits>

namespace sd {

enum DataType : int {
  INHERIT = 0,  ///< Not a type: "none" or "let the library pick".
  BOOL = 1,
  HALF = 3,
  FLOAT32 = 5,
  DOUBLE = 6,
  INT8 = 7,
  INT16 = 8,
  INT32 = 9,
  INT64 = 10,
  UINT8 = 11,
  UINT16 = 12,
  UINT32 = 13,
  UINT64 = 14,
  BFLOAT16 = 17,
};

}  // namespace sd

/// Calls ROW(enumerator, C++ type, name, bits in a shapeInfo's options word) for each type, in the order of
/// libnd4j's decoding priority.
#define TADPOLE_DATA_TYPES(ROW)              \
  ROW(FLOAT32, float, "float32", 0x2000)     \
  ROW(DOUBLE, double, "float64", 0x4000)     \
  ROW(HALF, float16, "float16", 0x1000)      \
  ROW(BFLOAT16, bfloat16, "bfloat16", 0x800) \
  ROW(BOOL, bool, "bool", 0x80000)           \
  ROW(UINT8, uint8_t, "uint8", 0x808000)     \
  ROW(UINT16, uint16_t, "uint16", 0x810000)  \
  ROW(UINT32, uint32_t, "uint32", 0x820000)  \
  ROW(UINT64, uint64_t, "uint64", 0x840000)  \
  ROW(INT8, int8_t, "int8", 0x8000)          \
  ROW(INT16, int16_t, "int16", 0x10000)      \
  ROW(INT32, int32_t, "int32", 0x20000)      \
  ROW(INT64, int64_t, "int64", 0x40000)

namespace tadpole {

using sd::DataType;

/// Bytes of one element; 0 for a value that is not one of the 13 types.
TADPOLE_INLINE constexpr int sizeOf(DataType type) {
#define TADPOLE_ROW(ID, T, NAME, BITS) type == sd::ID ? static_cast<int>(sizeof(T)):
  return TADPOLE_DATA_TYPES(TADPOLE_ROW) 0;
#undef TADPOLE_ROW
}

TADPOLE_INLINE constexpr const char* nameOf(DataType type) {
#define TADPOLE_ROW(ID, T, NAME, BITS) type == sd::ID ? (NAME):
  return TADPOLE_DATA_TYPES(TADPOLE_ROW) "unknown";
#undef TADPOLE_ROW
}

TADPOLE_INLINE constexpr bool isFloating(DataType type) {
  return type == sd::FLOAT32 || type == sd::DOUBLE || type == sd::HALF || type == sd::BFLOAT16;
}
TADPOLE_INLINE constexpr bool isSignedInteger(DataType type) { return type >= sd::INT8 && type <= sd::INT64; }
TADPOLE_INLINE constexpr bool isUnsignedInteger(DataType type) { return type >= sd::UINT8 && type <= sd::UINT64; }

/// The DataType of a C++ type. Integers go by size and sign, so `long` and `long long` are both INT64.
template <class T>
inline constexpr DataType kDataType = [] {
  if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
    constexpr int kLog2Size = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<DataType>((std::is_signed_v<T> ? sd::INT8 : sd::UINT8) + kLog2Size);
  } else {
#define TADPOLE_ROW(ID, U, NAME, BITS) std::is_same_v<T, U> ? sd::ID:
    return TADPOLE_DATA_TYPES(TADPOLE_ROW) sd::INHERIT;
#undef TADPOLE_ROW
  }
}();

/// Returns `visitor(std::type_identity<T>{})` for the C++ type T of `type`, which must be one of the 13.
template <class Visitor>
SD_INLINE decltype(auto) visitType(DataType type, Visitor&& visitor) {
  switch (type) {
#define TADPOLE_ROW(ID, T, NAME, BITS) \
  case sd::ID: return visitor(std::type_identity<T>{});
    TADPOLE_DATA_TYPES(TADPOLE_ROW)
#undef TADPOLE_ROW
    default: __builtin_unreachable();
  }
}

}  // namespace tadpole
