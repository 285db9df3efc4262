#include "runtime/model/numbers.h"

#include <math.h>

enum { FEW_NUMBERS = 64 };

// What a term is worked out for. Without a table, parameters have their written values.
typedef struct {
  const Parameter *table;
  int states[MAX_PARENTS];
} Situation;

void variant_states(const Node *node, int variant, int states[MAX_PARENTS]) {
  for (int g = 0; g < node->n_groups; g++) {
    int n_states = node_group(node, g)->n_states;
    states[g] = variant % n_states;
    variant /= n_states;
  }
}

void variant_append(GString *out, const Node *node, int variant) {
  int states[MAX_PARENTS], first = node->n_parents - node->n_groups;
  variant_states(node, variant, states);
  for (int g = 0; g < node->n_groups; g++)
    g_string_append_printf(out, "%s%s: %s", g ? ", " : "", node_parent_name(node, first + g),
                           node_group(node, g)->states[states[g]]);
}

static void own_steps(Node *node, Arena *arena) {
  node->steps = arena_copy(arena, node->steps, (size_t)node->n_steps * sizeof(Step));
  for (Step *step = node->steps; step < node->steps + node->n_steps; step++) {
    step->alpha = arena_copy(arena, step->alpha, (size_t)step_alpha_count(step) * sizeof(double));
    step->beta = arena_copy(arena, step->beta, (size_t)step_beta_count(step) * sizeof(double));
  }
}

void node_own_numbers(Node *node, Arena *arena) {
  if (!node->variants) {
    own_steps(node, arena);
    return;
  }
  node->variants = arena_copy(arena, node->variants, (size_t)node->n_variants * sizeof(Node));
  for (int v = 0; v < node->n_variants; v++)
    own_steps(&node->variants[v], arena);
  node->steps = node->variants[0].steps;
}

static void copy_node(Node *node, const Model *model, Arena *arena) {
  Node **parents = ARENA_NEW(arena, Node *, node->n_parents);
  for (int k = 0; k < node->n_parents; k++)
    parents[k] = &model->nodes[node->parents[k]->index];
  node->parents = parents;
  node->parameters = model->parameters + node->first_parameter;
  if (node->link)
    node_own_numbers(node, arena);
}

Model model_copy(const Model *model, Arena *arena) {
  Model copy = *model;
  copy.nodes = arena_copy(arena, model->nodes, (size_t)model->n_nodes * sizeof(Node));
  copy.parameters = arena_copy(arena, model->parameters, model->n_parameters * sizeof(Parameter));
  copy.order = ARENA_NEW(arena, Node *, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++) {
    copy.order[i] = &copy.nodes[model->order[i]->index];
    copy_node(&copy.nodes[i], &copy, arena);
  }
  return copy;
}

static double term_value(const Term *term, const Situation *at) {
  if (term->kind == TERM_NUMBER)
    return at->table && term->parameter != NO_PARAMETER ? at->table[term->parameter].value
                                                        : term->value;
  if (term->kind == TERM_PICK)
    return term_value(term->operands[at->states[term->group]], at);
  double a = term_value(term->operands[0], at);
  return formula_arithmetic(term->op, a, term->count > 1 ? term_value(term->operands[1], at) : 0);
}

// Under `r2`, that stands in the scale's place.
static void fill_numbers(const Node *node, const Situation *at, double *numbers) {
  for (int i = 0, count = node_number_count(node); i < count; i++) {
    int index = at->table ? node_number_parameter(node, i) : NO_PARAMETER;
    if (node->terms && node->terms[i])
      numbers[i] = term_value(node->terms[i], at);
    else if (index != NO_PARAMETER)
      numbers[i] = spelling_to_setting(at->table[index].spelling, at->table[index].value);
    else if (at->table)
      numbers[i] = 0;
  }
}

static void take_numbers(Node *variant, const double *numbers, bool has_r2) {
  const double *whole = numbers + node_whole_number(variant, PARAMETER_SCALE);
  memcpy(variant->link_numbers, whole, sizeof variant->link_numbers);
  variant->shift = whole[PARAMETER_SHIFT - PARAMETER_SCALE];
  for (Step *step = variant->steps; step < variant->steps + variant->n_steps; step++) {
    for (int i = 0; i < step_alpha_count(step); i++)
      step->alpha[i] = *numbers++;
    for (int i = 0; i < step_beta_count(step); i++)
      step->beta[i] = *numbers++ + variant->shift;
  }
  variant->r2 = has_r2 ? whole[0] : 0;
  if (has_r2)
    variant->scale = scale_from_r2(variant->steps, variant->r2);
}

static bool has_r2(const Node *node, const Parameter *table) {
  int index = node_number_parameter(node, node_whole_number(node, PARAMETER_SCALE));
  return index != NO_PARAMETER && table[index].spelling == SPELLING_R2;
}

void variant_set_numbers(Node *node, int variant, const Parameter *table) {
  double few[FEW_NUMBERS];
  int count = node_number_count(node);
  g_autofree double *many = count > FEW_NUMBERS ? g_new(double, count) : NULL;
  Situation at = {.table = table};
  variant_states(node, variant, at.states);
  fill_numbers(node, &at, many ? many : few);
  take_numbers(node->variants ? &node->variants[variant] : node, many ? many : few,
               has_r2(node, table));
}

static void follow_first_variant(Node *node) {
  const Node *first = node_variant(node, 0);
  memmove(node->link_numbers, first->link_numbers, sizeof node->link_numbers);
  node->steps = first->steps;
  node->shift = first->shift;
  node->r2 = first->r2;
}

