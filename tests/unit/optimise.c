#include "runtime/estimation/optimise.h"

#include "tests/unit/unit.h"

#include <math.h>

// Its top is at (2, 2), along a kink that no step in one coordinate can climb.
static double ridge(G_GNUC_UNUSED void *context, const double *x, double *gradient) {
  double side = x[0] >= x[1] ? 10 : -10, along = x[0] + x[1] - 4;
  gradient[0] = -side - 2 * along, gradient[1] = side - 2 * along;
  return -side * (x[0] - x[1]) - along * along;
}

static void check_top(double upper, double top) {
  Extent ranges[] = {{-9, upper, 1}, {-9, 9, 1}};
  double x[] = {0, 0};
  Arena arena = {0};
  Curvature curvature = curvature_new(2, &arena);
  curvature.matrix[0] = curvature.matrix[3] = 1;
  double gain = optimise(&(Problem){2, ranges, &curvature, ridge, NULL}, x);
  arena_free(&arena);
  CU_ASSERT_DOUBLE_EQUAL(x[0], top, 1e-3);
  CU_ASSERT_DOUBLE_EQUAL(x[1], top, 1e-3);
  CU_ASSERT_DOUBLE_EQUAL(gain, 16 - pow(2 * top - 4, 2), 1e-3);
}

TEST(follows_a_kink_from_a_start_on_it) {
  check_top(9, 2);
}

TEST(stops_at_an_edge) {
  check_top(1.5, 1.5);
}
