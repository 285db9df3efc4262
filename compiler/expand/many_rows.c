// The rows of a long sheet are copied side by side, as a long source is parsed. Each thread's
// expander is tentative: if any has a doubt, all is dropped and done again in order. So the
// messages do not depend on the threads.
#include "compiler/expand/expander.h"

enum { FEWEST_ROWS = 1000 }; // for a thread

typedef struct {
  Expander e;
  Arena arena;
  const Stmt *loop;
  Binding binding;
  int end; // row
  Stmt **copies;
} RowRange;

static void copy_range(void *ranges, size_t index) {
  RowRange *range = (RowRange *)ranges + index;
  Expander *e = &range->e;
  for (; range->binding.row < range->end && !e->has_doubt; range->binding.row++) {
    const Binding *scope = arena_copy(e->arena, &range->binding, sizeof range->binding);
    FOR_STATEMENTS (node, range->loop) {
      Stmt *copy = *range->copies++ = copy_node(e, node, scope);
      e->has_doubt |= !copy || copy->broken;
    }
  }
}

// A loop in a template or in another loop runs again, and must then find the same `shared`.
static void open_range(RowRange *range, const Expander *main, size_t bytes, Arena *tables) {
  Expander *e = &range->e;
  *e = *main;
  e->reporter = NULL;
  e->has_doubt = false;
  e->arena = &range->arena;
  e->scratch = (Arena){0};
  e->shared = range->binding.outer ? NULL : shared_table_new(tables);
  e->references = arena_list(tables);
  e->marks = ARENA_ARRAY(tables, Marked);
  e->bytes_left = bytes;
}

static void take_over(Expander *main, RowRange *range, size_t bytes) {
  Expander *e = &range->e;
  arena_absorb(&main->scratch, &e->scratch);
  g_ptr_array_extend(main->references, e->references, NULL, NULL);
  g_array_append_vals(main->marks, e->marks->data, e->marks->len);
  main->dropped_na = main->dropped_na.expr ? main->dropped_na : e->dropped_na;
  main->bytes_left -= bytes - e->bytes_left;
}

static bool holds_only_nodes(const Stmt *loop) {
  FOR_STATEMENTS (member, loop)
    if (!stmt_is_node(member) || member->broken)
      return false;
  return loop->first;
}

GPtrArray *copy_rows_at_once(Expander *e, const Stmt *loop, const LoopRun *run) {
  size_t rows = run->binding.sheet ? (size_t)run->turns : 0, width = stmt_count(loop);
  size_t count = MIN(rows / FEWEST_ROWS, (size_t)run_threads(e->loader->run));
  if (count < 2 || e->compilation->uses || !holds_only_nodes(loop))
    return NULL;
  g_autoptr(GPtrArray) copies = g_ptr_array_new();
  g_ptr_array_set_size(copies, (int)(rows * width));
  g_auto(Arena) arena = {0}, tables = {0};
  g_auto(ArenaTrunk) trunk = {.arena = &arena};
  g_autofree RowRange *ranges = g_new(RowRange, count);
  size_t bytes = e->bytes_left / count;
  for (size_t i = 0; i < count; i++) {
    size_t first = rows * i / count;
    ranges[i] = (RowRange){.arena.trunk = &trunk,
                           .loop = loop,
                           .binding = run->binding,
                           .end = (int)(rows * (i + 1) / count),
                           .copies = (Stmt **)copies->pdata + first * width};
    ranges[i].binding.row = (int)first;
    open_range(&ranges[i], e, bytes, &tables);
  }
  run_each(e->loader->run, count, 1, copy_range, ranges);
  bool sound = true;
  for (size_t i = 0; i < count; i++)
    sound &= !ranges[i].e.has_doubt && ranges[i].binding.row == ranges[i].end;
  for (size_t i = 0; i < count; i++) {
    if (sound)
      take_over(e, &ranges[i], bytes);
    arena_free(&ranges[i].e.scratch);
  }
  if (sound)
    arena_absorb(e->arena, &arena);
  return sound ? g_steal_pointer(&copies) : NULL;
}
