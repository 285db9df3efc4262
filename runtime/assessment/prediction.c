#include "runtime/assessment/prediction.h"

#include "base/vmath.h"

#include <math.h>

struct PredictionRoom {
  const Predictor *predictor;
  double *counts;  // those of leaves are 0 between people
  double *weights; // by row

  // For items that are no leaves; made when they are first needed.
  Beliefs *beliefs;
  double *other_counts;
  bool *kept; // by node index
  Answer *answers;
  Likelihood *likelihoods;
  double ones[MAX_STATES];
  Arena arena;
};

PredictionRoom *prediction_room_new(Arena *owner, const Predictor *p) {
  PredictionRoom *room = ARENA_CHILD(owner, PredictionRoom);
  room->predictor = p;
  room->counts = lanes_new(&room->arena, p->network->n_numbers);
  room->weights = lanes_new(&room->arena, p->most_rows);
  return room;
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
  room->beliefs = beliefs_new(&room->arena, network);
  room->other_counts = lanes_new(&room->arena, network->n_numbers);
  room->kept = ARENA_NEW(&room->arena, bool, n_nodes);
  room->answers = ARENA_NEW(&room->arena, Answer, n_nodes);
  room->likelihoods = ARENA_NEW(&room->arena, Likelihood, n_nodes);
  for (int s = 0; s < MAX_STATES; s++)
    room->ones[s] = 1;
}

// The item stays, with a likelihood that says nothing, so that its table is counted.
static Person without_descendants(PredictionRoom *room, const Node *item, const Person *person) {
  const Model *model = room->predictor->network->model;
  for (int i = 0; i < model->n_nodes; i++) {
    const Node *node = model->order[i];
    room->kept[node->index] = node != item;
    for (int k = 0; k < node->n_parents; k++)
      room->kept[node->index] &= room->kept[node->parents[k]->index];
  }
  Person rest = {room->answers, .weight = 1, room->likelihoods};
  person_add_kept(&rest, *person, room->kept);
  person_add(&rest, item->index, 0, room->ones);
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
  for (size_t f = 0; f < item->width; f += FEATURE_STEP) {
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
