// What the main function that gputwin writes for bare kernels calls. src/launch/harness implements it. A failure is
// printed and ends the program.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

// The arguments are the file for the buffers' summary, the seed, and the directory to save buffers in or "".
void __gputwin_harness_start(int argc, char **argv, int inferred, int cooperative);
void __gputwin_harness_finish(void);

// Around each launch line. `names` has a word for each buffer that the line makes, which starts with = if later lines
// may use the buffer. load() looks in `directory`.
void __gputwin_harness_begin(const char *kernel, const char *names, const char *directory);
void __gputwin_harness_end(void);
// `grid` and `block` point to a dim3.
int __gputwin_harness_launch(const void *kernel, const void *grid, const void *block, void **arguments,
                             size_t shared_bytes);

// These return a buffer, which has no type and no memory until it becomes a pointer. `kind` is a FillKind.
void *__gputwin_harness_fill(int kind, long double count, long double low, long double high);
void *__gputwin_harness_load(const char *path);

// `describe` lists the numbers of an element, with the two functions below. A `signature` is the __PRETTY_FUNCTION__ of
// a template whose one parameter is the type in question.
void *__gputwin_harness_address(void *handle, size_t element_bytes, const char *signature,
                                void (*describe)(void *element, size_t offset));
// `kind` is a NumberKind.
void __gputwin_harness_add_number(void *element, size_t offset, char kind, size_t bytes);
// 0 unless the type is a class that is one number.
int __gputwin_harness_add_class(void *element, size_t offset, const char *signature);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
