// A'A is factored as L D L', row by row along its elimination tree (as in Davis, "Algorithm 849",
// 2005), with the columns that occur in the fewest blocks first, so that L stays sparse. Each pivot
// that vanishes gives a null vector, and those are brought to echelon form by rank.
#include "runtime/estimation/dependence.h"

#include "base/arena.h"

#include <math.h>

// With the columns scaled to length 1: a pivot, and a share of a null vector's largest entry.
static const double NO_PIVOT = 1e-9, NO_ENTRY = 1e-6;

enum { NONE = -1 };

typedef struct {
  int index;
  double value;
} SparseEntry;

typedef struct Membership {
  const GramBlock *block;
  int slot;
  const struct Membership *next;
} Membership;

typedef struct {
  int original, n_blocks;
  const Membership *blocks;
  double scale, pivot;
  GArray *below;       // of SparseEntry: its column of L
  GArray *null_vector; // of SparseEntry: the one in which it is lowest in rank, and has the value 1
  int parent, first_child, next_sibling;
  int visitor; // the last row that came to it
  bool is_listed;
} GramColumn;

// Indices are places in the order of elimination.
typedef struct {
  int n;
  GramColumn *columns;
  int *place; // by original index
  const int *rank;
  double *dense; // all zeros between uses
  int *list;
  Arena arena;
} Elimination;

static int compare_sparseness(const void *first, const void *second) {
  const GramColumn *a = first, *b = second;
  return a->n_blocks != b->n_blocks ? a->n_blocks - b->n_blocks : a->original - b->original;
}

static void order_columns(Elimination *e, const GramBlock *blocks, size_t n_blocks) {
  for (int i = 0; i < e->n; i++)
    e->columns[i] = (GramColumn){i, .parent = NONE, NONE, NONE, .visitor = NONE};
  for (const GramBlock *block = blocks; block < blocks + n_blocks; block++)
    for (int slot = 0; slot < block->count; slot++) {
      GramColumn *column = &e->columns[block->columns[slot]];
      column->blocks =
          arena_copy(&e->arena, &(Membership){block, slot, column->blocks}, sizeof(Membership));
      column->n_blocks++;
      column->scale += block->matrix[slot * block->count + slot];
    }
  qsort(e->columns, (size_t)e->n, sizeof *e->columns, compare_sparseness);
  for (int i = 0; i < e->n; i++) {
    GramColumn *column = &e->columns[i];
    e->place[column->original] = i;
    column->scale = column->scale > 0 ? 1 / sqrt(column->scale) : 0;
  }
}

// Puts the path from `i` up to what row k has reached before the others in the list, which grows
// down from `top`. Returns the new top.
static int add_path(Elimination *e, int i, int k, int top) {
  int length = 0;
  for (; e->columns[i].visitor != k; i = e->columns[i].parent) {
    GramColumn *column = &e->columns[i];
    if (column->parent == NONE) {
      column->parent = k;
      column->next_sibling = e->columns[k].first_child;
      e->columns[k].first_child = i;
    }
    column->visitor = k;
    e->list[length++] = i;
  }
  while (length > 0)
    e->list[--top] = e->list[--length];
  return top;
}

// Scatters row k of A'A up to the diagonal, and returns where the list of its columns in L starts.
static int scatter_row(Elimination *e, int k) {
  GramColumn *own = &e->columns[k];
  int top = e->n;
  own->visitor = k;
  for (const Membership *m = own->blocks; m; m = m->next)
    for (int slot = 0; slot < m->block->count; slot++) {
      int i = e->place[m->block->columns[slot]];
      double value = m->block->matrix[m->slot * m->block->count + slot];
      if (i > k || value == 0)
        continue;
      e->dense[i] += value * own->scale * e->columns[i].scale;
      top = add_path(e, i, k, top);
    }
  return top;
}

static void subtract(double *dense, const GArray *entries, double factor) {
  for (guint i = 0; entries && i < entries->len; i++) {
    SparseEntry entry = g_array_index(entries, SparseEntry, i);
    dense[entry.index] -= factor * entry.value;
  }
}

static void append_entry(Elimination *e, GArray **entries, int index, double value) {
  if (!*entries)
    *entries = ARENA_ARRAY(&e->arena, SparseEntry);
  g_array_append_val(*entries, ((SparseEntry){index, value}));
}

