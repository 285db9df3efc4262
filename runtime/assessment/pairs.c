// A pair's size is the difference between its observed and implied correlation. That alone would
// flag every pair of a flat item, and most pairs of an adaptive test, where those who saw both
// items are no random sample. So the two items' residuals must go together as well.
#include "base/vmath.h"
#include "runtime/assessment/chance.h"
#include "runtime/assessment/tallies.h"

static const double LEAST_EXCESS = 0.05; // of the residuals' covariance, in the scores' units

// The share of a residual's variance that is taken from its square, and not from the model. With
// the model's alone, a few people with rare responses to both items would make a flag; with the
// square alone, even many could not. Their product then counts a little more than in Bernstein's
// bound.
static const double SEEN_VARIANCE = 0.62;

// A variance below this share of the mean square is what rounding has left of 0.
static const double CANCELLED = 1e-5;

// With x and y the scores, d and e their residuals, and the variance of d times e.
enum { SUM_N, SUM_X, SUM_XX, SUM_Y, SUM_YY, SUM_XY, SUM_DE, SUM_NOISE, SUM_COUNT };

// A person's share of all sums is one product of two of these. Floats serve within a round.
typedef float Terms __attribute__((vector_size(SUM_COUNT * sizeof(float)), aligned(8), may_alias));

struct PairTally {
  Assessment *assessment;
  double design_effect;
  size_t *first_pair;        // item i's run from there to [i + 1]
  double (*sums)[SUM_COUNT]; // by pair
  Terms **rows;              // by thread, and then by item

  // Of the round: each examinee's certain responses in the order of the items, as second factors.
  Terms *terms;
  int *items;
  size_t *ends;  // by examinee
  size_t *later; // by response: where the examinee's later items start
};

// A vector that straddles two cache lines takes twice as long.
static Terms *terms_new(Arena *arena, size_t count) {
  return (Terms *)lanes_new(arena, count * sizeof(Terms) / sizeof(double));
}

PairTally *pair_tally_new(Assessment *a, const Sample *sample, int threads, Arena *arena) {
  PairTally tally = {a, sample->design_effect, ARENA_NEW(arena, size_t, a->n_items + 1),
                     arena_alloc(arena, a->n_pairs * sizeof *tally.sums),
                     .rows = ARENA_NEW(arena, Terms *, threads)};
  for (size_t k = 0; k < a->n_pairs; k++)
    tally.first_pair[a->pairs[k].a + 1]++;
  for (int i = 0; i < a->n_items; i++)
    tally.first_pair[i + 1] += tally.first_pair[i];
  for (int i = 0; i < threads; i++)
    tally.rows[i] = terms_new(arena, (size_t)a->n_items);
  return arena_copy(arena, &tally, sizeof tally);
}

// Tiny ones would make numbers that are too small for a float, and those are slow.
static inline float residual(const Prediction *p) {
  double difference = p->score - p->expected;
  return fabs(difference) < 1e-6 ? 0 : (float)difference;
}

static inline float noise(const Prediction *p) {
  double square = residual(p) * residual(p);
  return (float)MAX(SEEN_VARIANCE * square + (1 - SEEN_VARIANCE) * p->variance, 1e-12);
}

void pair_tally_start(PairTally *tally, const Round *round, Arena *scratch) {
  if (tally->assessment->n_pairs == 0)
    return;
  size_t count = round->first_response[tally->assessment->n_items];
  tally->terms = terms_new(scratch, count);
  tally->items = arena_take_bytes(scratch, count * sizeof(int));
  tally->later = arena_take_bytes(scratch, count * sizeof(size_t));
  tally->ends = ARENA_NEW(scratch, size_t, round->n_examinees);
  for (size_t i = 1; i < round->n_examinees; i++)
    tally->ends[i] = tally->ends[i - 1] + round->examinees[i - 1].count;
  for (size_t k = 0; k < count; k++) {
    const Prediction *p = round->responses[k].prediction;
    if (p->state == UNCERTAIN)
      continue;
    size_t *end = &tally->ends[round->responses[k].examinee - round->examinees];
    float y = (float)p->score, e = residual(p);
    tally->terms[*end] = (Terms){1, 1, 1, y, y * y, y, e, noise(p)};
    tally->items[*end] = p->item;
    tally->later[k] = ++*end;
  }
}

