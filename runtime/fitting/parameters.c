#include "runtime/fitting/parameters.h"

#include "runtime/base/vmath.h"
#include "runtime/formula.h"
#include "runtime/links.h"
#include "runtime/table.h"

#include <math.h>

// Estimates that the responses do not hold back stop here. Each range is widened for a node whose
// written value, or whose parents' values, are of another size.
static const double LEAST_ALPHA = 1e-4, MOST_ALPHA = 25, MOST_BETA = 20, LEAST_GAP = 1e-4,
                    LEAST_SCALE = 0.01, MOST_SCALE = 25, MOST_GUESS_AND_SLIP = 0.9999;

enum { NODE_NUMBERS = 3 }; // scale, guess and slip

typedef struct {
  Parameters *p;
  double theta_size; // the largest of the parents' values, without its sign

  // For alpha and for beta, by parent + 1: the parameter that steps share.
  int shared[2][MAX_PARENTS + 1];
  int below[MAX_PARENTS + 1]; // likewise, the beta of the step below
} Lister;

static double largest_theta(const Node *node) {
  double largest = 0;
  for (int k = 0; k < node->n_parents; k++)
    for (int s = 0; s < node->parents[k]->n_states; s++)
      largest = MAX(largest, fabs(node->parents[k]->values[s]));
  return largest > 0 ? largest : 1;
}

static Extent range_of(const Lister *l, Fixed kind, double start) {
  double most_beta = MOST_BETA + fabs(start) + 2 * l->theta_size;
  if (kind == FIXED_ALPHA)
    return (Extent){MIN(LEAST_ALPHA, start / 100),
                    MAX(MOST_ALPHA / MIN(l->theta_size, 1), 4 * start),
                    MAX(start, 1 / l->theta_size)};
  if (kind == FIXED_BETA)
    return (Extent){-most_beta, most_beta, most_beta / MOST_BETA};
  if (kind == FIXED_SCALE)
    return (Extent){MIN(LEAST_SCALE, start / 4), MAX(MOST_SCALE, 4 * start), start / 2};
  return (Extent){0, MAX(MOST_GUESS_AND_SLIP, start), 0.1};
}

static int add_parameter(Lister *l, Fixed kind, int step, int parent, double start) {
  Parameters *p = l->p;
  p->list[p->count] = (Parameter){kind, step, parent, start, NO_PARAMETER, 1};
  p->ranges[p->count] = range_of(l, kind, start);
  return p->count++;
}

// A built-in rule's Z falls as any beta rises. Of a user's rule that is known only from the order
// in which single betas were written; otherwise parameters_height alone keeps the curves apart.
static void measure_from_below(Lister *l, const Rule *rule, int index) {
  Parameter *own = &l->p->list[index];
  int base = l->below[own->parent + 1];
  l->below[own->parent + 1] = index;
  if (base == NO_PARAMETER || l->p->list[base].step != own->step + 1)
    return;
  double gap = own->before - l->p->list[base].before;
  if (rule->formula ? rule->beta == SHAPE_VECTOR : gap < 0)
    return;
  own->base = base;
  own->sign = gap < 0 ? -1 : 1;
  Extent *range = &l->p->ranges[index];
  range->lower = MIN(LEAST_GAP, fabs(gap));
  range->upper = MAX(range->upper, fabs(gap));
}

static bool can_move(const Node *node, const Rule *rule, Fixed kind, double value) {
  if (node->fixed & kind || !node->link->derive)
    return false;
  if (rule->formula && !formula_uses(rule->formula, kind == FIXED_ALPHA ? OP_ALPHA : OP_BETA))
    return false;
  return kind == FIXED_ALPHA ? value != 0 : isfinite(value);
}

static int step_parameter(Lister *l, Fixed kind, int s, int slot) {
  const Node *node = l->p->node;
  const Step *step = &node->steps[s];
  bool is_alpha = kind == FIXED_ALPHA;
  double value = is_alpha ? step->alpha[slot] : step->beta[slot];
  if (!can_move(node, step->rule, kind, value))
    return NO_PARAMETER;
  bool by_parent = (is_alpha ? step->rule->alpha : step->rule->beta) == SHAPE_VECTOR;
  int parent = by_parent ? step->parents[slot] : NO_PARENT;
  if (is_alpha ? step->alpha_shared || node->link->parallel : step->beta_shared) {
    int *shared = &l->shared[is_alpha][node->n_parents == 1 ? 0 : parent + 1];
    if (*shared == NO_PARAMETER)
      *shared = add_parameter(l, kind, ALL_STEPS, parent, value);
    return *shared;
  }
  int index = add_parameter(l, kind, s, parent, value);
  if (node->link->parallel)
    measure_from_below(l, step->rule, index);
  return index;
}

