// CUDA's vector types: plain structs with no operators. A pair is aligned to its size, and so is a quad, up to 16 bytes.
#pragma once

#include <gputwin/vector_list.h>

#define __GPUTWIN_VECTOR_CHAR signed char

#define __GPUTWIN_QUAD(name, Element, alignment)                                                                       \
  typedef struct __align__(alignment) name {                                                                           \
    Element x, y, z, w;                                                                                                \
  } name;

#define __GPUTWIN_VECTORS(name, Element)                                                                               \
  typedef struct name##1 { Element x; }                                                                                \
  name##1;                                                                                                             \
  typedef struct __align__(2 * sizeof(Element)) name##2 { Element x, y; }                                              \
  name##2;                                                                                                             \
  typedef struct name##3 { Element x, y, z; }                                                                          \
  name##3;                                                                                                             \
  __GPUTWIN_QUAD(name##4, Element, sizeof(Element) < 4 ? 4 * sizeof(Element) : 16)

__GPUTWIN_FOR_EACH_VECTOR(__GPUTWIN_VECTORS)
__GPUTWIN_FOR_EACH_VECTOR(__GPUTWIN_VECTOR_MAKERS)
