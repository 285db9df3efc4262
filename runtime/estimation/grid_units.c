// A skill that differs by group has an origin and a unit in each of its variants, until a child
// that was answered in several of them, with the same numbers, ties them together.
#include "runtime/estimation/estimator.h"

#include "base/indices.h"
#include "runtime/tables/links.h"

struct GridUnits {
  const Estimator *e;
  int *first;   // by node index: the pair of its first variant, or NO_PARAMETER
  int *tied_to; // by pair: a forest

  // By group's index, then by state: whether people in it inform each node, and then each part of a
  // node without children.
  bool **reached;
};

static size_t reach_width(const Estimator *e) {
  return (size_t)e->model->n_nodes + e->n_parts;
}

static size_t reach_place(const Estimator *e, const Part *part) {
  return e->is_parent[part->node->index] ? (size_t)part->node->index
                                         : (size_t)e->model->n_nodes + (size_t)(part - e->parts);
}

// `states` has the person's answers by node index, plus 1. A blank group may be in any state.
static void mark_response(const Estimator *e, bool *reached, const int *states, int index) {
  const FittedNode *fitted = e->fitted[index];
  reached[index] = true;
  if (!fitted || !fitted->parts)
    return;
  const Node *node = fitted->node;
  int variant = 0;
  bool is_known = true;
  for (int g = node->n_groups - 1; g >= 0; g--) {
    variant = variant * node_group(node, g)->n_states + states[node_group(node, g)->index] - 1;
    is_known &= states[node_group(node, g)->index] > 0;
  }
  for (int v = is_known ? variant : 0; v < (is_known ? variant + 1 : node->n_variants); v++)
    reached[reach_place(e, &fitted->parts[v])] = true;
}

static void mark_person(const Estimator *e, const Node *group, bool *by_state, int *states,
                        const Person *person) {
  for (size_t i = 0; i < person->count; i++)
    states[person->answers[i].node] = person->answers[i].state + 1;
  bool *reached = by_state + (size_t)states[group->index] * reach_width(e);
  for (size_t i = 0; i < person_size(person); i++)
    mark_response(e, reached, states, person_node(person, i));
  for (size_t i = 0; i < person->count; i++)
    states[person->answers[i].node] = 0;
}

// Someone whose group is blank counts in each of its states.
static bool *find_reached(const Estimator *e, const Node *group) {
  size_t width = reach_width(e);
  bool *by_blanks = ARENA_NEW(e->arena, bool, (size_t)(group->n_states + 1) * width);
  g_autofree StoreBlock *block = store_block_new(e->store);
  g_autofree int *states = g_new0(int, e->model->n_nodes);
  for (size_t i = 0; i < e->store->n_cases; i++)
    mark_person(e, group, by_blanks, states, store_case(e->store, i, block));
  for (size_t state = 1; state <= (size_t)group->n_states; state++) {
    bool *own = by_blanks + state * width;
    for (size_t i = 0; i < width; i++)
      own[i] |= by_blanks[i];
    model_mark_ancestors(e->model, own);
  }
  return by_blanks + width;
}

// Whether there are responses at or below the part from people in that variant of the skill.
static bool meets(const GridUnits *units, const Node *skill, int variant, const Part *part) {
  int states[MAX_PARENTS], own_states[MAX_PARENTS];
  variant_states(skill, variant, states);
  variant_states(part->node, part->variant, own_states);
  size_t width = reach_width(units->e), place = reach_place(units->e, part);
  for (int g = 0; g < skill->n_groups; g++) {
    const Node *group = node_group(skill, g);
    if (!units->reached[group->index][(size_t)states[g] * width + place])
      return false;
    for (int own = 0; own < part->node->n_groups; own++)
      if (node_group(part->node, own) == group && own_states[own] != states[g])
        return false;
  }
  return true;
}

static void tie_variants(const GridUnits *units, const Node *skill, const Part *child) {
  int first = units->first[skill->index], root = NO_PARAMETER;
  for (int v = 0; first != NO_PARAMETER && v < skill->n_variants; v++)
    if (meets(units, skill, v, child)) {
      root = root == NO_PARAMETER ? forest_root(units->tied_to, first + v) : root;
      units->tied_to[forest_root(units->tied_to, first + v)] = root;
    }
}

// A skill that was observed has the origin and unit of its column. A threshold of masteryLink,
// which cannot move, is taken to pin down both too.
static bool *find_loose(const Estimator *e) {
  bool *loose = ARENA_NEW(e->arena, bool, e->model->n_nodes);
  for (size_t i = 0; i < e->n_nodes; i++) {
    const Node *node = e->nodes[i].node;
    loose[node->index] = node->span > 0 && !e->answered[node->index];
  }
  for (size_t i = 0; i < e->n_nodes; i++) {
    const Node *node = e->nodes[i].node;
    for (int k = 0; node->link && !node->link->derive && k < node->n_parents; k++)
      loose[node->parents[k]->index] = false;
  }
  return loose;
}

GridUnits *grid_units_find(Estimator *e, int *n_columns) {
  const Model *model = e->model;
  GridUnits *units = ARENA_NEW(e->arena, GridUnits, 1);
  *units = (GridUnits){e, ARENA_NEW(e->arena, int, model->n_nodes),
                       .reached = ARENA_NEW(e->arena, bool *, model->n_nodes)};
  const bool *loose = find_loose(e);
  int n_pairs = 0;
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    units->first[node->index] = loose[node->index] ? n_pairs : NO_PARAMETER;
    n_pairs += loose[node->index] ? node_variant_count(node) : 0;
    for (int g = 0; loose[node->index] && g < node->n_groups; g++)
      if (!units->reached[node_group(node, g)->index])
        units->reached[node_group(node, g)->index] = find_reached(e, node_group(node, g));
  }
  units->tied_to = ARENA_NEW(e->arena, int, n_pairs);
  for (int pair = 0; pair < n_pairs; pair++)
    units->tied_to[pair] = pair;
  for (const Part *part = e->parts; part < e->parts + e->n_parts; part++)
    for (int k = 0; k < part->node->n_parents; k++)
      tie_variants(units, part->node->parents[k], part);
  for (int pair = 0; pair < n_pairs; pair++)
    units->tied_to[pair] = forest_root(units->tied_to, pair);
  *n_columns = (int)model->n_parameters + 2 * n_pairs;
  return units;
}

int grid_unit_in(const GridUnits *units, const Node *skill, const Part *part) {
  int first = units->first[skill->index];
  for (int v = 0; first != NO_PARAMETER && v < node_variant_count(skill); v++)
    if (meets(units, skill, v, part))
      return (int)units->e->model->n_parameters + 2 * units->tied_to[first + v];
  return NO_PARAMETER;
}
