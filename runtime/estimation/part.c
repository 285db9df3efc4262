#include "runtime/estimation/part.h"

#include "base/vmath.h"
#include "runtime/estimation/optimise.h"
#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"
#include "runtime/tables/table.h"

#include <math.h>
#include <string.h>

static const double NUDGE = 1e-5;       // of a coordinate's reach, to see what it does to the table
static const double MOST_SHRINK = 0.01; // what an extrapolation must leave of a probability
static const double FIRST_CHANCE = 0.05;

// Other starts lie this share of a coordinate's reach to either side. A maximum that is found from
// one must be higher by so much, lest the fit wander over level ground.
static const double SIDE_STEP = 0.5, CLEARLY_HIGHER = 1e-3;

enum {
  STARTS_EACH = 3,
  MOST_EXPLORED_WORK = 1 << 20, // cells times the square of the number of parameters
};

static double *new_frame(const Node *node, Arena *arena) {
  return ARENA_NEW(arena, double, node_cells(node));
}

static void fill_frame(const Node *node, double *frame) {
  table_probabilities(FRAME_ROWS(node, 0, node->n_rows), frame, node->n_rows);
}

// Rows that share a line are fitted one by one.
static void give_rows_own_lines(Node *node, Arena *arena) {
  node->table =
      (WrittenTable){ARENA_NEW(arena, uint32_t, node->n_rows), .lines = new_frame(node, arena)};
  for (size_t row = 0; row < node->n_rows; row++)
    node->table.line_of_row[row] = (uint32_t)row;
}

bool part_init(Part *part, Node *node, Arena *arena) {
  *part = (Part){.node = node};
  if (node->link) {
    coordinates_init(&part->coordinates, node, arena);
    part->count = (size_t)part->coordinates.count;
  } else if (!node->parameters->held) {
    part->count = node_cells(node);
  }
  if (part->count == 0)
    return false;
  fill_frame(node, part->written = new_frame(node, arena));
  part->frame = new_frame(node, arena);
  part->expected = new_frame(node, arena);
  if (!node->link)
    give_rows_own_lines(node, arena);
  return true;
}

void part_start(const Part *part, double *x) {
  if (part->node->link)
    coordinates_start(&part->coordinates, x);
  else
    memcpy(x, part->written, part->count * sizeof *x);
}

bool part_leave_zeros(const Part *part, double *x) {
  const Node *node = part->node;
  bool moved = false;
  for (size_t k = 0; node->link && !node->link->derive && k < part->count; k++)
    if (x[k] == 0) {
      x[k] = FIRST_CHANCE * (1 - node->guess - node->slip);
      moved = true;
    }
  return moved;
}

static double prior_cases_in_row(const Node *node) {
  return node->prior_weight / (node->link ? (double)node->n_rows : 1);
}

static double log_prior(const Part *part) {
  double sum = 0, logs[BLOCK_ROWS];
  for (size_t first = 0, cells = node_cells(part->node); first < cells; first += BLOCK_ROWS) {
    size_t count = MIN(BLOCK_ROWS, cells - first);
    for (size_t i = 0; i < count; i++)
      logs[i] = MAX(part->frame[first + i], SMALLEST_PROBABILITY);
    vmath_log(logs, count);
    for (size_t i = 0; i < count; i++)
      sum += part->written[first + i] * logs[i];
  }
  return sum * prior_cases_in_row(part->node);
}

double part_set(Part *part, const double *x) {
  Node *node = part->node;
  size_t n_states = (size_t)node->n_states;
  if (node->link)
    coordinates_set(&part->coordinates, x);
  for (size_t i = 0; !node->link && i < part->count; i++)
    node->table.lines[i % node->n_rows * n_states + i / node->n_rows] = x[i];
  fill_frame(node, part->frame);
  return log_prior(part);
}

static double row_total(const Node *node, const double *frame, size_t row) {
  double total = 0;
  for (size_t s = 0; s < (size_t)node->n_states; s++)
    total += frame[s * node->n_rows + row];
  return total;
}

double part_row_cases(const Part *part, size_t row) {
  return row_total(part->node, part->expected, row);
}

static double maximise_table(const Node *node, const double *counts, double *x, double *weights) {
  double gain = 0;
  for (size_t row = 0; row < node->n_rows; row++) {
    double total = row_total(node, counts, row);
    for (size_t i = row; i < node_cells(node); i += node->n_rows) {
      double share = total > SMALLEST_PROBABILITY ? counts[i] / total : x[i];
      bool counts_at_all = MIN(share, x[i]) > 1e-100;
      gain += counts_at_all ? counts[i] * log(share / x[i]) : 0;
      weights[i] = counts_at_all ? total / MAX(share, x[i]) : 0;
      x[i] = share;
    }
  }
  return MAX(gain, 0);
}

