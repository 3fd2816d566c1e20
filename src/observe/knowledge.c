#include "observe/knowledge.h"

// The low bits of a key in Channel.released; the rest is the block.
enum { WARP_KEYS = 1024, BLOCK_KEY = 2047, OWN_BLOCK_ONLY = 2048, KEY_BITS = 12 };

struct Channel {
  GHashTable *released; // key -> time
  Knowledge *inherited;
  uint64_t last_search;
};

struct Channels {
  GHashTable *by_address;
  uint64_t searches;
};

static void channel_free(void *data) {
  Channel *channel = data;
  g_hash_table_unref(channel->released);
  knowledge_clear(&channel->inherited);
  g_free(channel);
}

// Addresses and keys differ in their high bits too, which GLib's own hash of pointers drops.
static guint hash_word(const void *word) {
  return (guint)((uintptr_t)word * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

Channels *channels_new(void) {
  Channels *channels = g_new0(Channels, 1);
  channels->by_address = g_hash_table_new_full(hash_word, NULL, NULL, channel_free);
  return channels;
}

void channels_free(Channels *channels) {
  g_hash_table_unref(channels->by_address);
  g_free(channels);
}

void channels_forget(Channels *channels) {
  g_hash_table_remove_all(channels->by_address);
}

Channel *channels_find(const Channels *channels, uint64_t address, bool fenced) {
  return g_hash_table_lookup(channels->by_address, GSIZE_TO_POINTER(2 * address + fenced));
}

Channel *channels_open(Channels *channels, uint64_t address, bool fenced) {
  Channel *channel = channels_find(channels, address, fenced);
  if (channel) return channel;
  channel = g_new0(Channel, 1);
  channel->released = g_hash_table_new(hash_word, NULL);
  g_hash_table_insert(channels->by_address, GSIZE_TO_POINTER(2 * address + fenced), channel);
  return channel;
}

static Time time_of(GHashTable *times, const void *key) {
  return GPOINTER_TO_SIZE(g_hash_table_lookup(times, key));
}

static void raise_time(GHashTable *times, void *key, Time time) {
  if (time > time_of(times, key)) g_hash_table_insert(times, key, GSIZE_TO_POINTER(time));
}

static void *key_of(Author author, unsigned low_bits, bool only_to_own_block) {
  return GSIZE_TO_POINTER(author.block << KEY_BITS | low_bits | (only_to_own_block ? OWN_BLOCK_ONLY : 0));
}

void channel_release(Channel *channel, Author author, Past past, bool only_to_own_block) {
  if (past.thread > MAX(past.warp, past.block))
    raise_time(channel->released, key_of(author, author.thread, only_to_own_block), past.thread);
  if (past.warp > past.block)
    raise_time(channel->released, key_of(author, WARP_KEYS + author.warp, only_to_own_block), past.warp);
  raise_time(channel->released, key_of(author, BLOCK_KEY, only_to_own_block), past.block);
}

void knowledge_acquire(Knowledge **knowledge, Channel *channel, Time now) {
  if (!*knowledge) *knowledge = g_hash_table_new(NULL, NULL);
  raise_time(*knowledge, channel, now);
}

static void learn(void *channel, void *time, void *knowledge) {
  knowledge_acquire(knowledge, channel, GPOINTER_TO_SIZE(time));
}

void channel_pass_on(Channel *channel, Knowledge *knowledge) {
  if (knowledge) g_hash_table_foreach(knowledge, learn, (void *)&channel->inherited);
}

void knowledge_merge(Knowledge **to, Knowledge **from) {
  if (*from) g_hash_table_foreach(*from, learn, (void *)to);
  knowledge_clear(from);
}

void knowledge_clear(Knowledge **knowledge) {
  g_clear_pointer(knowledge, g_hash_table_unref);
}

static bool has_released(const Channel *channel, Author author, Time time, bool only_to_own_block) {
  return time < time_of(channel->released, key_of(author, author.thread, only_to_own_block)) ||
         time < time_of(channel->released, key_of(author, BLOCK_KEY, only_to_own_block)) ||
         time < time_of(channel->released, key_of(author, WARP_KEYS + author.warp, only_to_own_block));
}

bool knowledge_covers(Channels *channels, Knowledge *knowledge, Author author, Time time, bool same_block) {
  if (!knowledge) return false;
  const uint64_t search = ++channels->searches;
  g_autoptr(GPtrArray) work = g_ptr_array_new();
  g_ptr_array_add(work, knowledge);
  for (guint i = 0; i < work->len; i++) {
    GHashTableIter entries;
    void *key = NULL, *acquired = NULL;
    g_hash_table_iter_init(&entries, work->pdata[i]);
    while (g_hash_table_iter_next(&entries, &key, &acquired)) {
      Channel *channel = key;
      // What was acquired before the access happened cannot tell of it.
      if (GPOINTER_TO_SIZE(acquired) <= time || channel->last_search == search) continue;
      channel->last_search = search;
      if (has_released(channel, author, time, false) || (same_block && has_released(channel, author, time, true)))
        return true;
      if (channel->inherited) g_ptr_array_add(work, channel->inherited);
    }
  }
  return false;
}
