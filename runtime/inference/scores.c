#include "runtime/inference/scores.h"

#include "runtime/inference/random.h"

#include <math.h>

// Keeps the draws apart from the people that a simulation makes with the same seed.
static const uint64_t DRAW_STREAMS = UINT64_C(0x706F737465726972);

// Probabilities that differ by less are tied, since rounding alone can part them.
static const double TIE = 1e-12;

// A mean that is so small beside its terms is what rounding has left of 0.
static const double CANCELLED = 1e-14;

Scorer *scorer_new(Arena *owner, Run *run, const Model *model, const bool *observed,
                   ScoreRequest request) {
  g_autofree bool *reported = g_new0(bool, (size_t)model->n_nodes);
  Scorer scorer = {.request = request, .n_numbers = 1};
  for (int i = 0; i < request.n_nodes; i++) {
    reported[request.nodes[i]->index] = true;
    scorer.n_numbers += (size_t)request.nodes[i]->n_states + SUMMARY_NUMBERS;
    scorer.n_states += FIRST_DRAW + (size_t)request.n_draws;
  }
  Query query = {observed, reported, .own_plans = request.profile || request.n_draws > 0};
  scorer.network = network_new(owner, run, model, &query);
  return scorer.network ? arena_copy(owner, &scorer, sizeof scorer) : NULL;
}

Scores *scores_new(Arena *owner, const Scorer *scorer, size_t people) {
  const Network *network = scorer->network;
  Scores *s = ARENA_NEW(owner, Scores, 1);
  *s = (Scores){ARENA_NEW(owner, double, people),
                ARENA_NEW(owner, double, people * scorer->n_numbers),
                ARENA_NEW(owner, int, people * scorer->n_states),
                scorer,
                beliefs_new(owner, network),
                posterior_new(owner, network),
                planner_new(owner, network, REPORTED_LAST, FEW_PLANS),
                ARENA_NEW(owner, int, network->model->n_nodes)};
  return s;
}

// For values so large that their squares overflow.
static double careful_deviation(const Node *node, const double *p, double mean) {
  double deviation = 0;
  for (int s = 0; s < node->n_states; s++)
    deviation = hypot(deviation, sqrt(p[s]) * node->values[s] - sqrt(p[s]) * mean);
  return deviation;
}

// No branch depends on the numbers.
void scores_summarise(const Node *node, double *p, int *states) {
  double mean = 0, size = 0, most = 0, variance = 0, total = 0;
  for (int s = 0; s < node->n_states; s++) {
    mean += p[s] * node->values[s];
    size += p[s] * fabs(node->values[s]);
    most = MAX(most, p[s]);
  }
  int mode = 0, median = 0;
  bool before_mode = true;
  for (int s = 0; s < node->n_states; s++) {
    variance += p[s] * (node->values[s] - mean) * (node->values[s] - mean);
    mode += before_mode &= p[s] < most - TIE;
    median += (total += p[s]) < 0.5 - TIE;
  }
  mean *= fabs(mean) > CANCELLED * size;
  p[node->n_states] = mean;
  p[node->n_states + 1] = isfinite(variance) ? sqrt(variance) : careful_deviation(node, p, mean);
  states[STATE_MODE] = mode;
  states[STATE_MEDIAN] = median;
}

static void read_posteriors(const Scores *scores, size_t person) {
  const Scorer *scorer = scores->scorer;
  double *numbers = scores_numbers(scores, person);
  for (int i = 0; i < scorer->request.n_nodes; i++) {
    const Node *node = scorer->request.nodes[i];
    beliefs_marginal(scores->beliefs, node->index, numbers);
    scores_summarise(node, numbers, scores_states(scores, person, i));
    numbers += node->n_states + SUMMARY_NUMBERS;
  }
}

static void keep_states(const Scores *scores, size_t person, int which) {
  const ScoreRequest *request = &scores->scorer->request;
  for (int i = 0; i < request->n_nodes; i++)
    scores_states(scores, person, i)[which] = scores->by_node[request->nodes[i]->index];
}

// These two return false if the person's tree is too dense.

static bool find_profile(const Scores *scores, const Person *person, size_t index) {
  const Plan *plan = planner_plan(scores->for_profiles, person);
  if (!plan)
    return false;
  double joint = posterior_maximise(scores->posterior, plan, person, scores->by_node);
  scores_numbers(scores, index)[scores->scorer->n_numbers - 1] =
      exp(MIN(joint - scores->loglik[index], 0));
  keep_states(scores, index, STATE_PROFILE);
  return true;
}

static bool draw(const Scores *scores, const Person *person, size_t index, uint64_t number) {
  const ScoreRequest *request = &scores->scorer->request;
  if (isnan(posterior_infer(scores->posterior, person)))
    return false;
  uint64_t stream = random_stream(request->seed ^ DRAW_STREAMS, number);
  for (int k = 0; k < request->n_draws; k++) {
    posterior_draw(scores->posterior, &stream, scores->by_node);
    keep_states(scores, index, FIRST_DRAW + k);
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
