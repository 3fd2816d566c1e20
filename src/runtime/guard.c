#include "runtime/guard.h"

#include <fenv.h>
#include <glib.h>
#include <setjmp.h>
#include <signal.h>

typedef struct Guard {
  sigjmp_buf exit;
  volatile Fault fault;
} Guard;

static const int SIGNALS[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

// Signal handlers belong to the process, so this state does too.
static struct sigaction displaced[NSIG];
static GMutex installing;
static bool (*_Atomic take_fault)(const void *address);
// This model needs no allocation when a handler is the first to read it.
static _Thread_local Guard *innermost __attribute__((tls_model("initial-exec")));

#ifdef __x86_64__
typedef unsigned FloatMode;

static FloatMode enter_default_mode(void) {
  enum { DEFAULT_MXCSR = 0x1f80, STATUS_BITS = 0x3f };
  FloatMode mode = __builtin_ia32_stmxcsr();
  if ((mode & ~(unsigned)STATUS_BITS) != DEFAULT_MXCSR) __builtin_ia32_ldmxcsr(DEFAULT_MXCSR);
  return mode;
}

static void restore_mode(const FloatMode *mode) {
  __builtin_ia32_ldmxcsr(*mode);
}
#else
typedef fenv_t FloatMode;

static FloatMode enter_default_mode(void) {
  FloatMode mode;
  fegetenv(&mode);
  fesetenv(FE_DFL_ENV);
  return mode;
}

static void restore_mode(const FloatMode *mode) {
  fesetenv(mode);
}
#endif

// Steps aside, so that the program's handler gets the signal with its own flags and mask: a fault comes again when its
// instruction is retried. guard_install() takes the place back if the program survives.
static void pass_on(int signal, const siginfo_t *info) {
  struct sigaction next = displaced[signal];
  displaced[signal] = (struct sigaction){.sa_handler = SIG_DFL}; // that handler may pass it back to us
  sigaction(signal, &next, NULL);
  if (info->si_code <= 0) raise(signal);
}

static void on_signal(int signal, siginfo_t *info, G_GNUC_UNUSED void *context) {
  Guard *guard = innermost;
  if (!guard && signal == SIGSEGV && info->si_code > 0 && take_fault && take_fault(info->si_addr)) return;
  if (!guard || info->si_code <= 0) {
    pass_on(signal, info);
    return;
  }
  guard->fault = (Fault){signal, info->si_addr, info->si_code != SI_KERNEL};
  siglongjmp(guard->exit, 1);
}

static bool is_installed(int signal) {
  struct sigaction current;
  return sigaction(signal, NULL, &current) == 0 && current.sa_sigaction == on_signal;
}

void guard_install(void) {
  if (is_installed(SIGSEGV)) return;
  // Without SA_NODEFER, each guard would need a system call to save the signal mask.
  const struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
  g_mutex_lock(&installing);
  for (size_t i = 0; i < G_N_ELEMENTS(SIGNALS); i++)
    if (!is_installed(SIGNALS[i])) sigaction(SIGNALS[i], &ours, &displaced[SIGNALS[i]]);
  g_mutex_unlock(&installing);
}

void guard_offer_faults(bool (*take)(const void *address)) {
  take_fault = take;
  guard_install();
}

static bool attempt(Guard *guard, void (*work)(void *data), void *data) {
  if (sigsetjmp(guard->exit, 0)) return false;
  innermost = guard;
  work(data);
  return true;
}

bool guard_run(void (*work)(void *data), void *data, Fault *fault) {
  Guard guard, *outer = innermost;
  guard.fault = (Fault){0};
  FloatMode mode = enter_default_mode();
  bool finished = attempt(&guard, work, data);
  innermost = outer;
  restore_mode(&mode);
  if (fault) *fault = guard.fault;
  return finished;
}

void guard_escape(void) {
  siglongjmp(innermost->exit, 1);
}
