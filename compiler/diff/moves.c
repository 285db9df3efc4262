// The probability that has moved the most. Rows are matched by the states of the parents that both
// nodes have, and a parent that only one has may be in any state; so a parent that is added shows
// in full. A state that only one node has counts as having no probability in the other.
#include "compiler/diff/comparison.h"

#include "runtime/tables/table.h"

static const size_t NO_KEY = SIZE_MAX;
static const double RARE_TOLERANCE = 1e-6; // relative

// The least and the greatest that an old probability is over the parents that were removed.
typedef struct {
  double values[2];
  uint32_t rows[2];
} Extremes;

typedef struct {
  const Comparison *c;
  Pair *pair;
  size_t strides[MAX_PARENTS]; // of the old parents in a key; 0 for those that were removed
  size_t n_keys;
} Keys;

// The states in a row, and how to read them.
typedef struct {
  const double *first;
  size_t stride;
} Row;

// A response that is written as all but impossible weighs by its ratio to the others, so 1e-13 is
// far from 1e-20, and from 0.
static bool is_other_rare_chance(const Move *move, double old, double now) {
  return !move->nodes[OLD]->link && !move->nodes[NEW]->link &&
         fabs(now - old) > RARE_TOLERANCE * MAX(old, now);
}

static void consider(Move *move, const char *state, size_t old_row, double old, size_t row,
                     double now) {
  // Ties that differ by rounding alone go to the first row, whatever the order of the sums.
  if (fabs(now - old) > move->size + DIFF_TOLERANCE ||
      (move->size == 0 && is_other_rare_chance(move, old, now)))
    *move = (Move){
        {move->nodes[OLD], move->nodes[NEW]}, fabs(now - old), {old_row, row}, state, {old, now}};
}

static bool has_same_rows(const Comparison *c, const Pair *pair) {
  const Node *now = pair->move.nodes[NEW];
  bool same = !pair->old_states && pair->move.nodes[OLD]->n_parents == now->n_parents;
  for (int k = 0; same && k < now->n_parents; k++)
    same = pair->old_parents[k] == k && !c->pairs[now->parents[k]->index]->old_states;
  return same;
}

static void compare_blocks(Move *move) {
  const Node *now = move->nodes[NEW];
  size_t block = MIN(table_block_rows(now), now->n_rows), cells = block * (size_t)now->n_states;
  g_autofree double *old_cells = g_new(double, SIDES *cells);
  double *new_cells = old_cells + cells;
  for (size_t first = 0; first < now->n_rows; first += block) {
    size_t count = MIN(block, now->n_rows - first);
    table_probabilities(FRAME_ROWS(move->nodes[OLD], first, count), old_cells, block);
    table_probabilities(FRAME_ROWS(now, first, count), new_cells, block);
    for (size_t i = 0; i < count; i++)
      for (size_t s = 0; s < (size_t)now->n_states; s++)
        consider(move, now->states[s], first + i, old_cells[s * block + i], first + i,
                 new_cells[s * block + i]);
  }
}

// Tables of different shapes

static Keys keys_of(const Comparison *c, Pair *pair) {
  Keys keys = {c, pair, .n_keys = 1};
  for (int k = 0; k < pair->move.nodes[NEW]->n_parents; k++) {
    int old = pair->old_parents[k];
    if (old != UNMATCHED) {
      keys.strides[old] = keys.n_keys;
      keys.n_keys *= (size_t)pair->move.nodes[OLD]->parents[old]->n_states;
    }
  }
  return keys;
}

// NO_KEY for a new row with a state that its parent did not have.
static size_t key_of(const Keys *keys, Side side, size_t row) {
  const Node *node = keys->pair->move.nodes[side];
  size_t key = 0;
  for (int k = 0; k < node->n_parents; row /= (size_t)node->parents[k++]->n_states) {
    int old = side == OLD ? k : keys->pair->old_parents[k];
    int state = (int)(row % (size_t)node->parents[k]->n_states);
    if (old == UNMATCHED)
      continue;
    state = side == OLD ? state : old_state(keys->c->pairs[node->parents[k]->index], state);
    if (state == UNMATCHED)
      return NO_KEY;
    key += keys->strides[old] * (size_t)state;
  }
  return key;
}

static void note_old_row(const Keys *keys, size_t row, Row cells, Extremes *extremes) {
  for (int s = 0; s < keys->pair->move.nodes[OLD]->n_states; s++) {
    double p = cells.first[(size_t)s * cells.stride];
    for (int end = 0; end < 2; end++)
      if (end ? p > extremes[s].values[end] : p < extremes[s].values[end]) {
        extremes[s].values[end] = p;
        extremes[s].rows[end] = (uint32_t)row;
      }
  }
}

static void compare_new_row(const Keys *keys, size_t row, Row cells, Extremes *extremes) {
  Move *move = &keys->pair->move;
  const Node *old = move->nodes[OLD], *now = move->nodes[NEW];
  bool kept[MAX_STATES];
  memset(kept, 0, (size_t)old->n_states);
  for (int s = 0; s < now->n_states; s++) {
    int match = old_state(keys->pair, s);
    const Extremes *e =
        match == UNMATCHED ? &(Extremes){.rows = {extremes->rows[0]}} : &extremes[match];
    for (int end = 0; end < 2; end++)
      consider(move, now->states[s], e->rows[end], e->values[end], row,
               cells.first[(size_t)s * cells.stride]);
    if (match != UNMATCHED)
      kept[match] = true;
  }
  for (int s = 0; s < old->n_states; s++)
    if (!kept[s])
      consider(move, old->states[s], extremes[s].rows[1], extremes[s].values[1], row, 0);
}

static void visit_rows(const Keys *keys, Side side, Extremes *extremes) {
  const Node *node = keys->pair->move.nodes[side];
  size_t block = MIN(table_block_rows(node), node->n_rows);
  g_autofree double *cells = g_new(double, block *(size_t)node->n_states);
  for (size_t row = 0; row < node->n_rows; row++) {
    if (row % block == 0)
      table_probabilities(FRAME_ROWS(node, row, MIN(block, node->n_rows - row)), cells, block);
    size_t key = key_of(keys, side, row);
    if (key != NO_KEY)
      (side == OLD ? note_old_row : compare_new_row)(
          keys, row, (Row){cells + row % block, block},
          extremes + key * (size_t)keys->pair->move.nodes[OLD]->n_states);
  }
}

void find_move(const Comparison *c, Pair *pair) {
  if (has_same_rows(c, pair)) {
    compare_blocks(&pair->move);
    return;
  }
  Keys keys = keys_of(c, pair);
  size_t count = keys.n_keys * (size_t)pair->move.nodes[OLD]->n_states;
  g_autofree Extremes *extremes = g_new0(Extremes, count);
  for (size_t i = 0; i < count; i++)
    extremes[i] = (Extremes){.values = {INFINITY, -INFINITY}};
  visit_rows(&keys, OLD, extremes);
  visit_rows(&keys, NEW, extremes);
}

bool tables_differ(const Comparison *c, const Pair *pair, const Node *old, const Node *now) {
  Pair trial = *pair;
  trial.move = (Move){.nodes = {old, now}};
  find_move(c, &trial);
  return trial.move.size > 0;
}
