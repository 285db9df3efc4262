#include "runtime/analysis.h"

#include "runtime/rules.h"
#include "runtime/table.h"

#include <math.h>

static const double NO_CHANGE = 1e-12, NO_DIP = 1e-9;

enum { SMALL_TABLE_ROWS = 256, PARALLEL_ROWS = 16 << 10 };

static bool has_own_rule(const Node *node) {
  for (int s = 0; s < node->n_steps; s++)
    if (node->steps[s].rule->formula)
      return true;
  return false;
}

typedef bool (*ZFault)(double z, double lower_z);

// Returns row * n_steps + step for the block's first fault, or SIZE_MAX.
static inline size_t scan_block(const Node *node, size_t first, ZFault is_fault) {
  size_t count = MIN(table_block_rows(node), node->n_rows - first), steps = (size_t)node->n_steps;
  g_autofree double *z = g_new(double, count *steps);
  table_z(FRAME_ROWS(node, first, count), z, count);
  for (size_t i = 0; i < count; i++)
    for (size_t s = 0; s < steps; s++)
      if (is_fault(z[s * count + i], s + 1 < steps ? z[(s + 1) * count + i] : INFINITY))
        return (first + i) * steps + s;
  return SIZE_MAX;
}

static bool scan_z(const Node *node, ZFault is_fault, StepRow *found) {
  size_t place = SIZE_MAX, block = table_block_rows(node);
#pragma omp parallel for schedule(dynamic, 8) reduction(min                                        \
                                                        : place) if (node->n_rows > PARALLEL_ROWS)
  for (size_t first = 0; first < node->n_rows; first += block)
    if (place == SIZE_MAX)
      place = scan_block(node, first, is_fault);
  *found = (StepRow){(int)(place % (size_t)node->n_steps), place / (size_t)node->n_steps};
  return place != SIZE_MAX;
}

static bool is_infinite(double z, G_GNUC_UNUSED double lower_z) {
  return !isfinite(z);
}

static bool crosses(double z, double lower_z) {
  return z >= lower_z;
}

bool analysis_find_infinite_z(const Node *node, StepRow *found) {
  return has_own_rule(node) && scan_z(node, is_infinite, found);
}

// Under a built-in rule, Z falls wherever all betas rise.
static bool is_harder(const Step *step, const Step *lower) {
  if (step->rule->beta == SHAPE_SCALAR)
    return step->beta[0] > lower->beta[0];
  for (int slot = 0; slot < step->n_parents; slot++) {
    double beta = step->beta[slot], lower_beta = lower->beta[step_slot(lower, step->parents[slot])];
    if (!(beta > lower_beta || (isinf(beta) && beta == lower_beta)))
      return false;
  }
  return step->alpha[0] > 0;
}

bool analysis_find_crossing(const Node *node, StepRow *found) {
  for (int s = 0; s + 1 < node->n_steps; s++)
    if (node->steps[s].rule->formula || !is_harder(&node->steps[s], &node->steps[s + 1]))
      return scan_z(node, crosses, found);
  return false;
}

// Whether the parent shows in a quick look: its two ends, with all others at their top, middle or
// bottom. That settles nearly every large table without making it.
static bool shows_at_once(const Node *node, int parent) {
  double top[MAX_STATES], bottom[MAX_STATES];
  for (size_t halves = 0; halves <= 2; halves++) {
    size_t row = 0, stride = 1, reach = 0;
    for (int k = 0; k < node->n_parents; k++) {
      size_t last = (size_t)node->parents[k]->n_states - 1;
      if (k == parent)
        reach = last * stride;
      else
        row += last * halves / 2 * stride;
      stride *= last + 1;
    }
    table_probabilities(FRAME_ROWS(node, row, 1), top, 1);
    table_probabilities(FRAME_ROWS(node, row + reach, 1), bottom, 1);
    for (int s = 0; s < node->n_states; s++)
      if (fabs(top[s] - bottom[s]) > NO_CHANGE)
        return true;
  }
  return false;
}

// Within each `period` cells, the parent goes through its states, keeping each for `stride` cells.
static bool changes(const double *cells, size_t count, size_t stride, size_t period) {
  for (size_t start = 0; start < count; start += period)
    for (size_t i = start; i < start + stride; i++) {
      double least = cells[i], most = cells[i];
      for (size_t j = i + stride; j < start + period; j += stride)
        least = MIN(least, cells[j]), most = MAX(most, cells[j]);
      if (most - least > NO_CHANGE)
        return true;
    }
  return false;
}

static size_t first_dip(const double *cells, size_t count, size_t stride, size_t period) {
  for (size_t start = 0; start < count; start += period)
    for (size_t i = start; i < start + period - stride; i++)
      if (cells[i + stride] - cells[i] > NO_DIP)
        return i;
  return SIZE_MAX;
}

// Turns `table` into cumulative probabilities.
static bool find_dip_in(const Node *node, double *table, Dip *dip) {
  size_t rows = node->n_rows, count = node_cells(node) - rows, stride = 1;
  for (size_t i = rows; i < count; i++)
    table[i] += table[i - rows];
  for (int k = 0; k < node->n_parents; k++) {
    size_t period = stride * (size_t)node->parents[k]->n_states;
    size_t at = first_dip(table, count, stride, period);
    if (at != SIZE_MAX) {
      *dip =
          (Dip){k, (int)(at / rows), at % rows, at % rows + stride, table[at], table[at + stride]};
      return true;
    }
    stride = period;
  }
  return false;
}

TableFindings analysis_of_table(const Node *node, bool find_unused, bool find_dip) {
  TableFindings findings = {0};
  for (int k = 0; find_unused && k < node->n_parents; k++)
    if (node->n_rows <= SMALL_TABLE_ROWS || !shows_at_once(node, k))
      findings.unused_parents |= 1U << k;
  find_dip &= node->n_parents > 0 && (!node->link || has_own_rule(node));
  if (!findings.unused_parents && !find_dip)
    return findings;

  g_autofree double *table = table_new(node);
  size_t stride = 1;
  for (int k = 0; k < node->n_parents; k++) {
    size_t period = stride * (size_t)node->parents[k]->n_states;
    if (findings.unused_parents >> k & 1 && changes(table, node_cells(node), stride, period))
      findings.unused_parents &= ~(1U << k);
    stride = period;
  }
  findings.has_dip = find_dip && find_dip_in(node, table, &findings.dip);
  return findings;
}
