// Standard errors, against the second differences of the objective in the source's spelling.
#include "base/definite.h"
#include "runtime/estimation/expectation.h"
#include "runtime/estimation/fit.h"
#include "runtime/inference/simulation.h"
#include "runtime/model/numbers.h"
#include "runtime/tables/table.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdio.h>

enum { PEOPLE = 3000, MOST_NODES = 16, MOST_COLUMNS = 40 };

// One response in seven is missing, and so is one group in seven.
static Store *simulate(const Model *model) {
  Sampler *sampler = sampler_new(unit_arena(), unit_run(), model);
  g_autofree uint16_t *states = g_new(uint16_t, MOST_NODES * PEOPLE);
  sampler_draw(sampler, 5, 0, PEOPLE, states);
  const Node *observed[MOST_NODES];
  int count = 0;
  for (int i = 0; i < model->n_nodes; i++)
    if (model->nodes[i].kind != NODE_SKILL)
      observed[count++] = &model->nodes[i];
  Store *store = store_new(unit_arena(), model, NULL, observed, count);
  for (size_t person = 0; person < PEOPLE; person++) {
    Answer answers[MOST_NODES];
    size_t n_answers = 0;
    for (int k = 0; k < count; k++)
      if ((person + (size_t)k) % 7)
        answers[n_answers++] =
            (Answer){observed[k]->index, states[(size_t)observed[k]->index * PEOPLE + person]};
    store_add(store, &(Person){answers, n_answers, .weight = 1}, &person, 1);
  }
  return store;
}

typedef struct {
  Fit *fit;
  const Model *written;
  Expectation *expectation;
  double prior_weight;
} Surface;

// The written tables here have two states.
static void nudge(const Surface *s, const Estimate *estimate, double by) {
  Model *model = &s->fit->model;
  if (estimate->parameter->kind != PARAMETER_TABLE) {
    model->parameters[estimate->parameter - model->parameters].value += by;
    return;
  }
  double *row = model->nodes[estimate->node->index].table.lines + 2 * estimate->row;
  row[0] += by;
  row[1] -= by;
}

// The models with a prior have no grid, and no guess.
static double objective(const Surface *s) {
  Model *model = &s->fit->model;
  double prior = 0;
  for (Node *node = model->nodes; node < model->nodes + model->n_nodes; node++) {
    if (node->link)
      node_set_numbers(node, model->parameters);
    g_autofree double *frame = table_new(NULL, node);
    g_autofree double *written = table_new(NULL, &s->written->nodes[node->index]);
    expectation_load(s->expectation, node->index, frame);
    for (size_t i = 0; s->prior_weight > 0 && i < node_cells(node); i++)
      prior +=
          s->prior_weight / (node->link ? (double)node->n_rows : 1) * written[i] * log(frame[i]);
  }
  return prior + expectation_run(NULL, s->expectation);
}

static double second_difference(const Surface *s, const Estimate *a, const Estimate *b) {
  const double h = 2e-4;
  double sum = 0;
  for (int corner = 0; corner < 4; corner++) {
    double by_a = corner & 1 ? h : -h, by_b = corner & 2 ? h : -h;
    nudge(s, a, by_a);
    nudge(s, b, by_b);
    sum += by_a * by_b * objective(s);
    nudge(s, a, -by_a);
    nudge(s, b, -by_b);
  }
  return sum / (4 * h * h * h * h);
}

static void check_errors(const char *text, double prior_weight, size_t n_free) {
  g_autoptr(Compilation) compilation = unit_compile(text);
  Store *store = simulate(&compilation->model);
  FitOptions options = {true, true, 1000, 1e-10, &prior_weight, .standard_errors = true};
  Fit *fit = fit_run(unit_arena(), unit_run(), store, &options);
  CU_ASSERT_FATAL(fit && fit->converged && fit->n_free == n_free);
  const Estimate *columns[MOST_COLUMNS];
  size_t n = 0;
  for (guint i = 0; i < fit->estimates->len; i++)
    if (g_array_index(fit->estimates, Estimate, i).state == 0)
      columns[n++] = &g_array_index(fit->estimates, Estimate, i);
  CU_ASSERT_EQUAL_FATAL(n, n_free);
  Expectation *expectation = expectation_new(unit_arena(), unit_run(), store);
  Surface surface = {fit, &compilation->model, expectation, prior_weight};
  double information[MOST_COLUMNS * MOST_COLUMNS], covariance[MOST_COLUMNS * MOST_COLUMNS];
  for (size_t i = 0; i < n; i++)
    for (size_t k = 0; k <= i; k++)
      information[i * n + k] = -second_difference(&surface, columns[i], columns[k]);
  CU_ASSERT_FATAL(definite_invert(NULL, information, n, covariance));
  for (size_t i = 0; i < n; i++) {
    double wanted = sqrt(covariance[i * n + i]);
    bool agrees = fabs(columns[i]->se / wanted - 1) < 1e-3;
    if (!agrees)
      fprintf(stderr, "%s %s: %g, but %g by differences\n", columns[i]->node->name,
              parameter_name(columns[i]->parameter), columns[i]->se, wanted);
    CU_ASSERT(agrees);
  }
}

TEST(shared_numbers_groups_and_a_grid) {
  check_errors("group G { states = [P, Q] }\nlet Slope = shared(0.1)\n"
               "skill T { grid = 21; intercept = [P: 0, Q: 0.5][G]; scale = [P: 1, Q: 1.2][G] }\n"
               "rubric Scale { states = [Full, Part, None]; link = gradedResponse\n"
               "  beta = shared([0.6, -0.5]); shift = 0.1; ln_alpha = Slope }\n"
               "for Name in [A, B, C] { item Name = Scale(T) }\n"
               "item D(T) { alpha = 2 * exp(Slope); beta = [P: 0, Q: 0.4][G]; guess = 0.2 }\n",
               0, 10);
}

static const char NETWORK[] =
    "skill A { states = [Yes, No]; table { () -> [0.6, 0.4] } }\n"
    "skill B(A) { r2 = 0.4 }\n"
    "for Name in [X, Y, Z] { item Name(A) { table { (Yes) -> [0.85, 0.15]; (No) -> [0.2, 0.8] } } "
    "}\n"
    "rubric Steep { states = [Full, Part, None]; alpha = 2; beta = [1, -1] }\n"
    "for Name in [U, V, W] { item Name = Steep(B) }\n"
    "item Both(A, B) { rule = Conjunctive; alpha = (0.8, 1.9) }\n";

TEST(written_tables_r2_and_a_minimum) {
  check_errors(NETWORK, 0, 22);
}

TEST(the_prior_is_included) {
  check_errors(NETWORK, 200, 22);
}
