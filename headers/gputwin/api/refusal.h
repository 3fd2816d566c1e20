// Declares a host function that gputwin lacks. A program that only mentions it builds and runs; one that calls it stops
// with the function's name and, from C++, the line of the call.
#pragma once

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((noreturn, visibility("default"))) void __gputwin_refuse_call(const char *feature, const char *file,
                                                                                int line);

#define __GPUTWIN_QUOTE(name) #name

#ifdef __cplusplus
// Takes the place of the first argument, so as to learn where the call is.
struct __gputwin_caller {
  const char *file;
  int line;
  template <class Any>
  __gputwin_caller(const Any &, const char *in = __builtin_FILE(), int at = __builtin_LINE()) : file(in), line(at) {}
};

#define __GPUTWIN_REFUSED(Result, name, note)                                                                          \
  extern "C++" template <class... Rest> Result name(__gputwin_caller caller = 0, const Rest &...) {                    \
    __gputwin_refuse_call(__GPUTWIN_QUOTE(name) note, caller.file, caller.line);                                       \
  }
#elif __STDC_VERSION__ > 201710L && (defined(__clang__) || __GNUC__ >= 13)
#define __GPUTWIN_REFUSED(Result, name, note)                                                                          \
  static inline Result name(...) {                                                                                     \
    __gputwin_refuse_call(__GPUTWIN_QUOTE(name) note, 0, 0);                                                           \
  }
#else
// Without a prototype, a function takes any arguments.
#define __GPUTWIN_REFUSED(Result, name, note)                                                                          \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wstrict-prototypes\"") static inline Result        \
  name() {                                                                                                             \
    __gputwin_refuse_call(__GPUTWIN_QUOTE(name) note, 0, 0);                                                           \
  }                                                                                                                    \
  _Pragma("GCC diagnostic pop")
#endif
