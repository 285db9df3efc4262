// Climbing a function of a few numbers inside a box, by BFGS.
//
// The functions here have creases (from min and max), edges (slopes stay positive) and holes
// (curves that cross). GSL's minimisers take no bounds and stop at a crease; a line search that
// asks only for the weak Wolfe conditions follows it (Lewis and Overton, 2013).
#pragma once

typedef struct {
  double lower, upper;
  double reach; // the most that one step tries at first
} Extent;

typedef struct {
  int count;
  const Extent *ranges;
  const double *curvatures; // a guess at minus the second derivative by each number

  // Returns the height and fills in the gradient, or returns -inf where `x` is not allowed.
  double (*height)(void *context, const double *x, double *gradient);
  void *context;
} Hill;

// Moves `x`, which must be allowed, to a top. Returns the height gained, which is 0 or more.
double climb(const Hill *hill, double *x);
