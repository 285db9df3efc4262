// What the optimiser moves is a coordinate for each parameter. That is the parameter itself, except
// that where curves may not cross, a difficulty's is its distance from that of the step below, and
// that a slip's is its share of what the guess leaves. So the usual constraints are all ranges.
#include "runtime/estimation/estimator.h"

#include "runtime/estimation/jacobian.h"
#include "runtime/inference/random.h"
#include "runtime/tables/links.h"

static const double LEAST_GAP = 1e-4;

// Other starts lie this share of a coordinate's reach to either side. A maximum that is found from
// one must be higher by so much, lest the fit wander over level ground.
static const double SIDE_STEP = 0.5, CLEARLY_HIGHER = 1e-3;

enum {
  STARTS_EACH = 3,
  MOST_EXPLORED_WORK = 1 << 20, // cells times the square of the number of parameters
  SAMPLED_ROWS = 251,           // that go into a part's information; of a smooth curve, fewer do
  SAMPLED_POINTS = 11,
  FEW_EVALUATIONS = 8, // in an M step; after more, the information is worked out anew
  NO_BASE = -1,
};

typedef struct Coordinate {
  int parameter;
  int base;    // the earlier coordinate whose parameter this is measured from, or NO_BASE
  double sign; // of the distance from that one; 0 for a share
} Coordinate;

static const Part *part_of(const Cluster *c, int i) {
  return &c->e->parts[c->reach->parts[i]];
}

// A parameter's place among the cluster's coordinates, or NO_BASE.
static int slot_of(const Cluster *c, int parameter) {
  if (parameter == NO_PARAMETER || c->e->table[parameter].held)
    return NO_BASE;
  size_t slot = c->e->unknowns[parameter].coordinate - c->first;
  return slot < c->count ? (int)slot : NO_BASE;
}

static int slot_of_number(const Cluster *c, const Part *part, int number) {
  return slot_of(c, variant_plain_parameter(part->node, part->variant, number, part->table));
}

static double value_of(const Cluster *c, int slot) {
  return c->e->table[c->coordinates[slot].parameter].value;
}

// A built-in rule's Z falls as any beta rises. Of a user's rule that is known only from the order
// in which single betas were written; otherwise part_objective alone keeps the curves apart.
// Returns whether the range now keeps the two betas apart.
static bool measure_from_below(Cluster *c, const Part *part, const Step *step, int k) {
  int own = slot_of_number(c, part, step_first_number(step, PARAMETER_BETA) + k);
  int base = slot_of_number(c, part, step_first_number(step + 1, PARAMETER_BETA) + k);
  if (base == NO_BASE || own <= base ||
      (step->rule->formula ? step->rule->beta == SHAPE_VECTOR : step[0].beta[k] < step[1].beta[k]))
    return false;
  double gap = value_of(c, own) - value_of(c, base);
  bool is_negated = c->e->table[c->coordinates[own].parameter].spelling == SPELLING_NEGATED;
  c->coordinates[own].base = base;
  c->coordinates[own].sign = gap < 0 || (gap == 0 && is_negated) ? -1 : 1;
  c->start[own] = fabs(gap);
  c->ranges[own].lower = MIN(LEAST_GAP, fabs(gap));
  c->ranges[own].upper = MAX(c->ranges[own].upper, fabs(gap));
  return gap != 0;
}

static void measure_chances(Cluster *c, const Part *part) {
  const Node *node = part_variant(part);
  int guess = slot_of_number(c, part, node_whole_number(node, PARAMETER_GUESS));
  int slip = slot_of_number(c, part, node_whole_number(node, PARAMETER_SLIP));
  int base = MIN(guess, slip), own = MAX(guess, slip);
  if (own == NO_BASE || own == base)
    return;
  if (base != NO_BASE) {
    c->coordinates[own] = (Coordinate){c->coordinates[own].parameter, base, 0};
    c->start[own] = value_of(c, own) / (1 - value_of(c, base));
  } else if (c->reach->n_parts == 1 && (size_t)part->count == c->count) {
    c->ranges[own].upper *= 1 - (own == guess ? node->slip : node->guess);
  }
  c->ranges[own].upper = MAX(c->ranges[own].upper, c->start[own]);
}

