// Fitting tables that are given as numbers, row by row.
#include "runtime/estimation/estimator.h"

#include "runtime/inference/random.h"

// The logit of the highest state against the lowest, in the row where all parents are highest. For
// two states, that starts at 0.8.
static const double RISE = 1.386;

static const double SHAKE = 3;          // the width of the random logits
static const double MOST_SHRINK = 0.01; // what an extrapolation must leave of a probability

// From 1 for the first state to -1 for the last.
static double state_height(int state, int n_states) {
  return 1 - 2.0 * state / (n_states - 1);
}

static const double *source_row(const Node *node, size_t row) {
  const WrittenTable *source = table_as_written(&node->table);
  return source->lines + source->line_of_row[row] * (size_t)node->n_states;
}

// A bit for each parent whose states all have the same rows.
static uint32_t flat_parents(const Node *node) {
  uint32_t flat = 0;
  size_t stride = 1;
  for (int k = 0; k < node->n_parents; stride *= (size_t)node->parents[k++]->n_states) {
    bool same = true;
    for (size_t row = 0; same && row < node->n_rows; row++)
      same = node_parent_state(node, row, k) == 0 ||
             ARRAYS_EQUAL(source_row(node, row), source_row(node, row - stride), node->n_states);
    flat |= (uint32_t)same << k;
  }
  return flat;
}

// Whether one lists its states lowest first, and the other highest first.
static bool are_opposed(const Node *a, const Node *b) {
  return (a->lowest_first && !b->unranked) || (b->lowest_first && !a->unranked);
}

static double row_height(const Node *node, size_t row, uint32_t parents) {
  double sum = 0;
  int count = 0;
  for (int k = 0; k < node->n_parents; k++)
    if (parents >> k & 1 && node->parents[k]->kind != NODE_GROUP) {
      double height = state_height(node_parent_state(node, row, k), node->parents[k]->n_states);
      sum += are_opposed(node, node->parents[k]) ? -height : height;
      count++;
    }
  return count ? sum / count : 0;
}

// Tables that do not tell a parent's states apart are a saddle: no posterior would tell them apart
// either. They start rising, which also decides the state that means mastery.
void written_start(const FittedNode *fitted, double *x, uint64_t *stream) {
  const Node *node = fitted->node;
  uint32_t flat = flat_parents(node);
  x = memcpy(x + fitted->first, fitted->before, node_cells(node) * sizeof *x);
  for (size_t row = 0; row < node->n_rows; row++) {
    if (fitted->is_held[row])
      continue;
    bool is_unlearnt = table_is_unlearnt(table_as_written(&node->table), row);
    double rise = RISE * row_height(node, row, is_unlearnt ? ~0U : flat);
    for (int s = 0; s < node->n_states; s++) {
      double logit = rise * state_height(s, node->n_states) / 2;
      logit += stream ? SHAKE * (random_uniform(stream) - 0.5) : 0;
      x[(size_t)s * node->n_rows + row] = source_row(node, row)[s] * exp(logit);
    }
    normalise_row(node, x, row);
  }
}

void written_hold_rows(Estimator *e, FittedNode *fitted) {
  const Node *node = fitted->node;
  bool has_observed_parent = false;
  for (int k = 0; k < node->n_parents; k++)
    has_observed_parent |= e->answered[node->parents[k]->index];
  for (size_t row = 0; row < node->n_rows; row++) {
    fitted->is_held[row] = row_total(node, fitted->expected, row) == 0;
    Held held = {has_observed_parent ? HELD_UNINFORMED : HELD_IMPOSSIBLE,
                 node,
                 node->parameters,
                 .kind = PARAMETER_TABLE,
                 .row = row,
                 .value = NAN};
    if (fitted->is_held[row])
      g_array_append_val(e->fit->held, held);
    for (int s = 0, possible = 0; !fitted->is_held[row] && s < node->n_states; s++)
      if (source_row(node, row)[s] > 0 && possible++ > 0)
        e->fit->n_free++;
  }
}

double written_maximise(const FittedNode *fitted, double *x, double *weights) {
  const Node *node = fitted->node;
  const double *counts = fitted->counts;
  x += fitted->first;
  weights += fitted->first;
  double gain = 0;
  for (size_t row = 0; row < node->n_rows; row++) {
    double total = fitted->is_held[row] ? 0 : row_total(node, counts, row);
    for (size_t i = row; i < node_cells(node); i += node->n_rows) {
      double share = total > SMALLEST_PROBABILITY ? counts[i] / total : x[i];
      bool counts_at_all = MIN(share, x[i]) > 1e-100;
      gain += counts_at_all ? counts[i] * log(share / x[i]) : 0;
      weights[i] = counts_at_all ? total / MAX(share, x[i]) : 0;
      x[i] = share;
    }
  }
  return MAX(gain, 0);
}

void written_confine(const FittedNode *fitted, double *x, const double *safe) {
  const Node *node = fitted->node;
  x += fitted->first;
  safe += fitted->first;
  for (size_t i = 0; i < node_cells(node); i++)
    x[i] = safe[i] > 0 ? CLAMP(x[i], MOST_SHRINK * safe[i], 1) : 0;
  for (size_t row = 0; row < node->n_rows; row++)
    normalise_row(node, x, row);
}
