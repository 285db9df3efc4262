// Misfit compares observed and predicted counts among people with like predictions. People are
// first put into fine slots by their expected score, which are joined once their numbers are known.
#include "base/vmath.h"
#include "runtime/assessment/chance.h"
#include "runtime/assessment/tallies.h"

enum { SLOTS = 32, MOST_CLASSES = 8, CLASS_PEOPLE_A_STATE = 25, FEWEST_PEOPLE = 10 };

static const double INTERVAL_Z = 1.959964;
static const double LEAST_REVERSAL = 0.05; // as a correlation
static const double LEAST_POINT = 0.5;     // people

typedef struct {
  Moments moments; // of theta and the score
  double impossible;
  double *slots;    // for each: the observed counts by state, and then the expected
  double *points;   // rows with an entry a point: observed by state, expected by state, and squares
  double *gradient; // of a doubted item, and else NULL: each entry's sum, and its sum of squares
} ItemSums;

struct ItemTally {
  Assessment *assessment;
  double design_effect;
  ItemSums *sums;
};

ItemTally *item_tally_new(Assessment *a, const Sample *sample, Arena *arena) {
  ItemTally tally = {a, sample->design_effect, ARENA_NEW(arena, ItemSums, a->n_items)};
  for (int i = 0; i < a->n_items; i++) {
    int width = 2 * a->items[i].node->n_states, n_points = a->items[i].n_points;
    tally.sums[i].slots = ARENA_NEW(arena, double, n_points ? SLOTS *width : 0);
    tally.sums[i].points = ARENA_NEW(arena, double, (width + 1) * n_points);
    if (sample->doubted[i])
      tally.sums[i].gradient = ARENA_NEW(arena, double, 2 * gradient_length(&a->items[i]));
  }
  return arena_copy(arena, &tally, sizeof tally);
}

// The slots are narrowest at the ends, where all of a very easy or hard item's predictions lie.
static inline size_t find_slot(double expected) {
  double near = sqrt(2 * MAX(MIN(expected, 1 - expected), 0));
  size_t slot = MIN((size_t)(near * SLOTS / 2), SLOTS / 2 - 1);
  return expected < 0.5 ? slot : SLOTS - 1 - slot;
}

static inline void add_times(double *restrict sums, double factor, const double *restrict terms,
                             size_t count) {
  for (size_t i = 0; i < count; i++)
    sums[i] += factor * terms[i];
}

VECTORIZED static void add_responses(ItemSums *sums, size_t n_states, size_t n_points,
                                     const Response *next, const Response *end) {
  Moments moments = sums->moments;
  double *expected = sums->points + n_states * n_points, *squares = expected + n_states * n_points;
  for (; next < end; next++) {
    const Prediction *p = next->prediction;
    double weight = next->examinee->weight;
    double *slot = sums->slots + find_slot(without_noise(p->expected)) * 2 * n_states;
    moments_add(&moments, weight, p->theta, p->score);
    if (p->state != UNCERTAIN && p->chances[p->state] < RULED_OUT)
      sums->impossible += weight;
    for (size_t s = 0; s < n_states; s++) {
      slot[n_states + s] += weight * p->chances[s];
      add_times(expected + s * n_points, weight * p->chances[s], p->points, n_points);
    }
    for (size_t k = 0; k < n_points; k++)
      squares[k] += weight * p->points[k] * p->points[k];
    size_t first = p->shares ? 0 : (size_t)p->state, last = p->shares ? n_states - 1 : first;
    for (size_t s = first; s <= last; s++) {
      double count = p->shares ? weight * p->shares[s] : weight;
      slot[s] += count;
      add_times(sums->points + s * n_points, count, p->points, n_points);
    }
  }
  sums->moments = moments;
}

static void add_gradient(double *sums, int length, Response response) {
  for (int k = 0; k < length; k++, sums += 2) {
    double entry = response.prediction->gradient[k];
    sums[0] += response.examinee->weight * entry;
    sums[1] += response.examinee->weight * entry * entry;
  }
}

