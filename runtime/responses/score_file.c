#include "runtime/responses/score_file.h"

#include "base/number.h"
#include "base/text.h"
#include "runtime/inference/density.h"
#include "runtime/responses/inert.h"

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

static const char *const summary_columns[] = {"eap", "sd", "mode", "median"};

typedef struct {
  const Scoring *scoring;
  const Scorer *scorer;
  const Responses *responses;
  OutFile *file;
  Diagnostics *unscored;

  const Label **labels;          // for each reported node
  size_t n_cells, n_joint_cells; // before `answered`, and after `loglik`
  size_t longest_row;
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
  GString *text, *profile;
  GArray *unscored;  // of UnscoredPerson
  NumberCell *cells; // of one row
  bool *is_negative; // for each of that row's means
} Worker;

static void *worker_new(const Scorer *scorer) {
  Worker worker = {scores_new(scorer, BLOCK_PEOPLE),
                   g_string_new(NULL),
                   g_string_new(NULL),
                   g_array_new(FALSE, FALSE, sizeof(UnscoredPerson)),
                   g_new(NumberCell, scorer->n_numbers),
                   g_new(bool, (size_t)scorer->request.n_nodes)};
  return g_memdup2(&worker, sizeof worker);
}

static void worker_free(void *state) {
  Worker *worker = state;
  scores_free(worker->scores);
  g_string_free(worker->text, TRUE);
  g_string_free(worker->profile, TRUE);
  g_array_unref(worker->unscored);
  g_free(worker->cells);
  g_free(worker->is_negative);
  g_free(worker);
}

static char *put_node(char *at, int n_states, const NumberCell *cells, bool is_negative,
                      CentralStates central, const Label *labels) {
  for (int s = 0; s < n_states; s++) {
    at = number_put(at, &cells[s]);
    *at++ = ',';
  }
  *at = '-';
  at = number_put(at + is_negative, &cells[n_states]);
  *at++ = ',';
  at = number_put(at, &cells[n_states + 1]);
  at = label_put(label_put(at, labels[central.mode]), labels[central.median]);
  *at++ = ',';
  return at;
}

// The means go without their signs, since positive numbers are the quick ones to format.
static void format_numbers(const ScoreWriter *writer, const Worker *worker, double *numbers) {
  const Scorer *scorer = writer->scorer;
  double *mean = numbers;
  for (int i = 0; i < scorer->request.n_nodes; i++, mean += SUMMARY_NUMBERS) {
    mean += scorer->request.nodes[i]->n_states;
    worker->is_negative[i] = *mean < 0;
    *mean = fabs(*mean);
  }
  number_format_block(numbers, scorer->n_numbers, writer->scoring->digits, worker->cells);
}

static char *put_posteriors(const ScoreWriter *writer, const Worker *worker, size_t place,
                            char *at) {
  const Scorer *scorer = writer->scorer;
  format_numbers(writer, worker, worker->scores->numbers + place * scorer->n_numbers);
  const CentralStates *central = worker->scores->central + place * (size_t)scorer->request.n_nodes;
  const NumberCell *cells = worker->cells;
  for (int i = 0; i < scorer->request.n_nodes; i++) {
    int n_states = scorer->request.nodes[i]->n_states;
    at = put_node(at, n_states, cells, worker->is_negative[i], central[i], writer->labels[i]);
    cells += n_states + SUMMARY_NUMBERS;
  }
  return at;
}

static void append_profile(const ScoreWriter *writer, const Worker *worker, size_t place) {
  const ScoreRequest *request = &writer->scorer->request;
  const int *states = worker->scores->profiles + place * (size_t)request->n_nodes;
  g_string_truncate(worker->profile, 0);
  for (int i = 0; i < request->n_nodes; i++) {
    if (i > 0)
      g_string_append_c(worker->profile, '|');
    g_string_append(worker->profile, request->nodes[i]->states[states[i]]);
  }
  text_append_inert_csv(g_string_append_c(worker->text, ','), worker->profile->str);
  char *at = text_reserve(g_string_append_c(worker->text, ','), NUMBER_ROOM);
  at = number_write(at, worker->scores->profile_chances[place], writer->scoring->digits);
  text_commit(worker->text, at);
}

static void append_draws(const ScoreWriter *writer, const Worker *worker, size_t place) {
  size_t n_nodes = (size_t)writer->scorer->request.n_nodes;
  size_t n_draws = (size_t)writer->scorer->request.n_draws;
  const int *states = worker->scores->draws + place * n_draws * n_nodes;
  char *at = text_reserve(worker->text, writer->longest_row);
  for (size_t i = 0; i < n_nodes; i++)
    for (size_t k = 0; k < n_draws; k++)
      at = label_put(at, writer->labels[i][states[k * n_nodes + i]]);
  text_commit(worker->text, at);
}

static char *put_commas(char *at, size_t count) {
  return (char *)memset(at, ',', count) + count;
}

