// The numbers of a host-API generator, in cuRAND's order: it deals its results out over many subsequences of one
// engine, as the threads of a GPU would make them.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Sequence Sequence;

typedef enum Engine { ENGINE_XORWOW, ENGINE_MRG, ENGINE_PHILOX } Engine;

typedef struct Origin {
  Engine engine;
  bool legacy_order;
  uint64_t seed, offset;
} Origin;

typedef enum Distribution { BITS, UNIFORM, NORMAL, LOG_NORMAL } Distribution;

typedef struct Request {
  Distribution distribution;
  bool doubles;
  double mean, deviation;
  void *output;
  size_t count; // even for the normal distributions
} Request;

// Counted references, since queued work may outlive its generator.
Sequence *sequence_new(Origin origin);
Sequence *sequence_ref(Sequence *sequence);
void sequence_unref(Sequence *sequence); // accepts NULL

// Continues where the last request ended.
void sequence_generate(Sequence *sequence, const Request *request);
