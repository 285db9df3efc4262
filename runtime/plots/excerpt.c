#include "runtime/plots/excerpt.h"

#include "runtime/plots/markup.h"
#include "runtime/tables/table.h"

#include <math.h>

enum {
  FEWEST_POINTS = 5,  // of a curve; fewer are bars
  TABLE_POINTS = 7,   // of the grid that curves run along
  DENSITY_CURVES = 5, // for the grid parent of a grid
  OTHER_POINTS = 3,   // of any other grid
  GROUP_STATES = 12,  // it is halved, at most twice, until the groups fit
  GROUP_COMBINATIONS = 36,
};

// Choosing the states

static KeptStates wanted_states(Excerpt *e, const Slice *slice, int parent) {
  int n_states = e->node->parents[parent]->n_states;
  KeptStates kept = {.states = ARENA_NEW(&e->arena, int, n_states)};
  for (int s = 0; s < n_states; s++)
    if (!slice || !slice->left_out[parent][s])
      kept.states[kept.count++] = s;
  return kept;
}

// At most `most` of them, evenly spread, and leaving out the share `margin` at each end.
static KeptStates sample(Excerpt *e, KeptStates all, int most, double margin) {
  if (all.count <= most)
    return all;
  KeptStates some = {.states = ARENA_NEW(&e->arena, int, most), .sampled = true};
  for (int i = 0; i < most; i++) {
    double share = margin + (1 - 2 * margin) * i / (most - 1);
    int state = all.states[lround(share * (all.count - 1))];
    if (some.count == 0 || some.states[some.count - 1] != state)
      some.states[some.count++] = state;
  }
  return some;
}

static int choose_along(const Node *node, const KeptStates *kept) {
  for (int k = 0; k < node->n_parents; k++)
    if (node->span > 0 ? node->parents[k]->kind != NODE_GROUP && kept[k].count > 1
                       : node->parents[k]->span > 0 && kept[k].count >= FEWEST_POINTS)
      return k;
  return NO_AXIS;
}

// Few people are near the ends of a grid.
static void sample_grids(Excerpt *e) {
  for (int k = 0; k < e->node->n_parents; k++) {
    const Node *parent = e->node->parents[k];
    bool is_whole = e->kept[k].count == parent->n_states;
    if (k == e->along && e->node->span == 0) {
      e->points = sample(e, e->kept[k], MAX_CURVE_POINTS, 0);
      e->kept[k] = sample(e, e->kept[k], TABLE_POINTS, is_whole ? 0.25 : 0);
    } else if (parent->span > 0 && is_whole) {
      e->kept[k] = sample(e, e->kept[k], k == e->along ? DENSITY_CURVES : OTHER_POINTS, 1.0 / 3);
    }
  }
}

static gint by_key(gconstpointer first, gconstpointer second, gpointer keys) {
  double a = ((const double *)keys)[*(const int *)first],
         b = ((const double *)keys)[*(const int *)second];
  return (a < b) - (a > b);
}

void sort_states(int *states, int count, const double *keys) {
  g_qsort_with_data(states, count, sizeof *states, by_key, (double *)keys);
}

static int middle_state(const KeptStates *kept) {
  return kept->count ? kept->states[kept->count / 2] : 0;
}

// Sorts a group's states by the node's expected state, highest first, where each of the other
// parents is in the middle of those that are kept.
static void rank_group(Excerpt *e, int parent) {
  const Node *node = e->node;
  size_t row = 0;
  for (int k = 0; k < node->n_parents; k++)
    if (k != parent)
      row += node_stride(node, k) * (size_t)middle_state(&e->kept[k]);
  double heights[MAX_STATES] = {0}, p[MAX_STATES];
  for (int state = 0; state < e->kept[parent].count; state++) {
    table_probabilities(FRAME_ROWS(node, row + node_stride(node, parent) * (size_t)state, 1), p, 1);
    for (int s = 1; s < node->n_states; s++)
      heights[state] -= s * p[s];
  }
  sort_states(e->kept[parent].states, e->kept[parent].count, heights);
}

size_t excerpt_combinations(const Excerpt *e, int parent) {
  size_t count = 1;
  for (int k = 0; k < e->node->n_parents; k++)
    count *= k == parent ? 1 : (size_t)e->kept[k].count;
  return count;
}

