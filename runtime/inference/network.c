#include "runtime/inference/network.h"

#include "base/vmath.h"
#include "runtime/inference/ordering.h"
#include "runtime/tables/table.h"

enum {
  NODES_A_TURN = 128,
  MANY_CELLS = 1 << 20,
  SMALL_BELIEFS = 2 << 20, // bytes
};

// How many times as fast a person is in the lanes as alone. With MANY_CELLS both wait for memory,
// of which the lanes take four times as much, so they count as slower.
static const double LANE_SPEED = 3, LARGE_LANE_SPEED = 0.5;

static const size_t MOST_FOR_THREADS = (size_t)4 << 30; // bytes, however many there are to spare

struct NetworkLogs {
  GMutex lock;
  atomic_bool are_fresh;
  double *values;
  Arena arena;
};

typedef struct {
  Run *run;
  Network *network;
  const Query *query;
  Graph graph; // with two scopes a node: those of its table, and of a response if it is a variable
  Arena scratch;
} NetworkBuilder;

static bool is_marked(const bool *marks, int node) {
  return marks && marks[node];
}

static size_t padded(size_t cells) {
  return (cells + LANES - 1) / LANES * LANES;
}

double *lanes_new(Arena *arena, size_t doubles) {
  char *bytes = arena_alloc(arena, padded(doubles) * sizeof(double) + sizeof(Lanes));
  return (double *)(void *)(bytes + -(uintptr_t)bytes % sizeof(Lanes));
}

static bool is_picked(const Query *query, const Node *node) {
  return node->kind == NODE_GROUP && is_marked(query->observed, node->index);
}

// A leaf needs a variable among its parents, for a table to enter.
static bool can_be_leaf(const Query *query, const Node *node) {
  for (int k = 0; k < node->n_parents; k++)
    if (!is_picked(query, node->parents[k]))
      return true;
  return false;
}

static void choose_nodes(Network *network, const Query *query) {
  const Model *model = network->model;
  for (int i = model->n_nodes - 1; i >= 0; i--) {
    const Node *node = model->order[i];
    Placement *place = &network->placements[node->index];
    bool observed = is_marked(query->observed, node->index);
    bool needed = place->used || network->reported[node->index];
    place->is_picked = is_picked(query, node);
    place->is_variable = !place->is_picked && (needed || (observed && !can_be_leaf(query, node)));
    place->used = needed || observed;
    network->n_picked += place->is_picked;
    if (place->is_variable)
      network->variables[network->n_variables++] = node;
    for (int k = 0; place->used && k < node->n_parents; k++)
      network->placements[node->parents[k]->index].used = true;
  }
}

static Scope family_scope(NetworkBuilder *b, const Node *node) {
  Scope scope = {0, ARENA_NEW(&b->scratch, int, node->n_parents + 1)};
  for (int k = 0; k <= node->n_parents; k++) {
    const Node *member = k < node->n_parents ? node->parents[k] : node;
    if (b->network->placements[member->index].is_variable)
      scope.members[scope.count++] = b->network->placements[member->index].rank;
  }
  scope_sort(scope);
  return scope;
}

static void set_ranks(NetworkBuilder *b) {
  for (int rank = 0; rank < b->graph.n_variables; rank++)
    b->network->placements[b->graph.variables[rank]->index].rank = rank;
}

static void make_graph(NetworkBuilder *b) {
  Network *network = b->network;
  int n_nodes = network->model->n_nodes;
  b->graph = (Graph){network->n_variables, network->variables, 2 * (size_t)n_nodes,
                     ARENA_NEW(&b->scratch, Scope, 2 * n_nodes)};
  set_ranks(b);
  for (int i = 0; i < n_nodes; i++) {
    const Placement *place = &network->placements[i];
    if (place->used)
      b->graph.scopes[i] = family_scope(b, &network->model->nodes[i]);
    if (place->is_variable && is_marked(b->query->observed, i))
      b->graph.scopes[n_nodes + i] = (Scope){1, arena_copy(&b->scratch, &place->rank, sizeof(int))};
  }
}

