#include "launch/bare.h"

const Source *bare_expanded(Bare *bare, GError **error) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (!bare->expanded && build_preprocess(bare->build, bare->home, text, error)) bare->expanded = source_new(text->str);
  return bare->expanded;
}

bool bare_compile(Bare *bare, char *epilogue, GError **error) {
  g_free(bare->home->epilogue);
  bare->home->epilogue = epilogue;
  g_string_truncate(bare->build->log, 0);
  return build_compile(bare->build, error);
}
