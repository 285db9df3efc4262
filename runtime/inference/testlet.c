#include "runtime/inference/testlet.h"

enum {
  MOST_CELLS = 1 << 12, // over the context and all parents
  MOST_WIDENING = 4,    // of those beyond the largest table, so that no tree gets much denser
  MOST_TABLES = 64,     // a pattern has fewer digits than bits
};

static const double SMALLEST_CHANCE = 1e-250;

Testlet testlet_new(Arena *arena, const Node *context, GPtrArray *items) {
  return (Testlet){context,
                   items,
                   arena_list(arena),
                   .is_folded = true,
                   ARENA_ARRAY(arena, size_t),
                   .known = arena_by_pointer(arena)};
}

static void add_parents(const Testlet *testlet, const Node *node, GPtrArray *parents) {
  for (int k = 0; k < node->n_parents; k++)
    if (node->parents[k]->index != testlet->context->index &&
        !g_ptr_array_find(parents, node->parents[k], NULL))
      g_ptr_array_add(parents, node->parents[k]);
}

bool testlet_measure(Testlet *testlet, const Network *network) {
  size_t largest = node_cells(testlet->context);
  double patterns = 1, rows = 1;
  add_parents(testlet, testlet->context, testlet->parents);
  for (guint i = 0; i < testlet->items->len; i++) {
    const Node *item = testlet_item(testlet, i);
    patterns *= item->n_states + 1;
    if (patterns >= (double)G_MAXSSIZE)
      return false;
    add_parents(testlet, item, testlet->parents);
    largest = MAX(largest, item->n_rows);
  }
  bool has_variable = false; // without one, the folded item could be no leaf
  for (guint k = 0; k < testlet->parents->len; k++) {
    const Node *parent = testlet->parents->pdata[k];
    has_variable |= network->placements[parent->index].is_variable;
    rows *= parent->n_states;
  }
  testlet->rows = (size_t)MIN(rows, MOST_CELLS + 1);
  testlet->cells = testlet->rows * (size_t)testlet->context->n_states;
  return has_variable && testlet->cells <= MIN(MOST_CELLS, MOST_WIDENING * largest);
}

// Takes the digit of item `index` off what is left of a pattern.
static size_t take_digit(const Testlet *testlet, size_t index, size_t *pattern) {
  size_t digits = (size_t)testlet_item(testlet, index)->n_states + 1, digit = *pattern % digits;
  *pattern /= digits;
  return digit;
}

// A node's counts come only from people with a response below it. So each pattern must have one
// below all of the testlet's parents, as the folded item has.
static bool reaches_all_parents(const Testlet *testlet, size_t pattern) {
  g_autoptr(GPtrArray) parents = g_ptr_array_new();
  add_parents(testlet, testlet->context, parents);
  for (guint i = 0; i < testlet->items->len; i++)
    if (take_digit(testlet, i, &pattern) > 0)
      add_parents(testlet, testlet_item(testlet, i), parents);
  return parents->len == testlet->parents->len;
}

int testlet_take_pattern(Testlet *testlet) {
  size_t pattern = testlet->pattern;
  testlet->pattern = 0;
  guint number = GPOINTER_TO_UINT(g_hash_table_lookup(testlet->known, GSIZE_TO_POINTER(pattern)));
  if (number == 0) {
    number = g_array_append_val(testlet->patterns, pattern)->len;
    g_hash_table_insert(testlet->known, GSIZE_TO_POINTER(pattern), GUINT_TO_POINTER(number));
    testlet->is_folded = number <= MAX_STATES && reaches_all_parents(testlet, pattern);
  }
  return (int)number - 1;
}

void testlet_find_offsets(Testlet *testlet, const Network *network, int *states, Arena *arena) {
  size_t count = testlet->items->len;
  testlet->offsets = ARENA_NEW(arena, uint32_t, (count + 1) * testlet->cells);
  for (size_t cell = testlet->cells; cell-- > 0;) { // the first cell leaves all states 0 again
    size_t rest = cell;
    for (guint k = 0; k < testlet->parents->len; k++) {
      const Node *parent = testlet->parents->pdata[k];
      states[parent->index] = (int)(rest % (size_t)parent->n_states);
      rest /= (size_t)parent->n_states;
    }
    states[testlet->context->index] = (int)rest;
    for (size_t i = 0; i <= count; i++) {
      const Node *node = i < count ? testlet_item(testlet, i) : testlet->context;
      testlet->offsets[i * testlet->cells + cell] =
          placement_cell(&network->placements[node->index], states);
    }
  }
}

// The tables that one pattern multiplies, and their product.
typedef struct {
  size_t count;
  const uint32_t *offsets[MOST_TABLES]; // cell c of table i is number shifts[i] + offsets[i][c]
  size_t shifts[MOST_TABLES];
  double joint[MOST_CELLS];
} Product;

static void multiply_pattern(const Testlet *testlet, const Network *network, size_t number,
                             Product *product) {
  size_t pattern = g_array_index(testlet->patterns, size_t, number), cells = testlet->cells;
  product->offsets[0] = testlet->offsets + testlet->items->len * cells;
  product->shifts[0] = 0;
  product->count = 1;
  for (size_t i = 0; i < testlet->items->len; i++) {
    const Placement *place = &network->placements[testlet_item(testlet, i)->index];
    size_t digit = take_digit(testlet, i, &pattern);
    if (digit > 0) {
      product->shifts[product->count] = (digit - 1) * place->axes[place->n_axes - 1].stride;
      product->offsets[product->count++] = testlet->offsets + i * cells;
    }
  }
  for (size_t cell = 0; cell < cells; cell++)
    product->joint[cell] = 1;
  for (size_t i = 0; i < product->count; i++)
    for (size_t cell = 0; cell < cells; cell++)
      product->joint[cell] *= network->numbers[product->shifts[i] + product->offsets[i][cell]];
}

static double sum_out_context(const Testlet *testlet, const Product *product, size_t row) {
  double chance = 0;
  for (size_t cell = row; cell < testlet->cells; cell += testlet->rows)
    chance += product->joint[cell];
  return chance;
}

bool testlet_fill_frame(const Testlet *testlet, const Network *network, double *frame) {
  Product product;
  bool is_safe = true;
  for (size_t number = 0; number < testlet->patterns->len; number++) {
    multiply_pattern(testlet, network, number, &product);
    for (size_t row = 0; row < testlet->rows; row++, frame++) {
      *frame = sum_out_context(testlet, &product, row);
      is_safe &= *frame >= SMALLEST_CHANCE;
    }
  }
  return is_safe;
}

// A pattern's count in a row is shared out among the context's states, by their posterior.
void testlet_share_counts(const Testlet *testlet, const Network *network, const double *frame,
                          double *counts) {
  Product product;
  for (size_t number = 0; number < testlet->patterns->len; number++) {
    multiply_pattern(testlet, network, number, &product);
    for (size_t row = 0; row < testlet->rows; row++) {
      double share = *frame++ / sum_out_context(testlet, &product, row);
      for (size_t cell = row; cell < testlet->cells; cell += testlet->rows)
        product.joint[cell] *= share;
    }
    for (size_t i = 0; i < product.count; i++)
      for (size_t cell = 0; cell < testlet->cells; cell++)
        counts[product.shifts[i] + product.offsets[i][cell]] += product.joint[cell];
  }
}
