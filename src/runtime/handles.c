#include "runtime/handles.h"

#include <glib.h>

struct Handles {
  GMutex lock;
  GHashTable *kinds;
};

Handles *handles_new(void) {
  Handles *handles = g_new0(Handles, 1);
  handles->kinds = g_hash_table_new(NULL, NULL);
  g_mutex_init(&handles->lock);
  return handles;
}

void *handles_add(Handles *handles, void *object, HandleKind kind) {
  g_mutex_lock(&handles->lock);
  g_hash_table_insert(handles->kinds, object, GUINT_TO_POINTER(kind));
  g_mutex_unlock(&handles->lock);
  return object;
}

static void *look_up(Handles *handles, const void *object, HandleKind kind, bool remove) {
  g_mutex_lock(&handles->lock);
  bool found = g_hash_table_lookup(handles->kinds, object) == GUINT_TO_POINTER(kind);
  if (found && remove) g_hash_table_remove(handles->kinds, object);
  g_mutex_unlock(&handles->lock);
  return found ? (void *)object : NULL;
}

void *handles_find(Handles *handles, const void *object, HandleKind kind) {
  return look_up(handles, object, kind, false);
}

void *handles_remove(Handles *handles, const void *object, HandleKind kind) {
  return look_up(handles, object, kind, true);
}
