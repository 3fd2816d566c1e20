// Inline assembly.
#include "simt/compilation.h"

void translate_assembly(Compilation *compilation, Value call) {
  const Ir *ir = &compilation->ir;
  size_t length = 0;
  const char *source = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
  g_autofree char *text = g_strstrip(g_strndup(source, length));
  if (!*text && ir_kind(call) == LLVMVoidTypeKind)
    ir_replace(call, LLVMBuildFence(ir->builder, LLVMAtomicOrderingAcquireRelease, true, ""));
  else
    dialect_refuse(ir, call, "inline assembly \"%s\"", text);
}