// A grid's row is shown as its mean and spread, so its cells do not count.
static bool fits(const Excerpt *e) {
  size_t rows = excerpt_combinations(e, NO_AXIS);
  if (excerpt_has_curves(e) && excerpt_combinations(e, e->along) > MAX_CURVE_PANELS)
    return false;
  return rows <= MAX_SHOWN_ROWS &&
         (e->node->span > 0 || rows * (size_t)e->node->n_states <= MAX_SHOWN_CELLS);
}

static void sample_groups(Excerpt *e) {
  const Node *node = e->node;
  KeptStates whole[MAX_PARENTS];
  memcpy(whole, e->kept, sizeof whole);
  for (int most = GROUP_STATES; most >= GROUP_STATES / 4; most /= 2) {
    size_t combinations = 1;
    for (int k = 0; k < node->n_parents; k++) {
      if (node->parents[k]->kind != NODE_GROUP || whole[k].count < node->parents[k]->n_states)
        continue;
      if (whole[k].count > most && !e->kept[k].sampled)
        rank_group(e, k);
      e->kept[k] = sample(e, whole[k], most, 0);
      combinations *= (size_t)e->kept[k].count;
    }
    if (combinations <= GROUP_COMBINATIONS && fits(e))
      return;
  }
}

// To its highest kept state, or a grid to its middle one.
static void hold(Excerpt *e, int parent) {
  KeptStates *kept = &e->kept[parent];
  int place = e->node->parents[parent]->span > 0 ? kept->count / 2 : 0;
  *kept = (KeptStates){1, kept->states + place, .held = true};
  e->n_held++;
}

static void narrow(Excerpt *e) {
  for (int k = e->node->n_parents - 1; k >= 0 && !fits(e); k--)
    if (k != e->along)
      hold(e, k);
  if (e->along != NO_AXIS && !fits(e)) {
    hold(e, e->along);
    e->along = NO_AXIS;
  }
}

// The numbers

// Calls `make` on each run of neighbouring rows.
static double *numbers(const Node *node, const size_t *rows, size_t count,
                       void (*make)(const Rows *, double *, size_t), double *out) {
  for (size_t first = 0, end = 1; first < count; first = end++) {
    while (end < count && rows[end] == rows[end - 1] + 1)
      end++;
    make(FRAME_ROWS(node, rows[first], end - first), out + first, count);
  }
  return out;
}

static void list_rows(Excerpt *e) {
  const Node *node = e->node;
  e->count = excerpt_combinations(e, NO_AXIS);
  e->rows = ARENA_NEW(&e->arena, size_t, e->count);
  for (int k = 0; k < node->n_parents; k++) {
    e->kept[k].stride = k ? e->kept[k - 1].stride * (size_t)e->kept[k - 1].count : 1;
    for (size_t i = 0, stride = node_stride(node, k); i < e->count; i++)
      e->rows[i] += stride * (size_t)excerpt_state(e, i, k);
  }
}

Excerpt excerpt_of(const Node *node, const Slice *slice) {
  Excerpt e = {.node = node};
  for (int k = 0; k < node->n_parents; k++)
    e.kept[k] = wanted_states(&e, slice, k);
  e.n_wanted = excerpt_combinations(&e, NO_AXIS);
  e.along = choose_along(node, e.kept);
  sample_grids(&e);
  sample_groups(&e);
  narrow(&e);
  list_rows(&e);
  e.p = numbers(node, e.rows, e.count, table_probabilities,
                ARENA_NEW(&e.arena, double, e.count *(size_t)node->n_states));
  return e;
}

size_t excerpt_row(const Excerpt *e, int parent, int place, size_t rest) {
  if (parent == NO_AXIS)
    return rest;
  size_t stride = e->kept[parent].stride;
  return rest % stride + stride * ((size_t)place + rest / stride * (size_t)e->kept[parent].count);
}

double *excerpt_curves(const Excerpt *e, size_t i) {
  size_t rows[MAX_CURVE_POINTS], count = (size_t)e->points.count;
  size_t stride = node_stride(e->node, e->along);
  size_t first = e->rows[i] - stride * (size_t)excerpt_state(e, i, e->along);
  for (size_t point = 0; point < count; point++)
    rows[point] = first + stride * (size_t)e->points.states[point];
  return numbers(e->node, rows, count, table_probabilities,
                 g_new(double, count *(size_t)e->node->n_states));
}

