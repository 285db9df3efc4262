#include "tests/unit/unit.h"

enum { PIECES = 3000, THREADS = 4 };

// From a few bytes to more than a chunk.
static size_t size_of_piece(size_t index) {
  return index % 500 == 499 ? 3 << 20 : 1 + index * index % 20000;
}

typedef struct {
  Arena branches[THREADS];
  guchar *pieces[PIECES];
} Filling;

static void fill_piece(void *context, size_t index, int thread) {
  Filling *filling = context;
  size_t size = size_of_piece(index);
  filling->pieces[index] =
      memset(arena_take_bytes(&filling->branches[thread], size), (guchar)index, size);
}

static size_t count_whole_pieces(const Filling *filling) {
  size_t whole = 0;
  for (size_t i = 0; i < PIECES; i++) {
    const guchar *piece = filling->pieces[i];
    whole += piece[0] == (guchar)i && memcmp(piece, piece + 1, size_of_piece(i) - 1) == 0;
  }
  return whole;
}

TEST(branches_fill_one_arena_without_overlap) {
  g_auto(Run) run = {.threads = THREADS};
  Arena arena = {0};
  for (int round = 0; round < 2; round++, arena_reset(&arena)) {
    g_auto(ArenaTrunk) trunk = {.arena = &arena};
    Filling filling;
    for (int thread = 0; thread < THREADS; thread++)
      filling.branches[thread] = (Arena){.trunk = &trunk};
    run_each_by_thread(&run, PIECES, 1, fill_piece, &filling);
    CU_ASSERT_EQUAL(count_whole_pieces(&filling), PIECES);
  }
  arena_free(&arena);
}

static GString *destroyed;

static void note_end(char *name) {
  g_string_append(destroyed, name);
}

TEST(an_arena_destroys_what_it_owns_once_and_newest_first) {
  g_autoptr(GString) names = destroyed = g_string_new(NULL);
  Arena arena = {0}, other = {0};
  struct {
    int number;
    Arena arena;
  } *child = NULL;
  ARENA_OWN(&arena, arena_strdup(&arena, "a"), note_end);
  child = ARENA_CHILD(&arena, __typeof__(*child));
  CU_ASSERT_EQUAL(child->number, 0);
  ARENA_OWN(&child->arena, arena_strdup(&child->arena, "b"), note_end);
  ARENA_OWN(&other, arena_strdup(&other, "c"), note_end);
  arena_absorb(&arena, &other);
  arena_free(&other);
  CU_ASSERT_PTR_NULL(ARENA_OWN(&arena, NULL, note_end));
  ASSERT_TEXT(names->str, "");
  arena_reset(&arena);
  ASSERT_TEXT(names->str, "cba");
  ARENA_OWN(&arena, arena_strdup(&arena, "d"), note_end);
  arena_free(&arena);
  ASSERT_TEXT(names->str, "cbad");
}
