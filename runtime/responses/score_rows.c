#include "runtime/responses/score_rows.h"

#include "runtime/inference/density.h"

#include <math.h>

enum {
  BLOCK_PEOPLE = 4 * LANES, // who are scored together
  MOST_BATCH_ROWS = 512,
  UNSHARED_WORK = 1 << 17,    // a guess at a person's cells of inference, by a plan of their own
  BATCH_WORK = 4 << 20,       // cells of inference
  BATCH_TEXT_BYTES = 4 << 20, // at the most
  MOST_NAMED_PEOPLE = 50,
  LONGEST_SHOWN_ID = 60,
};

static const double LEAST_WEIGHT = 1e-11; // centibans

typedef struct {
  const Scoring *scoring;
  const Scorer *scorer;
  const Responses *responses;
  const ScoreSink *sink;
  Diagnostics *unscored;
  ScoreTable table;
  Arena *arena;

  size_t n_impossible, n_dense;
} RowMaker;

typedef struct {
  size_t person; // in the batch
  bool is_too_dense;
} UnscoredPerson;

typedef struct {
  Scores *scores; // of BLOCK_PEOPLE
  void *part;
  GArray *unscored; // of UnscoredPerson

  History *history;
  GString *response;
} Worker;

static void *worker_new(void *context, Arena *arena) {
  const RowMaker *maker = context;
  const Model *model = maker->scoring->model;
  Worker *worker = ARENA_NEW(arena, Worker, 1);
  worker->scores = scores_new(arena, maker->scorer, BLOCK_PEOPLE);
  worker->part = maker->sink->new_part(maker->sink->context, arena);
  worker->unscored = ARENA_ARRAY(arena, UnscoredPerson);
  worker->response = arena_string(arena);
  worker->history = maker->scoring->history ? history_new(model, arena) : NULL;
  return worker;
}

// Returns the place among the worker's scores of person `i`, who must follow the one before.
static size_t score_next(const Worker *worker, const Person *people, size_t count, size_t i,
                         size_t first) {
  if (i % BLOCK_PEOPLE == 0)
    scores_fill(worker->scores, people + i, MIN(BLOCK_PEOPLE, count - i), first + i);
  return i % BLOCK_PEOPLE;
}

// NaN without a hypothesis or without scores.
static double find_log_odds(const RowMaker *maker, const Scores *scores, size_t place) {
  Hypothesis hypothesis = maker->scoring->hypothesis;
  if (!hypothesis.skill || !isfinite(scores->loglik[place]))
    return NAN;
  const double *numbers = scores_numbers(scores, place);
  for (const Node *const *node = maker->scorer->request.nodes; *node != hypothesis.skill; node++)
    numbers += (*node)->n_states + SUMMARY_NUMBERS;
  return hypothesis_log_odds(hypothesis, numbers);
}

// These two add a person's rows, and return their log-likelihood.

static double add_history(const RowMaker *maker, const Worker *worker, const Batch *batch,
                          size_t person) {
  History *history = worker->history;
  history_set(history, &batch->people[person], responses_order(maker->responses, batch, person));
  double log_odds = NAN;
  ScoreRow row = {batch, person, .scores = worker->scores};
  for (size_t k = 0; k <= history->count; k++) {
    row.place = score_next(worker, history->people, history->count + 1, k, 0);
    row.answered = k;
    double before = log_odds;
    log_odds = find_log_odds(maker, worker->scores, row.place);
    // After a certainty there is no weight. One that rounding alone has left is 0.
    row.woe = fabs(log_odds - before) < LEAST_WEIGHT ? 0 : log_odds - before;
    if (k > 0) {
      history_append_response(g_string_truncate(worker->response, 0), &history->responses[k - 1]);
      row.item = history->responses[k - 1].node->name;
      row.response = worker->response->str;
    }
    if (k > 0 || history->count == 0) // only someone without a response has a row for none
      maker->sink->add_row(maker->sink->context, worker->part, &row);
  }
  return worker->scores->loglik[row.place];
}

static double add_scores(const RowMaker *maker, const Worker *worker, const Batch *batch,
                         size_t person) {
  size_t place = score_next(worker, batch->people, batch->count, person, batch->first);
  size_t answered = network_responses(maker->scorer->network, &batch->people[person]);
  maker->sink->add_row(maker->sink->context, worker->part,
                       &(ScoreRow){batch, person, worker->scores, place, answered, .woe = NAN});
  return worker->scores->loglik[place];
}

static void score_batch(void *context, void *state, const Batch *batch) {
  const RowMaker *maker = context;
  const Worker *worker = state;
  g_array_set_size(worker->unscored, 0);
  for (size_t i = 0; i < batch->count; i++) {
    double loglik = worker->history ? add_history(maker, worker, batch, i)
                                    : add_scores(maker, worker, batch, i);
    if (!isfinite(loglik))
      g_array_append_val(worker->unscored, ((UnscoredPerson){i, isnan(loglik)}));
  }
}

