// The derivatives of the logarithm of each cell of a node's frame, by the parameters of a model.
#pragma once

typedef struct {
  int parameter;
  double slope;
} CellSlope;

// One cell's, in any order. Entries for one parameter add up, and a parameter may occur in many
// nodes.
typedef struct {
  const CellSlope *first, *end;
} CellScore;

// A node's, by cell; NULL for one without parameters.
typedef const CellScore *CellScores;
