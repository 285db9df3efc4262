#include "runtime/tables/analysis.h"

#include "runtime/tables/links.h"
#include "runtime/tables/rules.h"
#include "runtime/tables/table.h"

#include <math.h>

static const double NO_CHANGE = 1e-12, NO_DIP = 1e-9;

enum { BLOCKS_A_TURN = 16, SLAB_CELLS = 16 << 10, SMALL_CELLS = 512, HELD_CELLS = 2 << 20 };

static const size_t NOWHERE = SIZE_MAX;

static bool has_own_rule(const Node *node) {
  for (int s = 0; s < node->n_steps; s++)
    if (node->steps[s].rule->formula)
      return true;
  return false;
}

// Threads find faults in any order, and the first in the table is the one to tell.
static void keep_least(atomic_size_t *least, size_t place) {
  for (size_t seen = *least; place < seen && !atomic_compare_exchange_weak(least, &seen, place);)
    continue;
}

// Faults in Z

typedef struct {
  const Node *node;
  const Link *link;    // looks for a Z that this does not take, or if NULL for curves that cross
  atomic_size_t place; // row * n_steps + step
} ZScan;

static void scan_block(void *context, size_t block) {
  ZScan *scan = context;
  const Node *node = scan->node;
  size_t first = block * table_block_rows(node), steps = (size_t)node->n_steps;
  size_t count = MIN(table_block_rows(node), node->n_rows - first);
  if (scan->place < first * steps)
    return;
  g_autofree double *z = g_new(double, count *steps);
  table_z(FRAME_ROWS(node, first, count), z, count);
  for (size_t s = 0; s < (scan->link ? steps : steps - 1); s++)
    for (size_t i = 0, at = s * count; i < count; i++, at++)
      if (scan->link ? !link_takes_z(scan->link, z[at]) : z[at] >= z[at + count])
        keep_least(&scan->place, (first + i) * steps + s);
}

static bool scan_z(Run *run, const Node *node, const Link *link, StepRow *found) {
  ZScan scan = {node, link, NOWHERE};
  size_t steps = (size_t)node->n_steps;
  run_each(run, (node->n_rows - 1) / table_block_rows(node) + 1, BLOCKS_A_TURN, scan_block, &scan);
  *found = (StepRow){(int)(scan.place % steps), scan.place / steps};
  return scan.place != NOWHERE;
}

bool analysis_find_infinite_z(Run *run, const Node *node, StepRow *found) {
  return has_own_rule(node) && scan_z(run, node, &builtin_links[LINK_PARTIAL_CREDIT], found);
}