static void name_unscored(RowMaker *maker, const Batch *batch, UnscoredPerson unscored) {
  if (unscored.is_too_dense ? maker->n_dense++ >= MOST_DENSE_PEOPLE
                            : maker->n_impossible++ >= MOST_NAMED_PEOPLE)
    return;
  size_t person = unscored.person, line = batch->lines[person];
  size_t length = batch->carried_at[person + 1] - batch->carried_at[person];
  size_t shown = length ? MIN(length - 1, LONGEST_SHOWN_ID) : 0;
  const char *file = maker->responses->sheet->name, *who = "this person";
  char *cells = arena_strndup(maker->arena, batch->carried + batch->carried_at[person], shown);
  for (size_t i = 0; i < shown; i++)
    if (!cells[i])
      cells[i] = ',';
  if (shown > 0)
    who = arena_printf(maker->arena, "'%s'", cells);
  if (unscored.is_too_dense)
    density_report(maker->scorer->network, &batch->people[person],
                   arena_printf(maker->arena, "%s has no scores, since their network is", who),
                   file, line, maker->unscored);
  else
    diag_add_at(maker->unscored, SEVERITY_ERROR, file, line, CODE_IMPOSSIBLE,
                "the responses of %s are impossible under the model, so the row has no scores",
                who);
}

static void count_unnamed(const RowMaker *maker) {
  const char *file = maker->responses->sheet->name;
  if (maker->n_impossible > MOST_NAMED_PEOPLE)
    diag_add_at(maker->unscored, SEVERITY_ERROR, file, 0, CODE_IMPOSSIBLE,
                "so are those of %zu more people, whose 'loglik' is empty too",
                maker->n_impossible - MOST_NAMED_PEOPLE);
  if (maker->n_dense > MOST_DENSE_PEOPLE)
    diag_add_at(maker->unscored, SEVERITY_ERROR, file, 0, CODE_TOO_DENSE,
                "in all, the networks of %zu people are too dense, and their 'loglik' is empty",
                maker->n_dense);
}

static bool deliver_batch(void *context, void *state, const Batch *batch) {
  RowMaker *maker = context;
  const Worker *worker = state;
  for (guint i = 0; i < worker->unscored->len; i++)
    name_unscored(maker, batch, g_array_index(worker->unscored, UnscoredPerson, i));
  return maker->sink->deliver(maker->sink->context, worker->part, batch);
}

static void pause_sink(void *maker) {
  const ScoreSink *sink = ((const RowMaker *)maker)->sink;
  if (sink->pause)
    sink->pause(sink->context);
}

// A heading that is taken gets a number. The results choose first, since programs look for them.
static void make_distinct(RowMaker *maker, GPtrArray *headings, guint n_carried) {
  g_autoptr(GHashTable) last_numbers = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) repeats = g_ptr_array_new();
  for (guint i = 0; i < headings->len; i++) {
    void **heading = &headings->pdata[(n_carried + i) % headings->len];
    if (!g_hash_table_insert(last_numbers, *heading, GUINT_TO_POINTER(1)))
      g_ptr_array_add(repeats, heading);
  }
  for (guint i = 0; i < repeats->len; i++) {
    char **heading = repeats->pdata[i], *name = *heading;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(last_numbers, name));
    while (g_hash_table_contains(last_numbers, *heading))
      *heading = arena_printf(maker->arena, "%s_%u", name, ++number);
    g_hash_table_insert(last_numbers, name, GUINT_TO_POINTER(number));
    g_hash_table_insert(last_numbers, *heading, GUINT_TO_POINTER(1));
    diag_add_at(&maker->responses->run->diagnostics, SEVERITY_NOTE, maker->responses->sheet->name,
                0, CODE_RENAMED,
                "the scores would have two columns '%s', so one is written as '%s'", name,
                *heading);
  }
}

static void begin_sink(RowMaker *maker) {
  const Columns *columns = &maker->responses->columns;
  g_autoptr(GPtrArray) headings = g_ptr_array_new();
  for (int i = 0; i < columns->n_carried; i++)
    g_ptr_array_add(headings, (char *)maker->responses->sheet->header.cells[columns->carried[i]]);
  if (maker->scoring->history) {
    g_ptr_array_add(headings, "item");
    g_ptr_array_add(headings, "response");
  }
  for (size_t i = 0; i < maker->table.n_columns; i++)
    g_ptr_array_add(headings, (char *)maker->table.columns[i].heading);
  if (maker->scoring->hypothesis.skill)
    g_ptr_array_add(headings, "woe");
  make_distinct(maker, headings, (guint)columns->n_carried);
  maker->sink->begin(maker->sink->context, &maker->table, headings);
}

static size_t batch_rows(const RowMaker *maker) {
  const Network *network = maker->scorer->network;
  size_t work = network->has_schedule ? network->schedule.work + 1 : UNSHARED_WORK;
  size_t rows = MIN(BATCH_WORK / work, BATCH_TEXT_BYTES / maker->table.longest_row);
  if (maker->scoring->history) // each person may have a row for each node
    return CLAMP(rows / ((size_t)network->model->n_nodes + 1), 1, MOST_BATCH_ROWS);
  return CLAMP(rows / LANES * LANES, LANES, MOST_BATCH_ROWS);
}

bool scores_make(const Scoring *scoring, Responses *responses, const ScoreSink *sink,
                 Diagnostics *unscored) {
  g_auto(Arena) arena = {0};
  Scorer *scorer = scorer_new(&arena, responses->run, scoring->model, responses->columns.observed,
                              scoring->request);
  if (!scorer)
    return false;

  const Network *network = scorer->network;
  RowMaker maker = {scoring, scorer, responses, sink, .unscored = unscored, .arena = &arena};
  maker.table = score_table_new(&arena, scorer, scoring->digits);
  begin_sink(&maker);
  Consumer consumer = {&maker,
                       network->threads,
                       batch_rows(&maker),
                       .wants_carried = true,
                       worker_new,
                       score_batch,
                       deliver_batch,
                       .wants_places = scoring->request.n_draws > 0,
                       .has_large_state = network->may_be_large,
                       pause_sink};
  bool whole = responses_read(responses, &consumer);
  count_unnamed(&maker);
  return whole;
}