static bool make_schedule(NetworkBuilder *b) {
  Network *network = b->network;
  for (int i = 0; i < network->n_reported; i++)
    if (network->placements[network->reported_nodes[i]->index].is_picked)
      return false; // it has no table that could hold its posterior
  Ordering ordering =
      ordering_find(&b->scratch, &b->graph, (OrderingGoal){.largest_clique = MAX_NETWORK_CELLS});
  if (!ordering.found)
    return false;
  ordering_apply(&b->scratch, &ordering, &b->graph);
  set_ranks(b);
  ScheduleGoal goal = {network->reported, network->counting, LANES,
                       b->query->most_cells ? b->query->most_cells : MAX_NETWORK_CELLS};
  return schedule_make(&network->schedule, &b->graph, goal, &network->arena, &b->scratch);
}

static size_t add_axis(Placement *place, Axis *axes, const Node *node, size_t stride) {
  axes[place->n_axes++] = (Axis){node->index, (uint32_t)node->n_states, (uint32_t)stride};
  return stride * (size_t)node->n_states;
}

// Returns the numbers that the table takes.
static size_t set_axes(NetworkBuilder *b, const Node *node) {
  Network *network = b->network;
  Placement *place = &network->placements[node->index];
  Axis *axes = ARENA_NEW(&network->arena, Axis, node->n_parents + 1);
  Scope scope = b->graph.scopes[node->index];
  size_t stride = 1;
  for (int i = 0; i < scope.count; i++)
    stride = add_axis(place, axes, b->graph.variables[scope.members[i]], stride);
  place->axes = axes;
  place->n_variables = scope.count;
  place->cells = (uint32_t)stride;
  stride = padded(stride);
  for (int k = 0; k < node->n_parents; k++)
    if (network->placements[node->parents[k]->index].is_picked)
      stride = add_axis(place, axes, node->parents[k], stride);
  place->n_picks = place->n_axes - scope.count;
  return place->is_variable ? stride : add_axis(place, axes, node, stride);
}

static uint32_t take_numbers(Network *network, size_t count) {
  network->n_numbers += count;
  return (uint32_t)(network->n_numbers - count);
}

static void place_table(NetworkBuilder *b, const Node *node) {
  Network *network = b->network;
  Placement *place = &network->placements[node->index];
  size_t size = set_axes(b, node);
  bool is_input = network->has_schedule && place->is_variable && place->n_picks == 0;
  place->table = network->has_schedule ? network->schedule.tables[node->index] : NO_CELL;
  place->first = is_input ? place->table : take_numbers(network, size);
}

static void place_evidence(NetworkBuilder *b, const Node *node) {
  Network *network = b->network;
  const Placement *place = &network->placements[node->index];
  Evidence table = {place->first, (uint32_t)padded(place->cells), place->table, node->index};
  int second = network->model->n_nodes + node->index;
  if (place->is_variable && place->n_picks > 0) {
    network->evidence[second] = table;
    network->picking[network->n_picking++] = node;
    network->most_entries++;
  }
  if (!is_marked(b->query->observed, node->index) || place->is_picked)
    return;
  // A response to a variable is a likelihood over that variable alone, of one 1 and some 0s.
  size_t width = padded((size_t)node->n_states);
  if (place->is_variable)
    table = (Evidence){take_numbers(network, width * (size_t)node->n_states), (uint32_t)width,
                       network->schedule.tables[second], node->index};
  network->evidence[node->index] = table;
  network->most_entries++;
}

static void map_frame(Network *network, const Node *node) {
  Placement *place = &network->placements[node->index];
  Axis axes[MAX_SCOPE];
  for (int k = 0; k <= node->n_parents; k++)
    for (int i = 0; i < place->n_axes; i++)
      if (place->axes[i].node == (k < node->n_parents ? node->parents[k] : node)->index)
        axes[k] = place->axes[i];
  place->frame = cell_map_new(&network->arena, axes, node->n_parents + 1);
}