bool analysis_find_improper_z(Run *run, const Node *node, StepRow *found) {
  return node->link == &builtin_links[LINK_DIRECT] && scan_z(run, node, node->link, found);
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

bool betas_decide_crossing(const Node *node) {
  return !node->steps->rule->formula && node->steps->rule->beta == SHAPE_SCALAR;
}

bool analysis_find_crossing(Run *run, const Node *node, StepRow *found) {
  for (*found = (StepRow){0}; found->step + 1 < node->n_steps; found->step++) {
    const Step *step = &node->steps[found->step];
    if (step->rule->formula || !is_harder(step, step + 1))
      return betas_decide_crossing(node) || scan_z(run, node, NULL, found);
  }
  return false;
}

// What a parent does to the probabilities
//
// A table is looked at in slabs, and a large one is never held whole. A slab has all states of some
// neighbouring parents: the fastest ones that fit, or else one slower parent, with a run of rows
// for each state.

typedef struct {
  const Node *node;
  const double *held; // the whole table, or NULL if each slab is worked out anew
  int first_parent, end_parent;
  size_t stride; // in the table, of the first of these parents
  size_t span;   // how many combinations they have
  size_t width;  // of the run of rows that a slab has for each

  atomic_uint unused; // the parents that have changed nothing so far
  bool find_dip;
  atomic_size_t dip; // the first: parent * cells + state * rows + row
} Slabs;

// Within each `period` cells, the parent goes through its states, keeping each for `stride` cells.
static bool changes(const double *cells, size_t count, size_t stride, size_t period) {
  for (size_t start = 0; start < count; start += period)
    for (size_t i = start; i < start + stride; i++) {
      double least = cells[i], most = cells[i];
      for (size_t j = i + stride; j < start + period; j += stride) {
        least = MIN(least, cells[j]);
        most = MAX(most, cells[j]);
      }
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
  return NOWHERE;
}

// Turns the probabilities into those of each state or a higher one.
static void accumulate(double *cells, size_t rows, size_t count) {
  for (size_t i = rows; i < count; i++)
    cells[i] += cells[i - rows];
}

static uint32_t slab_parents(const Slabs *slabs) {
  return (1U << slabs->end_parent) - (1U << slabs->first_parent);
}

static void scan_slab(void *context, size_t index) {
  Slabs *slabs = context;
  const Node *node = slabs->node;
  if (!slabs->find_dip && !(slabs->unused & slab_parents(slabs)))
    return;
  size_t runs = (slabs->stride - 1) / slabs->width + 1, offset = index % runs * slabs->width;
  size_t first = index / runs * slabs->stride * slabs->span + offset;
  size_t width = MIN(slabs->width, slabs->stride - offset), rows = width * slabs->span;
  size_t count = rows * (size_t)node->n_states, piece = width == slabs->stride ? rows : width;
  double small[SMALL_CELLS];
  g_autofree double *large = count > SMALL_CELLS ? g_new(double, count) : NULL;
  double *cells = large ? large : small;
  for (size_t i = 0; i < rows; i += piece) {
    size_t row = first + i / width * slabs->stride;
    if (!slabs->held)
      table_probabilities(FRAME_ROWS(node, row, piece), cells + i, rows);
    for (size_t s = 0; slabs->held && s < (size_t)node->n_states; s++)
      memcpy(cells + s * rows + i, slabs->held + s * node->n_rows + row, piece * sizeof *cells);
  }

  size_t strides[MAX_PARENTS + 1];
  strides[slabs->first_parent] = width;
  for (int k = slabs->first_parent; k < slabs->end_parent; k++) {
    strides[k + 1] = strides[k] * (size_t)node->parents[k]->n_states;
    if (slabs->unused >> k & 1 && changes(cells, count, strides[k], strides[k + 1]))
      slabs->unused &= ~(1U << k);
  }
  if (!slabs->find_dip)
    return;
  accumulate(cells, rows, count);
  for (int k = slabs->first_parent; k < slabs->end_parent; k++) {
    size_t at = first_dip(cells, count - rows, strides[k], strides[k + 1]);
    if (at >= count || node->parents[k]->kind == NODE_GROUP)
      continue;
    size_t row = first + at % rows / width * slabs->stride + at % width;
    keep_least(&slabs->dip, (size_t)k * node_cells(node) + at / rows * node->n_rows + row);
  }
}

// Goes on to the next parents. Returns false after the last.
static bool next_slabs(Slabs *slabs) {
  const Node *node = slabs->node;
  size_t room = SLAB_CELLS / (size_t)node->n_states;
  slabs->first_parent = slabs->end_parent;
  slabs->stride *= slabs->span;
  if (slabs->first_parent == node->n_parents)
    return false;
  slabs->span = (size_t)node->parents[slabs->end_parent++]->n_states;
  size_t least_width = MIN(slabs->stride, 32); // shorter runs cost much more a row
  while (slabs->end_parent < node->n_parents &&
         least_width * slabs->span * (size_t)node->parents[slabs->end_parent]->n_states <= room)
    slabs->span *= (size_t)node->parents[slabs->end_parent++]->n_states;
  slabs->width = CLAMP(room / slabs->span, 1, slabs->stride);
  return true;
}

static double chance_of_at_least(const Node *node, size_t row, int state) {
  double cells[MAX_STATES];
  table_probabilities(FRAME_ROWS(node, row, 1), cells, 1);
  accumulate(cells, 1, (size_t)node->n_states);
  return cells[state];
}

static Dip dip_at(const Node *node, size_t place) {
  int parent = (int)(place / node_cells(node)),
      state = (int)(place % node_cells(node) / node->n_rows);
  size_t higher = place % node->n_rows, lower = higher + node_stride(node, parent);
  return (Dip){parent,
               state,
               higher,
               lower,
               chance_of_at_least(node, higher, state),
               chance_of_at_least(node, lower, state)};
}

// Whether the parent shows in a quick look: its two ends, with all others at their top, middle or
// bottom. That settles nearly every large table without making it.
static bool shows_at_once(const Node *node, int parent) {
  size_t reach = (size_t)(node->parents[parent]->n_states - 1) * node_stride(node, parent);
  double ends[2 * MAX_STATES];
  for (size_t halves = 0; halves <= 2; halves++) {
    size_t row = 0;
    for (int k = 0; k < node->n_parents; k++)
      if (k != parent)
        row += (size_t)(node->parents[k]->n_states - 1) * halves / 2 * node_stride(node, k);
    table_probabilities(FRAME_ROWS(node, row, 1), ends, 2);
    table_probabilities(FRAME_ROWS(node, row + reach, 1), ends + 1, 2);
    if (changes(ends, 2 * (size_t)node->n_states, 1, 2))
      return true;
  }
  return false;
}

TableFindings analysis_of_table(Run *run, const Node *node, bool find_unused, bool find_dip) {
  uint32_t unused = 0;
  for (int k = 0; find_unused && k < node->n_parents; k++)
    if (node->parents[k]->kind != NODE_GROUP &&
        (node_cells(node) <= SMALL_CELLS || !shows_at_once(node, k)))
      unused |= 1U << k;
  Slabs slabs = {node,
                 .stride = 1,
                 .span = 1,
                 .unused = unused,
                 .find_dip = find_dip && (!node->link || has_own_rule(node)),
                 .dip = NOWHERE};
  bool holds = slabs.find_dip && node_cells(node) > SLAB_CELLS && node_cells(node) <= HELD_CELLS;
  g_autofree double *held = holds ? table_new(run, node) : NULL;
  slabs.held = held;
  while (next_slabs(&slabs)) {
    size_t count =
        node->n_rows / slabs.stride / slabs.span * ((slabs.stride - 1) / slabs.width + 1);
    run_each(run, count, 2, scan_slab, &slabs);
    slabs.find_dip &= slabs.dip == NOWHERE;
  }
  bool has_dip = slabs.dip != NOWHERE;
  return (TableFindings){slabs.unused, has_dip, has_dip ? dip_at(node, slabs.dip) : (Dip){0}};
}
