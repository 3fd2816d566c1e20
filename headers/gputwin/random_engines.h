// The pseudo-random generators behind cuRAND and hipRAND, for C, C++ and device code: Marsaglia's XORWOW, Philox4x32-10
// of Salmon and others, and L'Ecuyer's MRG32k3a, each seeded and split into subsequences as cuRAND does it.
#pragma once

#include <gputwin/qualifiers.h>

#include <math.h>

#define __GPUTWIN_RANDOM static __host__ __device__ __inline__ __attribute__((unused))

typedef struct __gputwin_xorwow {
  unsigned d, v[5];
} __gputwin_xorwow;

__GPUTWIN_RANDOM void __gputwin_xorwow_shift(unsigned *v) {
  const unsigned t = v[0] ^ (v[0] >> 2);
  v[0] = v[1], v[1] = v[2], v[2] = v[3], v[3] = v[4];
  v[4] ^= (v[4] << 4) ^ t ^ (t << 1);
}

__GPUTWIN_RANDOM unsigned __gputwin_xorwow_next(__gputwin_xorwow *state) {
  __gputwin_xorwow_shift(state->v);
  return state->v[4] + (state->d += 362437);
}

// Shifts 2^power times. The register is linear, so that is a sum of its next 160 states, chosen by a polynomial.
__GPUTWIN_RANDOM void __gputwin_xorwow_jump(unsigned *v, unsigned power) {
  static const unsigned polynomials[][5] = {
#include <gputwin/xorwow_jumps.h>
  };
  unsigned a = 0, b = 0, c = 0, d = 0, e = 0;
  for (unsigned i = 0; i < 160; i++, __gputwin_xorwow_shift(v))
    if (polynomials[power][i / 32] >> i % 32 & 1) a ^= v[0], b ^= v[1], c ^= v[2], d ^= v[3], e ^= v[4];
  v[0] = a, v[1] = b, v[2] = c, v[3] = d, v[4] = e;
}

__GPUTWIN_RANDOM void __gputwin_xorwow_skip(__gputwin_xorwow *state, unsigned long long subsequences,
                                            unsigned long long draws) {
  state->d += 362437 * (unsigned)draws;
  for (unsigned power = 67; subsequences; subsequences >>= 1, power++)
    if (subsequences & 1) __gputwin_xorwow_jump(state->v, power);
  for (unsigned power = 0; draws; draws >>= 1, power++)
    if (draws & 1) __gputwin_xorwow_jump(state->v, power);
}

__GPUTWIN_RANDOM void __gputwin_xorwow_seed(__gputwin_xorwow *state, unsigned long long seed) {
  const unsigned low = 1099087573u * ((unsigned)seed ^ 0xaad26b49u);
  const unsigned high = 2591861531u * ((unsigned)(seed >> 32) ^ 0xf7dcefddu);
  const __gputwin_xorwow seeded = {
      6615241u + low + high, {123456789u + low, 362436069u ^ low, 521288629u + high, 88675123u ^ high, 5783321u + low}};
  *state = seeded;
}

typedef struct __gputwin_philox {
  unsigned long long key, subsequence, counter;
  unsigned a, b, c, d; // what the counter gives
  unsigned used;       // how many of those four
} __gputwin_philox;

__GPUTWIN_RANDOM void __gputwin_philox_encrypt(__gputwin_philox *state) {
  unsigned a = (unsigned)state->counter, b = (unsigned)(state->counter >> 32);
  unsigned c = (unsigned)state->subsequence, d = (unsigned)(state->subsequence >> 32);
  for (unsigned round = 0; round < 10; round++) {
    const unsigned long long first = 0xD2511F53ull * a, second = 0xCD9E8D57ull * c;
    a = (unsigned)(second >> 32) ^ b ^ ((unsigned)state->key + round * 0x9E3779B9u);
    b = (unsigned)second;
    c = (unsigned)(first >> 32) ^ d ^ ((unsigned)(state->key >> 32) + round * 0xBB67AE85u);
    d = (unsigned)first;
  }
  state->a = a, state->b = b, state->c = c, state->d = d;
}

__GPUTWIN_RANDOM void __gputwin_philox_skip(__gputwin_philox *state, unsigned long long subsequences,
                                            unsigned long long draws) {
  const unsigned used = state->used + (unsigned)(draws % 4);
  const unsigned long long blocks = draws / 4 + used / 4;
  state->used = used % 4;
  state->counter += blocks;
  state->subsequence += subsequences + (state->counter < blocks);
  __gputwin_philox_encrypt(state);
}

__GPUTWIN_RANDOM unsigned __gputwin_philox_next(__gputwin_philox *state) {
  if (state->used == 4) __gputwin_philox_skip(state, 0, 0);
  const unsigned index = state->used++;
  const unsigned a = state->a, b = state->b, c = state->c, d = state->d;
  return index == 0 ? a : index == 1 ? b : index == 2 ? c : d;
}

// Must be followed by a skip, if only of nothing.
__GPUTWIN_RANDOM void __gputwin_philox_seed(__gputwin_philox *state, unsigned long long seed) {
  const __gputwin_philox seeded = {seed, 0, 0, 0, 0, 0, 0, 0};
  *state = seeded;
}

typedef struct __gputwin_mrg {
  unsigned first[3], second[3];
} __gputwin_mrg;

#define __GPUTWIN_MRG_M1 4294967087ull
#define __GPUTWIN_MRG_M2 4294944443ull

