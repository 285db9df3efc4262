#include "runtime/assessment/predictor.h"

#include "runtime/inference/marginals.h"
#include "runtime/tables/table.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

// A likelihood of 0 could not be divided out again. This one can, and changes no result that shows.
static const double LEAST_CHANCE = 1e-15;

static const double LEAST_SD = 1e-3; // of its span, for a grid that has all people in one state

enum {
  MOST_POINTS = 27, // an item whose parents have more combinations gets bands of theta,
  BANDS = 9,        // which are half a unit wide, but for the open ones at the ends
};

static bool is_ranked(const Node *parent) {
  return parent->kind != NODE_GROUP && !parent->unranked;
}

// The higher the better, whatever the item's own numbers say: they may be what is wrong.
static double row_theta(const Node *node, const int *states, double *const *thetas) {
  double sum = 0, count = 0;
  for (int k = 0; k < node->n_parents; k++)
    if (is_ranked(node->parents[k])) {
      sum += thetas[node->parents[k]->index][states[k]];
      count++;
    }
  return count ? sum / sqrt(count) : 0;
}

// 0 where the curve has bands.
static int count_combinations(const Node *node) {
  int count = 1;
  for (int k = 0; k < node->n_parents; k++) {
    const Node *parent = node->parents[k];
    if (parent->kind != NODE_GROUP && (parent->span || (count *= parent->n_states) > MOST_POINTS))
      return 0;
  }
  return count;
}

static int find_combination(Arena *arena, ItemFit *fit, int *states, double theta) {
  const Node *node = fit->node;
  int point = 0;
  for (int k = 0; k < node->n_parents; k++)
    if (node->parents[k]->kind == NODE_GROUP)
      states[k] = -1;
    else
      point = point * node->parents[k]->n_states + node->parents[k]->n_states - 1 - states[k];
  if (!fit->curve[point].states)
    fit->curve[point] = (CurvePoint){
        arena_copy(arena, states, sizeof *states * (size_t)node->n_parents), .theta = theta};
  return point;
}

static int find_band(ItemFit *fit, double theta) {
  int middle = BANDS / 2, band = (int)CLAMP(round(2 * theta), -middle, middle);
  fit->curve[middle + band].theta = band / 2.0;
  return middle + band;
}

static void fill_features(Assessment *a, ItemFit *fit, const ItemRows *item, const double *frame,
                          double *const *thetas) {
  const Node *node = item->node;
  size_t n_states = (size_t)node->n_states;
  bool has_bands = count_combinations(node) == 0;
  for (size_t row = 0; row < node->n_rows; row++) {
    int states[MAX_PARENTS];
    node_row_states(node, row, states);
    size_t own = item->inverses ? cell_map_offset(item->place->frame, row) : row;
    double *features = item->features + own * item->width;
    for (size_t s = 0; s < n_states; s++)
      features[s] = frame[s * node->n_rows + row];
    double theta = features[n_states] = row_theta(node, states, thetas);
    int point = has_bands ? find_band(fit, theta) : find_combination(&a->arena, fit, states, theta);
    features[n_states + 1 + (size_t)point] = 1;
  }
}

static void measure_item(ItemRows *item, ItemFit *fit, const Network *network) {
  const Node *node = item->node = fit->node;
  const Placement *place = item->place = &network->placements[node->index];
  fit->n_points = count_combinations(node) ?: BANDS;
  item->n_rows = place->is_variable ? node->n_rows : place->axes[place->n_axes - 1].stride;
  item->width = ((size_t)node->n_states + 1 + (size_t)fit->n_points + FEATURE_STEP - 1) /
                FEATURE_STEP * FEATURE_STEP;
}

static void invert_chances(const ItemRows *item, const Network *network) {
  const double *chances = network->numbers + item->place->first;
  for (size_t i = 0; i < item->n_rows * (size_t)item->node->n_states; i++)
    item->inverses[i] = chances[i] > 0 ? 1 / chances[i] : 0; // the padding is 0
}

static void load_item(Run *run, Predictor *p, Assessment *a, Network *network, int index,
                      double *const *thetas, Arena *arena) {
  ItemRows *item = &p->items[index];
  ItemFit *fit = &a->items[index];
  const Node *node = item->node;
  fit->curve = ARENA_NEW(&a->arena, CurvePoint, fit->n_points);
  item->features = lanes_new(arena, item->n_rows * item->width);
  if (!item->place->is_variable)
    item->inverses = lanes_new(arena, item->n_rows * (size_t)node->n_states);
  item->scores = ARENA_NEW(arena, double, node->n_states);
  for (int s = 0; s < node->n_states; s++)
    item->scores[s] = state_score(node, s);
  g_autofree double *frame = table_new(run, node);
  for (size_t i = 0; i < node_cells(node); i++)
    frame[i] = MAX(frame[i], LEAST_CHANCE);
  fill_features(a, fit, item, frame, thetas);
  for (size_t i = 0; fit->set_aside && i < node_cells(node); i++)
    frame[i] = 1;
  network_load(network, node->index, frame);
  if (item->inverses)
    invert_chances(item, network);
}

// A grid may have any origin and unit. Returns false after an error.
static bool standardise_grid(Run *run, const Model *model, const Node *grid, double *thetas) {
  g_autofree double *marginal = marginals_new(run, model, grid->index, 1);
  if (!marginal)
    return false;
  double mean = gsl_stats_wmean(marginal, 1, grid->values, 1, (size_t)grid->n_states);
  double sd =
      gsl_stats_wsd_with_fixed_mean(marginal, 1, grid->values, 1, (size_t)grid->n_states, mean);
  for (int s = 0; s < grid->n_states; s++)
    thetas[s] = (grid->values[s] - mean) / MAX(sd, LEAST_SD * grid->span);
  return true;
}

// By node index, for the parents of items: each state's theta on the standard normal scale. NULL
// after an error.
static double **standard_thetas(Run *run, const Assessment *a, Arena *arena) {
  double **thetas = ARENA_NEW(arena, double *, a->model->n_nodes);
  for (const ItemFit *fit = a->items; fit < a->items + a->n_items; fit++)
    for (int k = 0; k < fit->node->n_parents; k++) {
      const Node *parent = fit->node->parents[k];
      if (thetas[parent->index])
        continue;
      double *own = thetas[parent->index] = ARENA_NEW(arena, double, parent->n_states);
      for (int s = 0; s < parent->n_states; s++)
        own[s] = effective_theta(s, parent->n_states);
      if (parent->span && !standardise_grid(run, a->model, parent, own))
        return NULL;
    }
  return thetas;
}

Predictor *predictor_new(Run *run, Assessment *a, const Sample *sample, Network *network,
                         Arena *arena) {
  Predictor *p = ARENA_NEW(arena, Predictor, 1);
  *p = (Predictor){sample, network, .items = ARENA_NEW(arena, ItemRows, a->n_items)};
  size_t numbers = 0;
  for (int i = 0; i < a->n_items; i++)
    if (sample->observed[a->items[i].node->index]) {
      measure_item(&p->items[i], &a->items[i], network);
      numbers += p->items[i].n_rows * p->items[i].width;
      p->most_rows = MAX(p->most_rows, p->items[i].n_rows);
    }
  if (!run_affords(run, (numbers + 4 * network->n_numbers) * sizeof(double), "judging the items"))
    return NULL;
  double **thetas = standard_thetas(run, a, arena);
  if (!thetas)
    return NULL;
  for (int i = 0; i < a->n_items; i++)
    if (p->items[i].node)
      load_item(run, p, a, network, i, thetas, arena);
  return p;
}
