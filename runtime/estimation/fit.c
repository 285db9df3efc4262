#include "runtime/estimation/fit.h"

#include "runtime/estimation/anderson.h"
#include "runtime/estimation/expectation.h"
#include "runtime/estimation/findings.h"

#include <math.h>

enum { PARALLEL_CELLS = 4096 };

static const double ROUNDING = 1e-14; // of the objective
static const double LAST_RISE = 100;  // tolerances, by which the last iteration may have risen

typedef struct {
  Run *run;
  Fit *fit;
  const FitOptions *options;
  const Store *store;
  Expectation *expectation;

  bool *answered; // by node index
  Part *parts;
  size_t n_parts, dimension, cells;
  bool rugged;   // some part may have several maxima
  double *terms; // one for each part, so that their sum has one order

  const double *tried; // the point that is being evaluated
  bool explore;        // whether this M step looks for other maxima

  double *x;       // the best point so far
  double *stepped; // where EM leads from it
  double *guess, *weights;
  double objective;
  double first_gain;
  double trust; // how much of the way from `stepped` to the guess is tried
} Fitter;

static double sum_terms(const Fitter *f) {
  double sum = 0;
  for (size_t i = 0; i < f->n_parts; i++)
    sum += f->terms[i];
  return sum;
}

static void set_part(void *context, size_t index) {
  const Fitter *f = context;
  Part *part = &f->parts[index];
  f->terms[index] = part_set(part, f->tried + part->first);
  expectation_load(f->expectation, part->node->index, part->frame);
}

// Sets the model to `x` and makes an E step. Returns the objective.
static double evaluate(Fitter *f, const double *x) {
  f->tried = x;
  run_each(f->cells > 16 * PARALLEL_CELLS ? f->run : NULL, f->n_parts, 4, set_part, f);
  f->fit->loglik = expectation_run(f->run, f->expectation);
  for (const Part *part = f->parts; part < f->parts + f->n_parts; part++)
    expectation_read_counts(f->expectation, part->node->index, part->expected);
  return f->fit->loglik + sum_terms(f);
}

static void maximise_part(void *context, size_t index) {
  const Fitter *f = context;
  Part *part = &f->parts[index];
  f->terms[index] =
      part_maximise(part, f->stepped + part->first, f->weights + part->first, f->explore);
}

// The M step from `x`, which was evaluated last. Returns its gain.
static double maximise(Fitter *f) {
  memcpy(f->stepped, f->x, f->dimension * sizeof *f->x);
  run_each(f->explore || f->cells > PARALLEL_CELLS ? f->run : NULL, f->n_parts, 1, maximise_part,
           f);
  return sum_terms(f);
}

// Moves to `point` unless the objective there is below `least`.
static bool try_point(Fitter *f, const double *point, double least) {
  double objective = evaluate(f, point);
  if (!(objective >= least))
    return false;
  memcpy(f->x, point, f->dimension * sizeof *point);
  f->objective = objective;
  return true;
}

// A guess is taken if it gains as much as the plain step is sure to.
static bool try_guess(Fitter *f, const Anderson *anderson, double gain) {
  if (!anderson_guess(anderson, f->weights, f->guess))
    return false;
  for (size_t i = 0; i < f->dimension; i++)
    f->guess[i] = f->stepped[i] + f->trust * (f->guess[i] - f->stepped[i]);
  for (Part *part = f->parts; part < f->parts + f->n_parts; part++)
    part_confine(part, f->guess + part->first, f->stepped + part->first);
  bool taken = try_point(f, f->guess, f->objective + gain);
  f->trust = taken ? MIN(2 * f->trust, 1) : MAX(f->trust / 2, 1.0 / 16);
  return taken;
}

// The bar shows how far the gain has fallen toward the tolerance, on a scale of logarithms.
static void report_progress(Fitter *f, double gain, double tolerance) {
  f->first_gain = MAX(f->first_gain, gain);
  if (gain > tolerance)
    run_progress(f->run, log(f->first_gain / gain) / log(f->first_gain / tolerance));
}

typedef enum { RISING, AT_REST, STUCK } Trend;

static Trend iterate_once(Fitter *f, Anderson *anderson) {
  double before = f->objective, gain = maximise(f);
  double tolerance = MAX(f->options->tolerance, ROUNDING * fabs(before));
  report_progress(f, gain, tolerance);
  if (f->explore)
    anderson_forget(anderson); // a leap to another maximum tells nothing about the slopes
  else
    anderson_record(anderson, f->x, f->stepped);
  if (try_guess(f, anderson, gain) || try_point(f, f->stepped, before))
    return gain <= tolerance && f->objective - before <= LAST_RISE * tolerance ? AT_REST : RISING;
  // Only rounding can make a plain step fall, and then nothing should be left to gain.
  evaluate(f, f->x);
  return gain <= LAST_RISE * tolerance ? AT_REST : STUCK;
}

static void iterate(Fitter *f) {
  Fit *fit = f->fit;
  g_autofree Anderson *anderson = anderson_new(f->dimension);
  Trend trend = RISING;
  for (int i = 0; i < f->options->most_iterations && trend != STUCK && !fit->converged; i++) {
    if (run_is_cancelled(f->run))
      break;
    f->explore = trend == AT_REST;
    trend = iterate_once(f, anderson);
    g_array_append_val(fit->objective, f->objective);
    fit->converged = trend == AT_REST && (f->explore || !f->rugged);
  }
}

