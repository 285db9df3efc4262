#include "runtime/responses/score_file.h"

#include "base/number.h"
#include "base/text.h"
#include "runtime/inference/density.h"
#include "runtime/responses/score_table.h"

#include <math.h>

enum {
  BLOCK_PEOPLE = 4 * LANES, // who are scored together
  MOST_BATCH_ROWS = 512,
  UNSHARED_WORK = 1 << 17,    // a guess at a person's cells of inference, by a plan of their own
  BATCH_WORK = 4 << 20,       // cells of inference
  BATCH_TEXT_BYTES = 4 << 20, // at the most
  MOST_HELD_BYTES = 32 << 20, // of output that waits until the coding of the scores is certain
  MOST_NAMED_PEOPLE = 50,
  LONGEST_SHOWN_ID = 60,
};

static const double LEAST_WEIGHT = 1e-11; // centibans

typedef struct {
  const Scoring *scoring;
  const Scorer *scorer;
  const Responses *responses;
  OutFile *file;
  Diagnostics *unscored;
  ScoreTable table;
  Arena arena;

  GString *held;
  size_t n_impossible, n_dense;
} ScoreWriter;

typedef struct {
  size_t person; // in the batch
  bool is_too_dense;
} UnscoredPerson;

typedef struct {
  Scores *scores; // of BLOCK_PEOPLE
  RowWriter *rows;
  GString *text;
  GArray *unscored; // of UnscoredPerson

  History *history;
  int *order;
  GString *response;
} Worker;

static void *worker_new(const ScoreWriter *writer) {
  const Model *model = writer->scoring->model;
  Worker worker = {scores_new(writer->scorer, BLOCK_PEOPLE),
                   row_writer_new(&writer->table),
                   g_string_new(NULL),
                   g_array_new(FALSE, FALSE, sizeof(UnscoredPerson)),
                   writer->scoring->history ? history_new(model) : NULL,
                   g_new(int, (size_t)model->n_nodes + 1),
                   g_string_new(NULL)};
  return g_memdup2(&worker, sizeof worker);
}

static void worker_free(void *state) {
  Worker *worker = state;
  scores_free(worker->scores);
  row_writer_free(worker->rows);
  g_string_free(worker->text, TRUE);
  g_array_unref(worker->unscored);
  g_clear_pointer(&worker->history, history_free);
  g_free(worker->order);
  g_string_free(worker->response, TRUE);
  g_free(worker);
}

// Returns the place among the worker's scores of person `i`, who must follow the one before.
static size_t score_next(const Worker *worker, const Person *people, size_t count, size_t i,
                         size_t first) {
  if (i % BLOCK_PEOPLE == 0)
    scores_fill(worker->scores, people + i, MIN(BLOCK_PEOPLE, count - i), first + i);
  return i % BLOCK_PEOPLE;
}

static void append_carried(const Worker *worker, const Batch *batch, size_t person) {
  text_append(worker->text, batch->carried + batch->carried_at[person],
              batch->carried_at[person + 1] - batch->carried_at[person]);
}

// The cells `item` and `response`, which are empty for NULL.
static void append_response(const Worker *worker, const HistoryEntry *response) {
  g_string_truncate(worker->response, 0);
  if (response)
    history_append_response(worker->response, response);
  text_append_inert_csv(worker->text, response ? response->node->name : "");
  text_append_inert_csv(g_string_append_c(worker->text, ','), worker->response->str);
  g_string_append_c(worker->text, ',');
}

// NaN without a hypothesis or without scores.
static double find_log_odds(const ScoreWriter *writer, const Scores *scores, size_t place) {
  Hypothesis hypothesis = writer->scoring->hypothesis;
  if (!hypothesis.skill || !isfinite(scores->loglik[place]))
    return NAN;
  const double *numbers = scores->numbers + place * writer->scorer->n_numbers;
  for (const Node *const *node = writer->scorer->request.nodes; *node != hypothesis.skill; node++)
    numbers += (*node)->n_states + SUMMARY_NUMBERS;
  return hypothesis_log_odds(hypothesis, numbers);
}

