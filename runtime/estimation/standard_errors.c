// The observed information is that of the complete data less what the posteriors leave missing
// (Louis, 1982). Its columns are the estimates that are not at an edge, but for the likeliest cell
// of each written row, which is 1 less the others.
#include "runtime/estimation/estimator.h"

#include "base/definite.h"
#include "base/vmath.h"
#include "runtime/estimation/complete_information.h"

enum { MOST_COLUMNS = 10000, MATRICES = 3 };

// A matrix gets a share of the complete data's diagonal, and more until it is positive definite. A
// variance that owes more than MOST_FROM_RIDGE to that lies along a singular direction. The first
// share allows for a fit that has only nearly converged, and the second just for rounding.
static const double INFORMATION_RIDGE = 1e-6, PRODUCTS_RIDGE = 1e-11;
static const double RIDGE_GROWTH = 10, MOST_RIDGE = 1e6, MOST_FROM_RIDGE = 0.01;

// A prior hides such directions. They are looked for where it gives some of a variance; or much of
// it, where the people are so few that their scores could not span all directions anyway.
static const double SOME_FROM_PRIOR = 0.02, MUCH_FROM_PRIOR = 0.5, PEOPLE_A_COLUMN = 4;

typedef struct {
  Estimator *e;
  InformationColumns columns;
  const CellScores *scores;
  GArray *prior;            // of InformationEntry
  double *matrix, *inverse; // count by count
  double *diagonal, *ridge; // by column
  double *product;          // of the inverse with the estimate in hand
} ErrorSearch;

bool standard_errors_are_affordable(Estimator *e) {
  size_t n = e->fit->n_free;
  if (n <= MOST_COLUMNS)
    return run_affords(e->run, MATRICES * n * n * sizeof(double), "finding the standard errors");
  diag_hint(
      &e->run->diagnostics,
      diag_add_at(&e->run->diagnostics, SEVERITY_ERROR, NULL, 0, CODE_LIMIT,
                  "there are %zu free parameters, but standard errors are found for at most %d", n,
                  MOST_COLUMNS),
      "their time grows with the cube of that number; fit without them, and then with them "
      "while most nodes are fixed");
  return false;
}

static void add_entries(double *matrix, size_t n, const GArray *entries) {
  for (guint i = 0; i < entries->len; i++) {
    InformationEntry entry = g_array_index(entries, InformationEntry, i);
    matrix[(size_t)entry.row * n + (size_t)entry.column] += entry.value;
  }
}

static bool find_information(const ErrorSearch *s) {
  Estimator *e = s->e;
  size_t n = s->columns.count;
  if (!expectation_score_covariance(e->run, e->expectation, s->scores, n, s->matrix))
    return false;
  for (size_t i = 0; i < n * n; i++)
    s->matrix[i] = -s->matrix[i];
  g_autoptr(GArray) complete = g_array_new(FALSE, FALSE, sizeof(InformationEntry));
  complete_information(e, &s->columns, complete, s->prior);
  add_entries(s->matrix, n, complete);
  add_entries(s->matrix, n, s->prior);
  for (guint i = 0; i < complete->len; i++) {
    InformationEntry entry = g_array_index(complete, InformationEntry, i);
    s->diagonal[entry.row] += entry.row == entry.column ? fabs(entry.value) : 0;
  }
  return true;
}

static void invert(const ErrorSearch *s, double share) {
  size_t n = s->columns.count;
  memset(s->ridge, 0, n * sizeof *s->ridge);
  while (share < MOST_RIDGE && !run_is_cancelled(s->e->run)) {
    for (size_t i = 0; i < n; i++) {
      double ridge = share * MAX(s->diagonal[i], INFORMATION_RIDGE);
      s->matrix[i * n + i] += ridge - s->ridge[i];
      s->ridge[i] = ridge;
    }
    if (definite_invert(s->e->run, s->matrix, n, s->inverse))
      return;
    share *= RIDGE_GROWTH;
  }
  for (size_t i = 0; i < n * n; i++)
    s->inverse[i] = NAN;
}

