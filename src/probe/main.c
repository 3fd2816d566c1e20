// The probe's command line: pick a back end, open it, and serve requests.
#include "probe.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: gputwin-probe cpu|opencl|cuda|hip [OPTION VALUE]...\n"
    "Times this machine's hardware for `gputwin measure --probe COMMAND`, on standard input and output.\n"
    "  --device N        which OpenCL, CUDA or HIP device, from 0\n"
    "  --threads N       how many CPU threads (default: all)\n"
    "  --isa NAME        avx512, avx2 or portable (default: the widest)\n"
    "  --memory-bytes N  the working set in main memory (default: well past the last cache)\n";

static const struct {
  const char *name;
  Backend *(*open)(const Settings *settings);
} backends[] = {{"cpu", cpu_open}, {"opencl", opencl_open}, {"cuda", cuda_open}, {"hip", hip_open}};

static uint64_t option_number(const char *option, const char *text, uint64_t lowest, uint64_t highest) {
  char *end = NULL;
  unsigned long long value = strtoull(text, &end, 10);
  if (end == text || *end || value < lowest || value > highest)
    fail("%s takes a whole number from %llu to %llu, not '%s'", option, (unsigned long long)lowest,
         (unsigned long long)highest, text);
  return value;
}

static Settings parse_settings(int count, char **words) {
  Settings settings = {0};
  for (int i = 0; i < count; i += 2) {
    const char *option = words[i];
    const char *value = i + 1 < count ? words[i + 1] : "";
    if (strcmp(option, "--device") == 0)
      settings.device = (unsigned)option_number(option, value, 0, 1023);
    else if (strcmp(option, "--threads") == 0)
      settings.threads = (unsigned)option_number(option, value, 1, 65536);
    else if (strcmp(option, "--isa") == 0)
      settings.isa = value;
    else if (strcmp(option, "--memory-bytes") == 0)
      settings.memory_bytes = option_number(option, value, 16 * MIB, 16 * GIB);
    else
      fail("unknown option '%s'; try --help", option);
  }
  return settings;
}

int main(int argc, char **argv) {
  if (argc < 2 || strcmp(argv[1], "--help") == 0) {
    (void)fputs(usage, argc < 2 ? stderr : stdout);
    return argc < 2 ? 2 : 0;
  }
  Settings settings = parse_settings(argc - 2, argv + 2);
  for (size_t i = 0; i < COUNT_OF(backends); i++) {
    if (strcmp(argv[1], backends[i].name) != 0) continue;
    Backend *backend = backends[i].open(&settings);
    backend->description.backend = backends[i].name;
    serve(backend);
    backend->close(backend);
    return 0;
  }
  fail("unknown back end '%s'; there are cpu, opencl, cuda and hip", argv[1]);
}