static void choose_coordinates(Cluster *c) {
  size_t cells = 0;
  for (int i = 0; i < c->reach->n_parts; i++) {
    const Part *part = part_of(c, i);
    const Node *node = part_variant(part);
    part_set(part);
    for (int s = 0; node->link->parallel && s + 1 < node->n_steps; s++)
      for (int k = 0; k < step_beta_count(&node->steps[s]); k++)
        c->has_limits |= !measure_from_below(c, part, &node->steps[s], k);
    measure_chances(c, part);
    c->is_rugged |= part_is_rugged(part);
    c->has_limits |=
        part->node->terms || node->link == &builtin_links[LINK_DIRECT] || part_is_rugged(part);
    cells += node_cells(node);
  }
  c->is_rugged &= cells * c->count * c->count <= MOST_EXPLORED_WORK;
}

// Those that reach few parts come first, and within a cluster the lowest step does.
static int compare_reach(const void *first, const void *second) {
  const Unknown *a = *(const Unknown *const *)first, *b = *(const Unknown *const *)second;
  if (a->n_parts != b->n_parts)
    return a->n_parts - b->n_parts;
  for (int i = 0; i < a->n_parts; i++)
    if (a->parts[i] != b->parts[i])
      return a->parts[i] - b->parts[i];
  return (a < b) - (a > b);
}

static int compare_stages(const void *first, const void *second) {
  const Cluster *a = first, *b = second;
  return a->stage != b->stage ? a->stage - b->stage : (a->first > b->first) - (a->first < b->first);
}

// `next_stage` has, for each part, the first stage in which no cluster has it.
static void add_cluster(Estimator *e, Unknown *const *members, size_t count, int *next_stage) {
  Cluster *c = &e->clusters[e->n_clusters++];
  *c = (Cluster){e->dimension,
                 count,
                 .e = e,
                 .reach = members[0],
                 .coordinates = ARENA_NEW(e->arena, Coordinate, count),
                 .ranges = ARENA_NEW(e->arena, Extent, count),
                 .start = ARENA_NEW(e->arena, double, count),
                 .curvature = curvature_new(count, e->arena)};
  for (size_t k = 0; k < count; k++) {
    members[k]->coordinate = e->dimension++;
    c->coordinates[k] = (Coordinate){(int)(members[k] - e->unknowns), NO_BASE, 1};
    c->ranges[k] = members[k]->range;
    c->start[k] = members[k]->start;
  }
  for (int i = 0; i < c->reach->n_parts; i++)
    c->stage = MAX(c->stage, next_stage[c->reach->parts[i]]);
  for (int i = 0; i < c->reach->n_parts; i++)
    next_stage[c->reach->parts[i]] = c->stage + 1;
}

static bool same_reach(const Unknown *a, const Unknown *b) {
  return a->n_parts == b->n_parts && ARRAYS_EQUAL(a->parts, b->parts, a->n_parts);
}

void make_clusters(Estimator *e) {
  g_autofree Unknown **free = g_new(Unknown *, e->model->n_parameters + 1);
  g_autofree int *next_stage = g_new0(int, e->n_parts + 1);
  size_t count = 0;
  for (size_t i = 0; i < e->model->n_parameters; i++)
    if (!e->table[i].held)
      free[count++] = &e->unknowns[i];
  qsort(free, count, sizeof(Unknown *), compare_reach);
  e->fit->n_free += count;
  e->clusters = ARENA_NEW(e->arena, Cluster, count);
  for (size_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && same_reach(free[first], free[end]))
      end++;
    add_cluster(e, free + first, end - first, next_stage);
  }
  for (size_t i = 0; i < e->n_clusters; i++)
    choose_coordinates(&e->clusters[i]);
  qsort(e->clusters, e->n_clusters, sizeof *e->clusters, compare_stages);
}

// From here on, `own` is the cluster's run of a point.

static void set_own(const Cluster *c, const double *own) {
  for (size_t k = 0; k < c->count; k++) {
    const Coordinate *coordinate = &c->coordinates[k];
    double value = own[k];
    if (coordinate->base != NO_BASE) {
      double base = value_of(c, coordinate->base);
      value = coordinate->sign == 0 ? own[k] * (1 - base) : base + coordinate->sign * own[k];
    }
    c->e->table[coordinate->parameter].value = value;
  }
}

// Turns derivatives by the cluster's parameters into those by its coordinates.
static void pass_to_coordinates(const Cluster *c, const double *own, double *slopes) {
  for (size_t k = c->count; k-- > 0;) {
    const Coordinate *coordinate = &c->coordinates[k];
    if (coordinate->base == NO_BASE)
      continue;
    bool is_share = coordinate->sign == 0;
    slopes[coordinate->base] += is_share ? -own[k] * slopes[k] : slopes[k];
    slopes[k] *= is_share ? 1 - value_of(c, coordinate->base) : coordinate->sign;
  }
}

