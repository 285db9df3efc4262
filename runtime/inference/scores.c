#include "runtime/inference/scores.h"

#include "runtime/inference/random.h"

#include <math.h>

// Keeps the draws apart from the people that a simulation makes with the same seed.
static const uint64_t DRAW_STREAMS = UINT64_C(0x706F737465726972);

// Probabilities that differ by less are tied, since rounding alone can part them.
static const double TIE = 1e-12;

// A mean that is so small beside its terms is what rounding has left of 0.
static const double CANCELLED = 1e-14;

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

Scores *scores_new(const Scorer *scorer, size_t people) {
  const Network *network = scorer->network;
  Scores s = {.scorer = scorer,
              beliefs_new(network),
              posterior_new(network),
              planner_new(network, REPORTED_LAST, FEW_PLANS)};
  size_t nodes = people * (size_t)scorer->request.n_nodes;
  s.loglik = ARENA_NEW(&s.arena, double, people);
  s.numbers = ARENA_NEW(&s.arena, double, people * scorer->n_numbers);
  s.central = ARENA_NEW(&s.arena, CentralStates, nodes);
  s.profiles = ARENA_NEW(&s.arena, int, nodes);
  s.profile_chances = ARENA_NEW(&s.arena, double, people);
  s.draws = ARENA_NEW(&s.arena, int, nodes *(size_t)scorer->request.n_draws);
  s.states = ARENA_NEW(&s.arena, int, network->model->n_nodes);
  return g_memdup2(&s, sizeof s);
}

void scores_free(Scores *scores) {
  beliefs_free(scores->beliefs);
  posterior_free(scores->posterior);
  planner_free(scores->for_profiles);
  arena_free(&scores->arena);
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
  const Scorer *scorer = scores->scorer;
  double *numbers = scores->numbers + person * scorer->n_numbers;
  CentralStates *central = scores->central + person * (size_t)scorer->request.n_nodes;
  for (int i = 0; i < scorer->request.n_nodes; i++) {
    const Node *node = scorer->request.nodes[i];
    beliefs_marginal(scores->beliefs, node->index, numbers);
    central[i] = scores_summarise(node, numbers);
    numbers += node->n_states + SUMMARY_NUMBERS;
  }
}

// Copies the reported nodes' states into place number `index` of `out`.
static void read_states(const Scores *scores, int *out, size_t index) {
  const ScoreRequest *request = &scores->scorer->request;
  for (int i = 0; i < request->n_nodes; i++)
    out[index * (size_t)request->n_nodes + (size_t)i] = scores->states[request->nodes[i]->index];
}

// These two return false if the person's tree is too dense.

static bool find_profile(const Scores *scores, const Person *person, size_t index) {
  const Plan *plan = planner_plan(scores->for_profiles, person);
  if (!plan)
    return false;
  double joint = posterior_maximise(scores->posterior, plan, person, scores->states);
  scores->profile_chances[index] = exp(MIN(joint - scores->loglik[index], 0));
  read_states(scores, scores->profiles, index);
  return true;
}

static bool draw(const Scores *scores, const Person *person, size_t index, uint64_t number) {
  const ScoreRequest *request = &scores->scorer->request;
  if (isnan(posterior_infer(scores->posterior, person)))
    return false;
  uint64_t stream = random_stream(request->seed ^ DRAW_STREAMS, number);
  for (size_t k = 0; k < (size_t)request->n_draws; k++) {
    posterior_draw(scores->posterior, &stream, scores->states);
    read_states(scores, scores->draws, index * (size_t)request->n_draws + k);
  }
  return true;
}

void scores_fill(Scores *scores, const Person *people, size_t count, uint64_t first) {
  const ScoreRequest *request = &scores->scorer->request;
  beliefs_start(scores->beliefs, people, count);
  for (Inference next; beliefs_next(scores->beliefs, &next);) {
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
