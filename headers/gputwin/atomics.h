// Atomic operations and fences. As on a GPU, the operations are relaxed: they order nothing but themselves.
#pragma once

#include <gputwin/bits.h>
#include <vector_types.h>

__GPUTWIN_DEVICE void __threadfence_block() {
  __gputwin_block_scope();
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_WRKGRP);
}
__GPUTWIN_DEVICE void __threadfence() {
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_DEVICE);
}
__GPUTWIN_DEVICE void __threadfence_system() {
  __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, __MEMORY_SCOPE_SYSTEM);
}

#define __GPUTWIN_UPDATE(Value, name, builtin, scope)                                                                  \
  __GPUTWIN_DEVICE Value name(Value *address, Value value) {                                                           \
    if (scope == __MEMORY_SCOPE_WRKGRP) __gputwin_block_scope();                                                       \
    return __scoped_atomic_##builtin(address, value, __ATOMIC_RELAXED, scope);                                         \
  }
#define __GPUTWIN_COMPARE_AND_SWAP(Value, suffix, scope)                                                               \
  __GPUTWIN_DEVICE Value atomicCAS##suffix(Value *address, Value expected, Value value) {                              \
    if (scope == __MEMORY_SCOPE_WRKGRP) __gputwin_block_scope();                                                       \
    __scoped_atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope);   \
    return expected;                                                                                                   \
  }
#define __GPUTWIN_ADD(Value, suffix, scope) __GPUTWIN_UPDATE(Value, atomicAdd##suffix, fetch_add, scope)
#define __GPUTWIN_SUBTRACT(Value, suffix, scope) __GPUTWIN_UPDATE(Value, atomicSub##suffix, fetch_sub, scope)
#define __GPUTWIN_EXCHANGE(Value, suffix, scope)                                                                       \
  __GPUTWIN_DEVICE Value atomicExch##suffix(Value *address, Value value) {                                             \
    Value old;                                                                                                         \
    if (scope == __MEMORY_SCOPE_WRKGRP) __gputwin_block_scope();                                                       \
    __scoped_atomic_exchange(address, &value, &old, __ATOMIC_RELAXED, scope);                                          \
    return old;                                                                                                        \
  }
