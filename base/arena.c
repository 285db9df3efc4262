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

void arena_reset(Arena *arena) {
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
  ArenaChunk **end = &other->chunks;
  while (*end)
    end = &(*end)->older;
  *end = arena->chunks;
  other->size += arena->size;
  if (other->next)
    *arena = *other;
  *other = (Arena){0};
}

void arena_free(Arena *arena) {
  for (ArenaChunk *chunk = arena->chunks, *older; chunk; chunk = older) {
    older = chunk->older;
    g_free(chunk);
  }
  *arena = (Arena){0};
}
