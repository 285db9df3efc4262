// Maximising a function of a few numbers inside a box, by BFGS.
//
// The functions here have kinks (from min and max), edges (slopes stay positive) and holes
// (curves that cross). GSL's minimisers take no bounds and stop at a kink; a line search that
// asks only for the weak Wolfe conditions follows it (Lewis and Overton, 2013).
#pragma once

#include "base/arena.h"

typedef struct {
  double lower, upper;
  double reach; // a large step
} Extent;

// A guess at minus the Hessian, which serves many runs.
typedef struct {
  double *matrix;
  int evaluations; // of the objective in the last run, which tells how good the guess still is

  // The rest is private. The inverse is that without the numbers in `held`.
  bool has_inverse;
  double *inverse;
  bool *held;
} Curvature;

Curvature curvature_new(size_t count, Arena *arena);

// Returns the matrix, all zeros, to be filled anew.
double *curvature_clear(Curvature *curvature, size_t count);

typedef struct {
  int count;
  const Extent *ranges;
  Curvature *curvature;

  // Returns the objective and fills in the gradient, or returns -inf where `x` is not allowed.
  double (*objective)(void *context, const double *x, double *gradient);
  void *context;
} Problem;

// Moves `x`, which must be allowed, to a maximum. Returns the objective gained, which is 0 or more.
double optimise(const Problem *problem, double *x);
