// The order in which variables are summed out. It decides how large the tables of inference get.
#pragma once

#include "runtime/inference/graph.h"

typedef struct {
  double largest_clique; // in cells
  double good_enough;    // cells in all, below which no second search is made
  const bool *last;      // by variable: those that must follow all others; or NULL
} OrderingGoal;

typedef struct {
  bool found;   // false if the search came to a clique that is too large
  int *order;   // the variables
  double cells; // of all cliques together

  int clique_size; // the largest clique
  const Node **clique;
  double clique_cells;
} Ordering;

// The better of two greedy searches. Of variables that are equally good, the lower number is first.
Ordering ordering_find(Arena *arena, const Graph *graph, OrderingGoal goal);

// Numbers the variables in that order, and sorts each scope.
void ordering_apply(Arena *arena, const Ordering *ordering, Graph *graph);
