#include "runtime/estimation/expectation.h"

#include "runtime/inference/beliefs.h"
#include "runtime/inference/bundles.h"
#include "runtime/inference/density.h"
#include "runtime/inference/information.h"
#include "runtime/inference/testlets.h"

#include <math.h>

enum {
  MOST_PIECES = 64,
  PIECE_WORK = 1 << 18,           // the least work, in cells, that is worth a piece of its own
  SPARE_NUMBERS = 4 << 20,        // that the pieces' counts may take together,
  LARGE_SPARE_NUMBERS = 64 << 20, // or so many, to keep
  FEW_PIECES = 8,                 // this many pieces
  SAMPLED_BLOCKS = 4,
  MOST_PLAN_BYTES = 256 << 20, // in all; the plans beyond them are made anew in each step
  MOST_BUNDLED_BYTES = 1 << 30,
  MOST_FOLDS = 2, // a testlet may be an item of a larger one
  MOST_NAMED_PEOPLE = 20,
  TABLE_COPIES = 4, // that a fit holds beside the network's own: each node's frames, and the counts
};

typedef struct {
  Beliefs *beliefs;
  StoreBlock *block;
  LaneTables *lanes; // for bundles
} Counter;

// A fixed run of blocks, and its sums.
typedef struct {
  size_t first, end;
  Planner *planner;
  double *counts;
  long double loglik; // the last steps of a fit are told apart by its last digits
} BlockRun;

struct Expectation {
  Network *network;
  const Store *store;
  Testlets *testlets;   // or NULL; and with them
  Expectation *smaller; // the E step of the model in which they are folded
  Bundles *bundles;     // or NULL
  size_t n_pieces;
  BlockRun pieces[MOST_PIECES]; // the first ends up with the sums of all
  Counter *workers;
  bool *is_refused; // by case
  Arena arena;

  // Of the loop in progress.
  const Run *run;
  bool uses_bundles;
};

static void each_piece(Run *run, Expectation *e,
                       void (*work)(void *context, size_t piece, int thread)) {
  e->run = run;
  run_each_by_thread(run, e->n_pieces, grain_for_threads(run, e->n_pieces, e->network->threads),
                     work, e);
}

// The cells that a step passes through, judged by a few blocks.
static double guess_work(const Expectation *e) {
  g_auto(Arena) arena = {0};
  Beliefs *beliefs = beliefs_new(&arena, e->network);
  g_autofree StoreBlock *block = store_block_new(e->store);
  double work = 0, people = 0;
  for (size_t k = 0, blocks = MIN(SAMPLED_BLOCKS, e->store->n_blocks); k < blocks; k++) {
    store_unpack(e->store, k * e->store->n_blocks / blocks, block);
    for (size_t i = 0; i < block->count; i++, people++) {
      const Person *person = &block->people[i];
      work += beliefs_work(beliefs, person);
      for (size_t a = 0; a < person->count; a++)
        work += (double)e->network->placements[person->answers[a].node].cells / 2 + LANES;
    }
  }
  return work / people * (double)e->store->n_cases;
}

// Each piece has counts of its own to clear and add, which must stay a small part of its work.
static size_t choose_pieces(const Expectation *e) {
  size_t n_numbers = e->network->n_numbers;
  double pieces = guess_work(e) / MAX(PIECE_WORK, 16 * (double)n_numbers);
  size_t room = MAX(SPARE_NUMBERS / n_numbers, MIN(FEW_PIECES, LARGE_SPARE_NUMBERS / n_numbers));
  size_t most = MIN(e->store->n_blocks, MIN(room, MOST_PIECES));
  return (size_t)MAX(MIN(pieces, (double)most), 1);
}

static void share_out(const Run *run, Expectation *e) {
  size_t count = e->n_pieces = choose_pieces(e), n_blocks = e->store->n_blocks;
  size_t plan_bytes = MIN(MOST_PLAN_BYTES, run->memory / 8) / count;
  for (size_t i = 0; i < count; i++)
    e->pieces[i] = (BlockRun){i * n_blocks / count, (i + 1) * n_blocks / count,
                              planner_new(&e->arena, e->network, ANY_ORDER, plan_bytes),
                              .counts = lanes_new(&e->arena, e->network->n_numbers)};
  int threads = MIN(e->network->threads, (int)count);
  e->workers = ARENA_NEW(&e->arena, Counter, threads);
  for (int i = 0; i < threads; i++)
    e->workers[i] = (Counter){beliefs_new(&e->arena, e->network),
                              arena_own(&e->arena, store_block_new(e->store), g_free),
                              e->bundles ? lane_tables_new(e->network, &e->arena) : NULL};
}