static bool lay_out(NetworkBuilder *b) {
  Network *network = b->network;
  const Model *model = network->model;
  network->n_numbers = network->shared_cells =
      network->has_schedule ? network->schedule.input_cells : 0;
  for (const Node *node = model->nodes; node < model->nodes + model->n_nodes; node++)
    if (network->placements[node->index].used) {
      place_table(b, node);
      map_frame(network, node);
      if (network->has_schedule)
        place_evidence(b, node);
    }
  if (network->n_numbers > MAX_NETWORK_NUMBERS && !b->query->most_cells)
    diag_add_at(&b->run->diagnostics, SEVERITY_ERROR, NULL, 0, CODE_LIMIT,
                "inference needs %zu cells of the nodes' tables in memory, but the limit is %d",
                network->n_numbers, MAX_NETWORK_NUMBERS);
  return network->n_numbers <= MAX_NETWORK_NUMBERS;
}

// Sets the largest plan that one thread has room for, and then as many threads as fit. Each takes
// `shared` bytes for the shared schedule and the plans that are cheaper, and at the start `frame`.
static void share_room(const NetworkBuilder *b, size_t room, size_t shared, size_t frame) {
  Network *network = b->network;
  size_t dear_plans = !network->has_schedule || network->n_picked > 0; // held at a time
  if (b->query->own_plans)
    dear_plans++;
  size_t cells = (room - shared) / sizeof(double) / MAX(dear_plans, 1);
  network->most_cells = MIN(MAX(cells, shared ? network->schedule.cells : 0), MAX_NETWORK_CELLS);
  size_t own = shared + dear_plans * network->most_cells * sizeof(double);
  network->may_be_large = own > SMALL_BELIEFS;
  size_t threads = MIN(room, MOST_FOR_THREADS) / MAX(own, frame);
  network->threads = (int)CLAMP(threads, 1, (size_t)run_threads(b->run));
}

// Gives up the shared schedule if there is no room for it. Returns false if the tables do not fit.
static bool plan_memory(const NetworkBuilder *b) {
  Network *network = b->network;
  size_t common = network->n_numbers * (2 * sizeof(double) + b->query->spare_bytes_a_number);
  size_t frame = 1; // a thread holds one while it loads it
  for (int i = 0; i < network->model->n_nodes; i++)
    if (network->placements[i].used)
      frame = MAX(frame, node_cells(&network->model->nodes[i]) * sizeof(double));
  size_t shared =
      (network->schedule.cells * (LANES + 1) + network->shared_cells * LANES + 1) * sizeof(double);
  network->has_schedule &= common + MAX(shared, frame) <= b->run->memory;
  if (b->query->most_cells
          ? !network->has_schedule
          : !run_affords(b->run, common + frame, "exact inference on this network"))
    return false;
  share_room(b, b->run->memory - common, network->has_schedule ? shared : 0, frame);
  return true;
}

static void load_node(void *context, size_t index) {
  const NetworkBuilder *b = context;
  Network *network = b->network;
  if (!network->placements[index].used)
    return;
  const Node *node = &network->model->nodes[index];
  const Evidence *evidence = &network->evidence[index];
  if (network->placements[index].is_variable && evidence->width)
    for (size_t s = 0; s < (size_t)node->n_states; s++)
      network->numbers[evidence->first + s * evidence->width + s] = 1;
  g_autofree double *frame = table_new(b->run, node);
  network_load(network, node->index, frame);
}

static void load_all(NetworkBuilder *b) {
  Network *network = b->network;
  network->numbers = lanes_new(&network->arena, network->n_numbers);
  for (size_t i = 0; i < network->shared_cells; i++)
    network->numbers[i] = 1;
  run_each(b->query->most_cells ? NULL : b->run, (size_t)network->model->n_nodes, NODES_A_TURN,
           load_node, b);
}

