// The derivatives of the logarithm of each cell of a node's frame, by the parameters of a model.
#pragma once

#include <stddef.h>

// Cell c has the entries from first[c] up to first[c + 1], in any order. Entries for one parameter
// add up, and a parameter may occur in many nodes.
typedef struct {
  const size_t *first; // cells + 1 entries; NULL for a node without parameters
  const int *parameters;
  const double *slopes;
} CellScores;
