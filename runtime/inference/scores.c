#include "runtime/inference/scores.h"

#include "runtime/inference/density.h"
#include "runtime/inference/posterior.h"
#include "runtime/inference/random.h"

#include <math.h>

enum { PLAN_BYTES = 1 << 20 };

// Keeps the draws apart from the people that a simulation makes with the same seed.
static const uint64_t DRAW_STREAMS = UINT64_C(0x706F737465726972);

// Probabilities that differ by less are tied, since rounding alone can part them.
static const double TIE = 1e-12;

// A mean that is so small beside its terms is what rounding has left of 0.
static const double CANCELLED = 1e-14;

typedef struct {
  Planner *planner;
  PlanCache *cache;
} PlanSource;

typedef struct ScoreWork {
  const Scorer *scorer;
  Beliefs *beliefs;

  // Profiles and draws take a plan of the person's own, whatever gave their posteriors.
  PlanSource for_profiles, for_draws;
  Posterior *posterior;
  int *states; // by node index
} ScoreWork;

Scorer *scorer_new(Run *run, const Model *model, const bool *observed, ScoreRequest request) {
  g_autofree bool *reported = g_new0(bool, (size_t)model->n_nodes);
  Scorer scorer = {.request = request};
  for (int i = 0; i < request.n_nodes; i++) {
    reported[request.nodes[i]->index] = true;
    scorer.n_numbers += (size_t)request.nodes[i]->n_states + SUMMARY_NUMBERS;
  }
  Query query = {observed, reported, .own_plans = request.profile || request.n_draws > 0};
  scorer.network = network_new(run, model, &query);
  return scorer.network ? g_memdup2(&scorer, sizeof scorer) : NULL;
}

void scorer_free(Scorer *scorer) {
  network_free(scorer->network);
  g_free(scorer);
}

static PlanSource plan_source_new(const Network *network, PlanKind kind) {
  return (PlanSource){planner_new(network, kind), plan_cache_new(PLAN_BYTES)};
}

static void plan_source_free(PlanSource source) {
  planner_free(source.planner);
  plan_cache_free(source.cache);
}

Scores *scores_new(const Scorer *scorer, size_t people) {
  const Network *network = scorer->network;
  ScoreWork work = {scorer,
                    beliefs_new(network),
                    plan_source_new(network, REPORTED_LAST),
                    plan_source_new(network, ANY_ORDER),
                    posterior_new(network),
                    g_new(int, (size_t)network->model->n_nodes)};
  size_t nodes = people * (size_t)scorer->request.n_nodes;
  Scores scores = {
      g_new(double, people),           g_new(double, people * scorer->n_numbers + 1),
      g_new(CentralStates, nodes + 1), g_new(int, nodes + 1),
      g_new(double, people),           g_new(int, nodes *(size_t)scorer->request.n_draws + 1),
      g_memdup2(&work, sizeof work)};
  return g_memdup2(&scores, sizeof scores);
}

void scores_free(Scores *scores) {
  ScoreWork *work = scores->work;
  beliefs_free(work->beliefs);
  plan_source_free(work->for_profiles);
  plan_source_free(work->for_draws);
  posterior_free(work->posterior);
  g_free(work->states);
  g_free(work);
  g_free(scores->loglik);
  g_free(scores->numbers);
  g_free(scores->central);
  g_free(scores->profiles);
  g_free(scores->profile_chances);
  g_free(scores->draws);
  g_free(scores);
}

// For values so large that their squares overflow.
static double careful_deviation(const Node *node, const double *p, double mean) {
  double deviation = 0;
  for (int s = 0; s < node->n_states; s++)
    deviation = hypot(deviation, sqrt(p[s]) * node->values[s] - sqrt(p[s]) * mean);
  return deviation;
}

