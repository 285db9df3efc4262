#include "runtime/inference/ordering.h"

#include <math.h>

// No clique with more variables can be held, so its exact cost is of no interest.
enum { MOST_NEIGHBOURS = 32 };

typedef enum { FEWEST_NEW_EDGES, SMALLEST_CLIQUE } Preference;

typedef struct {
  const Node *node;
  GHashTable *neighbours; // a set of Vertex
  GSequenceIter *place;
  double cost, tie_break;
} Vertex;

typedef struct {
  Vertex *vertices; // by node index
  GSequence *queue; // the cheapest first
  Preference preference;
  double largest_clique;
} Graph;

static void join_all(Vertex *const *vertices, guint count) {
  for (guint i = 0; i < count; i++)
    for (guint j = 0; j < count; j++)
      if (i != j)
        g_hash_table_add(vertices[i]->neighbours, vertices[j]);
}

static void join_family(Graph *graph, const Node *node) {
  Vertex *family[MAX_PARENTS + 1];
  guint count = 0;
  for (int k = 0; k < node->n_parents; k++)
    family[count++] = &graph->vertices[node->parents[k]->index];
  if (graph->vertices[node->index].node)
    family[count++] = &graph->vertices[node->index];
  join_all(family, count);
}

static Vertex **list_neighbours(const Vertex *vertex, guint *count) {
  return (Vertex **)g_hash_table_get_keys_as_array(vertex->neighbours, count);
}

static double clique_cells(const Vertex *vertex, Vertex *const *neighbours, guint count) {
  double cells = vertex->node->n_states;
  for (guint i = 0; i < count; i++)
    cells *= neighbours[i]->node->n_states;
  return cells;
}

static double new_edges(Vertex *const *neighbours, guint count) {
  double weight = 0;
  for (guint i = 0; i < count; i++)
    for (guint j = 0; j < i; j++)
      if (!g_hash_table_contains(neighbours[i]->neighbours, neighbours[j]))
        weight += neighbours[i]->node->n_states * neighbours[j]->node->n_states;
  return weight;
}

static void set_cost(const Graph *graph, Vertex *vertex) {
  guint count = g_hash_table_size(vertex->neighbours);
  vertex->cost = INFINITY;
  vertex->tie_break = count;
  if (count > MOST_NEIGHBOURS)
    return;
  g_autofree Vertex **neighbours = list_neighbours(vertex, &count);
  double cells = clique_cells(vertex, neighbours, count);
  if (cells > graph->largest_clique)
    return;
  double edges = new_edges(neighbours, count);
  vertex->cost = graph->preference == FEWEST_NEW_EDGES ? edges : cells;
  vertex->tie_break = graph->preference == FEWEST_NEW_EDGES ? cells : edges;
}

static int compare_costs(const void *first, const void *second, G_GNUC_UNUSED void *unused) {
  const Vertex *a = first, *b = second;
  if (a->cost != b->cost)
    return a->cost < b->cost ? -1 : 1;
  if (a->tie_break != b->tie_break)
    return a->tie_break < b->tie_break ? -1 : 1;
  return b->node->index - a->node->index;
}

static void enqueue(Graph *graph, Vertex *vertex) {
  if (vertex->place)
    g_sequence_remove(vertex->place);
  set_cost(graph, vertex);
  vertex->place = g_sequence_insert_sorted(graph->queue, vertex, compare_costs, NULL);
}

static int compare_nodes(const void *a, const void *b) {
  return (*(const Node *const *)a)->index - (*(const Node *const *)b)->index;
}

static void eliminate(Graph *graph, Vertex *vertex, Ordering *ordering) {
  guint count;
  g_autofree Vertex **neighbours = list_neighbours(vertex, &count);
  double cells = clique_cells(vertex, neighbours, count);
  if (cells > ordering->clique_cells) {
    ordering->clique_cells = cells;
    g_ptr_array_set_size(ordering->clique, 0);
    g_ptr_array_add(ordering->clique, (Node *)vertex->node);
    for (guint i = 0; i < count; i++)
      g_ptr_array_add(ordering->clique, (Node *)neighbours[i]->node);
    g_ptr_array_sort(ordering->clique, compare_nodes);
  }
  if (isinf(vertex->cost)) {
    ordering->found = false;
    return;
  }
  g_ptr_array_add(ordering->nodes, (Node *)vertex->node);
  ordering->cells += cells;
  g_sequence_remove(vertex->place);
  join_all(neighbours, count);
  for (guint i = 0; i < count; i++) {
    g_hash_table_remove(neighbours[i]->neighbours, vertex);
    enqueue(graph, neighbours[i]);
  }
}

static Ordering search(Graph graph, const Model *model, const bool *is_used,
                       const bool *is_variable) {
  graph.vertices = g_new0(Vertex, (size_t)model->n_nodes);
  graph.queue = g_sequence_new(NULL);
  for (int i = 0; i < model->n_nodes; i++)
    if (is_variable[i])
      graph.vertices[i] = (Vertex){&model->nodes[i], .neighbours = g_hash_table_new(NULL, NULL)};
  for (int i = 0; i < model->n_nodes; i++)
    if (is_used[i])
      join_family(&graph, &model->nodes[i]);
  for (int i = 0; i < model->n_nodes; i++)
    if (is_variable[i])
      enqueue(&graph, &graph.vertices[i]);

  Ordering ordering = {true, g_ptr_array_new(), .clique = g_ptr_array_new()};
  while (ordering.found && !g_sequence_is_empty(graph.queue))
    eliminate(&graph, g_sequence_get(g_sequence_get_begin_iter(graph.queue)), &ordering);

  for (int i = 0; i < model->n_nodes; i++)
    if (is_variable[i])
      g_hash_table_unref(graph.vertices[i].neighbours);
  g_sequence_free(graph.queue);
  g_free(graph.vertices);
  return ordering;
}

Ordering ordering_find(const Model *model, const bool *is_used, const bool *is_variable,
                       double largest_clique) {
  Graph graph = {.preference = FEWEST_NEW_EDGES, .largest_clique = largest_clique};
  Ordering a = search(graph, model, is_used, is_variable);
  graph.preference = SMALLEST_CLIQUE;
  Ordering b = search(graph, model, is_used, is_variable);
  bool first_wins = a.found == b.found ? a.cells <= b.cells : a.found;
  ordering_free(first_wins ? &b : &a);
  return first_wins ? a : b;
}

void ordering_free(Ordering *ordering) {
  g_ptr_array_unref(ordering->nodes);
  g_ptr_array_unref(ordering->clique);
}