// An estimate as a linear function of the columns.
typedef struct {
  int count;
  int columns[MAX_STATES];
  double slopes[MAX_STATES];
} Gradient;

static void add_slope(Gradient *gradient, int column, double slope) {
  if (column == NOT_A_COLUMN)
    return;
  gradient->columns[gradient->count] = column;
  gradient->slopes[gradient->count++] = slope;
}

// The derivative of r2_from_scale.
static void r2_gradient(const ErrorSearch *s, const Estimate *estimate, Gradient *gradient) {
  const Node *node = estimate->node;
  double change = 2 * estimate->after * (1 - estimate->after), squares = 0;
  add_slope(gradient, s->columns.of_parameter[estimate->parameter - s->e->table],
            -change / node->scale);
  g_autofree double *by_number = g_new0(double, node_number_count(node));
  for (int k = 0; k < node->steps->n_parents; k++)
    squares += node->steps->alpha[k] * node->steps->alpha[k];
  for (int k = 0; k < node->steps->n_parents; k++)
    by_number[k] = change * node->steps->alpha[k] / squares;
  const Part *part = s->e->fitted[node->index]->parts;
  double slopes[MAX_PART_PARAMETERS];
  part_pass_back(part, by_number, slopes);
  for (int k = 0; k < part->count && gradient->count < MAX_STATES; k++)
    if (slopes[k] != 0)
      add_slope(gradient, s->columns.of_parameter[part->parameters[k]], slopes[k]);
}

static void cell_gradient(const ErrorSearch *s, const Estimate *estimate, Gradient *gradient) {
  const Node *node = estimate->node;
  const int *columns = s->columns.of_cell + s->e->fitted[node->index]->first + estimate->row;
  int own = columns[(size_t)estimate->state * node->n_rows];
  for (size_t state = 0; own == REST_OF_ROW && state < (size_t)node->n_states; state++)
    if (columns[state * node->n_rows] >= 0)
      add_slope(gradient, columns[state * node->n_rows], -1);
  if (own >= 0)
    add_slope(gradient, own, 1);
}

// An estimate's variance by the inverse, and the parts that the ridge and the prior have in it.
typedef struct {
  double all, from_ridge, from_prior;
} Variance;

static Variance variance_along(const ErrorSearch *s, const Gradient *gradient) {
  size_t n = s->columns.count;
  double *y = memset(s->product, 0, n * sizeof *y);
  Variance variance = {0};
  for (int k = 0; k < gradient->count; k++)
    vmath_add_multiple(y, s->inverse + (size_t)gradient->columns[k] * n, n, gradient->slopes[k]);
  for (int k = 0; k < gradient->count; k++)
    variance.all += gradient->slopes[k] * y[gradient->columns[k]];
  for (size_t i = 0; i < n; i++)
    variance.from_ridge += s->ridge[i] * y[i] * y[i];
  for (guint i = 0; i < s->prior->len; i++) {
    InformationEntry entry = g_array_index(s->prior, InformationEntry, i);
    variance.from_prior += entry.value * y[entry.row] * y[entry.column];
  }
  return variance;
}

static void find_gradient(const ErrorSearch *s, const Estimate *estimate, Gradient *gradient) {
  ptrdiff_t index = estimate->parameter - s->e->table;
  gradient->count = 0;
  if (estimate->parameter->kind == PARAMETER_TABLE)
    cell_gradient(s, estimate, gradient);
  else if (s->e->unknowns[index].was_r2)
    r2_gradient(s, estimate, gradient);
  else
    add_slope(gradient, s->columns.of_parameter[index], 1);
}

static Variance variance_of(const ErrorSearch *s, const Estimate *estimate) {
  Gradient gradient;
  find_gradient(s, estimate, &gradient);
  return variance_along(s, &gradient);
}

static bool is_singular(Variance variance) {
  return !(variance.from_ridge <= MOST_FROM_RIDGE * variance.all);
}