// Only a guide to the scale of each coordinate, so a difference quotient is exact enough.
static void estimate_information(Part *part, const double *counts, double *x, double *weights) {
  const Node *node = part->node;
  g_autofree double *nudged = g_new(double, node_cells(node) + node->n_rows);
  double *totals = nudged + node_cells(node);
  for (size_t row = 0; row < node->n_rows; row++)
    totals[row] = row_total(node, counts, row);
  for (size_t k = 0; k < part->count; k++) {
    double kept = x[k], nudge = NUDGE * part->coordinates.ranges[k].reach, sum = 0;
    x[k] += nudge;
    coordinates_set(&part->coordinates, x);
    x[k] = kept;
    fill_frame(node, nudged);
    for (size_t first = 0; first < node_cells(node); first += node->n_rows)
      for (size_t row = 0; row < node->n_rows; row++) {
        double a = part->frame[first + row], b = nudged[first + row];
        sum += totals[row] * (a - b) * (a - b) / (MAX(a, b) + SMALLEST_PROBABILITY);
      }
    weights[k] = isfinite(sum / nudge / nudge) ? sum / nudge / nudge : 0;
  }
}

typedef struct {
  Coordinates *coordinates;
  const double *counts;
} Weighing;

static double objective_at(void *context, const double *x, double *gradient) {
  const Weighing *weighing = context;
  coordinates_set(weighing->coordinates, x);
  return coordinates_objective(weighing->coordinates, weighing->counts, gradient);
}

bool part_is_rugged(const Part *part) {
  bool rugged = false;
  for (int s = 0; s < part->node->n_steps; s++) {
    const Step *step = &part->node->steps[s];
    rugged |= step->rule->formula || (step->rule->fold != FOLD_SUM && step->n_parents > 1);
  }
  return rugged && part->node->link->derive &&
         node_cells(part->node) * part->count * part->count <= MOST_EXPLORED_WORK;
}

// The next parameter of the same setting and step, which is another parent's; else `k` itself.
static size_t rival_of(const Part *part, size_t k) {
  const Coordinate *list = part->coordinates.list;
  size_t rival = k;
  do
    rival = (rival + 1) % part->count;
  while (list[rival].parameter->kind != list[k].parameter->kind ||
         list[rival].parameter->step != list[k].parameter->step);
  return rival;
}

// Start 0 is the node as it was written. The others move one coordinate of `x` each: up, down, or
// level with its rival, which brings back a parent that wins in no row and so has no gradient.
static void choose_start(const Part *part, size_t number, const double *x, double *start) {
  if (number == 0) {
    part_start(part, start);
    return;
  }
  size_t k = (number - 1) / STARTS_EACH;
  const Extent *range = &part->coordinates.ranges[k];
  const double choices[STARTS_EACH] = {x[k] + SIDE_STEP * range->reach,
                                       x[k] - SIDE_STEP * range->reach, x[rival_of(part, k)]};
  memcpy(start, x, part->count * sizeof *x);
  start[k] = CLAMP(choices[number % STARTS_EACH], range->lower, range->upper);
}

static double optimise_from_other_starts(const Part *part, const Problem *problem, double *x) {
  g_autofree double *start = g_new(double, 2 * part->count);
  double *gradient = start + part->count;
  double first = objective_at(problem->context, x, gradient), best = first;
  for (size_t number = 0; number <= STARTS_EACH * part->count; number++) {
    choose_start(part, number, x, start);
    double objective = objective_at(problem->context, start, gradient);
    if (isfinite(objective) &&
        (objective += optimise(problem, start)) > best + CLEARLY_HIGHER - 1e-12 * best) {
      memcpy(x, start, part->count * sizeof *x);
      best = objective;
    }
  }
  return best - first;
}

double part_maximise(Part *part, double *x, double *weights, bool explore) {
  const Node *node = part->node;
  g_autofree double *counts = g_new(double, node_cells(node));
  for (size_t i = 0; i < node_cells(node); i++)
    counts[i] = part->expected[i] + prior_cases_in_row(node) * part->written[i];
  if (!node->link)
    return maximise_table(node, counts, x, weights);
  estimate_information(part, counts, x, weights);
  Weighing weighing = {&part->coordinates, counts};
  Problem problem = {(int)part->count, part->coordinates.ranges, weights, objective_at, &weighing};
  double gain = optimise(&problem, x);
  return gain +
         (explore && part_is_rugged(part) ? optimise_from_other_starts(part, &problem, x) : 0);
}

static void confine_table(const Node *node, double *x, const double *safe) {
  for (size_t i = 0; i < node_cells(node); i++)
    x[i] = safe[i] > 0 ? CLAMP(x[i], MOST_SHRINK * safe[i], 1) : 0;
  for (size_t row = 0; row < node->n_rows; row++) {
    double total = row_total(node, x, row);
    for (size_t i = row; i < node_cells(node); i += node->n_rows)
      x[i] /= total;
  }
}

void part_confine(Part *part, double *x, const double *safe) {
  if (!part->node->link) {
    confine_table(part->node, x, safe);
    return;
  }
  for (size_t k = 0; k < part->count; k++) {
    const Extent *range = &part->coordinates.ranges[k];
    x[k] = CLAMP(x[k], safe[k] - range->reach, safe[k] + range->reach);
    x[k] = CLAMP(x[k], range->lower, range->upper);
  }
  g_autofree double *gradient = g_new(double, part->count);
  if (!isfinite(objective_at(&(Weighing){&part->coordinates, part->written}, x, gradient)))
    memcpy(x, safe, part->count * sizeof *x);
}