void node_set_numbers(Node *node, const Parameter *table) {
  for (int v = 0; v < node_variant_count(node); v++)
    variant_set_numbers(node, v, table);
  follow_first_variant(node);
}

Model model_as_written(const Model *model, Arena *arena) {
  Model copy = model_copy(model, arena);
  for (size_t i = 0; i < copy.n_parameters; i++)
    copy.parameters[i].value = copy.parameters[i].source;
  for (Node *node = copy.nodes; node < copy.nodes + copy.n_nodes; node++)
    if (node->link)
      node_set_numbers(node, copy.parameters);
    else
      node->table = *table_as_written(&node->table);
  return copy;
}

void node_set_written_numbers(Node *node, double *written) {
  for (int v = 0; v < node->n_variants; v++) {
    Situation at = {0};
    variant_states(node, v, at.states);
    fill_numbers(node, &at, written);
    take_numbers(&node->variants[v], written, node->r2 > 0);
  }
  follow_first_variant(node);
}

// Derivatives

typedef struct {
  Situation at;
  SlopeSink sink;
  void *context;
} Reverse;

static void pass_term(const Reverse *r, const Term *term, double slope) {
  if (term->kind == TERM_PICK) {
    pass_term(r, term->operands[r->at.states[term->group]], slope);
  } else if (term->kind == TERM_OPERATION) {
    double a = term_value(term->operands[0], &r->at);
    double b = term->count > 1 ? term_value(term->operands[1], &r->at) : 0;
    Partials p = formula_partials(term->op, a, b, formula_arithmetic(term->op, a, b));
    for (int i = 0; i < term->count; i++)
      if (isfinite(p.slopes[i]))
        pass_term(r, term->operands[i], slope * p.slopes[i]);
  } else if (term->parameter != NO_PARAMETER) {
    r->sink(r->context, term->parameter, slope);
  }
}

// Turns the slope by the scale into those by r2 and by the alphas.
static void pass_r2(const Node *variant, double *slopes, double *by_scale) {
  const Step *step = variant->steps;
  double squares = 0, change = *by_scale * variant->scale;
  for (int k = 0; k < step->n_parents; k++)
    squares += step->alpha[k] * step->alpha[k];
  for (int k = 0; k < step->n_parents; k++)
    slopes[k] += change * step->alpha[k] / squares;
  *by_scale = -change / (2 * variant->r2 * (1 - variant->r2));
}

static double spelling_slope(const Parameter *parameter) {
  if (parameter->spelling == SPELLING_LOGARITHM)
    return exp(parameter->value);
  return parameter->spelling == SPELLING_NEGATED ? -1 : 1;
}

void variant_pass_back(const Node *node, int variant, const Parameter *table, double *slopes,
                       SlopeSink sink, void *context) {
  Reverse r = {{.table = table}, sink, context};
  variant_states(node, variant, r.at.states);
  double *by_shift = &slopes[node_whole_number(node, PARAMETER_SHIFT)];
  *by_shift = 0;
  for (const Step *step = node->steps; step < node->steps + node->n_steps; step++)
    for (int i = 0; i < step_beta_count(step); i++)
      *by_shift += slopes[step_first_number(step, PARAMETER_BETA) + i];
  if (has_r2(node, table))
    pass_r2(node_variant(node, variant), slopes, &slopes[node_whole_number(node, PARAMETER_SCALE)]);
  for (int i = 0, count = node_number_count(node); i < count; i++) {
    if (slopes[i] == 0)
      continue;
    int index = node_number_parameter(node, i);
    if (node->terms && node->terms[i])
      pass_term(&r, node->terms[i], slopes[i]);
    else if (index != NO_PARAMETER)
      sink(context, index, slopes[i] * spelling_slope(&table[index]));
  }
}

int variant_plain_parameter(const Node *node, int variant, int number, const Parameter *table) {
  const Term *term = node->terms ? node->terms[number] : NULL;
  if (!term)
    return node_number_parameter(node, number);
  Spelling spelling = SPELLING_PLAIN;
  if (term->kind == TERM_OPERATION && (term->op == OP_EXP || term->op == OP_NEGATE)) {
    spelling = term->op == OP_EXP ? SPELLING_LOGARITHM : SPELLING_NEGATED;
    term = term->operands[0];
  }
  int states[MAX_PARENTS];
  variant_states(node, variant, states);
  while (term->kind == TERM_PICK)
    term = term->operands[states[term->group]];
  bool is_plain = term->kind == TERM_NUMBER && term->parameter != NO_PARAMETER &&
                  table[term->parameter].spelling == spelling;
  return is_plain ? term->parameter : NO_PARAMETER;
}

unsigned term_groups(const Term *term) {
  unsigned groups = term && term->kind == TERM_PICK ? 1U << term->group : 0;
  for (int i = 0; term && i < term->count; i++)
    groups |= term_groups(term->operands[i]);
  return groups;
}

static void visit_leaves(const Term *term, const int *states, int number, LeafVisitor visit,
                         void *context) {
  if (term->kind == TERM_NUMBER)
    visit(context, term, number);
  for (int i = 0; i < term->count; i++)
    if (term->kind != TERM_PICK || !states || states[term->group] == i)
      visit_leaves(term->operands[i], states, number, visit, context);
}

void node_visit_leaves(const Node *node, int variant, LeafVisitor visit, void *context) {
  int states[MAX_PARENTS];
  variant_states(node, MAX(variant, 0), states);
  for (int i = 0; node->terms && i < node_number_count(node); i++)
    if (node->terms[i])
      visit_leaves(node->terms[i], variant == EVERY_VARIANT ? NULL : states, i, visit, context);
}
