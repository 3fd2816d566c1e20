// A running probe, and the framing of its protocol: a request is one line, and the answer is lines of `key value` ended
// by `ok`, `unsupported WHY` or `error WHY`. The probe's standard error is the user's.
#pragma once

#include "base/error.h"

typedef struct Channel Channel;

Channel *channel_open(const char *const *argv, double timeout_s, GError **error);

// Says `bye`, and ends a probe that does not leave by itself.
void channel_close(Channel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Channel, channel_close)

// The lines before `ok`, in printable UTF-8. The caller unrefs them. `unsupported` and a time-out are
// ERROR_UNSUPPORTED; every other failure is ERROR_INPUT.
GPtrArray *channel_ask(Channel *channel, const char *request, GError **error);

// What follows `key` and its spaces in a line, or NULL when the line has another key.
const char *line_value(const char *line, const char *key);

// The value in the answer's last line with that key, or NULL.
const char *answer_value(const GPtrArray *answer, const char *key);
