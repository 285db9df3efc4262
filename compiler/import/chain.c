// The first parents are found as by CPTtools' structMatrix, mcSearch and buildRegressions. Partial
// correlations shrink as skills that share a cause grow in number, so that alone can leave them
// independent; further parents are chosen by what they do for the implied correlations.
#include "compiler/import/chain.h"

#include "base/definite.h"
#include "base/indices.h"
#include "base/vmath.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <string.h>

#define DEFAULT_THRESHOLD 0.1
// A skill with less of its own variance is a combination of the others.
#define LEAST_RESIDUAL 1e-10
// Smaller differences are rounding, and do not break a tie.
#define NOISE 1e-12
// The share of the excess that other parents must take away to be worth the change.
#define LEAST_GAIN 0.01

enum { MOST_CHOSEN_PARENTS = 6, MOST_CANDIDATES = 200 };

// Once the skills are in order, they go by their places in it. So those before a skill are a run.
typedef struct {
  Chain *chain;
  int n;
  double *given;   // correlations; like the next two, n by n
  double *partial; // the sizes of the partial correlations
  double *implied; // covariances under the regressions so far; before those, room to work in
  double *units;   // 1 over each skill's implied standard deviation
  double *gaps;    // by how much the last skill that was implied correlates too little with each
  int *order;      // the skill in each place
  double threshold;
  bool seeks_fit;
} ChainBuilder;

static bool find_partial_correlations(const ChainBuilder *b) {
  int n = b->n;
  double *inverse = b->implied;
  if (!definite_invert(NULL, b->given, (size_t)n, inverse))
    return false;
  for (int i = 0; i < n; i++) {
    if (!(inverse[i * n + i] * LEAST_RESIDUAL < 1))
      return false;
    for (int j = 0; j < i; j++)
      b->partial[i * n + j] = b->partial[j * n + i] =
          fabs(inverse[i * n + j]) / sqrt(inverse[i * n + i] * inverse[j * n + j]);
  }
  return true;
}

static bool are_joined(const ChainBuilder *b, int skill, int other) {
  return b->partial[skill * b->n + other] > b->threshold;
}

// Maximum cardinality search: next comes the skill with the most neighbours already taken.
static void order_skills(const ChainBuilder *b, int root) {
  g_autofree int *neighbours = g_new0(int, (size_t)b->n);
  for (int place = 0, next = root; place < b->n; place++) {
    b->order[place] = next;
    neighbours[next] = -b->n;
    for (int i = 0; i < b->n; i++)
      if (are_joined(b, next, i))
        neighbours[i]++;
    next = (int)gsl_stats_int_max_index(neighbours, 1, (size_t)b->n);
  }
}

static void put_in_order(const ChainBuilder *b, double *matrix) {
  const double *old = memcpy(b->implied, matrix, (size_t)(b->n * b->n) * sizeof *matrix);
  for (int i = 0; i < b->n; i++)
    for (int j = 0; j < b->n; j++)
      matrix[i * b->n + j] = old[b->order[i] * b->n + b->order[j]];
}

// Parents stand in the order of the chain.
static void add_parent(Regression *r, int parent) {
  int k = r->count++;
  for (; k > 0 && r->parents[k - 1] > parent; k--)
    r->parents[k] = r->parents[k - 1];
  r->parents[k] = parent;
}

static void remove_parent(Regression *r, int k) {
  r->count--;
  memmove(r->parents + k, r->parents + k + 1, (size_t)(r->count - k) * sizeof *r->parents);
}

static bool has_parent(const Regression *r, int skill) {
  for (int k = 0; k < r->count; k++)
    if (r->parents[k] == skill)
      return true;
  return false;
}

static int weakest_parent(const ChainBuilder *b, const Regression *r) {
  const double *partial = b->partial + r->skill * b->n;
  int weakest = 0;
  for (int k = 1; k < r->count; k++)
    weakest = partial[r->parents[k]] < partial[r->parents[weakest]] + NOISE ? k : weakest;
  return weakest;
}

// False if there are too many.
static bool take_neighbours(const ChainBuilder *b, Regression *r) {
  for (int before = 0; before < r->skill; before++) {
    if (!are_joined(b, r->skill, before))
      continue;
    if (r->count == MAX_PARENTS)
      return false;
    add_parent(r, before);
    if (b->seeks_fit && r->count > MOST_CHOSEN_PARENTS)
      remove_parent(r, weakest_parent(b, r));
  }
  return true;
}

// Regresses within `covariances`, on the skill's given correlations. Returns the parent with the
// most negative coefficient, or -1. Any part of a positive definite matrix is one too, so there is
// a solution.
static int solve(const ChainBuilder *b, const double *covariances, Regression *r) {
  double among[MAX_PARENTS * MAX_PARENTS], own[MAX_PARENTS] = {0};
  for (int i = 0; i < r->count; i++) {
    const double *row = covariances + r->parents[i] * b->n;
    own[i] = b->given[r->skill * b->n + r->parents[i]] * sqrt(row[r->parents[i]]);
    r->coefficients[i] = own[i];
    for (int j = 0; j < r->count; j++)
      among[i * r->count + j] = row[r->parents[j]];
  }
  definite_solve(among, (size_t)r->count, r->coefficients);
  int worst = -1;
  r->residual = 1;
  for (int k = 0; k < r->count; k++) {
    r->residual -= r->coefficients[k] * own[k];
    if (r->coefficients[k] < (worst < 0 ? 0 : r->coefficients[worst]))
      worst = k;
  }
  return worst;
}

