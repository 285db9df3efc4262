// The arithmetic of a schedule, written once for any kind of cell. The file that includes this
// first defines `Cell`: a double for one person, or a vector for several side by side.
//
// On the way to the roots each clique is left as the chance of its first variable given the others.
// On the way back that is multiplied by the posterior of those others, so nothing is ever divided
// out again, and all that returns is a plain probability.
//
// The way there is first tried with plain products. No table holds more than 1, so if a likelihood
// comes out far above the smallest double, nothing that was lost on the way can have mattered.
// Otherwise it is done again with logarithms.
//
// Hundreds of tasks with a context skill each would always come to that. So for people with many
// answers, each outer sum is scaled up to a greatest entry of 1. No error passes through more than
// one outer sum, so none grows by more than 1 / LEAST_SCALE, for which there is room.
#pragma once

#include "base/vmath.h"
#include "runtime/inference/schedule.h"

#define SMALLEST_PLAIN_LIKELIHOOD 1e-230
#define LEAST_SCALE 1e-30

// Added to a sum before dividing by it, so that a run of zeros stays one.
#define TINY 1e-300

enum {
  MOST_UNSCALED_ANSWERS = 400,
  MOST_PLAIN_ANSWERS = 1000,  // with more, plain products are seldom worth trying,
  MOST_SCALED_ANSWERS = 2500, // or with more than this, where there are sums to scale
  SCALES_A_LOG = 8,           // whose product cannot underflow
  LOG_BLOCK_RUNS = 64,
  CELL_DOUBLES = sizeof(Cell) / sizeof(double),
};

// Compiled into each caller, for its instruction set and for the arguments that are constant there.
#define SPECIALISED static inline __attribute__((always_inline))

// Runs `statement` with `run` as a constant for the commonest numbers of states.
#define WITH_RUN(message, statement)                                                               \
  do {                                                                                             \
    if ((message)->run == 2) {                                                                     \
      const size_t run = 2;                                                                        \
      statement;                                                                                   \
    } else if ((message)->run == 3) {                                                              \
      const size_t run = 3;                                                                        \
      statement;                                                                                   \
    } else {                                                                                       \
      const size_t run = (message)->run;                                                           \
      statement;                                                                                   \
    }                                                                                              \
  } while (0)

typedef enum { BY_COPYING, BY_MULTIPLYING, BY_ADDING } Combination;

SPECIALISED void combine(Cell *restrict into, const Cell *restrict from, size_t count,
                         Combination how) {
  for (size_t j = 0; j < count; j++)
    if (how == BY_COPYING)
      into[j] = from[j];
    else
      into[j] = how == BY_ADDING ? into[j] + from[j] : into[j] * from[j];
}

// In these two, each cell of a table is `width` Cells.

SPECIALISED void bring_in(Message message, size_t run, size_t width, Cell *cells, Combination how) {
  Cell *large = cells + message.large * width, *small = cells + message.small * width;
  CELL_MAP_EACH(message.map, offset, {
    combine(large, small + offset * width, run * width, how);
    large += run * width;
  })
}

SPECIALISED void hand_back(Message message, size_t run, size_t width, Cell *cells) {
  Cell *large = cells + message.large * width, *small = cells + message.small * width;
  // The last run has every variable in its last state, so it ends the small table too.
  const uint32_t *outer = message.map.offsets + message.map.n_inner;
  memset(small, 0, (outer[-1] + outer[message.map.n_outer - 1] + run) * width * sizeof *cells);
  CELL_MAP_EACH(message.map, offset, {
    combine(small + offset * width, large, run * width, BY_ADDING);
    large += run * width;
  })
}

SPECIALISED void normalise_runs(Cell *restrict large, size_t runs, size_t run,
                                Cell *restrict sums) {
  for (size_t r = 0; r < runs; r++, large += run) {
    Cell sum = large[0];
    for (size_t j = 1; j < run; j++)
      sum += large[j];
    Cell share = 1 / (sum + TINY);
    for (size_t j = 0; j < run; j++)
      large[j] *= share;
    sums[r] = sum;
  }
}

SPECIALISED void find_greatest(const Cell *cells, size_t count, double least, Cell *greatest) {
  double most[CELL_DOUBLES];
  for (size_t k = 0; k < CELL_DOUBLES; k++)
    most[k] = least;
  for (size_t j = 0; j < count; j++)
    for (size_t k = 0; k < CELL_DOUBLES; k++)
      most[k] = MAX(((const double *)&cells[j])[k], most[k]);
  memcpy(greatest, most, sizeof most);
}

// Takes each run's greatest entry out of it, and leaves that in `greatest`.
SPECIALISED void level_runs(Cell *large, size_t runs, size_t run, Cell *greatest) {
  for (size_t r = 0; r < runs; r++, large += run) {
    find_greatest(large, run, -1 / TINY, &greatest[r]);
    for (size_t j = 0; j < run; j++)
      large[j] -= greatest[r];
  }
}

