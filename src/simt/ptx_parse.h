// One asm statement of PTX as a flat list of labels and instructions. Scopes are resolved here, and nothing else: the
// parser knows no instruction.
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
  PTX_DEEPEST_NESTING = 64, // of scopes, and of brackets and operators in an operand
  PTX_MOST_REGISTERS = 4096,
  PTX_MOST_MODIFIERS = 16,
};

typedef enum PtxOperandKind {
  PTX_REGISTER, // `number` indexes the registers
  PTX_LABEL,    // `number` counts the labels
  PTX_NAME,     // not declared here: a special register, or a register of another asm statement
  PTX_SINK,     // _
  PTX_INTEGER,
  PTX_SINGLE,
  PTX_DOUBLE,
  PTX_VECTOR,  // {parts}
  PTX_PAIR,    // parts[0]|parts[1]
  PTX_ADDRESS, // [the sum of parts]
} PtxOperandKind;

typedef struct PtxOperand {
  PtxOperandKind kind;
  const char *name;     // up to the first dot
  const char *selector; // what follows that dot, or NULL
  unsigned number;
  uint64_t bits; // of a constant
  bool negated;  // by !
  GPtrArray *parts;
} PtxOperand;

typedef struct PtxRegister {
  const char *name;
  unsigned bits; // 1 for a predicate; 0 for an operand of the asm statement, which the text does not describe
  bool outlives; // its scope is still open at the end, so later asm statements see it
} PtxRegister;

typedef struct PtxStatement {
  const char *name; // a label, or an opcode with its modifiers
  bool is_label;
  unsigned label;
  const char *opcode, *modifiers[PTX_MOST_MODIFIERS];
  unsigned modifier_count;
  PtxOperand *guard; // or NULL
  GPtrArray *operands;
  unsigned scope;
} PtxStatement;

typedef struct PtxProgram {
  GArray *statements; // of PtxStatement
  GArray *registers;  // of PtxRegister; the first are $0, $1, ...
  unsigned label_count;
  GStringChunk *strings;
  GPtrArray *operands, *lists; // owners
} PtxProgram;

PtxProgram *ptx_parse(const char *text, unsigned operand_count, GError **error);
void ptx_program_free(PtxProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PtxProgram, ptx_program_free)
