#include "runtime/estimation/estimator.h"

#include "runtime/estimation/anderson.h"
#include "runtime/tables/table.h"

enum { PARALLEL_CELLS = 4096 };

static const double ROUNDING = 1e-14; // of the objective
static const double LAST_RISE = 100;  // tolerances, by which the last iteration may have risen

// One term for each node or cluster, so that their sum has one order.
static double sum_terms(const double *terms, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++)
    sum += terms[i];
  return sum;
}

// The E step

typedef struct {
  const Estimator *e;
  const double *x;
  double *terms;
  bool is_level;
} Loading;

static void level_rows(const Node *node, double *frame) {
  for (size_t i = 0; i < node_cells(node); i++)
    frame[i] = frame[i] > 0;
  for (size_t row = 0; row < node->n_rows; row++)
    normalise_row(node, frame, row);
}

static void load_node(void *context, size_t index) {
  const Loading *loading = context;
  const FittedNode *fitted = &loading->e->nodes[index];
  Node *node = fitted->node;
  if (node->link) {
    node_set_numbers(node, loading->e->table);
    table_probabilities(FRAME_ROWS(node, 0, node->n_rows), fitted->frame, node->n_rows);
  } else {
    memcpy(fitted->frame, loading->x + fitted->first, node_cells(node) * sizeof(double));
  }
  if (loading->is_level)
    level_rows(node, fitted->frame);
  loading->terms[index] = prior_of_node(fitted);
  expectation_load(loading->e->expectation, node->index, fitted->frame);
}

static void read_counts(void *context, size_t index) {
  const Estimator *e = context;
  const FittedNode *fitted = &e->nodes[index];
  expectation_read_counts(e->expectation, fitted->node->index, fitted->expected);
  for (size_t i = 0, cells = node_cells(fitted->node); i < cells; i++)
    fitted->counts[i] = fitted->expected[i] + fitted->prior[i] + fitted->barrier;
}

static double evaluate(Estimator *e, const double *x, bool is_level) {
  Run *for_nodes = e->cells > 16 * PARALLEL_CELLS ? e->run : NULL;
  g_autofree double *terms = g_new(double, e->n_nodes + 1);
  run_each(for_nodes, e->n_nodes, 4, load_node, &(Loading){e, x, terms, is_level});
  e->fit->loglik = expectation_run(e->run, e->expectation);
  run_each(for_nodes, e->n_nodes, 16, read_counts, e);
  double prior = sum_terms(terms, e->n_nodes);
  for (size_t i = 0; e->fit->has_slope_prior && i < e->model->n_parameters; i++)
    prior += prior_of_slope(e, (int)i).value;
  return e->fit->loglik + prior;
}

static void set_parameters(const Estimator *e, const double *x) {
  for (size_t i = 0; i < e->n_clusters; i++)
    cluster_set(&e->clusters[i], x);
}

double estimator_move(Estimator *e, const double *x) {
  set_parameters(e, x);
  return evaluate(e, x, false);
}

// With the tables as they are, a poor start on a long test could round a row's cases to 0.
bool estimator_find_possible(Estimator *e) {
  g_autofree double *x = g_new(double, e->dimension + 1);
  estimator_start(e, x, NULL);
  evaluate(e, x, true);
  if (!isfinite(e->fit->loglik))
    expectation_name_impossible(e->expectation, &e->run->diagnostics);
  return isfinite(e->fit->loglik);
}

// Clusters that `x` makes invalid go back to `safe`, which may spoil others in their parts.
static void make_valid(const Estimator *e, double *x, const double *safe) {
  set_parameters(e, x);
  for (bool again = true; again;) {
    again = false;
    for (const Cluster *c = e->clusters; c < e->clusters + e->n_clusters; c++)
      if (!ARRAYS_EQUAL(x + c->first, safe + c->first, c->count) && !cluster_is_valid(c)) {
        memcpy(x + c->first, safe + c->first, c->count * sizeof *x);
        cluster_set(c, x);
        again = true;
      }
  }
}

static void choose_start(const Estimator *e, double *x, uint64_t *stream) {
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++)
    if (!fitted->node->link)
      written_start(fitted, x, stream);
  for (size_t i = 0; i < e->n_clusters; i++)
    cluster_start(&e->clusters[i], x, stream);
}

void estimator_start(Estimator *e, double *x, uint64_t *stream) {
  g_autofree double *safe = g_new(double, e->dimension + 1);
  choose_start(e, safe, NULL);
  choose_start(e, x, stream);
  make_valid(e, x, safe);
}

void estimator_resume(Estimator *e, double *x) {
  g_autofree double *safe = g_new(double, e->dimension + 1);
  choose_start(e, safe, NULL);
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++)
    if (!fitted->node->link) {
      memcpy(x + fitted->first, fitted->before, node_cells(fitted->node) * sizeof *x);
      written_confine(fitted, x, safe);
    }
  for (size_t i = 0; i < e->n_clusters; i++)
    cluster_resume(&e->clusters[i], x);
  make_valid(e, x, safe);
}

// The M step

typedef struct {
  size_t first;
  void (*work)(void *context, size_t index);
  void *context;
} Stage;

