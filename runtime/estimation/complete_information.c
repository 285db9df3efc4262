#include "runtime/estimation/complete_information.h"

#include "runtime/estimation/jacobian.h"

// Of a parameter's reach. The gradient is exact, so its central difference has about ten digits.
static const double NUDGE = 1e-5;

// Where a wider nudge changes a second derivative by this share, there is a kink.
static const double WIDER = 8, KINK = 0.01;

static void give_row_columns(InformationColumns *columns, const FittedNode *fitted,
                             const Estimate *row) {
  const Node *node = fitted->node;
  int likeliest = 0;
  for (int s = 0; s < node->n_states; s++)
    likeliest = row[s].after > row[likeliest].after ? s : likeliest;
  for (int s = 0; s < node->n_states; s++) {
    int *column = &columns->of_cell[fitted->first + (size_t)s * node->n_rows + row->row];
    if (s == likeliest)
      *column = REST_OF_ROW;
    else if (!row[s].is_at_edge)
      *column = (int)columns->count++;
  }
}

static int *no_columns(Arena *arena, size_t count) {
  return memset(arena_take_bytes(arena, count * sizeof(int)), 0xFF, count * sizeof(int));
}

InformationColumns information_columns(const Estimator *e, Arena *arena) {
  InformationColumns columns = {0, no_columns(arena, e->model->n_parameters),
                                no_columns(arena, e->dimension)};
  for (guint i = 0; i < e->fit->estimates->len; i++) {
    const Estimate *estimate = &g_array_index(e->fit->estimates, Estimate, i);
    const Parameter *parameter = estimate->parameter;
    if (parameter->kind == PARAMETER_TABLE && estimate->state == 0)
      give_row_columns(&columns, e->fitted[parameter->node], estimate);
    else if (parameter->kind != PARAMETER_TABLE && !parameter->held && !estimate->is_at_edge)
      columns.of_parameter[parameter - e->table] = (int)columns.count++;
  }
  return columns;
}

// The scores of cells

static CellSlope *add_score(CellSlope *next, int column, double slope) {
  if (column >= 0 && slope != 0)
    *next++ = (CellSlope){column, slope};
  return next;
}

static CellScore keep_scores(Arena *arena, const CellSlope *first, const CellSlope *end) {
  const CellSlope *copy = arena_copy(arena, first, (size_t)(end - first) * sizeof *first);
  return (CellScore){copy, copy + (end - first)};
}

static void score_part(const Part *part, const int *columns, CellScore *cells, Arena *arena) {
  g_autofree Jacobian *jacobian = jacobian_new(part);
  for (size_t row = 0; row < part_variant(part)->n_rows; row++) {
    jacobian_at_row(jacobian, row);
    for (int s = 0; s < part->node->n_states; s++) {
      const double *slopes = jacobian_of_cell(jacobian, s);
      CellSlope found[MAX_PART_PARAMETERS], *end = found;
      for (int k = 0; k < part->count; k++)
        end = add_score(end, columns[part->parameters[k]], slopes[k]);
      cells[(size_t)s * part->node->n_rows + part_first_row(part) + row] =
          keep_scores(arena, found, end);
    }
  }
}

static void score_written(const FittedNode *fitted, const int *columns, CellScore *cells,
                          Arena *arena) {
  size_t n_rows = fitted->node->n_rows, count = node_cells(fitted->node);
  for (size_t cell = 0; cell < count; cell++) {
    CellSlope found[MAX_STATES], *end = add_score(found, columns[cell], 1 / fitted->frame[cell]);
    for (size_t other = cell % n_rows; columns[cell] == REST_OF_ROW && other < count;
         other += n_rows)
      end = add_score(end, columns[other], -1 / fitted->frame[cell]);
    cells[cell] = keep_scores(arena, found, end);
  }
}

CellScores *cell_scores_new(const Estimator *e, const InformationColumns *columns, Arena *arena) {
  CellScores *by_node = ARENA_NEW(arena, CellScores, e->model->n_nodes);
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++) {
    CellScore *cells = ARENA_NEW(arena, CellScore, node_cells(fitted->node));
    by_node[fitted->node->index] = cells;
    if (!fitted->node->link)
      score_written(fitted, columns->of_cell + fitted->first, cells, arena);
    for (int v = 0; fitted->node->link && v < node_variant_count(fitted->node); v++)
      score_part(&fitted->parts[v], columns->of_parameter, cells, arena);
  }
  return by_node;
}

typedef struct {
  const Estimator *e;
  const CellScores *by_node;
  size_t n;
  double *matrix, *score, *counts;
} ScoreProducts;

static void add_node_score(const ScoreProducts *sum, int node) {
  const CellScore *own = sum->by_node[node];
  if (!own)
    return;
  expectation_read_counts(sum->e->expectation, node, sum->counts);
  for (size_t cell = 0, cells = node_cells(&sum->e->model->nodes[node]); cell < cells; cell++)
    for (const CellSlope *one = own[cell].first; sum->counts[cell] > 0 && one < own[cell].end;
         one++)
      sum->score[one->parameter] += sum->counts[cell] * one->slope;
}

// A node without children has counts only if it has a response.
static void add_case(void *context, const Person *person) {
  const ScoreProducts *sum = context;
  const bool *is_parent = sum->e->is_parent;
  memset(sum->score, 0, sum->n * sizeof *sum->score);
  for (int node = 0; node < sum->e->model->n_nodes; node++)
    if (is_parent[node])
      add_node_score(sum, node);
  for (size_t i = 0; i < person_size(person); i++)
    if (!is_parent[person_node(person, i)])
      add_node_score(sum, person_node(person, i));
  add_outer_product(sum->matrix, sum->n, sum->score, 1 / person->weight);
}

