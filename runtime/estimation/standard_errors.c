// The observed information is that of the complete data less what the posteriors leave missing
// (Louis, 1982). Its columns are the estimates that are not at an edge, but for the likeliest cell
// of each written row, which is 1 less the others.
#include "runtime/estimation/estimator.h"

#include "base/definite.h"
#include "runtime/estimation/complete_information.h"

enum { MOST_COLUMNS = 5000, MATRICES = 3 };

// The information gets this share of the complete data's diagonal, and more until it is positive
// definite. A variance that owes more than MOST_FROM_RIDGE to that has none of its own.
static const double FIRST_RIDGE = 1e-6, RIDGE_GROWTH = 10, MOST_FROM_RIDGE = 0.01;

// Nor has one that the prior holds more than the responses do, by this share.
static const double MOST_FROM_PRIOR = 2.0 / 3;

typedef struct {
  Estimator *e;
  InformationColumns columns;
  double *covariance;
  double *ridge;   // by column
  GArray *prior;   // of InformationEntry
  double *product; // of the covariance with the estimate in hand
} ErrorSearch;

static size_t count_free(const Estimator *e) {
  size_t count = 0;
  for (size_t i = 0; i < e->n_clusters; i++)
    count += e->clusters[i].count;
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++)
    for (size_t row = 0; !fitted->node->link && row < fitted->node->n_rows; row++)
      count += written_row_freedom(fitted, row);
  return count;
}

bool standard_errors_are_affordable(Estimator *e) {
  size_t n = count_free(e);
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

static bool find_covariance(ErrorSearch *s, Arena *arena) {
  Estimator *e = s->e;
  size_t n = s->columns.count;
  g_autofree double *information = g_new(double, n *n + 1);
  if (!expectation_score_covariance(e->run, e->expectation, cell_scores_new(e, &s->columns, arena),
                                    n, information))
    return false;
  for (size_t i = 0; i < n * n; i++)
    information[i] = -information[i];
  g_autoptr(GArray) complete = g_array_new(FALSE, FALSE, sizeof(InformationEntry));
  complete_information(e, &s->columns, complete, s->prior);
  add_entries(information, n, complete);
  add_entries(information, n, s->prior);
  double *diagonal = ARENA_NEW(arena, double, n);
  for (guint i = 0; i < complete->len; i++) {
    InformationEntry entry = g_array_index(complete, InformationEntry, i);
    diagonal[entry.row] += entry.row == entry.column ? fabs(entry.value) : 0;
  }
  for (double share = FIRST_RIDGE; share < 1 / FIRST_RIDGE; share *= RIDGE_GROWTH) {
    for (size_t i = 0; i < n; i++) {
      double ridge = share * MAX(diagonal[i], FIRST_RIDGE);
      information[i * n + i] += ridge - s->ridge[i];
      s->ridge[i] = ridge;
    }
    if (definite_invert(information, n, s->covariance))
      return true;
  }
  for (size_t i = 0; i < n * n; i++)
    s->covariance[i] = NAN;
  return true;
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

static void give_error(const ErrorSearch *s, Estimate *estimate, const Gradient *gradient) {
  size_t n = s->columns.count;
  double *y = memset(s->product, 0, n * sizeof *y), variance = 0, from_ridge = 0, from_prior = 0;
  for (int k = 0; k < gradient->count; k++)
    for (size_t i = 0; i < n; i++)
      y[i] += gradient->slopes[k] * s->covariance[(size_t)gradient->columns[k] * n + i];
  for (int k = 0; k < gradient->count; k++)
    variance += gradient->slopes[k] * y[gradient->columns[k]];
  for (size_t i = 0; i < n; i++)
    from_ridge += s->ridge[i] * y[i] * y[i];
  for (guint i = 0; i < s->prior->len; i++) {
    InformationEntry entry = g_array_index(s->prior, InformationEntry, i);
    from_prior += entry.value * y[entry.row] * y[entry.column];
  }
  estimate->is_singular =
      !(from_ridge <= MOST_FROM_RIDGE * variance && from_prior <= MOST_FROM_PRIOR * variance);
  // To first order, the ridge has taken as much from the variance as it has a part in it.
  estimate->se = estimate->is_singular ? NAN : sqrt(variance + from_ridge);
}

bool find_standard_errors(Estimator *e) {
  Arena arena = {0};
  g_autoptr(GArray) prior = g_array_new(FALSE, FALSE, sizeof(InformationEntry));
  ErrorSearch s = {e, information_columns(e, &arena), .prior = prior};
  size_t n = s.columns.count;
  s.covariance = arena_take_bytes(&arena, n * n * sizeof(double));
  s.ridge = ARENA_NEW(&arena, double, n);
  s.product = ARENA_NEW(&arena, double, n);
  bool found = find_covariance(&s, &arena);
  for (guint i = 0; found && i < e->fit->estimates->len; i++) {
    Estimate *estimate = &g_array_index(e->fit->estimates, Estimate, i);
    ptrdiff_t index = estimate->parameter - e->table;
    Gradient gradient;
    gradient.count = 0;
    if (estimate->parameter->kind == PARAMETER_TABLE)
      cell_gradient(&s, estimate, &gradient);
    else if (e->unknowns[index].was_r2)
      r2_gradient(&s, estimate, &gradient);
    else
      add_slope(&gradient, s.columns.of_parameter[index], 1);
    estimate->is_at_edge |= gradient.count == 0;
    if (!estimate->is_at_edge)
      give_error(&s, estimate, &gradient);
  }
  arena_free(&arena);
  return found;
}
