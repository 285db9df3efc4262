// Symmetric matrices that should be positive definite. Both functions return false for one that is
// not. GSL's plain Cholesky decomposition calls the error handler then, which aborts unless the
// program has turned it off.
#pragma once

#include "base/run.h"

// Puts the solution of matrix * x = vector into `vector`, and spoils the n by n `matrix`.
bool definite_solve(double *matrix, size_t n, double *vector);

// It reads the lower triangle. `run` may be NULL; if it is cancelled, this returns false too.
bool definite_invert(Run *run, const double *matrix, size_t n, double *inverse);