// After a certainty there is no weight. One that rounding alone has left is 0.
static void append_weight(const ScoreWriter *writer, GString *out, double woe) {
  g_string_append_c(out, ',');
  if (!isnan(woe))
    number_append(out, fabs(woe) < LEAST_WEIGHT ? 0 : woe, writer->scoring->digits);
}

// These two append a person's rows, and return their log-likelihood.

static double append_history(const ScoreWriter *writer, const Worker *worker, const Batch *batch,
                             size_t person) {
  History *history = worker->history;
  responses_order(writer->responses, batch, person, worker->order);
  history_set(history, &batch->people[person], worker->order);
  double log_odds = NAN;
  size_t place = 0;
  for (size_t k = 0; k <= history->count; k++) {
    place = score_next(worker, history->people, history->count + 1, k, 0);
    double before = log_odds;
    log_odds = find_log_odds(writer, worker->scores, place);
    if (k == 0 && history->count > 0)
      continue; // only someone without a response has a row for none
    append_carried(worker, batch, person);
    append_response(worker, k > 0 ? &history->responses[k - 1] : NULL);
    row_writer_append(worker->rows, worker->scores, place, k, worker->text);
    if (writer->scoring->hypothesis.skill)
      append_weight(writer, worker->text, log_odds - before);
    g_string_append_c(worker->text, '\n');
  }
  return worker->scores->loglik[place];
}

static double append_scores(const ScoreWriter *writer, const Worker *worker, const Batch *batch,
                            size_t person) {
  size_t place = score_next(worker, batch->people, batch->count, person, batch->first);
  append_carried(worker, batch, person);
  size_t answered = network_responses(writer->scorer->network, &batch->people[person]);
  row_writer_append(worker->rows, worker->scores, place, answered, worker->text);
  g_string_append_c(worker->text, '\n');
  return worker->scores->loglik[place];
}

static void score_batch(void *context, void **state, const Batch *batch) {
  const ScoreWriter *writer = context;
  Worker *worker = *state = *state ? *state : worker_new(writer);
  g_string_truncate(worker->text, 0);
  g_array_set_size(worker->unscored, 0);
  for (size_t i = 0; i < batch->count; i++) {
    double loglik = worker->history ? append_history(writer, worker, batch, i)
                                    : append_scores(writer, worker, batch, i);
    if (!isfinite(loglik))
      g_array_append_val(worker->unscored, ((UnscoredPerson){i, isnan(loglik)}));
  }
}

// What reaches a pipe cannot be taken back, so rows wait while the file may still be refused.
static void put_out(ScoreWriter *writer, const GString *text, bool in_doubt) {
  if (in_doubt && writer->held->len < MOST_HELD_BYTES) {
    g_string_append_len(writer->held, text->str, (gssize)text->len);
    return;
  }
  outfile_drain(writer->file, writer->held);
  outfile_write(writer->file, text->str, text->len);
}

// But whoever writes the responses may be waiting for those rows.
static void release_held(void *context) {
  ScoreWriter *writer = context;
  outfile_drain(writer->file, writer->held);
}

static void name_unscored(ScoreWriter *writer, const Batch *batch, UnscoredPerson unscored) {
  if (unscored.is_too_dense ? writer->n_dense++ >= MOST_DENSE_PEOPLE
                            : writer->n_impossible++ >= MOST_NAMED_PEOPLE)
    return;
  size_t person = unscored.person, line = batch->lines[person];
  size_t length = batch->carried_at[person + 1] - batch->carried_at[person];
  int shown = length ? (int)MIN(length - 1, LONGEST_SHOWN_ID) : 0;
  const char *file = writer->responses->sheet->name, *who = "this person";
  if (shown > 0)
    who = arena_printf(&writer->arena, "'%.*s'", shown, batch->carried + batch->carried_at[person]);
  if (unscored.is_too_dense)
    scorer_report_density(
        writer->scorer, &batch->people[person],
        arena_printf(&writer->arena, "%s has no scores, since their network is", who), file, line,
        writer->unscored);
  else
    diag_add_at(writer->unscored, SEVERITY_ERROR, file, line, CODE_IMPOSSIBLE,
                "the responses of %s are impossible under the model, so the row has no scores",
                who);
}

