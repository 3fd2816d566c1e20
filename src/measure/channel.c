#include "measure/channel.h"

#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ANSWER_BYTES = 64 << 20, MAX_ANSWER_LINES = 100000, FAREWELL_MS = 5000, GRACE_MS = 200 };

struct Channel {
  Process process;
  int to_probe, from_probe;
  double timeout_s;
  bool healthy;     // the last request was answered with `ok`
  GString *pending; // received, and not yet a whole line
};

Channel *channel_open(const char *const *argv, double timeout_s, GError **error) {
  int requests[2] = {-1, -1}, answers[2] = {-1, -1};
  Channel *channel = g_new0(Channel, 1);
  bool piped = pipe2(requests, O_CLOEXEC) == 0 && pipe2(answers, O_CLOEXEC) == 0;
  if (!piped) error_set(error, ERROR_UNSUPPORTED, "cannot make a pipe to the probe: %s", g_strerror(errno));
  ProcessOptions streams = {.input = requests[0], .output = answers[1]};
  bool started = piped && process_start(&channel->process, argv, &streams, error);
  close(requests[0]);
  close(answers[1]);
  if (!started) {
    close(requests[1]);
    close(answers[0]);
    g_free(channel);
    return NULL;
  }
  channel->to_probe = requests[1];
  channel->from_probe = answers[0];
  channel->timeout_s = timeout_s;
  channel->pending = g_string_new(NULL);
  fcntl(channel->to_probe, F_SETFL, O_NONBLOCK);
  return channel;
}

// A probe that has left must give an error, not a SIGPIPE.
static ssize_t write_quietly(int descriptor, const char *data, size_t bytes) {
  sigset_t pipe_signal, before;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_signal, &before);
  ssize_t written = write(descriptor, data, bytes);
  int cause = errno;
  sigtimedwait(&pipe_signal, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = cause;
  return written;
}

static bool has_ended(Channel *channel, int patience_ms) {
  gint64 deadline_us = g_get_monotonic_time() + patience_ms * 1000L;
  while (!channel->process.ended && g_get_monotonic_time() < deadline_us) process_poll(&channel->process, 10);
  return channel->process.ended;
}

void channel_close(Channel *channel) {
  if (!channel) return;
  if (channel->healthy) write_quietly(channel->to_probe, "bye\n", 4);
  close(channel->to_probe);
  if (!has_ended(channel, channel->healthy ? FAREWELL_MS : GRACE_MS)) process_stop(&channel->process, SIGTERM, 1);
  close(channel->from_probe);
  g_string_free(channel->pending, TRUE);
  g_free(channel);
}

const char *line_value(const char *line, const char *key) {
  if (!g_str_has_prefix(line, key)) return NULL;
  const char *rest = line + strlen(key);
  return *rest == ' ' || !*rest ? rest + strspn(rest, " ") : NULL;
}

const char *answer_value(const GPtrArray *answer, const char *key) {
  for (unsigned i = answer->len; i-- > 0;) {
    const char *value = line_value(answer->pdata[i], key);
    if (value) return value;
  }
  return NULL;
}

// One request and its answer so far.
typedef struct Exchange {
  Channel *channel;
  const char *title; // the request without its operands
  const char *unsent;
  size_t unsent_bytes, received_bytes;
  gint64 deadline_us;
  GPtrArray *lines;
} Exchange;

static char *take_line(GString *pending) {
  const char *end = memchr(pending->str, '\n', pending->len);
  if (!end) return NULL;
  char *line = g_utf8_make_valid(pending->str, end - pending->str);
  g_string_erase(pending, 0, end - pending->str + 1);
  for (char *at = line; *at; at++)
    if (g_ascii_iscntrl(*at)) *at = ' ';
  return g_strstrip(line);
}

