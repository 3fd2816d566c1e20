// The probe's side of the line protocol: one request a line, answered by lines of facts and then `ok`.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "probe.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PRODUCT_SIDE = 32, PRODUCT_MAX_SIDE = 1024, PRODUCT_MAX_K = 65536 };
#define MAX_AMOUNT ((uint64_t)1 << 50)

static const char *const type_names[TYPE_COUNT] = {"fp32", "fp64", "fp16", "bf16"};

static const char *next_word(char **rest) {
  const char *word = strtok_r(NULL, " \t\r\n", rest);
  if (!word) fail("the request ends too early");
  return word;
}

static uint64_t next_number(char **rest, uint64_t highest) {
  const char *word = next_word(rest);
  char *end = NULL;
  uint64_t value = strtoull(word, &end, 10);
  if (*end || value < 1 || value > highest) fail("'%.40s' is not a number from 1 to %" PRIu64, word, highest);
  return value;
}

static unsigned level_named(const Description *description, const char *name) {
  for (unsigned i = 0; i < description->level_count; i++)
    if (strcmp(description->levels[i].name, name) == 0) return i;
  fail_unsupported("there is no level '%.40s'", name);
}

static NumberType type_named(const char *name) {
  for (int type = 0; type < TYPE_COUNT; type++)
    if (strcmp(type_names[type], name) == 0) return (NumberType)type;
  fail_unsupported("there is no type '%.40s'", name);
}

static void describe(const Description *description) {
  printf("protocol 1\nname %s\nbackend %s\ncounter ns 64\n", description->name, description->backend);
  printf("units %u\n", description->units);
  if (description->variant) printf("variant %s\n", description->variant);
  if (description->lanes) printf("lanes %u\n", description->lanes);
  if (description->architecture[0]) printf("architecture %s\n", description->architecture);
  if (description->clock_hz)
    printf("clock_hz %" PRIu64 " %s\n", description->clock_hz, description->clock_measured ? "measured" : "nominal");
  const Level *end = description->levels + description->level_count;
  for (const Level *level = description->levels; level < end; level++) {
    if (level->capacity_bytes) printf("level %s %" PRIu64 "\n", level->name, level->capacity_bytes);
    printf("offer read %s working_set=%" PRIu64 "\n", level->name, level->read_bytes);
  }
  printf("offer copy memory working_set=%" PRIu64 "\n", end[-1].read_bytes);
  for (const Level *level = description->levels; level < end; level++)
    printf("offer chase %s working_set=%" PRIu64 "\n", level->name, level->chase_bytes);
  for (int type = 0; type < TYPE_COUNT; type++)
    if (description->instruction[type])
      printf("offer flops %s instruction=%s\n", type_names[type], description->instruction[type]);
  printf("offer launch empty\n");
  for (int type = 0; type < TYPE_COUNT; type++)
    if (type != TYPE_FP64) printf("offer matmul %s m=%d n=%d\n", type_names[type], PRODUCT_SIDE, PRODUCT_SIDE);
}

static uint32_t hex_digit(char digit) {
  if (digit >= '0' && digit <= '9') return (uint32_t)(digit - '0');
  if ((digit | 0x20) < 'a' || (digit | 0x20) > 'f') fail("an operand is not hexadecimal");
  return (uint32_t)((digit | 0x20) - 'a' + 10);
}

static void *next_operand(char **rest, NumberType type, size_t count) {
  const char *text = next_word(rest);
  size_t digits = 2 * operand_bytes(type);
  if (strlen(text) != count * digits) fail("an operand has %zu digits, not %zu", strlen(text), count * digits);
  void *values = allocate(count * operand_bytes(type));
  for (size_t i = 0; i < count; i++) {
    uint32_t bits = 0;
    for (size_t digit = 0; digit < digits; digit++) bits = bits << 4 | hex_digit(*text++);
    if (type == TYPE_FP32)
      ((uint32_t *)values)[i] = bits;
    else
      ((uint16_t *)values)[i] = (uint16_t)bits;
  }
  return values;
}

static void answer_matmul(Backend *backend, char **rest) {
  Product product = {.type = type_named(next_word(rest))};
  if (product.type == TYPE_FP64) fail_unsupported("there is no matrix product in fp64");
  product.m = (unsigned)next_number(rest, PRODUCT_MAX_SIDE);
  product.n = (unsigned)next_number(rest, PRODUCT_MAX_SIDE);
  product.k = (unsigned)next_number(rest, PRODUCT_MAX_K);
  void *a = next_operand(rest, product.type, (size_t)product.m * product.k);
  void *b = next_operand(rest, product.type, (size_t)product.k * product.n);
  size_t results = (size_t)product.m * product.n;
  product.a = a;
  product.b = b;
  product.c = allocate(results * sizeof(float));
  uint64_t ns = backend->matmul(backend, &product);
  printf("busy 0 %" PRIu64 "\nresult ", ns);
  for (size_t i = 0; i < results; i++) {
    uint32_t bits = 0;
    memcpy(&bits, &product.c[i], sizeof bits);
    printf("%08" PRIx32, bits);
  }
  printf("\n");
  free(a);
  free(b);
  free(product.c);
}

static Timing run_timed(Backend *backend, const char *verb, char **rest) {
  const Description *description = &backend->description;
  const char *subject = next_word(rest);
  uint64_t amount = next_number(rest, MAX_AMOUNT);
  if (strcmp(verb, "read") == 0) return backend->read(backend, level_named(description, subject), amount);
  if (strcmp(verb, "chase") == 0) return backend->chase(backend, level_named(description, subject), amount);
  if (strcmp(verb, "copy") == 0 && strcmp(subject, "memory") == 0) return backend->copy(backend, amount);
  if (strcmp(verb, "launch") == 0) return backend->launch(backend, amount);
  if (strcmp(verb, "flops") == 0 && description->instruction[type_named(subject)])
    return backend->flops(backend, type_named(subject), amount);
  fail_unsupported("'%.40s %.40s' was not offered", verb, subject);
}

void serve(Backend *backend) {
  char *line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, stdin) > 0) {
    char *rest = NULL;
    const char *verb = strtok_r(line, " \t\r\n", &rest);
    if (!verb) continue;
    if (strcmp(verb, "bye") == 0) break;
    if (strcmp(verb, "hello") == 0) {
      describe(&backend->description);
    } else if (strcmp(verb, "matmul") == 0) {
      answer_matmul(backend, &rest);
    } else {
      Timing timing = run_timed(backend, verb, &rest);
      printf("work %" PRIu64 "\nbusy 0 %" PRIu64 "\n", timing.work, timing.ns);
    }
    printf("ok\n");
    if (fflush(stdout) != 0) break;
  }
  free(line);
}