#define __GPUTWIN_EXTREMES(Value, suffix, scope)                                                                       \
  __GPUTWIN_UPDATE(Value, atomicMin##suffix, fetch_min, scope)                                                         \
  __GPUTWIN_UPDATE(Value, atomicMax##suffix, fetch_max, scope)
#define __GPUTWIN_BITWISE(Value, suffix, scope)                                                                        \
  __GPUTWIN_UPDATE(Value, atomicAnd##suffix, fetch_and, scope)                                                         \
  __GPUTWIN_UPDATE(Value, atomicOr##suffix, fetch_or, scope)                                                           \
  __GPUTWIN_UPDATE(Value, atomicXor##suffix, fetch_xor, scope)
#define __GPUTWIN_INTEGER(...)                                                                                         \
  __GPUTWIN_ADD(__VA_ARGS__)                                                                                           \
  __GPUTWIN_EXCHANGE(__VA_ARGS__)                                                                                      \
  __GPUTWIN_EXTREMES(__VA_ARGS__) __GPUTWIN_BITWISE(__VA_ARGS__) __GPUTWIN_COMPARE_AND_SWAP(__VA_ARGS__)

// Programs define the overloads that their vendor lacks, so each language gets exactly its own.
#define __GPUTWIN_COMMON(suffix, scope)                                                                                \
  __GPUTWIN_INTEGER(int, suffix, scope)                                                                                \
  __GPUTWIN_INTEGER(unsigned, suffix, scope)                                                                           \
  __GPUTWIN_INTEGER(unsigned long long, suffix, scope)                                                                 \
  __GPUTWIN_SUBTRACT(int, suffix, scope)                                                                               \
  __GPUTWIN_SUBTRACT(unsigned, suffix, scope)                                                                          \
  __GPUTWIN_EXTREMES(long long, suffix, scope)                                                                         \
  __GPUTWIN_ADD(float, suffix, scope)                                                                                  \
  __GPUTWIN_ADD(double, suffix, scope)                                                                                 \
  __GPUTWIN_EXCHANGE(float, suffix, scope)                                                                             \
  __GPUTWIN_UPDATE(unsigned, atomicInc##suffix, fetch_uinc, scope)                                                     \
  __GPUTWIN_UPDATE(unsigned, atomicDec##suffix, fetch_udec, scope)

#ifdef __HIP__
#define __GPUTWIN_REAL(Real, suffix, scope)                                                                            \
  __GPUTWIN_SUBTRACT(Real, suffix, scope)                                                                              \
  __GPUTWIN_EXTREMES(Real, suffix, scope)                                                                              \
  __GPUTWIN_DEVICE Real atomicCAS##suffix(Real *address, Real expected, Real value) {                                  \
    using namespace __gputwin;                                                                                         \
    return bit_cast<Real>(atomicCAS##suffix((Format<Real>::Bits *)address, bits_of(expected), bits_of(value)));        \
  }
#define __GPUTWIN_ATOMICS(suffix, scope)                                                                               \
  __GPUTWIN_COMMON(suffix, scope)                                                                                      \
  __GPUTWIN_INTEGER(unsigned long, suffix, scope)                                                                      \
  __GPUTWIN_SUBTRACT(unsigned long, suffix, scope)                                                                     \
  __GPUTWIN_SUBTRACT(unsigned long long, suffix, scope)                                                                \
  __GPUTWIN_COMPARE_AND_SWAP(unsigned short, suffix, scope)                                                            \
  __GPUTWIN_REAL(float, suffix, scope)                                                                                 \
  __GPUTWIN_REAL(double, suffix, scope)                                                                                \
  __GPUTWIN_EXCHANGE(double, suffix, scope)
#define __GPUTWIN_SAFE_OR_NOT(Real, safety)                                                                            \
  __GPUTWIN_UPDATE(Real, safety##AtomicAdd, fetch_add, __MEMORY_SCOPE_DEVICE)                                          \
  __GPUTWIN_UPDATE(Real, safety##AtomicMin, fetch_min, __MEMORY_SCOPE_DEVICE)                                          \
  __GPUTWIN_UPDATE(Real, safety##AtomicMax, fetch_max, __MEMORY_SCOPE_DEVICE)
__GPUTWIN_SAFE_OR_NOT(float, safe)
__GPUTWIN_SAFE_OR_NOT(float, unsafe)
__GPUTWIN_SAFE_OR_NOT(double, safe)
__GPUTWIN_SAFE_OR_NOT(double, unsafe)
__GPUTWIN_DEVICE void atomicAddNoRet(float *address, float value) {
  unsafeAtomicAdd(address, value);
}
#undef __GPUTWIN_SAFE_OR_NOT
#else
// On a GPU too, a vector is added one element at a time.
#define __GPUTWIN_ATOMICS(suffix, scope)                                                                               \
  __GPUTWIN_COMMON(suffix, scope)                                                                                      \
  __GPUTWIN_BITWISE(long long, suffix, scope)                                                                          \
  __GPUTWIN_COMPARE_AND_SWAP(unsigned short, suffix, scope)                                                            \
  template <class = void> __GPUTWIN_DEVICE float2 atomicAdd##suffix(float2 *address, float2 value) {                   \
    return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y)};                         \
  }                                                                                                                    \
  template <class = void> __GPUTWIN_DEVICE float4 atomicAdd##suffix(float4 *address, float4 value) {                   \
    return {atomicAdd##suffix(&address->x, value.x), atomicAdd##suffix(&address->y, value.y),                          \
            atomicAdd##suffix(&address->z, value.z), atomicAdd##suffix(&address->w, value.w)};                         \
  }
__GPUTWIN_ATOMICS(_block, __MEMORY_SCOPE_WRKGRP)
#endif

__GPUTWIN_ATOMICS(, __MEMORY_SCOPE_DEVICE)
__GPUTWIN_ATOMICS(_system, __MEMORY_SCOPE_SYSTEM)

#undef __GPUTWIN_ATOMICS
#undef __GPUTWIN_REAL
#undef __GPUTWIN_COMMON
#undef __GPUTWIN_INTEGER
#undef __GPUTWIN_BITWISE
#undef __GPUTWIN_EXTREMES
#undef __GPUTWIN_EXCHANGE
#undef __GPUTWIN_SUBTRACT
#undef __GPUTWIN_ADD
#undef __GPUTWIN_COMPARE_AND_SWAP
#undef __GPUTWIN_UPDATE
