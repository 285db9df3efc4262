// Rounding a row of probabilities so that it still sums to 1.
#include "runtime/export/row_text.h"

#include "base/number.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

// A difference from 1 is good to 14 decimals; beyond them lies the noise of the sum.
static const double REMAINDER_SCALE = 1e14;

// What the last of a positive number's `digits` is worth.
static double last_place(double value, int digits) {
  return pow(10, floor(log10(value)) + 1 - digits);
}

void round_row(double *row, size_t count, int digits) {
  size_t largest = gsl_stats_max_index(row, 1, count);
  // To the nearest, unless the largest would then have too much to make up for: seven sevenths
  // must not become six times 0.1, and 0.4.
  double most_excess = fmin(last_place(row[largest], digits), row[largest] / 2);
  double excess = 0, sum = 0;
  for (size_t s = 0; s < count; s++) {
    if (s == largest)
      continue;
    double rounded = number_round(row[s], digits), error = rounded - row[s];
    if (fabs(excess + error) > most_excess && fabs(error) > row[s] / REMAINDER_SCALE)
      rounded = number_round(rounded - copysign(last_place(row[s], digits), error), digits);
    excess += rounded - row[s];
    sum += rounded;
    row[s] = rounded;
  }
  row[largest] = round((1 - sum) * REMAINDER_SCALE) / REMAINDER_SCALE;
}
