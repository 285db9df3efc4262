// A search may be made for each person, so it takes its memory from an arena and never frees any.
#include "runtime/inference/ordering.h"

#include <math.h>

enum { MOST_FOR_MATRIX = 256 }; // vertices

typedef enum { FEWEST_NEW_EDGES, SMALLEST_CLIQUE } Preference;

typedef struct {
  int *neighbours; // those that are gone are dropped only when the list is read
  int listed, room, degree;
  int states, place; // in the heap
  bool is_gone, is_last;
  double cost, tie_break;
} Vertex;

typedef struct {
  Arena *arena;
  const Graph *graph;
  Preference preference;
  double largest_clique;

  Vertex *vertices;
  bool *matrix;       // the edges of a small graph,
  GHashTable *edges;  // or of a large one
  int *heap, waiting; // the cheapest first
} Search;

static inline size_t edge_number(const Search *s, int a, int b) {
  return (size_t)a * (size_t)s->graph->n_variables + (size_t)b;
}

static inline bool are_joined(const Search *s, int a, int b) {
  size_t edge = edge_number(s, a, b);
  return s->matrix ? s->matrix[edge] : g_hash_table_contains(s->edges, GSIZE_TO_POINTER(edge));
}

static void add_neighbour(Search *s, int to, int neighbour) {
  Vertex *vertex = &s->vertices[to];
  if (vertex->listed == vertex->room) {
    vertex->room = 2 * vertex->room + 16;
    int *larger = arena_take_bytes(s->arena, (size_t)vertex->room * sizeof(int));
    for (int i = 0; i < vertex->listed; i++)
      larger[i] = vertex->neighbours[i];
    vertex->neighbours = larger;
  }
  vertex->neighbours[vertex->listed++] = neighbour;
  vertex->degree++;
  if (s->matrix)
    s->matrix[edge_number(s, to, neighbour)] = true;
  else
    g_hash_table_add(s->edges, GSIZE_TO_POINTER(edge_number(s, to, neighbour)));
}

static void join_all(Search *s, Scope scope) {
  for (int i = 0; i < scope.count; i++)
    for (int j = 0; j < i; j++)
      if (!are_joined(s, scope.members[i], scope.members[j])) {
        add_neighbour(s, scope.members[i], scope.members[j]);
        add_neighbour(s, scope.members[j], scope.members[i]);
      }
}

static Scope list_neighbours(const Search *s, Vertex *vertex) {
  int kept = 0;
  for (int i = 0; i < vertex->listed; i++) {
    vertex->neighbours[kept] = vertex->neighbours[i];
    kept += !s->vertices[vertex->neighbours[i]].is_gone;
  }
  vertex->listed = kept;
  return (Scope){kept, vertex->neighbours};
}

static double clique_cells(const Search *s, const Vertex *vertex, Scope neighbours) {
  double cells = vertex->states;
  for (int i = 0; i < neighbours.count; i++)
    cells *= s->vertices[neighbours.members[i]].states;
  return cells;
}

static double new_edges(const Search *s, Scope neighbours) {
  int64_t weight = 0;
  for (int i = 1; i < neighbours.count; i++) {
    int64_t strangers = 0;
    for (int j = 0; j < i; j++)
      strangers += (int64_t)!are_joined(s, neighbours.members[i], neighbours.members[j]) *
                   s->vertices[neighbours.members[j]].states;
    weight += strangers * s->vertices[neighbours.members[i]].states;
  }
  return (double)weight;
}

// No clique beyond MAX_SCOPE can be held, so its exact cost is of no interest.
static void set_cost(const Search *s, Vertex *vertex) {
  vertex->cost = INFINITY;
  vertex->tie_break = vertex->degree;
  if (vertex->degree >= MAX_SCOPE)
    return;
  Scope neighbours = list_neighbours(s, vertex);
  double cells = clique_cells(s, vertex, neighbours);
  if (cells > s->largest_clique)
    return;
  double edges = new_edges(s, neighbours);
  vertex->cost = s->preference == FEWEST_NEW_EDGES ? edges : cells;
  vertex->tie_break = s->preference == FEWEST_NEW_EDGES ? cells : edges;
}

static inline bool goes_before(const Search *s, int first, int second) {
  const Vertex *a = &s->vertices[first], *b = &s->vertices[second];
  if (a->is_last != b->is_last)
    return b->is_last;
  if (a->cost != b->cost)
    return a->cost < b->cost;
  return a->tie_break != b->tie_break ? a->tie_break < b->tie_break : first < second;
}

