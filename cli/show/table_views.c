// The views with one line for each row of a table.
#include "cli/show/views.h"
#include "runtime/tables/table.h"

// Walks the rows of a slice, and makes their numbers a block at a time.
typedef struct {
  const Showing *showing;
  void (*make)(const Rows *, double *, size_t);
  size_t row, first, count;
  double *block;
  int states[MAX_PARENTS];
} RowCursor;

static bool seek(RowCursor *cursor, size_t from) {
  const Node *node = cursor->showing->node;
  cursor->row = slice_next(&cursor->showing->slice, node, from);
  if (cursor->row == node->n_rows)
    return false;
  node_row_states(node, cursor->row, cursor->states);
  if (cursor->row >= cursor->first + cursor->count) {
    cursor->first = cursor->row;
    cursor->count = MIN(table_block_rows(node), node->n_rows - cursor->row);
    cursor->make(FRAME_ROWS(node, cursor->first, cursor->count), cursor->block, cursor->count);
  }
  return true;
}

static double number_at(const RowCursor *cursor, int column) {
  return cursor->block[(size_t)column * cursor->count + cursor->row - cursor->first];
}

static void add_parent_names(Grid *grid, const Node *node, int count) {
  for (int k = 0; k < count; k++)
    grid_text(grid, node_parent_name(node, k));
}

static void add_parent_states(Grid *grid, const Node *node, const int *states, int count) {
  for (int k = 0; k < count; k++)
    grid_text(grid, node->parents[k]->states[states[k]]);
}

static double *new_block(const Node *node) {
  return g_new(double, table_block_rows(node) * (size_t)node->n_states);
}

void view_frame(Grid *grid, const void *context) {
  const Node *node = ((const Showing *)context)->node;
  add_parent_names(grid, node, node->n_parents);
  grid_texts(grid, node->states, node->n_states);
  RowCursor cursor = {.showing = context, .make = table_probabilities, .block = new_block(node)};
  for (size_t from = 0; grid_end_row(grid) && seek(&cursor, from); from = cursor.row + 1) {
    add_parent_states(grid, node, cursor.states, node->n_parents);
    for (int s = 0; s < node->n_states; s++)
      grid_number(grid, number_at(&cursor, s));
  }
  g_free(cursor.block);
}

void view_theta(Grid *grid, const void *context) {
  const Node *node = ((const Showing *)context)->node;
  add_parent_names(grid, node, node->n_parents);
  for (int k = 0; k < node->n_parents; k++)
    if (node->parents[k]->kind != NODE_GROUP)
      grid_printf(grid, "%s.theta", node_parent_name(node, k));
  for (int s = 0; s < node->n_steps; s++) {
    const char *step = node_step_name(node, s);
    grid_printf(grid, "%s%sz", step ? step : "", step ? "." : "");
  }
  RowCursor cursor = {.showing = context, .make = table_z, .block = new_block(node)};
  for (size_t from = 0; grid_end_row(grid) && seek(&cursor, from); from = cursor.row + 1) {
    add_parent_states(grid, node, cursor.states, node->n_parents);
    for (int k = 0; k < node->n_parents; k++)
      if (node->parents[k]->kind != NODE_GROUP)
        grid_signed(grid, node->parents[k]->values[cursor.states[k]]);
    for (int s = 0; s < node->n_steps; s++)
      grid_signed(grid, number_at(&cursor, s));
  }
  g_free(cursor.block);
}

// In a slice of the array, the last of several parents runs across and the others down.
typedef struct {
  int n_down, n_across;
  size_t rows_down;
  const bool *left_out; // of the columns
  int first_column;     // that is not left out
} ArrayLayout;

static ArrayLayout array_layout(const Showing *showing) {
  static const bool keep = false;
  const Node *node = showing->node;
  if (node->n_parents < 2)
    return (ArrayLayout){node->n_parents, 1, node->n_rows, &keep, 0};
  int last = node->n_parents - 1, n_across = node->parents[last]->n_states;
  ArrayLayout layout = {last, n_across, node->n_rows / (size_t)n_across,
                        showing->slice.left_out[last], 0};
  while (layout.left_out[layout.first_column])
    layout.first_column++;
  return layout;
}

static void add_array_header(Grid *grid, const Node *node, const ArrayLayout *layout) {
  grid_text(grid, node->name);
  add_parent_names(grid, node, layout->n_down);
  if (node->n_parents < 2)
    grid_text(grid, "probability");
  for (int c = 0; node->n_parents >= 2 && c < layout->n_across; c++)
    if (!layout->left_out[c])
      grid_printf(grid, "%s=%s", node_parent_name(node, layout->n_down),
                  node->parents[layout->n_down]->states[c]);
  grid_end_row(grid);
}

void view_array(Grid *grid, const void *context) {
  const Showing *showing = context;
  const Node *node = showing->node;
  ArrayLayout layout = array_layout(showing);
  add_array_header(grid, node, &layout);
  g_autofree double *table = table_new(cli_run(), node);
  size_t start = (size_t)layout.first_column * layout.rows_down, end = start + layout.rows_down;
  int states[MAX_PARENTS];
  for (int s = 0; s < node->n_states; s++) {
    if (s > 0 && node->n_parents > 0)
      grid_gap(grid);
    for (size_t row = start; (row = slice_next(&showing->slice, node, row)) < end; row++) {
      grid_text(grid, node->states[s]);
      node_row_states(node, row, states);
      add_parent_states(grid, node, states, layout.n_down);
      for (int c = 0; c < layout.n_across; c++)
        if (!layout.left_out[c])
          grid_number(grid,
                      table[(size_t)s * node->n_rows + (size_t)c * layout.rows_down + row - start]);
      if (!grid_end_row(grid))
        return;
    }
  }
}
