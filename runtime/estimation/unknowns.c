#include "runtime/estimation/estimator.h"

#include "runtime/tables/links.h"
#include "runtime/tables/table.h"

// Estimates that the responses do not hold back stop here. Each range is widened for a node whose
// written value, or whose parents' values, are of another size.
static const double LEAST_ALPHA = 1e-4, MOST_ALPHA = 25, MOST_BETA = 20, LEAST_SCALE = 0.01,
                    MOST_SCALE = 25, MOST_CHANCE = 0.9999, LEAST_R2 = 1e-4;

static const double FIRST_CHANCE = 0.05;

// For a parameter that reaches its nodes only through arithmetic, in units of its size.
static const double MOST_OF_ANY = 1000;

static bool has_responses(const Store *store, const Node *node) {
  bool any = false;
  for (int s = 0; store->observed[node->index] && s < node->n_states; s++)
    any |= store_has(store, (Answer){node->index, s});
  return any;
}

// Responses tell only about their own nodes and those nodes' ancestors.
static void find_informed(Estimator *e) {
  const Model *model = e->model;
  e->answered = ARENA_NEW(e->arena, bool, model->n_nodes);
  e->informed = ARENA_NEW(e->arena, bool, model->n_nodes);
  e->is_parent = ARENA_NEW(e->arena, bool, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++)
    e->informed[i] = e->answered[i] = has_responses(e->store, &model->nodes[i]);
  model_mark_parents(model, e->is_parent);
  model_mark_ancestors(model, e->informed);
}

static void hold_leaf(void *table, const Term *leaf, G_GNUC_UNUSED int number) {
  if (leaf->parameter != NO_PARAMETER)
    ((Parameter *)table)[leaf->parameter].held = true;
}

static void hold_unwanted(Estimator *e, const Node *node) {
  bool wanted = node->kind == NODE_SKILL ? e->options->skills : e->options->items;
  if (node->kind != NODE_GROUP && wanted)
    return;
  for (int i = 0; i < node->n_parameters; i++)
    e->table[node->first_parameter + i].held = true;
  node_visit_leaves(node, EVERY_VARIANT, hold_leaf, e->table);
}

// `r2` is the same for a skill in any unit, so it is the scale that is fitted or held. Only where
// groups give one `r2` several scales does it stay.
static void turn_r2_to_scale(Estimator *e, Node *node) {
  int index = node_number_parameter(node, node_whole_number(node, PARAMETER_SCALE));
  if (index == NO_PARAMETER || e->table[index].spelling != SPELLING_R2)
    return;
  for (int v = 0; v < node->n_variants; v++)
    for (int slot = 0; slot < step_alpha_count(node->steps); slot++)
      if (node->variants[v].steps->alpha[slot] != node->steps->alpha[slot] ||
          variant_plain_parameter(node, v, slot, e->table) !=
              variant_plain_parameter(node, 0, slot, e->table))
        return;
  e->table[index].spelling = SPELLING_PLAIN;
  e->table[index].value = node->scale;
  e->unknowns[index].written = e->source.nodes[node->index].scale;
  e->unknowns[index].was_r2 = true;
}

static void add_node(Estimator *e, Node *node) {
  FittedNode *fitted = e->fitted[node->index] = &e->nodes[e->n_nodes++];
  size_t cells = node_cells(node);
  double *frames = ARENA_NEW(e->arena, double, 4 * cells);
  *fitted =
      (FittedNode){node, frames, frames + cells, frames + 2 * cells, .counts = frames + 3 * cells};
  e->cells += cells;
  if (node->link) {
    fitted->parts = e->parts + e->n_parts - node_variant_count(node);
    return;
  }
  fitted->first = e->dimension;
  e->dimension += cells;
  fitted->is_held = ARENA_NEW(e->arena, bool, node->n_rows);
  fitted->before = ARENA_NEW(e->arena, double, cells);
  table_probabilities(FRAME_ROWS(node, 0, node->n_rows), fitted->before, node->n_rows);
}

