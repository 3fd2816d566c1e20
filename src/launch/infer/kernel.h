// A kernel whose launch is being inferred, and the stages that look at it, in their order.
#pragma once

#include "launch/element.h"
#include "simt/ir.h"

enum { AXES = 3, MOST_SLOTS = 240, MOST_THREADS = 1024 };

typedef enum SlotKind { SLOT_INTEGER, SLOT_REAL, SLOT_BOOL, SLOT_BUFFER } SlotKind;

// One thing to guess: a parameter that is a number or a pointer, or such a member of a struct parameter.
typedef struct Slot {
  SlotKind kind;
  char *name;
  unsigned parameter;
  size_t offset;   // within the parameter
  NumberType type; // a buffer's is that of its address
  Element element; // of a buffer
  char *pointee;   // the name of a buffer's type; empty if it has none
} Slot;

// What a value may depend on. The bit of a buffer's slot stands for its contents.
enum {
  CAUSE_THREAD = 0, // each of the first four has a bit for each axis
  CAUSE_BLOCK = 3,
  CAUSE_BLOCK_SIZE = 6,
  CAUSE_GRID_SIZE = 9,
  CAUSE_UNKNOWN = 12, // a __device__ variable that the host would have set, or memory that we lost track of
  CAUSE_THREAD_TEST,  // a branch that picks some threads of every block
  CAUSE_SLOT = 16,
};

typedef struct Causes {
  uint64_t bits[(CAUSE_SLOT + MOST_SLOTS) / 64];
} Causes;

static inline bool causes_have(Causes causes, unsigned cause) {
  return causes.bits[cause / 64] >> cause % 64 & 1;
}

// The axes of CAUSE_THREAD, for example, as three bits.
static inline unsigned causes_axes(Causes causes, unsigned first) {
  return causes.bits[0] >> first & 7;
}

bool causes_meet(Causes one, Causes other);
// Returns whether it added any.
bool causes_add(Causes *causes, Causes more);

typedef struct Facts {
  Causes causes;
  // What a pointer leads into: a Slot, or the Value of a variable or of a struct parameter. NULL if unknown.
  const void *origin;
  bool many_origins;
} Facts;

typedef enum Place { PLACE_ANY, PLACE_BUFFER, PLACE_SHARED, PLACE_DYNAMIC_SHARED, PLACE_PRIVATE, PLACE_VARIABLE } Place;

// A load, a store, an atomic operation, or one side of a copy.
typedef struct Access {
  Value instruction, pointer;
  Value bytes;
  bool reads, writes;
  Place place;
  const void *origin;
  size_t limit_bytes; // of a variable; otherwise 0
} Access;

typedef struct Kernel {
  const Ir *ir;
  Value function;
  char *name, *word; // as a launch line spells it; without namespaces and template arguments
  bool overloaded;
  char *problem; // why nothing can be inferred; NULL if all is well

  GArray *slots;
  GString *arguments;      // the text of the arguments, with SLOT_MARK for each slot
  Causes scalars, guesses; // the slots that are no buffers; all slots, and CAUSE_UNKNOWN

  unsigned thread_axes, block_axes; // those that the code reads, as three bits
  bool uses_warps;
  GHashTable *exact;   // Value -> 1 + the cause that it equals
  GHashTable *facts;   // Value -> Facts
  GHashTable *control; // Block -> the Causes that decide whether it runs
  GArray *accesses;
} Kernel;

#define SLOT_MARK '\1'

static inline Slot *kernel_slot(const Kernel *kernel, size_t index) {
  return &g_array_index(kernel->slots, Slot, index);
}

static inline Access *kernel_access(const Kernel *kernel, size_t index) {
  return &g_array_index(kernel->accesses, Access, index);
}

// signature.c: the name, the slots and the arguments' text, from the debug information.
void signature_read(Kernel *kernel);

// instrument.c

// The variable that holds the block's size along each axis.
#define SHAPE_VARIABLE "__gputwin_probe_shape"
// Lets one compiled block of MOST_THREADS threads play a block of any shape. The threads that are left over exit.
void instrument_shape(Kernel *kernel);
// Has each access call the host function probe_access first (see probe.c).
void instrument_accesses(const Kernel *kernel);

// flow.c: the facts, the control dependences and the accesses.
void flow_analyse(Kernel *kernel);
Facts flow_facts(const Kernel *kernel, Value value);
Causes flow_control(const Kernel *kernel, Value instruction);
