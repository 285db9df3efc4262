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
  atomic_size_t next_task, blocks_done;
} InformationSum;

static size_t first_block(const InformationSum *sum, size_t piece) {
  return piece * sum->store->n_blocks / sum->n_pieces;
}

static void measure_piece(void *context, size_t piece) {
  InformationSum *sum = context;
  g_autoptr(Planner) planner = planner_new(sum->network, ANY_ORDER, FEW_PLANS);
  g_autofree StoreBlock *block = store_block_new(sum->store);
  size_t cells = 0, dense = SIZE_MAX;
  for (size_t index = first_block(sum, piece); index < first_block(sum, piece + 1); index++) {
    store_unpack(sum->store, index, block);
    for (size_t i = 0; i < block->count && !run_is_cancelled(sum->run); i++) {
      const Plan *plan = planner_plan(planner, &block->people[i]);
      if (plan)
        cells = MAX(cells, plan->schedule.cells);
      else
        dense = MIN(dense, index * STORE_BLOCK_PEOPLE + i);
    }
  }
  sum->most_cells[piece] = cells;
  sum->first_dense[piece] = dense;
}

static void refuse_case(const InformationSum *sum, size_t number) {
  StoredPerson person = {0};
  while (store_next_person(sum->store, &person) && person.case_number != number)
    continue;
  g_autofree StoreBlock *block = store_block_new(sum->store);
  store_unpack(sum->store, number / STORE_BLOCK_PEOPLE, block);
  density_report(sum->network, &block->people[number % STORE_BLOCK_PEOPLE],
                 "for standard errors, this person's responses make a network that is",
                 sum->store->name, person.line, &sum->run->diagnostics);
}

// Finds the largest plan. Returns false, with an error, if someone has none.
static bool measure_plans(InformationSum *sum) {
  run_each(sum->run, sum->n_pieces, 1, measure_piece, sum);
  for (size_t piece = 0; piece < sum->n_pieces; piece++) {
    sum->cells = MAX(sum->cells, sum->most_cells[piece]);
    if (sum->first_dense[piece] != SIZE_MAX) {
      refuse_case(sum, sum->first_dense[piece]);
      return false;
    }
  }
  return true;
}

static void take_tasks_in_turn(void *context, G_GNUC_UNUSED size_t thread) {
  InformationSum *sum = context;
  Arena arena = {0};
  g_autoptr(Posterior) posterior = posterior_new(sum->network);
  Covariance *covariance = covariance_new(sum->scores, sum->cells, posterior, &arena);
  g_autofree StoreBlock *block = store_block_new(sum->store);
  double all = (double)(sum->store->n_blocks * sum->n_stripes);
  for (size_t task; (task = sum->next_task++) < sum->n_pieces * sum->n_stripes;) {
    size_t piece = task / sum->n_stripes, end = first_block(sum, piece + 1);
    Stripe stripe = {task % sum->n_stripes, sum->n_stripes};
    for (size_t index = first_block(sum, piece); index < end && !run_is_cancelled(sum->run);
         index++) {
      store_unpack(sum->store, index, block);
      for (const Person *person = block->people; person < block->people + block->count; person++)
        covariance_add(covariance, person, stripe, sum->matrices[piece]);
      run_progress(sum->run, (double)++sum->blocks_done / all);
    }
    covariance_finish(covariance, stripe, sum->matrices[piece]);
  }
  arena_free(&arena);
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
                         const CellScores *by_node, size_t n_parameters, double *matrix,
                         Arena *arena) {
  if (n_parameters == 0)
    return true;
  const char *work = "finding the standard errors";
  size_t matrix_bytes = n_parameters * n_parameters * sizeof *matrix;
  InformationSum sum = {run, network, store,
                        .n_pieces =
                            MIN(MIN(SPARE_BYTES / matrix_bytes + 1, MOST_PIECES), store->n_blocks)};
  size_t common = sum.n_pieces * matrix_bytes + network->n_numbers * 4 * sizeof(double);
  if (!run_affords(run, common, work) || !measure_plans(&sum))
    return false;
  sum.scores = network_scores_new(network, by_node, n_parameters, arena);
  size_t own = covariance_bytes(sum.scores, sum.cells);
  if (!run_affords(run, common + own, work))
    return false;

  size_t threads = MIN((run->memory - common) / own, (size_t)run_threads(run));
  sum.n_stripes = MIN((threads - 1) / sum.n_pieces + 1, (n_parameters - 1) / DIRECTIONS + 1);
  sum.matrices[0] = memset(matrix, 0, matrix_bytes);
  for (size_t piece = 1; piece < sum.n_pieces; piece++)
    sum.matrices[piece] = arena_alloc(arena, matrix_bytes);
  run_each(run, MIN(threads, sum.n_pieces * sum.n_stripes), 1, take_tasks_in_turn, &sum);
  add_up(&sum, n_parameters);
  return !run_is_cancelled(run);
}
