#include "runtime/estimation/optimise.h"

#include "base/definite.h"
#include "base/vmath.h"

#include <float.h>
#include <math.h>

enum { MOST_STEPS = 200, MOST_TRIALS = 14 };

static const double SUFFICIENT_RISE = 1e-4, SUFFICIENT_BEND = 0.9;

// It ends when what is left is this share of what has been gained, or below rounding.
static const double LEFT_OVER = 1e-4, ROUNDING = 4 * DBL_EPSILON;

static const double RIDGE = 1e-9; // of the diagonal, since the curvature may be singular

typedef struct {
  double objective, *x, *gradient;
} Iterate;

typedef struct {
  const Problem *problem;
  size_t n;
  Iterate here, trial, best;
  double *inverse; // of minus the Hessian, n by n
  double *direction, *step, *bend, *product;
  bool *held; // at an edge, and pushing outward
} Optimiser;

static double dot(const double *a, const double *b, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

static void swap_points(Iterate *a, Iterate *b) {
  Iterate kept = *a;
  *a = *b;
  *b = kept;
}

Curvature curvature_new(size_t count, Arena *arena) {
  return (Curvature){ARENA_NEW(arena, double, count *count),
                     .inverse = ARENA_NEW(arena, double, count *count),
                     .held = ARENA_NEW(arena, bool, count)};
}

double *curvature_clear(Curvature *curvature, size_t count) {
  curvature->has_inverse = false;
  return memset(curvature->matrix, 0, count * count * sizeof(double));
}

// The ridge grows with the gradient, so that a number without curvature moves by its reach.
static void invert_curvature(Optimiser *c, Curvature *curvature) {
  size_t n = c->n;
  double *damped = c->inverse;
  for (size_t i = 0; i < n; i++) {
    for (size_t k = 0; k < n; k++)
      damped[i * n + k] = c->held[i] || c->held[k] ? 0 : curvature->matrix[i * n + k];
    double least = fabs(c->here.gradient[i]) / c->problem->ranges[i].reach + 1e-12;
    damped[i * n + i] = MAX(curvature->matrix[i * n + i] * (1 + RIDGE), least);
  }
  bool inverted = definite_invert(NULL, damped, n, curvature->inverse);
  for (size_t i = 0; i < n; i++) {
    if (!inverted)
      memset(curvature->inverse + i * n, 0, n * sizeof(double));
    if (!inverted || c->held[i])
      curvature->inverse[i * n + i] = c->held[i] ? 0 : 1 / damped[i * n + i];
  }
  memcpy(curvature->held, c->held, n * sizeof *c->held);
  curvature->has_inverse = true;
}

// Numbers that are held have a row and a column of zeros, which no update changes.
static void forget_updates(Optimiser *c) {
  Curvature *curvature = c->problem->curvature;
  if (!curvature->has_inverse || !ARRAYS_EQUAL(curvature->held, c->held, c->n))
    invert_curvature(c, curvature);
  memcpy(c->inverse, curvature->inverse, c->n * c->n * sizeof *c->inverse);
}

// Returns whether the set of held numbers has changed.
static bool hold_at_edges(Optimiser *c) {
  bool changed = false;
  for (size_t i = 0; i < c->n; i++) {
    const Extent *range = &c->problem->ranges[i];
    double x = c->here.x[i], slope = c->here.gradient[i];
    bool held = (x <= range->lower && slope <= 0) || (x >= range->upper && slope >= 0);
    changed |= held != c->held[i];
    c->held[i] = held;
  }
  return changed;
}

static void times_inverse(const Optimiser *c, const double *vector, double factor, double *out) {
  memset(out, 0, c->n * sizeof *out);
  for (size_t i = 0; i < c->n; i++)
    vmath_add_multiple(out, c->inverse + i * c->n, c->n, factor * vector[i]);
}

// Returns the slope along the new direction.
static double choose_direction(Optimiser *c) {
  times_inverse(c, c->here.gradient, 1, c->direction);
  return dot(c->direction, c->here.gradient, c->n);
}

// Returns whether the box cut the step short.
static bool try_step(Optimiser *c, double length) {
  bool cut = false;
  for (size_t i = 0; i < c->n; i++) {
    double free = c->here.x[i] + length * c->direction[i];
    c->trial.x[i] = CLAMP(free, c->problem->ranges[i].lower, c->problem->ranges[i].upper);
    c->step[i] = c->trial.x[i] - c->here.x[i];
    cut |= c->trial.x[i] != free;
  }
  c->trial.objective = c->problem->objective(c->problem->context, c->trial.x, c->trial.gradient);
  c->problem->curvature->evaluations++;
  return cut;
}

// Leaves a higher point in `best`, or returns false with the nearest one tried in `trial`.
static bool search_line(Optimiser *c) {
  double length = 1, too_short = 0, too_long = INFINITY;
  for (size_t i = 0; i < c->n; i++)
    length = MIN(length, c->problem->ranges[i].reach / fabs(c->direction[i]));
  double slack = ROUNDING * fabs(c->here.objective);
  for (int trials = 0; trials < MOST_TRIALS; trials++) {
    bool cut = try_step(c, length);
    double promised = dot(c->here.gradient, c->step, c->n);
    if (promised > 0 &&
        c->trial.objective >= c->here.objective + SUFFICIENT_RISE * promised - slack) {
      swap_points(&c->trial, &c->best);
      if (cut || dot(c->best.gradient, c->step, c->n) <= SUFFICIENT_BEND * promised)
        return true;
      too_short = length;
    } else {
      too_long = length;
    }
    if (isinf(too_long))
      length *= 2;
    else
      length = too_short > 0 ? (too_short + too_long) / 2 : length / 4;
  }
  return too_short > 0;
}

// The BFGS update from the gradients here and at `other`. Returns false if they teach nothing.
static bool learn_curvature(Optimiser *c, const Iterate *other) {
  size_t n = c->n;
  for (size_t i = 0; i < n; i++) {
    c->step[i] = other->x[i] - c->here.x[i];
    c->bend[i] = c->here.gradient[i] - other->gradient[i];
  }
  double along = dot(c->step, c->bend, n);
  if (!(along > 1e-100))
    return false;
  times_inverse(c, c->bend, 1 / along, c->product);
  double weight = (1 + dot(c->bend, c->product, n)) / along;
  for (size_t i = 0; i < n; i++) {
    vmath_add_multiple(c->inverse + i * n, c->step, n, weight * c->step[i] - c->product[i]);
    vmath_add_multiple(c->inverse + i * n, c->product, n, -c->step[i]);
  }
  return true;
}

static void ascend(Optimiser *c) {
  double start = c->here.objective;
  size_t stalls = 0;
  for (size_t steps = 0; steps < MOST_STEPS + 2 * c->n; steps++) {
    if (hold_at_edges(c) || steps == 0)
      forget_updates(c);
    double enough = MAX(LEFT_OVER * (c->here.objective - start), ROUNDING / 64 * fabs(start));
    if (!(choose_direction(c) > enough + 1e-14))
      return;
    if (search_line(c)) {
      learn_curvature(c, &c->best);
      swap_points(&c->here, &c->best);
    } else if (!isfinite(c->trial.objective) || ++stalls > c->n + 2 ||
               !learn_curvature(c, &c->trial)) {
      // Otherwise this is a kink, and the gradient just across it has shown which way it runs.
      return;
    }
  }
}

double optimise(const Problem *problem, double *x) {
  size_t n = (size_t)problem->count;
  Optimiser c = {problem, n, .held = g_new0(bool, n)};
  double **vectors[] = {&c.here.x, &c.here.gradient, &c.trial.x,   &c.trial.gradient,
                        &c.best.x, &c.best.gradient, &c.direction, &c.step,
                        &c.bend,   &c.product};
  c.inverse = g_new0(double, n *(n + G_N_ELEMENTS(vectors)));
  for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
    *vectors[i] = c.inverse + n * (n + i);

  memcpy(c.here.x, x, n * sizeof *x);
  double start = c.here.objective = problem->objective(problem->context, x, c.here.gradient);
  problem->curvature->evaluations = 0;
  ascend(&c);
  double gain = c.here.objective - start;
  if (gain >= -ROUNDING * fabs(start))
    memcpy(x, c.here.x, n * sizeof *x);
  g_free(c.inverse);
  g_free(c.held);
  return gain > 0 ? gain : 0;
}
