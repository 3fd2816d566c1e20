// The tokens of PTX, as LLVM keeps an asm statement's text: operands are $0, $1, ...
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum PtxTokenKind {
  PTX_TOKEN_END,
  PTX_TOKEN_WORD,    // with its dots: ld.global.L2::128B.u32, %tid.x, $1.b0, .reg
  PTX_TOKEN_INTEGER, // in `bits`
  PTX_TOKEN_SINGLE,  // 0f3F800000, in `bits`
  PTX_TOKEN_DOUBLE,  // 0d3FF0000000000000 or 1.0, in `bits`
  PTX_TOKEN_STRING,
  PTX_TOKEN_SYMBOL, // punctuation or an operator
} PtxTokenKind;

typedef struct PtxToken {
  PtxTokenKind kind;
  const char *text;
  uint64_t bits;
} PtxToken;

// An array of PtxToken that ends with PTX_TOKEN_END, without comments. `strings` owns the tokens' text.
GArray *ptx_lex(const char *text, GStringChunk *strings, GError **error);
