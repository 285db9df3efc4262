// What is beyond chance.
#pragma once

#include <gsl/gsl_cdf.h>
#include <math.h>

// The chance that data drawn from the model get any flag of one kind.
#define FALSE_ALARM 0.02

// What a standard normal statistic must pass, where `tails` are looked at in all (Bonferroni).
static inline double critical_z(double tails) {
  return gsl_cdf_ugaussian_Qinv(FALSE_ALARM / fmax(tails, 1));
}

// Wilson and Hilferty's approximation, which errs low in the far tail.
static inline double chi_square_z(double chi_square, double degrees) {
  double variance = 2 / (9 * degrees);
  return (cbrt(chi_square / degrees) - 1 + variance) / sqrt(variance);
}
