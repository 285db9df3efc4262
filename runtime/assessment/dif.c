// An item's residuals in one state of a group are compared with those in the rest, among people of
// like theta. The differences have a level and a slope. So an item that misfits alike for all has
// no DIF, even where the groups differ in skill.
#include "runtime/assessment/chance.h"
#include "runtime/assessment/tallies.h"

#include <gsl/gsl_statistics_double.h>

enum {
  STRATA = 14,
  FEWEST_PEOPLE = 10,       // as the sum of the strata's weights: about 20 on each side
  FEWEST_TYPICAL_ITEMS = 5, // for a median that one odd item does not move
};

static const double LEAST_LEAD = 0.02;
static const double LEAKED = 0.25; // of a shared misfit, since strata match people only roughly
static const double STRATUM_WIDTH = 0.35; // in theta; those at the ends are open
static const double LEAST_SPREAD = 1e-4;  // the variance of the strata's numbers, for a slope

typedef struct {
  double people, residual, noise;
} Stratum;

typedef struct {
  double score;
  Stratum strata[STRATA];
} DifSums;

// One state less the rest. A slope is in score for one standard deviation of theta.
typedef struct {
  double level, level_error, slope, slope_error;
} Contrast;

typedef struct {
  int item, group;
  DifSums *sums;       // by state
  Contrast *contrasts; // by state; NAN where people are too few
} DifCell;

struct DifTally {
  Assessment *assessment;
  double design_effect;
  DifCell *cells; // item i's run from first_cell[i] to [i + 1]
  size_t *first_cell;
};

// A task's own group, such as its rater, has nothing to do with other tasks.
static bool concerns(const Node *group, const Node *item) {
  bool is_parent = false;
  for (int k = 0; k < item->n_parents; k++)
    is_parent |= item->parents[k] == group;
  return is_parent || !group->task || group->task == item->task;
}

DifTally *dif_tally_new(Run *run, Assessment *a, const Sample *sample, Arena *arena) {
  DifTally tally = {a, sample->design_effect,
                    .first_cell = ARENA_NEW(arena, size_t, a->n_items + 1)};
  g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(DifCell));
  size_t states = 0;
  for (int i = 0; i < a->n_items; tally.first_cell[++i] = cells->len)
    for (int g = 0; g < a->n_groups && sample->observed[a->items[i].node->index]; g++)
      if (concerns(a->groups[g].node, a->items[i].node)) {
        g_array_append_vals(cells, &(DifCell){.item = i, .group = g}, 1);
        states += (size_t)a->groups[g].node->n_states;
      }
  if (!run_affords(run, states * (sizeof(DifSums) + sizeof(Contrast) + sizeof(GroupScore)),
                   "comparing the items in each group"))
    return NULL;
  tally.cells = arena_copy(arena, cells->data, cells->len * sizeof(DifCell));
  for (DifCell *cell = tally.cells; cell < tally.cells + cells->len; cell++) {
    cell->sums = ARENA_NEW(arena, DifSums, a->groups[cell->group].node->n_states);
    cell->contrasts = ARENA_NEW(arena, Contrast, a->groups[cell->group].node->n_states);
  }
  return arena_copy(arena, &tally, sizeof tally);
}

// The noise is half the model's variance and half the one seen. With the model's alone, a few
// unlikely responses in a small group would pass for a difference.
static void add_response(DifSums *sums, const Prediction *p, double weight) {
  double residual = p->score - p->expected, place = p->theta / STRATUM_WIDTH + STRATA / 2.0;
  Stratum *stratum = &sums->strata[(int)CLAMP(without_noise(place), 0, STRATA - 1)];
  sums->score += weight * p->score;
  stratum->people += weight;
  stratum->residual += weight * residual;
  stratum->noise += weight * (p->variance + residual * residual) / 2;
}

void dif_tally_add(DifTally *tally, const Round *round, int item) {
  for (size_t c = tally->first_cell[item]; c < tally->first_cell[item + 1]; c++)
    for (size_t k = round->first_response[item]; k < round->first_response[item + 1]; k++) {
      Response response = round->responses[k];
      int state = response.examinee->groups[tally->cells[c].group];
      if (state != UNKNOWN_GROUP)
        add_response(&tally->cells[c].sums[state], response.prediction, response.examinee->weight);
    }
}

static Stratum combine(Stratum a, double factor, Stratum b) {
  return (Stratum){a.people + factor * b.people, a.residual + factor * b.residual,
                   a.noise + factor * b.noise};
}

static Stratum all_strata(const DifSums *sums) {
  Stratum all = {0};
  for (int k = 0; k < STRATA; k++)
    all = combine(all, 1, sums->strata[k]);
  return all;
}

// In one stratum. Its weight is that of Mantel and Haenszel, and 0 where a side has nobody.
typedef struct {
  double weight, value, variance;
} Difference;

static Difference differ(Stratum own, Stratum all) {
  Stratum rest = combine(all, -1, own);
  if (MIN(own.people, rest.people) <= 1e-9 * all.people)
    return (Difference){0};
  return (Difference){own.people / all.people * rest.people,
                      own.residual / own.people - rest.residual / rest.people,
                      own.noise / own.people / own.people + rest.noise / rest.people / rest.people};
}