void item_tally_add(ItemTally *tally, const Round *round, int item) {
  const ItemFit *fit = &tally->assessment->items[item];
  ItemSums *sums = &tally->sums[item];
  size_t first = round->first_response[item], end = round->first_response[item + 1];
  if (first < end)
    add_responses(sums, (size_t)fit->node->n_states, (size_t)fit->n_points,
                  round->responses + first, round->responses + end);
  for (size_t k = first; sums->gradient && k < end; k++)
    add_gradient(sums->gradient, gradient_length(fit), round->responses[k]);
}

// The curve

// Wilson's interval.
static void set_interval(const CurvePoint *point, int state, double people) {
  double share = point->observed[state], extra = INTERVAL_Z * INTERVAL_Z / people;
  double middle = (share + extra / 2) / (1 + extra);
  double half = sqrt(extra * (MAX(share * (1 - share), 0) + extra / 4)) / (1 + extra);
  point->low[state] = MAX(middle - half, 0);
  point->high[state] = MIN(middle + half, 1);
}

// By theta, the combinations of several parents would zigzag.
static double rank_point(const Node *node, const CurvePoint *point) {
  int axes = 0;
  for (int k = 0; point->states && k < node->n_parents; k++)
    axes += point->states[k] >= 0;
  double score = 0;
  for (int s = 0; s < node->n_states; s++)
    score += point->expected[s] * state_score(node, s);
  return axes > 1 ? score : point->theta;
}

static void insert_point(ItemFit *fit, int at, const CurvePoint *point) {
  double rank = rank_point(fit->node, point) + 1e-9;
  for (; at > 0 && rank_point(fit->node, &fit->curve[at - 1]) > rank; at--)
    fit->curve[at] = fit->curve[at - 1];
  fit->curve[at] = *point;
}

static void conclude_curve(const ItemTally *tally, ItemFit *fit, const double *sums) {
  int n_states = fit->node->n_states, n_points = fit->n_points, kept = 0;
  for (int k = 0; k < n_points; k++) {
    CurvePoint point = fit->curve[k];
    for (int s = 0; s < n_states; s++)
      point.n += sums[s * n_points + k];
    if (point.n / tally->design_effect < LEAST_POINT)
      continue;
    point.observed = ARENA_NEW(&tally->assessment->arena, double, 4 * n_states);
    point.expected = point.observed + n_states;
    point.low = point.expected + n_states;
    point.high = point.low + n_states;
    double people = point.n / sums[2 * n_states * n_points + k] * point.n / tally->design_effect;
    for (int s = 0; s < n_states; s++) {
      point.observed[s] = sums[s * n_points + k] / point.n;
      point.expected[s] = sums[(n_states + s) * n_points + k] / point.n;
      set_interval(&point, s, people);
    }
    insert_point(fit, kept++, &point);
  }
  fit->n_points = kept;
}

// Misfit

static double count_people(const double *counts, int n_states) {
  double people = 0;
  for (int s = 0; s < n_states; s++)
    people += counts[s];
  return people;
}

// Joins neighbouring slots into about `wanted` classes of equal size, in place. Returns how many.
static int join_slots(double *slots, int n_states, double people, int wanted) {
  size_t width = 2 * (size_t)n_states;
  int count = 0, last_class = -1;
  double before = 0;
  for (const double *slot = slots; slot < slots + SLOTS * width; slot += width) {
    double own = count_people(slot, n_states);
    if (own == 0)
      continue;
    int class = MIN((int)((before + own / 2) / people * wanted), wanted - 1);
    if (class == last_class)
      add_times(slots + (size_t)(count - 1) * width, 1, slot, width);
    else
      memmove(slots + (size_t)count++ * width, slot, width * sizeof *slot);
    last_class = class;
    before += own;
  }
  return count;
}

