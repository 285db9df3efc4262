// The E step and the missing information, as an estimator sees them.
#include "runtime/estimation/expectation.h"
#include "runtime/inference/beliefs.h"
#include "runtime/inference/testlets.h"
#include "runtime/tables/table.h"
#include "tests/unit/enumeration.h"

#include <math.h>

enum { NETWORKS = 315, MOST_PARAMETERS = 90, MOST_SLOPES = 3 };

static Store *store_of(const Trial *trial) {
  const Node *nodes[MOST_NODES];
  int count = 0;
  for (int i = 0; i < trial->model->n_nodes; i++)
    if (trial->observed[i])
      nodes[count++] = &trial->model->nodes[i];
  Store *store = store_new(unit_arena(), trial->model, NULL, nodes, count);
  for (size_t i = 0; i < TRIAL_PEOPLE; i++)
    store_add(store, &trial->people[i], &i, 1);
  return store;
}

// A node's parameters are a random run of the model's.
static CellScores random_scores(Arena *arena, GRand *random, const Node *node, int n_parameters) {
  int lowest = g_rand_int_range(random, 0, n_parameters);
  int end = g_rand_int_range(random, lowest, n_parameters) + 1;
  CellScore *cells = ARENA_NEW(arena, CellScore, node_cells(node));
  for (size_t cell = 0; cell < node_cells(node); cell++) {
    int count = g_rand_int_range(random, 0, MOST_SLOPES + 1);
    CellSlope *slopes = ARENA_NEW(arena, CellSlope, count);
    for (int k = 0; k < count; k++)
      slopes[k] =
          (CellSlope){g_rand_int_range(random, lowest, end), g_rand_double_range(random, -2, 2)};
    cells[cell] = (CellScore){slopes, slopes + count};
  }
  return g_rand_double(random) < 0.8 ? cells : NULL;
}

static void add_covariance(const Trial *trial, const Person *person, const CellScores *by_node,
                           size_t size, double *matrix) {
  long double likelihood = trial_likelihood(trial, person);
  double mean[MOST_PARAMETERS] = {0};
  int states[MOST_NODES] = {0};
  do {
    double p = (double)(trial_joint(trial, person, states) / likelihood),
           score[MOST_PARAMETERS] = {0};
    for (int i = 0; p > 0 && i < trial->model->n_nodes; i++) {
      if (!by_node[i] || !trial_is_counted(trial, person, i))
        continue;
      CellScore cell = by_node[i][trial_cell(&trial->model->nodes[i], states)];
      for (const CellSlope *one = cell.first; one < cell.end; one++)
        score[one->parameter] += one->slope;
    }
    for (size_t a = 0; p > 0 && a < size; a++) {
      mean[a] += p * score[a];
      for (size_t b = 0; score[a] != 0 && b < size; b++)
        matrix[a * size + b] += person->weight * p * score[a] * score[b];
    }
  } while (trial_next_states(trial, states));
  for (size_t i = 0; i < size * size; i++)
    matrix[i] -= person->weight * mean[i / size] * mean[i % size];
}

static void check_covariance(const Trial *trial, Expectation *e, GRand *random) {
  Arena arena = {0};
  size_t size = (size_t)g_rand_int_range(random, 1, MOST_PARAMETERS + 1);
  CellScores by_node[MOST_NODES];
  for (int i = 0; i < trial->model->n_nodes; i++)
    by_node[i] = random_scores(&arena, random, &trial->model->nodes[i], (int)size);
  double *wanted = ARENA_NEW(&arena, double, size *size),
         *got = ARENA_NEW(&arena, double, size *size),
         *alone = ARENA_NEW(&arena, double, size *size), worst = 0;
  for (int i = 0; i < TRIAL_PEOPLE; i++)
    add_covariance(trial, &trial->people[i], by_node, size, wanted);
  g_auto(Run) one_thread = run_new(1);
  CU_ASSERT(expectation_score_covariance(unit_run(), e, by_node, size, got));
  CU_ASSERT(expectation_score_covariance(&one_thread, e, by_node, size, alone));
  CU_ASSERT(ARRAYS_EQUAL(got, alone, size * size));
  for (size_t i = 0; i < size * size; i++)
    worst += fabs(got[i] - wanted[i]);
  CU_ASSERT_DOUBLE_EQUAL(worst, 0, 1e-8);
  arena_free(&arena);
}

