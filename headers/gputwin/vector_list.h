// The element types and the make_ functions: what the vector types of CUDA and HIP share.
#pragma once

#include <gputwin/qualifiers.h>

#define __GPUTWIN_FOR_EACH_VECTOR(apply)                                                                               \
  apply(char, __GPUTWIN_VECTOR_CHAR) apply(uchar, unsigned char) apply(short, short) apply(ushort, unsigned short)     \
      apply(int, int) apply(uint, unsigned) apply(long, long) apply(ulong, unsigned long) apply(longlong, long long)   \
          apply(ulonglong, unsigned long long) apply(float, float) apply(double, double)

#ifdef __cplusplus
#define __GPUTWIN_MAKE(vector, ...)                                                                                    \
  return vector {                                                                                                      \
    __VA_ARGS__                                                                                                        \
  }
#else
#define __GPUTWIN_MAKE(vector, ...)                                                                                    \
  return (vector) {                                                                                                    \
    __VA_ARGS__                                                                                                        \
  }
#endif

#define __GPUTWIN_VECTOR_MAKERS(name, Element)                                                                         \
  __GPUTWIN_ANYWHERE name##1 make_##name##1(Element x) {                                                               \
    __GPUTWIN_MAKE(name##1, x);                                                                                        \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE name##2 make_##name##2(Element x, Element y) {                                                    \
    __GPUTWIN_MAKE(name##2, x, y);                                                                                     \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE name##3 make_##name##3(Element x, Element y, Element z) {                                         \
    __GPUTWIN_MAKE(name##3, x, y, z);                                                                                  \
  }                                                                                                                    \
  __GPUTWIN_ANYWHERE name##4 make_##name##4(Element x, Element y, Element z, Element w) {                              \
    __GPUTWIN_MAKE(name##4, x, y, z, w);                                                                               \
  }
