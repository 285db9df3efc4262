// The prior is what the source says, whatever a calibration has made of it: made-up cases that
// follow the written tables, and a normal prior on the slopes that guessing leaves loose.
#include "runtime/estimation/estimator.h"

#include "base/vmath.h"
#include "runtime/inference/marginals.h"
#include "runtime/tables/table.h"

static const double SLOPE_PRECISION = 0.4; // for each made-up case

typedef struct {
  Estimator *e;
  double **marginals; // by node index: of the grid skills that have been asked for
} PriorMaker;

static double weight_of(const Estimator *e, const Node *node) {
  return e->options->prior_weight ? *e->options->prior_weight : node->prior_weight;
}

static bool find_marginals(PriorMaker *m, const Node *node) {
  for (int k = 0; k < node->n_parents; k++) {
    int index = node->parents[k]->index;
    if (node->parents[k]->span > 0 && !m->marginals[index] &&
        !(m->marginals[index] = marginals_new(m->e->run, &m->e->source, index, 1)))
      return false;
  }
  return true;
}

// A row's share of a linked node's cases. By the marginal, the far tails of a grid pull on nothing.
static double row_share(const PriorMaker *m, const Node *node, size_t row) {
  int states[MAX_PARENTS];
  node_row_states(node, row, states);
  double share = 1;
  for (int k = 0; k < node->n_parents; k++) {
    const Node *parent = node->parents[k];
    share *= parent->span > 0 ? m->marginals[parent->index][states[k]] : 1.0 / parent->n_states;
  }
  return share;
}

static bool make_cases(PriorMaker *m, const FittedNode *fitted) {
  const Node *node = &m->e->source.nodes[fitted->node->index];
  Fit *fit = m->e->fit;
  double weight = weight_of(m->e, node), unlearnt = 0;
  if (weight > 0 && !find_marginals(m, node))
    return false;
  for (size_t row = 0; !node->link && row < node->n_rows; row++)
    unlearnt += table_is_unlearnt(&node->table, row);
  if (unlearnt < (double)node->n_rows) {
    fit->least_weight = MIN(fit->least_weight, weight);
    fit->most_weight = MAX(fit->most_weight, weight);
  }
  if (weight == 0)
    return true;
  fit->has_unlearnt_prior |= unlearnt > 0;
  table_probabilities(FRAME_ROWS(node, 0, node->n_rows), fitted->prior, node->n_rows);
  for (size_t row = 0; row < node->n_rows; row++) {
    double cases = weight;
    if (node->link)
      cases *= row_share(m, node, row);
    else if (table_is_unlearnt(&node->table, row))
      cases = 1 / unlearnt;
    for (size_t cell = row; cell < node_cells(node); cell += node->n_rows)
      fitted->prior[cell] *= cases;
  }
  return true;
}

static bool has_guess_or_slip(const PriorMaker *m, const Part *part) {
  const Node *variant = node_variant(&m->e->source.nodes[part->node->index], part->variant);
  bool any = variant->guess > 0 || variant->slip > 0;
  for (int k = 0; k < part->count; k++) {
    ParameterKind kind = part->table[part->parameters[k]].kind;
    any |= kind == PARAMETER_GUESS || kind == PARAMETER_SLIP;
  }
  return any;
}

static void make_slope_priors(const PriorMaker *m, const Part *part) {
  Estimator *e = m->e;
  double precision = has_guess_or_slip(m, part) ? SLOPE_PRECISION * weight_of(e, part->node) : 0;
  for (int k = 0; precision > 0 && k < part->count; k++) {
    const Parameter *parameter = &e->table[part->parameters[k]];
    Unknown *unknown = &e->unknowns[part->parameters[k]];
    if (parameter->kind == PARAMETER_ALPHA && unknown->is_plain &&
        spelling_to_setting(parameter->spelling, parameter->source) > 0) {
      unknown->precision = MAX(unknown->precision, precision);
      e->fit->has_slope_prior = true;
    }
  }
}

bool make_priors(Estimator *e) {
  PriorMaker m = {.e = e};
  m.marginals = ARENA_NEW(e->arena, double *, e->source.n_nodes);
  g_autofree bool *moves = g_new0(bool, e->source.n_nodes);
  for (const Part *part = e->parts; part < e->parts + e->n_parts; part++) {
    moves[part->node->index] |= part->count > 0;
    make_slope_priors(&m, part);
  }
  e->fit->least_weight = INFINITY;
  bool made = true;
  for (const FittedNode *fitted = e->nodes; made && fitted < e->nodes + e->n_nodes; fitted++)
    if (!fitted->node->link || moves[fitted->node->index])
      made = make_cases(&m, fitted);
  e->fit->least_weight = MIN(e->fit->least_weight, e->fit->most_weight);
  for (int i = 0; i < e->source.n_nodes; i++)
    g_free(m.marginals[i]);
  return made;
}

double prior_of_node(const FittedNode *fitted) {
  double sum = 0, logs[BLOCK_ROWS];
  for (size_t first = 0, cells = node_cells(fitted->node); first < cells; first += BLOCK_ROWS) {
    size_t count = MIN(BLOCK_ROWS, cells - first);
    for (size_t i = 0; i < count; i++)
      logs[i] = MAX(fitted->frame[first + i], SMALLEST_PROBABILITY);
    vmath_log(logs, count);
    for (size_t i = 0; i < count; i++)
      sum += (fitted->prior[first + i] + fitted->barrier) * logs[i];
  }
  return sum;
}

SlopePrior prior_of_slope(const Estimator *e, int index) {
  const Parameter *parameter = &e->table[index];
  double precision = e->unknowns[index].precision, value = parameter->value;
  if (precision == 0)
    return (SlopePrior){0};
  if (parameter->spelling == SPELLING_LOGARITHM) {
    double distance = value - parameter->source;
    return (SlopePrior){-precision * distance * distance / 2, -precision * distance, -precision};
  }
  double distance = log(value / parameter->source);
  return (SlopePrior){-precision * distance * distance / 2, -precision * distance / value,
                      -precision * (1 - distance) / (value * value)};
}