RowMoments excerpt_moments(const Excerpt *e, size_t i) {
  const double *values = e->node->values;
  double mean = 0, variance = 0;
  for (size_t s = 0; s < (size_t)e->node->n_states; s++)
    mean += e->p[s * e->count + i] * values[s];
  for (size_t s = 0; s < (size_t)e->node->n_states; s++)
    variance += e->p[s * e->count + i] * (values[s] - mean) * (values[s] - mean);
  return (RowMoments){mean, sqrt(variance)};
}

void excerpt_clear(Excerpt *excerpt) {
  arena_free(&excerpt->arena);
}

// The table

enum { BAND_STATES = 10 };

// The states that a table has columns for.
typedef struct {
  int first, end;
} Band;

static void append_head(GString *out, const Node *node, Band band, int n_z) {
  markup(out, "<thead><tr class=\"over\">");
  if (node->n_parents)
    markup(out, "<th colspan=\"%d\">Given%m", node->n_parents, n_z ? " (θ)" : "");
  if (node->span > 0)
    markup(out, "<th colspan=\"2\">Distribution");
  else
    markup(out, "<th colspan=\"%d\">Probability", band.end - band.first);
  markup(out, n_z ? "<th colspan=\"%d\">Effective θ (Z)<tr>" : "<tr>", n_z);
  for (int k = 0; k < node->n_parents; k++)
    markup(out, "<th scope=\"col\" class=\"given\">%s", node_parent_name(node, k));
  if (node->span > 0)
    markup(out, "<th scope=\"col\">Mean<th scope=\"col\">SD");
  for (int s = band.first; node->span == 0 && s < band.end; s++)
    markup(out, "<th scope=\"col\">%s", node->states[s]);
  for (int s = 0; s < n_z; s++)
    markup(out, "<th scope=\"col\">%s", node_step_name(node, s) ?: "Mean");
  markup(out, "</thead>");
}

static void append_given(GString *out, const Node *parent, int state, bool with_theta) {
  if (parent->span > 0)
    markup(out, "<th>%g", parent->values[state]);
  else if (with_theta && parent->kind != NODE_GROUP)
    markup(out, "<th>%s&nbsp;<small>%t</small>", parent->states[state], parent->values[state]);
  else
    markup(out, "<th>%s", parent->states[state]);
}

static void append_distribution(GString *out, const Excerpt *e, Band band, size_t i) {
  if (e->node->span > 0) {
    RowMoments moments = excerpt_moments(e, i);
    markup(out, "<td>%t<td>%t", moments.mean, moments.sd);
    return;
  }
  for (size_t s = (size_t)band.first; s < (size_t)band.end; s++)
    markup(out, "<td>%p", e->p[s * e->count + i]);
}

static void append_band(GString *out, const Excerpt *e, Band band, bool with_z) {
  const Node *node = e->node;
  int n_z = with_z ? node->n_steps : 0;
  g_autofree double *z =
      n_z ? numbers(node, e->rows, e->count, table_z, g_new(double, e->count *(size_t)n_z)) : NULL;
  append_head(g_string_append(out, "<table class=\"frame\">"), node, band, n_z);
  for (size_t i = 0; i < e->count; i++) {
    bool starts_group = node->n_parents > 1 && i > 0 && i % (size_t)e->kept[0].count == 0;
    markup(out, starts_group ? "<tr class=\"group\">" : "<tr>");
    for (int k = 0; k < node->n_parents; k++)
      append_given(out, node->parents[k], excerpt_state(e, i, k), n_z > 0);
    append_distribution(out, e, band, i);
    for (size_t s = 0; s < (size_t)n_z; s++)
      markup(out, "<td class=\"z\">%t", z[s * e->count + i]);
  }
  markup(out, "</table>\n");
}

void excerpt_append_table(GString *out, const Excerpt *e, bool on_paper) {
  int states = e->node->n_states;
  int count = on_paper && e->node->span == 0 ? (states - 1) / BAND_STATES + 1 : 1;
  for (int b = 0; b < count; b++)
    append_band(out, e, (Band){b * states / count, (b + 1) * states / count}, !on_paper);
}
