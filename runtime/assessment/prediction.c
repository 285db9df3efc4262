#include "runtime/assessment/prediction.h"

#include "base/vmath.h"
#include "runtime/tables/table.h"

#include <math.h>

// A likelihood of 0 could not be divided out again. This one can, and changes no result that shows.
static const double LEAST_CHANCE = 1e-15;

enum {
  MOST_POINTS = 27, // an item whose parents have more combinations gets bands of theta,
  BANDS = 9,        // which are half a unit wide, but for the open ones at the ends
  STEP = 2 * LANES, // features that are summed together
};

// A row is a combination of the parents' states. Its features are the chance of each state, its
// theta, and a 1 for its point of the curve. A prediction is the mean of those over the rows.
typedef struct {
  const Node *node;
  const Placement *place;
  size_t n_rows; // of a leaf: as the network lays them out, with its padding; else of the frame
  size_t width;
  double *features; // by row
  double *inverses; // of a leaf's chances, laid out as those are
  double *scores;   // by state
} ItemRows;

struct Predictor {
  const Assessment *assessment;
  const Sample *sample;
  const Network *network;
  ItemRows *items;
  size_t most_rows;
  Arena arena;
};

struct PredictionRoom {
  const Predictor *predictor;
  double *counts;  // those of leaves are 0 between people
  double *weights; // by row

  // For items that are no leaves; made when they are first needed.
  Beliefs *beliefs;
  double *other_counts;
  bool *left_out; // by node index
  Answer *answers;
  Likelihood *likelihoods;
  double ones[MAX_STATES];
};

// Rows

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

// Where a row of the frame lies among a leaf's.
static size_t leaf_row(const ItemRows *item, size_t row) {
  CellMap map = item->place->frame;
  return map.offsets[map.n_inner + row / map.n_inner] + map.offsets[row % map.n_inner];
}

