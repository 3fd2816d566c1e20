// CUDA's vector types: plain structs with no operators. A pair is aligned to its size, and so is a quad, up to 16
// bytes.
#pragma once

#include <gputwin/vector_list.h>

#define __GPUTWIN_VECTOR_CHAR signed char

// clang-format off
#define __GPUTWIN_VECTORS(name, Element)                                                                               \
  typedef struct name##1 { Element x; } name##1;                                                                       \
  typedef struct __align__(2 * sizeof(Element)) name##2 { Element x, y; } name##2;                                     \
  typedef struct name##3 { Element x, y, z; } name##3;                                                                 \
  typedef struct __align__(sizeof(Element) < 4 ? 4 * sizeof(Element) : 16) name##4 { Element x, y, z, w; } name##4;
// clang-format on

__GPUTWIN_FOR_EACH_VECTOR(__GPUTWIN_VECTORS)
__GPUTWIN_FOR_EACH_VECTOR(__GPUTWIN_VECTOR_MAKERS)