// `losses` may be NULL.
static void solve_without_negatives(const ChainBuilder *b, const double *covariances, Regression *r,
                                    GArray *losses) {
  for (int k; (k = solve(b, covariances, r)) >= 0; remove_parent(r, k))
    if (losses)
      g_array_append_vals(
          losses, &(Loss){b->order[r->skill], b->order[r->parents[k]], r->coefficients[k]}, 1);
}

// Fills in the skill's covariances with itself and with the skills before it, and the gaps.
static void imply(const ChainBuilder *b, const Regression *r) {
  double *row = b->implied + r->skill * b->n, variance = r->residual;
  memset(row, 0, (size_t)r->skill * sizeof *row);
  for (int k = 0; k < r->count; k++)
    vmath_add_multiple(row, b->implied + r->parents[k] * b->n, (size_t)r->skill,
                       r->coefficients[k]);
  for (int k = 0; k < r->count; k++)
    variance += r->coefficients[k] * row[r->parents[k]];
  row[r->skill] = variance;
  double unit = b->units[r->skill] = 1 / sqrt(variance);
  const double *given = b->given + r->skill * b->n;
  for (int other = 0; other < r->skill; other++)
    b->gaps[other] = given[other] - row[other] * unit * b->units[other];
}

// The sum of the squares of what the gaps have over the tolerance.
static double excess(const ChainBuilder *b, const Regression *r) {
  imply(b, r);
  double sum = 0;
  for (int other = 0; other < r->skill; other++) {
    double over = fabs(b->gaps[other]) - CHAIN_TOLERANCE;
    sum += over * (over + fabs(over)) / 2; // a branch here would be guessed wrongly too often
  }
  return sum;
}

// Takes `trial` for `best` if it lessens the excess. It is fitted to what the earlier regressions
// imply, so that it makes up for their errors.
static bool try_parents(const ChainBuilder *b, Regression trial, Regression *best, double *least) {
  solve_without_negatives(b, b->implied, &trial, NULL);
  double left = trial.residual > LEAST_RESIDUAL ? excess(b, &trial) : INFINITY;
  if (!(left < *least * (1 - LEAST_GAIN)))
    return false;
  *best = trial;
  *least = left;
  return true;
}

// Each trial takes time by the number of skills. So the more there are, the fewer are tried: those
// with the widest gaps, since a parent closes its own and narrows those of the skills like it.
static int find_candidates(const ChainBuilder *b, const Regression *r, int *candidates) {
  size_t widest[MOST_CANDIDATES];
  size_t count = (size_t)MIN(r->skill, MOST_CANDIDATES * MOST_CANDIDATES / b->n);
  imply(b, r);
  gsl_sort_largest_index(widest, count, b->gaps, 1, (size_t)r->skill);
  for (size_t i = 0; i < count; i++)
    candidates[i] = (int)widest[i];
  qsort(candidates, count, sizeof *candidates, compare_indices);
  return (int)count;
}

// Adds the parent that helps most. A skill without room gives up its weakest for that one.
static bool add_best_parent(const ChainBuilder *b, Regression *r, double *least) {
  int candidates[MOST_CANDIDATES], count = find_candidates(b, r, candidates);
  Regression start = *r;
  if (start.count == MOST_CHOSEN_PARENTS)
    remove_parent(&start, (int)gsl_stats_min_index(start.coefficients, 1, MOST_CHOSEN_PARENTS));
  bool added = false;
  for (int i = 0; *least > 0 && i < count; i++) {
    if (has_parent(&start, candidates[i]))
      continue;
    Regression trial = start;
    add_parent(&trial, candidates[i]);
    added |= try_parents(b, trial, r, least);
  }
  return added;
}

static void seek_fit(const ChainBuilder *b, Regression *r) {
  double least = excess(b, r);
  try_parents(b, *r, r, &least);
  while (least > 0 && add_best_parent(b, r, &least))
    continue;
}

// From here on the regression names the skills themselves, and not their places.
static void accept(const ChainBuilder *b, Regression *r) {
  imply(b, r);
  Misfit *worst = &b->chain->worst;
  for (int other = 0; other < r->skill; other++) {
    b->implied[other * b->n + r->skill] = b->implied[r->skill * b->n + other];
    if (r->skill == 1 || fabs(b->gaps[other]) > fabs(worst->gap) + NOISE)
      *worst = (Misfit){b->order[r->skill], b->order[other], b->given[r->skill * b->n + other],
                        b->gaps[other]};
  }
  r->skill = b->order[r->skill];
  for (int k = 0; k < r->count; k++)
    r->parents[k] = b->order[r->parents[k]];
}

static void regress_all(const ChainBuilder *b) {
  for (int place = 0; place < b->n; place++) {
    Regression *r = &b->chain->regressions[place];
    r->skill = place;
    if (!take_neighbours(b, r)) {
      b->chain->crowded = b->order[place];
      return;
    }
    solve_without_negatives(b, b->given, r, b->chain->losses);
    if (b->seeks_fit)
      seek_fit(b, r);
    accept(b, r);
  }
}

bool chain_find(Chain *chain, double *correlations, int n, int root, double threshold) {
  size_t count = (size_t)n;
  g_autofree double *partial = g_new0(double, count *count);
  g_autofree double *implied = g_new0(double, count *count);
  g_autofree double *units = g_new(double, count), *gaps = g_new(double, count);
  g_autofree int *order = g_new0(int, count);
  ChainBuilder b = {chain, n,     correlations,          partial, implied, units,
                    gaps,  order, .threshold = threshold};
  if (isnan(threshold)) {
    b.threshold = DEFAULT_THRESHOLD;
    b.seeks_fit = true;
  }
  if (!find_partial_correlations(&b))
    return false;
  chain->crowded = -1;
  order_skills(&b, root);
  put_in_order(&b, correlations);
  put_in_order(&b, partial);
  regress_all(&b);
  return true;
}
