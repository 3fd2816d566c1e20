// Runs code that follows the user's pointers, and comes back from its faults. A fault anywhere else goes to the handler
// that the program installed, or ends the program as it would without us.
#pragma once

#include <stdbool.h>

typedef struct Fault {
  int signal;          // 0 after guard_escape()
  const void *address; // NULL also where the processor does not tell
  bool address_known;
} Fault;

// Puts our handlers in front. Cheap; called before each piece of work, because test frameworks install their own.
void guard_install(void);

// Installs, and from now on shows `take` each memory fault outside guard_run(). If it returns true, the access is
// retried.
void guard_offer_faults(bool (*take)(const void *address));

// Calls `work`, which must hold no lock where it may fault, in the default floating-point mode whatever the caller's.
// False if it faulted or escaped. `fault` may be NULL.
bool guard_run(void (*work)(void *data), void *data, Fault *fault);

// Leaves the innermost guard_run() of this thread.
_Noreturn void guard_escape(void);
