// Posteriors, counts, profiles and draws against enumeration, on small random networks.
#include "runtime/inference/scores.h"
#include "tests/unit/enumeration.h"

#include <math.h>

enum { NETWORKS = 210, DRAWS = 4000, MOST_PROFILES = 1 << 2 * MOST_NODES };

static void check_posteriors(const Trial *trial, const Beliefs *beliefs, Inference inference) {
  const Person *person = &trial->people[inference.person];
  long double likelihood = trial_likelihood(trial, person);
  CU_ASSERT_DOUBLE_EQUAL(inference.loglik, logl(likelihood), 1e-10);
  double wanted[MOST_NODES][MOST_STATES] = {0}, got[MOST_STATES];
  int states[MOST_NODES] = {0};
  do {
    double p = (double)(trial_joint(trial, person, states) / likelihood);
    for (int i = 0; i < trial->model->n_nodes; i++)
      wanted[i][states[i]] += p;
  } while (trial_next_states(trial, states));
  for (int i = 0; i < trial->model->n_nodes; i++) {
    if (trial->reported[i])
      beliefs_marginal(beliefs, i, got);
    for (int s = 0; trial->reported[i] && s < trial->model->nodes[i].n_states; s++)
      CU_ASSERT_DOUBLE_EQUAL(got[s], wanted[i][s], 1e-11);
  }
}

// Work that it does not have makes the shared schedule seem dear, and its order not worth keeping.
typedef enum { SHARED_SCHEDULE, OWN_PLANS_IN_SHARED_ORDER, OWN_ORDERS, WAYS } Way;

static void steer(Network *network, Way way) {
  network->schedule.work = way == OWN_ORDERS ? SIZE_MAX / 4 : 0;
  network->shared_work = way == SHARED_SCHEDULE ? 0 : INFINITY;
}

TEST(posteriors_match_enumeration) {
  g_autoptr(GRand) random = g_rand_new_with_seed(6);
  for (int n = 0; n < NETWORKS; n++) {
    g_autoptr(Trial) trial = trial_new(random, n);
    Query query = {trial->observed, trial->reported, .counting = n % 2};
    Network *network = network_new(unit_arena(), unit_run(), trial->model, &query);
    for (Way way = 0; way < WAYS; way++) {
      steer(network, way);
      Beliefs *beliefs = beliefs_new(unit_arena(), network);
      beliefs_start(beliefs, trial->people, TRIAL_PEOPLE);
      unsigned seen = 0;
      for (Inference next; beliefs_next(beliefs, &next); seen += 1U << next.person)
        check_posteriors(trial, beliefs, next);
      CU_ASSERT_EQUAL(seen, (1U << TRIAL_PEOPLE) - 1);
    }
  }
}

// With some hundreds of answers the products are plain, then scaled, and at last logarithms.
TEST(any_number_of_context_skills) {
  enum { TASKS = 1500 };
  static const size_t played[] = {3, 190, 450, 1100, TASKS};
  g_autoptr(GString) text =
      g_string_new("skill T { states = [A, B]; table { () -> [0.5, 0.5] } }\n");
  for (int i = 0; i < TASKS; i++)
    g_string_append_printf(text,
                           "skill C%d(T) { states = [A, B]\n"
                           "  table { (A) -> [0.5, 0.5]; (B) -> [0.499, 0.501] } }\n"
                           "item X%d(C%d) { table { (A) -> [0.2, 0.8]; (B) -> [0.1, 0.9] } }\n"
                           "item Y%d(C%d) { table { (A) -> [0.3, 0.7]; (B) -> [0.1, 0.9] } }\n",
                           i, i, i, i, i);
  g_autoptr(Compilation) compilation = unit_compile(text->str);
  bool observed[1 + 3 * TASKS] = {0}, reported[1 + 3 * TASKS] = {true};
  Answer answers[2 * TASKS];
  for (int i = 0; i < 2 * TASKS; i++) {
    answers[i] = (Answer){2 + i / 2 * 3 + i % 2, 0};
    observed[answers[i].node] = true;
  }
  Network *network = network_new(unit_arena(), unit_run(), &compilation->model,
                                 &(Query){observed, .reported = reported});
  for (size_t i = 0; i < WAYS * G_N_ELEMENTS(played); i++) {
    steer(network, (Way)(i % WAYS));
    Beliefs *beliefs = beliefs_new(unit_arena(), network);
    Person person = {answers, .count = 2 * played[i / WAYS]};
    beliefs_start(beliefs, &person, 1);
    Inference inference;
    CU_ASSERT_FATAL(beliefs_next(beliefs, &inference));
    size_t count = played[i / WAYS];
    double tasks = (double)count, odds = pow(0.03495 / 0.035, tasks), p[2];
    CU_ASSERT_DOUBLE_EQUAL(inference.loglik, tasks * log(0.035) + log((1 + odds) / 2), 1e-9);
    beliefs_marginal(beliefs, 0, p);
    CU_ASSERT_DOUBLE_EQUAL(p[0], 1 / (1 + odds), 1e-10);
  }
}

