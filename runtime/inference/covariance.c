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
//
// Much of that work can be left out. On the way there, a table is all 0 unless one of the pass's
// parameters is below it. And since the matrix is symmetric, the way back need only lead to the
// parameters up to the pass's last.
#include "runtime/inference/covariance.h"

#include "runtime/inference/panel.h"

#include <math.h>

typedef Lanes Cell;
#include "runtime/inference/messages.h"

enum { WIDTH = DIRECTIONS / LANES };

struct Covariance {
  size_t n_parameters;
  Posterior *posterior;
  Slopes *slopes;
  Panel *panel;
  double *conditionals; // the cells after the first half of inference
  Lanes *pulls;         // WIDTH for each cell
  int *lowest;   // by message: the lowest parameter that has a slope on the side that it comes from
  int *by_table; // by a table's first cell: scratch
  bool *is_live; // likewise: whether it holds anything in this pass; if not, it stands for zeros
};

size_t covariance_bytes(const NetworkScores *scores, size_t cells) {
  return cells * (DIRECTIONS + 3) * sizeof(double) + slopes_bytes(scores) + panel_bytes(scores);
}

Covariance *covariance_new(const NetworkScores *scores, size_t cells, Posterior *posterior,
                           Arena *arena) {
  // A node has at most three tables: its own, a likelihood and a sum.
  size_t most_messages = (size_t)scores->network->model->n_nodes * 3 * MESSAGES_A_TABLE;
  Covariance c = {scores->n_parameters,
                  posterior,
                  slopes_new(scores, arena),
                  panel_new(scores, arena),
                  ARENA_NEW(arena, double, cells),
                  (Lanes *)lanes_new(arena, cells * DIRECTIONS),
                  ARENA_NEW(arena, int, most_messages),
                  ARENA_NEW(arena, int, cells),
                  ARENA_NEW(arena, bool, cells)};
  return arena_copy(arena, &c, sizeof c);
}

static void find_lowest(const Covariance *c) {
  const Schedule *schedule = &c->posterior->plan->schedule;
  for (size_t i = 0; i < c->slopes->n_inputs; i++)
    c->by_table[c->slopes->inputs[i].first] = c->slopes->inputs[i].lowest;
  for (size_t i = 0; i < schedule->n_messages; i++) {
    const Message *message = &schedule->messages[i];
    int *large = &c->by_table[message->large], *small = &c->by_table[message->small];
    if (message->kind == MESSAGE_SUM)
      *small = *large;
    else
      *large = message->kind == MESSAGE_SPREAD ? *small : MIN(*large, *small);
    c->lowest[i] = *small;
  }
}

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
      small[r * WIDTH + k] = mean[k];
  }
}

SPECIALISED void pull_runs(Message sum, size_t run, bool is_live, const Covariance *c) {
  Lanes *restrict large = c->pulls + (size_t)sum.large * WIDTH;
  const Lanes *restrict small = c->pulls + (size_t)sum.small * WIDTH;
  const double *chances = c->conditionals + sum.large, *posterior = c->posterior->cells + sum.small;
  for (size_t r = 0; r < sum.runs; r++, small += WIDTH) {
    double weight = posterior[r];
    for (size_t j = 0; j < run; j++, large += WIDTH) {
      double chance = *chances++;
      for (size_t k = 0; k < WIDTH; k++)
        if (is_live)
          large[k] = chance * (weight * large[k] + small[k]);
        else
          large[k] = chance * small[k];
    }
  }
}

VECTORIZED static void collect_scores(const Covariance *c) {
  const Schedule *schedule = &c->posterior->plan->schedule;
  for (size_t i = 0; i < schedule->n_messages; i++) {
    const Message *message = &schedule->messages[i];
    bool *large = &c->is_live[message->large], *small = &c->is_live[message->small];
    if (message->kind == MESSAGE_SUM) {
      *small = *large;
      if (*large)
        WITH_RUN(message, centre_runs(*message, run, c->conditionals, c->pulls));
      continue;
    }
    bool adds = message->kind == MESSAGE_ABSORB && *large;
    if (*small && adds)
      WITH_RUN(message, bring_in(*message, run, WIDTH, c->pulls, BY_ADDING));
    else if (*small)
      WITH_RUN(message, bring_in(*message, run, WIDTH, c->pulls, BY_COPYING));
    *large = adds || *small;
  }
}

