// A node's table in a .dne file. Rows that are not set are still to be learnt.
#include "compiler/import/netica.h"

#include "runtime/model/cells.h"

// What Netica writes for entries that were never set, or that cannot occur.
static bool is_unset(const DneField *field, size_t first, size_t count) {
  static const char *const marks[] = {"*", "@undef", "@imposs"};
  for (size_t i = first; i < first + count; i++)
    if (!dne_text(field, i) || text_find(marks, G_N_ELEMENTS(marks), dne_text(field, i)) < 0)
      return false;
  return true;
}

// A table of zeros, or NULL after an error.
static double *new_table(const Netica *in, const SketchNode *node) {
  size_t cells = sketch_cells(in->sketch, node);
  if ((in->sketch->filled_cells += cells) <= MAX_TABLE_CELLS)
    return ARENA_NEW(&in->sketch->arena, double, cells);
  netica_error(in, NULL, CODE_LIMIT, "brings the functables past the limit of %d million cells",
               MAX_TABLE_CELLS / 1000000);
  return NULL;
}

// The state that an entry of a functable gives, or -1. A number is a measurement where the node has
// intervals, one of its levels where it has those, and otherwise an index like #2.
static int state_in(const SketchNode *node, const DneField *function, size_t entry) {
  const char *text = dne_text(function, entry);
  double number = function->numbers[entry];
  if (!text && node->bounds)
    return node_measured_state(&(Node){.n_states = node->n_states, .bounds = node->bounds}, number);
  if (text && *text == '#')
    number = cell_number(text + 1);
  for (int s = 0; s < node->n_states; s++) {
    double own = !text && node->values ? node->values[s] : s;
    if (number == own || (text && text_equal(node->states[s].name, text)))
      return s;
  }
  return -1;
}

static bool read_outcome(const Netica *in, const DneField *function, const SketchNode *node,
                         size_t row, double *out) {
  int state = state_in(node, function, row);
  if (state < 0)
    return netica_error(
        in, function, CODE_UNSUPPORTED,
        "has a value that belongs to none of its states as entry %zu of 'functable'", row + 1);
  out[state] = 1;
  return true;
}

static bool has_shape(const Netica *in, const DneField *probs, const SketchNode *node) {
  return !probs->row_length || probs->row_length == (size_t)node->n_states ||
         netica_error(in, probs, CODE_DAMAGED, "has a row in 'probs' that does not have %d numbers",
                      node->n_states);
}

static const DneField *field_if_set(const Netica *in, const char *name) {
  const DneField *field = netica_field(in, name);
  return field && !is_unset(field, 0, field->count) ? field : NULL;
}

void netica_read_table(const Netica *in, SketchNode *node) {
  const DneField *probs = field_if_set(in, "probs");
  const DneField *field = probs ? probs : field_if_set(in, "functable");
  size_t states = (size_t)node->n_states, n_rows = sketch_cells(in->sketch, node) / states;
  size_t width = probs ? states : 1, unset = 0;
  if (!field || !netica_has_count(in, field, n_rows * width) ||
      (probs && !has_shape(in, probs, node)))
    return;
  double *table = probs ? probs->numbers : new_table(in, node);
  bool *unlearnt = ARENA_NEW(&in->sketch->arena, bool, n_rows);
  for (size_t row = 0; table && row < n_rows; row++)
    if (is_unset(field, row * width, width)) {
      for (size_t s = 0; s < states; s++)
        table[row * states + s] = 1.0 / node->n_states;
      unlearnt[row] = true;
      unset++;
    } else if (probs ? !netica_has_numbers(in, probs, row * width, width)
                     : !read_outcome(in, field, node, row, table + row * states)) {
      return;
    }
  node->table = table;
  node->unlearnt = unlearnt;
  if (unset > 0)
    node_remark(in->sketch, SEVERITY_NOTE, node, CODE_ASSUMED,
                "has %zu unset row%s, written as ?: uniform until pnet fit learns from data", unset,
                plural(unset));
}