static bool has_responses(const Store *store, const Node *node) {
  bool any = false;
  for (int s = 0; s < node->n_states; s++)
    any |= store_has(store, (Answer){node->index, s});
  return any;
}

// Responses tell only about their own nodes and those nodes' ancestors.
static bool *find_informed(Fitter *f, const Model *model, const bool *observed) {
  bool *informed = g_new0(bool, (size_t)model->n_nodes);
  f->answered = ARENA_NEW(&f->fit->arena, bool, model->n_nodes);
  for (int i = model->n_nodes - 1; i >= 0; i--) {
    const Node *node = model->order[i];
    f->answered[node->index] = observed[node->index] && has_responses(f->store, node);
    informed[node->index] |= f->answered[node->index];
    for (int k = 0; informed[node->index] && k < node->n_parents; k++)
      informed[node->parents[k]->index] = true;
  }
  return informed;
}

static bool choose_parts(Fitter *f, const Model *model) {
  Diagnostics *diagnostics = &f->run->diagnostics;
  Arena *arena = &f->fit->arena;
  g_autofree bool *informed = find_informed(f, model, f->store->observed);
  f->parts = ARENA_NEW(arena, Part, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++) {
    Node *node = &f->fit->model.nodes[i];
    Part *part = &f->parts[f->n_parts];
    bool wanted = node->kind == NODE_SKILL ? f->options->skills : f->options->items;
    if (node->terms) {
      diag_add_at(diagnostics, SEVERITY_ERROR, NULL, 0, CODE_UNSUPPORTED,
                  "'%s' has shared numbers or groups, which cannot be fitted yet", node->name);
      break;
    }
    if (!wanted || !informed[i] || !part_init(part, node, arena))
      continue;
    if (node->link && part->count > MAX_NODE_PARAMETERS)
      diag_add_at(diagnostics, SEVERITY_ERROR, NULL, 0, CODE_LIMIT,
                  "%s '%s' has %zu free parameters, but at most %d can be fitted in one node",
                  node_kind_name(node->kind), node->name, part->count, MAX_NODE_PARAMETERS);
    part->first = f->dimension;
    f->dimension += part->count;
    f->cells += node_cells(node);
    f->rugged |= part_is_rugged(part);
    f->n_parts++;
  }
  return diagnostics->errors == 0;
}

// Evaluates the model as it is written. Returns false if someone's responses are impossible.
static bool start(Fitter *f) {
  double **vectors[] = {&f->x, &f->stepped, &f->guess, &f->weights};
  for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
    *vectors[i] = ARENA_NEW(&f->fit->arena, double, f->dimension);
  f->terms = ARENA_NEW(&f->fit->arena, double, f->n_parts);
  for (const Part *part = f->parts; part < f->parts + f->n_parts; part++)
    part_start(part, f->x + part->first);
  f->objective = evaluate(f, f->x);
  f->fit->loglik_before = f->fit->loglik;
  bool moved = false;
  for (const Part *part = f->parts; part < f->parts + f->n_parts; part++)
    moved |= part_leave_zeros(part, f->x + part->first);
  if (moved)
    f->objective = evaluate(f, f->x);
  return isfinite(f->fit->loglik);
}

static void finish(const Fitter *f) {
  Fit *fit = f->fit;
  for (const Part *part = f->parts; part < f->parts + f->n_parts; part++) {
    findings_add_part(fit, part, f->x + part->first, f->weights + part->first);
    if (f->answered[part->node->index])
      findings_add_unreached(fit, part->node, f->store);
  }
  fit->cases = f->store->cases;
  fit->aic = 2 * (double)fit->n_free - 2 * fit->loglik;
  fit->bic = log(fit->cases) * (double)fit->n_free - 2 * fit->loglik;
}

// The copies' parents are the originals, whose states and values a fit does not change.
static Fit *fit_new(const Model *model) {
  Fit *fit = g_new(Fit, 1);
  *fit = (Fit){*model, .objective = g_array_new(FALSE, FALSE, sizeof(double)),
               .estimates = g_array_new(FALSE, FALSE, sizeof(Estimate)),
               .unreached = g_array_new(FALSE, FALSE, sizeof(Answer)),
               .thin_rows = g_array_new(FALSE, FALSE, sizeof(ThinRow))};
  fit->model.nodes = arena_copy(&fit->arena, model->nodes, (size_t)model->n_nodes * sizeof(Node));
  fit->model.order = ARENA_NEW(&fit->arena, Node *, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++)
    fit->model.order[i] = &fit->model.nodes[model->order[i]->index];
  return fit;
}

Fit *fit_run(Run *run, const Store *store, const FitOptions *options) {
  const Model *model = store->model;
  g_autoptr(Expectation) expectation = expectation_new(run, store);
  if (!expectation)
    return NULL;

  g_autoptr(Fit) fit = fit_new(model);
  Fitter f = {run, fit, options, store, expectation, .trust = 1};
  if (!choose_parts(&f, model))
    return NULL;
  bool possible = start(&f);
  if (possible) {
    iterate(&f);
    finish(&f);
  } else {
    expectation_name_impossible(f.expectation, &run->diagnostics);
  }
  return possible && !run_is_cancelled(run) ? g_steal_pointer(&fit) : NULL;
}

void fit_free(Fit *fit) {
  g_array_unref(fit->objective);
  g_array_unref(fit->estimates);
  g_array_unref(fit->unreached);
  g_array_unref(fit->thin_rows);
  arena_free(&fit->arena);
  g_free(fit);
}