static void count_unnamed(const ScoreWriter *writer) {
  const char *file = writer->responses->sheet->name;
  if (writer->n_impossible > MOST_NAMED_PEOPLE)
    diag_add_at(writer->unscored, SEVERITY_ERROR, file, 0, CODE_IMPOSSIBLE,
                "so are those of %zu more people, whose 'loglik' is empty too",
                writer->n_impossible - MOST_NAMED_PEOPLE);
  if (writer->n_dense > MOST_DENSE_PEOPLE)
    diag_add_at(writer->unscored, SEVERITY_ERROR, file, 0, CODE_TOO_DENSE,
                "in all, the networks of %zu people are too dense, and their 'loglik' is empty",
                writer->n_dense);
}

static bool deliver_batch(void *context, void *state, const Batch *batch) {
  ScoreWriter *writer = context;
  const Worker *worker = state;
  put_out(writer, worker->text, batch->in_doubt);
  for (guint i = 0; i < worker->unscored->len; i++)
    name_unscored(writer, batch, g_array_index(worker->unscored, UnscoredPerson, i));
  return writer->file->cause == 0;
}

// A heading that is taken gets a number. The results choose first, since programs look for them.
static void make_distinct(ScoreWriter *writer, GPtrArray *headings, guint n_carried) {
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
      *heading = arena_printf(&writer->arena, "%s_%u", name, ++number);
    g_hash_table_insert(last_numbers, name, GUINT_TO_POINTER(number));
    g_hash_table_insert(last_numbers, *heading, GUINT_TO_POINTER(1));
    diag_add_at(&writer->responses->run->diagnostics, SEVERITY_NOTE, writer->responses->sheet->name,
                0, CODE_RENAMED,
                "the scores would have two columns '%s', so one is written as '%s'", name,
                *heading);
  }
}

static void hold_header(ScoreWriter *writer) {
  const Columns *columns = &writer->responses->columns;
  g_autoptr(GPtrArray) headings = g_ptr_array_new();
  for (int i = 0; i < columns->n_carried; i++)
    g_ptr_array_add(headings, (char *)writer->responses->sheet->header.cells[columns->carried[i]]);
  if (writer->scoring->history) {
    g_ptr_array_add(headings, "item");
    g_ptr_array_add(headings, "response");
  }
  for (size_t i = 0; i < writer->table.n_headings; i++)
    g_ptr_array_add(headings, (char *)writer->table.headings[i]);
  if (writer->scoring->hypothesis.skill)
    g_ptr_array_add(headings, "woe");
  make_distinct(writer, headings, (guint)columns->n_carried);
  text_append_inert_row(writer->held, (const char *const *)headings->pdata, headings->len);
}

static size_t batch_rows(const ScoreWriter *writer) {
  const Network *network = writer->scorer->network;
  size_t work = network->has_schedule ? network->schedule.work + 1 : UNSHARED_WORK;
  size_t rows = MIN(BATCH_WORK / work, BATCH_TEXT_BYTES / writer->table.longest_row);
  if (writer->scoring->history) // each person may have a row for each node
    return CLAMP(rows / ((size_t)network->model->n_nodes + 1), 1, MOST_BATCH_ROWS);
  return CLAMP(rows / LANES * LANES, LANES, MOST_BATCH_ROWS);
}

bool scores_write(const Scoring *scoring, Responses *responses, OutFile *file,
                  Diagnostics *unscored) {
  g_autoptr(Scorer) scorer =
      scorer_new(responses->run, scoring->model, responses->columns.observed, scoring->request);
  if (!scorer)
    return false;

  const Network *network = scorer->network;
  g_autoptr(GString) held = g_string_new(NULL);
  ScoreWriter writer = {scoring, scorer, responses, file, unscored, .held = held};
  writer.table = score_table_new(&writer.arena, scorer, scoring->digits);
  hold_header(&writer);
  Consumer consumer = {&writer,
                       network->threads,
                       batch_rows(&writer),
                       .wants_carried = true,
                       score_batch,
                       deliver_batch,
                       worker_free,
                       .wants_places = scoring->request.n_draws > 0,
                       .has_large_state = network->may_be_large,
                       release_held};
  bool whole = responses_read(responses, &consumer);
  if (whole)
    outfile_drain(file, held);
  count_unnamed(&writer);
  arena_free(&writer.arena);
  return whole;
}