TEST(the_covariance_of_the_score_matches_enumeration) {
  g_autoptr(GRand) random = g_rand_new_with_seed(9);
  for (int n = 0; n < NETWORKS; n++) {
    g_autoptr(Trial) trial = trial_new(random, n);
    Store *store = store_of(trial);
    if (store->n_cases == 0)
      continue;
    Expectation *e = expectation_new(unit_arena(), unit_run(), store);
    long double loglik = 0;
    for (const Person *person = trial->people; person < trial->people + TRIAL_PEOPLE; person++)
      loglik += person->weight * logl(trial_likelihood(trial, person));
    CU_ASSERT_DOUBLE_EQUAL(expectation_run(unit_run(), e), loglik, 1e-9);
    check_covariance(trial, e, random);
  }
}

// With more likely states than a panel has rows.
TEST(the_covariance_on_a_fine_grid_matches_enumeration) {
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  g_autoptr(Trial) trial = g_new0(Trial, 1);
  trial->compilation = unit_compile("skill T { grid = 150 }\nitem A(T)\nitem B(T) { alpha = 9 }");
  trial->model = &trial->compilation->model;
  for (int i = 0; i < trial->model->n_nodes; i++) {
    trial->frames[i] = table_new(unit_run(), &trial->model->nodes[i]);
    trial->observed[i] = i > 0;
  }
  for (int i = 0; i < TRIAL_PEOPLE; i++) {
    memcpy(trial->answers[i], (Answer[]){{1, i % 2}, {2, i / 2 % 2}}, sizeof(Answer[2]));
    trial->people[i] = (Person){trial->answers[i], i < 4 ? 2 : 1, .weight = i + 0.5};
  }
  Store *store = store_of(trial);
  Expectation *e = expectation_new(unit_arena(), unit_run(), store);
  for (int n = 0; n < 30; n++)
    check_covariance(trial, e, random);
}

enum { MANY_PEOPLE = 3000, MANY_NODES = 24 };

// Items on two tables, some with a group, and a task with a context skill that some people skip.
static Compilation *compile_for_bundles(double shift) {
  g_autofree char *text = g_strdup_printf(
      "group G { states = [A, B] }\n"
      "skill T { grid = 9; intercept = [A: 0, B: 1][G] }\n"
      "skill Context { states = [Yes, No] }\n"
      "for N in [C1, C2, C3] { item N(T, Context) }\n"
      "for N in [D1, D2] { item N(T) { beta = [A: 0.3, B: -1][G] } }\n"
      "for N in [P1, P2, P3] { item N(T) { states = [Full, Part, None]; alpha = 0.7 } }\n"
      "for N in [Q1, Q2, Q3, Q4, Q5, Q6, Q7, Q8, Q9, Q10, Q11, Q12, Q13] { item N(T) { shift = %g "
      "} }",
      shift);
  return unit_compile(text);
}

// The first blocks have people with a blank group, whom the bundles leave to the plans.
static Store *store_many(const Model *model, GRand *random, bool complete) {
  const Node *nodes[MANY_NODES];
  int count = 0;
  for (int i = 0; i < model->n_nodes; i++)
    if (model->nodes[i].kind != NODE_SKILL)
      nodes[count++] = &model->nodes[i];
  Store *store = store_new(unit_arena(), model, NULL, nodes, count);
  for (size_t line = 0; line < MANY_PEOPLE; line++) {
    Answer answers[MANY_NODES];
    Person person = {answers, .weight = g_rand_double(random)};
    for (int i = line < 40 && line % 9 == 0; i < count; i++)
      if (i == 0 || complete || i % 5 == 4 || g_rand_double(random) < 0.6)
        answers[person.count++] =
            (Answer){nodes[i]->index, g_rand_int_range(random, 0, nodes[i]->n_states)};
    store_add(store, &person, &line, 1);
  }
  return store;
}

