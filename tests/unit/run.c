// A run's threads, budget and cancelling, as a program that links the library sees them.
#include "runtime/estimation/fit.h"
#include "runtime/inference/network.h"
#include "runtime/responses/simulation_file.h"
#include "tests/unit/unit.h"

#include <errno.h>

enum { OUTER = 101, INNER = 7 };

static void count_visit(void *visits, size_t index) {
  ((atomic_int *)visits)[index]++;
}

static void visit_row(void *visits, size_t row) {
  run_each(unit_run(), INNER, 1, count_visit, (atomic_int *)visits + row * INNER);
}

TEST(nested_loops_visit_each_index_once) {
  atomic_int visits[OUTER * INNER] = {0};
  run_each(unit_run(), OUTER, 3, visit_row, visits);
  for (size_t i = 0; i < G_N_ELEMENTS(visits); i++)
    CU_ASSERT_EQUAL(visits[i], 1);
}

TEST(the_budget_sets_the_threads_of_a_network) {
  g_autoptr(Compilation) c = unit_compile("skill A; skill B; skill C; skill D; item X(A, B, C, D)");
  const Query query = {.observed = (bool[]){false, false, false, false, true}};
  g_auto(Run) run = {.threads = 4, .memory = 1 << 20};
  int threads = run.threads;
  for (Network *network; (network = network_new(unit_arena(), &run, &c->model, &query));
       run.memory -= run.memory / 16) {
    CU_ASSERT(network->threads <= threads && network->threads >= threads - 1);
    CU_ASSERT(network->most_cells * sizeof(double) < run.memory);
    threads = network->threads;
  }
  CU_ASSERT_EQUAL(threads, 1);
  CU_ASSERT(run.diagnostics.count == 1 && run.diagnostics.items[0]->code == CODE_MEMORY);
}

static bool cancel(void *calls, G_GNUC_UNUSED double done) {
  ++*(atomic_int *)calls;
  return false;
}

TEST(a_cancelled_file_is_not_committed) {
  g_autoptr(Compilation) c = unit_compile("skill A; item X(A)");
  atomic_int calls = 0;
  g_auto(Run) run = {.threads = 3, .memory = 1 << 20, .progress = cancel, .context = &calls};
  OutFile file;
  outfile_open(&file, "/dev/null", 0);
  simulation_write(&run, &(Simulation){&c->model, .people = 1000000000}, &file);
  CU_ASSERT_EQUAL(file.cause, ECANCELED);
  CU_ASSERT(!outfile_commit(&file, NULL) && calls < 10);
}

TEST(a_cancelled_fit_gives_nothing) {
  g_autoptr(Compilation) c = unit_compile("skill A; item X(A)");
  const Node *item = &c->model.nodes[1];
  Store *store = store_new(unit_arena(), &c->model, "people", &item, 1);
  store_add(store, &(Person){&(Answer){1, 0}, .count = 1, .weight = 50}, (size_t[]){1}, 1);
  atomic_int calls = 0;
  g_auto(Run) run = {.threads = 1, .memory = 1 << 20, .progress = cancel, .context = &calls};
  CU_ASSERT_PTR_NULL(
      fit_run(unit_arena(), &run, store, &(FitOptions){true, true, 100, .tolerance = 1e-9}));
  CU_ASSERT(calls == 1 && run.diagnostics.count == 0);
}
