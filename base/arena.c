#include "base/arena.h"

#include "base/platform.h"

#include <stdint.h>
#include <string.h>

enum { FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 16 << 20 };

struct ArenaChunk {
  ArenaChunk *older;
  char *start;
  size_t size;
};

static void grow_branch(Arena *branch, size_t room) {
  size_t size = MAX(room, FIRST_CHUNK);
  g_mutex_lock(&branch->trunk->lock);
  branch->next = arena_take_bytes(branch->trunk->arena, size);
  g_mutex_unlock(&branch->trunk->lock);
  branch->end = branch->next + size;
  ASAN_POISON_MEMORY_REGION(branch->next, size);
}

// Page faults would take a third of the time that a large source takes to parse, so large chunks
// have huge pages. One of those would be wasted on a small arena.
static void add_chunk(Arena *arena, size_t room) {
  size_t size = arena->chunks ? MIN(arena->chunks->size * 4, LARGEST_CHUNK) : FIRST_CHUNK;
  size = MAX(size, room);
  size_t slack = size < HUGE_PAGE ? 0 : HUGE_PAGE;
  ArenaChunk *chunk = g_malloc(sizeof *chunk + slack + size);
  char *start = (char *)(chunk + 1);
  if (slack) {
    start += -(uintptr_t)start % HUGE_PAGE;
    platform_prefer_huge_pages(start, size);
  }
  *chunk = (ArenaChunk){arena->chunks, start, size};
  ASAN_POISON_MEMORY_REGION(chunk + 1, slack + size);
  *arena = (Arena){chunk, start, .end = start + size};
}

void arena_grow(Arena *arena, size_t room) {
  (arena->trunk ? grow_branch : add_chunk)(arena, room);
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

char *arena_vprintf(Arena *arena, const char *format, va_list args) {
  g_autofree char *text = g_strdup_vprintf(format, args);
  return arena_strdup(arena, text);
}

char *arena_printf(Arena *arena, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = arena_vprintf(arena, format, args);
  va_end(args);
  return text;
}

char *arena_take(Arena *arena, GString *text) {
  char *copy = arena_strndup(arena, text->str, text->len);
  g_string_free(text, TRUE);
  return copy;
}

static void free_chunks(ArenaChunk *chunk) {
  while (chunk) {
    ArenaChunk *older = chunk->older;
    g_free(chunk);
    chunk = older;
  }
}

void arena_reset(Arena *arena) {
  if (!arena->chunks)
    return;
  free_chunks(g_steal_pointer(&arena->chunks->older));
  arena->next = arena->chunks->start;
  ASAN_POISON_MEMORY_REGION(arena->next, arena->chunks->size);
}

void arena_absorb(Arena *arena, Arena *other) {
  ArenaChunk **end = &other->chunks;
  while (*end)
    end = &(*end)->older;
  *end = arena->chunks;
  if (other->next)
    *arena = *other;
  *other = (Arena){0};
}

void arena_free(Arena *arena) {
  free_chunks(arena->chunks);
  *arena = (Arena){0};
}