static void list_step_parameters(Lister *l, Fixed kind) {
  Parameters *p = l->p;
  for (int s = p->node->n_steps - 1; s >= 0; s--) {
    const Step *step = &p->node->steps[s];
    int *parameter_of =
        p->parameter_of + ((kind == FIXED_ALPHA ? step->alpha : step->beta) - p->numbers);
    int count = kind == FIXED_ALPHA ? step_alpha_count(step) : step_beta_count(step);
    for (int slot = 0; slot < count; slot++)
      parameter_of[slot] = step_parameter(l, kind, s, slot);
  }
}

static void list_node_parameters(Lister *l) {
  Parameters *p = l->p;
  const Node *node = p->node;
  const Fixed kinds[NODE_NUMBERS] = {FIXED_SCALE, FIXED_GUESS, FIXED_SLIP};
  const bool present[NODE_NUMBERS] = {node->link->one_step, node->has_guess, node->has_slip};
  const double values[NODE_NUMBERS] = {node->scale, node->guess, node->slip};
  for (size_t i = 0, at = p->n_numbers - NODE_NUMBERS; i < NODE_NUMBERS; i++, at++) {
    p->numbers[at] = values[i];
    p->parameter_of[at] = present[i] && !(node->fixed & kinds[i])
                              ? add_parameter(l, kinds[i], ALL_STEPS, NO_PARENT, values[i])
                              : NO_PARAMETER;
  }
}

static double *move_numbers(double **numbers, int count, double *to) {
  for (int i = 0; i < count; i++)
    to[i] = (*numbers)[i];
  *numbers = to;
  return to + count;
}

static void copy_steps(Parameters *p, Arena *arena) {
  Node *node = p->node;
  Step *steps = node->steps = arena_copy(arena, node->steps, (size_t)node->n_steps * sizeof(Step));
  for (int s = 0; s < node->n_steps; s++)
    p->n_numbers += (size_t)(step_alpha_count(&steps[s]) + step_beta_count(&steps[s]));
  double *next = p->numbers = ARENA_NEW(arena, double, p->n_numbers);
  for (int s = 0; s < node->n_steps; s++) {
    next = move_numbers(&steps[s].alpha, step_alpha_count(&steps[s]), next);
    next = move_numbers(&steps[s].beta, step_beta_count(&steps[s]), next);
  }
}

void parameters_init(Parameters *p, Node *node, Arena *arena) {
  *p = (Parameters){node, .n_numbers = NODE_NUMBERS};
  copy_steps(p, arena);
  p->list = ARENA_NEW(arena, Parameter, p->n_numbers);
  p->ranges = ARENA_NEW(arena, Extent, p->n_numbers);
  p->values = ARENA_NEW(arena, double, p->n_numbers);
  p->parameter_of = ARENA_NEW(arena, int, p->n_numbers);
  Lister l = {p, .theta_size = largest_theta(node)};
  for (int k = 0; k <= MAX_PARENTS; k++)
    l.shared[0][k] = l.shared[1][k] = l.below[k] = NO_PARAMETER;
  list_step_parameters(&l, FIXED_ALPHA);
  list_step_parameters(&l, FIXED_BETA);
  list_node_parameters(&l);
}

void parameters_start(const Parameters *p, double *x) {
  for (int i = 0; i < p->count; i++) {
    const Parameter *own = &p->list[i];
    x[i] = own->base == NO_PARAMETER ? own->before : fabs(own->before - p->list[own->base].before);
  }
}

