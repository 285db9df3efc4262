// An item's residuals are regressed on its parents' theta, in one state of a group and in the rest.
// The two lines are compared in level and in slope. So an item that misfits alike for all has no
// DIF, even where the groups differ in skill.
#include "runtime/assessment/chance.h"
#include "runtime/assessment/tallies.h"

#include <gsl/gsl_statistics_double.h>

enum {
  FEWEST_PEOPLE = 20,       // on each side
  FEWEST_TYPICAL_ITEMS = 5, // for a median that one odd item does not move
};

static const double LEAST_LEAD = 0.02;
static const double LEAST_SPREAD = 1e-4; // the variance of theta, for a slope

// Weighted sums, of which those with a power are taken times theta to the 0, 1 and 2.
enum { PEOPLE = 0, NOISE = 3, RESIDUAL = 6, SCORE = 8, SUM_COUNT };

typedef struct {
  double of[SUM_COUNT];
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
static void add_response(double *sums, const Prediction *p, double weight) {
  double residual = p->score - p->expected, noise = (p->variance + residual * residual) / 2;
  sums[SCORE] += weight * p->score;
  sums[RESIDUAL] += weight * residual;
  sums[RESIDUAL + 1] += weight * residual * p->theta;
  for (int power = 0; power <= 2; power++, weight *= p->theta) {
    sums[PEOPLE + power] += weight;
    sums[NOISE + power] += weight * noise;
  }
}

void dif_tally_add(DifTally *tally, const Round *round, int item) {
  for (size_t c = tally->first_cell[item]; c < tally->first_cell[item + 1]; c++)
    for (size_t k = round->first_response[item]; k < round->first_response[item + 1]; k++) {
      Response response = round->responses[k];
      int state = response.examinee->groups[tally->cells[c].group];
      if (state != UNKNOWN_GROUP)
        add_response(tally->cells[c].sums[state].of, response.prediction,
                     response.examinee->weight);
    }
}

static double mean_theta(const double *sums) {
  return sums[PEOPLE + 1] / sums[PEOPLE];
}

static double theta_variance(const double *sums) {
  return sums[PEOPLE + 2] / sums[PEOPLE] - mean_theta(sums) * mean_theta(sums);
}

typedef struct {
  double value, variance;
} LineEstimate;

// `level` times the fitted line's height at the people's mean theta, plus `slope` times its slope.
// By least squares that is the sum of (a + b theta) times the residuals.
static LineEstimate estimate(const double *sums, double level, double slope) {
  double spread = theta_variance(sums);
  double b = spread > LEAST_SPREAD ? slope / (spread * sums[PEOPLE]) : 0;
  double a = level / sums[PEOPLE] - b * mean_theta(sums);
  return (LineEstimate){a * sums[RESIDUAL] + b * sums[RESIDUAL + 1],
                        a * a * sums[NOISE] + 2 * a * b * sums[NOISE + 1] +
                            b * b * sums[NOISE + 2]};
}

static Contrast contrast(const double *own, const double *rest, double design_effect) {
  if (MIN(own[PEOPLE], rest[PEOPLE]) / design_effect < FEWEST_PEOPLE)
    return (Contrast){NAN, NAN, NAN, NAN};
  // The levels are compared nearest to the smaller side, whose line is known least well.
  double apart = mean_theta(rest) - mean_theta(own),
         share = own[PEOPLE] / (own[PEOPLE] + rest[PEOPLE]);
  LineEstimate level = estimate(own, 1, share * apart);
  LineEstimate other_level = estimate(rest, 1, (share - 1) * apart);
  double spread = MIN(theta_variance(own), theta_variance(rest));
  double sd = spread > LEAST_SPREAD ? sqrt(spread) : 0;
  LineEstimate slope = estimate(own, 0, sd), other_slope = estimate(rest, 0, sd);
  return (Contrast){
      level.value - other_level.value,
      sqrt((level.variance + other_level.variance) * design_effect),
      slope.value - other_slope.value,
      sqrt((slope.variance + other_slope.variance) * design_effect),
  };
}

// Returns how many different contrasts there are.
static int find_contrasts(const DifTally *tally, const DifCell *cell) {
  int n_states = tally->assessment->groups[cell->group].node->n_states, count = 0;
  DifSums all = {0};
  for (int s = 0; s < n_states; s++)
    for (int i = 0; i < SUM_COUNT; i++)
      all.of[i] += cell->sums[s].of[i];
  for (int s = 0; s < n_states; s++) {
    DifSums rest = all;
    for (int i = 0; i < SUM_COUNT; i++)
      rest.of[i] -= cell->sums[s].of[i];
    cell->contrasts[s] = contrast(cell->sums[s].of, rest.of, tally->design_effect);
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
  found.flagged = z > critical && found.size >= LEAST_DIF;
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
    const double *sums = cell->sums[s].of;
    dif.scores[s] = (GroupScore){sums[PEOPLE], sums[SCORE] / sums[PEOPLE],
                                 (sums[SCORE] - sums[RESIDUAL]) / sums[PEOPLE]};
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
