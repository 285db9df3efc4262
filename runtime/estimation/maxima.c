// An ascent can come to rest short of the best maximum: against a limit, at a saddle, or on a lower
// one.
#include "runtime/estimation/estimator.h"

#include "runtime/inference/random.h"

// Two starts end at one maximum if their objectives are so close.
static const double SAME_MAXIMUM = 0.01;

static const double NEAR_LIMIT = 0.01; // of a parameter's reach
static const double TIE = 1e-5, LEAST_TIED = 1e-3;

enum {
  BARRIERS = 8,      // the first has one case a cell, and each further one a tenth of the last
  STARTS_AT_TIE = 4, // the most in all
};

typedef struct {
  double *x;
  GArray *history;
  bool converged;
} Climb;

static double height(const Climb *climb) {
  const GArray *history = climb->history;
  return history->len ? g_array_index(history, double, history->len - 1) : -INFINITY;
}

// Limits

static GPtrArray *clusters_near_limits(const Estimator *e, const double *x) {
  GPtrArray *near = g_ptr_array_new();
  for (Cluster *c = e->clusters; c < e->clusters + e->n_clusters; c++)
    for (size_t i = c->first; i < c->first + c->count; i++)
      if (cluster_is_near_limit(c, x, i, NEAR_LIMIT)) {
        g_ptr_array_add(near, c);
        break;
      }
  return near;
}

// The optimiser cannot slide along a limit that is no range, such as that curves must not cross. At
// each of those some probability reaches 0, so a few cases in every cell are a barrier that keeps
// the fit inside. As they fade, it follows the central path from `x`, the climb's start, to the
// best point on the limit.
static void slide_along_limits(Estimator *e, Climb *climb, double *x) {
  g_autoptr(GPtrArray) near = clusters_near_limits(e, climb->x);
  if (near->len == 0)
    return;
  g_autoptr(GArray) history = g_array_new(FALSE, FALSE, sizeof(double));
  Climb inside = {x, .history = history};
  for (int level = 0; level <= BARRIERS; level++) {
    for (guint i = 0; i < near->len; i++)
      cluster_set_barrier(near->pdata[i], level < BARRIERS ? pow(0.1, level) : 0);
    inside.converged = estimator_ascend(e, x, g_array_set_size(history, 0));
  }
  if (height(&inside) > height(climb)) {
    memcpy(climb->x, x, e->dimension * sizeof *x);
    g_array_append_vals(climb->history, &(double){height(&inside)}, 1);
    climb->converged = inside.converged;
  }
  estimator_move(e, climb->x);
}

static void climb_from_start(Estimator *e, Climb *climb) {
  g_autofree double *start = g_memdup2(climb->x, (e->dimension + 1) * sizeof *start);
  climb->converged = estimator_ascend(e, climb->x, climb->history);
  if ((int)climb->history->len < e->options->most_iterations)
    slide_along_limits(e, climb, start);
}

// Ties. Skills, or states of a skill, that start alike stay alike under EM, although that is a
// saddle. Estimates are not equal by chance.

static bool has_tied_slopes(const Estimator *e, const Part *part) {
  for (int i = 0; !part_is_rugged(part) && i < part->count; i++)
    for (int k = 0; k < i; k++) {
      const Parameter *a = &e->table[part->parameters[i]], *b = &e->table[part->parameters[k]];
      if (a->kind == PARAMETER_ALPHA && b->kind == PARAMETER_ALPHA && !a->held && !b->held &&
          spelling_to_setting(a->spelling, a->value) > LEAST_TIED &&
          fabs(a->value - b->value) < TIE)
        return true;
    }
  return false;
}

static bool are_tied_rows(const FittedNode *fitted, size_t a, size_t b) {
  const Node *node = fitted->node;
  bool tied =
      MIN(row_total(node, fitted->expected, a), row_total(node, fitted->expected, b)) >= FEW_CASES;
  for (size_t first = 0; tied && first < node_cells(node); first += node->n_rows)
    tied = fabs(fitted->frame[first + a] - fitted->frame[first + b]) < TIE &&
           fitted->frame[first + a] < 1 - LEAST_TIED;
  return tied;
}

// Two rows that differ in one hidden parent.
static bool has_tied_rows(const Estimator *e, const FittedNode *fitted) {
  const Node *node = fitted->node;
  size_t stride = 1;
  for (int k = 0; k < node->n_parents; stride *= (size_t)node->parents[k++]->n_states)
    for (size_t row = 0; !e->answered[node->parents[k]->index] && row < node->n_rows; row++)
      for (size_t back = (size_t)node_parent_state(node, row, k); back > 0; back--)
        if (are_tied_rows(fitted, row - back * stride, row))
          return true;
  return false;
}

static bool is_at_tie(const Estimator *e) {
  for (const Part *part = e->parts; part < e->parts + e->n_parts; part++)
    if (has_tied_slopes(e, part))
      return true;
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++)
    if (!fitted->node->link && has_tied_rows(e, fitted))
      return true;
  return false;
}

// Starts

// A later start must be clearly better, since the same maximum may come with its labels swapped.
static void try_start(Estimator *e, double *x, Climb *best) {
  Fit *fit = e->fit;
  g_autoptr(GArray) history = g_array_new(FALSE, FALSE, sizeof(double));
  Climb climb = {x, .history = history};
  climb_from_start(e, &climb);
  fit->starts++;
  double lead = height(&climb) - height(best);
  fit->starts_at_best += fabs(lead) <= SAME_MAXIMUM;
  if (lead > SAME_MAXIMUM) {
    memcpy(best->x, x, e->dimension * sizeof *x);
    g_array_append_vals(g_array_set_size(best->history, 0), history->data, history->len);
    best->converged = climb.converged;
    fit->starts_at_best = 1;
  }
  estimator_move(e, best->x);
}

static bool wants_start(const Estimator *e, const Climb *best) {
  const Fit *fit = e->fit;
  bool is_in_doubt = best->converged && fit->starts < STARTS_AT_TIE && fit->starts_at_best == 1;
  return fit->starts <= e->options->random_starts || (is_in_doubt && is_at_tie(e));
}

void find_maximum(Estimator *e, double *x) {
  Climb best = {x, .history = e->fit->objective};
  estimator_start(e, x, NULL);
  climb_from_start(e, &best);
  e->fit->starts = e->fit->starts_at_best = 1;
  g_autofree double *other = g_new(double, e->dimension + 1);
  while (!run_is_cancelled(e->run) && wants_start(e, &best)) {
    uint64_t stream = random_stream(e->options->seed, (uint64_t)e->fit->starts);
    estimator_start(e, other, &stream);
    try_start(e, other, &best);
  }
  // A calibration may hold a higher maximum, which an earlier fit found from other starts.
  if (e->fit->loglik_before > e->fit->loglik + SAME_MAXIMUM) {
    estimator_resume(e, other);
    try_start(e, other, &best);
  }
  e->fit->converged = best.converged;
}
