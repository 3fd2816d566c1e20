// The device API of cuRAND and hipRAND. The includer defines __RAND(name) to paste its prefix, and __RAND_BITS as the
// prefix alone.
// clang-format off

struct __RAND(StateXORWOW) : __gputwin::RandomState<__gputwin_xorwow> {};
struct __RAND(StatePhilox4_32_10) : __gputwin::RandomState<__gputwin_philox> {};
struct __RAND(StateMRG32k3a) : __gputwin::RandomState<__gputwin_mrg> {};
typedef __RAND(StateXORWOW) __RAND(StateXORWOW_t), __RAND(State_t), __RAND(State);
typedef __RAND(StatePhilox4_32_10) __RAND(StatePhilox4_32_10_t);
typedef __RAND(StateMRG32k3a) __RAND(StateMRG32k3a_t);

#define __RAND_REFUSED_STATE(name)                                                                                     \
  struct __attribute__((unavailable("gputwin does not support this generator"))) name {};
__RAND_REFUSED_STATE(__RAND(StateMtgp32_t))
__RAND_REFUSED_STATE(__RAND(StateSobol32_t))
__RAND_REFUSED_STATE(__RAND(StateSobol64_t))
__RAND_REFUSED_STATE(__RAND(StateScrambledSobol32_t))
__RAND_REFUSED_STATE(__RAND(StateScrambledSobol64_t))
__RAND_REFUSED_STATE(__RAND(StateMtgp32))
__RAND_REFUSED_STATE(__RAND(StateSobol32))
__RAND_REFUSED_STATE(__RAND(StateSobol64))
__RAND_REFUSED_STATE(__RAND(StateScrambledSobol32))
__RAND_REFUSED_STATE(__RAND(StateScrambledSobol64))
#undef __RAND_REFUSED_STATE

#define __RAND_FUNCTION template <class Engine> __GPUTWIN_RANDOM
#define __RAND_STATE __gputwin::RandomState<Engine> *state

__RAND_FUNCTION void __RAND(_init)(unsigned long long seed, unsigned long long subsequence, unsigned long long offset,
                                   __RAND_STATE) {
  Engine engine;
  __gputwin::random_seed(engine, seed);
  __gputwin::random_skip(engine, subsequence, offset);
  *state = {engine, 0, 0, 0, 0};
}

__RAND_FUNCTION void skipahead(unsigned long long draws, __RAND_STATE) {
  __gputwin::random_skip(state->engine, 0, draws);
}
__RAND_FUNCTION void skipahead_subsequence(unsigned long long count, __RAND_STATE) {
  __gputwin::random_skip(state->engine, count, 0);
}
__RAND_FUNCTION void skipahead_sequence(unsigned long long count, __RAND_STATE) { skipahead_subsequence(count, state); }
// MRG32k3a's sequences are 2^127 draws long.
__GPUTWIN_RANDOM void skipahead_sequence(unsigned long long count, __RAND(StateMRG32k3a) *state) {
  for (int i = 0; i < 1 << 3; i++)
    for (unsigned long long rest = count; rest; rest -= rest < 0xffff ? rest : 0xffff)
      skipahead_subsequence((rest < 0xffff ? rest : 0xffff) << 48, state);
}

__RAND_FUNCTION unsigned __RAND_BITS(__RAND_STATE) { return __gputwin::random_bits(state->engine); }
__RAND_FUNCTION float __RAND(_uniform)(__RAND_STATE) { return __gputwin::random_float(state->engine); }
__RAND_FUNCTION double __RAND(_uniform_double)(__RAND_STATE) { return __gputwin::random_lone_double(state->engine); }

// Braces keep the draws in order.
__RAND_FUNCTION uint4 __RAND(4)(__RAND_STATE) {
  return {__RAND_BITS(state), __RAND_BITS(state), __RAND_BITS(state), __RAND_BITS(state)};
}
__RAND_FUNCTION float4 __RAND(_uniform4)(__RAND_STATE) {
  return {__RAND(_uniform)(state), __RAND(_uniform)(state), __RAND(_uniform)(state), __RAND(_uniform)(state)};
}
__RAND_FUNCTION double2 __RAND(_uniform2_double)(__RAND_STATE) {
  return {__gputwin::random_double(state->engine), __gputwin::random_double(state->engine)};
}
__RAND_FUNCTION double4 __RAND(_uniform4_double)(__RAND_STATE) {
  const double2 a = __RAND(_uniform2_double)(state), b = __RAND(_uniform2_double)(state);
  return {a.x, a.y, b.x, b.y};
}

// Each distribution of one precision; `suffix` is empty or _double.
#define __RAND_NORMALS(Real, suffix, uniform, exponential)                                                             \
  __RAND_FUNCTION Real##2 __RAND(_normal2##suffix)(__RAND_STATE) {                                                     \
    const Real u = __gputwin::uniform(state->engine), v = __gputwin::uniform(state->engine);                           \
    Real x, y;                                                                                                         \
    __gputwin_normal_pair##suffix(u, v, &x, &y);                                                                       \
    return {x, y};                                                                                                     \
  }                                                                                                                    \
  __RAND_FUNCTION Real##4 __RAND(_normal4##suffix)(__RAND_STATE) {                                                     \
    const Real##2 a = __RAND(_normal2##suffix)(state), b = __RAND(_normal2##suffix)(state);                            \
    return {a.x, a.y, b.x, b.y};                                                                                       \
  }                                                                                                                    \
  __RAND_FUNCTION Real __RAND(_normal##suffix)(__RAND_STATE) {                                                         \
    state->has_spare##suffix = !state->has_spare##suffix;                                                              \
    if (!state->has_spare##suffix) return state->spare##suffix;                                                        \
    const Real##2 pair = __RAND(_normal2##suffix)(state);                                                              \
    state->spare##suffix = pair.y;                                                                                     \
    return pair.x;                                                                                                     \
  }                                                                                                                    \
  __RAND_FUNCTION Real __RAND(_log_normal##suffix)(__RAND_STATE, Real mean, Real deviation) {                          \
    return exponential(mean + deviation * __RAND(_normal##suffix)(state));                                             \
  }                                                                                                                    \
  __RAND_FUNCTION Real##2 __RAND(_log_normal2##suffix)(__RAND_STATE, Real mean, Real deviation) {                      \
    const Real##2 pair = __RAND(_normal2##suffix)(state);                                                              \
    return {exponential(mean + deviation * pair.x), exponential(mean + deviation * pair.y)};                           \
  }                                                                                                                    \
  __RAND_FUNCTION Real##4 __RAND(_log_normal4##suffix)(__RAND_STATE, Real mean, Real deviation) {                      \
    const Real##2 a = __RAND(_log_normal2##suffix)(state, mean, deviation);                                            \
    const Real##2 b = __RAND(_log_normal2##suffix)(state, mean, deviation);                                            \
    return {a.x, a.y, b.x, b.y};                                                                                       \
  }
__RAND_NORMALS(float, , random_float, expf)
__RAND_NORMALS(double, _double, random_double, exp)

#define __RAND_REFUSED(name)                                                                                           \
  template <class... Arguments> __attribute__((unavailable("gputwin does not support this distribution")))            \
  __host__ __device__ unsigned name(Arguments...);
__RAND_REFUSED(__RAND(_poisson))
__RAND_REFUSED(__RAND(_poisson4))
__RAND_REFUSED(__RAND(_discrete))
__RAND_REFUSED(__RAND(_discrete4))

#undef __RAND_REFUSED
#undef __RAND_NORMALS
#undef __RAND_STATE
#undef __RAND_FUNCTION
