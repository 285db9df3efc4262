// A change of the parameters is idle if it leaves every row that has cases as it is, or if it
// does so once the values of grid skills are shifted and stretched to match. To first order those
// are linear equations, and their solutions say what must be held.
#include "runtime/estimation/estimator.h"

#include "runtime/estimation/dependence.h"
#include "runtime/estimation/jacobian.h"
#include "runtime/inference/random.h"
#include "runtime/tables/links.h"
#include "runtime/tables/table.h"

// Written values are round and often equal, which makes parameters look alike that are not. So each
// is first raised by up to this share of its reach.
static const double JITTER = 0.05;

enum { LINE_ROWS = 8 };

static const double NUDGE = 1e-6; // of a grid's values, to see what they do to a Z

typedef struct {
  Estimator *e;
  const GridUnits *units;
  GramBlock *blocks; // by part
} IdleSearch;

// The columns are the part's parameters, then a pair for each parent in `grids`, then its own pair.
typedef struct {
  const Part *part;
  Jacobian *jacobian;
  int n_grids, grids[MAX_PARENTS];
  bool has_own_pair;
  double *z_by_theta; // for each of `grids`, laid out as table_z does
  size_t row, count;
  double *vector, *matrix;
} Equations;

static void derive_by_theta(const Node *variant, int k, double *out) {
  Node node = *variant, parent = *variant->parents[k], *parents[MAX_PARENTS];
  node.parents = memcpy(parents, variant->parents, (size_t)node.n_parents * sizeof(Node *));
  parents[k] = &parent;
  size_t count = node.n_rows * (size_t)node.n_steps;
  g_autofree double *below = g_new(double, count);
  double values[MAX_STATES];
  parent.values = values;
  for (int side = -1; side <= 1; side += 2) {
    for (int s = 0; s < parent.n_states; s++)
      values[s] = variant->parents[k]->values[s] + side * NUDGE;
    table_z(FRAME_ROWS(&node, 0, node.n_rows), side < 0 ? below : out, node.n_rows);
  }
  for (size_t i = 0; i < count; i++)
    out[i] = (out[i] - below[i]) / (2 * NUDGE);
}

static double *start_equation(const Equations *q, const double *slopes) {
  memset(q->vector, 0, q->count * sizeof *slopes);
  return memcpy(q->vector, slopes, (size_t)q->part->count * sizeof *slopes);
}

static void add_grid_terms(const Equations *q, int step, double weight) {
  const Node *node = part_variant(q->part);
  double *pair = q->vector + q->part->count;
  for (int g = 0; g < q->n_grids; g++, pair += 2) {
    double slope = q->z_by_theta[(size_t)(g * node->n_steps + step) * node->n_rows + q->row];
    int k = q->grids[g];
    pair[0] += weight * slope;
    pair[1] += weight * slope * node->parents[k]->values[node_parent_state(node, q->row, k)];
  }
}

// All count alike, or the cells far out in a tail would be lost in rounding.
static void end_equation(const Equations *q) {
  double squares = 0;
  for (size_t i = 0; i < q->count; i++)
    squares += q->vector[i] * q->vector[i];
  if (isnormal(squares))
    add_outer_product(q->matrix, q->count, q->vector, 1 / squares);
}

static void add_cell_equations(const Equations *q) {
  const Node *node = q->part->node;
  for (int state = 0; state < node->n_states; state++) {
    start_equation(q, jacobian_of_cell(q->jacobian, state));
    for (int step = 0; q->n_grids > 0 && step < node->n_steps; step++)
      add_grid_terms(q, step, q->jacobian->by_z[step]);
    end_equation(q);
  }
}

// A grid skill's own mean and scale must follow its values.
static void add_z_equations(const Equations *q) {
  const Node *node = part_variant(q->part);
  for (int step = 0; step < node->n_steps; step++) {
    start_equation(q, jacobian_of_z(q->jacobian, step));
    add_grid_terms(q, step, 1);
    if (q->has_own_pair) {
      q->vector[q->count - 2] = -1;
      q->vector[q->count - 1] = -q->jacobian->z[step];
    }
    end_equation(q);
  }
  if (node->span == 0)
    return;
  start_equation(q, jacobian_of_scale(q->jacobian));
  if (q->has_own_pair)
    q->vector[q->count - 1] = -node->scale;
  end_equation(q);
}