// No branch depends on the numbers.
CentralStates scores_summarise(const Node *node, double *p) {
  double mean = 0, size = 0, most = 0, variance = 0, total = 0;
  for (int s = 0; s < node->n_states; s++) {
    mean += p[s] * node->values[s];
    size += p[s] * fabs(node->values[s]);
    most = MAX(most, p[s]);
  }
  CentralStates central = {0};
  bool before_mode = true;
  for (int s = 0; s < node->n_states; s++) {
    variance += p[s] * (node->values[s] - mean) * (node->values[s] - mean);
    central.mode += before_mode &= p[s] < most - TIE;
    central.median += (total += p[s]) < 0.5 - TIE;
  }
  mean *= fabs(mean) > CANCELLED * size;
  p[node->n_states] = mean;
  p[node->n_states + 1] = isfinite(variance) ? sqrt(variance) : careful_deviation(node, p, mean);
  return central;
}

static void read_posteriors(const Scores *scores, size_t person) {
  const Scorer *scorer = scores->work->scorer;
  double *numbers = scores->numbers + person * scorer->n_numbers;
  CentralStates *central = scores->central + person * (size_t)scorer->request.n_nodes;
  for (int i = 0; i < scorer->request.n_nodes; i++) {
    const Node *node = scorer->request.nodes[i];
    beliefs_marginal(scores->work->beliefs, node->index, numbers);
    central[i] = scores_summarise(node, numbers);
    numbers += node->n_states + SUMMARY_NUMBERS;
  }
}

// Copies the reported nodes' states into place number `index` of `out`.
static void read_states(const ScoreWork *work, int *out, size_t index) {
  const ScoreRequest *request = &work->scorer->request;
  for (int i = 0; i < request->n_nodes; i++)
    out[index * (size_t)request->n_nodes + (size_t)i] = work->states[request->nodes[i]->index];
}

// These two return false if the person's tree is too dense.

static bool find_profile(const Scores *scores, const Person *person, size_t index) {
  const ScoreWork *work = scores->work;
  const Plan *plan = planner_plan(work->for_profiles.planner, work->for_profiles.cache, person);
  if (!plan)
    return false;
  double joint = posterior_maximise(work->posterior, plan, person, work->states);
  scores->profile_chances[index] = exp(MIN(joint - scores->loglik[index], 0));
  read_states(work, scores->profiles, index);
  return true;
}

static bool draw(const Scores *scores, const Person *person, size_t index, uint64_t number) {
  const ScoreWork *work = scores->work;
  const ScoreRequest *request = &work->scorer->request;
  const Plan *plan = planner_plan(work->for_draws.planner, work->for_draws.cache, person);
  if (!plan)
    return false;
  posterior_collect(work->posterior, plan, person);
  uint64_t stream = random_stream(request->seed ^ DRAW_STREAMS, number);
  for (size_t k = 0; k < (size_t)request->n_draws; k++) {
    posterior_draw(work->posterior, &stream, work->states);
    read_states(work, scores->draws, index * (size_t)request->n_draws + k);
  }
  return true;
}

void scores_fill(Scores *scores, const Person *people, size_t count, uint64_t first) {
  const ScoreRequest *request = &scores->work->scorer->request;
  beliefs_start(scores->work->beliefs, people, count);
  for (Inference next; beliefs_next(scores->work->beliefs, &next);) {
    size_t i = next.person;
    scores->loglik[i] = next.loglik;
    if (!isfinite(next.loglik))
      continue;
    read_posteriors(scores, i);
    if ((request->profile && !find_profile(scores, &people[i], i)) ||
        (request->n_draws > 0 && !draw(scores, &people[i], i, first + i)))
      scores->loglik[i] = NAN;
  }
}

void scorer_report_density(const Scorer *scorer, const Person *person, const char *subject,
                           const char *file, size_t line, Diagnostics *diagnostics) {
  g_autoptr(Planner) planner = planner_new(scorer->network, ANY_ORDER);
  g_autoptr(PlanCache) cache = plan_cache_new(0);
  PlanKind kind = planner_plan(planner, cache, person) ? REPORTED_LAST : ANY_ORDER;
  density_report(scorer->network, kind, person, subject, file, line, diagnostics);
}
