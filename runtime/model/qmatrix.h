// The outer Q-matrix: which skills each item draws on.
#pragma once

#include "runtime/model/model.h"

// The columns are the top-level skills. A task's own skills, and items that are parents, have none:
// there may be as many of them as there are items. Nor have groups, which are not measured.
typedef struct {
  int n_skills;
  const Node **skills;
  int *column;     // for each of the model's nodes, or -1
  bool has_others; // whether an item has a parent without a column
} QMatrix;

QMatrix qmatrix_new(Arena *arena, const Model *model);

// Sets marks[c] for each column: whether that skill is a parent of `item`.
void qmatrix_row(const QMatrix *q, const Node *item, bool *marks);

// Appends the names of the item's parents that have no column, separated by spaces.
void qmatrix_append_others(GString *out, const QMatrix *q, const Node *item);
