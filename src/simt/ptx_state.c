// What outlasts an asm statement: the carry flag, registers whose scope stays open, and the wish to end the thread.
//
// Libraries wrap each instruction in a function of its own, so these must cross calls that are yet to be inlined. Until
// then they are variables of the module; afterwards each remaining function gets its own, as in PTX.
#include "simt/ptx_translate.h"

#include <string.h>

#define VARIABLE_PREFIX "gputwin.ptx.register."
#define EXIT_FUNCTION "gputwin.ptx.exit"

// A variable is hidden until some statement declares it.
static Value variable(const Ir *ir, const char *name, Type type, bool declares) {
  g_autofree char *full_name = g_strconcat(VARIABLE_PREFIX, name, NULL);
  Value found = LLVMGetNamedGlobal(ir->module, full_name);
  if (!found) {
    found = LLVMAddGlobal(ir->module, type, full_name);
    LLVMSetVisibility(found, LLVMHiddenVisibility);
  }
  if (declares) LLVMSetVisibility(found, LLVMDefaultVisibility);
  return found;
}

PtxSlot ptx_lasting_register(const Ir *ir, const char *name, bool declares) {
  return (PtxSlot){variable(ir, name, ir->i64, declares), ir->i64};
}

Value ptx_carry_flag(const Ir *ir) {
  return variable(ir, "CC.CF", ir->i1, true);
}

void ptx_exit_thread(const Ir *ir) {
  ir_add_attribute(ir, ir_call(ir, EXIT_FUNCTION, ir->none, NULL, 0), LLVMAttributeFunctionIndex, "convergent", 0);
}

static void make_local(const Ir *ir, Value global) {
  Type type = LLVMGlobalGetValueType(global);
  g_autoptr(GHashTable) locals = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) accesses = ir_users(global);
  EACH_ITEM (access, accesses) {
    if (LLVMGetVisibility(global) == LLVMHiddenVisibility) {
      dialect_refuse(ir, access, "the name %s in inline PTX", ir_name(global) + strlen(VARIABLE_PREFIX));
      continue;
    }
    Value function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(access));
    Value local = g_hash_table_lookup(locals, function);
    if (!local) {
      ir_before(ir, access);
      g_hash_table_insert(locals, function, local = ir_local(ir, type));
      ir_after(ir, local);
      LLVMBuildStore(ir->builder, ir_int(type, 0), local);
    }
    LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, local);
  }
}

static void return_from_kernel(const Compilation *compilation, Value exit) {
  const Ir *ir = &compilation->ir;
  g_autoptr(GPtrArray) calls = ir_users(exit);
  EACH_ITEM (call, calls) {
    if (LLVMGetBasicBlockParent(LLVMGetInstructionParent(call)) != compilation->kernel) {
      dialect_refuse(ir, call, "the PTX instruction exit in a function that is recursive or too large to inline");
      continue;
    }
    ir_split_before(ir, call);
    LLVMBuildRetVoid(ir->builder);
    ir_replace(call, NULL);
  }
}

bool settle_assembly(Compilation *compilation, GError **error) {
  Ir *ir = &compilation->ir;
  Value exit = LLVMGetNamedFunction(ir->module, EXIT_FUNCTION);
  bool changed = exit != NULL;
  if (exit) return_from_kernel(compilation, exit);
  EACH_GLOBAL (global, ir->module) {
    if (!g_str_has_prefix(ir_name(global), VARIABLE_PREFIX)) continue;
    make_local(ir, global);
    changed = true;
  }
  return !changed || ir_run_passes(ir, "globaldce,function(unreachableblockelim,sroa<preserve-cfg>)", NULL, error);
}
