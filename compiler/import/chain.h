// A correlation matrix as a chain of regressions, each skill on some earlier ones.
#pragma once

#include "runtime/model/model.h"

// How far an implied correlation may be off before more parents are sought.
#define CHAIN_TOLERANCE 0.1

typedef struct {
  int skill, count;
  int parents[MAX_PARENTS];
  double coefficients[MAX_PARENTS], residual; // the last is a variance
} Regression;

// A parent that was given up, since a slope cannot be negative.
typedef struct {
  int skill, parent;
  double coefficient;
} Loss;

typedef struct {
  int skill, other;
  double given, gap; // their correlation, and by how much the regressions fall short of it
} Misfit;

typedef struct {
  Regression *regressions; // one a skill, parents first
  GArray *losses;          // of Loss
  Misfit worst;
  int crowded; // a skill that would have more than MAX_PARENTS, which ended the work; or -1
} Chain;

// Fills in a chain that has n zeroed regressions and no losses. `correlations` is n by n, and is
// spoilt; false if it is not positive definite. Skills are joined where their partial correlation
// exceeds `threshold`. For NAN that is 0.1, and parents are then added, up to six a skill, until
// the implied correlations are within CHAIN_TOLERANCE.
bool chain_find(Chain *chain, double *correlations, int n, int root, double threshold);
