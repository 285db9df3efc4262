#include "base/arena.h"

#include "base/platform.h"

#include <stdint.h>
#include <string.h>

enum {
  FIRST_CHUNK = 16 << 10,
  LARGEST_CHUNK = 16 << 20,
  BRANCH_CHUNK = 8 << 10,
  LARGE_ARRAY = 1 << 20,
  MODEST_ARENA = 128 << 20,
};

struct ArenaChunk {
  ArenaChunk *older;
  char *start;
  size_t size;
};

struct Owned {
  Owned *older;
  void *object;
  GDestroyNotify destroy;
};

// Page faults would take a third of the time that a large source takes to parse, so a large chunk
// lies on huge pages. To begin at one wastes addresses, which only a modest arena can spare.
static ArenaChunk *chunk_new(Arena *arena, size_t size, ArenaChunk *older) {
  size_t pages = arena->size < MODEST_ARENA ? (size + HUGE_PAGE / 4) / HUGE_PAGE : 0;
  size_t slack = pages ? HUGE_PAGE : 0;
  size = MAX(size, pages * HUGE_PAGE);
  ArenaChunk *chunk = g_malloc(sizeof *chunk + slack + size);
  *chunk = (ArenaChunk){older, (char *)(chunk + 1), size};
  ASAN_POISON_MEMORY_REGION(chunk->start, slack + size);
  if (slack)
    chunk->start += -(uintptr_t)chunk->start % HUGE_PAGE;
  platform_prefer_huge_pages(chunk->start, size);
  arena->size += size;
  return chunk;
}

static void start_chunk(Arena *arena, size_t size) {
  arena->chunks = chunk_new(arena, size, arena->chunks);
  arena->next = arena->chunks->start;
  arena->end = arena->next + arena->chunks->size;
}

static void grow_branch(Arena *branch, size_t room) {
  size_t size = MAX(room, BRANCH_CHUNK);
  g_mutex_lock(&branch->trunk->lock);
  branch->next = arena_take_bytes(branch->trunk->arena, size);
  g_mutex_unlock(&branch->trunk->lock);
  branch->end = branch->next + size;
  ASAN_POISON_MEMORY_REGION(branch->next, size);
}

// It stands behind the newest chunk, which goes on being filled.
static char *take_large_array(Arena *arena, size_t room) {
  if (!arena->chunks)
    start_chunk(arena, FIRST_CHUNK);
  arena->chunks->older = chunk_new(arena, room, arena->chunks->older);
  return arena->chunks->older->start;
}

char *arena_grow(Arena *arena, size_t room) {
  size_t usual = arena->chunks ? MIN(arena->chunks->size * 4, LARGEST_CHUNK) : FIRST_CHUNK;
  if (arena->trunk)
    grow_branch(arena, room);
  else if (room >= LARGE_ARRAY)
    return take_large_array(arena, room);
  else
    start_chunk(arena, MAX(room, usual));
  arena->next += room;
  return arena->next - room;
}

char *arena_strndup(Arena *arena, const char *text, size_t length) {
  char *copy = arena_take_bytes(arena, length + 1);
  memcpy(copy, text, length);
  copy[length] = '\0';
  return copy;
}

char *arena_strdup(Arena *arena, const char *text) {
  return text ? arena_strndup(arena, text, strlen(text)) : NULL;
}

char *arena_take_text(Arena *arena, char *text) {
  char *copy = arena_strdup(arena, text);
  g_free(text);
  return copy;
}

char *arena_printf(Arena *arena, const char *format, ...) {
  return ARENA_FORMATTED(arena, format);
}

char *arena_take(Arena *arena, GString *text) {
  char *copy = arena_strndup(arena, text->str, text->len);
  g_string_free(text, TRUE);
  return copy;
}

void *arena_own(Arena *arena, void *object, GDestroyNotify destroy) {
  if (object)
    arena->owned = arena_copy(arena, &(Owned){arena->owned, object, destroy}, sizeof(Owned));
  return object;
}

void *arena_child(Arena *owner, size_t size, size_t arena_offset) {
  char *child = arena_own(owner, g_malloc0(size), g_free);
  ARENA_OWN(owner, child + arena_offset, arena_free);
  return child;
}

GPtrArray *arena_list(Arena *arena) {
  return ARENA_OWN(arena, g_ptr_array_new(), g_ptr_array_unref);
}

GHashTable *arena_table(Arena *arena, GHashFunc hash, GEqualFunc equal) {
  return ARENA_OWN(arena, g_hash_table_new(hash, equal), g_hash_table_unref);
}

static void free_string(GString *text) {
  g_string_free(text, TRUE);
}

GString *arena_string(Arena *arena) {
  return ARENA_OWN(arena, g_string_new(NULL), free_string);
}

static void destroy_owned(Arena *arena) {
  for (; arena->owned; arena->owned = arena->owned->older)
    arena->owned->destroy(arena->owned->object);
}

void arena_reset(Arena *arena) {
  destroy_owned(arena);
  if (!arena->chunks)
    return;
  if (arena->chunks->older) {
    size_t size = arena->size;
    arena_free(arena);
    start_chunk(arena, size);
  }
  arena->next = arena->chunks->start;
  ASAN_POISON_MEMORY_REGION(arena->next, arena->chunks->size);
}

void arena_absorb(Arena *arena, Arena *other) {
  if (other->chunks)
    ARENA_OWN(arena, arena_copy(arena, other, sizeof *other), arena_free);
  *other = (Arena){0};
}

void arena_free(Arena *arena) {
  destroy_owned(arena);
  for (ArenaChunk *chunk = arena->chunks, *older; chunk; chunk = older) {
    older = chunk->older;
    g_free(chunk);
  }
  *arena = (Arena){0};
}
