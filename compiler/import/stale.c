#include "compiler/import/stale.h"

#include "base/number.h"
#include "runtime/export/row_text.h"
#include "runtime/tables/table.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

// Of probabilities from parameters that were written with 15 digits.
#define NOISE 1e-12

enum { MOST_DIGITS = 6 }; // rounding to more stays within STALE_GAP

typedef struct {
  int digits;
  bool significant; // else decimals
} Precision;

static bool rounds_to(double exact, double stored, Precision precision) {
  if (fabs(exact - stored) <= STALE_GAP)
    return true;
  double unit = pow(10, (precision.significant ? ceil(log10(exact)) : 0) - precision.digits);
  return fabs(exact - stored) <= unit / 2 + STALE_GAP &&
         fabs(remainder(stored, unit)) <= STALE_GAP * stored;
}

double row_sum(const double *row, int count) {
  double sum = 0;
  for (int s = 0; s < count; s++)
    sum += row[s];
  return sum;
}

// One cell may have taken up the others' errors, so that the row still sums to 1.
static bool row_rounds_to(const double *exact, const double *stored, int count,
                          Precision precision) {
  int misses = 0;
  for (int s = 0; s < count; s++)
    if (!rounds_to(exact[s], stored[s], precision))
      misses++;
  return misses == 0 || (misses == 1 && fabs(row_sum(stored, count) - 1) <= STALE_GAP);
}

// Whether pnet build would write the row so. Noise decides which of equal cells is the largest.
static bool is_our_rounding(const double *exact, const double *stored, int count, int digits) {
  double most = gsl_stats_max(exact, 1, (size_t)count), row[MAX_STATES];
  for (int largest = 0; largest < count; largest++) {
    if (exact[largest] < most - NOISE)
      continue;
    memcpy(row, exact, (size_t)count * sizeof *row);
    row[largest] = most + NOISE;
    round_row(row, (size_t)count, digits);
    int same = 0;
    while (same < count && fabs(row[same] - stored[same]) <= STALE_GAP)
      same++;
    if (same == count)
      return true;
  }
  return false;
}

static bool table_rounds_to(const Node *node, const double *stored, Precision precision) {
  double exact[MAX_STATES];
  for (size_t row = 0; row < node->n_rows; row++, stored += node->n_states) {
    table_probabilities(&(Rows){node, row, 1, LAST_PARENT_FASTEST}, exact, 1);
    if (!row_rounds_to(exact, stored, node->n_states, precision) &&
        !(precision.significant &&
          is_our_rounding(exact, stored, node->n_states, precision.digits)))
      return false;
  }
  return true;
}

// Such a table was set by hand, however near the parameters come.
static bool is_deterministic(const double *table, size_t cells) {
  for (size_t i = 0; i < cells; i++)
    if (table[i] != 0 && table[i] != 1)
      return false;
  return true;
}

bool is_rounded_from(const double *stored, const Node *node) {
  if (is_deterministic(stored, node_cells(node)))
    return false;
  for (int digits = 1; digits <= MOST_DIGITS; digits++)
    if (table_rounds_to(node, stored, (Precision){digits, true}) ||
        table_rounds_to(node, stored, (Precision){digits, false}))
      return true;
  return false;
}

bool is_near_one(double sum) {
  return fabs(sum - 1) <= ROW_SUM_TOLERANCE;
}

bool is_short_of_digits(const double *row, int count) {
  double sum = row_sum(row, count), most_error = 0;
  if (is_near_one(sum))
    return false;
  for (int s = 0; s < count; s++) {
    if (number_round(row[s], 2) != row[s])
      return false;
    most_error += row[s] > 0 ? 0.005 : 0;
  }
  return fabs(sum - 1) < most_error - NOISE;
}