VECTORIZED static void add_products(const PairTally *tally, const Round *round, int item,
                                    int last_partner, Terms *row) {
  const Terms *terms = tally->terms;
  const int *items = tally->items;
  for (size_t k = round->first_response[item]; k < round->first_response[item + 1]; k++) {
    Response response = round->responses[k];
    if (response.prediction->state == UNCERTAIN)
      continue;
    float x = (float)response.prediction->score, d = residual(response.prediction);
    Terms own = (Terms){1, x, x * x, 1, 1, x, d, noise(response.prediction)} *
                (float)(response.examinee->weight / tally->design_effect);
    size_t end = tally->ends[response.examinee - round->examinees];
    for (size_t other = tally->later[k]; other < end && items[other] <= last_partner; other++)
      row[items[other]] += own * terms[other];
  }
}

void pair_tally_add(PairTally *tally, const Round *round, int item, int thread) {
  size_t first = tally->first_pair[item], end = tally->first_pair[item + 1];
  if (first == end || round->first_response[item] == round->first_response[item + 1])
    return;
  const ItemPair *pairs = tally->assessment->pairs;
  Terms *row = tally->rows[thread];
  for (size_t k = first; k < end; k++)
    row[pairs[k].b] = (Terms){0};
  add_products(tally, round, item, pairs[end - 1].b, row);
  for (size_t k = first; k < end; k++)
    for (int i = 0; i < SUM_COUNT; i++)
      tally->sums[k][i] += row[pairs[k].b][i];
}

static double deviation(double n, double sum, double squares) {
  double variance = squares / n - (sum / n) * (sum / n);
  return variance > CANCELLED * squares / n ? sqrt(variance) : NAN;
}

// Each response helps to predict the other. So under the model their residuals have a covariance
// of the sign opposite to the scores', and no larger. Only what lies beyond that range counts.
static double excess_covariance(const ItemPair *pair, const double *sums, double unit) {
  double covariance = sums[SUM_DE] / sums[SUM_N], most = -pair->implied * unit;
  return covariance - CLAMP(covariance, MIN(most, 0), MAX(most, 0));
}

static void conclude_pair(ItemPair *pair, const double *sums, double critical) {
  double n = sums[SUM_N];
  double unit = deviation(n, sums[SUM_X], sums[SUM_XX]) * deviation(n, sums[SUM_Y], sums[SUM_YY]);
  pair->observed = (sums[SUM_XY] / n - (sums[SUM_X] / n) * (sums[SUM_Y] / n)) / unit;
  pair->observed = CLAMP(pair->observed, -1, 1);
  double excess = excess_covariance(pair, sums, unit) * copysign(1, pair_residual(pair));
  pair->flagged = fabs(pair_residual(pair)) >= LEAST_PAIR_RESIDUAL &&
                  excess >= LEAST_EXCESS * unit && excess * n > critical * sqrt(sums[SUM_NOISE]);
}

// Such an item's pairs are all off, and say nothing new.
static bool is_far_off(const ItemFit *item) {
  return item->set_aside || item->reversed;
}

static int compare_pairs(const void *first, const void *second) {
  const ItemPair *a = first, *b = second;
  double x = fabs(pair_residual(a)), y = fabs(pair_residual(b));
  if (a->flagged != b->flagged)
    return b->flagged - a->flagged;
  if (x != y)
    return x < y ? 1 : -1;
  return a->a != b->a ? a->a - b->a : a->b - b->b;
}

void pair_tally_conclude(const PairTally *tally) {
  Assessment *a = tally->assessment;
  // The lower tail takes no share: excess_covariance makes it far more cautious.
  double critical = critical_z((double)a->n_pairs), squares = 0;
  size_t kept = 0;
  for (size_t k = 0; k < a->n_pairs; k++) {
    ItemPair pair = a->pairs[k];
    pair.n = tally->sums[k][SUM_N] * tally->design_effect;
    conclude_pair(&pair, tally->sums[k], critical);
    pair.flagged &= !is_far_off(&a->items[pair.a]) && !is_far_off(&a->items[pair.b]);
    if (!isfinite(pair_residual(&pair)))
      continue; // one of them does not vary
    squares += pair_residual(&pair) * pair_residual(&pair);
    a->pairs[kept++] = pair;
  }
  a->n_pairs = kept;
  a->srmsr = kept ? sqrt(squares / (double)kept) : NAN;
  qsort(a->pairs, kept, sizeof *a->pairs, compare_pairs);
}