static void plan_piece(void *context, size_t index, int thread) {
  const Expectation *e = context;
  const BlockRun *piece = &e->pieces[index];
  const Counter *worker = &e->workers[thread];
  beliefs_use_planner(worker->beliefs, piece->planner);
  size_t end = MIN(piece->end * STORE_BLOCK_PEOPLE, e->store->n_cases);
  for (size_t i = piece->first * STORE_BLOCK_PEOPLE; i < end && !run_is_cancelled(e->run); i++)
    e->is_refused[i] = isinf(beliefs_work(worker->beliefs, store_case(e->store, i, worker->block)));
}

// Finds the next person whose case is refused.
static bool next_refused(const Expectation *e, StoredPerson *person) {
  while (store_next_person(e->store, person))
    if (e->is_refused[person->case_number])
      return true;
  return false;
}

static bool plan_people(Run *run, Expectation *e) {
  if (e->network->has_schedule && e->network->n_picked == 0)
    return true; // it serves everyone
  each_piece(run, e, plan_piece);
  int named = 0;
  for (StoredPerson person = {0}; named < MOST_DENSE_PEOPLE && next_refused(e, &person); named++)
    density_report(e->network, store_case(e->store, person.case_number, e->workers[0].block),
                   "this person's responses make a network that is", e->store->name, person.line,
                   &run->diagnostics);
  return named == 0 && !run_is_cancelled(run);
}

static Expectation *prepare(Arena *owner, Run *run, const Store *store, int folds);

// The whole model can always serve, so it is no error if the smaller one finds no room.
static void fold_testlets(const Run *run, Expectation *e, int folds) {
  e->testlets = folds > 0 ? testlets_new(&e->arena, e->network, e->store) : NULL;
  if (!e->testlets)
    return;
  g_auto(Run) quiet = {run_threads(run), .memory = run->memory / 2};
  e->smaller = prepare(&e->arena, &quiet, testlets_store(e->testlets), folds - 1);
}

static Expectation *prepare(Arena *owner, Run *run, const Store *store, int folds) {
  if (store->n_cases == 0) {
    diag_add_at(&run->diagnostics, SEVERITY_ERROR, store->name, 0, CODE_RESPONSE,
                "there is not one response to fit the model to");
    return NULL;
  }
  Query query = {.observed = store->observed,
                 .counting = true,
                 .spare_bytes_a_number = TABLE_COPIES * sizeof(double)};
  Network *network = network_new(owner, run, store->model, &query);
  if (!network)
    return NULL;
  Expectation *e = ARENA_CHILD(owner, Expectation);
  *e = (Expectation){network, .store = store};
  e->is_refused = ARENA_NEW(&e->arena, bool, store->n_cases);
  fold_testlets(run, e, folds);
  if (!e->smaller)
    e->bundles = bundles_new(owner, network, store, MIN(MOST_BUNDLED_BYTES, run->memory / 8));
  share_out(run, e);
  return plan_people(run, e) ? e : NULL;
}

Expectation *expectation_new(Arena *owner, Run *run, const Store *store) {
  return prepare(owner, run, store, MOST_FOLDS);
}

void expectation_load(Expectation *e, int node, const double *frame) {
  if (e->network->placements[node].used)
    network_load(e->network, node, frame);
}

// These two return the block's weighted log-likelihood.

static double count_bundled(Expectation *e, LaneTables *lanes, size_t index, double *counts) {
  const Person *people = bundles_people(e->bundles, index);
  size_t first = index * STORE_BLOCK_PEOPLE,
         count = MIN(STORE_BLOCK_PEOPLE, e->store->n_cases - first);
  double sum = 0, logliks[LANES];
  for (size_t i = 0; i < count; i++) {
    int lane = (int)(i % LANES);
    if (lane == 0)
      lanes_infer(lanes, people + i, (int)MIN(LANES, count - i), logliks);
    sum += people[i].weight * MIN(logliks[lane], 0);
    e->is_refused[first + i] = !isfinite(logliks[lane]);
    if (isfinite(logliks[lane]))
      lanes_count(lanes, &people[i], lane, counts);
  }
  return sum;
}