void score_products(const Estimator *e, const CellScores *by_node, size_t n, double *matrix) {
  g_autofree double *memory = g_new(double, n + e->cells);
  memset(matrix, 0, n * n * sizeof *matrix);
  expectation_each_case(e->run, e->expectation, add_case,
                        &(ScoreProducts){e, by_node, n, matrix, memory, memory + n});
  mirror_lower_triangle(matrix, n);
}

// Second derivatives

static void add_entry(GArray *entries, int row, int column, double value) {
  if (row >= 0 && column >= 0 && value != 0)
    g_array_append_val(entries, ((InformationEntry){row, column, value}));
}

static void inform_written(const FittedNode *fitted, const int *columns, const double *counts,
                           GArray *entries) {
  size_t n_rows = fitted->node->n_rows, cells = node_cells(fitted->node);
  for (size_t row = 0; row < n_rows; row++)
    for (size_t cell = row; cell < cells; cell += n_rows) {
      double information = counts[cell] / (fitted->frame[cell] * fitted->frame[cell]);
      add_entry(entries, columns[cell], columns[cell], information);
      for (size_t i = row; columns[cell] == REST_OF_ROW && i < cells; i += n_rows)
        for (size_t k = row; k < cells; k += n_rows)
          add_entry(entries, columns[i], columns[k], information);
    }
}

// Minus the gradient's derivative by parameter number k. Returns false if a nudge leaves what is
// valid.
static bool bend_of(Estimator *e, const Part *part, const double *counts, int k, double nudge,
                    double *out) {
  Parameter *parameter = &e->table[part->parameters[k]];
  double kept = parameter->value, above[MAX_PART_PARAMETERS];
  nudge *= e->unknowns[part->parameters[k]].range.reach;
  bool valid = true;
  for (int side = -1; side <= 1; side += 2) {
    parameter->value = kept + side * nudge;
    part_set(part);
    valid &= isfinite(part_objective(part, counts, side < 0 ? out : above)) != 0;
  }
  parameter->value = kept;
  part_set(part);
  for (int i = 0; i < part->count; i++)
    out[i] = (out[i] - above[i]) / (2 * nudge);
  return valid;
}

// Returns false where the part has no second derivatives.
static bool find_hessian(Estimator *e, const Part *part, const int *columns, const double *counts,
                         double *matrix) {
  for (int k = 0; k < part->count; k++) {
    double *own = matrix + (size_t)k * (size_t)part->count, wider[MAX_PART_PARAMETERS];
    if (columns[part->parameters[k]] == NOT_A_COLUMN)
      continue;
    if (!bend_of(e, part, counts, k, NUDGE, own))
      return false;
    if (part_is_rugged(part) && (!bend_of(e, part, counts, k, WIDER * NUDGE, wider) ||
                                 fabs(wider[k] - own[k]) > KINK * fabs(own[k])))
      return false;
  }
  return true;
}

// The expected information stands in for the Hessian there.
static void find_expected(const Part *part, const double *counts, double *matrix) {
  size_t n = (size_t)part->count;
  g_autofree Jacobian *jacobian = jacobian_new(part);
  memset(matrix, 0, n * n * sizeof *matrix);
  for (size_t row = 0; row < part_variant(part)->n_rows; row++) {
    jacobian_at_row(jacobian, row);
    for (int s = 0; s < part->node->n_states; s++)
      add_outer_product(matrix, n, jacobian_of_cell(jacobian, s),
                        counts[(size_t)s * part->node->n_rows + part_first_row(part) + row]);
  }
  mirror_lower_triangle(matrix, n);
}

static void inform_part(Estimator *e, const Part *part, const int *columns, const double *counts,
                        GArray *entries) {
  size_t n = (size_t)part->count;
  g_autofree double *matrix = g_new0(double, n *n + 1);
  if (!find_hessian(e, part, columns, counts, matrix))
    find_expected(part, counts, matrix);
  for (size_t i = 0; i < n; i++)
    for (size_t k = 0; k < n; k++)
      add_entry(entries, columns[part->parameters[i]], columns[part->parameters[k]],
                (matrix[i * n + k] + matrix[k * n + i]) / 2);
}

static void inform_node(Estimator *e, const FittedNode *fitted, const InformationColumns *columns,
                        const double *counts, GArray *entries) {
  if (!fitted->node->link)
    inform_written(fitted, columns->of_cell + fitted->first, counts, entries);
  for (int v = 0; fitted->node->link && v < node_variant_count(fitted->node); v++)
    inform_part(e, &fitted->parts[v], columns->of_parameter, counts, entries);
}

void complete_information(Estimator *e, const InformationColumns *columns, GArray *of_cases,
                          GArray *of_prior) {
  for (const FittedNode *fitted = e->nodes; fitted < e->nodes + e->n_nodes; fitted++) {
    inform_node(e, fitted, columns, fitted->expected, of_cases);
    inform_node(e, fitted, columns, fitted->prior, of_prior);
  }
  for (int i = 0; i < (int)e->model->n_parameters; i++)
    add_entry(of_prior, columns->of_parameter[i], columns->of_parameter[i],
              -prior_of_slope(e, i).bend);
}
