// LLVM's C API has few readers for debug information, so this mostly goes through the nodes' operands.
#include "launch/infer/kernel.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

typedef LLVMMetadataRef Node;

// DWARF's.
enum {
  TAG_ARRAY = 0x01,
  TAG_CLASS = 0x02,
  TAG_ENUMERATION = 0x04,
  TAG_MEMBER = 0x0d,
  TAG_POINTER = 0x0f,
  TAG_STRUCT = 0x13,
  TAG_FUNCTION = 0x15,
  TAG_TYPEDEF = 0x16,
  TAG_UNION = 0x17,
  TAG_INHERITANCE = 0x1c,
  TAG_BASIC = 0x24,
  TAG_CONST = 0x26,
  TAG_VOLATILE = 0x35,
  TAG_RESTRICT = 0x37,
};

enum {
  SCOPE_OPERAND = 1,
  NAME_OPERAND = 2,
  FUNCTION_TYPE_OPERAND = 4,
  VARIABLES_OPERAND = 7,
  VARIABLE_NAME_OPERAND = 1
};
enum { LONGEST_SPELLED_ARRAY = 16 };

static unsigned operand_count(const Ir *ir, Node node) {
  return node ? LLVMGetMDNodeNumOperands(LLVMMetadataAsValue(ir->context, node)) : 0;
}

static Node operand(const Ir *ir, Node node, unsigned index) {
  if (index >= operand_count(ir, node)) return NULL;
  Value value = LLVMGetOperand(LLVMMetadataAsValue(ir->context, node), index);
  return value ? LLVMValueAsMetadata(value) : NULL;
}

static char *text_of(const Ir *ir, Node string) {
  unsigned length = 0;
  const char *text = string ? LLVMGetMDString(LLVMMetadataAsValue(ir->context, string), &length) : NULL;
  return g_strndup(text ? text : "", length);
}

static bool is_type(Node node) {
  const LLVMMetadataKind kind = LLVMGetMetadataKind(node);
  return kind == LLVMDIBasicTypeMetadataKind || kind == LLVMDIDerivedTypeMetadataKind ||
         kind == LLVMDICompositeTypeMetadataKind || kind == LLVMDISubroutineTypeMetadataKind;
}

static bool is_list(Node node) {
  return LLVMGetMetadataKind(node) == LLVMMDTupleMetadataKind;
}

static Node find_operand(const Ir *ir, Node node, bool (*is_wanted)(Node node)) {
  for (unsigned i = NAME_OPERAND + 1; i < operand_count(ir, node); i++)
    if (operand(ir, node, i) && is_wanted(operand(ir, node, i))) return operand(ir, node, i);
  return NULL;
}

static unsigned tag_of(Node type) {
  return type ? LLVMGetDINodeTag(type) : 0;
}

// Without typedefs and qualifiers. NULL is void.
static Node plain(const Ir *ir, Node type) {
  while (tag_of(type) == TAG_TYPEDEF || tag_of(type) == TAG_CONST || tag_of(type) == TAG_VOLATILE ||
         tag_of(type) == TAG_RESTRICT)
    type = find_operand(ir, type, is_type);
  return type;
}

static Node inner_type(const Ir *ir, Node type) {
  return plain(ir, find_operand(ir, type, is_type));
}

static size_t bytes_of(Node type) {
  return type ? LLVMDITypeGetSizeInBits(type) / 8 : 1;
}

static bool is_record(Node type) {
  return tag_of(type) == TAG_STRUCT || tag_of(type) == TAG_CLASS || tag_of(type) == TAG_UNION;
}

static bool as_number(const Ir *ir, Node type, NumberType *number) {
  g_autofree char *name = text_of(ir, operand(ir, type, NAME_OPERAND));
  if (element_number_class(name, number)) return true;
  *number = (NumberType){strstr(name, "unsigned") || !type ? NUMBER_UNSIGNED : NUMBER_SIGNED, (unsigned)bytes_of(type)};
  if (g_str_equal(name, "bool")) number->kind = NUMBER_BOOL;
  if (g_str_equal(name, "float") || g_str_equal(name, "double")) number->kind = NUMBER_FLOAT;
  return (!type || tag_of(type) == TAG_BASIC) && number_type_name(*number);
}

// The bases and the data members.
static GPtrArray *parts_of(const Ir *ir, Node record) {
  GPtrArray *parts = g_ptr_array_new();
  Node list = find_operand(ir, record, is_list);
  for (unsigned i = 0; i < operand_count(ir, list); i++) {
    Node part = operand(ir, list, i);
    if ((tag_of(part) == TAG_MEMBER || tag_of(part) == TAG_INHERITANCE) &&
        !(LLVMDITypeGetFlags(part) & LLVMDIFlagStaticMember))
      g_ptr_array_add(parts, part);
  }
  return parts;
}

static void add_fields(const Ir *ir, Element *element, Node type, size_t offset) {
  NumberType number;
  if (tag_of(type) == TAG_ENUMERATION) type = inner_type(ir, type);
  if (as_number(ir, type, &number)) {
    element_add_field(element, offset, number);
  } else if (tag_of(type) == TAG_ARRAY) {
    Node each = inner_type(ir, type);
    for (size_t at = 0; at < bytes_of(type) && bytes_of(each); at += bytes_of(each))
      add_fields(ir, element, each, offset + at);
  } else if (is_record(type)) {
    g_autoptr(GPtrArray) parts = parts_of(ir, type);
    EACH_ITEM (part, parts)
      if (!(LLVMDITypeGetFlags(part) & LLVMDIFlagBitField))
        add_fields(ir, element, inner_type(ir, part), offset + LLVMDITypeGetOffsetInBits(part) / 8);
  }
}

