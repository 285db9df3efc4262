#include "runtime/estimation/coordinates.h"

#include "base/vmath.h"
#include "runtime/tables/links.h"
#include "runtime/tables/table.h"

#include <math.h>

static const double LEAST_GAP = 1e-4, MOST_GUESS_AND_SLIP = 0.9999;

// Estimates that the responses do not hold back stop here. Each range is widened for a node whose
// written value, or whose parents' values, are of another size.
static const double LEAST_ALPHA = 1e-4, MOST_ALPHA = 25, MOST_BETA = 20, LEAST_SCALE = 0.01,
                    MOST_SCALE = 25, MOST_CHANCE = 0.9999;

static double largest_theta(const Node *node) {
  double largest = 0;
  for (int k = 0; k < node->n_parents; k++)
    for (int s = 0; s < node->parents[k]->n_states; s++)
      largest = MAX(largest, fabs(node->parents[k]->values[s]));
  return largest > 0 ? largest : 1;
}

static Extent range_of(ParameterKind kind, double value, double theta_size) {
  double most_beta = MOST_BETA + fabs(value) + 2 * theta_size;
  if (kind == PARAMETER_ALPHA)
    return (Extent){MIN(LEAST_ALPHA, value / 100), MAX(MOST_ALPHA / MIN(theta_size, 1), 4 * value),
                    MAX(value, 1 / theta_size)};
  if (kind == PARAMETER_BETA)
    return (Extent){-most_beta, most_beta, most_beta / MOST_BETA};
  if (kind == PARAMETER_SCALE)
    return (Extent){MIN(LEAST_SCALE, value / 4), MAX(MOST_SCALE, 4 * value), value / 2};
  return (Extent){0, MAX(MOST_CHANCE, value), 0.1};
}

// The node's parameters as its steps have them, with the shift held.
static void resolve_parameters(Node *node, Arena *arena) {
  Parameter *own = arena_copy(arena, node->parameters, (size_t)node->n_parameters * sizeof *own);
  for (Parameter *p = own; p < own + node->n_parameters; p++) {
    p->value =
        p->spelling == SPELLING_R2 ? node->scale : spelling_to_setting(p->spelling, p->value);
    p->value += p->kind == PARAMETER_BETA ? node->shift : 0;
    p->held |= p->kind == PARAMETER_SHIFT;
  }
  node->parameters = own;
}

// A built-in rule's Z falls as any beta rises. Of a user's rule that is known only from the order
// in which single betas were written; otherwise coordinates_objective alone keeps the curves apart.
// `below` has the coordinate of the last beta for each parent + 1.
static void measure_from_below(Coordinates *c, int index, int *below) {
  const Parameter *own = c->list[index].parameter;
  int base = below[own->parent + 1];
  below[own->parent + 1] = index;
  if (base == NO_PARAMETER || c->list[base].parameter->step != own->step + 1)
    return;
  const Rule *rule = c->node->steps[own->step].rule;
  double gap = own->value - c->list[base].parameter->value;
  if (rule->formula ? rule->beta == SHAPE_VECTOR : gap < 0)
    return;
  c->list[index] = (Coordinate){own, base, gap < 0 ? -1 : 1};
  c->ranges[index].lower = MIN(LEAST_GAP, fabs(gap));
  c->ranges[index].upper = MAX(c->ranges[index].upper, fabs(gap));
}

// They run against the table's order, so that the lowest step comes first.
static void list_coordinates(Coordinates *c, Arena *arena) {
  const Node *node = c->node;
  int *by_parameter = ARENA_NEW(arena, int, node->n_parameters), below[MAX_PARENTS + 1];
  for (int k = 0; k <= MAX_PARENTS; k++)
    below[k] = NO_PARAMETER;
  for (int i = node->n_parameters - 1; i >= 0; i--) {
    const Parameter *parameter = &node->parameters[i];
    int index = by_parameter[i] = parameter->held ? NO_PARAMETER : c->count++;
    if (parameter->held)
      continue;
    c->list[index] = (Coordinate){parameter, NO_PARAMETER, 1};
    c->ranges[index] = range_of(parameter->kind, parameter->value, largest_theta(node));
    if (node->link->parallel && parameter->step != ALL_STEPS)
      measure_from_below(c, index, below);
  }
  for (size_t at = 0; at < c->n_numbers; at++)
    c->coordinate_of[at] = node->parameter_of[at] == NO_PARAMETER
                               ? NO_PARAMETER
                               : by_parameter[node->parameter_of[at]];
}

void coordinates_init(Coordinates *c, Node *node, Arena *arena) {
  size_t count = (size_t)node_number_count(node);
  resolve_parameters(node, arena);
  *c = (Coordinates){node,
                     .list = ARENA_NEW(arena, Coordinate, node->n_parameters),
                     .ranges = ARENA_NEW(arena, Extent, node->n_parameters),
                     .values = ARENA_NEW(arena, double, node->n_parameters),
                     .n_numbers = count,
                     .numbers = ARENA_NEW(arena, double, count),
                     .coordinate_of = ARENA_NEW(arena, int, count)};
  for (size_t at = 0; at < count; at++)
    if (node->parameter_of[at] != NO_PARAMETER)
      c->numbers[at] = node->parameters[node->parameter_of[at]].value;
  node->steps = arena_copy(arena, node->steps, (size_t)node->n_steps * sizeof(Step));
  for (Step *step = node->steps; step < node->steps + node->n_steps; step++) {
    step->alpha = c->numbers + step_first_number(step, PARAMETER_ALPHA);
    step->beta = c->numbers + step_first_number(step, PARAMETER_BETA);
  }
  list_coordinates(c, arena);
}