static double count_one_by_one(const Network *network, const Store *store, double *counts) {
  Beliefs *beliefs = beliefs_new(unit_arena(), network);
  g_autofree StoreBlock *block = store_block_new(store);
  double loglik = 0;
  for (size_t index = 0; index < store->n_blocks; index++) {
    store_unpack(store, index, block);
    beliefs_start(beliefs, block->people, block->count);
    for (Inference next; beliefs_next(beliefs, &next); beliefs_count(beliefs, counts))
      loglik += block->people[next.person].weight * next.loglik;
  }
  return loglik;
}

static void check_counts(const Store *store) {
  const Model *model = store->model;
  Network *network =
      network_new(unit_arena(), unit_run(), model, &(Query){store->observed, .counting = true});
  double *counts = lanes_new(&network->arena, network->n_numbers);
  double loglik = count_one_by_one(network, store, counts);
  Expectation *e = expectation_new(unit_arena(), unit_run(), store);
  for (int round = 0; round < 2; round++)
    CU_ASSERT_DOUBLE_EQUAL(expectation_run(unit_run(), e) / loglik, 1, 1e-12);
  for (int i = 1; i < model->n_nodes; i++) {
    double got[256], wanted[256];
    expectation_read_counts(e, i, got);
    network_read_counts(network, i, counts, wanted);
    for (size_t cell = 0; cell < node_cells(&model->nodes[i]); cell++)
      CU_ASSERT_DOUBLE_EQUAL(got[cell], wanted[cell], 1e-9);
  }
}

// The shifts make products that are plain, that need logarithms, and that a bundle cannot hold.
TEST(bundles_change_no_count) {
  g_autoptr(GRand) random = g_rand_new_with_seed(2);
  for (int n = 0; n < 6; n++) {
    g_autoptr(Compilation) compilation = compile_for_bundles(((double[]){0.2, 40, 200})[n / 2]);
    Store *store = store_many(&compilation->model, random, n % 2);
    check_counts(store);
  }
}

// With a group, a context within another, a parent that one item alone has, an item of two
// contexts, and a parent that is declared after its testlet's context.
TEST(testlets_change_no_count) {
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (int n = 0; n < 4; n++) {
    g_autofree char *text = g_strdup_printf(
        "group G { states = [A, B] }\nskill T { grid = 5; intercept = [A: 0, B: 1][G] }\n"
        "skill C1\nitem A1(T, C1) { beta = [A: 0.3, B: -1][G] }\nitem A2(C1) { states = [H, M, L] "
        "}\n"
        "skill Outer(T) { r2 = 0.5 }\nskill Inner(Outer) { r2 = 0.5 }\n"
        "item B1(Inner) { shift = %d }\nitem B2(Inner) { shift = %d }\nitem B3(Outer)\n"
        "skill C2 { states = [Yes, No] }\nskill Rare(T) { r2 = 0.3 }\n"
        "item D1(C2, T)\nitem D2(Rare, C2) { alpha = (2, 0.5) }\nitem Own(Rare)\n"
        "skill C3(T) { r2 = 0.2 }\nskill C4(T) { r2 = 0.7 }\nitem E1(C3, C4)\nitem E2(C4)\n",
        n / 2 * 300, n / 2 * 300);
    g_autoptr(Compilation) compilation = unit_compile(text);
    Store *store = store_many(&compilation->model, random, n % 2);
    check_counts(store);
    Network *network = network_new(unit_arena(), unit_run(), store->model,
                                   &(Query){store->observed, .counting = true});
    Testlets *testlets = testlets_new(unit_arena(), network, store);
    CU_ASSERT_FATAL(testlets != NULL);
    const bool *is_folded = testlets_store(testlets)->observed;
    CU_ASSERT(is_folded[model_find(store->model, "Inner")->index]);
    CU_ASSERT(n % 2 || !is_folded[model_find(store->model, "C2")->index]);
    CU_ASSERT(n % 2 == is_folded[model_find(store->model, "C1")->index]);
  }
}

