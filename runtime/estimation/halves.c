// The component is found by power iteration: each item's next weight is its correlation with the
// weighted sum of the rest.
#include "runtime/estimation/halves.h"

enum { SAMPLED_CASES = 2000, MOST_PASSES = 8 };

// The least correlation; and that times the root of the cases, which is large since the weights
// were chosen to suit the same people.
static const double LEAST_LOADING = 0.15, BEYOND_CHANCE = 5;

static double residual(const Store *store, const Loading *item, Answer answer) {
  return item->direction *
         (state_score(&store->model->nodes[answer.node], answer.state) - item->mean);
}

// `totals` is scratch that holds 0s, by skill.
static void add_case(const Store *store, const Person *person, Loading *loadings, double *totals) {
  const Answer *end = person->answers + person->count;
  for (const Answer *answer = person->answers; answer < end; answer++) {
    const Loading *item = &loadings[answer->node];
    if (item->skill)
      totals[item->skill->index] += item->weight * residual(store, item, *answer);
  }
  for (const Answer *answer = person->answers; answer < end; answer++) {
    Loading *item = &loadings[answer->node];
    double own = residual(store, item, *answer);
    if (item->skill)
      moments_add(&item->with_rest, person->weight, totals[item->skill->index] - item->weight * own,
                  own);
  }
  for (const Answer *answer = person->answers; answer < end; answer++)
    if (loadings[answer->node].skill)
      totals[loadings[answer->node].skill->index] = 0;
}

// Returns whether any of the new weights is negative.
static bool weigh_anew(const Store *store, Loading *loadings, double *totals) {
  g_autofree StoreBlock *room = store_block_new(store);
  for (int i = 0; i < store->model->n_nodes; i++)
    loadings[i].with_rest = (Moments){0};
  for (size_t i = 0; i < store->n_cases; i += store->n_cases / SAMPLED_CASES + 1)
    add_case(store, store_case(store, i, room), loadings, totals);
  bool any_negative = false;
  for (Loading *item = loadings; item < loadings + store->model->n_nodes; item++) {
    double weight = moments_correlation(item->with_rest);
    item->is_clear = weight * item->weight > 0 && fabs(weight) > LEAST_LOADING &&
                     fabs(weight) * sqrt(item->with_rest.n) > BEYOND_CHANCE;
    item->weight = isnan(weight) ? 0 : weight;
    any_negative |= weight < 0;
  }
  return any_negative;
}

static void start_item(const Store *store, const Node *node, Loading *item) {
  Moments m = {0};
  for (int s = 0; s < node->n_states; s++)
    moments_add(&m, store_total(store, (Answer){node->index, s}), 0, state_score(node, s));
  item->mean = m.y / m.n;
  item->weight = 1;
}

typedef struct {
  int count, reversed;
  const Node *first;
} Half;

typedef struct {
  int count;
  Half halves[2]; // of the clear items, by whether their weight is negative
} Split;

// An adaptive test can feign a few such items, so most must be clear, and a fifth on each side. The
// smaller half is taken to be the reversed one, unless some are known to be.
static const Node *find_opposite(const Split *split, bool side) {
  Half own = split->halves[side], other = split->halves[!side];
  if (2 * (own.count + other.count) <= split->count ||
      5 * MIN(own.count, other.count) < split->count)
    return NULL;
  if (own.reversed != other.reversed)
    return own.reversed > other.reversed ? other.first : NULL;
  return own.count < other.count || (own.count == other.count && side) ? other.first : NULL;
}

static void name_opposites(const Model *model, Loading *loadings) {
  g_autofree Split *splits = g_new0(Split, model->n_nodes); // by skill
  for (int i = model->n_nodes - 1; i >= 0; i--) {
    const Loading *item = &loadings[i];
    if (item->weight == 0)
      continue;
    splits[item->skill->index].count++;
    Half *half = &splits[item->skill->index].halves[item->weight < 0];
    if (item->is_clear)
      *half = (Half){half->count + 1, half->reversed + item->is_reversed, &model->nodes[i]};
  }
  for (Loading *item = loadings; item < loadings + model->n_nodes; item++)
    if (item->is_clear)
      item->opposite = find_opposite(&splits[item->skill->index], item->weight < 0);
}

void halves_find(const Store *store, Loading *loadings) {
  const Model *model = store->model;
  g_autofree double *totals = g_new0(double, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++)
    start_item(store, &model->nodes[i], &loadings[i]);
  for (int pass = 0; pass < MOST_PASSES; pass++)
    if (!weigh_anew(store, loadings, totals))
      return;
  name_opposites(model, loadings);
}
