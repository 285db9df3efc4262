#include "runtime/tables/rules.h"

#include "base/text.h"
#include "base/vmath.h"
#include "runtime/tables/formula.h"

#include <float.h>
#include <math.h>

// Keeps a term so far below overflow that the sum over any node's parents is finite.
static inline double bounded(double x) {
  const double largest = DBL_MAX / (MAX_PARENTS + 2);
  return CLAMP(x, -largest, largest);
}

int step_slot(const Step *step, int parent) {
  for (int slot = 0; slot < step->n_parents; slot++)
    if (step->parents[slot] == parent)
      return slot;
  return -1;
}

// Sets marks[i] to 1 where the term of the parent in `slot` makes up folded[i], else to 0.
static void mark_term(const Step *step, const Rows *rows, TermMaker make_terms, int slot,
                      size_t count, const double *folded, double *marks) {
  double terms[MAX_STATES];
  bool takes_part = make_terms(step, rows->node, step->parents[slot], terms);
  if (takes_part)
    rows_spread(rows, step->parents[slot], terms, marks);
  for (size_t i = 0; i < count; i++)
    marks[i] = takes_part && marks[i] == folded[i];
}

// For the derivative of a minimum or maximum: sets that in each row, and what it is worth to each
// of the parents whose terms make it.
static void unfold(const Step *step, const Rows *rows, TermMaker make_terms,
                   const double *z_gradient, double *folded, double *worth) {
  size_t count = rows->count;
  rows_fold(rows, step->rule->fold, make_terms, step, folded);
  double winners[BLOCK_ROWS], marks[BLOCK_ROWS];
  memset(winners, 0, count * sizeof *winners);
  for (int slot = 0; slot < step->n_parents; slot++) {
    mark_term(step, rows, make_terms, slot, count, folded, marks);
    for (size_t i = 0; i < count; i++)
      winners[i] += marks[i];
  }
  for (size_t i = 0; i < count; i++)
    worth[i] = z_gradient[i] / winners[i];
}

// The weighted rules: fold alpha * theta, then subtract beta.

static bool weighted_terms(const void *context, const Node *node, int parent, double *terms) {
  const Step *step = context;
  int slot = step_slot(step, parent);
  if (slot < 0 || step_is_gate(step, slot))
    return false;
  const double *values = node->parents[parent]->values, alpha = step->alpha[slot];
  for (int s = 0, count = node->parents[parent]->n_states; s < count; s++)
    terms[s] = bounded(alpha * values[s]);
  return true;
}

// 1 / sqrt(K) for a sum over K parents, else 1.
static double fold_weight(const Step *step) {
  int count = 0;
  for (int slot = 0; slot < step->n_parents; slot++)
    count += !step_is_gate(step, slot);
  return step->rule->fold == FOLD_SUM ? 1 / sqrt(count) : 1;
}

VECTORIZED static void scale_and_shift(double *z, size_t count, double factor, double beta) {
  for (size_t i = 0; i < count; i++)
    z[i] = bounded(z[i] * factor - beta);
}

static void weighted(const Step *step, const Rows *rows, double *z) {
  if (step->n_parents == 0) {
    for (size_t i = 0; i < rows->count; i++)
      z[i] = -step->beta[0];
    return;
  }
  rows_fold(rows, step->rule->fold, weighted_terms, step, z);
  scale_and_shift(z, rows->count, fold_weight(step), step->beta[0]);
}

static void derive_weighted(const Step *step, const Rows *rows, const double *z_gradient,
                            StepGradient gradient) {
  size_t count = rows->count;
  bool is_sum = step->rule->fold == FOLD_SUM;
  double folded[BLOCK_ROWS], worth[BLOCK_ROWS];
  if (!is_sum)
    unfold(step, rows, weighted_terms, z_gradient, folded, worth);
  for (int slot = 0; slot < step->n_parents; slot++) {
    if (step_is_gate(step, slot))
      continue;
    int parent = step->parents[slot];
    double marks[BLOCK_ROWS], theta[BLOCK_ROWS], sum = 0;
    if (!is_sum)
      mark_term(step, rows, weighted_terms, slot, count, folded, marks);
    rows_spread(rows, parent, rows->node->parents[parent]->values, theta);
    for (size_t i = 0; i < count; i++)
      sum += (is_sum ? z_gradient[i] : worth[i] * marks[i]) * theta[i];
    gradient.alpha[slot] += sum * fold_weight(step);
  }
  for (size_t i = 0; i < count; i++)
    gradient.beta[0] -= z_gradient[i];
}

// The offset rules: fold theta - beta, then multiply by alpha.

static bool offset_terms(const void *context, const Node *node, int parent, double *terms) {
  const Step *step = context;
  int slot = step_slot(step, parent);
  if (slot < 0 || isinf(step->beta[slot]))
    return false;
  for (int s = 0; s < node->parents[parent]->n_states; s++)
    terms[s] = bounded(node->parents[parent]->values[s] - step->beta[slot]);
  return true;
}

static void offset(const Step *step, const Rows *rows, double *z) {
  rows_fold(rows, step->rule->fold, offset_terms, step, z);
  scale_and_shift(z, rows->count, step->alpha[0], 0);
}

static void derive_offset(const Step *step, const Rows *rows, const double *z_gradient,
                          StepGradient gradient) {
  size_t count = rows->count;
  double folded[BLOCK_ROWS], worth[BLOCK_ROWS];
  unfold(step, rows, offset_terms, z_gradient, folded, worth);
  for (int slot = 0; slot < step->n_parents; slot++) {
    double marks[BLOCK_ROWS], sum = 0;
    mark_term(step, rows, offset_terms, slot, count, folded, marks);
    for (size_t i = 0; i < count; i++)
      sum += worth[i] * marks[i];
    gradient.beta[slot] -= sum * step->alpha[0];
  }
  for (size_t i = 0; i < count; i++)
    gradient.alpha[0] += z_gradient[i] * folded[i];
}