static void fill_features(Assessment *a, ItemFit *fit, const ItemRows *item, const double *frame,
                          double *const *thetas) {
  const Node *node = item->node;
  size_t n_states = (size_t)node->n_states;
  bool has_bands = count_combinations(node) == 0;
  for (size_t row = 0; row < node->n_rows; row++) {
    int states[MAX_PARENTS];
    node_row_states(node, row, states);
    size_t own = item->inverses ? leaf_row(item, row) : row;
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
  item->width = ((size_t)node->n_states + 1 + (size_t)fit->n_points + STEP - 1) / STEP * STEP;
}

static void invert_chances(const ItemRows *item, const Network *network) {
  const double *chances = network->numbers + item->place->first;
  for (size_t i = 0; i < item->n_rows * (size_t)item->node->n_states; i++)
    item->inverses[i] = chances[i] > 0 ? 1 / chances[i] : 0; // the padding is 0
}

static void load_item(Run *run, Predictor *p, Assessment *a, Network *network, int index,
                      double *const *thetas) {
  ItemRows *item = &p->items[index];
  ItemFit *fit = &a->items[index];
  const Node *node = item->node;
  fit->curve = ARENA_NEW(&a->arena, CurvePoint, fit->n_points);
  item->features = lanes_new(item->n_rows * item->width);
  if (!item->place->is_variable)
    item->inverses = lanes_new(item->n_rows * (size_t)node->n_states);
  item->scores = ARENA_NEW(&p->arena, double, node->n_states);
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

// By node index, for the parents of items: each state's theta on the standard normal scale.
static double **standard_thetas(const Assessment *a, Arena *arena) {
  double **thetas = ARENA_NEW(arena, double *, a->model->n_nodes);
  for (const ItemFit *fit = a->items; fit < a->items + a->n_items; fit++)
    for (int k = 0; k < fit->node->n_parents; k++) {
      const Node *parent = fit->node->parents[k];
      if (thetas[parent->index])
        continue;
      double *own = thetas[parent->index] = ARENA_NEW(arena, double, parent->n_states);
      for (int s = 0; s < parent->n_states; s++)
        own[s] = parent->span ? parent->values[s] : effective_theta(s, parent->n_states);
    }
  return thetas;
}

Predictor *predictor_new(Run *run, Assessment *a, const Sample *sample, Network *network) {
  g_autoptr(Predictor) p = g_new(Predictor, 1);
  *p = (Predictor){a, sample, network, .items = g_new0(ItemRows, (size_t)a->n_items + 1)};
  size_t numbers = 0;
  for (int i = 0; i < a->n_items; i++)
    if (sample->observed[a->items[i].node->index]) {
      measure_item(&p->items[i], &a->items[i], network);
      numbers += p->items[i].n_rows * p->items[i].width;
      p->most_rows = MAX(p->most_rows, p->items[i].n_rows);
    }
  if (!run_affords(run, (numbers + 4 * network->n_numbers) * sizeof(double), "judging the items"))
    return NULL;
  double **thetas = standard_thetas(a, &p->arena);
  for (int i = 0; i < a->n_items; i++)
    if (p->items[i].node)
      load_item(run, p, a, network, i, thetas);
  return g_steal_pointer(&p);
}

void predictor_free(Predictor *p) {
  for (int i = 0; i < p->assessment->n_items; i++) {
    g_aligned_free(p->items[i].features);
    g_aligned_free(p->items[i].inverses);
  }
  g_free(p->items);
  arena_free(&p->arena);
  g_free(p);
}

PredictionRoom *prediction_room_new(const Predictor *p) {
  PredictionRoom *room = g_new0(PredictionRoom, 1);
  room->predictor = p;
  room->counts = lanes_new(p->network->n_numbers);
  room->weights = lanes_new(p->most_rows);
  return room;
}

void prediction_room_free(PredictionRoom *room) {
  g_aligned_free(room->counts);
  g_aligned_free(room->weights);
  g_clear_pointer(&room->beliefs, beliefs_free);
  g_aligned_free(room->other_counts);
  g_free(room->left_out);
  g_free(room->answers);
  g_free(room->likelihoods);
  g_free(room);
}

// The posterior of the rows, without the item. Each of these leaves a multiple of it in `weights`.

typedef struct {
  size_t first, end;
} RowRange;

// The piece of a leaf's table that the person's groups pick; or all pieces if one is not known.
static inline RowRange picked_rows(const Predictor *p, const ItemRows *item, const int *groups) {
  const Placement *place = item->place;
  size_t first = 0;
  for (int k = place->n_variables; k < place->n_variables + place->n_picks; k++) {
    int state = groups[p->sample->places[place->axes[k].node]];
    if (state == UNKNOWN_GROUP)
      return (RowRange){0, item->n_rows};
    first += (size_t)state * place->axes[k].stride;
  }
  return (RowRange){first, first + place->cells};
}

static inline void divide_answer(const PredictionRoom *room, const ItemRows *item, int state,
                                 RowRange rows) {
  double *restrict counts = room->counts + item->place->first + (size_t)state * item->n_rows;
  const double *restrict inverses = item->inverses + (size_t)state * item->n_rows;
  double *restrict weights = room->weights;
  for (size_t r = rows.first; r < rows.end; r++) {
    weights[r] = counts[r] * inverses[r];
    counts[r] = 0;
  }
}

static void divide_likelihood(const PredictionRoom *room, const ItemRows *item,
                              const double *likelihood, RowRange rows) {
  double *counts = room->counts + item->place->first;
  const double *chances = room->predictor->network->numbers + item->place->first;
  for (size_t r = rows.first; r < rows.end; r++) {
    double posterior = 0, chance = 0;
    for (size_t s = 0; s < (size_t)item->node->n_states; s++) {
      posterior += counts[s * item->n_rows + r];
      counts[s * item->n_rows + r] = 0;
      chance += likelihood[s] * chances[s * item->n_rows + r];
    }
    room->weights[r] = chance > 0 ? posterior / chance : 0;
  }
}

static void prepare_to_infer(PredictionRoom *room) {
  const Network *network = room->predictor->network;
  size_t n_nodes = (size_t)network->model->n_nodes;
  room->beliefs = beliefs_new(network);
  room->other_counts = lanes_new(network->n_numbers);
  room->left_out = g_new(bool, n_nodes);
  room->answers = g_new(Answer, n_nodes);
  room->likelihoods = g_new(Likelihood, n_nodes);
  for (int s = 0; s < MAX_STATES; s++)
    room->ones[s] = 1;
}

// The item stays, with a likelihood that says nothing, so that its table is counted.
static Person without_descendants(PredictionRoom *room, const Node *item, const Person *person) {
  const Model *model = room->predictor->network->model;
  for (int i = 0; i < model->n_nodes; i++) {
    const Node *node = model->order[i];
    room->left_out[node->index] = node == item;
    for (int k = 0; k < node->n_parents; k++)
      room->left_out[node->index] |= room->left_out[node->parents[k]->index];
  }
  Person rest = {room->answers, .weight = 1, room->likelihoods};
  for (size_t k = 0; k < person->count; k++)
    if (!room->left_out[person->answers[k].node])
      room->answers[rest.count++] = person->answers[k];
  for (size_t k = 0; k < person->n_likelihoods; k++)
    if (!room->left_out[person->likelihoods[k].node])
      room->likelihoods[rest.n_likelihoods++] = person->likelihoods[k];
  room->likelihoods[rest.n_likelihoods++] = (Likelihood){item->index, room->ones};
  return rest;
}

// Where other responses depend on the item's, it cannot be divided out. False if it is too dense.
static bool infer_again(PredictionRoom *room, const ItemRows *item, const Person *person) {
  if (!room->beliefs)
    prepare_to_infer(room);
  Person rest = without_descendants(room, item->node, person);
  Inference inference;
  beliefs_start(room->beliefs, &rest, 1);
  if (!beliefs_next(room->beliefs, &inference) || !isfinite(inference.loglik))
    return false;
  double *counts = room->other_counts + item->place->first;
  CELL_MAP_EACH(item->place->frame, offset, counts[offset] = 0)
  beliefs_count(room->beliefs, room->other_counts);
  memset(room->weights, 0, item->n_rows * sizeof(double));
  size_t cell = 0;
  CELL_MAP_EACH(item->place->frame, offset, room->weights[cell++ % item->n_rows] += counts[offset])
  return true;
}

// Predictions

static inline void sum_features(const ItemRows *item, const double *weights, RowRange rows,
                                double *sums) {
  while (rows.first < rows.end && weights[rows.first] == 0)
    rows.first++;
  while (rows.first < rows.end && weights[rows.end - 1] == 0)
    rows.end--;
  for (size_t f = 0; f < item->width; f += STEP) {
    Lanes left = {0}, right = {0};
    for (size_t r = rows.first; r < rows.end; r++) {
      const Lanes *features = (const Lanes *)(item->features + r * item->width + f);
      left += weights[r] * features[0];
      right += weights[r] * features[1];
    }
    memcpy(sums + f, &left, sizeof left);
    memcpy(sums + f + LANES, &right, sizeof right);
  }
}

static inline void average(const ItemRows *item, double *sums, Prediction *out) {
  int n_states = item->node->n_states;
  double total = 0, mean = 0, square = 0;
  for (int s = 0; s < n_states; s++) {
    total += sums[s];
    mean += sums[s] * item->scores[s];
    square += sums[s] * item->scores[s] * item->scores[s];
  }
  double share = 1 / total;
  for (size_t f = 0; f < item->width; f++)
    sums[f] *= share;
  out->chances = sums;
  out->theta = sums[n_states];
  out->points = sums + n_states + 1;
  out->expected = mean * share;
  out->variance = MAX(square * share - out->expected * out->expected, 0);
}

static void share_out(const ItemRows *item, const double *likelihood, Arena *arena,
                      Prediction *out) {
  double *shares = ARENA_NEW(arena, double, item->node->n_states), total = 0;
  for (int s = 0; s < item->node->n_states; s++)
    total += shares[s] = likelihood[s] * out->chances[s];
  for (int s = 0; s < item->node->n_states; s++)
    out->score += (shares[s] /= total) * item->scores[s];
  out->shares = shares;
}

static const double *find_gradient(const ItemRows *item, const double *weights, RowRange rows,
                                   int state, const double *likelihood, Arena *arena) {
  size_t n_states = (size_t)item->node->n_states;
  double *gradient = ARENA_NEW(arena, double, item->width), total = 0;
  for (size_t r = rows.first; r < rows.end; r++) {
    const double *features = item->features + r * item->width;
    double posterior = 0, residual = 0;
    for (size_t s = 0; s < n_states; s++) {
      double joint = weights[r] * features[s] * (likelihood ? likelihood[s] : (int)s == state);
      gradient[s] += joint;
      residual += joint * item->scores[s];
      posterior += joint;
    }
    for (size_t s = 0; s < n_states; s++) {
      gradient[s] -= posterior * features[s];
      residual -= posterior * features[s] * item->scores[s];
    }
    for (size_t f = n_states; f < item->width; f++)
      gradient[f] += residual * features[f];
    total += posterior;
  }
  for (size_t f = 0; f < item->width; f++)
    gradient[f] /= total;
  return gradient;
}

// Returns whether there is a prediction. `likelihood` is that of an answer that is UNCERTAIN.
VECTORIZED static bool predict_one(PredictionRoom *room, const Person *person, const int *groups,
                                   Answer answer, const double *likelihood, Arena *arena,
                                   Prediction *out) {
  const Predictor *p = room->predictor;
  if (p->network->model->nodes[answer.node].kind != NODE_ITEM)
    return false;
  *out = (Prediction){p->sample->places[answer.node], .state = answer.state};
  const ItemRows *item = &p->items[out->item];
  RowRange rows = item->inverses ? picked_rows(p, item, groups) : (RowRange){0, item->n_rows};
  if (item->inverses && likelihood)
    divide_likelihood(room, item, likelihood, rows);
  else if (item->inverses)
    divide_answer(room, item, answer.state, rows);
  else if (!infer_again(room, item, person))
    return false;
  double *sums = arena_take_bytes(arena, item->width * sizeof(double));
  sum_features(item, room->weights, rows, sums);
  average(item, sums, out);
  if (likelihood)
    share_out(item, likelihood, arena, out);
  else
    out->score = item->scores[answer.state];
  if (p->sample->doubted[out->item])
    out->gradient = find_gradient(item, room->weights, rows, answer.state, likelihood, arena);
  return isfinite(out->expected + out->score);
}

size_t predict(PredictionRoom *room, Beliefs *beliefs, const Person *person, const int *groups,
               Arena *arena, Prediction *out) {
  beliefs_count(beliefs, room->counts);
  size_t count = 0;
  for (size_t k = 0; k < person->count; k++)
    count += predict_one(room, person, groups, person->answers[k], NULL, arena, out + count);
  for (size_t k = 0; k < person->n_likelihoods; k++)
    count += predict_one(room, person, groups, (Answer){person->likelihoods[k].node, UNCERTAIN},
                         person->likelihoods[k].weights, arena, out + count);
  return count;
}
