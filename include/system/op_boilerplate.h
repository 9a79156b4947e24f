// Macros that turn the lists of legacy_ops.h into enums, table rows and switches.
#pragma once

#include <system/common.h>

// Boost before 1.75 assumes that nvcc has no variadic macros.
#ifndef BOOST_PP_VARIADICS
#define BOOST_PP_VARIADICS 1
#endif

#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/tuple/elem.hpp>
#include <boost/preprocessor/tuple/rem.hpp>
#include <boost/preprocessor/variadic/size.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

/// Pass a comma-separated list as one macro argument.
#define PARAMS(...) (__VA_ARGS__)
#define OPS_A(...) __VA_ARGS__

/// Expands ROW(data, number, class name) for each op of a list.
#define TADPOLE_FOR_EACH_OP(ROW, DATA, ...) \
  BOOST_PP_SEQ_FOR_EACH(TADPOLE_UNPACK_OP, (ROW, DATA), BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__))
#define TADPOLE_UNPACK_OP(R, ROW_AND_DATA, OP)                                              \
  TADPOLE_APPLY(BOOST_PP_TUPLE_ELEM(0, ROW_AND_DATA), BOOST_PP_TUPLE_ELEM(1, ROW_AND_DATA), \
                BOOST_PP_TUPLE_ELEM(0, OP), BOOST_PP_TUPLE_ELEM(1, OP))
#define TADPOLE_APPLY(MACRO, ...) MACRO(__VA_ARGS__)

/// The enumerators of a list: `enum Ops { BUILD_ENUMERATION(INDEX_REDUCE_OPS) };`
#define BUILD_ENUMERATION(...) TADPOLE_FOR_EACH_OP(TADPOLE_ENUMERATOR, ~, __VA_ARGS__)
#define TADPOLE_ENUMERATOR(DATA, NUMBER, OP) OP = (NUMBER),

/// Switch on a variable `opNum` and return `NAME<simdOps::Op<X>>(arguments)`, or `Op<X, Z>` for the _TT forms:
/// `DISPATCH_BY_OPNUM_TT(exec, PARAMS(x, xShapeInfo), INDEX_REDUCE_OPS);`
/// An unknown opcode throws std::invalid_argument on the host, and traps in a kernel.
#define DISPATCH_BY_OPNUM_T(NAME, ARGUMENTS, ...) TADPOLE_DISPATCH((NAME, (X), ARGUMENTS), __VA_ARGS__)
#define DISPATCH_BY_OPNUM_TT(NAME, ARGUMENTS, ...) TADPOLE_DISPATCH((NAME, (X, Z), ARGUMENTS), __VA_ARGS__)
#define RETURNING_DISPATCH_BY_OPNUM_T DISPATCH_BY_OPNUM_T
#define RETURNING_DISPATCH_BY_OPNUM_TT DISPATCH_BY_OPNUM_TT

#define TADPOLE_DISPATCH(CALL, ...)                                               \
  switch (opNum) {                                                                \
    TADPOLE_FOR_EACH_OP(TADPOLE_DISPATCH_CASE, CALL, __VA_ARGS__)                 \
    default: ::tadpole::refuseOpcode(opNum, BOOST_PP_VARIADIC_SIZE(__VA_ARGS__)); \
  }
#define TADPOLE_DISPATCH_CASE(CALL, NUMBER, OP) TADPOLE_DISPATCH_CALL(NUMBER, OP, BOOST_PP_REM CALL)
#define TADPOLE_DISPATCH_CALL(...) TADPOLE_DISPATCH_RETURN(__VA_ARGS__)
#define TADPOLE_DISPATCH_RETURN(NUMBER, OP, NAME, TYPES, ARGUMENTS) \
  case NUMBER: return NAME<simdOps::OP<BOOST_PP_REM TYPES>> ARGUMENTS;

namespace tadpole {

[[noreturn]] SD_LIB_EXPORT void throwUnknownOpcode(int opNum, int opCount);

[[noreturn]] TADPOLE_INLINE void refuseOpcode([[maybe_unused]] int opNum, [[maybe_unused]] int opCount) {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#else
  throwUnknownOpcode(opNum, opCount);
#endif
}

}  // namespace tadpole
