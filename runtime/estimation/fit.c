#include "runtime/estimation/estimator.h"

// A group's shares are not estimated but counted. They matter only where its column is blank.
static void count_shares(Estimator *e, Node *group) {
  double shares[MAX_STATES];
  expectation_read_counts(e->expectation, group->index, shares);
  double total = row_total(group, shares, 0);
  if (total == 0 || e->store->model->nodes[group->index].parameters->held)
    return;
  table_own_rows(group, e->arena);
  for (int s = 0; s < group->n_states; s++)
    table_calibrate(group, 0, s, shares[s] /= total, NAN);
  e->table[group->first_parameter].calibrated = true;
  expectation_load(e->expectation, group->index, shares);
}

// Evaluates the model as it is in force.
static void evaluate_before(Estimator *e) {
  e->fit->loglik_before = expectation_run(e->run, e->expectation);
  for (Node *node = e->model->nodes; node < e->model->nodes + e->model->n_nodes; node++)
    if (node->kind == NODE_GROUP && e->options->skills && e->options->items)
      count_shares(e, node);
}

static void hold_what_cannot_be_told(Estimator *e) {
  for (FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++)
    if (!fitted->node->link)
      written_hold_rows(e, fitted);
  hold_redundant(e);
}

// A parameter that is held for a reason counts as calibrated: the others were fitted to go with it.
static void record_calibration(Estimator *e) {
  Fit *fit = e->fit;
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++)
    if (!fitted->node->link)
      table_own_rows(fitted->node, e->arena);
  for (guint i = 0; i < fit->estimates->len; i++) {
    const Estimate *estimate = &g_array_index(fit->estimates, Estimate, i);
    Parameter *parameter = &e->table[estimate->parameter - e->table];
    parameter->calibrated = true;
    if (parameter->kind == PARAMETER_TABLE)
      table_calibrate(&e->model->nodes[parameter->node], estimate->row, estimate->state,
                      estimate->after, estimate->se);
    else
      parameter->se = estimate->se;
  }
  for (guint i = 0; i < fit->held->len; i++) {
    const Held *held = &g_array_index(fit->held, Held, i);
    Node *node = &e->model->nodes[held->node->index];
    if (held->parameter && held->reason != HELD_UNINFORMED)
      e->table[held->parameter - e->table].calibrated = true;
    for (int s = 0; held->reason == HELD_IMPOSSIBLE && s < node->n_states; s++)
      table_calibrate(node, held->row, s, node_written_row(node, held->row)[s], NAN);
  }
}

static bool estimate(Estimator *e) {
  if (!find_unknowns(e) || !make_priors(e))
    return false;
  evaluate_before(e);
  start_unknowns(e);
  if (!estimator_find_possible(e))
    return false;
  hold_what_cannot_be_told(e);
  make_clusters(e);
  if (e->options->standard_errors && !standard_errors_are_affordable(e))
    return false;
  g_autofree double *x = g_new(double, e->dimension + 1);
  find_maximum(e, x);
  if (run_is_cancelled(e->run))
    return false;
  list_findings(e, x);
  list_falls(e);
  if (e->options->standard_errors && !find_standard_errors(e))
    return false;
  restore_spellings(e);
  record_calibration(e);
  return true;
}

Fit *fit_run(Arena *owner, Run *run, const Store *store, const FitOptions *options) {
  g_auto(Arena) arena = {0};
  Expectation *expectation = expectation_new(&arena, run, store);
  if (!expectation)
    return NULL;
  Fit *fit = ARENA_CHILD(owner, Fit);
  fit->cases = store->cases;
  fit->objective = ARENA_ARRAY(&fit->arena, double);
  fit->estimates = ARENA_ARRAY(&fit->arena, Estimate);
  fit->held = ARENA_ARRAY(&fit->arena, Held);
  fit->unreached = ARENA_ARRAY(&fit->arena, Answer);
  fit->thin_rows = ARENA_ARRAY(&fit->arena, ThinRow);
  fit->falls = ARENA_ARRAY(&fit->arena, Fall);
  fit->model = model_copy(store->model, &fit->arena);
  Estimator e = {run,         store,       options,     fit,
                 &fit->arena, expectation, &fit->model, .table = fit->model.parameters};
  e.source = model_as_written(store->model, &fit->arena);
  if (!estimate(&e))
    return NULL;
  fit->aic = 2 * (double)fit->n_free - 2 * fit->loglik;
  fit->bic = log(fit->cases) * (double)fit->n_free - 2 * fit->loglik;
  return fit;
}