void parameters_set(Parameters *p, const double *x) {
  for (int i = 0; i < p->count; i++) {
    const Parameter *own = &p->list[i];
    p->values[i] = own->base == NO_PARAMETER ? x[i] : p->values[own->base] + own->sign * x[i];
  }
  for (size_t at = 0; at < p->n_numbers; at++)
    if (p->parameter_of[at] != NO_PARAMETER)
      p->numbers[at] = p->values[p->parameter_of[at]];
  const double *last = p->numbers + p->n_numbers - NODE_NUMBERS;
  p->node->scale = last[0], p->node->guess = last[1], p->node->slip = last[2];
}

// Room for one block's columns, and the derivatives so far.
typedef struct {
  double *z, *by, *spare;
  double *by_number;
  LinkGradient by_link;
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

// Returns the block's part of the height, and leaves the derivative by each probability in `by`.
static double weigh_block(const Rows *rows, const double *counts, const Work *work) {
  const Node *node = rows->node;
  size_t count = rows->count, cells = count * (size_t)node->n_states;
  double *p = work->by, *logs = work->spare, height = 0;
  link_apply(node, count, memcpy(p, work->z, count * (size_t)node->n_steps * sizeof *p), count);
  for (size_t i = 0; i < cells; i++)
    logs[i] = p[i] = MAX(p[i], SMALLEST_PROBABILITY);
  vmath_log(logs, cells);
  for (size_t s = 0; s < (size_t)node->n_states; s++, p += count, logs += count) {
    const double *own = counts + s * node->n_rows + rows->first;
    for (size_t i = 0; i < count; i++) {
      height += own[i] * logs[i];
      p[i] = p[i] > SMALLEST_PROBABILITY ? own[i] / p[i] : 0;
    }
  }
  return height;
}

static double add_block(const Parameters *p, const Rows *rows, const double *counts, Work *work) {
  const Node *node = p->node;
  table_z(rows, work->z, rows->count);
  if (!is_valid_block(node, rows->count, work->z))
    return -INFINITY;
  double height = weigh_block(rows, counts, work);
  link_derive(node, rows->count, work->z, work->by, work->spare, &work->by_link);
  for (int s = 0; s < node->n_steps; s++) {
    const Step *step = &node->steps[s];
    step_derive(step, rows, work->by + (size_t)s * rows->count,
                (StepGradient){work->by_number + (step->alpha - p->numbers),
                               work->by_number + (step->beta - p->numbers)});
  }
  return height;
}

// The reverse of parameters_set.
static void gather_gradient(const Parameters *p, const Work *work, double *gradient) {
  double *last = work->by_number + p->n_numbers - NODE_NUMBERS;
  last[0] = work->by_link.scale, last[1] = work->by_link.guess, last[2] = work->by_link.slip;
  memset(gradient, 0, (size_t)p->count * sizeof *gradient);
  for (size_t at = 0; at < p->n_numbers; at++)
    if (p->parameter_of[at] != NO_PARAMETER)
      gradient[p->parameter_of[at]] += work->by_number[at];
  for (int i = p->count - 1; i >= 0; i--)
    if (p->list[i].base != NO_PARAMETER) {
      gradient[p->list[i].base] += gradient[i];
      gradient[i] *= p->list[i].sign;
    }
}

// The two may come as near to 1 as they were written, even where that is beyond the usual limit.
static bool has_room_for_guess_and_slip(const Parameters *p) {
  double sum = p->node->guess + p->node->slip, rise = 0;
  for (int i = 0; i < p->count && sum > MOST_GUESS_AND_SLIP; i++)
    if (p->list[i].kind & (FIXED_GUESS | FIXED_SLIP))
      rise += p->values[i] - p->list[i].before;
  return rise <= 0;
}

double parameters_height(const Parameters *p, const double *counts, double *gradient) {
  const Node *node = p->node;
  size_t block = MIN(table_block_rows(node), node->n_rows), cells = block * (size_t)node->n_states;
  g_autofree double *memory = g_new0(double, 3 * cells + p->n_numbers);
  Work work = {memory, memory + cells, memory + 2 * cells, .by_number = memory + 3 * cells};
  double height = has_room_for_guess_and_slip(p) ? 0 : -INFINITY;
  for (size_t first = 0; first < node->n_rows && isfinite(height); first += block)
    height +=
        add_block(p, FRAME_ROWS(node, first, MIN(block, node->n_rows - first)), counts, &work);
  gather_gradient(p, &work, gradient);
  return height;
}