static void append_results(const ScoreWriter *writer, const Worker *worker, size_t place,
                           size_t answered) {
  double loglik = worker->scores->loglik[place];
  bool is_scored = isfinite(loglik);
  char *at = text_reserve(worker->text, writer->longest_row);
  at = is_scored ? put_posteriors(writer, worker, place, at) : put_commas(at, writer->n_cells);
  at = number_write(at, (double)answered, NUMBER_DEFAULT_DIGITS);
  *at++ = ',';
  at = is_scored ? number_write(at, loglik, writer->scoring->digits)
                 : put_commas(at, writer->n_joint_cells);
  text_commit(worker->text, at);
  if (is_scored && writer->scorer->request.profile)
    append_profile(writer, worker, place);
  if (is_scored && writer->scorer->request.n_draws > 0)
    append_draws(writer, worker, place);
  g_string_append_c(worker->text, '\n');
}

static void score_batch(void *context, void **state, const Batch *batch) {
  const ScoreWriter *writer = context;
  Worker *worker = *state = *state ? *state : worker_new(writer->scorer);
  g_string_truncate(worker->text, 0);
  g_array_set_size(worker->unscored, 0);
  for (size_t i = 0; i < batch->count; i++) {
    size_t place = i % BLOCK_PEOPLE;
    if (place == 0)
      scores_fill(worker->scores, batch->people + i, MIN(BLOCK_PEOPLE, batch->count - i),
                  batch->first + i);
    g_string_append_len(worker->text, batch->carried + batch->carried_at[i],
                        (gssize)(batch->carried_at[i + 1] - batch->carried_at[i]));
    append_results(writer, worker, place,
                   network_responses(writer->scorer->network, &batch->people[i]));
    double loglik = worker->scores->loglik[place];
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

static const Label *add_columns(ScoreWriter *writer, const Node *node, GPtrArray *headings) {
  Arena *arena = &writer->arena;
  for (int s = 0; s < node->n_states; s++)
    g_ptr_array_add(headings, arena_printf(arena, "%s.%s", node->name, node->states[s]));
  for (size_t i = 0; i < G_N_ELEMENTS(summary_columns); i++)
    g_ptr_array_add(headings, arena_printf(arena, "%s.%s", node->name, summary_columns[i]));
  size_t longest = 0;
  const Label *labels = labels_new(arena, node->states, node->n_states, &longest);
  writer->n_cells += (size_t)node->n_states + G_N_ELEMENTS(summary_columns);
  writer->longest_row += (2 + (size_t)writer->scorer->request.n_draws) * longest;
  return labels;
}

static void add_joint_columns(ScoreWriter *writer, GPtrArray *headings) {
  const ScoreRequest *request = &writer->scorer->request;
  guint before = headings->len;
  if (request->profile) {
    g_ptr_array_add(headings, "profile");
    g_ptr_array_add(headings, "profile.p");
  }
  for (int i = 0; i < request->n_nodes; i++)
    for (int k = 1; k <= request->n_draws; k++)
      g_ptr_array_add(headings,
                      arena_printf(&writer->arena, "%s.draw%d", request->nodes[i]->name, k));
  writer->n_joint_cells = headings->len - before;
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

static void lay_out_rows(ScoreWriter *writer) {
  const Columns *columns = &writer->responses->columns;
  g_autoptr(GPtrArray) headings = g_ptr_array_new();
  for (int i = 0; i < columns->n_carried; i++)
    g_ptr_array_add(headings, (char *)writer->responses->sheet->header.cells[columns->carried[i]]);
  writer->labels = ARENA_NEW(&writer->arena, const Label *, writer->scorer->request.n_nodes);
  for (int i = 0; i < writer->scorer->request.n_nodes; i++)
    writer->labels[i] = add_columns(writer, writer->scorer->request.nodes[i], headings);
  g_ptr_array_add(headings, "answered");
  g_ptr_array_add(headings, "loglik");
  add_joint_columns(writer, headings);
  make_distinct(writer, headings, (guint)columns->n_carried);
  text_append_inert_row(writer->held, (const char *const *)headings->pdata, headings->len);
  writer->longest_row += (writer->scorer->n_numbers + 2) * (NUMBER_LONGEST + 1) + NUMBER_ROOM;
}

static size_t batch_rows(const ScoreWriter *writer) {
  const Network *network = writer->scorer->network;
  size_t work = network->has_schedule ? network->schedule.work + 1 : UNSHARED_WORK;
  size_t rows = MIN(BATCH_WORK / work, BATCH_TEXT_BYTES / writer->longest_row);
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
  lay_out_rows(&writer);
  Consumer consumer = {&writer,
                       network->threads,
                       batch_rows(&writer),
                       .wants_carried = true,
                       score_batch,
                       deliver_batch,
                       worker_free,
                       .wants_places = scoring->request.n_draws > 0,
                       .has_large_state = network->may_be_large};
  bool whole = responses_read(responses, &consumer);
  if (whole)
    outfile_drain(file, held);
  count_unnamed(&writer);
  arena_free(&writer.arena);
  return whole;
}