static void add_part_slopes(const Cluster *c, const Part *part, const double *slopes, double *sum) {
  for (int k = 0; k < part->count; k++) {
    int slot = slot_of(c, part->parameters[k]);
    if (slot != NO_BASE)
      sum[slot] += slopes[k];
  }
}

static double objective_at(void *context, const double *own, double *gradient) {
  const Cluster *c = context;
  double objective = 0, slopes[MAX_PART_PARAMETERS];
  set_own(c, own);
  for (size_t k = 0; k < c->count; k++) {
    SlopePrior prior = prior_of_slope(c->e, c->coordinates[k].parameter);
    objective += prior.value;
    gradient[k] = prior.slope;
  }
  for (int i = 0; i < c->reach->n_parts && isfinite(objective); i++) {
    const Part *part = part_of(c, i);
    part_set(part);
    objective += part_objective(part, c->e->fitted[part->node->index]->counts, slopes);
    add_part_slopes(c, part, slopes, gradient);
  }
  pass_to_coordinates(c, own, gradient);
  return objective;
}

void cluster_start(const Cluster *c, double *x, uint64_t *stream) {
  for (size_t k = 0; k < c->count; k++) {
    const Extent *range = &c->ranges[k];
    double start = c->start[k],
           shake = stream ? range->reach * (2 * random_uniform(stream) - 1) : 0;
    x[c->first + k] = CLAMP(start + shake, start - 0.8 * (start - range->lower),
                            start + 0.8 * (range->upper - start));
  }
}

void cluster_resume(const Cluster *c, double *x) {
  for (size_t k = 0; k < c->count; k++) {
    const Coordinate *coordinate = &c->coordinates[k];
    double own = c->e->unknowns[coordinate->parameter].before;
    if (coordinate->base != NO_BASE) {
      double base = c->e->unknowns[c->coordinates[coordinate->base].parameter].before;
      own = coordinate->sign == 0 ? own / (1 - base) : coordinate->sign * (own - base);
    }
    x[c->first + k] = CLAMP(own, c->ranges[k].lower, c->ranges[k].upper);
  }
}

void cluster_set(const Cluster *c, const double *x) {
  set_own(c, x + c->first);
}

bool cluster_is_valid(const Cluster *c) {
  bool valid = true;
  for (int i = 0; i < c->reach->n_parts && valid; i++) {
    part_set(part_of(c, i));
    valid = part_is_valid(part_of(c, i));
  }
  return valid;
}

void cluster_confine(const Cluster *c, double *x, const double *safe) {
  for (size_t k = 0, i = c->first; k < c->count; k++, i++) {
    const Extent *range = &c->ranges[k];
    x[i] = CLAMP(x[i], safe[i] - range->reach, safe[i] + range->reach);
    x[i] = CLAMP(x[i], range->lower, range->upper);
  }
}

// It is only a guide, so the rows are sampled at even steps through their cases.
static void add_information(const Cluster *c, const Part *part, const double *own, double *matrix) {
  const Node *node = part_variant(part);
  const FittedNode *fitted = c->e->fitted[node->index];
  const double *counts = fitted->counts + part_first_row(part);
  size_t samples = node->n_parents == 1 ? SAMPLED_POINTS : SAMPLED_ROWS;
  double total = 0, passed = 0, slopes[MAX_PART_PARAMETERS];
  for (size_t row = 0; row < node->n_rows; row++)
    total += row_total(part->node, counts, row);
  g_autofree Jacobian *jacobian = jacobian_new(part);
  for (size_t row = 0; row < node->n_rows; row++) {
    double cases = row_total(part->node, counts, row);
    if (node->n_rows > samples && total > 0) {
      double taken = round(passed);
      passed += cases / total * (double)samples;
      cases = (round(passed) - taken) * total / (double)samples;
    }
    if (cases == 0)
      continue;
    jacobian_at_row(jacobian, row);
    for (int s = 0; s < node->n_states; s++) {
      memset(slopes, 0, c->count * sizeof *slopes);
      add_part_slopes(c, part, jacobian_of_cell(jacobian, s), slopes);
      pass_to_coordinates(c, own, slopes);
      add_outer_product(matrix, c->count, slopes, cases * jacobian->p[s] + fitted->barrier);
    }
  }
}

