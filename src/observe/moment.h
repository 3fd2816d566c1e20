// Where a launch, copy or fill stands in the order that streams, events and the host's waits impose.
#pragma once

#include <stdbool.h>

typedef struct Moment Moment;

Moment *moment_ref(Moment *moment);
void moment_unref(Moment *moment);

bool moment_precedes(const Moment *earlier, const Moment *later);
// Whether it precedes everything that has yet to run.
bool moment_is_settled(const Moment *moment);
// Whether the program has, by now, a second stream that this one's work could race with.
bool moment_may_overlap(const Moment *moment);
// Such as "the default stream" or "stream 2".
const char *moment_stream_name(const Moment *moment);
