#include "runtime/call_sites.h"

#include "base/paths.h"
#include "base/words.h"

#include <dlfcn.h>
#include <jansson.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum { DEEPEST_STACK = 48, LARGEST_BATCH = 500, TOKEN_MARK = '\001' };

// What a return address is in the user's code, inlined calls included. All NULL if it is in none.
typedef struct Place {
  char *file;
  unsigned line, column;
  char *function; // known also without line tables
} Place;

typedef struct Stack {
  CallSite site;
  GBytes *addresses;
} Stack;

struct CallSites {
  GMutex lock;
  char *library_directory;
  GPtrArray *stacks;        // a token holds an index
  GHashTable *by_addresses; // the same
  GHashTable *places;       // by return address
};

CallSites *call_sites_new(const char *library_directory) {
  CallSites *sites = g_new0(CallSites, 1);
  g_mutex_init(&sites->lock);
  sites->library_directory = library_directory ? g_canonicalize_filename(library_directory, NULL) : NULL;
  sites->stacks = g_ptr_array_new();
  sites->by_addresses = g_hash_table_new(g_bytes_hash, g_bytes_equal);
  sites->places = g_hash_table_new(NULL, NULL);
  return sites;
}

typedef struct Walk {
  uintptr_t frames[DEEPEST_STACK];
  size_t depth;
} Walk;

// Notes an address within the call, or within the instruction that a signal interrupted.
static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *data) {
  Walk *walk = data;
  int interrupted = 0;
  const uintptr_t next = _Unwind_GetIPInfo(frame, &interrupted);
  walk->frames[walk->depth++] = next - !interrupted;
  return walk->depth < DEEPEST_STACK ? _URC_NO_REASON : _URC_END_OF_STACK;
}

const CallSite *call_site_here(CallSites *sites) {
  Walk walk = {0};
  _Unwind_Backtrace(note_frame, &walk);
  g_autoptr(GBytes) addresses = g_bytes_new(walk.frames, walk.depth * sizeof *walk.frames);
  g_mutex_lock(&sites->lock);
  Stack *stack = g_hash_table_lookup(sites->by_addresses, addresses);
  if (!stack) {
    const char *token = g_strdup_printf("%c%u", TOKEN_MARK, sites->stacks->len);
    stack = g_new(Stack, 1);
    *stack = (Stack){{token, g_strdup_printf("%s:%d", token, CALL_SITE_LINE)}, g_bytes_ref(addresses)};
    g_ptr_array_add(sites->stacks, stack);
    g_hash_table_insert(sites->by_addresses, addresses, stack);
  }
  g_mutex_unlock(&sites->lock);
  return &stack->site;
}

static bool is_library_code(const CallSites *sites, const char *path) {
  return paths_is_library(path) || (sites->library_directory && g_str_has_prefix(path, sites->library_directory));
}

// Adds a question for each address of the stack that is new, and its place, still empty, to `asked`.
static void ask(CallSites *sites, const Stack *stack, GPtrArray *command, GPtrArray *asked) {
  gsize bytes = 0;
  char *const *frames = g_bytes_get_data(stack->addresses, &bytes);
  for (size_t i = 0; i < bytes / sizeof *frames; i++) {
    if (g_hash_table_contains(sites->places, frames[i])) continue;
    Place *place = g_new0(Place, 1);
    g_hash_table_insert(sites->places, frames[i], place);
    struct link_map *module = NULL;
    if (!dladdr1(frames[i], &(Dl_info){0}, (void **)&module, RTLD_DL_LINKMAP) || is_library_code(sites, module->l_name))
      continue;
    g_autofree char *path = *module->l_name ? g_strdup(module->l_name) : g_strdup_printf("/proc/%d/exe", getpid());
    words_add_format(command, "\"%s\" 0x%zx", path, (size_t)((uintptr_t)frames[i] - module->l_addr));
    g_ptr_array_add(asked, place);
  }
}

