#include "runtime/tables/table.h"

#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"

enum { BLOCK_CELLS = 16 << 10, PARALLEL_CELLS = 64 << 10 };

// Each parent's share of the row's number in the frame.
static bool frame_row_terms(G_GNUC_UNUSED const void *context, const Node *node, int parent,
                            double *terms) {
  double stride = (double)node_stride(node, parent);
  for (int s = 0; s < node->parents[parent]->n_states; s++)
    terms[s] = s * stride;
  return true;
}

static void written_block(const Rows *rows, double *out, size_t stride) {
  const WrittenTable *table = &rows->node->table;
  size_t n_states = (size_t)rows->node->n_states;
  double frame_rows[BLOCK_ROWS];
  rows_fold(rows, FOLD_SUM, frame_row_terms, NULL, frame_rows);
  for (size_t i = 0; i < rows->count; i++) {
    const double *line = table->lines + table->line_of_row[(size_t)frame_rows[i]] * n_states;
    for (size_t s = 0; s < n_states; s++)
      out[s * stride + i] = line[s];
  }
}

static void z_block(const Rows *rows, double *out, size_t stride) {
  for (int s = 0; s < rows->node->n_steps; s++) {
    const Step *step = &rows->node->steps[s];
    step->rule->evaluate(step, rows, out + (size_t)s * stride);
  }
}

static void linked_block(const Rows *rows, double *out, size_t stride) {
  z_block(rows, out, stride);
  rows->node->link->apply(rows->node, rows->count, out, stride);
  link_guess_and_slip(rows->node, rows->count, out, stride);
}

typedef void (*BlockMaker)(const Rows *rows, double *out, size_t stride);

// For a node without groups, and where the groups vary slowest: each variant has a run of rows.
static void variants_in_runs(BlockMaker make, const Rows *rows, double *out, size_t stride) {
  size_t run = node_variant(rows->node, 0)->n_rows, size = table_block_rows(rows->node);
  for (size_t done = 0, count; done < rows->count; done += count) {
    size_t row = rows->first + done, variant = row < run ? 0 : row / run;
    Rows block = {node_variant(rows->node, (int)variant), row - variant * run, 0, rows->order};
    block.count = count = MIN(MIN(size, run - block.first), rows->count - done);
    make(&block, out + done, stride);
  }
}

// The groups vary fastest, so the variants take turns.
static void variants_in_turns(BlockMaker make, int columns, const Rows *rows, double *out,
                              size_t stride) {
  size_t period = (size_t)rows->node->n_variants, most = (rows->count - 1) / period + 1;
  g_autofree double *own = g_new(double, most *(size_t)rows->node->n_states);
  for (size_t at = 0; at < MIN(period, rows->count); at++) {
    size_t row = rows->first + at, count = (rows->count - at - 1) / period + 1;
    size_t variant = node_reverse_row(rows->node, rows->node->n_groups, row % period);
    Rows part = {&rows->node->variants[variant], row / period, count, rows->order};
    variants_in_runs(make, &part, own, count);
    for (size_t s = 0; s < (size_t)columns; s++)
      for (size_t i = 0; i < count; i++)
        out[s * stride + at + i * period] = own[s * count + i];
  }
}

static void in_blocks(BlockMaker make, int columns, const Rows *rows, double *out, size_t stride) {
  if (!rows->node->variants || rows->count == 0 || rows->order == FIRST_PARENT_FASTEST)
    variants_in_runs(make, rows, out, stride);
  else
    variants_in_turns(make, columns, rows, out, stride);
}

size_t table_block_rows(const Node *node) {
  return (size_t)MIN(BLOCK_ROWS, BLOCK_CELLS / node->n_states);
}

void table_probabilities(const Rows *rows, double *out, size_t stride) {
  in_blocks(rows->node->link ? linked_block : written_block, rows->node->n_states, rows, out,
            stride);
}

void table_z(const Rows *rows, double *out, size_t stride) {
  in_blocks(z_block, rows->node->n_steps, rows, out, stride);
}

typedef struct {
  const Node *node;
  double *cells;
} WholeTable;

static void fill_block(void *context, size_t block) {
  const WholeTable *table = context;
  const Node *node = table->node;
  size_t first = block * BLOCK_ROWS;
  table_probabilities(FRAME_ROWS(node, first, MIN(BLOCK_ROWS, node->n_rows - first)),
                      table->cells + first, node->n_rows);
}

double *table_new(Run *run, const Node *node) {
  WholeTable table = {node, g_new(double, node_cells(node))};
  run_each(node_cells(node) < PARALLEL_CELLS ? NULL : run, (node->n_rows - 1) / BLOCK_ROWS + 1, 8,
           fill_block, &table);
  return table.cells;
}
