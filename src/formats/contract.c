#include "formats/contract.h"

#include "formats/cursor.h"

#include <yaml.h>

enum { LARGEST_CONTRACT_BYTES = 1 << 20, DEEPEST_NESTING = 64 };

// Where the stream of events stands in the outermost mapping and in the one inside it.
typedef struct Walk {
  unsigned depth;
  struct {
    bool is_mapping, at_value, key_matches;
  } levels[3];
  char *description;
} Walk;

static bool is_null(const yaml_event_t *event) {
  static const char *const spellings[] = {"", "~", "null", "Null", "NULL", NULL};
  return event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
         g_strv_contains(spellings, (const char *)event->data.scalar.value);
}

// A key or a value has ended at the current depth. `scalar` is NULL unless it was one.
static void end_node(Walk *walk, const yaml_event_t *scalar) {
  static const char *const path[] = {NULL, "metadata", "description"};
  if (walk->depth < 1 || walk->depth > 2 || !walk->levels[walk->depth].is_mapping) return;
  const char *text = scalar ? (const char *)scalar->data.scalar.value : NULL;
  if (!walk->levels[walk->depth].at_value)
    walk->levels[walk->depth].key_matches = g_strcmp0(text, path[walk->depth]) == 0;
  else if (walk->depth == 2 && walk->levels[1].at_value && walk->levels[1].key_matches && walk->levels[2].key_matches &&
           scalar && !is_null(scalar) && !walk->description)
    walk->description = g_strchomp(g_strdup(text));
  walk->levels[walk->depth].at_value ^= true;
}

static void follow(Walk *walk, const yaml_event_t *event) {
  if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT) {
    if (++walk->depth >= G_N_ELEMENTS(walk->levels)) return;
    walk->levels[walk->depth].is_mapping = event->type == YAML_MAPPING_START_EVENT;
    walk->levels[walk->depth].at_value = false;
  } else if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT) {
    walk->depth--;
    end_node(walk, NULL);
  } else if (event->type == YAML_SCALAR_EVENT || event->type == YAML_ALIAS_EVENT) {
    end_node(walk, event->type == YAML_SCALAR_EVENT ? event : NULL);
  }
}

// Events rather than a document, so that deep nesting, on which libyaml takes quadratic time, can be refused early.
static bool parse(yaml_parser_t *parser, const char *path, Walk *walk, GError **error) {
  for (bool ended = false; !ended;) {
    yaml_event_t event;
    if (!yaml_parser_parse(parser, &event))
      return error_set(error, ERROR_INPUT, "%s:%zu: not valid YAML: %s", path, parser->problem_mark.line + 1,
                       parser->problem ? parser->problem : "out of memory");
    follow(walk, &event);
    ended = event.type == YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
    if (walk->depth > DEEPEST_NESTING) return error_set(error, ERROR_INPUT, "%s is nested too deeply", path);
  }
  return true;
}

bool contract_read_description(const char *folder, char **description, GError **error) {
  *description = NULL;
  g_autofree char *path = g_build_filename(folder, ROOFLINE_CONTRACT_ID ".yaml", NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) return true;
  g_autoptr(Cursor) cursor = cursor_open(path, LARGEST_CONTRACT_BYTES, error);
  if (!cursor) return false;
  g_autofree char *text = cursor_take(cursor, cursor->file_bytes);
  if (!cursor_check(cursor, "contract", error)) return false;

  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser)) return error_set(error, ERROR_INTERNAL, "cannot start the YAML parser");
  yaml_parser_set_input_string(&parser, (const unsigned char *)text, cursor->file_bytes);
  Walk walk = {0};
  bool parsed = parse(&parser, path, &walk, error);
  yaml_parser_delete(&parser);
  if (parsed)
    *description = walk.description;
  else
    g_free(walk.description);
  return parsed;
}