// `calls` runs from the innermost inlined one outwards. A launch's stub bears its kernel's line, not the launch's.
static void take_answer(const CallSites *sites, const json_t *calls, Place *place) {
  for (size_t i = 0; i < json_array_size(calls) && !place->file; i++) {
    const json_t *call = json_array_get(calls, i);
    const char *function = json_string_value(json_object_get(call, "FunctionName"));
    const char *name = json_string_value(json_object_get(call, "FileName"));
    g_autofree char *file = name && *name ? g_canonicalize_filename(name, NULL) : NULL;
    if (!function || strstr(function, "__device_stub__") || (file && is_library_code(sites, file))) continue;
    // Without line tables, only its name tells one of our headers' templates, such as cudaMalloc<T>.
    const bool is_ours = g_regex_match_simple("(^| )(cuda|hip)[A-Z]\\w*[<(]", function, 0, 0);
    if (!place->function && *function && !is_ours) place->function = g_strdup(function);
    place->line = (unsigned)json_integer_value(json_object_get(call, "Line"));
    place->column = (unsigned)json_integer_value(json_object_get(call, "Column"));
    if (place->line) place->file = g_steal_pointer(&file);
  }
}

// Starting the tool is what takes the time, so it is asked about the other stacks too.
static void symbolise(CallSites *sites, const Stack *stack) {
  g_autoptr(GPtrArray) command = words_new(), asked = g_ptr_array_new();
  words_add(command, GPUTWIN_LLVM_BIN "/llvm-symbolizer", "--output-style=JSON", "--no-debuginfod");
  ask(sites, stack, command, asked);
  if (!asked->len) return;
  for (guint i = 0; i < sites->stacks->len && asked->len < LARGEST_BATCH; i++)
    ask(sites, sites->stacks->pdata[i], command, asked);
  g_autofree char *output = NULL;
  g_spawn_sync(NULL, (char **)command->pdata, NULL, G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
               NULL, &output, NULL, NULL, NULL);
  json_t *answers = output ? json_loads(output, 0, NULL) : NULL;
  for (guint i = 0; i < asked->len; i++)
    take_answer(sites, json_object_get(json_array_get(answers, i), "Symbol"), asked->pdata[i]);
  json_decref(answers);
}

// Reads the token at `*text`, and moves past it.
static Place resolve(CallSites *sites, const char **text) {
  const guint64 index = g_ascii_strtoull(*text + 1, (char **)text, 10);
  if (g_str_has_prefix(*text, ":1")) *text += strlen(":1");
  Place found = {0};
  g_mutex_lock(&sites->lock);
  const Stack *stack = index < sites->stacks->len ? sites->stacks->pdata[index] : NULL;
  gsize bytes = 0;
  void *const *frames = stack ? g_bytes_get_data(stack->addresses, &bytes) : NULL;
  if (stack) symbolise(sites, stack);
  for (size_t i = 0; i < bytes / sizeof *frames && !found.file; i++) {
    const Place *place = g_hash_table_lookup(sites->places, frames[i]);
    if (place->file || !found.function) found = *place;
  }
  g_mutex_unlock(&sites->lock);
  return found;
}

char *call_sites_expand(CallSites *sites, const char *text) {
  if (!text) return NULL;
  GString *expanded = g_string_new(NULL);
  for (const char *token; (token = strchr(text, TOKEN_MARK));) {
    g_string_append_len(expanded, text, token - text);
    text = token;
    const Place place = resolve(sites, &text);
    if (place.file)
      g_string_append_printf(expanded, "%s:%u", place.file, place.line);
    else
      g_string_append_printf(expanded, "a line of %s", place.function ? place.function : "host code");
  }
  return g_string_free(g_string_append(expanded, text), FALSE);
}

void call_sites_place(CallSites *sites, FindingParty *party) {
  if (!party->file || *party->file != TOKEN_MARK) return;
  const Place place = resolve(sites, &party->file);
  party->file = place.file;
  party->line = place.line;
  party->column = place.column;
}
