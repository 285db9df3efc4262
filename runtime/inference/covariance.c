// The score s is a sum of one vector for each factor, which depends on the factor's cell alone. So
//
//   Cov(s[q], s[p]) = sum over factors and their cells c of  score(c)[q] * pull(c)[p],
//   pull(c) = P(c) * (E[s | c] - E[s]).
//
// The pulls take one pass there and back through the person's schedule, for DIRECTIONS parameters
// at a time. On the way there, each table holds the expected score of the factors below it, and a
// clique keeps how far each cell is from the mean of its run. On the way back, a cell's pull is its
// share of its run's, plus its posterior times that distance. The work is the tree's times the
// number of parameters that the person touches, and no large terms cancel.
#include "runtime/inference/covariance.h"

#include "runtime/inference/posterior.h"

#include <math.h>

typedef Lanes Cell;
#include "runtime/inference/messages.h"

enum { WIDTH = DIRECTIONS / LANES, WORD_BITS = 64 };

// A cell is left out where its posterior, also times its largest slope squared, is below this.
static const double NEGLIGIBLE = 1e-15;

struct NetworkScores {
  const Network *network;
  const CellScores *by_node;
  size_t n_parameters, n_entries;
  uint32_t *frame_cells; // by number
  double *thresholds;    // by number: the least posterior that counts; inf without a score
};

// One parameter's slope in one of the schedule's cells.
typedef struct {
  uint32_t cell;
  int parameter;
  double slope;
} Slope;

struct Covariance {
  const NetworkScores *scores;
  Posterior *posterior;
  double *conditionals; // the cells after the first half of inference
  Lanes *pulls;         // WIDTH for each cell

  Slope *found, *slopes; // the person's: as they come, and by parameter
  uint64_t *is_touched;  // a bit for each parameter
  size_t *places;        // by parameter: scratch, which is 0 between people
  size_t n_touched;
  int *touched;   // the parameters that have slopes, rising
  size_t *starts; // where each of those starts among the slopes, and then their end
};

static double threshold_of(const CellScores *scores, size_t cell) {
  double largest = 1;
  for (size_t k = scores->first[cell]; k < scores->first[cell + 1]; k++)
    largest = MAX(largest, fabs(scores->slopes[k]));
  return NEGLIGIBLE / largest / largest;
}

NetworkScores *network_scores_new(const Network *network, const CellScores *by_node,
                                  size_t n_parameters) {
  NetworkScores scores = {network, by_node, n_parameters,
                          .frame_cells = g_new(uint32_t, network->n_numbers),
                          .thresholds = g_new(double, network->n_numbers)};
  for (size_t i = 0; i < network->n_numbers; i++)
    scores.thresholds[i] = INFINITY;
  for (int i = 0; i < network->model->n_nodes; i++) {
    const Placement *place = &network->placements[i];
    if (!place->used || !by_node[i].first || network->model->nodes[i].kind == NODE_GROUP)
      continue;
    uint32_t cell = 0;
    CELL_MAP_EACH(place->frame, offset, {
      scores.thresholds[place->first + offset] = threshold_of(&by_node[i], cell);
      scores.frame_cells[place->first + offset] = cell++;
    })
    scores.n_entries += by_node[i].first[cell] - by_node[i].first[0];
  }
  return g_memdup2(&scores, sizeof scores);
}

void network_scores_free(NetworkScores *scores) {
  g_free(scores->frame_cells);
  g_free(scores->thresholds);
  g_free(scores);
}

size_t covariance_bytes(const NetworkScores *scores, size_t cells) {
  return cells * (DIRECTIONS + 2) * sizeof(double) + 2 * scores->n_entries * sizeof(Slope) +
         3 * scores->n_parameters * sizeof(size_t);
}

Covariance *covariance_new(const NetworkScores *scores, size_t cells) {
  size_t n_parameters = scores->n_parameters;
  Covariance c = {scores,
                  posterior_new(scores->network),
                  g_new(double, cells + 1),
                  (Lanes *)lanes_new(cells * DIRECTIONS),
                  g_new(Slope, scores->n_entries),
                  g_new(Slope, scores->n_entries),
                  g_new0(uint64_t, n_parameters / WORD_BITS + 1),
                  g_new0(size_t, n_parameters),
                  .touched = g_new(int, n_parameters),
                  .starts = g_new(size_t, n_parameters + 1)};
  return g_memdup2(&c, sizeof c);
}

