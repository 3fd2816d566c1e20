#include "measure/protocol.h"

#include "measure/product.h"

#include <string.h>

enum { MAX_OFFERS = 256, DEFAULT_PRODUCT_SIDE = 32, MAX_PRODUCT_SIDE = 1024 };
#define MAX_AMOUNT (G_GUINT64_CONSTANT(1) << 50)

static GStrv split_words(const char *text) {
  g_auto(GStrv) pieces = g_strsplit(text, " ", -1);
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  for (char **piece = pieces; *piece; piece++)
    if (**piece) g_strv_builder_add(words, *piece);
  return g_strv_builder_end(words);
}

// Decimal, or hexadecimal after 0x, as JTAG tools print registers.
static bool read_number(const char *word, guint64 lowest, guint64 highest, guint64 *value) {
  if (!word) return false;
  bool hexadecimal = g_ascii_strncasecmp(word, "0x", 2) == 0;
  return g_ascii_string_to_unsigned(word + (hexadecimal ? 2 : 0), hexadecimal ? 16 : 10, lowest, highest, value, NULL);
}

static bool malformed(const char *key, const char *value, const char *expected, GError **error) {
  if (!value) return error_set(error, ERROR_INPUT, "the probe's answer has no line '%s %s'", key, expected);
  return error_set(error, ERROR_INPUT, "the probe said '%s %.80s', which is not '%s %s'", key, value, key, expected);
}

static bool read_counter(const GPtrArray *answer, Greeting *greeting, GError **error) {
  const char *value = answer_value(answer, "counter");
  g_auto(GStrv) words = split_words(value ? value : "");
  guint64 bits = 0;
  if (g_strv_length(words) != 2 || !(g_str_equal(words[0], "cycles") || g_str_equal(words[0], "ns")) ||
      !read_number(words[1], 8, 64, &bits))
    return malformed("counter", value, "cycles|ns BITS", error);
  greeting->measurement->counts_cycles = g_str_equal(words[0], "cycles");
  greeting->counter_bits = (unsigned)bits;
  return true;
}

static bool read_clock(const GPtrArray *answer, Measurement *measurement, GError **error) {
  const char *value = answer_value(answer, "clock_hz");
  if (!value) return true;
  char *rest = NULL;
  measurement->clock_hz = g_ascii_strtod(value, &rest);
  rest += strspn(rest, " ");
  measurement->clock_source = g_str_equal(rest, "measured") ? CLOCK_MEASURED : CLOCK_NOMINAL;
  bool known_source = !*rest || g_str_equal(rest, "measured") || g_str_equal(rest, "nominal");
  return (known_source && measurement->clock_hz >= 1 && measurement->clock_hz <= 1e11) ||
         malformed("clock_hz", value, "HERTZ [measured|nominal]", error);
}

static bool read_count(const GPtrArray *answer, const char *key, unsigned *count, GError **error) {
  const char *value = answer_value(answer, key);
  guint64 number = 0;
  if (value && !read_number(value, 0, 1 << 20, &number)) return malformed(key, value, "COUNT", error);
  *count = (unsigned)number;
  return true;
}

static bool read_level(const char *value, Measurement *measurement, GError **error) {
  g_auto(GStrv) words = split_words(value);
  guint64 bytes = 0;
  if (!words[0] || !read_number(words[1], 1, G_MAXUINT64, &bytes))
    return malformed("level", value, "NAME BYTES", error);
  measurement_add_level(measurement, words[0], (double)bytes);
  return true;
}

// One KEY=VALUE of an offer. Unknown keys are for later versions.
static bool read_setting(const char *word, Offer *offer) {
  g_auto(GStrv) parts = g_strsplit(word, "=", 2);
  Series *series = offer->series;
  guint64 number = 0;
  if (!parts[1]) return false;
  if (g_str_equal(parts[0], "max")) return read_number(parts[1], 1, MAX_AMOUNT, &offer->max_amount);
  if (g_str_equal(parts[0], "instruction")) {
    g_free(series->instruction);
    series->instruction = g_strdup(parts[1]);
  } else if (g_str_equal(parts[0], "working_set")) {
    if (!read_number(parts[1], 1, MAX_AMOUNT, &number)) return false;
    series->working_set_bytes = (double)number;
  } else if (g_str_equal(parts[0], "m") || g_str_equal(parts[0], "n")) {
    if (!read_number(parts[1], 1, MAX_PRODUCT_SIDE, &number)) return false;
    *(parts[0][0] == 'm' ? &series->m : &series->n) = (unsigned)number;
  }
  return true;
}

