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