// A node in which nothing moves has parts all the same: it may pin down a grid.
static void add_parts(Estimator *e, Node *node) {
  int most = 0;
  for (int v = 0; v < node_variant_count(node); v++) {
    Part *part = &e->parts[e->n_parts++];
    *part = part_new(node, v, e->table, e->arena);
    most = MAX(most, part->count);
  }
  if (most > MAX_PART_PARAMETERS)
    diag_add_at(&e->run->diagnostics, SEVERITY_ERROR, NULL, 0, CODE_LIMIT,
                "%s '%s' has %d free parameters, but at most %d can be fitted in one node",
                node_kind_name(node->kind), node->name, most, MAX_PART_PARAMETERS);
  if (most > 0)
    turn_r2_to_scale(e, node);
  if (most > 0 || node->span > 0 || node_has_grid_parent(node))
    add_node(e, node);
  else
    e->n_parts -= (size_t)node_variant_count(node);
}

static void list_reach(Estimator *e) {
  for (const Part *part = e->parts; part < e->parts + e->n_parts; part++)
    for (int k = 0; k < part->count; k++)
      e->unknowns[part->parameters[k]].n_parts++;
  for (size_t i = 0; i < e->model->n_parameters; i++) {
    Unknown *unknown = &e->unknowns[i];
    unknown->parts = ARENA_NEW(e->arena, int, unknown->n_parts);
    unknown->n_parts = 0;
  }
  for (size_t at = 0; at < e->n_parts; at++)
    for (int k = 0; k < e->parts[at].count; k++) {
      Unknown *unknown = &e->unknowns[e->parts[at].parameters[k]];
      unknown->parts[unknown->n_parts++] = (int)at;
    }
}

static void mark_plain(Estimator *e, const Part *part) {
  for (int number = 0; number < node_number_count(part->node); number++) {
    int index = variant_plain_parameter(part->node, part->variant, number, e->table);
    if (index != NO_PARAMETER && !e->unknowns[index].is_plain)
      e->unknowns[index].is_plain = node_number_kind(part->node, number) == e->table[index].kind;
  }
}

static double largest_theta(const Node *node) {
  double largest = 0;
  for (int k = 0; k < node->n_parents; k++)
    for (int s = 0; s < node->parents[k]->n_states; s++)
      largest = MAX(largest, fabs(node->parents[k]->values[s]));
  return largest > 0 ? largest : 1;
}

static Extent range_of_setting(ParameterKind kind, double value, double theta_size) {
  double most_beta = MOST_BETA + fabs(value) + 2 * theta_size;
  if (kind == PARAMETER_ALPHA)
    return (Extent){MIN(LEAST_ALPHA, value / 100), MAX(MOST_ALPHA / MIN(theta_size, 1), 4 * value),
                    MAX(value, 1 / theta_size)};
  if (kind == PARAMETER_BETA || kind == PARAMETER_SHIFT)
    return (Extent){-most_beta, most_beta, most_beta / MOST_BETA};
  if (kind == PARAMETER_SCALE)
    return (Extent){MIN(LEAST_SCALE, value / 4), MAX(MOST_SCALE, 4 * value), value / 2};
  return (Extent){0, MAX(MOST_CHANCE, value), 0.1};
}

static Extent range_of(const Estimator *e, const Parameter *parameter, const Unknown *unknown) {
  double value = parameter->value, size = MAX(fabs(value), 1);
  if (parameter->spelling == SPELLING_R2)
    return (Extent){MIN(LEAST_R2, value), MAX(1 - LEAST_R2, value), 0.1};
  if (!unknown->is_plain)
    return (Extent){-MOST_OF_ANY * size, MOST_OF_ANY * size, size};
  Extent range = range_of_setting(parameter->kind, spelling_to_setting(parameter->spelling, value),
                                  largest_theta(part_variant(&e->parts[unknown->parts[0]])));
  return parameter->spelling == SPELLING_LOGARITHM
             ? (Extent){log(range.lower), log(range.upper), 0.7}
             : range;
}

