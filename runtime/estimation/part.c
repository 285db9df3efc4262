#include "runtime/estimation/part.h"

#include "base/indices.h"
#include "base/lists.h"
#include "base/vmath.h"
#include "runtime/tables/links.h"
#include "runtime/tables/table.h"
#include "runtime/tables/validity.h"

#include <math.h>

static void add_leaf(void *found, const Term *leaf, G_GNUC_UNUSED int number) {
  g_array_append_val((GArray *)found, leaf->parameter);
}

Part part_new(Node *node, int variant, const Parameter *table, Arena *arena) {
  g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(int));
  for (int number = 0; number < node_number_count(node); number++)
    g_array_append_vals(found, &(int){node_number_parameter(node, number)}, 1);
  node_visit_leaves(node, variant, add_leaf, found);
  int *indices = ARRAY_ITEMS(found, int), count = 0;
  for (guint i = 0, end = sort_unique(indices, found->len, sizeof(int), compare_indices); i < end;
       i++)
    if (indices[i] != NO_PARAMETER && !table[indices[i]].held)
      indices[count++] = indices[i];
  return (Part){node, variant, count, arena_copy(arena, indices, (size_t)count * sizeof *indices),
                table};
}

void part_set(const Part *part) {
  variant_set_numbers(part->node, part->variant, part->table);
}

bool part_is_valid(const Part *part) {
  return variant_is_valid(part_variant(part));
}

bool part_is_rugged(const Part *part) {
  bool rugged = false;
  for (int s = 0; s < part->node->n_steps; s++) {
    const Step *step = &part->node->steps[s];
    rugged |= step->rule->formula || (step->rule->fold != FOLD_SUM && step->n_parents > 1);
  }
  return rugged && part->node->link->derive;
}

typedef struct {
  const Part *part;
  double *gradient;
} PartGradient;

static void add_slope(void *context, int parameter, double slope) {
  const PartGradient *sum = context;
  const int *parameters = sum->part->parameters;
  const int *at = bsearch(&parameter, parameters, (size_t)sum->part->count, sizeof *parameters,
                          compare_indices);
  if (at)
    sum->gradient[at - parameters] += slope;
}

void part_pass_back(const Part *part, double *by_number, double *gradient) {
  memset(gradient, 0, (size_t)part->count * sizeof *gradient);
  variant_pass_back(part->node, part->variant, part->table, by_number, add_slope,
                    &(PartGradient){part, gradient});
}

// Room for one block's columns, and the derivatives so far.
typedef struct {
  double *z, *p, *logs, *cell_gradient;
  double *by_number;
  LinkGradient by_link;
} BlockWork;

static bool is_valid_block(const Node *node, size_t count, const double *z) {
  size_t cells = count * (size_t)node->n_steps;
  bool valid = true;
  for (size_t i = 0; i < cells; i++)
    valid &= link_takes_z(node->link, z[i]);
  for (size_t i = count; node->link->parallel && i < cells; i++)
    valid &= z[i - count] < z[i];
  return valid;
}

// Returns the block's share of the objective, and leaves the derivative by each probability in
// `cell_gradient`.
static double weigh_block(const Rows *rows, const double *counts, size_t stride,
                          const BlockWork *work) {
  const Node *node = rows->node;
  size_t count = rows->count, cells = count * (size_t)node->n_states;
  double *p = work->cell_gradient, *logs = work->logs, objective = 0;
  memcpy(work->p, work->z, count * (size_t)node->n_steps * sizeof *p);
  node->link->apply(node, count, work->p, count);
  link_guess_and_slip(node, count, memcpy(p, work->p, cells * sizeof *p), count);
  for (size_t i = 0; i < cells; i++)
    logs[i] = p[i] = MAX(p[i], SMALLEST_PROBABILITY);
  vmath_log(logs, cells);
  for (size_t s = 0; s < (size_t)node->n_states; s++, p += count, logs += count) {
    const double *own = counts + s * stride + rows->first;
    for (size_t i = 0; i < count; i++) {
      objective += own[i] * logs[i];
      p[i] = p[i] > SMALLEST_PROBABILITY ? own[i] / p[i] : 0;
    }
  }
  return objective;
}

static double add_block(const Rows *rows, const double *counts, size_t stride, BlockWork *work) {
  const Node *node = rows->node;
  table_z(rows, work->z, rows->count);
  if (!is_valid_block(node, rows->count, work->z))
    return -INFINITY;
  double objective = weigh_block(rows, counts, stride, work);
  link_derive(node, &(LinkBlock){rows->count, work->z, work->p, work->cell_gradient},
              &work->by_link);
  for (int s = 0; s < node->n_steps; s++)
    step_derive(&node->steps[s], rows, work->cell_gradient + (size_t)s * rows->count,
                work->by_number);
  return objective;
}

double part_objective(const Part *part, const double *counts, double *gradient) {
  const Node *node = part_variant(part);
  size_t block = MIN(table_block_rows(node), node->n_rows), cells = block * (size_t)node->n_states;
  size_t n_numbers = (size_t)node_number_count(node);
  g_autofree double *memory = g_new(double, 4 * cells + n_numbers);
  BlockWork work = {memory, memory + cells, memory + 2 * cells, memory + 3 * cells,
                    .by_number = memset(memory + 4 * cells, 0, n_numbers * sizeof *memory)};
  double objective = variant_out_of_range(node) == PARAMETER_KINDS ? 0 : -INFINITY;
  for (size_t first = 0; first < node->n_rows && isfinite(objective); first += block)
    objective += add_block(FRAME_ROWS(node, first, MIN(block, node->n_rows - first)),
                           counts + part_first_row(part), part->node->n_rows, &work);
  memcpy(work.by_number + node_whole_number(node, PARAMETER_SCALE), &work.by_link,
         sizeof work.by_link);
  part_pass_back(part, work.by_number, gradient);
  return objective;
}