// Sums over the classes.
typedef struct {
  double deviance;                               // G squared
  double squares;                                // of differences in shares, less their noise
  double observed, expected, expected2, product; // of mean scores
} Comparison;

static void compare_class(Comparison *c, const Node *node, const double *counts,
                          double design_effect) {
  double people = count_people(counts, node->n_states), observed = 0, expected = 0;
  for (int s = 0; s < node->n_states; s++) {
    double seen = counts[s] / people, due = counts[node->n_states + s] / people;
    if (seen > 0)
      c->deviance += 2 * counts[s] * log(seen / due) / design_effect;
    c->squares += (people * (seen - due) * (seen - due) - due * (1 - due) * design_effect) / 2;
    observed += seen * state_score(node, s);
    expected += due * state_score(node, s);
  }
  c->observed += people * observed;
  c->expected += people * expected;
  c->expected2 += people * expected * expected;
  c->product += people * observed * expected;
}

// Returns the statistic, as a standard normal one.
static double conclude_misfit(const ItemTally *tally, ItemFit *fit, double *slots) {
  int n_states = fit->node->n_states;
  double wanted = fit->n / tally->design_effect / (CLASS_PEOPLE_A_STATE * n_states);
  int n_classes = join_slots(slots, n_states, fit->n, (int)CLAMP(wanted, 2, MOST_CLASSES));
  Comparison c = {0};
  for (size_t k = 0; k < (size_t)n_classes; k++)
    compare_class(&c, fit->node, slots + k * 2 * (size_t)n_states, tally->design_effect);
  fit->misfit = sqrt(MAX(c.squares, 0) / fit->n);
  fit->observed = c.observed / fit->n;
  fit->expected = c.expected / fit->n;
  if (n_classes > 1)
    fit->steepness =
        (c.product - c.observed * fit->expected) / (c.expected2 - c.expected * fit->expected);
  return chi_square_z(MAX(c.deviance, 0), n_classes * (n_states - 1));
}

// The correlation, in its standard errors where there is none. A few odd responses to a very easy
// or hard item make a large correlation, so those on the rarer side must be several.
static double reversal_z(const ItemFit *fit, double people) {
  double rarer = people * MIN(fit->observed, 1 - fit->observed);
  return rarer < FEWEST_PEOPLE ? 0 : -fit->discrimination * sqrt(people);
}

// The gradient has a mean of 0 under the model, however items were chosen by earlier responses.
static bool is_confirmed(const ItemTally *tally, const ItemFit *fit, const double *sums) {
  double critical = critical_z(2 * gradient_length(fit));
  for (int k = 0; sums && k < gradient_length(fit); k++, sums += 2)
    if (fabs(sums[0]) > critical * sqrt(sums[1] * tally->design_effect))
      return true;
  return !sums;
}

void item_tally_conclude(const ItemTally *tally) {
  const Assessment *a = tally->assessment;
  int answered = 0;
  for (int i = 0; i < a->n_items; i++)
    answered += tally->sums[i].moments.n > 0;
  double critical = critical_z(answered);
  for (int i = 0; i < a->n_items; i++) {
    ItemFit *fit = &a->items[i];
    const ItemSums *sums = &tally->sums[i];
    fit->n = sums->moments.n;
    fit->impossible = sums->impossible;
    bool confirmed = is_confirmed(tally, fit, sums->gradient);
    conclude_curve(tally, fit, sums->points);
    if (fit->n == 0)
      continue;
    double people = fit->n / tally->design_effect, z = conclude_misfit(tally, fit, sums->slots);
    fit->flagged =
        confirmed && people >= FEWEST_PEOPLE && z > critical && fit->misfit >= LEAST_MISFIT;
    fit->discrimination = fit->node->unranked ? NAN : moments_correlation(sums->moments);
    fit->reversed = fit->discrimination <= -LEAST_REVERSAL && reversal_z(fit, people) > critical;
  }
}