static void add_slot(Kernel *kernel, Slot slot) {
  const unsigned cause = CAUSE_SLOT + kernel->slots->len;
  Causes own = {0};
  own.bits[cause / 64] = 1ULL << cause % 64;
  causes_add(&kernel->guesses, own);
  if (slot.kind != SLOT_BUFFER) causes_add(&kernel->scalars, own);
  slot.name = g_strdup(slot.name);
  g_array_append_val(kernel->slots, slot);
  g_string_append_c(kernel->arguments, SLOT_MARK);
}

static void add_argument(Kernel *kernel, Node type, Slot slot);

// Without braces. Those of a base are left out too, which suits both aggregates and HIP's vector classes.
static void add_members(Kernel *kernel, Node record, Slot whole) {
  const Ir *ir = kernel->ir;
  g_autoptr(GPtrArray) parts = parts_of(ir, record);
  for (guint i = 0; i < (tag_of(record) == TAG_UNION ? MIN(parts->len, 1) : parts->len); i++) {
    Node part = parts->pdata[i], type = inner_type(ir, part);
    g_autofree char *name = text_of(ir, operand(ir, part, NAME_OPERAND));
    const Slot slot = {
        .name = name, .parameter = whole.parameter, .offset = whole.offset + LLVMDITypeGetOffsetInBits(part) / 8};
    if (i) g_string_append(kernel->arguments, ", ");
    const gsize before = kernel->arguments->len;
    if (tag_of(part) == TAG_INHERITANCE)
      add_members(kernel, type, slot);
    else if (!(LLVMDITypeGetFlags(part) & LLVMDIFlagBitField))
      add_argument(kernel, type, slot);
    if (kernel->arguments->len == before) g_string_append(kernel->arguments, "{}");
  }
}

static void add_items(Kernel *kernel, Node array, Slot slot) {
  Node each = inner_type(kernel->ir, array);
  const size_t count = bytes_of(each) ? bytes_of(array) / bytes_of(each) : 0;
  for (size_t i = 0; i < count && count <= LONGEST_SPELLED_ARRAY; i++, slot.offset += bytes_of(each)) {
    if (i) g_string_append(kernel->arguments, ", ");
    add_argument(kernel, each, slot);
  }
}

// What has no slot is written {}, and is zero.
static void add_argument(Kernel *kernel, Node type, Slot slot) {
  const Ir *ir = kernel->ir;
  const bool has_room = kernel->slots->len < MOST_SLOTS;
  Node pointee = tag_of(type) == TAG_POINTER ? inner_type(ir, type) : NULL;
  if (has_room && as_number(ir, type, &slot.type)) {
    slot.kind = number_is_real(slot.type) ? SLOT_REAL : slot.type.kind == NUMBER_BOOL ? SLOT_BOOL : SLOT_INTEGER;
    add_slot(kernel, slot);
  } else if (has_room && tag_of(type) == TAG_POINTER && tag_of(pointee) != TAG_FUNCTION && bytes_of(pointee)) {
    slot.kind = SLOT_BUFFER;
    slot.type = (NumberType){NUMBER_UNSIGNED, sizeof(void *)};
    slot.element = element_new(bytes_of(pointee));
    slot.pointee = text_of(ir, operand(ir, pointee, NAME_OPERAND));
    add_fields(ir, &slot.element, pointee, 0);
    add_slot(kernel, slot);
  } else {
    g_string_append_c(kernel->arguments, '{');
    if (has_room && is_record(type)) add_members(kernel, type, slot);
    if (has_room && tag_of(type) == TAG_ARRAY) add_items(kernel, type, slot);
    g_string_append_c(kernel->arguments, '}');
  }
}

static void read_name(Kernel *kernel, Node subprogram) {
  const Ir *ir = kernel->ir;
  g_autofree char *own = text_of(ir, operand(ir, subprogram, NAME_OPERAND));
  GString *name = g_string_new(own);
  for (Node scope = operand(ir, subprogram, SCOPE_OPERAND);
       scope && LLVMGetMetadataKind(scope) == LLVMDINamespaceMetadataKind; scope = operand(ir, scope, SCOPE_OPERAND)) {
    g_autofree char *space = text_of(ir, operand(ir, scope, NAME_OPERAND));
    if (*space) g_string_prepend(g_string_prepend(name, "::"), space);
  }
  kernel->name = g_string_free(name, FALSE);
  kernel->word = g_strndup(own, strcspn(own, "<"));
}

void signature_read(Kernel *kernel) {
  const Ir *ir = kernel->ir;
  Node subprogram = LLVMGetSubprogram(kernel->function);
  read_name(kernel, subprogram);
  kernel->slots = g_array_new(FALSE, FALSE, sizeof(Slot));
  kernel->arguments = g_string_new(NULL);
  kernel->guesses.bits[0] = 1 << CAUSE_UNKNOWN;
  Node types = find_operand(ir, operand(ir, subprogram, FUNCTION_TYPE_OPERAND), is_list); // the result's comes first
  const unsigned count = LLVMCountParams(kernel->function);
  if (operand_count(ir, types) != count + 1) {
    kernel->problem = g_strdup("the compiler did not describe its parameters");
    return;
  }
  for (unsigned i = 0; i < count; i++) {
    Node variable = operand(ir, operand(ir, subprogram, VARIABLES_OPERAND), i);
    g_autofree char *name = text_of(ir, operand(ir, variable, VARIABLE_NAME_OPERAND));
    if (i) g_string_append(kernel->arguments, ", ");
    add_argument(kernel, plain(ir, operand(ir, types, i + 1)), (Slot){.name = name, .parameter = i});
  }
}