enum { GROUP, SKILL, ITEM };

static Compilation *compile_with_group(void) {
  Compilation *compilation = unit_compile(
      "skill G { states = [A, B]; table { () -> [1, 0] } }\n"
      "skill T(G) { states = [Yes, No]; table { (A) -> [0.5, 0.5]; (B) -> [0.25, 0.75] } }\n"
      "item X(T) { table { (Yes) -> [0.8, 0.2]; (No) -> [0, 1] } }\n");
  compilation->model.nodes[GROUP].kind = NODE_GROUP;
  return compilation;
}

static Store *store_with_group(const Model *model) {
  Store *store = store_new(unit_arena(), model, "people",
                           (const Node *[]){&model->nodes[GROUP], &model->nodes[ITEM]}, 2);
  const Person people[] = {
      {(Answer[]){{GROUP, 1}, {ITEM, 0}}, 2, .weight = 1},
      {(Answer[]){{GROUP, 0}}, 1, .weight = 8},
      {(Answer[]){{ITEM, 1}}, 1, .weight = 4},
      {(Answer[]){{GROUP, 1}, {ITEM, 0}}, 2, .weight = 2},
  };
  store_add(store, people, (size_t[]){2, 3, 5, 300}, G_N_ELEMENTS(people));
  return store;
}

TEST(groups_are_given_and_equal_people_are_one_case) {
  g_autoptr(Compilation) compilation = compile_with_group();
  Store *store = store_with_group(&compilation->model);
  CU_ASSERT(store->n_cases == 2 && store->cases == 7);
  g_auto(Run) run = run_new(1);
  Expectation *e = expectation_new(unit_arena(), &run, store);
  CU_ASSERT_DOUBLE_EQUAL(expectation_run(&run, e), 3 * log(0.2) + 4 * log(0.6), 1e-14);
  double counts[4];
  expectation_read_counts(e, GROUP, counts);
  CU_ASSERT(counts[0] == 0 && counts[1] == 3);
  expectation_read_counts(e, SKILL, counts);
  for (int i = 0; i < 4; i++)
    CU_ASSERT_DOUBLE_EQUAL(counts[i], ((double[]){4.0 / 6, 3, 20.0 / 6, 0})[i], 1e-14);

  expectation_load(e, SKILL, (double[]){0.5, 0, 0.5, 1});
  CU_ASSERT_EQUAL(expectation_run(&run, e), -INFINITY);
  expectation_name_impossible(e, &run.diagnostics);
  CU_ASSERT_FATAL(run.diagnostics.count == 2);
  CU_ASSERT(run.diagnostics.items[0]->line == 2 && run.diagnostics.items[1]->line == 300);
}

static bool cancel(G_GNUC_UNUSED void *context, G_GNUC_UNUSED double done) {
  return false;
}

TEST(the_covariance_is_refused_or_cancelled) {
  g_autoptr(Compilation) compilation = compile_with_group();
  Store *store = store_with_group(&compilation->model);
  g_auto(Run) run = {.threads = 1, .memory = 1 << 20, .progress = cancel};
  Expectation *e = expectation_new(unit_arena(), &run, store);
  const CellScores none[3] = {0};
  double matrix[1];
  CU_ASSERT(!expectation_score_covariance(&run, e, none, 1000, matrix));
  CU_ASSERT(run.diagnostics.count == 1 && run.diagnostics.items[0]->code == CODE_MEMORY);
  CU_ASSERT(!expectation_score_covariance(&run, e, none, 1, matrix));
  CU_ASSERT(run.diagnostics.count == 1 && run.cancelled);
}
