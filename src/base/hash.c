#include "base/hash.h"

#include <string.h>

// A bijection of `state` for each word and of `word` for each state, so a change in one word always shows.
static uint64_t absorb(uint64_t state, uint64_t word) {
  state = (state ^ word) * 0x9e3779b97f4a7c15U;
  state = (state ^ (state >> 32)) * 0xd6e8feb86659fd93U;
  return state ^ (state >> 29);
}

uint64_t hash_bytes(const void *data, size_t bytes, uint64_t seed) {
  const unsigned char *next = data;
  uint64_t words[4], states[4] = {seed, seed + 1, seed + 2, seed + 3};
  size_t left = bytes;
  for (; left >= sizeof words; left -= sizeof words, next += sizeof words) {
    memcpy(words, next, sizeof words);
    for (int i = 0; i < 4; i++) states[i] = absorb(states[i], words[i]);
  }
  memset(words, 0, sizeof words);
  if (left) memcpy(words, next, left);
  uint64_t result = bytes;
  for (int i = 0; i < 4; i++) result = absorb(result, absorb(states[i], words[i]));
  return result;
}