void covariance_free(Covariance *c) {
  posterior_free(c->posterior);
  g_free(c->conditionals);
  g_aligned_free(c->pulls);
  g_free(c->found);
  g_free(c->slopes);
  g_free(c->is_touched);
  g_free(c->places);
  g_free(c->touched);
  g_free(c->starts);
  g_free(c);
}

// A person's slopes

static inline Slope *add_slopes(const CellScores *own, size_t frame_cell, uint32_t cell,
                                Slope *next) {
  for (size_t k = own->first[frame_cell], end = own->first[frame_cell + 1]; k < end; k++)
    *next++ = (Slope){cell, own->parameters[k], own->slopes[k]};
  return next;
}

// A factor without a variable has the same score whatever the truth, and so is left out.
static size_t find_slopes(Covariance *c) {
  const NetworkScores *scores = c->scores;
  const Posterior *posterior = c->posterior;
  const Plan *plan = posterior->plan;
  const double *cells = posterior->cells;
  Slope *next = c->found;
  for (size_t f = 0; f < plan->n_factors; f++) {
    const CellScores own = scores->by_node[plan->factors[f].node];
    const double *thresholds = scores->thresholds + posterior->bases[f];
    const uint32_t *frame_cells = scores->frame_cells + posterior->bases[f];
    uint32_t cell = plan->schedule.tables[f];
    if (cell == NO_CELL || !own.first)
      continue;
    FACTOR_EACH(&plan->factors[f], offset, {
      if (cells[cell] > thresholds[offset])
        next = add_slopes(&own, frame_cells[offset], cell, next);
      cell++;
    })
  }
  return (size_t)(next - c->found);
}

static void sort_slopes(Covariance *c, size_t count) {
  for (const Slope *slope = c->found; slope < c->found + count; slope++)
    if (c->places[slope->parameter]++ == 0)
      c->is_touched[slope->parameter / WORD_BITS] |= UINT64_C(1) << slope->parameter % WORD_BITS;
  c->n_touched = c->starts[0] = 0;
  for (size_t word = 0; word <= c->scores->n_parameters / WORD_BITS; word++)
    for (uint64_t *bits = &c->is_touched[word]; *bits; *bits &= *bits - 1) {
      int parameter = c->touched[c->n_touched] = (int)word * WORD_BITS + __builtin_ctzll(*bits);
      size_t start = c->starts[c->n_touched++];
      c->starts[c->n_touched] = start + c->places[parameter];
      c->places[parameter] = start;
    }
  for (const Slope *slope = c->found; slope < c->found + count; slope++)
    c->slopes[c->places[slope->parameter]++] = *slope;
  for (size_t i = 0; i < c->n_touched; i++)
    c->places[c->touched[i]] = 0;
}

// The passes

SPECIALISED void centre_runs(Message sum, size_t run, const double *conditionals, Lanes *pulls) {
  Lanes *restrict large = pulls + (size_t)sum.large * WIDTH;
  Lanes *restrict small = pulls + (size_t)sum.small * WIDTH;
  const double *chances = conditionals + sum.large;
  for (size_t r = 0; r < sum.runs; r++, large += run * WIDTH, chances += run) {
    Lanes mean[WIDTH] = {0};
    for (size_t j = 0; j < run; j++)
      for (size_t k = 0; k < WIDTH; k++)
        mean[k] += chances[j] * large[j * WIDTH + k];
    for (size_t j = 0; j < run; j++)
      for (size_t k = 0; k < WIDTH; k++)
        large[j * WIDTH + k] -= mean[k];
    for (size_t k = 0; k < WIDTH; k++)
      small[r * WIDTH + k] = sum.is_root ? (Lanes){0} : mean[k];
  }
}

SPECIALISED void pull_runs(Message sum, size_t run, const Covariance *c) {
  Lanes *restrict large = c->pulls + (size_t)sum.large * WIDTH;
  const Lanes *restrict small = c->pulls + (size_t)sum.small * WIDTH;
  const double *chances = c->conditionals + sum.large, *posterior = c->posterior->cells + sum.small;
  for (size_t r = 0; r < sum.runs; r++, small += WIDTH)
    for (size_t j = 0; j < run; j++, large += WIDTH, chances++)
      for (size_t k = 0; k < WIDTH; k++)
        large[k] = *chances * (posterior[r] * large[k] + small[k]);
}

