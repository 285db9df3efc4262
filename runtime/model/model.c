#include "runtime/model/model.h"

#include "base/text.h"
#include "runtime/tables/links.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

const char *const parameter_names[] = {"alpha", "beta",  "scale", "guess",
                                       "slip",  "shift", "table", "all"};

double effective_theta(int state, int count) {
  // Each half is worked out from its own tail, so that the two mirror each other exactly.
  int mirror = count - 1 - state;
  if (state == mirror)
    return 0;
  double theta = gsl_cdf_ugaussian_Pinv((MIN(state, mirror) + 0.5) / count);
  return state < mirror ? -theta : theta;
}

double scale_from_r2(const Step *step, double r2) {
  double norm = 0;
  for (int k = 0; k < step->n_parents; k++)
    norm = hypot(norm, step->alpha[k]);
  return norm * sqrt((1 - r2) / r2 / step->n_parents);
}

double r2_from_scale(const Step *step, double scale) {
  double ratio = scale / scale_from_r2(step, 0.5);
  return 1 / (1 + ratio * ratio);
}

Node *model_find(const Model *model, const char *name) {
  for (int i = 0; i < model->n_nodes; i++)
    if (text_equal(model->nodes[i].name, name))
      return &model->nodes[i];
  return NULL;
}

void model_mark_ancestors(const Model *model, bool *marked) {
  for (int i = model->n_nodes - 1; i >= 0; i--) {
    const Node *node = model->order[i];
    for (int k = 0; marked[node->index] && k < node->n_parents; k++)
      marked[node->parents[k]->index] = true;
  }
}

void model_mark_parents(const Model *model, bool *marked) {
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    for (int k = 0; k < node->n_parents; k++)
      marked[node->parents[k]->index] = true;
}

size_t model_cells(const Model *model) {
  size_t cells = 0;
  for (int i = 0; i < model->n_nodes; i++)
    cells += node_cells(&model->nodes[i]);
  return cells;
}

const char *node_kind_name(NodeKind kind) {
  static const char *const names[] = {"skill", "item", "group"};
  return names[kind];
}

const char *node_parent_name(const Node *node, int parent) {
  const Node *other = node->parents[parent];
  return other->task == node->task ? other->short_name : other->name;
}

const char *node_step_name(const Node *node, int step) {
  return node->link->one_step ? NULL : node->states[step];
}

size_t node_stride(const Node *node, int parent) {
  size_t stride = 1;
  for (int k = 0; k < parent; k++)
    stride *= (size_t)node->parents[k]->n_states;
  return stride;
}

int node_parent_state(const Node *node, size_t row, int parent) {
  return (int)(row / node_stride(node, parent) % (size_t)node->parents[parent]->n_states);
}

void node_row_states(const Node *node, size_t row, int *states) {
  uint32_t rest = (uint32_t)row;
  for (int k = 0; k < node->n_parents; k++) {
    states[k] = (int)(rest % (uint32_t)node->parents[k]->n_states);
    rest /= (uint32_t)node->parents[k]->n_states;
  }
}

size_t node_reverse_row(const Node *node, int count, size_t row) {
  size_t reversed = 0;
  for (int k = node->n_parents - 1; k >= node->n_parents - count; k--) {
    size_t n_states = (size_t)node->parents[k]->n_states;
    reversed = reversed * n_states + row % n_states;
    row /= n_states;
  }
  return reversed;
}

void node_append_row(GString *out, const Node *node, size_t row) {
  g_string_append_c(out, '(');
  for (int k = 0; k < node->n_parents; k++)
    g_string_append_printf(out, "%s%s: %s", k ? ", " : "", node_parent_name(node, k),
                           node->parents[k]->states[node_parent_state(node, row, k)]);
  g_string_append_c(out, ')');
}

void table_own_rows(Node *node, Arena *arena) {
  const WrittenTable *old = arena_copy(arena, &node->table, sizeof node->table);
  size_t rows = node->n_rows, n_states = (size_t)node->n_states;
  WrittenTable own = {ARENA_NEW(arena, uint32_t, rows),
                      ARENA_NEW(arena, double, node_cells(node)),
                      old->unlearnt ? ARENA_NEW(arena, bool, rows) : NULL,
                      old->source ? old->source : old,
                      ARENA_NEW(arena, bool, rows),
                      ARENA_NEW(arena, double, node_cells(node))};
  for (size_t row = 0; row < rows; row++) {
    own.line_of_row[row] = (uint32_t)row;
    memcpy(own.lines + row * n_states, node_written_row(node, row), n_states * sizeof(double));
    own.calibrated[row] = old->source && old->calibrated[row];
    if (own.unlearnt)
      own.unlearnt[row] = table_is_unlearnt(old, row);
  }
  for (size_t i = 0; i < node_cells(node); i++)
    own.se[i] = old->source ? old->se[i] : NAN;
  node->table = own;
}

void table_calibrate(Node *node, size_t row, int state, double value, double se) {
  WrittenTable *table = &node->table;
  table->lines[row * (size_t)node->n_states + (size_t)state] = value;
  table->se[row * (size_t)node->n_states + (size_t)state] = se;
  table->calibrated[row] = true;
  if (table->unlearnt)
    table->unlearnt[row] = false;
}

int fixed_words(unsigned fixed, const char *words[PARAMETER_KINDS]) {
  int count = 0;
  for (int kind = 0; kind < PARAMETER_KINDS && fixed != FIXED_ALL; kind++)
    if (fixed >> kind & 1)
      words[count++] = parameter_names[kind];
  if (fixed == FIXED_ALL)
    words[count++] = parameter_names[PARAMETER_KINDS];
  return count;
}