static inline void put(Search *s, int vertex, int place) {
  s->heap[place] = vertex;
  s->vertices[vertex].place = place;
}

// Moves a vertex up or down the heap from `place`, to where it belongs.
static void settle(Search *s, int vertex, int place) {
  for (; place > 0 && goes_before(s, vertex, s->heap[(place - 1) / 2]); place = (place - 1) / 2)
    put(s, s->heap[(place - 1) / 2], place);
  for (int child; (child = 2 * place + 1) < s->waiting; place = child) {
    child += child + 1 < s->waiting && goes_before(s, s->heap[child + 1], s->heap[child]);
    if (!goes_before(s, s->heap[child], vertex))
      break;
    put(s, s->heap[child], place);
  }
  put(s, vertex, place);
}

static void note_clique(const Search *s, int vertex, Scope neighbours, Ordering *ordering) {
  ordering->clique_size = neighbours.count + 1;
  for (int i = 0; i < neighbours.count; i++)
    ordering->clique[i] = s->graph->variables[neighbours.members[i]];
  ordering->clique[neighbours.count] = s->graph->variables[vertex];
}

static bool eliminate_cheapest(Search *s, Ordering *ordering) {
  int cheapest = s->heap[0];
  Vertex *vertex = &s->vertices[cheapest];
  Scope neighbours = list_neighbours(s, vertex);
  double cells = clique_cells(s, vertex, neighbours);
  if (cells > ordering->clique_cells) {
    ordering->clique_cells = cells;
    note_clique(s, cheapest, neighbours, ordering);
  }
  if (isinf(vertex->cost))
    return false;
  ordering->order[s->graph->n_variables - s->waiting] = cheapest;
  ordering->cells += cells;
  vertex->is_gone = true;
  s->waiting--;
  settle(s, s->heap[s->waiting], 0);
  join_all(s, neighbours);
  for (int i = 0; i < neighbours.count; i++) {
    Vertex *neighbour = &s->vertices[neighbours.members[i]];
    neighbour->degree--;
    set_cost(s, neighbour);
    settle(s, neighbours.members[i], neighbour->place);
  }
  return true;
}

static Ordering search(Arena *arena, const Graph *graph, OrderingGoal goal, Preference preference) {
  int count = graph->n_variables;
  g_autoptr(GHashTable) edges = count > MOST_FOR_MATRIX ? g_hash_table_new(NULL, NULL) : NULL;
  Search s = {arena,
              graph,
              preference,
              goal.largest_clique,
              ARENA_NEW(arena, Vertex, count),
              .matrix = edges ? NULL : ARENA_NEW(arena, bool, count *count),
              .edges = edges,
              .heap = ARENA_NEW(arena, int, count)};
  for (int i = 0; i < count; i++)
    s.vertices[i] =
        (Vertex){.states = graph->variables[i]->n_states, .is_last = goal.last && goal.last[i]};
  for (size_t i = 0; i < graph->n_scopes; i++)
    join_all(&s, graph->scopes[i]);
  for (int i = 0; i < count; i++) {
    set_cost(&s, &s.vertices[i]);
    settle(&s, i, s.waiting++);
  }
  Ordering ordering = {true, ARENA_NEW(arena, int, count),
                       .clique = ARENA_NEW(arena, const Node *, count)};
  while (ordering.found && s.waiting > 0)
    ordering.found = eliminate_cheapest(&s, &ordering);
  return ordering;
}

Ordering ordering_find(Arena *arena, const Graph *graph, OrderingGoal goal) {
  Ordering a = search(arena, graph, goal, FEWEST_NEW_EDGES);
  if (a.found && a.cells < goal.good_enough)
    return a;
  Ordering b = search(arena, graph, goal, SMALLEST_CLIQUE);
  bool first_wins = a.found == b.found ? a.cells <= b.cells : a.found;
  return first_wins ? a : b;
}

void ordering_apply(Arena *arena, const Ordering *ordering, Graph *graph) {
  const Node **variables = ARENA_NEW(arena, const Node *, graph->n_variables);
  int *ranks = ARENA_NEW(arena, int, graph->n_variables);
  for (int rank = 0; rank < graph->n_variables; rank++) {
    variables[rank] = graph->variables[ordering->order[rank]];
    ranks[ordering->order[rank]] = rank;
  }
  graph->variables = variables;
  for (Scope *scope = graph->scopes; scope < graph->scopes + graph->n_scopes; scope++) {
    for (int i = 0; i < scope->count; i++)
      scope->members[i] = ranks[scope->members[i]];
    scope_sort(*scope);
  }
}