void coordinates_start(const Coordinates *c, double *x) {
  for (int i = 0; i < c->count; i++) {
    const Coordinate *own = &c->list[i];
    double value = own->parameter->value;
    x[i] = own->base == NO_PARAMETER ? value : fabs(value - c->list[own->base].parameter->value);
  }
}

void coordinates_set(Coordinates *c, const double *x) {
  for (int i = 0; i < c->count; i++) {
    const Coordinate *own = &c->list[i];
    c->values[i] = own->base == NO_PARAMETER ? x[i] : c->values[own->base] + own->sign * x[i];
  }
  for (size_t at = 0; at < c->n_numbers; at++)
    if (c->coordinate_of[at] != NO_PARAMETER)
      c->numbers[at] = c->values[c->coordinate_of[at]];
  memcpy(c->node->link_numbers, c->numbers + c->n_numbers - WHOLE_NUMBERS,
         sizeof c->node->link_numbers);
}

// Room for one block's columns, and the derivatives so far.
typedef struct {
  double *z, *cell_gradient, *spare;
  double *number_gradient;
  LinkGradient link_gradient;
} Work;

static bool is_valid_block(const Node *node, size_t count, const double *z) {
  size_t cells = count * (size_t)node->n_steps;
  bool valid = true;
  for (size_t i = 0; i < cells; i++)
    valid &= fabs(z[i]) < INFINITY;
  for (size_t i = count; node->link->parallel && i < cells; i++)
    valid &= z[i - count] < z[i];
  return valid;
}

// Returns the block's part of the objective, and leaves the derivative by each probability in
// `cell_gradient`.
static double weigh_block(const Rows *rows, const double *counts, const Work *work) {
  const Node *node = rows->node;
  size_t count = rows->count, cells = count * (size_t)node->n_states;
  double *p = work->cell_gradient, *logs = work->spare, objective = 0;
  link_apply(node, count, memcpy(p, work->z, count * (size_t)node->n_steps * sizeof *p), count);
  for (size_t i = 0; i < cells; i++)
    logs[i] = p[i] = MAX(p[i], SMALLEST_PROBABILITY);
  vmath_log(logs, cells);
  for (size_t s = 0; s < (size_t)node->n_states; s++, p += count, logs += count) {
    const double *own = counts + s * node->n_rows + rows->first;
    for (size_t i = 0; i < count; i++) {
      objective += own[i] * logs[i];
      p[i] = p[i] > SMALLEST_PROBABILITY ? own[i] / p[i] : 0;
    }
  }
  return objective;
}

static double add_block(const Coordinates *c, const Rows *rows, const double *counts, Work *work) {
  const Node *node = c->node;
  table_z(rows, work->z, rows->count);
  if (!is_valid_block(node, rows->count, work->z))
    return -INFINITY;
  double objective = weigh_block(rows, counts, work);
  link_derive(node, rows->count, work->z, work->cell_gradient, work->spare, &work->link_gradient);
  for (int s = 0; s < node->n_steps; s++) {
    const Step *step = &node->steps[s];
    step->rule->derive(
        step, rows, work->cell_gradient + (size_t)s * rows->count,
        (StepGradient){work->number_gradient + step_first_number(step, PARAMETER_ALPHA),
                       work->number_gradient + step_first_number(step, PARAMETER_BETA)});
  }
  return objective;
}

// The reverse of coordinates_set.
static void gather_gradient(const Coordinates *c, const Work *work, double *gradient) {
  double *last = work->number_gradient + c->n_numbers - WHOLE_NUMBERS;
  last[0] = work->link_gradient.scale;
  last[1] = work->link_gradient.guess;
  last[2] = work->link_gradient.slip;
  memset(gradient, 0, (size_t)c->count * sizeof *gradient);
  for (size_t at = 0; at < c->n_numbers; at++)
    if (c->coordinate_of[at] != NO_PARAMETER)
      gradient[c->coordinate_of[at]] += work->number_gradient[at];
  for (int i = c->count - 1; i >= 0; i--)
    if (c->list[i].base != NO_PARAMETER) {
      gradient[c->list[i].base] += gradient[i];
      gradient[i] *= c->list[i].sign;
    }
}

// The two may come as near to 1 as they were written, even where that is beyond the usual limit.
static bool has_room_for_guess_and_slip(const Coordinates *c) {
  double sum = c->node->guess + c->node->slip, rise = 0;
  for (int i = 0; i < c->count && sum > MOST_GUESS_AND_SLIP; i++)
    if (c->list[i].parameter->kind >= PARAMETER_GUESS)
      rise += c->values[i] - c->list[i].parameter->value;
  return rise <= 0;
}

double coordinates_objective(const Coordinates *c, const double *counts, double *gradient) {
  const Node *node = c->node;
  size_t block = MIN(table_block_rows(node), node->n_rows), cells = block * (size_t)node->n_states;
  g_autofree double *memory = g_new0(double, 3 * cells + c->n_numbers);
  Work work = {memory, memory + cells, memory + 2 * cells, .number_gradient = memory + 3 * cells};
  double objective = has_room_for_guess_and_slip(c) ? 0 : -INFINITY;
  for (size_t first = 0; first < node->n_rows && isfinite(objective); first += block)
    objective +=
        add_block(c, FRAME_ROWS(node, first, MIN(block, node->n_rows - first)), counts, &work);
  gather_gradient(c, &work, gradient);
  return objective;
}
