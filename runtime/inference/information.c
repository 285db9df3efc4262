// The people are cut into a fixed number of pieces, each with a matrix of its own. Large matrices
// leave room for few pieces, so where there are more threads than pieces, several go through the
// same people, each for its own stripe of the columns. No sum depends on the number of stripes.
#include "runtime/inference/information.h"

#include "runtime/inference/covariance.h"
#include "runtime/inference/density.h"

enum {
  MOST_PIECES = 16,
  SPARE_BYTES = 32 << 20, // for the pieces' matrices
};

typedef struct {
  Run *run;
  const Network *network;
  const Store *store;
  const NetworkScores *scores;
  size_t n_pieces, n_stripes;
  double *matrices[MOST_PIECES];
  size_t most_cells[MOST_PIECES];  // in a plan
  size_t first_dense[MOST_PIECES]; // the first case that has no plan, or SIZE_MAX
  size_t cells;                    // the most of all
  Covariance **covariances;        // by thread
  atomic_size_t cases_done;
} InformationSum;

static size_t first_case(const InformationSum *sum, size_t piece) {
  return MIN(piece * sum->store->n_blocks / sum->n_pieces * STORE_BLOCK_PEOPLE,
             sum->store->n_cases);
}

static void measure_piece(void *context, size_t piece) {
  InformationSum *sum = context;
  g_auto(Arena) arena = {0};
  Planner *planner = planner_new(&arena, sum->network, ANY_ORDER, FEW_PLANS);
  g_autofree StoreBlock *room = store_block_new(sum->store);
  size_t cells = 0, dense = SIZE_MAX, end = first_case(sum, piece + 1);
  for (size_t i = first_case(sum, piece); i < end && !run_is_cancelled(sum->run); i++) {
    const Plan *plan = planner_plan(planner, store_case(sum->store, i, room));
    if (plan)
      cells = MAX(cells, plan->schedule.cells);
    else
      dense = MIN(dense, i);
  }
  sum->most_cells[piece] = cells;
  sum->first_dense[piece] = dense;
}

// Finds the largest plan. Returns false, with an error, if someone has none.
static bool measure_plans(InformationSum *sum) {
  run_each(sum->run, sum->n_pieces, 1, measure_piece, sum);
  size_t dense = SIZE_MAX;
  for (size_t piece = 0; piece < sum->n_pieces; piece++) {
    sum->cells = MAX(sum->cells, sum->most_cells[piece]);
    dense = MIN(dense, sum->first_dense[piece]);
  }
  g_autofree StoreBlock *room = store_block_new(sum->store);
  if (dense != SIZE_MAX)
    density_report(sum->network, store_case(sum->store, dense, room),
                   "for standard errors, this person's responses make a network that is",
                   sum->store->name, store_line(sum->store, dense), &sum->run->diagnostics);
  return dense == SIZE_MAX;
}

static void add_stripe_of_piece(void *context, size_t task, int thread) {
  InformationSum *sum = context;
  g_autofree StoreBlock *room = store_block_new(sum->store);
  size_t piece = task / sum->n_stripes, end = first_case(sum, piece + 1);
  Stripe stripe = {task % sum->n_stripes, sum->n_stripes};
  double all = (double)(sum->store->n_cases * sum->n_stripes);
  for (size_t i = first_case(sum, piece); i < end && !run_is_cancelled(sum->run); i++) {
    covariance_add(sum->covariances[thread], store_case(sum->store, i, room), stripe,
                   sum->matrices[piece]);
    run_progress(sum->run, (double)++sum->cases_done / all);
  }
  covariance_finish(sum->covariances[thread], stripe, sum->matrices[piece]);
}

static void add_pieces(InformationSum *sum, int threads, Arena *arena) {
  size_t tasks = sum->n_pieces * sum->n_stripes;
  sum->covariances = ARENA_NEW(arena, Covariance *, threads);
  for (size_t i = 0; i < MIN((size_t)threads, tasks); i++)
    sum->covariances[i] =
        covariance_new(sum->scores, sum->cells, posterior_new(arena, sum->network), arena);
  run_each_by_thread(sum->run, tasks, grain_for_threads(sum->run, tasks, threads),
                     add_stripe_of_piece, sum);
}

static void add_up(const InformationSum *sum, size_t size) {
  double *matrix = sum->matrices[0];
  for (size_t row = 0; row < size; row++) {
    for (size_t piece = 1; piece < sum->n_pieces; piece++)
      for (size_t column = row; column < size; column++)
        matrix[row * size + column] += sum->matrices[piece][row * size + column];
    for (size_t column = 0; column < row; column++)
      matrix[row * size + column] = matrix[column * size + row];
  }
}

bool information_missing(Run *run, const Network *network, const Store *store,
                         const CellScores *by_node, size_t n_parameters, double *matrix) {
  if (n_parameters == 0)
    return true;
  const char *work = "finding the standard errors";
  size_t matrix_bytes = n_parameters * n_parameters * sizeof *matrix;
  InformationSum sum = {run, network, store,
                        .n_pieces =
                            MIN(MIN(SPARE_BYTES / matrix_bytes + 1, MOST_PIECES), store->n_blocks)};
  size_t common = sum.n_pieces * matrix_bytes + network->n_numbers * 5 * sizeof(double);
  if (!run_affords(run, common, work) || !measure_plans(&sum))
    return false;
  g_auto(Arena) arena = {0};
  sum.scores = network_scores_new(network, by_node, n_parameters, &arena);
  size_t own = covariance_bytes(sum.scores, sum.cells);
  if (!run_affords(run, common + own, work))
    return false;

  size_t threads = MIN((run->memory - common) / own, (size_t)run_threads(run));
  sum.n_stripes = MIN((threads - 1) / sum.n_pieces + 1, (n_parameters - 1) / DIRECTIONS + 1);
  sum.matrices[0] = memset(matrix, 0, matrix_bytes);
  for (size_t piece = 1; piece < sum.n_pieces; piece++)
    sum.matrices[piece] = arena_own(&arena, g_malloc0(matrix_bytes), g_free);
  add_pieces(&sum, (int)threads, &arena);
  add_up(&sum, n_parameters);
  return !run_is_cancelled(run);
}
