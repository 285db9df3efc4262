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