static bool fail_ended(const Exchange *exchange, GError **error) {
  const Process *process = &exchange->channel->process;
  g_autofree char *how = NULL;
  if (!has_ended(exchange->channel, FAREWELL_MS))
    how = g_strdup("closed its output");
  else if (process->signal)
    how = g_strdup_printf("was ended by a signal (%s)", g_strsignal(process->signal));
  else
    how = g_strdup_printf("exited with status %d", process->exit_status);
  if (exchange->lines->len == 0)
    return error_set(error, ERROR_INPUT, "the probe %s before it answered '%s'", how, exchange->title);
  return error_set(error, ERROR_INPUT,
                   "the probe %s before it ended its answer to '%s' with 'ok'; it last said '%.80s'", how,
                   exchange->title, (char *)exchange->lines->pdata[exchange->lines->len - 1]);
}

// Sends and receives at once, since a probe may print while a long request is still on its way.
static bool transfer(Exchange *exchange, GError **error) {
  Channel *channel = exchange->channel;
  gint64 left_ms = (exchange->deadline_us - g_get_monotonic_time()) / 1000;
  if (left_ms < 0)
    return error_set(error, ERROR_UNSUPPORTED,
                     "the probe did not answer '%s' within %g s; it must flush its output after 'ok', and --timeout "
                     "allows longer",
                     exchange->title, channel->timeout_s);
  struct pollfd ends[] = {{channel->from_probe, POLLIN, 0},
                          {exchange->unsent_bytes ? channel->to_probe : -1, POLLOUT, 0}};
  if (poll(ends, 2, (int)MIN(left_ms + 1, G_MAXINT)) <= 0) return true;
  if (ends[1].revents) {
    ssize_t written = write_quietly(channel->to_probe, exchange->unsent, exchange->unsent_bytes);
    if (written < 0 && errno == EPIPE) exchange->unsent_bytes = 0; // its last words may say why it left
    exchange->unsent += MAX(written, 0);
    exchange->unsent_bytes -= (size_t)MAX(written, 0);
  }
  if (!ends[0].revents) return true;
  char chunk[16384];
  ssize_t got = read(channel->from_probe, chunk, sizeof chunk);
  if (got == 0 && channel->pending->len) {
    g_string_append_c(channel->pending, '\n');
    return true;
  }
  if (got <= 0) return (got < 0 && errno == EINTR) || fail_ended(exchange, error);
  g_string_append_len(channel->pending, chunk, got);
  exchange->received_bytes += (size_t)got;
  return (exchange->received_bytes <= MAX_ANSWER_BYTES && exchange->lines->len <= MAX_ANSWER_LINES) ||
         error_set(error, ERROR_INPUT, "the probe's answer to '%s' does not end", exchange->title);
}

static char *title_of(const char *request) {
  const char *end = request;
  for (int words = 0; *end && (*end != ' ' || ++words < 5);) end++;
  return g_strndup(request, (size_t)(end - request));
}

// Reads up to the answer's last line, and judges it.
static bool receive(Exchange *exchange, GError **error) {
  for (;;) {
    g_autofree char *line = take_line(exchange->channel->pending);
    if (!line) {
      if (!transfer(exchange, error)) return false;
      continue;
    }
    const char *why = NULL;
    if (g_str_equal(line, "ok"))
      return !exchange->unsent_bytes ||
             error_set(error, ERROR_INPUT, "the probe said 'ok' before it was asked '%s'", exchange->title);
    if ((why = line_value(line, "unsupported")))
      return error_set(error, ERROR_UNSUPPORTED, "%.500s", *why ? why : "the probe does not support a request");
    if ((why = line_value(line, "error")))
      return g_str_has_prefix(exchange->title, "hello") && *why
                 ? error_set(error, ERROR_INPUT, "%.500s", why)
                 : error_set(error, ERROR_INPUT, "the probe failed at '%s': %.500s", exchange->title, why);
    g_ptr_array_add(exchange->lines, g_steal_pointer(&line));
  }
}

GPtrArray *channel_ask(Channel *channel, const char *request, GError **error) {
  g_autofree char *title = title_of(request), *line = g_strconcat(request, "\n", NULL);
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
  gint64 deadline_us = g_get_monotonic_time() + (gint64)(MIN(channel->timeout_s, 1e9) * G_USEC_PER_SEC);
  Exchange exchange = {channel, title, line, strlen(line), 0, deadline_us, lines};
  channel->healthy = receive(&exchange, error);
  return channel->healthy ? g_steal_pointer(&lines) : NULL;
}