static void work_in_stage(void *context, size_t index) {
  const Stage *stage = context;
  stage->work(stage->context, stage->first + index);
}

void estimator_each_cluster(const Estimator *e, Run *run, void (*work)(void *context, size_t index),
                            void *context) {
  for (size_t first = 0, end = 0; first < e->n_clusters; first = end) {
    while (end < e->n_clusters && e->clusters[end].stage == e->clusters[first].stage)
      end++;
    run_each(run, end - first, 1, work_in_stage, &(Stage){first, work, context});
  }
}

typedef struct {
  Estimator *e;
  double *x;       // the best point so far
  double *stepped; // where EM leads from it
  double *guess, *weights;
  double objective;
  double first_gain;
  double trust; // how much of the way from `stepped` to the guess is tried

  bool explore;  // whether this M step looks for other maxima
  double *gains; // by cluster
} Ascent;

static void maximise_cluster(void *context, size_t index) {
  const Ascent *a = context;
  a->gains[index] = cluster_maximise(&a->e->clusters[index], a->stepped, a->weights, a->explore);
}

// From `x`, which was evaluated last. Returns the gain.
static double maximise(Ascent *a) {
  Estimator *e = a->e;
  memcpy(a->stepped, a->x, e->dimension * sizeof *a->x);
  double gain = 0;
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++)
    gain += fitted->node->link ? 0 : written_maximise(fitted, a->stepped, a->weights);
  estimator_each_cluster(e, a->explore || e->cells > PARALLEL_CELLS ? e->run : NULL,
                         maximise_cluster, a);
  return gain + sum_terms(a->gains, e->n_clusters);
}

// Iterations

// Moves to `point` unless the objective there is below `least`.
static bool try_point(Ascent *a, const double *point, double least) {
  double objective = estimator_move(a->e, point);
  if (!(objective >= least))
    return false;
  memcpy(a->x, point, a->e->dimension * sizeof *point);
  a->objective = objective;
  return true;
}

// A guess is taken if it gains as much as the plain step is sure to.
static bool try_guess(Ascent *a, const Anderson *anderson, double gain) {
  const Estimator *e = a->e;
  if (!anderson_guess(anderson, a->weights, a->guess))
    return false;
  for (size_t i = 0; i < e->dimension; i++)
    a->guess[i] = a->stepped[i] + a->trust * (a->guess[i] - a->stepped[i]);
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++)
    if (!fitted->node->link)
      written_confine(fitted, a->guess, a->stepped);
  for (size_t i = 0; i < e->n_clusters; i++)
    cluster_confine(&e->clusters[i], a->guess, a->stepped);
  make_valid(e, a->guess, a->stepped);
  bool taken = try_point(a, a->guess, a->objective + gain);
  a->trust = taken ? MIN(2 * a->trust, 1) : MAX(a->trust / 2, 1.0 / 16);
  return taken;
}

// The bar shows how far the gain has fallen toward the tolerance, on a scale of logarithms.
static void report_progress(Ascent *a, double gain, double tolerance) {
  a->first_gain = MAX(a->first_gain, gain);
  if (gain > tolerance)
    run_progress(a->e->run, log(a->first_gain / gain) / log(a->first_gain / tolerance));
}

typedef enum { RISING, AT_REST, STUCK } Trend;

static Trend iterate_once(Ascent *a, Anderson *anderson) {
  double before = a->objective, gain = maximise(a);
  double tolerance = MAX(a->e->options->tolerance, ROUNDING * fabs(before));
  report_progress(a, gain, tolerance);
  if (a->explore)
    anderson_forget(anderson); // a leap to another maximum tells nothing about the slopes
  else
    anderson_record(anderson, a->x, a->stepped);
  if (try_guess(a, anderson, gain) || try_point(a, a->stepped, before))
    return gain <= tolerance && a->objective - before <= LAST_RISE * tolerance ? AT_REST : RISING;
  // Only rounding can make a plain step fall, and then nothing should be left to gain.
  estimator_move(a->e, a->x);
  return gain <= LAST_RISE * tolerance ? AT_REST : STUCK;
}

bool estimator_ascend(Estimator *e, double *x, GArray *history) {
  size_t n = e->dimension;
  g_autofree double *memory = g_new0(double, 3 * n + e->n_clusters + 1);
  g_autofree Anderson *anderson = anderson_new(n);
  Ascent a = {e,
              x,
              memory,
              memory + n,
              memory + 2 * n,
              estimator_move(e, x),
              .trust = 1,
              .gains = memory + 3 * n};
  bool rugged = false, converged = false;
  for (size_t i = 0; i < e->n_clusters; i++)
    rugged |= e->clusters[i].is_rugged;
  Trend trend = RISING;
  for (int i = 0; i < e->options->most_iterations && trend != STUCK && !converged; i++) {
    if (run_is_cancelled(e->run))
      break;
    a.explore = trend == AT_REST;
    trend = iterate_once(&a, anderson);
    g_array_append_val(history, a.objective);
    converged = trend == AT_REST && (a.explore || !rugged);
  }
  return converged;
}
