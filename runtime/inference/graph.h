// The variables of a junction tree, and the sets of them that its tables tie together.
#pragma once

#include "runtime/model/model.h"

enum { MAX_SCOPE = 32 };

typedef struct {
  int count;
  int *members; // variables, by their numbers in the graph
} Scope;

typedef struct {
  int n_variables;
  const Node **variables;
  size_t n_scopes;
  Scope *scopes;
} Graph;

static inline size_t scope_cells(const Graph *graph, Scope scope) {
  size_t cells = 1;
  for (int i = 0; i < scope.count; i++)
    cells *= (size_t)graph->variables[scope.members[i]]->n_states;
  return cells;
}

static inline void scope_sort(Scope scope) {
  for (int i = 1; i < scope.count; i++) {
    int member = scope.members[i], at = i;
    for (; at > 0 && scope.members[at - 1] > member; at--)
      scope.members[at] = scope.members[at - 1];
    scope.members[at] = member;
  }
}