void cluster_weigh(Cluster *c, const double *x, double *weights) {
  double *matrix = curvature_clear(&c->curvature, c->count);
  for (int i = 0; i < c->reach->n_parts; i++) {
    part_set(part_of(c, i));
    add_information(c, part_of(c, i), x + c->first, matrix);
  }
  mirror_lower_triangle(matrix, c->count);
  for (size_t k = 0; k < c->count; k++) {
    double *diagonal = &matrix[k * c->count + k];
    *diagonal += fabs(prior_of_slope(c->e, c->coordinates[k].parameter).bend);
    weights[c->first + k] = *diagonal = isfinite(*diagonal) ? *diagonal : 0;
  }
}

// The next parameter of the same setting and step, which is another parent's; else `k` itself.
static size_t rival_of(const Cluster *c, size_t k) {
  const Parameter *own = &c->e->table[c->coordinates[k].parameter], *other;
  do {
    k = (k + 1) % c->count;
    other = &c->e->table[c->coordinates[k].parameter];
  } while (other->kind != own->kind || other->step != own->step);
  return k;
}

// Start 0 is the fit's own. The others move one coordinate each: up, down, or level with its
// rival, which brings back a parent that wins in no row and so has no gradient.
static void choose_start(const Cluster *c, size_t number, const double *own, double *start) {
  memcpy(start, number == 0 ? c->start : own, c->count * sizeof *own);
  if (number == 0)
    return;
  size_t k = (number - 1) / STARTS_EACH;
  const Extent *range = &c->ranges[k];
  const double choices[STARTS_EACH] = {own[k] + SIDE_STEP * range->reach,
                                       own[k] - SIDE_STEP * range->reach, own[rival_of(c, k)]};
  start[k] = CLAMP(choices[number % STARTS_EACH], range->lower, range->upper);
}

static double optimise_from_other_starts(Cluster *c, const Problem *problem, double *own) {
  g_autofree double *start = g_new(double, 2 * c->count);
  double *gradient = start + c->count;
  double first = objective_at(c, own, gradient), best = first;
  for (size_t number = 0; number <= STARTS_EACH * c->count; number++) {
    choose_start(c, number, own, start);
    double objective = objective_at(c, start, gradient);
    if (isfinite(objective) &&
        (objective += optimise(problem, start)) > best + CLEARLY_HIGHER - 1e-12 * best) {
      memcpy(own, start, c->count * sizeof *own);
      best = objective;
    }
  }
  return best - first;
}

double cluster_maximise(Cluster *c, double *x, double *weights, bool explore) {
  // The information of a large cluster costs as much as many evaluations.
  if (weights[c->first] == 0 || c->curvature.evaluations > FEW_EVALUATIONS + (int)c->count / 2)
    cluster_weigh(c, x, weights);
  Problem problem = {(int)c->count, c->ranges, &c->curvature, objective_at, c};
  double gain = optimise(&problem, x + c->first);
  if (explore && c->is_rugged)
    gain += optimise_from_other_starts(c, &problem, x + c->first);
  cluster_set(c, x);
  return gain;
}

bool cluster_is_at_edge(const Cluster *c, const double *x, size_t coordinate) {
  const Extent *range = &c->ranges[coordinate - c->first];
  return x[coordinate] <= range->lower || x[coordinate] >= range->upper;
}

bool cluster_is_near_limit(const Cluster *c, const double *x, size_t coordinate, double share) {
  if (!c->has_limits)
    return false;
  size_t k = coordinate - c->first;
  const Extent *range = &c->ranges[k];
  g_autofree double *own = g_memdup2(x + c->first, c->count * sizeof *x);
  bool valid = true;
  for (int side = -1; side <= 1 && valid; side += 2) {
    own[k] = CLAMP(x[coordinate] + side * share * range->reach, range->lower, range->upper);
    set_own(c, own);
    valid = cluster_is_valid(c);
  }
  cluster_set(c, x);
  for (int i = 0; i < c->reach->n_parts; i++)
    part_set(part_of(c, i));
  return !valid;
}

void cluster_set_barrier(const Cluster *c, double cases) {
  for (int i = 0; i < c->reach->n_parts; i++)
    c->e->fitted[part_of(c, i)->node->index]->barrier = cases;
}

int cluster_parameter(const Cluster *c, size_t coordinate) {
  return c->coordinates[coordinate - c->first].parameter;
}
