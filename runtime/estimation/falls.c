// Nodes on which people with more of a skill do worse.
#include "runtime/estimation/estimator.h"

#include "runtime/estimation/halves.h"
#include "runtime/tables/table.h"

// A correlation times the root of the cases. Posteriors vary less than the skills do, so by chance
// it is rarer still than for a normal variable.
static const double BEYOND_CHANCE = 2.5;

static const double SMALL_FALL = 0.01; // in a probability

// Its value, unless the states' names say that the last is the best.
static double parent_height(const Node *node, size_t row, int k) {
  const Node *parent = node->parents[k];
  int state = node_parent_state(node, row, k);
  return parent->lowest_first ? -effective_theta(state, parent->n_states) : parent->values[state];
}

// Of a parent's height and the node's score, over the rows in which that height lies from `least`
// to below `most`, each with its cases and the shares of `frame`.
static Moments moments_of(const FittedNode *fitted, const double *frame, int k, double least,
                          double most) {
  const Node *node = fitted->node;
  Moments m = {0};
  for (size_t row = 0; row < node->n_rows; row++) {
    double x = parent_height(node, row, k);
    double total = row_total(node, frame, row), cases = row_total(node, fitted->expected, row);
    for (int s = 0; x >= least && x < most && total > 0 && s < node->n_states; s++)
      moments_add(&m, cases * frame[(size_t)s * node->n_rows + row] / total, x,
                  state_score(node, s));
  }
  return m;
}

static double association(const FittedNode *fitted, const double *frame, int k) {
  Moments m = moments_of(fitted, frame, k, -INFINITY, INFINITY);
  return moments_correlation(m) * sqrt(m.n);
}

static bool is_meant_to_fall(const Estimator *e, const FittedNode *fitted, int parent) {
  g_autofree double *frame = table_new(NULL, &e->source.nodes[fitted->node->index]);
  return association(fitted, frame, parent) < -1e-6;
}

// The parent with the strongest association decides.
static bool find_reversal(const Estimator *e, const FittedNode *fitted, Fall *fall) {
  const Node *node = fitted->node;
  double strongest = 0;
  for (int k = 0; k < node->n_parents; k++) {
    double own =
        node->parents[k]->kind == NODE_GROUP ? 0 : association(fitted, fitted->expected, k);
    fall->parent = fabs(own) > fabs(strongest) ? k : fall->parent;
    strongest = fabs(own) > fabs(strongest) ? own : strongest;
  }
  if (strongest > -BEYOND_CHANCE || is_meant_to_fall(e, fitted, fall->parent))
    return false;
  Moments all = moments_of(fitted, fitted->expected, fall->parent, -INFINITY, INFINITY);
  Moments upper = moments_of(fitted, fitted->expected, fall->parent, all.x / all.n, INFINITY);
  fall->higher = upper.y / upper.n;
  fall->lower = (all.y - upper.y) / (all.n - upper.n);
  return fall->is_reversed = true;
}

static void compare_rows(const FittedNode *fitted, Fall rows, Fall *largest) {
  const Node *node = fitted->node;
  if (MIN(row_total(node, fitted->expected, rows.higher_row),
          row_total(node, fitted->expected, rows.lower_row)) < FEW_CASES)
    return;
  for (; rows.state < node->n_states - 1; rows.state++) {
    rows.higher += fitted->frame[(size_t)rows.state * node->n_rows + rows.higher_row];
    rows.lower += fitted->frame[(size_t)rows.state * node->n_rows + rows.lower_row];
    if (rows.lower - rows.higher > largest->lower - largest->higher)
      *largest = rows;
  }
}

// The checker passes by a table with `?` rows, so its largest fall is told here.
static bool find_largest_fall(const FittedNode *fitted, Fall *fall) {
  const Node *node = fitted->node;
  const WrittenTable *source = table_as_written(&node->table);
  size_t stride = 1;
  for (int k = 0; source->unlearnt && k < node->n_parents; k++) {
    size_t turn = node->parents[k]->lowest_first ? stride : 0;
    for (size_t row = 0; node->parents[k]->kind != NODE_GROUP && row < node->n_rows; row++)
      if (node_parent_state(node, row, k) > 0)
        compare_rows(fitted,
                     (Fall){node, k, .higher_row = row - stride + turn, .lower_row = row - turn},
                     fall);
    stride *= (size_t)node->parents[k]->n_states;
  }
  return fall->lower - fall->higher > SMALL_FALL;
}

// An item is compared with the others of the first top-level skill among its parents.
static Loading first_loading(const Estimator *e, const FittedNode *fitted) {
  const Node *node = fitted->node;
  for (int k = 0; node->kind == NODE_ITEM && !node->unranked && k < node->n_parents; k++)
    if (node_is_top_level_skill(node->parents[k]))
      return (Loading){node->parents[k], .direction = is_meant_to_fall(e, fitted, k) ? -1 : 1};
  return (Loading){0};
}

void list_falls(Estimator *e) {
  g_autofree Loading *loadings = g_new0(Loading, e->model->n_nodes);
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++) {
    const Node *node = fitted->node;
    Fall fall = {.node = node};
    if (!node->unranked && (find_reversal(e, fitted, &fall) || find_largest_fall(fitted, &fall)))
      g_array_append_val(e->fit->falls, fall);
    loadings[node->index] = first_loading(e, fitted);
    loadings[node->index].is_reversed = fall.is_reversed;
  }
  halves_find(e->store, loadings);
  for (int i = 0; i < e->model->n_nodes; i++) {
    Fall fall = {&e->model->nodes[i], .is_reversed = true, .opposite = loadings[i].opposite};
    if (fall.opposite && !loadings[i].is_reversed)
      g_array_append_val(e->fit->falls, fall);
  }
}
