// A generator's state as kernels hold it, and the draws that the distributions are made of.
#pragma once

#include <gputwin/random_engines.h>

namespace __gputwin {

template <class Engine> struct RandomState {
  Engine engine;
  // Normal numbers come in pairs.
  int has_spare, has_spare_double;
  float spare;
  double spare_double;
};

#define __GPUTWIN_ENGINE(Engine)                                                                                       \
  __GPUTWIN_RANDOM unsigned random_bits(Engine &engine) {                                                              \
    return Engine##_next(&engine);                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_RANDOM void random_seed(Engine &engine, unsigned long long seed) {                                         \
    Engine##_seed(&engine, seed);                                                                                      \
  }                                                                                                                    \
  __GPUTWIN_RANDOM void random_skip(Engine &engine, unsigned long long subsequences, unsigned long long draws) {       \
    Engine##_skip(&engine, subsequences, draws);                                                                       \
  }
__GPUTWIN_ENGINE(__gputwin_xorwow)
__GPUTWIN_ENGINE(__gputwin_philox)
__GPUTWIN_ENGINE(__gputwin_mrg)
#undef __GPUTWIN_ENGINE

template <class Engine> __GPUTWIN_RANDOM float random_float(Engine &engine) {
  return __gputwin_uniform_from(random_bits(engine));
}
__GPUTWIN_RANDOM float random_float(__gputwin_mrg &engine) {
  return (float)__gputwin_mrg_uniform(&engine);
}

template <class Engine> __GPUTWIN_RANDOM double random_double(Engine &engine) {
  const unsigned low = random_bits(engine);
  return __gputwin_uniform_double_from(low, random_bits(engine));
}
__GPUTWIN_RANDOM double random_double(__gputwin_mrg &engine) {
  return __gputwin_mrg_uniform(&engine);
}

// A double that is drawn alone. Philox spends only 32 bits on it.
template <class Engine> __GPUTWIN_RANDOM double random_lone_double(Engine &engine) {
  return random_double(engine);
}
__GPUTWIN_RANDOM double random_lone_double(__gputwin_philox &engine) {
  return (random_bits(engine) + 1.0) / 4294967296.0;
}

} // namespace __gputwin