static void factor_row(Elimination *e, int k) {
  int top = scatter_row(e, k);
  double pivot = e->dense[k];
  e->dense[k] = 0;
  for (; top < e->n; top++) {
    GramColumn *column = &e->columns[e->list[top]];
    double value = e->dense[e->list[top]];
    e->dense[e->list[top]] = 0;
    if (column->pivot == 0)
      continue;
    subtract(e->dense, column->below, value);
    append_entry(e, &column->below, k, value / column->pivot);
    pivot -= value * value / column->pivot;
  }
  e->columns[k].pivot = pivot > NO_PIVOT ? pivot : 0;
}

// Solves L'v = e_k into `dense`, and returns the length of the list of its entries. They lie below
// k in the tree, and each follows from those above it.
static int solve_null_vector(Elimination *e, int k) {
  int count = 0;
  e->list[count++] = k;
  e->dense[k] = 1;
  for (int at = 0; at < count; at++) {
    GramColumn *column = &e->columns[e->list[at]];
    column->is_listed = true;
    for (guint i = 0; column->below && i < column->below->len; i++) {
      SparseEntry entry = g_array_index(column->below, SparseEntry, i);
      e->dense[e->list[at]] -= entry.value * e->dense[entry.index];
    }
    for (int child = column->first_child; child != NONE; child = e->columns[child].next_sibling)
      e->list[count++] = child;
  }
  return count;
}

static int rank_at(const Elimination *e, int i) {
  return e->rank[e->columns[i].original];
}

static int lowest_in_rank(Elimination *e, int count, double least) {
  int lowest = NONE;
  for (const int *i = e->list; i < e->list + count; i++)
    if (fabs(e->dense[*i]) <= least)
      e->dense[*i] = 0;
    else if (lowest == NONE || rank_at(e, *i) < rank_at(e, lowest))
      lowest = *i;
  return lowest;
}

static int list_entries(Elimination *e, const GArray *entries, int count) {
  for (guint i = 0; i < entries->len; i++) {
    int index = g_array_index(entries, SparseEntry, i).index;
    if (!e->columns[index].is_listed)
      e->list[count++] = index;
    e->columns[index].is_listed = true;
  }
  return count;
}

static void add_null_vector(Elimination *e, int k, int *partners) {
  int count = solve_null_vector(e, k), lowest;
  double least = 0;
  for (int at = 0; at < count; at++)
    least = MAX(least, NO_ENTRY * fabs(e->dense[e->list[at]]));
  while ((lowest = lowest_in_rank(e, count, least)) != NONE && e->columns[lowest].null_vector) {
    count = list_entries(e, e->columns[lowest].null_vector, count);
    subtract(e->dense, e->columns[lowest].null_vector, e->dense[lowest]);
  }
  int highest = lowest;
  for (const int *i = e->list; i < e->list + count; i++)
    if (e->dense[*i] != 0) {
      append_entry(e, &e->columns[lowest].null_vector, *i, e->dense[*i] / e->dense[lowest]);
      highest = rank_at(e, *i) > rank_at(e, highest) ? *i : highest;
    }
  if (lowest != NONE)
    partners[e->columns[lowest].original] = e->columns[highest].original;
  for (const int *i = e->list; i < e->list + count; i++) {
    e->dense[*i] = 0;
    e->columns[*i].is_listed = false;
  }
}

void dependence_find(const GramBlock *blocks, size_t n_blocks, int n_columns, const int *rank,
                     int *partners) {
  Elimination e = {n_columns, .rank = rank};
  e.columns = ARENA_NEW(&e.arena, GramColumn, n_columns);
  e.place = ARENA_NEW(&e.arena, int, n_columns);
  e.list = ARENA_NEW(&e.arena, int, n_columns);
  e.dense = ARENA_NEW(&e.arena, double, n_columns);
  order_columns(&e, blocks, n_blocks);
  for (int k = 0; k < n_columns; k++)
    partners[k] = INDEPENDENT;
  for (int k = 0; k < n_columns; k++) {
    factor_row(&e, k);
    if (e.columns[k].pivot == 0)
      add_null_vector(&e, k, partners);
  }
  arena_free(&e.arena);
}
