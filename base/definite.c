#include "base/definite.h"

#include "base/vmath.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

// The pivoted form goes through any matrix, and leaves the pivots on the diagonal.
bool definite_solve(double *matrix, size_t n, double *vector) {
  if (n == 0)
    return true;
  g_autofree size_t *order = g_new(size_t, n);
  gsl_permutation pivots = {n, order};
  gsl_matrix_view a = gsl_matrix_view_array(matrix, n, n);
  gsl_vector_view x = gsl_vector_view_array(vector, n);
  gsl_linalg_pcholesky_decomp(&a.matrix, &pivots);
  for (size_t i = 0; i < n; i++)
    if (!(matrix[i * n + i] > 0))
      return false;
  return gsl_linalg_pcholesky_svx(&a.matrix, &pivots, &x.vector) == GSL_SUCCESS;
}

// The inverse is found by the sweep operator, since GSL's own BLAS takes 80 s for 3,000 rows and a
// faster one would slow the start of every command. With v as column k less the unit vector, and d
// as its pivot, a sweep subtracts v v' / d, and 2 from the pivot. Several are put off and then
// applied together, so that the matrix is read once for all of them.

enum { SWEEPS = 32, AT_ONCE = 8, PARALLEL_ROWS = 256 };

typedef struct {
  double *matrix; // its lower triangle
  size_t n, count;
  double *vectors; // SWEEPS by n
  double pivots[SWEEPS];
} Sweeps;

VECTORIZED static void subtract_several(double *restrict row, size_t length,
                                        const double *restrict vectors, size_t n,
                                        const double *restrict factors) {
  for (size_t j = 0; j < length; j++) {
    double value = row[j];
    for (size_t m = 0; m < AT_ONCE; m++)
      value -= factors[m] * vectors[m * n + j];
    row[j] = value;
  }
}

// To the start of row i.
static void apply_sweeps(const Sweeps *s, size_t i, double *row, size_t length) {
  double factors[SWEEPS];
  for (size_t m = 0; m < s->count; m++)
    factors[m] = s->vectors[m * s->n + i] / s->pivots[m];
  size_t m = 0;
  for (; m + AT_ONCE <= s->count; m += AT_ONCE)
    subtract_several(row, length, s->vectors + m * s->n, s->n, factors + m);
  for (; m < s->count; m++)
    vmath_add_multiple(row, s->vectors + m * s->n, length, -factors[m]);
}

static void sweep_row(void *context, size_t i) {
  const Sweeps *s = context;
  apply_sweeps(s, i, s->matrix + i * s->n, i + 1);
}

static bool add_sweep(Sweeps *s, size_t k) {
  size_t n = s->n;
  double *vector = s->vectors + s->count * n;
  for (size_t j = 0; j < n; j++)
    vector[j] = s->matrix[MAX(j, k) * n + MIN(j, k)];
  apply_sweeps(s, k, vector, n);
  double pivot = s->pivots[s->count++] = vector[k];
  vector[k] -= 1;
  s->matrix[k * n + k] -= 2;
  return pivot > 0;
}

// The diagonal is scaled to 1, so that the unit vectors swamp nothing.
bool definite_invert(Run *run, const double *matrix, size_t n, double *inverse) {
  g_autofree double *scales = g_new(double, (MIN(n, SWEEPS) + 1) * n + 1);
  Sweeps s = {inverse, n, .vectors = scales + n};
  for (size_t i = 0; i < n; i++) {
    scales[i] = 1 / sqrt(matrix[i * n + i]);
    for (size_t j = 0; j <= i; j++)
      inverse[i * n + j] = matrix[i * n + j] * scales[i] * scales[j];
  }
  for (size_t k = 0; k < n; s.count = 0) {
    while (k < n && s.count < SWEEPS)
      if (!add_sweep(&s, k++) || run_is_cancelled(run))
        return false;
    run_each(n > PARALLEL_ROWS ? run : NULL, n, 16, sweep_row, &s);
  }
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j <= i; j++)
      inverse[j * n + i] = inverse[i * n + j] *= -scales[i] * scales[j];
  return true;
}