SPECIALISED void sum_logs(const Message *message, Cell *cells) {
  for (size_t done = 0; done < message->runs; done += LOG_BLOCK_RUNS) {
    size_t runs = MIN(LOG_BLOCK_RUNS, message->runs - done);
    Cell *large = cells + message->large + done * message->run,
         *small = cells + message->small + done;
    Cell greatest[LOG_BLOCK_RUNS];
    WITH_RUN(message, level_runs(large, runs, run, greatest));
    vmath_exp((double *)large, runs * message->run * CELL_DOUBLES);
    WITH_RUN(message, normalise_runs(large, runs, run, small));
    vmath_log((double *)small, runs * CELL_DOUBLES);
    for (size_t r = 0; r < runs; r++)
      small[r] += greatest[r];
  }
}

SPECIALISED void multiply(const Message *message, Cell *cells, Combination how) {
  if (message->kind == MESSAGE_SPREAD)
    WITH_RUN(message, bring_in(*message, run, 1, cells, BY_COPYING));
  else
    WITH_RUN(message, bring_in(*message, run, 1, cells, how));
}

// The product of what sums were divided by is recent * exp(logs).
typedef struct {
  Cell recent, logs;
  int count;
} Scales;

SPECIALISED void settle_scales(Scales *scales) {
  vmath_log((double *)&scales->recent, CELL_DOUBLES);
  *scales = (Scales){(Cell){0} + 1, scales->logs + scales->recent, 0};
}

SPECIALISED void scale_up(Cell *sums, size_t count, Scales *scales) {
  Cell greatest;
  find_greatest(sums, count, LEAST_SCALE, &greatest);
  Cell factor = 1 / greatest;
  for (size_t r = 0; r < count; r++)
    sums[r] *= factor;
  scales->recent *= greatest;
  if (++scales->count == SCALES_A_LOG)
    settle_scales(scales);
}

static inline bool is_worth_trying_plainly(const Schedule *schedule, size_t answers) {
  return answers <= MIN(MOST_PLAIN_ANSWERS + 2 * schedule->n_outer, MOST_SCALED_ANSWERS);
}

// These two carry the input tables to the roots.

// Multiplies `total` by the likelihood over exp(*log_scale). No person has more than `answers`.
SPECIALISED void collect_products(const Schedule *schedule, Cell *cells, size_t answers,
                                  Cell *total, Cell *log_scale) {
  Scales scales = {.recent = (Cell){0} + 1};
  for (size_t i = 0; i < schedule->n_messages; i++) {
    const Message *message = &schedule->messages[i];
    Cell *small = cells + message->small;
    if (message->kind == MESSAGE_SUM)
      WITH_RUN(message, normalise_runs(cells + message->large, message->runs, run, small));
    else
      multiply(message, cells, BY_MULTIPLYING);
    if (message->is_outer && answers > MOST_UNSCALED_ANSWERS)
      scale_up(small, message->runs, &scales);
    if (message->is_root) {
      *total *= *small;
      *small = (Cell){0} + 1;
    }
  }
  if (scales.count > 0)
    settle_scales(&scales);
  *log_scale = scales.logs;
}

// Adds the log-likelihood to `total`. The variables from number `first_maximised` on are not summed
// out, but take their best state.
SPECIALISED void collect_logs(const Schedule *schedule, Cell *cells, int first_maximised,
                              Cell *total) {
  int variable = 0;
  for (size_t i = 0; i < schedule->n_messages; i++) {
    const Message *message = &schedule->messages[i];
    Cell *small = cells + message->small;
    if (message->kind != MESSAGE_SUM)
      multiply(message, cells, BY_ADDING);
    else if (variable++ < first_maximised)
      sum_logs(message, cells);
    else
      level_runs(cells + message->large, message->runs, message->run, small);
    if (message->is_root) {
      *total += *small;
      *small = (Cell){0} + 1;
    }
  }
}

SPECIALISED void weigh_runs(Message message, size_t run, Cell *cells) {
  Cell *restrict large = cells + message.large;
  const Cell *restrict posterior = cells + message.small;
  for (size_t r = 0; r < message.runs; r++)
    for (size_t j = 0; j < run; j++)
      large[r * run + j] *= posterior[r];
  if (message.marginal == NO_CELL)
    return;
  Cell *restrict marginal = cells + message.marginal;
  combine(marginal, large, run, BY_COPYING);
  for (size_t r = 1; r < message.runs; r++)
    combine(marginal, large + r * run, run, BY_ADDING);
}

// After either, leaves its posterior in each table that is wanted.
SPECIALISED void distribute(const Schedule *schedule, Cell *cells) {
  for (size_t i = schedule->n_messages; i-- > 0;) {
    const Message *message = &schedule->messages[i];
    if (message->returns && message->kind == MESSAGE_SUM)
      WITH_RUN(message, weigh_runs(*message, run, cells));
    else if (message->returns)
      WITH_RUN(message, hand_back(*message, run, 1, cells));
  }
}