static double count_block(Expectation *e, const Counter *worker, size_t index, double *counts) {
  if (e->uses_bundles && bundles_people(e->bundles, index))
    return count_bundled(e, worker->lanes, index, counts);
  store_unpack(e->store, index, worker->block);
  const Person *people = worker->block->people;
  beliefs_start(worker->beliefs, people, worker->block->count);
  double sum = 0;
  for (Inference next; beliefs_next(worker->beliefs, &next);) {
    sum += people[next.person].weight * next.loglik;
    e->is_refused[index * STORE_BLOCK_PEOPLE + next.person] = !isfinite(next.loglik);
    if (isfinite(next.loglik))
      beliefs_count(worker->beliefs, counts);
  }
  return sum;
}

static void count_piece(void *context, size_t index, int thread) {
  Expectation *e = context;
  BlockRun *piece = &e->pieces[index];
  const Counter *worker = &e->workers[thread];
  beliefs_use_planner(worker->beliefs, piece->planner);
  double *counts = memset(piece->counts, 0, e->network->n_numbers * sizeof(double));
  long double loglik = 0;
  for (size_t i = piece->first; i < piece->end && !run_is_cancelled(e->run); i++)
    loglik += count_block(e, worker, i, counts);
  piece->loglik = loglik;
}

// Returns false where the whole model must be run: for logarithms, or to tell who is impossible.
static bool run_smaller(Run *run, Expectation *e, double *loglik) {
  if (!e->smaller || !testlets_load(run, e->testlets, e->smaller->network))
    return false;
  *loglik = expectation_run(run, e->smaller);
  if (!isfinite(*loglik))
    return false;
  memset(e->is_refused, 0, e->store->n_cases * sizeof *e->is_refused);
  testlets_count(run, e->testlets, e->smaller->network, e->smaller->pieces[0].counts,
                 memset(e->pieces[0].counts, 0, e->network->n_numbers * sizeof(double)));
  return true;
}

double expectation_run(Run *run, Expectation *e) {
  double loglik;
  if (run_smaller(run, e, &loglik))
    return loglik;
  e->uses_bundles = e->bundles && bundles_multiply(e->bundles);
  each_piece(run, e, count_piece);
  BlockRun *total = &e->pieces[0];
  for (const BlockRun *piece = total + 1; piece < total + e->n_pieces; piece++) {
    total->loglik += piece->loglik;
    for (size_t i = 0, end = e->network->n_numbers; i < end; i++)
      total->counts[i] += piece->counts[i];
  }
  if (e->uses_bundles)
    bundles_share_counts(e->bundles, total->counts);
  return (double)total->loglik;
}

void expectation_read_counts(const Expectation *e, int index, double *frame) {
  const Node *node = &e->store->model->nodes[index];
  if (node->kind == NODE_GROUP)
    for (int s = 0; s < node->n_states; s++)
      frame[s] = store_total(e->store, (Answer){index, s});
  else if (e->network->placements[index].used)
    network_read_counts(e->network, index, e->pieces[0].counts, frame);
  else
    memset(frame, 0, node_cells(node) * sizeof *frame);
}

void expectation_each_case(const Run *run, Expectation *e,
                           void (*visit)(void *context, const Person *person), void *context) {
  const Counter *worker = e->workers;
  for (size_t index = 0; index < e->store->n_blocks && !run_is_cancelled(run); index++) {
    store_unpack(e->store, index, worker->block);
    beliefs_start(worker->beliefs, worker->block->people, worker->block->count);
    for (Inference next; beliefs_next(worker->beliefs, &next);) {
      if (!isfinite(next.loglik))
        continue;
      beliefs_count(worker->beliefs,
                    memset(e->pieces[0].counts, 0, e->network->n_numbers * sizeof(double)));
      visit(context, &worker->block->people[next.person]);
    }
  }
}

void expectation_name_impossible(Expectation *e, Diagnostics *diagnostics) {
  StoredPerson person = {0};
  for (int named = 0; named < MOST_NAMED_PEOPLE && next_refused(e, &person); named++)
    diag_hint(diagnostics,
              diag_add_at(diagnostics, SEVERITY_ERROR, e->store->name, person.line, CODE_IMPOSSIBLE,
                          "this person's responses are impossible under the model"),
              "a fit cannot start from a probability of 0; fix the row, or write a small "
              "probability, guess or slip in place of the 0");
}

bool expectation_score_covariance(Run *run, Expectation *e, const CellScores *by_node,
                                  size_t n_parameters, double *matrix) {
  return information_missing(run, e->network, e->store, by_node, n_parameters, matrix);
}
