// The views with one line for each row of a table.
#include "cli/show/views.h"
#include "runtime/tables/table.h"

static void add_parent_names(Grid *grid, const Node *node, int count) {
  for (int k = 0; k < count; k++)
    grid_text(grid, node_parent_name(node, k));
}

static void add_parent_states(Grid *grid, const Node *node, const int *states, int count) {
  for (int k = 0; k < count; k++)
    grid_text(grid, node->parents[k]->states[states[k]]);
}

// Ends the header, and adds the slice's rows with their probabilities, or else their thetas and Zs.
// Those are made a block at a time.
static void add_rows(Grid *grid, const Showing *showing, bool as_theta) {
  const Node *node = showing->node;
  g_autofree double *block = g_new(double, table_block_rows(node) * (size_t)node->n_states);
  int states[MAX_PARENTS];
  for (size_t row = 0, first = 0, count = 0;
       grid_end_row(grid) && (row = slice_next(&showing->slice, node, row)) < node->n_rows; row++) {
    if (row >= first + count) {
      first = row;
      count = MIN(table_block_rows(node), node->n_rows - row);
      (as_theta ? table_z : table_probabilities)(FRAME_ROWS(node, first, count), block, count);
    }
    node_row_states(node, row, states);
    add_parent_states(grid, node, states, node->n_parents);
    for (int k = 0; as_theta && k < node->n_parents; k++)
      if (node->parents[k]->kind != NODE_GROUP)
        grid_signed(grid, node->parents[k]->values[states[k]]);
    for (int s = 0; s < (as_theta ? node->n_steps : node->n_states); s++)
      (as_theta ? grid_signed : grid_number)(grid, block[(size_t)s * count + row - first]);
  }
}

void view_frame(Grid *grid, const void *context) {
  const Node *node = ((const Showing *)context)->node;
  add_parent_names(grid, node, node->n_parents);
  grid_texts(grid, node->states, node->n_states);
  add_rows(grid, context, false);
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
  add_rows(grid, context, true);
}

static void add_array_header(Grid *grid, const Node *node, int n_down, const bool *left_out) {
  grid_text(grid, node->name);
  add_parent_names(grid, node, n_down);
  if (n_down == node->n_parents)
    grid_text(grid, "probability");
  for (int c = 0; n_down < node->n_parents && c < node->parents[n_down]->n_states; c++)
    if (!left_out[c])
      grid_printf(grid, "%s=%s", node_parent_name(node, n_down), node->parents[n_down]->states[c]);
  grid_end_row(grid);
}

// In a slice of the array, the last of several parents runs across and the others down.
void view_array(Grid *grid, const void *context) {
  const Showing *showing = context;
  const Node *node = showing->node;
  int n_down = node->n_parents < 2 ? node->n_parents : node->n_parents - 1;
  int n_across = n_down < node->n_parents ? node->parents[n_down]->n_states : 1;
  const bool *left_out = showing->slice.left_out[n_down]; // of the columns
  add_array_header(grid, node, n_down, left_out);
  g_autofree double *table = table_new(cli_run(), node);
  size_t rows_down = node->n_rows / (size_t)n_across;
  // The rows of the first column that is shown stand for those of all.
  size_t start = slice_next(&showing->slice, node, 0) / rows_down * rows_down;
  size_t end = start + rows_down;
  int states[MAX_PARENTS];
  for (int s = 0; s < node->n_states; s++) {
    if (s > 0 && node->n_parents > 0)
      grid_gap(grid);
    for (size_t row = start; (row = slice_next(&showing->slice, node, row)) < end; row++) {
      grid_text(grid, node->states[s]);
      node_row_states(node, row, states);
      add_parent_states(grid, node, states, n_down);
      for (int c = 0; c < n_across; c++)
        if (!left_out[c])
          grid_number(grid, table[(size_t)s * node->n_rows + (size_t)c * rows_down + row - start]);
      if (!grid_end_row(grid))
        return;
    }
  }
}
