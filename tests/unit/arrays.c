// Simulating, scoring and fitting through arrays, without a file.
#include "runtime/estimation/fit.h"
#include "runtime/inference/scores.h"
#include "runtime/inference/simulation.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { SKILL, FIRST, SECOND, NODES, PEOPLE = 3 * SAMPLER_BLOCK + 5 };

static const char MODEL[] =
    "skill T { states = [Yes, No]; values = [1, -1]; table { () -> [0.5, 0.5] } }\n"
    "item A(T) { table { (Yes) -> [0.9, 0.1]; (No) -> [0.2, 0.8] }; prior_weight = 0 }\n"
    "item B(T) { table { (Yes) -> [0.5, 0.5]; (No) -> [0, 1] } }\n";

TEST(scores_fill_arrays) {
  g_autoptr(Compilation) compilation = unit_compile(MODEL);
  const Node *skill = &compilation->model.nodes[SKILL];
  Scorer *scorer = scorer_new(unit_arena(), unit_run(), &compilation->model,
                              (bool[]){true, true, true}, (ScoreRequest){&skill, .n_nodes = 1});
  const Person people[] = {
      {(Answer[]){{FIRST, 1}}, .count = 1},
      {(Answer[]){{SKILL, 1}, {SECOND, 0}}, .count = 2},
      {0},
      {.likelihoods = &(Likelihood){SKILL, (double[]){0.6, 0.2}}, .n_likelihoods = 1},
      {.likelihoods = &(Likelihood){FIRST, (double[]){0.8, 0.2}}, .n_likelihoods = 1},
  };
  enum { COUNT = G_N_ELEMENTS(people) };
  Scores *scores = scores_new(unit_arena(), scorer, COUNT);
  scores_fill(scores, people, COUNT, 0);
  const double(*numbers)[2 + SUMMARY_NUMBERS + 1] = (const void *)scores->numbers,
                                               *loglik = scores->loglik;
  CU_ASSERT_DOUBLE_EQUAL(numbers[0][0], 1.0 / 9, 1e-14);
  CU_ASSERT_DOUBLE_EQUAL(numbers[0][2], -7.0 / 9, 1e-14);
  CU_ASSERT_DOUBLE_EQUAL(numbers[0][3], sqrt(32) / 9, 1e-14);
  CU_ASSERT_EQUAL(scores_states(scores, 0, 0)[STATE_MODE], 1);
  CU_ASSERT_EQUAL(loglik[1], -INFINITY);
  CU_ASSERT_DOUBLE_EQUAL(numbers[2][0], 0.5, 1e-14);
  CU_ASSERT_DOUBLE_EQUAL(numbers[3][0], 0.75, 1e-14); // in logarithms, beside the impossible one
  CU_ASSERT_DOUBLE_EQUAL(numbers[4][0], 0.74 / 1.06, 1e-14);
  CU_ASSERT_DOUBLE_EQUAL(loglik[4], log(0.53), 1e-14);
}

TEST(a_person_is_the_same_in_any_block) {
  g_autoptr(Compilation) compilation = unit_compile(MODEL);
  Sampler *sampler = sampler_new(unit_arena(), unit_run(), &compilation->model);
  uint16_t all[NODES * PEOPLE], one[NODES];
  sampler_draw(sampler, 7, 0, PEOPLE, all);
  for (size_t i = 0; i < PEOPLE; i++) {
    sampler_draw(sampler, 7, i, 1, one);
    for (size_t node = 0; node < NODES; node++)
      CU_ASSERT_EQUAL(one[node], all[node * PEOPLE + i]);
  }
}

TEST(a_fit_takes_people_from_arrays) {
  g_autoptr(Compilation) compilation = unit_compile(MODEL);
  const Model *model = &compilation->model;
  Sampler *sampler = sampler_new(unit_arena(), unit_run(), model);
  uint16_t states[NODES * PEOPLE];
  sampler_draw(sampler, 1, 0, PEOPLE, states);
  const Node *observed[] = {&model->nodes[SKILL], &model->nodes[FIRST]};
  Store *store = store_new(unit_arena(), model, NULL, observed, 2);
  double counts[2][2] = {0};
  for (size_t i = 0; i < PEOPLE; i++) {
    Answer answers[] = {{FIRST, states[PEOPLE + i]}, {SKILL, states[i]}};
    store_add(store, &(Person){answers, 2, .weight = 1}, &i, 1);
    counts[answers[1].state][answers[0].state]++;
  }
  FitOptions options = {.items = true, .most_iterations = 10, .tolerance = DEFAULT_TOLERANCE};
  const Fit *fit = fit_run(unit_arena(), unit_run(), store, &options);
  CU_ASSERT_FATAL(fit && fit->converged && fit->estimates->len == 4);
  for (guint i = 0; i < fit->estimates->len; i++) {
    const Estimate *estimate = &g_array_index(fit->estimates, Estimate, i);
    const double *row = counts[estimate->row];
    CU_ASSERT_DOUBLE_EQUAL(estimate->after, row[estimate->state] / (row[0] + row[1]), 1e-9);
  }
}
