#include "runtime/estimation/estimator.h"

#include "runtime/model/coarse_grid.h"

// An estimate has run off if it moved at least so far, and the objective bends by less than that
// over such a distance; or, however it bends, if it crossed this share of the way to its edge.
static const double FAR_MOVE = 0.5, FLAT_BEND = 0.01, MOST_OF_THE_WAY = 0.4;

static const double AT_LIMIT = 1e-5; // of a parameter's reach

// A probability with fewer expected cases than this is on its way to 0.
static const double NO_CASES = 0.01;

typedef struct {
  Estimator *e;
  const double *x;
  double *weights;
  bool *is_at_edge; // by parameter
} Review;

static bool has_moved_far(const Estimator *e, size_t index) {
  const Unknown *unknown = &e->unknowns[index];
  return fabs(e->table[index].value - unknown->start) > FAR_MOVE * unknown->range.reach;
}

static void review_cluster(void *context, size_t index) {
  const Review *review = context;
  Cluster *cluster = &review->e->clusters[index];
  bool any_far = false;
  for (size_t i = cluster->first; i < cluster->first + cluster->count; i++) {
    int parameter = cluster_parameter(cluster, i);
    review->is_at_edge[parameter] = cluster_is_at_edge(cluster, review->x, i) ||
                                    cluster_is_near_limit(cluster, review->x, i, AT_LIMIT);
    any_far |= has_moved_far(review->e, (size_t)parameter);
  }
  if (any_far)
    cluster_weigh(cluster, review->x, review->weights);
}

static bool has_run_off(const Review *review, size_t index) {
  const Parameter *parameter = &review->e->table[index];
  const Unknown *unknown = &review->e->unknowns[index];
  if (parameter->kind == PARAMETER_GUESS || parameter->kind == PARAMETER_SLIP)
    return false; // 0 is as good a chance as any
  double moved = fabs(parameter->value - unknown->start);
  if (moved > 0 && review->is_at_edge[index])
    return true;
  bool is_bounded = parameter->spelling == SPELLING_LOGARITHM || parameter->spelling == SPELLING_R2;
  double outward = fabs(parameter->value) - fabs(unknown->start);
  return (!is_bounded && outward > MOST_OF_THE_WAY * unknown->range.upper) ||
         (has_moved_far(review->e, index) &&
          review->weights[unknown->coordinate] * moved * moved < FLAT_BEND);
}

// An `r2` follows its slopes even where the scale is held.
static void add_parameter(const Review *review, size_t index) {
  Estimator *e = review->e;
  const Parameter *parameter = &e->table[index];
  const Node *node = &e->model->nodes[parameter->node];
  Estimate estimate = {node, parameter, .before = e->store->model->parameters[index].value,
                       .after = parameter->value, .se = NAN};
  if (e->unknowns[index].was_r2)
    estimate.after = r2_from_scale(node->steps, node->scale);
  if (!parameter->held) {
    estimate.ran_off = has_run_off(review, index);
    estimate.is_at_edge = review->is_at_edge[index];
  }
  if (!parameter->held || fabs(estimate.after - estimate.before) > 1e-12)
    g_array_append_val(e->fit->estimates, estimate);
}

static void add_row(Fit *fit, const FittedNode *fitted, size_t row) {
  const Node *node = fitted->node;
  for (int s = 0; s < node->n_states; s++) {
    size_t cell = (size_t)s * node->n_rows + row;
    Estimate estimate = {node,
                         node->parameters,
                         row,
                         s,
                         fitted->before[cell],
                         fitted->frame[cell],
                         NAN,
                         .is_at_edge = fitted->counts[cell] < NO_CASES};
    g_array_append_val(fit->estimates, estimate);
  }
  ThinRow thin = {node, row, row_total(node, fitted->expected, row)};
  if (thin.cases < FEW_CASES - 1e-9) // a sum of whole cases may fall short by rounding
    g_array_append_val(fit->thin_rows, thin);
}

static void add_unreached(Estimator *e, const Node *node) {
  for (Answer answer = {node->index, 0}; answer.state < node->n_states; answer.state++)
    if (node->span == 0 && !store_has(e->store, answer))
      g_array_append_val(e->fit->unreached, answer);
}

// A grid that was too coarse before is the checker's to tell, since the source may allow that.
static void check_grid(Estimator *e, const FittedNode *fitted) {
  const Node *node = fitted->node;
  double marginal[MAX_STATES] = {0};
  for (size_t i = 0; i < node_cells(node); i++)
    marginal[i / node->n_rows] += fitted->expected[i] / e->fit->cases;
  Coarseness found = grid_coarseness(e->arena, node, marginal);
  Diagnostics *diagnostics = &e->run->diagnostics;
  if (found.fault && !grid_coarseness(e->arena, &e->store->model->nodes[node->index], NULL).fault)
    diag_hint(diagnostics,
              diag_add_at(diagnostics, SEVERITY_WARNING, NULL, 0, CODE_COARSE_GRID,
                          "as fitted, skill '%s' %s", node->name, found.fault),
              "%s, and fit again", found.advice);
}

typedef struct {
  Fit *fit;
  const Node *node;
  guint first; // of the node's among what is held
} ConstantSearch;

static void add_constant(void *context, const Term *leaf, int number) {
  const ConstantSearch *search = context;
  if (leaf->parameter != NO_PARAMETER)
    return;
  GArray *list = search->fit->held;
  Held held = {HELD_CONSTANT, search->node, .kind = node_number_kind(search->node, number),
               .value = leaf->value};
  for (guint i = search->first; i < list->len; i++)
    if (g_array_index(list, Held, i).kind == held.kind &&
        g_array_index(list, Held, i).value == held.value)
      return;
  if (!(search->node->fixed >> held.kind & 1))
    g_array_append_val(list, held);
}

void list_findings(Estimator *e, const double *x) {
  g_autofree double *weights = g_new(double, e->dimension + 1);
  g_autofree bool *is_at_edge = g_new0(bool, e->model->n_parameters);
  Review review = {e, x, weights, is_at_edge};
  estimator_each_cluster(e, e->run, review_cluster, &review);
  for (size_t i = 0; i < e->model->n_parameters; i++) {
    const FittedNode *fitted = e->fitted[e->table[i].node];
    if (e->table[i].kind != PARAMETER_TABLE && (!e->table[i].held || e->unknowns[i].was_r2))
      add_parameter(&review, i);
    for (size_t row = 0;
         e->table[i].kind == PARAMETER_TABLE && fitted && row < fitted->node->n_rows; row++)
      if (!fitted->is_held[row])
        add_row(e->fit, fitted, row);
  }
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++) {
    if (e->answered[fitted->node->index])
      add_unreached(e, fitted->node);
    if (fitted->node->span > 0)
      check_grid(e, fitted);
    node_visit_leaves(fitted->node, EVERY_VARIANT, add_constant,
                      &(ConstantSearch){e->fit, fitted->node, e->fit->held->len});
  }
}
