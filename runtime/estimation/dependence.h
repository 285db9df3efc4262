// Which columns of a large sparse matrix A are combinations of the others.
#pragma once

#include <stddef.h>

// A'A is the sum of these.
typedef struct {
  int count;
  const int *columns;   // all different
  const double *matrix; // count by count
} GramBlock;

enum { INDEPENDENT = -1 };

// Leaves out as few columns as make the rest independent, and of those that would do, the lowest in
// `rank`, which has no two alike. For each of them, `partners` gets the highest in rank of the
// columns that it is made of, or itself if it is all zeros. The others get INDEPENDENT.
void dependence_find(const GramBlock *blocks, size_t n_blocks, int n_columns, const int *rank,
                     int *partners);