// Whether a row stays as it is only if its Zs do. Their equations are fewer and sparser.
static bool shows_its_zs(const Part *part) {
  const Node *node = part->node;
  bool has_chances = false;
  for (ParameterKind kind = PARAMETER_GUESS; kind <= PARAMETER_SLIP; kind++) {
    int number = node_whole_number(node, kind);
    has_chances |=
        node->parameter_of[number] != NO_PARAMETER || (node->terms && node->terms[number]);
  }
  return node->span > 0 || (node->link->derive && !node->link->one_step && !has_chances);
}

// Over one parent a built-in rule's Z is a straight line, which a few rows tell as well as all.
static size_t row_step(const Estimator *e, const Part *part) {
  const Node *node = part_variant(part);
  bool is_straight = node->n_parents == 1 && shows_its_zs(part);
  for (int s = 0; s < node->n_steps; s++)
    is_straight &= !node->steps[s].rule->formula && !node->steps[s].threshold;
  size_t rows = 0;
  for (size_t row = 0; is_straight && row < node->n_rows; row++)
    rows += part_row_cases(e, part, row) > 0;
  return rows / LINE_ROWS + 1;
}

static int *list_columns(const IdleSearch *search, Equations *q) {
  const Node *node = q->part->node;
  int *columns = g_new(int, q->part->count + 2 * (node->n_parents + 1));
  for (int k = 0; k < q->part->count; k++)
    columns[q->count++] = q->part->parameters[k];
  for (int k = 0; k <= node->n_parents; k++) {
    bool is_own = k == node->n_parents;
    int pair = grid_unit_in(search->units, is_own ? node : node->parents[k], q->part);
    if (pair == NO_PARAMETER)
      continue;
    columns[q->count++] = pair;
    columns[q->count++] = pair + 1;
    if (is_own)
      q->has_own_pair = true;
    else
      q->grids[q->n_grids++] = k;
  }
  return columns;
}

static void form_equations(void *context, size_t index) {
  const IdleSearch *search = context;
  const Part *part = &search->e->parts[index];
  const Node *node = part_variant(part);
  g_autofree Jacobian *jacobian = jacobian_new(part);
  Equations q = {part, .jacobian = jacobian};
  int *columns = list_columns(search, &q);
  size_t zs = node->n_rows * (size_t)node->n_steps;
  g_autofree double *memory = g_new(double, q.count + (size_t)q.n_grids * zs + 1);
  q.vector = memory;
  q.z_by_theta = memory + q.count;
  q.matrix = g_new0(double, q.count *q.count + 1);
  for (int g = 0; g < q.n_grids; g++)
    derive_by_theta(node, q.grids[g], q.z_by_theta + (size_t)g * zs);
  size_t step = row_step(search->e, part), seen = 0;
  for (q.row = 0; q.count > 0 && q.row < node->n_rows; q.row++)
    if (part_row_cases(search->e, part, q.row) > 0 && seen++ % step == 0) {
      jacobian_at_row(jacobian, q.row);
      (shows_its_zs(part) ? add_z_equations : add_cell_equations)(&q);
    }
  mirror_lower_triangle(q.matrix, q.count);
  search->blocks[index] = (GramBlock){(int)q.count, columns, q.matrix};
}

// Parameters are held in the order of these keys.
typedef struct {
  long keys[4];
  int index;
} Candidate;

static int compare_candidates(const void *first, const void *second) {
  const Candidate *a = first, *b = second;
  for (size_t i = 0; i < G_N_ELEMENTS(a->keys); i++)
    if (a->keys[i] != b->keys[i])
      return a->keys[i] < b->keys[i] ? -1 : 1;
  return a->index - b->index;
}

