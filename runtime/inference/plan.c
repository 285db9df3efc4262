#include "runtime/inference/plan.h"

#include "runtime/inference/ordering.h"

// A search for an order takes about as long as this much work for each variable.
enum { SEARCH_WORK = 1500 };

// What a node is to the person in hand, where it is not a variable's number.
enum { UNUSED = -1, ANSWERED = -2 };

struct Planner {
  const Network *network;
  PlanKind kind;
  int *roles;          // by node index
  const Node **tables; // the nodes that take part: the answered ones, and then the variables
  size_t n_answered, n_tables;
  int *key; // the pattern: how many answers and likelihoods, and their nodes
  const Joint *joints;
  size_t n_joints;
  Graph graph;
  Ordering ordering; // if there was a search
  Arena scratch;

  GHashTable *plans; // by key; NULL for a pattern that is too dense
  size_t bytes, most_bytes;
  Arena arena;
};

static size_t key_length(const int *key) {
  return 2 + (size_t)key[0] + (size_t)key[1];
}

static guint hash_key(const void *data) {
  const int *key = data;
  guint hash = 0;
  for (size_t i = 0, end = key_length(key); i < end; i++)
    hash = hash * 33 + (guint)key[i];
  return hash;
}

static gboolean keys_equal(const void *a, const void *b) {
  return key_length(a) == key_length(b) && bytes_equal(a, b, key_length(a) * sizeof(int));
}

Planner *planner_new(Arena *owner, const Network *network, PlanKind kind, size_t bytes) {
  size_t n_nodes = (size_t)network->model->n_nodes;
  Planner *p = ARENA_CHILD(owner, Planner);
  *p = (Planner){network, kind, .plans = arena_table(owner, hash_key, keys_equal),
                 .most_bytes = bytes};
  ARENA_OWN(owner, &p->scratch, arena_free);
  p->roles = arena_take_bytes(&p->arena, n_nodes * sizeof(int));
  p->tables = arena_take_bytes(&p->arena, n_nodes * sizeof(Node *));
  p->key = arena_take_bytes(&p->arena, (n_nodes + 2) * sizeof(int));
  for (size_t i = 0; i < n_nodes; i++)
    p->roles[i] = UNUSED;
  return p;
}

static void take_node(Planner *p, int node, int role) {
  if (p->roles[node] == UNUSED) {
    p->roles[node] = role;
    p->tables[p->n_tables++] = &p->network->model->nodes[node];
  }
}

static void choose_nodes(Planner *p, const Person *person) {
  const Network *network = p->network;
  while (p->n_tables > 0)
    p->roles[p->tables[--p->n_tables]->index] = UNUSED;
  for (size_t k = 0; k < person->count; k++)
    take_node(p, person->answers[k].node, ANSWERED);
  p->n_answered = p->n_tables;
  for (size_t k = 0; k < person->n_likelihoods; k++)
    take_node(p, person->likelihoods[k].node, 0);
  for (int i = 0; i < network->n_reported; i++)
    take_node(p, network->reported_nodes[i]->index, 0);
  for (size_t j = 0; j < p->n_joints; j++)
    for (int k = 0; k < p->joints[j].count; k++)
      take_node(p, p->joints[j].nodes[k], 0);
  for (size_t i = 0; i < p->n_tables; i++) {
    const Placement *place = &network->placements[p->tables[i]->index];
    for (int k = 0; k < place->n_axes; k++)
      take_node(p, place->axes[k].node, 0);
  }
}

