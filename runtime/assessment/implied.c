// Each number here takes a small tree of its own, for one or two items and their ancestors. So it
// is exact, also where all items together would be too dense.
#include "runtime/assessment/tallies.h"
#include "runtime/inference/posterior.h"

#include <math.h>

enum { PAIRS_A_TURN = 64 };

typedef struct {
  double mean, sd;
  double *scores; // by state
} ScoreMoments;

typedef struct {
  const Run *run;
  Assessment *assessment;
  ScoreMoments *moments;  // by item
  size_t n_states;        // of all skills
  Posterior **posteriors; // by thread
} Implication;

// Groups are summed out, in the shares that the people have.
static void load_shares(const Assessment *a, Network *network) {
  for (const GroupSummary *group = a->groups; group < a->groups + a->n_groups; group++) {
    double shares[MAX_STATES], total = 0;
    for (int s = 0; s < group->node->n_states; s++)
      total += group->states[s].n;
    for (int s = 0; s < group->node->n_states; s++)
      shares[s] = group->states[s].n / total;
    if (total > 0 && !a->simulated && network->placements[group->node->index].used)
      network_load(network, group->node->index, shares);
  }
}

static double plogp(double p) {
  return p > 0 ? p * log2(p) : 0;
}

// The information is the entropy of a skill's marginal, less the mean entropy of its posteriors.
static void add_response(const Assessment *a, Posterior *posterior, double chance,
                         double *marginals, double *information) {
  posterior_distribute(posterior);
  for (int i = 0; i < a->n_skills; i++) {
    double given[MAX_STATES];
    posterior_marginal(posterior, a->skills[i].node->index, given);
    for (int s = 0; s < a->skills[i].node->n_states; s++) {
      *marginals++ += chance * given[s];
      information[i] += chance * plogp(given[s]);
    }
  }
}

static void inform(void *context, size_t index, int thread) {
  const Implication *work = context;
  const Assessment *a = work->assessment;
  Posterior *posterior = work->posteriors[thread];
  const ItemFit *item = &a->items[index];
  ScoreMoments *moments = &work->moments[index];
  g_autofree double *marginals = g_new0(double, work->n_states + 1);
  double square = 0;
  for (Answer answer = {item->node->index, 0}; answer.state < item->node->n_states;
       answer.state++) {
    double chance = exp(posterior_infer(posterior, &(Person){.answers = &answer, .count = 1}));
    double score = moments->scores[answer.state] = state_score(item->node, answer.state);
    moments->mean += chance * score;
    square += chance * score * score;
    if (chance > 0)
      add_response(a, posterior, chance, marginals, item->information);
  }
  moments->sd = sqrt(square - moments->mean * moments->mean);
  const double *marginal = marginals;
  for (int i = 0; i < a->n_skills; i++) {
    double bits = item->information[i];
    for (int s = 0; s < a->skills[i].node->n_states; s++)
      bits -= plogp(*marginal++);
    bits = bits < 1e-12 ? 0 : bits; // what rounding leaves
    item->information[i] = isnan(square) ? NAN : bits;
  }
}

// With the scores as likelihoods, the chance of the two responses is the mean of their product.
static void correlate(void *context, size_t turn, int thread) {
  const Implication *work = context;
  const Assessment *a = work->assessment;
  size_t end = run_is_cancelled(work->run) ? 0 : MIN((turn + 1) * PAIRS_A_TURN, a->n_pairs);
  for (size_t k = turn * PAIRS_A_TURN; k < end; k++) {
    ItemPair *pair = &a->pairs[k];
    const ScoreMoments *x = &work->moments[pair->a], *y = &work->moments[pair->b];
    Likelihood both[] = {{a->items[pair->a].node->index, x->scores},
                         {a->items[pair->b].node->index, y->scores}};
    double product = exp(posterior_infer(work->posteriors[thread],
                                         &(Person){.likelihoods = both, .n_likelihoods = 2}));
    pair->implied = (product - x->mean * y->mean) / (x->sd * y->sd);
  }
}

static bool each_with_network(Run *run, Implication *work, const bool *reported, size_t count,
                              void (*job)(void *context, size_t index, int thread)) {
  const Assessment *a = work->assessment;
  g_auto(Arena) arena = {0};
  bool *observed = ARENA_NEW(&arena, bool, a->model->n_nodes);
  for (int i = 0; i < a->n_items; i++)
    observed[a->items[i].node->index] = true;
  Network *network =
      network_new(&arena, run, a->model, &(Query){observed, reported, .own_plans = true});
  if (!network)
    return false;
  load_shares(a, network);
  work->posteriors = ARENA_NEW(&arena, Posterior *, network->threads);
  for (int i = 0; i < network->threads; i++)
    work->posteriors[i] = posterior_new(&arena, network);
  run_each_by_thread(run, count, grain_for_threads(run, count, network->threads), job, work);
  return !run_is_cancelled(run);
}

bool implied_find(Run *run, Assessment *a) {
  Implication work = {run, a, .moments = ARENA_NEW(&a->arena, ScoreMoments, a->n_items)};
  for (int i = 0; i < a->n_skills; i++)
    work.n_states += (size_t)a->skills[i].node->n_states;
  for (int i = 0; i < a->n_items; i++) {
    a->items[i].information = ARENA_NEW(&a->arena, double, a->n_skills);
    work.moments[i].scores = ARENA_NEW(&a->arena, double, a->items[i].node->n_states);
  }
  g_autofree bool *reported = reported_skills(a->model);
  size_t turns = (a->n_pairs + PAIRS_A_TURN - 1) / PAIRS_A_TURN;
  return each_with_network(run, &work, reported, (size_t)a->n_items, inform) &&
         (turns == 0 || each_with_network(run, &work, NULL, turns, correlate));
}