// First the location and scale of grids, parents before children and in the order of the groups'
// states. Then any scale or shift, and then the first written.
static Candidate candidate_for(const Estimator *e, int index, const int *depth) {
  const Parameter *parameter = &e->table[index];
  bool is_extra = parameter->kind == PARAMETER_SCALE || parameter->kind == PARAMETER_SHIFT;
  if (e->model->nodes[parameter->node].span > 0 && parameter->kind != PARAMETER_ALPHA)
    return (Candidate){{0, depth[parameter->node], !is_extra}, index};
  long place = parameter->written.source ? (long)parameter->written.start : G_MAXLONG;
  return (Candidate){{is_extra ? 1 : 2, parameter->node, !parameter->shared, place}, index};
}

static int *rank_columns(const Estimator *e, int n_columns) {
  int count = (int)e->model->n_parameters, *rank = g_new(int, n_columns);
  g_autofree int *depth = g_new(int, e->model->n_nodes);
  for (int i = 0; i < e->model->n_nodes; i++)
    depth[e->model->order[i]->index] = i;
  g_autofree Candidate *candidates = g_new(Candidate, count);
  for (int i = 0; i < count; i++)
    candidates[i] = candidate_for(e, i, depth);
  qsort(candidates, (size_t)count, sizeof *candidates, compare_candidates);
  for (int i = 0; i < n_columns; i++)
    rank[i < count ? candidates[i].index : i] = i;
  return rank;
}

// A parent that wins a minimum in no row changes nothing now, but would after a long enough step.
static bool may_come_to_matter(const Estimator *e, const Unknown *unknown) {
  for (int i = 0; i < unknown->n_parts; i++) {
    const Part *part = &e->parts[unknown->parts[i]];
    for (size_t row = 0; part_is_rugged(part) && row < part_variant(part)->n_rows; row++)
      if (part_row_cases(e, part, row) > 0)
        return true;
  }
  return false;
}

static void hold(Estimator *e, int index, int partner) {
  Parameter *parameter = &e->table[index];
  Held held = {HELD_REDUNDANT, &e->model->nodes[parameter->node], parameter,
               .kind = parameter->kind, .value = e->unknowns[index].before};
  if (partner == index)
    held.reason = HELD_UNINFORMED;
  else if ((size_t)partner >= e->model->n_parameters)
    held.reason = parameter->kind == PARAMETER_SCALE ? HELD_UNIT : HELD_LOCATION;
  else
    held.partner = &e->table[partner];
  parameter->held = true;
  g_array_append_val(e->fit->held, held);
}

static void jitter(Estimator *e) {
  for (size_t i = 0; i < e->model->n_parameters; i++) {
    uint64_t stream = random_stream(1, i);
    const Extent *range = &e->unknowns[i].range;
    double room = MIN(range->reach, range->upper - e->table[i].value);
    e->table[i].value += e->table[i].held ? 0 : JITTER * room * random_uniform(&stream);
  }
}

void hold_redundant(Estimator *e) {
  int n_columns;
  IdleSearch search = {e, grid_units_find(e, &n_columns), g_new(GramBlock, e->n_parts + 1)};
  jitter(e);
  for (size_t i = 0; i < e->n_parts; i++) // first, since a part's equations copy its parents
    part_set(&e->parts[i]);
  run_each(e->run, e->n_parts, 16, form_equations, &search);
  g_autofree int *rank = rank_columns(e, n_columns);
  g_autofree int *partners = g_new(int, n_columns);
  dependence_find(search.blocks, e->n_parts, n_columns, rank, partners);
  for (int i = 0; i < (int)e->model->n_parameters; i++) {
    bool is_idle = partners[i] != INDEPENDENT && !e->table[i].held;
    if (is_idle && (partners[i] != i || !may_come_to_matter(e, &e->unknowns[i])))
      hold(e, i, partners[i]);
  }
  for (size_t i = 0; i < e->n_parts; i++) {
    g_free((int *)search.blocks[i].columns);
    g_free((double *)search.blocks[i].matrix);
  }
  g_free(search.blocks);
  start_unknowns(e);
}