// Inhibitor: Compensatory, but held at its floor while a gate is shut.

static bool gate_terms(const void *context, const Node *node, int parent, double *is_open) {
  const Step *step = context;
  int slot = step_slot(step, parent);
  if (slot < 0 || !step_is_gate(step, slot))
    return false;
  for (int s = 0; s < node->parents[parent]->n_states; s++)
    is_open[s] = s <= step->threshold[slot];
  return true;
}

// In the last row every parent is in its lowest state.
static Rows lowest_row(const Rows *rows) {
  return (Rows){rows->node, rows->node->n_rows - 1, 1, rows->order};
}

static void inhibited(const Step *step, const Rows *rows, double *z) {
  Rows lowest = lowest_row(rows);
  double floor_z, is_open[BLOCK_ROWS];
  weighted(step, &lowest, &floor_z);
  weighted(step, rows, z);
  rows_fold(rows, FOLD_MIN, gate_terms, step, is_open);
  for (size_t i = 0; i < rows->count; i++)
    z[i] = is_open[i] != 0 ? z[i] : floor_z;
}

static void derive_inhibited(const Step *step, const Rows *rows, const double *z_gradient,
                             StepGradient gradient) {
  Rows lowest = lowest_row(rows);
  double floor_gradient = 0, open_gradient[BLOCK_ROWS];
  rows_fold(rows, FOLD_MIN, gate_terms, step, open_gradient);
  for (size_t i = 0; i < rows->count; i++) {
    floor_gradient += (1 - open_gradient[i]) * z_gradient[i];
    open_gradient[i] *= z_gradient[i];
  }
  derive_weighted(step, rows, open_gradient, gradient);
  derive_weighted(step, &lowest, &floor_gradient, gradient);
}

#define WEIGHTED                                                                                   \
  .alpha = SHAPE_VECTOR, .beta = SHAPE_SCALAR, .evaluate = weighted, .derive = derive_weighted,    \
  .allows_no_parents = true
#define OFFSET                                                                                     \
  .alpha = SHAPE_SCALAR, .beta = SHAPE_VECTOR, .evaluate = offset, .derive = derive_offset

const Rule builtin_rules[] = {
    [RULE_COMPENSATORY] =
        {"Compensatory",
         "More of one skill makes up for less of another: Z = sum(alpha * theta) / sqrt(K) - beta",
         WEIGHTED, .fold = FOLD_SUM},
    [RULE_CONJUNCTIVE] = {"Conjunctive", "The weakest skill decides: Z = min(alpha * theta) - beta",
                          WEIGHTED, .fold = FOLD_MIN},
    [RULE_DISJUNCTIVE] = {"Disjunctive",
                          "The strongest skill decides: Z = max(alpha * theta) - beta", WEIGHTED,
                          .fold = FOLD_MAX},
    [RULE_OFFSET_CONJUNCTIVE] =
        {"OffsetConjunctive",
         "Each skill has its own demand, and all must be met: Z = alpha * min(theta - beta)",
         OFFSET, .fold = FOLD_MIN},
    [RULE_OFFSET_DISJUNCTIVE] =
        {"OffsetDisjunctive",
         "Each skill has its own demand, and one is enough: Z = alpha * max(theta - beta)", OFFSET,
         .fold = FOLD_MAX},
    [RULE_INHIBITOR] = {"Inhibitor",
                        "Compensatory, but the other skills count as lowest until those named in "
                        "threshold reach their states",
                        .alpha = SHAPE_VECTOR, .beta = SHAPE_SCALAR, .evaluate = inhibited,
                        .derive = derive_inhibited, .fold = FOLD_SUM, .gated = true},
};

const Rule *rule_find(const char *name) {
  for (int i = 0; i < RULE_COUNT; i++)
    if (text_equal(builtin_rules[i].name, name))
      return &builtin_rules[i];
  return NULL;
}

bool rule_equal(const Rule *a, const Rule *b) {
  if (!a->formula || !b->formula)
    return a == b;
  return a->alpha == b->alpha && a->beta == b->beta && formula_equal(a->formula, b->formula);
}

double rule_absent_beta(const Rule *rule) {
  if (rule->evaluate != offset)
    return 0;
  return rule->fold == FOLD_MIN ? -INFINITY : INFINITY;
}

bool step_equal(const Step *a, const Step *b) {
  return rule_equal(a->rule, b->rule) && a->n_parents == b->n_parents &&
         ARRAYS_EQUAL(a->parents, b->parents, a->n_parents) &&
         ARRAYS_EQUAL(a->alpha, b->alpha, step_alpha_count(a)) &&
         ARRAYS_EQUAL(a->beta, b->beta, step_beta_count(a)) &&
         ARRAYS_EQUAL(a->threshold, b->threshold, a->n_parents);
}

bool node_same_numbers(const Node *a, const Node *b) {
  bool same = a->link == b->link && a->n_states == b->n_states && a->n_rows == b->n_rows &&
              ARRAYS_EQUAL(a->link_numbers, b->link_numbers, G_N_ELEMENTS(a->link_numbers));
  same &= a->span == b->span && a->n_variants == b->n_variants;
  for (int v = 1; same && v < a->n_variants; v++)
    same = node_same_numbers(&a->variants[v], &b->variants[v]);
  for (int s = 0; same && s < a->n_steps; s++)
    same = step_equal(&a->steps[s], &b->steps[s]);
  for (size_t row = 0; same && !a->link && row < a->n_rows; row++)
    same = ARRAYS_EQUAL(node_written_row(a, row), node_written_row(b, row), a->n_states);
  return same;
}