static void add_counts(const Trial *trial, const Person *person, const Node *node, double *frame) {
  long double likelihood = trial_likelihood(trial, person);
  int states[MOST_NODES] = {0};
  do
    frame[trial_cell(node, states)] +=
        (double)(person->weight * trial_joint(trial, person, states) / likelihood);
  while (trial_next_states(trial, states));
}

static void check_counts(const Trial *trial, const Network *network, double *const counts[WAYS],
                         const Node *node) {
  g_autofree double *wanted = g_new0(double, node_cells(node));
  g_autofree double *got = g_new(double, node_cells(node));
  for (const Person *person = trial->people; person < trial->people + TRIAL_PEOPLE; person++)
    if (trial_is_counted(trial, person, node->index))
      add_counts(trial, person, node, wanted);
  for (Way way = 0; way < WAYS; way++) {
    network_read_counts(network, node->index, counts[way], got);
    for (size_t i = 0; i < node_cells(node); i++)
      CU_ASSERT_DOUBLE_EQUAL(got[i], wanted[i], 1e-10);
  }
}

TEST(counts_match_enumeration) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  for (int n = 0; n < NETWORKS; n++) {
    g_autoptr(Trial) trial = trial_new(random, n);
    Query query = {trial->observed, .counting = true};
    Network *network = network_new(unit_arena(), unit_run(), trial->model, &query);
    double *counts[WAYS];
    for (Way way = 0; way < WAYS; way++) {
      steer(network, way);
      counts[way] = lanes_new(&network->arena, network->n_numbers);
      Beliefs *beliefs = beliefs_new(unit_arena(), network);
      beliefs_start(beliefs, trial->people, TRIAL_PEOPLE);
      for (Inference next; beliefs_next(beliefs, &next);)
        beliefs_count(beliefs, counts[way]);
    }
    for (int i = 0; i < trial->model->n_nodes; i++)
      if (network->placements[i].used && trial->model->nodes[i].kind != NODE_GROUP)
        check_counts(trial, network, counts, &trial->model->nodes[i]);
  }
}

static size_t profile_number(const int *states, int count) {
  size_t number = 0;
  for (int i = 0; i < count; i++)
    number = number * MOST_STATES + (size_t)states[i];
  return number;
}

static double *enumerate_profiles(const Trial *trial, const ScoreRequest *request,
                                  const Person *person) {
  double *chances = g_new0(double, MOST_PROFILES);
  long double likelihood = trial_likelihood(trial, person);
  int states[MOST_NODES] = {0}, reported[MOST_NODES];
  do {
    for (int i = 0; i < request->n_nodes; i++)
      reported[i] = states[request->nodes[i]->index];
    chances[profile_number(reported, request->n_nodes)] +=
        (double)(trial_joint(trial, person, states) / likelihood);
  } while (trial_next_states(trial, states));
  return chances;
}

static size_t scored_profile(const Scores *scores, size_t person, int which) {
  int states[MOST_NODES], count = scores->scorer->request.n_nodes;
  for (int i = 0; i < count; i++)
    states[i] = scores_states(scores, person, i)[which];
  return profile_number(states, count);
}

static void check_joint(const Trial *trial, const ScoreRequest *request, const Scores *scores,
                        size_t person) {
  g_autofree double *chances = enumerate_profiles(trial, request, &trial->people[person]);
  g_autofree int *drawn = g_new0(int, MOST_PROFILES);
  size_t n_nodes = (size_t)request->n_nodes;
  for (int k = 0; k < DRAWS; k++)
    drawn[scored_profile(scores, person, FIRST_DRAW + k)]++;
  double best = 0;
  bool as_often_as_likely = true;
  for (size_t i = 0; i < (size_t)1 << 2 * n_nodes; i++) {
    best = MAX(best, chances[i]);
    double expected = DRAWS * chances[i];
    as_often_as_likely &=
        fabs(drawn[i] - expected) <= 5 * sqrt(expected) + (expected > 1e-6 ? 4 : 1e-6);
  }
  CU_ASSERT(as_often_as_likely);
  CU_ASSERT_DOUBLE_EQUAL(scores_numbers(scores, person)[scores->scorer->n_numbers - 1], best,
                         1e-10);
  size_t profile = scored_profile(scores, person, STATE_PROFILE);
  CU_ASSERT_DOUBLE_EQUAL(chances[profile], best, 1e-10);
}

TEST(profiles_and_draws_match_enumeration) {
  g_autoptr(GRand) random = g_rand_new_with_seed(8);
  for (int n = 0; n < NETWORKS / 2; n++) {
    g_autoptr(Trial) trial = trial_new(random, n);
    const Node *nodes[MOST_NODES];
    ScoreRequest request = {nodes, .profile = true, DRAWS, .seed = (uint64_t)n};
    for (int i = 0; i < trial->model->n_nodes; i++)
      if (trial->reported[i])
        nodes[request.n_nodes++] = &trial->model->nodes[i];
    Scorer *scorer = scorer_new(unit_arena(), unit_run(), trial->model, trial->observed, request);
    Scores *scores = scores_new(unit_arena(), scorer, TRIAL_PEOPLE);
    scores_fill(scores, trial->people, TRIAL_PEOPLE, 0);
    for (size_t person = 0; person < TRIAL_PEOPLE; person++)
      check_joint(trial, &request, scores, person);
  }
}
