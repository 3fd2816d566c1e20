// The meaning of a probe's answers (docs/probe-protocol.md); channel.h has their framing.
#pragma once

#include "measure/channel.h"
#include "measure/series.h"

// A series that the probe can time.
typedef struct Offer {
  Series *series;
  guint64 max_amount; // for a matrix product, the largest K
} Offer;

typedef struct Greeting {
  Measurement *measurement; // with an empty series for each offer
  GArray *offers;           // of Offer
  unsigned counter_bits;
} Greeting;

void greeting_clear(Greeting *greeting);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Greeting, greeting_clear)

// Reads the answer to `hello`, keeping the offers of `tests` (a bit for each MeasureTest; 0 for all).
bool protocol_read_greeting(const GPtrArray *answer, unsigned tests, Greeting *greeting, GError **error);

// The ticks between the two readings of the `busy` line; the counter may have wrapped once.
bool protocol_read_busy(const GPtrArray *answer, unsigned counter_bits, double *ticks, GError **error);

// The `work` line, or `asked` when there is none.
bool protocol_read_work(const GPtrArray *answer, guint64 asked, double *work, GError **error);