static Network *network_alloc(Arena *owner, const Model *model, const Query *query) {
  Network *network = ARENA_CHILD(owner, Network);
  *network = (Network){model, .counting = query->counting, .logs = ARENA_CHILD(owner, NetworkLogs)};
  g_mutex_init(ARENA_OWN(owner, &network->logs->lock, g_mutex_clear));
  Arena *arena = &network->arena;
  network->placements = ARENA_NEW(arena, Placement, model->n_nodes);
  network->evidence = ARENA_NEW(arena, Evidence, 2 * model->n_nodes);
  network->variables = ARENA_NEW(arena, const Node *, model->n_nodes);
  network->reported_nodes = ARENA_NEW(arena, const Node *, model->n_nodes);
  network->picking = ARENA_NEW(arena, const Node *, model->n_nodes);
  bool *reported = ARENA_NEW(arena, bool, model->n_nodes);
  for (int i = 0; i < model->n_nodes; i++) {
    reported[i] = is_marked(query->reported, i);
    if (reported[i])
      network->reported_nodes[network->n_reported++] = &model->nodes[i];
  }
  network->reported = reported;
  return network;
}

Network *network_new(Arena *owner, Run *run, const Model *model, const Query *query) {
  Network *network = network_alloc(owner, model, query);
  NetworkBuilder b = {run, network, .query = query};
  choose_nodes(network, query);
  make_graph(&b);
  network->has_schedule = make_schedule(&b);
  network->shared_work = schedule_time(&network->schedule) /
                         (network->schedule.cells > MANY_CELLS ? LARGE_LANE_SPEED : LANE_SPEED);
  if ((network->has_schedule || !query->most_cells) && lay_out(&b) && plan_memory(&b))
    load_all(&b);
  else
    network = NULL;
  arena_free(&b.scratch);
  return network;
}

void network_load(Network *network, int node, const double *frame) {
  const CellMap map = network->placements[node].frame;
  double *numbers = network->numbers + network->placements[node].first;
  CELL_MAP_EACH(map, offset, numbers[offset] = *frame++)
  network_forget_logs(network);
}

void network_forget_logs(Network *network) {
  if (network->logs->are_fresh)
    network->logs->are_fresh = false;
}

void network_extend(Network *network, const Evidence *evidence, size_t count, size_t numbers) {
  if (count == 0)
    return;
  size_t own = 2 * (size_t)network->model->n_nodes;
  Evidence *all = ARENA_NEW(&network->arena, Evidence, own + count);
  memcpy(all + own, evidence, count * sizeof *all);
  network->evidence = memcpy(all, network->evidence, own * sizeof *all);
  double *larger = lanes_new(&network->arena, network->n_numbers + numbers);
  network->numbers = memcpy(larger, network->numbers, network->n_numbers * sizeof *larger);
  network->n_numbers += numbers;
}

void network_read_counts(const Network *network, int node, const double *counts, double *frame) {
  const CellMap map = network->placements[node].frame;
  counts += network->placements[node].first;
  CELL_MAP_EACH(map, offset, *frame++ = counts[offset])
}

const double *network_logs(const Network *network) {
  NetworkLogs *logs = network->logs;
  if (logs->are_fresh)
    return logs->values;
  g_mutex_lock(&logs->lock);
  if (!logs->values)
    logs->values = lanes_new(&logs->arena, network->n_numbers);
  if (!logs->are_fresh)
    vmath_log(memcpy(logs->values, network->numbers, network->n_numbers * sizeof(double)),
              network->n_numbers);
  logs->are_fresh = true;
  g_mutex_unlock(&logs->lock);
  return logs->values;
}

size_t network_responses(const Network *network, const Person *person) {
  size_t count = person_size(person);
  for (size_t k = 0; network->n_picked > 0 && k < person_size(person); k++)
    count -= network->placements[person_node(person, k)].is_picked;
  return count;
}
