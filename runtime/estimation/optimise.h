// Maximising a function of a few numbers inside a box, by BFGS.
//
// The functions here have kinks (from min and max), edges (slopes stay positive) and holes
// (curves that cross). GSL's minimisers take no bounds and stop at a kink; a line search that
// asks only for the weak Wolfe conditions follows it (Lewis and Overton, 2013).
#pragma once

#include "runtime/estimation/coordinates.h"

typedef struct {
  int count;
  const Extent *ranges;
  const double *curvatures; // a guess at minus the second derivative by each number

  // Returns the objective and fills in the gradient, or returns -inf where `x` is not allowed.
  double (*objective)(void *context, const double *x, double *gradient);
  void *context;
} Problem;

// Moves `x`, which must be allowed, to a maximum. Returns the objective gained, which is 0 or more.
double optimise(const Problem *problem, double *x);