VECTORIZED static void distribute_pulls(const Covariance *c, int last_parameter) {
  const Schedule *schedule = &c->posterior->plan->schedule;
  for (size_t i = schedule->n_messages; i-- > 0;) {
    const Message *message = &schedule->messages[i];
    if (c->lowest[i] > last_parameter)
      continue;
    if (message->is_root)
      memset(c->pulls + (size_t)message->small * WIDTH, 0, WIDTH * sizeof(Lanes));
    if (message->kind != MESSAGE_SUM)
      WITH_RUN(message, hand_back(*message, run, WIDTH, c->pulls));
    else if (c->is_live[message->large])
      WITH_RUN(message, pull_runs(*message, run, true, c));
    else
      WITH_RUN(message, pull_runs(*message, run, false, c));
  }
}

// The parameters of one pass, rising.
typedef struct {
  size_t count;
  int parameters[DIRECTIONS];
  size_t places[DIRECTIONS]; // among the touched ones
} Directions;

// Takes the stripe's next touched parameters, from place `next` on. False if there are none.
static bool next_directions(const Slopes *slopes, Stripe stripe, size_t *next, Directions *out) {
  *out = (Directions){0};
  for (; *next < slopes->n_touched && out->count < DIRECTIONS; ++*next) {
    int parameter = slopes->touched[*next];
    if (stripe.count == 1 || (size_t)parameter / DIRECTIONS % stripe.count == stripe.index) {
      out->parameters[out->count] = parameter;
      out->places[out->count++] = *next;
    }
  }
  return out->count > 0;
}

static void enter_slopes(const Covariance *c, const Directions *directions) {
  const Slopes *own = c->slopes;
  double *tables = (double *)c->pulls;
  for (const InputTable *table = own->inputs; table < own->inputs + own->n_inputs; table++) {
    c->is_live[table->first] = table->highest >= directions->parameters[0] &&
                               table->lowest <= directions->parameters[directions->count - 1];
    if (c->is_live[table->first])
      memset(tables + (size_t)table->first * DIRECTIONS, 0, table->cells * sizeof(Lanes[WIDTH]));
  }
  for (size_t d = 0; d < directions->count; d++)
    for (size_t k = own->starts[directions->places[d]]; k < own->starts[directions->places[d] + 1];
         k++)
      tables[(size_t)own->slopes[k].cell * DIRECTIONS + d] += own->slopes[k].slope;
}

VECTORIZED static void add_columns(const Covariance *c, const Directions *directions, double weight,
                                   double *matrix) {
  typedef double Unaligned __attribute__((vector_size(sizeof(Lanes)), may_alias, aligned(8)));
  const int *columns = directions->parameters;
  bool are_neighbours = columns[DIRECTIONS - 1] - columns[0] == DIRECTIONS - 1;
  const Slopes own = *c->slopes;
  const Lanes *pulls = c->pulls;
  size_t n_parameters = c->n_parameters;
  size_t first_column = (size_t)columns[0];
  for (size_t i = 0, end = directions->places[directions->count - 1] + 1; i < end; i++) {
    Lanes sums[WIDTH] = {0};
    for (const Slope *s = own.slopes + own.starts[i]; s < own.slopes + own.starts[i + 1]; s++)
      for (size_t k = 0; k < WIDTH; k++)
        sums[k] += s->slope * pulls[(size_t)s->cell * WIDTH + k];
    double *row = matrix + (size_t)own.touched[i] * n_parameters;
    if (are_neighbours) {
      for (size_t k = 0; k < WIDTH; k++)
        *(Unaligned *)(row + first_column + k * LANES) += weight * sums[k];
    } else {
      Lanes weighted[WIDTH];
      for (size_t k = 0; k < WIDTH; k++)
        weighted[k] = weight * sums[k];
      for (size_t d = 0; d < directions->count; d++)
        row[columns[d]] += weighted[d / LANES][d % LANES];
    }
  }
}

void covariance_add(Covariance *c, const Person *person, Stripe stripe, double *matrix) {
  if (!isfinite(posterior_infer(c->posterior, person)) || c->posterior->plan->n_variables == 0)
    return;
  const Plan *plan = c->posterior->plan;
  if (panel_suits(c->panel, plan)) {
    panel_add(c->panel, c->posterior, person->weight, stripe, matrix);
    return;
  }
  memcpy(c->conditionals, c->posterior->cells, plan->schedule.cells * sizeof(double));
  posterior_distribute(c->posterior);
  slopes_find(c->slopes, c->posterior, person);
  find_lowest(c);
  Directions directions;
  for (size_t next = 0; next_directions(c->slopes, stripe, &next, &directions);) {
    enter_slopes(c, &directions);
    collect_scores(c);
    distribute_pulls(c, directions.parameters[directions.count - 1]);
    add_columns(c, &directions, person->weight, matrix);
  }
}

void covariance_finish(Covariance *c, Stripe stripe, double *matrix) {
  panel_flush(c->panel, stripe, matrix);
}
