// What GCC and Clang are told about inlining. Other compilers see none of it.
#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define STEPWELL_DETAIL_HINT(...) __attribute__((__VA_ARGS__))
#else
#define STEPWELL_DETAIL_HINT(...)
#endif

// A step is quick only if its small functions and lambdas melt into one, which compilers won't do unasked.
#define STEPWELL_DETAIL_INLINE STEPWELL_DETAIL_HINT(always_inline)
