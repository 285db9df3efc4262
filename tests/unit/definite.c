#include "base/definite.h"
#include "tests/unit/unit.h"

#include <gsl/gsl_errno.h>
#include <math.h>

TEST(definite_matrices_are_solved_and_inverted) {
  double matrix[] = {1, 1, 1, 4}, inverse[4], vector[] = {3, 9};
  CU_ASSERT(definite_invert(NULL, matrix, 2, inverse));
  CU_ASSERT_DOUBLE_EQUAL(inverse[0], 4.0 / 3, 1e-14);
  CU_ASSERT_DOUBLE_EQUAL(inverse[1], -1.0 / 3, 1e-14);
  CU_ASSERT(definite_solve(matrix, 2, vector));
  CU_ASSERT_DOUBLE_EQUAL(vector[0], 1, 1e-14);
  CU_ASSERT_DOUBLE_EQUAL(vector[1], 2, 1e-14);
}

TEST(other_matrices_fail_under_the_handler_that_aborts) {
  gsl_error_handler_t *handler = gsl_set_error_handler(NULL);
  double matrices[][4] = {{1, 2, 2, 1}, {1, 1, 1, 1}, {0, 0, 0, 0}, {1, NAN, NAN, 1}}, out[4] = {0};
  for (size_t i = 0; i < G_N_ELEMENTS(matrices); i++) {
    CU_ASSERT_FALSE(definite_invert(NULL, matrices[i], 2, out));
    CU_ASSERT_FALSE(definite_solve(matrices[i], 2, out));
  }
  gsl_set_error_handler(handler);
}

TEST(a_matrix_of_many_sweeps_times_its_inverse_is_the_identity) {
  enum { N = 301 };
  g_autofree double *matrix = g_new(double, N *N), *inverse = g_new(double, N *N);
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++)
      matrix[i * N + k] = (i + 1) * (k + 1) * (1.0 / (1 + abs(i - k)) + 0.1);
  CU_ASSERT_FATAL(definite_invert(unit_run(), matrix, N, inverse));
  double worst = 0;
  for (int i = 0; i < N; i++)
    for (int k = 0; k < N; k++) {
      double sum = 0;
      for (int j = 0; j < N; j++)
        sum += matrix[i * N + j] * inverse[j * N + k];
      worst = MAX(worst, ABS(sum - (i == k)));
    }
  CU_ASSERT(worst < 1e-10);
}