// Adds those that lean on the prior to `doubtful`.
static void give_errors(const ErrorSearch *s, GPtrArray *doubtful) {
  const GArray *estimates = s->e->fit->estimates;
  bool are_few = s->e->fit->cases < PEOPLE_A_COLUMN * (double)s->columns.count;
  double least_share = are_few ? MUCH_FROM_PRIOR : SOME_FROM_PRIOR;
  for (guint i = 0; i < estimates->len; i++) {
    Estimate *estimate = &g_array_index(estimates, Estimate, i);
    Variance variance = estimate->is_at_edge ? (Variance){0} : variance_of(s, estimate);
    estimate->is_singular = is_singular(variance);
    if (variance.all == 0 || estimate->is_singular)
      continue;
    // To first order, the ridge has taken as much from the variance as it has a part in it.
    estimate->se = sqrt(variance.all + variance.from_ridge);
    if (variance.from_prior > least_share * variance.all)
      g_ptr_array_add(doubtful, estimate);
  }
}

// The covariances of all estimates by the inverse, or NULL with an error.
static double *find_covariance(const ErrorSearch *s) {
  Fit *fit = s->e->fit;
  const Estimate *estimates = ARRAY_ITEMS(fit->estimates, Estimate);
  size_t m = fit->estimates->len;
  if (!run_affords(s->e->run, m * m * sizeof(double), "keeping the covariances"))
    return NULL;
  double *covariance = ARENA_NEW(&fit->arena, double, m *m);
  Gradient gradient;
  for (size_t i = 0; i < m; i++) {
    if (isnan(estimates[i].se))
      continue;
    variance_of(s, &estimates[i]); // for its product
    for (size_t j = 0; j <= i; j++) {
      find_gradient(s, &estimates[j], &gradient);
      for (int k = 0; k < gradient.count; k++)
        covariance[i * m + j] += gradient.slopes[k] * s->product[gradient.columns[k]];
      covariance[j * m + i] = covariance[i * m + j];
    }
  }
  return covariance;
}

// The standard errors allow for the ridge. The correlations are kept, and the rest follows them.
static void match_errors(const Fit *fit) {
  size_t m = fit->estimates->len;
  g_autofree double *factors = g_new(double, m);
  for (size_t i = 0; i < m; i++)
    factors[i] = g_array_index(fit->estimates, Estimate, i).se / sqrt(fit->covariance[i * m + i]);
  for (size_t i = 0; i < m; i++)
    for (size_t j = 0; j < m; j++)
      fit->covariance[i * m + j] *= factors[i] * factors[j];
}

// The Hessian without the prior would not tell: off the likelihood's own maximum, it bends along
// a ridge that is level but curved.
static void withdraw_singular(const ErrorSearch *s, const GPtrArray *doubtful) {
  score_products(s->e, s->scores, s->columns.count, s->matrix);
  invert(s, PRODUCTS_RIDGE);
  for (guint i = 0; i < doubtful->len; i++) {
    Estimate *estimate = doubtful->pdata[i];
    estimate->is_singular = is_singular(variance_of(s, estimate));
    estimate->se = estimate->is_singular ? NAN : estimate->se;
  }
}

bool find_standard_errors(Estimator *e) {
  g_auto(Arena) arena = {0};
  g_autoptr(GArray) prior = g_array_new(FALSE, FALSE, sizeof(InformationEntry));
  g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
  ErrorSearch s = {e, information_columns(e, &arena), .prior = prior};
  size_t n = s.columns.count;
  s.scores = cell_scores_new(e, &s.columns, &arena);
  s.matrix = arena_take_bytes(&arena, n * n * sizeof(double));
  s.inverse = arena_take_bytes(&arena, n * n * sizeof(double));
  s.diagonal = ARENA_NEW(&arena, double, n);
  s.ridge = ARENA_NEW(&arena, double, n);
  s.product = ARENA_NEW(&arena, double, n);
  bool found = find_information(&s);
  if (found) {
    invert(&s, INFORMATION_RIDGE);
    give_errors(&s, doubtful);
  }
  if (found && e->options->covariance)
    found = (e->fit->covariance = find_covariance(&s)) != NULL;
  if (doubtful->len > 0)
    withdraw_singular(&s, doubtful);
  if (e->fit->covariance)
    match_errors(e->fit);
  return found && !run_is_cancelled(e->run);
}