// From 1 to M1.
__GPUTWIN_RANDOM unsigned __gputwin_mrg_draw(__gputwin_mrg *state) {
  unsigned *x = state->first, *y = state->second;
  const unsigned p = (unsigned)((1403580ull * x[1] + 810728 * (__GPUTWIN_MRG_M1 - x[0])) % __GPUTWIN_MRG_M1);
  const unsigned q = (unsigned)((527612ull * y[2] + 1370589 * (__GPUTWIN_MRG_M2 - y[0])) % __GPUTWIN_MRG_M2);
  x[0] = x[1], x[1] = x[2], x[2] = p;
  y[0] = y[1], y[1] = y[2], y[2] = q;
  return p > q ? p - q : p - q + (unsigned)__GPUTWIN_MRG_M1;
}

__GPUTWIN_RANDOM unsigned __gputwin_mrg_next(__gputwin_mrg *state) {
  return (unsigned)(__gputwin_mrg_draw(state) * 1.000000048662);
}

__GPUTWIN_RANDOM double __gputwin_mrg_uniform(__gputwin_mrg *state) {
  return __gputwin_mrg_draw(state) * 2.3283065498378288e-10;
}

typedef struct __gputwin_matrix3 {
  unsigned at[3][3];
} __gputwin_matrix3;

__GPUTWIN_RANDOM unsigned __gputwin_mrg_dot(const unsigned *row, unsigned long long a, unsigned long long b,
                                            unsigned long long c, unsigned long long modulus) {
  return (unsigned)((row[0] * a % modulus + row[1] * b % modulus + row[2] * c % modulus) % modulus);
}

// Multiplies `v` by `step` to the power of `count`.
__GPUTWIN_RANDOM void __gputwin_mrg_advance(unsigned *v, __gputwin_matrix3 step, unsigned long long count,
                                            unsigned long long modulus) {
  for (; count; count >>= 1) {
    const unsigned a = v[0], b = v[1], c = v[2];
    const __gputwin_matrix3 m = step;
    for (int i = 0; i < 3; i++) {
      if (count & 1) v[i] = __gputwin_mrg_dot(m.at[i], a, b, c, modulus);
      for (int j = 0; j < 3 && count > 1; j++)
        step.at[i][j] = __gputwin_mrg_dot(m.at[i], m.at[0][j], m.at[1][j], m.at[2][j], modulus);
    }
  }
}

// A subsequence is 2^76 draws.
__GPUTWIN_RANDOM void __gputwin_mrg_skip(__gputwin_mrg *state, unsigned long long subsequences,
                                         unsigned long long draws) {
  const __gputwin_matrix3 first = {{{0, 1, 0}, {0, 0, 1}, {4294156359u, 1403580, 0}}};
  const __gputwin_matrix3 second = {{{0, 1, 0}, {0, 0, 1}, {4293573854u, 0, 527612}}};
  const __gputwin_matrix3 far_first = {
      {{82758667, 1871391091, 4127413238u}, {3672831523u, 69195019, 1871391091}, {3672091415u, 3528743235u, 69195019}}};
  const __gputwin_matrix3 far_second = {{{1511326704, 3759209742u, 1610795712},
                                         {4292754251u, 1511326704, 3889917532u},
                                         {3859662829u, 4292754251u, 3708466080u}}};
  __gputwin_mrg_advance(state->first, far_first, subsequences, __GPUTWIN_MRG_M1);
  __gputwin_mrg_advance(state->second, far_second, subsequences, __GPUTWIN_MRG_M2);
  __gputwin_mrg_advance(state->first, first, draws, __GPUTWIN_MRG_M1);
  __gputwin_mrg_advance(state->second, second, draws, __GPUTWIN_MRG_M2);
}

__GPUTWIN_RANDOM void __gputwin_mrg_seed(__gputwin_mrg *state, unsigned long long seed) {
  const unsigned long long low = 12345ull * (seed ? (unsigned)seed ^ 0x55555555u : 1);
  const unsigned long long high = 12345ull * (seed ? (unsigned)(seed >> 32) ^ 0xAAAAAAAAu : 1);
  state->first[0] = state->first[2] = (unsigned)(low % __GPUTWIN_MRG_M1);
  state->first[1] = (unsigned)(high % __GPUTWIN_MRG_M1);
  state->second[0] = state->second[2] = (unsigned)(high % __GPUTWIN_MRG_M2);
  state->second[1] = (unsigned)(low % __GPUTWIN_MRG_M2);
}

// Uniform numbers lie in (0, 1].
__GPUTWIN_RANDOM float __gputwin_uniform_from(unsigned bits) {
  return (float)bits * (1.0f / 4294967296.0f) + 0.5f / 4294967296.0f;
}

__GPUTWIN_RANDOM double __gputwin_uniform_double_from(unsigned low, unsigned high) {
  return (double)(low ^ (unsigned long long)high << 21) * (1.0 / 9007199254740992.0) + 0.5 / 9007199254740992.0;
}

// Box and Muller's two normal numbers from two uniform ones.
__GPUTWIN_RANDOM void __gputwin_normal_pair(float u, float v, float *x, float *y) {
  const float radius = sqrtf(-2.0f * logf(u)), angle = v * 6.2831855f;
  *x = radius * sinf(angle);
  *y = radius * cosf(angle);
}

__GPUTWIN_RANDOM void __gputwin_normal_pair_double(double u, double v, double *x, double *y) {
  const double radius = sqrt(-2.0 * log(u)), angle = v * 6.283185307179586;
  *x = radius * sin(angle);
  *y = radius * cos(angle);
}