// A line through the strata's differences, by weighted least squares.
static Contrast contrast(const DifSums *own, const DifSums *all, double design_effect) {
  Difference differences[STRATA];
  double total = 0, mean = 0, square = 0;
  for (int k = 0; k < STRATA; k++) {
    differences[k] = differ(own->strata[k], all->strata[k]);
    total += differences[k].weight;
    mean += differences[k].weight * k;
    square += differences[k].weight * k * k;
  }
  if (total / design_effect < FEWEST_PEOPLE)
    return (Contrast){NAN, NAN, NAN, NAN};
  mean /= total;
  double spread = square / total - mean * mean;
  Contrast c = {0};
  for (int k = 0; k < STRATA; k++) {
    double share = differences[k].weight / total,
           variance = differences[k].variance * design_effect;
    double lever = spread > LEAST_SPREAD ? share * (k - mean) / sqrt(spread) : 0;
    c.level += share * differences[k].value;
    c.level_error += share * share * variance;
    c.slope += lever * differences[k].value;
    c.slope_error += lever * lever * variance;
  }
  return (Contrast){c.level, sqrt(c.level_error), c.slope, sqrt(c.slope_error)};
}

// Returns how many different contrasts there are.
static int find_contrasts(const DifTally *tally, const DifCell *cell) {
  int n_states = tally->assessment->groups[cell->group].node->n_states, count = 0;
  DifSums all = {0};
  for (int s = 0; s < n_states; s++)
    for (int k = 0; k < STRATA; k++)
      all.strata[k] = combine(all.strata[k], 1, cell->sums[s].strata[k]);
  for (int s = 0; s < n_states; s++) {
    cell->contrasts[s] = contrast(&cell->sums[s], &all, tally->design_effect);
    count += !isnan(cell->contrasts[s].level);
  }
  return n_states == 2 ? count / 2 : count;
}

// A group that is better than the model says gains a little on every item. That is no item's fault.
static void find_lead(const DifTally *tally, int group, int state, double critical) {
  const Assessment *a = tally->assessment;
  g_autofree double *levels = g_new(double, (size_t)a->n_items + 1);
  size_t count = 0;
  double variance = 0;
  for (size_t c = 0; c < tally->first_cell[a->n_items]; c++) {
    const DifCell *cell = &tally->cells[c];
    if (cell->group != group || isnan(cell->contrasts[state].level))
      continue;
    levels[count++] = cell->contrasts[state].level;
    variance += cell->contrasts[state].level_error * cell->contrasts[state].level_error;
  }
  if (count < FEWEST_TYPICAL_ITEMS)
    return;
  // Many items that differ either way make the median uncertain too, so their spread counts.
  double spread = MAX(variance / (double)count, gsl_stats_variance(levels, 1, count) / 4);
  double lead = gsl_stats_median(levels, 1, count), error = sqrt(G_PI_2 * spread / (double)count);
  a->groups[group].states[state].lead = lead;
  a->groups[group].states[state].flagged =
      fabs(lead) >= LEAST_LEAD && fabs(lead) > critical * error;
}

// Keeps a flagged difference before any other, and otherwise the one that is surest.
static void consider(Dif *dif, double *best_z, Dif found, double difference, double z,
                     double critical) {
  found.size = fabs(difference);
  found.is_higher = difference > 0;
  found.flagged = z > critical && found.size >= fmax(LEAST_DIF, LEAKED * dif->item->misfit);
  if (found.flagged > dif->flagged || (found.flagged == dif->flagged && z > *best_z + 1e-6)) {
    *dif = found;
    *best_z = z;
  }
}

static Dif conclude_cell(const DifTally *tally, const DifCell *cell, double critical) {
  Assessment *a = tally->assessment;
  const GroupSummary *group = &a->groups[cell->group];
  int n_states = group->node->n_states;
  Dif dif = {&a->items[cell->item], group->node, ARENA_NEW(&a->arena, GroupScore, n_states),
             .size = NAN};
  double best_z = -1;
  for (int s = 0; s < n_states; s++) {
    Stratum all = all_strata(&cell->sums[s]);
    double score = cell->sums[s].score;
    dif.scores[s] =
        (GroupScore){all.people, score / all.people, (score - all.residual) / all.people};
    Contrast c = cell->contrasts[s];
    if (isnan(c.level))
      continue;
    double lead = group->states[s].flagged ? group->states[s].lead : 0;
    double level = c.level - CLAMP(c.level, MIN(lead, 0), MAX(lead, 0));
    Dif found = {dif.item, dif.group, dif.scores, .state = s};
    consider(&dif, &best_z, found, level, fabs(level) / c.level_error, critical);
    found.in_slope = true;
    if (fabs(c.slope) > critical * c.slope_error)
      consider(&dif, &best_z, found, c.slope, fabs(c.slope) / c.slope_error, critical);
  }
  return dif;
}

void dif_tally_conclude(const DifTally *tally) {
  Assessment *a = tally->assessment;
  size_t n_cells = tally->first_cell[a->n_items];
  double contrasts = 0, states = 0;
  for (size_t c = 0; c < n_cells; c++)
    contrasts += find_contrasts(tally, &tally->cells[c]);
  for (int g = 0; g < a->n_groups; g++)
    states += a->groups[g].node->n_states;
  for (int g = 0; g < a->n_groups; g++)
    for (int s = 0; s < a->groups[g].node->n_states; s++)
      find_lead(tally, g, s, critical_z(2 * states));
  double critical = critical_z(4 * contrasts); // level and slope, each either way
  a->difs = ARENA_NEW(&a->arena, Dif, n_cells);
  for (size_t c = 0; c < n_cells; c++) {
    a->difs[a->n_difs] = conclude_cell(tally, &tally->cells[c], critical);
    a->n_difs += !isnan(a->difs[a->n_difs].size);
  }
}
