// A region of memory that is freed all at once, with whatever else it has been given to own. A
// zeroed Arena is ready for use.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

// AddressSanitizer sees a chunk as one allocation, unless it is told which parts are in use.
#ifdef PNET_SANITIZED
#include <sanitizer/asan_interface.h>
enum { ARENA_RED_ZONE = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
enum { ARENA_RED_ZONE = 0 };
#endif

typedef struct ArenaChunk ArenaChunk;
typedef struct Owned Owned;

typedef struct {
  ArenaChunk *chunks;       // newest first
  char *next, *end;         // the unused part of the newest chunk
  size_t size;              // of all chunks
  Owned *owned;             // newest first
  struct ArenaTrunk *trunk; // makes it a branch, or NULL
} Arena;

// Lets threads fill one arena together. Each has a branch, `(Arena){.trunk = &trunk}`, which takes
// small pieces of that arena and needs no freeing. The arena itself is left alone meanwhile.
typedef struct ArenaTrunk {
  Arena *arena;
  GMutex lock;
} ArenaTrunk;

static inline void arena_trunk_clear(ArenaTrunk *trunk) {
  g_mutex_clear(&trunk->lock);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ArenaTrunk, arena_trunk_clear)

// Private: takes that much from a new chunk.
char *arena_grow(Arena *arena, size_t room);

// Returns `size` bytes, aligned for pointers and doubles. Never returns NULL.
__attribute__((returns_nonnull)) static inline void *arena_take_bytes(Arena *arena, size_t size) {
  size_t room = (size + ARENA_RED_ZONE + 7) / 8 * 8;
  char *memory = arena->next;
  if (G_LIKELY(memory && (size_t)(arena->end - memory) >= room))
    arena->next += room;
  else
    memory = arena_grow(arena, room);
  ASAN_UNPOISON_MEMORY_REGION(memory, size);
  return memory;
}

// The same, zeroed.
static inline void *arena_alloc(Arena *arena, size_t size) {
  return memset(arena_take_bytes(arena, size), 0, size);
}

static inline void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_take_bytes(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

// The items of a GArray, which may be empty.
#define ARRAY_ITEMS(array, Type) ((Type *)(void *)(array)->data)

// Either both are NULL, or both hold the same `count` entries.
#define ARRAYS_EQUAL(a, b, count) bytes_equal(a, b, sizeof *(a) * (size_t)(count))

static inline bool bytes_equal(const void *a, const void *b, size_t size) {
  return size == 0 || (a && b ? memcmp(a, b, size) == 0 : a == b);
}

char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Moves a GString's text into the arena, and frees the GString.
char *arena_take(Arena *arena, GString *text);

// The text that `append(out, ...)` adds to a GString.
#define ARENA_TEXT(arena, append, ...)                                                             \
  ({                                                                                               \
    GString *appended = g_string_new(NULL);                                                        \
    append(appended, __VA_ARGS__);                                                                 \
    arena_take(arena, appended);                                                                   \
  })

// In a function whose last arguments are `format, ...`: their text, which the caller frees; and the
// same in an arena.
#define FORMATTED(format)                                                                          \
  ({                                                                                               \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    char *formatted = g_strdup_vprintf(format, args);                                              \
    va_end(args);                                                                                  \
    formatted;                                                                                     \
  })
#define ARENA_FORMATTED(arena, format) arena_take_text(arena, FORMATTED(format))
char *arena_take_text(Arena *arena, char *text);

// Has `object` destroyed with the arena, which is no branch, before those that it was given
// earlier. Returns the object, which may be NULL.
void *arena_own(Arena *arena, void *object, GDestroyNotify destroy);
#define ARENA_OWN(arena, object, destroy) arena_own(arena, object, (GDestroyNotify)(destroy))

// A zeroed object with a member `arena` of its own, as one that a thread fills needs. Both last as
// long as `owner`.
#define ARENA_CHILD(owner, Type) ((Type *)arena_child(owner, sizeof(Type), offsetof(Type, arena)))
void *arena_child(Arena *owner, size_t size, size_t arena_offset);

// Empty containers that the arena owns.
#define ARENA_ARRAY(arena, Type)                                                                   \
  ((GArray *)ARENA_OWN(arena, g_array_new(FALSE, FALSE, sizeof(Type)), g_array_unref))
GPtrArray *arena_list(Arena *arena);
GString *arena_string(Arena *arena);
GHashTable *arena_table(Arena *arena, GHashFunc hash, GEqualFunc equal);
#define arena_by_name(arena) arena_table(arena, g_str_hash, g_str_equal)
#define arena_by_pointer(arena) arena_table(arena, NULL, NULL)

// Takes over all that `other` holds, and leaves it empty.
void arena_absorb(Arena *arena, Arena *other);

// Forgets all allocations, but keeps room for as many in one chunk.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arena, arena_free)