// Under masteryLink a guess or slip of 0 rules out the very cases that would raise it, so EM could
// never leave it.
static double start_of(const Estimator *e, const Parameter *parameter, const Unknown *unknown) {
  const Node *node = part_variant(&e->parts[unknown->parts[0]]);
  bool is_chance = parameter->kind == PARAMETER_GUESS || parameter->kind == PARAMETER_SLIP;
  bool is_stuck = is_chance && unknown->is_plain && parameter->value == 0 && !node->link->derive;
  return is_stuck ? FIRST_CHANCE * (1 - node->guess - node->slip) : parameter->value;
}

// Returns whether it took any of the part's parameters back to the value in force.
static bool mend_start(Estimator *e, const Part *part) {
  bool differs = false;
  for (int k = 0; k < part->count; k++)
    differs |= e->table[part->parameters[k]].value != e->unknowns[part->parameters[k]].before;
  part_set(part);
  if (!differs || part_is_valid(part))
    return false;
  for (int k = 0; k < part->count; k++)
    e->table[part->parameters[k]].value = e->unknowns[part->parameters[k]].before;
  return true;
}

// A calibration is no start: what ran off in an earlier sample lies where EM cannot leave it.
void start_unknowns(Estimator *e) {
  for (size_t i = 0; i < e->model->n_parameters; i++)
    e->table[i].value = e->table[i].held ? e->unknowns[i].before : e->unknowns[i].written;
  for (bool again = true; again;) {
    again = false;
    for (const Part *part = e->parts; part < e->parts + e->n_parts; part++)
      again |= mend_start(e, part);
  }
  for (size_t i = 0; i < e->model->n_parameters; i++) {
    Unknown *unknown = &e->unknowns[i];
    if (e->table[i].held)
      continue;
    unknown->range = range_of(e, &e->table[i], unknown);
    e->table[i].value = unknown->start = start_of(e, &e->table[i], unknown);
  }
}

bool find_unknowns(Estimator *e) {
  Model *model = e->model;
  size_t n_variants = 0;
  find_informed(e);
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    hold_unwanted(e, node);
    n_variants += (size_t)node_variant_count(node);
  }
  e->unknowns = ARENA_NEW(e->arena, Unknown, model->n_parameters);
  for (size_t i = 0; i < model->n_parameters; i++)
    e->unknowns[i].written = e->table[i].source;
  e->nodes = ARENA_NEW(e->arena, FittedNode, model->n_nodes);
  e->fitted = ARENA_NEW(e->arena, FittedNode *, model->n_nodes);
  e->parts = ARENA_NEW(e->arena, Part, n_variants);
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    if (e->informed[node->index] && node->link)
      add_parts(e, node);
    else if (e->informed[node->index] && !node->parameters->held)
      add_node(e, node);
  list_reach(e);
  for (size_t i = 0; i < e->n_parts; i++)
    mark_plain(e, &e->parts[i]);
  for (size_t i = 0; i < model->n_parameters; i++) {
    e->unknowns[i].before = e->table[i].value;
    e->table[i].held |= e->unknowns[i].n_parts == 0;
  }
  return e->run->diagnostics.errors == 0;
}

void restore_spellings(Estimator *e) {
  for (size_t i = 0; i < e->model->n_parameters; i++) {
    Parameter *parameter = &e->table[i];
    parameter->held = e->store->model->parameters[i].held;
    if (!e->unknowns[i].was_r2)
      continue;
    const Node *variant = node_variant(&e->model->nodes[parameter->node], 0);
    parameter->spelling = SPELLING_R2;
    parameter->value = r2_from_scale(variant->steps, variant->scale);
  }
  for (Node *node = e->model->nodes; node < e->model->nodes + e->model->n_nodes; node++)
    if (node->link && (node->terms || e->fitted[node->index]))
      node_set_numbers(node, e->table);
}