VECTORIZED static void find_pulls(const Covariance *c) {
  const Schedule *schedule = &c->posterior->plan->schedule;
  for (size_t i = 0; i < schedule->n_messages; i++) {
    const Message *message = &schedule->messages[i];
    if (message->kind == MESSAGE_SPREAD)
      WITH_RUN(message, bring_in(*message, run, WIDTH, c->pulls, BY_COPYING));
    else if (message->kind == MESSAGE_ABSORB)
      WITH_RUN(message, bring_in(*message, run, WIDTH, c->pulls, BY_ADDING));
    else
      WITH_RUN(message, centre_runs(*message, run, c->conditionals, c->pulls));
  }
  for (size_t i = schedule->n_messages; i-- > 0;) {
    const Message *message = &schedule->messages[i];
    if (message->kind == MESSAGE_SUM)
      WITH_RUN(message, pull_runs(*message, run, c));
    else
      WITH_RUN(message, hand_back(*message, run, WIDTH, c->pulls));
  }
}

// The parameters of one pass, as places among the touched ones.
typedef struct {
  size_t count, places[DIRECTIONS];
} Directions;

static void enter_slopes(const Covariance *c, const Directions *directions) {
  size_t cells = c->posterior->plan->schedule.input_cells;
  double *tables = memset(c->pulls, 0, cells * DIRECTIONS * sizeof(double));
  for (size_t d = 0; d < directions->count; d++)
    for (size_t k = c->starts[directions->places[d]]; k < c->starts[directions->places[d] + 1]; k++)
      tables[(size_t)c->slopes[k].cell * DIRECTIONS + d] += c->slopes[k].slope;
}

VECTORIZED static void add_columns(const Covariance *c, const Directions *directions, double weight,
                                   double *matrix) {
  typedef double Unaligned __attribute__((vector_size(sizeof(Lanes)), may_alias, aligned(8)));
  int columns[DIRECTIONS] = {0};
  for (size_t d = 0; d < directions->count; d++)
    columns[d] = c->touched[directions->places[d]];
  bool are_neighbours = columns[DIRECTIONS - 1] - columns[0] == DIRECTIONS - 1;
  const Covariance own = *c;
  size_t n_parameters = c->scores->n_parameters;
  for (size_t i = directions->places[0]; i < own.n_touched; i++) {
    Lanes sums[WIDTH] = {0};
    for (const Slope *s = own.slopes + own.starts[i]; s < own.slopes + own.starts[i + 1]; s++)
      for (size_t k = 0; k < WIDTH; k++)
        sums[k] += s->slope * own.pulls[(size_t)s->cell * WIDTH + k];
    double *row = matrix + (size_t)own.touched[i] * n_parameters;
    if (are_neighbours) {
      for (size_t k = 0; k < WIDTH; k++)
        *(Unaligned *)(row + columns[0] + k * LANES) += weight * sums[k];
    } else {
      Lanes weighted[WIDTH];
      for (size_t k = 0; k < WIDTH; k++)
        weighted[k] = weight * sums[k];
      for (size_t d = 0; d < directions->count; d++)
        row[columns[d]] += weighted[d / LANES][d % LANES];
    }
  }
}

void covariance_add(Covariance *c, const Plan *plan, const Person *person, Stripe stripe,
                    double *matrix) {
  if (plan->n_variables == 0 || !isfinite(posterior_collect(c->posterior, plan, person)))
    return;
  memcpy(c->conditionals, c->posterior->cells, plan->schedule.cells * sizeof(double));
  posterior_distribute(c->posterior);
  sort_slopes(c, find_slopes(c));
  for (size_t next = 0; next < c->n_touched;) {
    Directions directions = {0};
    for (; next < c->n_touched && directions.count < DIRECTIONS; next++)
      if (stripe.count == 1 || (size_t)c->touched[next] / DIRECTIONS % stripe.count == stripe.index)
        directions.places[directions.count++] = next;
    if (directions.count == 0)
      break;
    enter_slopes(c, &directions);
    find_pulls(c);
    add_columns(c, &directions, person->weight, matrix);
  }
}
