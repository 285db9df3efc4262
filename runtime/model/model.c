#include "runtime/model/model.h"

#include "base/text.h"
#include "runtime/tables/links.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

const char *const parameter_names[] = {"alpha", "beta", "scale", "guess", "slip", "table", "all"};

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

Node *model_find(const Model *model, const char *name) {
  for (int i = 0; i < model->n_nodes; i++)
    if (text_equal(model->nodes[i].name, name))
      return &model->nodes[i];
  return NULL;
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

int node_parent_state(const Node *node, size_t row, int parent) {
  for (int k = 0; k < parent; k++)
    row /= (size_t)node->parents[k]->n_states;
  return (int)(row % (size_t)node->parents[parent]->n_states);
}

void node_row_states(const Node *node, size_t row, int *states) {
  uint32_t rest = (uint32_t)row;
  for (int k = 0; k < node->n_parents; k++) {
    states[k] = (int)(rest % (uint32_t)node->parents[k]->n_states);
    rest /= (uint32_t)node->parents[k]->n_states;
  }
}

void node_append_row(GString *out, const Node *node, size_t row) {
  g_string_append_c(out, '(');
  for (int k = 0; k < node->n_parents; k++)
    g_string_append_printf(out, "%s%s: %s", k ? ", " : "", node_parent_name(node, k),
                           node->parents[k]->states[node_parent_state(node, row, k)]);
  g_string_append_c(out, ')');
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
