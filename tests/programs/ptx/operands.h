// Short forms of asm statements. WORD("neg.s32 %0, %1;", R(1)) is the result of that instruction on an input that the
// compiler cannot fold.
#pragma once

#include "../device/expect.h"

#define RESULT(Type, constraint, text, ...)                                                                            \
  ({                                                                                                                   \
    Type result;                                                                                                       \
    asm volatile(text : constraint(result) : __VA_ARGS__);                                                             \
    result;                                                                                                            \
  })
#define SHORT(...) RESULT(unsigned short, "=h", __VA_ARGS__)
#define WORD(...) RESULT(unsigned, "=r", __VA_ARGS__)
#define INT(...) RESULT(int, "=r", __VA_ARGS__)
#define LONG(...) RESULT(unsigned long long, "=l", __VA_ARGS__)
#define FLOAT(...) RESULT(float, "=f", __VA_ARGS__)
#define DOUBLE(...) RESULT(double, "=d", __VA_ARGS__)
// For an instruction that sets the predicate p.
#define HOLDS(text, ...) WORD("{ .reg .pred p, q; " text " selp.u32 %0, 1, 0, p; }", __VA_ARGS__)

#define A " %0, %1;"
#define AB " %0, %1, %2;"
#define ABC " %0, %1, %2, %3;"

#define H(value) "h"(V((unsigned short)(value)))
#define R(value) "r"(V((unsigned)(value)))
#define L(value) "l"(V((unsigned long long)(value)))
#define F(value) "f"(V((float)(value)))
#define D(value) "d"(V((double)(value)))

__device__ inline unsigned shared_address(const void *pointer) {
  return (unsigned)__cvta_generic_to_shared(pointer);
}
