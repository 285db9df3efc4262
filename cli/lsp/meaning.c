#include "cli/lsp/meaning.h"

#include "runtime/base/text.h"
#include "runtime/formula.h"

// Either both are NULL, or both hold the same `count` entries.
#define SAME(a, b, count) same_bytes(a, b, sizeof *(a) * (size_t)(count))

static bool same_bytes(const void *a, const void *b, size_t size) {
  return size == 0 || (a && b ? memcmp(a, b, size) == 0 : a == b);
}

static bool same_step(const Step *a, const Step *b) {
  return rule_equal(a->rule, b->rule) && a->n_parents == b->n_parents &&
         SAME(a->parents, b->parents, a->n_parents) &&
         SAME(a->alpha, b->alpha, step_alpha_count(a)) &&
         SAME(a->beta, b->beta, step_beta_count(a)) &&
         SAME(a->threshold, b->threshold, a->n_parents);
}

static bool same_probabilities(const Node *a, const Node *b) {
  bool same = a->link == b->link && a->scale == b->scale && a->guess == b->guess &&
              a->slip == b->slip && a->n_rows == b->n_rows;
  for (int s = 0; same && s < a->n_steps; s++)
    same = same_step(&a->steps[s], &b->steps[s]);
  size_t width = (size_t)a->n_states;
  for (size_t row = 0; same && !a->link && row < a->n_rows; row++)
    same = SAME(a->table.lines + a->table.line_of_row[row] * width,
                b->table.lines + b->table.line_of_row[row] * width, width);
  return same;
}

static bool same_node(const Node *a, const Node *b, bool states_renamed) {
  bool same = a->n_parents == b->n_parents && a->n_states == b->n_states &&
              SAME(a->values, b->values, a->n_states) &&
              SAME(a->bounds, b->bounds, a->n_states + 1) && a->prior_weight == b->prior_weight;
  for (int k = 0; same && k < a->n_parents; k++)
    same = a->parents[k]->index == b->parents[k]->index;
  for (int s = 0; same && !states_renamed && s < a->n_states; s++)
    same = text_equal(a->states[s], b->states[s]);
  return same && same_probabilities(a, b);
}

const Node *find_changed_node(const Model *before, const Model *after, bool states_renamed) {
  for (int i = 0; i < before->n_nodes; i++)
    if (i >= after->n_nodes || !same_node(&before->nodes[i], &after->nodes[i], states_renamed))
      return &before->nodes[i];
  return NULL;
}