static bool read_offer(const char *value, unsigned tests, Greeting *greeting, GError **error) {
  static const char EXPECTED[] = "TEST SUBJECT [KEY=VALUE]...";
  g_auto(GStrv) words = split_words(value);
  if (g_strv_length(words) < 2) return malformed("offer", value, EXPECTED, error);
  MeasureTest test = 0;
  while (test < MEASURE_TEST_COUNT && !g_str_equal(words[0], measure_test_info(test)->verb)) test++;
  if (test == MEASURE_TEST_COUNT || (test == MEASURE_MATMUL && !product_format(words[1]))) {
    measurement_warn(greeting->measurement, NULL, "the probe offers '%.40s %.40s', which is unknown and was left out",
                     words[0], words[1]);
    return true;
  }
  if (tests && !(tests >> test & 1)) return true;
  if (greeting->offers->len == MAX_OFFERS)
    return error_set(error, ERROR_INPUT, "the probe makes over %d offers", MAX_OFFERS);
  Offer offer = {measurement_add_series(greeting->measurement, test, words[1]), MAX_AMOUNT};
  if (test == MEASURE_MATMUL) offer.series->m = offer.series->n = DEFAULT_PRODUCT_SIDE;
  for (char **word = words + 2; *word; word++)
    if (!read_setting(*word, &offer)) return malformed("offer", value, EXPECTED, error);
  g_array_append_val(greeting->offers, offer);
  return true;
}

bool protocol_read_greeting(const GPtrArray *answer, unsigned tests, Greeting *greeting, GError **error) {
  const char *version = answer_value(answer, "protocol"), *name = answer_value(answer, "name");
  const char *backend = answer_value(answer, "backend");
  if (!version) return malformed("protocol", version, "1", error);
  if (!g_str_equal(version, "1"))
    return error_set(error, ERROR_UNSUPPORTED, "the probe speaks protocol %.20s, and this gputwin speaks 1", version);
  bool ours = backend && g_strv_contains((const char *[]){"cpu", "opencl", "cuda", "hip", NULL}, backend);
  Measurement *measurement = measurement_new(name && *name ? name : "Unnamed device", ours ? backend : "probe");
  *greeting = (Greeting){measurement, g_array_new(FALSE, FALSE, sizeof(Offer)), 0};
  measurement->weights = FIT_RELATIVE;
  measurement->variant = g_strdup(answer_value(answer, "variant"));
  measurement->architecture = g_strdup(answer_value(answer, "architecture"));
  if (!read_counter(answer, greeting, error) || !read_clock(answer, measurement, error) ||
      !read_count(answer, "units", &measurement->units, error) ||
      !read_count(answer, "lanes", &measurement->lanes, error))
    return false;
  for (unsigned i = 0; i < answer->len; i++) {
    const char *level = line_value(answer->pdata[i], "level"), *offer = line_value(answer->pdata[i], "offer");
    if (level && !read_level(level, measurement, error)) return false;
    if (offer && !read_offer(offer, tests, greeting, error)) return false;
  }
  return greeting->offers->len > 0 || error_set(error, ERROR_UNSUPPORTED, "the probe offers %s",
                                                tests ? "none of the tests in --only" : "no known test");
}

void greeting_clear(Greeting *greeting) {
  g_clear_pointer(&greeting->measurement, measurement_free);
  g_clear_pointer(&greeting->offers, g_array_unref);
}

bool protocol_read_busy(const GPtrArray *answer, unsigned counter_bits, double *ticks, GError **error) {
  const char *value = answer_value(answer, "busy");
  g_auto(GStrv) words = split_words(value ? value : "");
  guint64 start = 0, stop = 0, mask = G_MAXUINT64 >> (64 - counter_bits);
  if (g_strv_length(words) != 2 || !read_number(words[0], 0, G_MAXUINT64, &start) ||
      !read_number(words[1], 0, G_MAXUINT64, &stop))
    return malformed("busy", value, "START STOP", error);
  if (start > mask || stop > mask)
    return error_set(error, ERROR_INPUT, "the probe said 'busy %.80s', but its counter has %u bits", value,
                     counter_bits);
  if (stop < start && counter_bits == 64 && stop - start > mask / 2)
    return error_set(error, ERROR_INPUT, "the probe said 'busy %.80s': a 64-bit counter ran backwards", value);
  *ticks = (double)((stop - start) & mask);
  return true;
}

bool protocol_read_work(const GPtrArray *answer, guint64 asked, double *work, GError **error) {
  const char *value = answer_value(answer, "work");
  if (value && !read_number(value, 1, G_MAXUINT64, &asked)) return malformed("work", value, "AMOUNT", error);
  *work = (double)asked;
  return true;
}