static int compare_keys(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

// Puts the variables in the shared order, after the leaves that have a likelihood.
static void list_variables(Planner *p) {
  size_t count = p->n_tables - p->n_answered;
  const Node **variables = p->tables + p->n_answered;
  uint64_t *keys = ARENA_NEW(&p->scratch, uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    const Placement *place = &p->network->placements[variables[i]->index];
    uint64_t rank = place->is_variable ? (uint64_t)place->rank + 1 : 0;
    keys[i] = rank << 32 | (uint64_t)variables[i]->index;
  }
  qsort(keys, count, sizeof *keys, compare_keys);
  for (size_t i = 0; i < count; i++)
    variables[i] = &p->network->model->nodes[(uint32_t)keys[i]];
  p->graph = (Graph){(int)count, .variables = variables};
}

static void number_variables(Planner *p) {
  for (int i = 0; i < p->graph.n_variables; i++)
    p->roles[p->graph.variables[i]->index] = i;
}

// Log-likelihoods are conditional on the groups that were observed, so their shares stay out.
static bool has_factor(const Planner *p, const Node *node) {
  return !p->network->placements[node->index].is_picked || p->roles[node->index] != ANSWERED;
}

static void add_scope(Planner *p, const Axis *axes, int count) {
  Scope scope = {0, arena_take_bytes(&p->scratch, (size_t)count * sizeof(int))};
  for (int k = 0; k < count; k++)
    if (p->roles[axes[k].node] != ANSWERED)
      scope.members[scope.count++] = p->roles[axes[k].node];
  scope_sort(scope);
  p->graph.scopes[p->graph.n_scopes++] = scope;
}

static void list_scopes(Planner *p, const Person *person) {
  p->graph.scopes =
      ARENA_NEW(&p->scratch, Scope, p->n_tables + person->n_likelihoods + p->n_joints);
  for (size_t i = 0; i < p->n_tables; i++) {
    const Placement *place = &p->network->placements[p->tables[i]->index];
    if (has_factor(p, p->tables[i]))
      add_scope(p, place->axes, place->n_axes);
  }
  for (size_t k = 0; k < person->n_likelihoods; k++)
    add_scope(p, &(Axis){.node = person->likelihoods[k].node}, 1);
  for (const Joint *joint = p->joints; joint && joint < p->joints + p->n_joints; joint++) {
    Axis axes[MAX_SCOPE];
    for (int k = 0; k < joint->count; k++)
      axes[k].node = joint->nodes[k];
    add_scope(p, axes, joint->count);
  }
}

// In the shared order no clique is larger than in the shared schedule, unless a group is blank. So
// where that schedule is sparse, a search could not win back its own time.
static bool shared_order_serves(const Planner *p) {
  const Network *network = p->network;
  for (int i = 0; i < p->graph.n_variables; i++)
    if (network->placements[p->graph.variables[i]->index].is_picked)
      return false;
  return p->kind == ANY_ORDER && network->has_schedule &&
         network->schedule.work < (size_t)SEARCH_WORK * (size_t)network->n_variables;
}

static bool search_order(Planner *p) {
  int count = p->graph.n_variables;
  bool *last = ARENA_NEW(&p->scratch, bool, count);
  for (int i = 0; p->kind == REPORTED_LAST && i < count; i++)
    last[i] = p->network->reported[p->graph.variables[i]->index];
  // A fit uses each plan many times over.
  double good_enough = p->network->counting ? 0 : (double)SEARCH_WORK * count;
  p->ordering =
      ordering_find(&p->scratch, &p->graph, (OrderingGoal){MAX_NETWORK_CELLS, good_enough, last});
  if (p->ordering.found)
    ordering_apply(&p->scratch, &p->ordering, &p->graph);
  number_variables(p);
  return p->ordering.found;
}

static Factor make_factor(const Planner *p, Arena *arena, int node, Scope scope) {
  const Placement *place = &p->network->placements[node];
  Factor factor = {node, .cells = 1};
  Axis axes[MAX_SCOPE];
  bool alike = true;
  for (int i = 0; i < scope.count; i++) {
    const Axis *axis = place->axes;
    while (p->roles[axis->node] != scope.members[i])
      axis++;
    axes[i] = *axis;
    alike &= axis->stride == factor.cells;
    factor.cells *= axis->states;
  }
  if (!alike)
    factor.map = cell_map_new(arena, axes, scope.count);
  return factor;
}

static void add_factors(const Planner *p, Arena *arena, Plan *plan) {
  Factor *factors = arena_take_bytes(arena, p->n_tables * sizeof(Factor));
  size_t count = 0;
  for (size_t i = 0; i < p->n_tables; i++)
    if (has_factor(p, p->tables[i])) {
      factors[count] = make_factor(p, arena, p->tables[i]->index, p->graph.scopes[count]);
      plan->schedule.bytes += sizeof(Factor) + cell_map_bytes(factors[count++].map);
    }
  plan->factors = factors;
  plan->n_factors = count;
}

static bool make_plan(Planner *p, const Person *person, Arena *arena, Plan *plan, bool search) {
  const Network *network = p->network;
  choose_nodes(p, person);
  list_variables(p);
  number_variables(p);
  list_scopes(p, person);
  ScheduleGoal goal = {network->reported, network->counting || p->n_joints > 0, 1,
                       network->most_cells};
  if (((search || !shared_order_serves(p)) && !search_order(p)) ||
      !schedule_make(&plan->schedule, &p->graph, goal, arena, &p->scratch))
    return false;
  int count = plan->n_variables = plan->first_reported = p->graph.n_variables;
  plan->variables = arena_copy(arena, p->graph.variables, (size_t)count * sizeof(Node *));
  for (int i = 0; p->kind == REPORTED_LAST && i < count; i++)
    plan->first_reported -= network->reported[plan->variables[i]->index];
  add_factors(p, arena, plan);
  return true;
}

static void set_key(Planner *p, const Person *person) {
  int *at = p->key;
  *at++ = (int)person->count;
  *at++ = (int)person->n_likelihoods;
  for (size_t k = 0; k < person_size(person); k++)
    *at++ = person_node(person, k);
}

const Plan *planner_plan(Planner *p, const Person *person) {
  set_key(p, person);
  void *known;
  if (g_hash_table_lookup_extended(p->plans, p->key, NULL, &known))
    return known;
  arena_reset(&p->scratch);
  bool keep = p->bytes < p->most_bytes;
  Arena *arena = keep ? &p->arena : &p->scratch;
  Plan *plan = ARENA_NEW(arena, Plan, 1);
  bool found = make_plan(p, person, arena, plan, false);
  if (keep) {
    size_t key_bytes = key_length(p->key) * sizeof(int);
    g_hash_table_insert(p->plans, arena_copy(arena, p->key, key_bytes), found ? plan : NULL);
    p->bytes += sizeof *plan + plan->schedule.bytes + key_bytes;
  }
  return found ? plan : NULL;
}

const Plan *planner_plan_joints(Planner *p, const Person *person, const Joint *joints,
                                size_t count) {
  arena_reset(&p->scratch);
  Plan *plan = ARENA_NEW(&p->scratch, Plan, 1);
  p->joints = joints;
  p->n_joints = count;
  bool found = make_plan(p, person, &p->scratch, plan, count > 0);
  p->joints = NULL;
  p->n_joints = 0;
  return found ? plan : NULL;
}

Density planner_density(Planner *p, const Person *person) {
  arena_reset(&p->scratch);
  Plan plan = {0};
  make_plan(p, person, &p->scratch, &plan, true);
  const Ordering *ordering = &p->ordering;
  return (Density){MAX(ordering->clique_cells, (double)plan.schedule.cells),
                   ordering->clique_cells,
                   ordering->clique_size,
                   (int)p->n_tables,
                   ordering->clique,
                   p->tables};
}
