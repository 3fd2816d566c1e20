// Checks for the host code of test programs, CUDA or HIP. A failed one prints its line and the program goes on;
// `return check_result();` prints PASS or FAIL.
#pragma once

#include <math.h>
#include <stdio.h>
#include <type_traits>

struct CheckTally {
  int checks, failures;
};

inline CheckTally check_tally;

// Whether to print this check: it failed, and the failures have not yet flooded the log.
inline bool check_fails(bool passed) {
  check_tally.checks++;
  return !passed && ++check_tally.failures <= 40;
}

template <typename T> void check_print(T value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>)
    printf("%p", (const void *)value);
  else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>)
    printf("%lld (0x%llx)", (long long)value, (unsigned long long)value);
  else
    printf("%.17g", (double)value);
}

template <typename A, typename B> void check_report(const char *file, int line, const char *text, A got, B expected) {
  printf("%s:%d: %s is ", file, line, text);
  check_print(got);
  printf(", not ");
  check_print(expected);
  printf("\n");
}

template <typename A, typename B> void check_equal(const char *file, int line, const char *text, A got, B expected) {
  if (check_fails(got == expected)) check_report(file, line, text, got, expected);
}

inline void check_near(const char *file, int line, const char *text, double got, double expected, double tolerance) {
  if (check_fails(got == expected || fabs(got - expected) <= tolerance)) check_report(file, line, text, got, expected);
}

#define CHECK(...) check_equal(__FILE__, __LINE__, #__VA_ARGS__, bool(__VA_ARGS__), true)
#define CHECK_EQ(got, expected) check_equal(__FILE__, __LINE__, #got, got, expected)
#define CHECK_NEAR(got, expected, tolerance) check_near(__FILE__, __LINE__, #got, got, expected, tolerance)
// For calls that return a status of which 0 is success.
#define CHECK_OK(...) check_equal(__FILE__, __LINE__, #__VA_ARGS__, int(__VA_ARGS__), 0)

inline int check_result() {
  bool passed = check_tally.checks > 0 && check_tally.failures == 0;
  if (passed)
    printf("PASS\n");
  else
    printf("FAIL: %d of %d checks\n", check_tally.failures, check_tally.checks);
  return !passed;
}
