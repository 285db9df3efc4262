#include "runtime/assessment/balance.h"

#include "base/text.h"
#include "runtime/inference/density.h"
#include "runtime/inference/scores.h"

#include <math.h>

enum { BATCH_ROWS = 1024 };

typedef struct {
  Responses *responses;
  Arena *arena;
  const char *name;   // as it was asked for, or NULL
  int carried;        // the place of the identifying column among the carried ones, or NO_COLUMN
  const char *wanted; // in that column; or the person's number
  size_t seen, n_found, lines[2];
  History *history; // of the first that was found
} PersonSearch;

#define SEARCH_ERROR(search, line, ...)                                                            \
  diag_add_at(&(search)->responses->run->diagnostics, SEVERITY_ERROR,                              \
              (search)->responses->sheet->name, line, CODE_RESPONSE, __VA_ARGS__)

static const char *carried_heading(const Columns *columns, int place) {
  return columns->sheet->header.cells[columns->carried[place]];
}

static void choose_column(PersonSearch *search) {
  const Columns *columns = &search->responses->columns;
  search->wanted = search->name;
  search->carried = NO_COLUMN;
  for (int place = columns->n_carried - 1; search->name && place >= 0; place--)
    if (!columns_is_group(columns, columns->carried[place]))
      search->carried = place;
  for (int place = 0; search->name && place < columns->n_carried; place++) {
    const char *heading = carried_heading(columns, place);
    if (g_str_has_prefix(search->name, heading) && search->name[strlen(heading)] == '=') {
      search->carried = place;
      search->wanted = search->name + strlen(heading) + 1;
    }
  }
}

static bool is_wanted(const PersonSearch *search, const Batch *batch, size_t person) {
  if (search->carried == NO_COLUMN)
    return !search->name || g_ascii_strtoull(search->wanted, NULL, 10) == search->seen;
  const char *cell = batch->carried + batch->carried_at[person];
  for (int passed = 0; passed < search->carried; passed++)
    cell += strlen(cell) + 1;
  return text_equal(cell, search->wanted);
}

// The weights of likelihoods are the batch's, which does not last.
static void keep_person(PersonSearch *search, const Batch *batch, size_t index) {
  Person person = batch->people[index];
  Likelihood *likelihoods =
      arena_copy(search->arena, person.likelihoods, person.n_likelihoods * sizeof(Likelihood));
  for (Likelihood *own = likelihoods; own < likelihoods + person.n_likelihoods; own++) {
    size_t n_states = (size_t)search->responses->columns.model->nodes[own->node].n_states;
    own->weights = arena_copy(search->arena, own->weights, n_states * sizeof(double));
  }
  person.likelihoods = likelihoods;
  history_set(search->history, &person, responses_order(search->responses, batch, index));
}

static bool search_batch(void *context, G_GNUC_UNUSED void *state, const Batch *batch) {
  PersonSearch *search = context;
  for (size_t i = 0; i < batch->count; i++) {
    search->seen++;
    if (!is_wanted(search, batch, i))
      continue;
    if (search->n_found == 0)
      keep_person(search, batch, i);
    if (search->n_found < G_N_ELEMENTS(search->lines))
      search->lines[search->n_found] = batch->lines[i];
    search->n_found++;
  }
  return true;
}

static bool find_person(PersonSearch *search) {
  choose_column(search);
  Consumer consumer = {search, run_threads(search->responses->run), BATCH_ROWS,
                       .wants_carried = true, .deliver = search_batch};
  if (!responses_read(search->responses, &consumer))
    return false;
  if (search->n_found == 1)
    return true;
  if (!search->name)
    SEARCH_ERROR(search, 0, "there are %zu people here, and a balance sheet is of one%s",
                 search->seen, search->seen ? "; name that person" : "");
  else if (search->n_found > 1)
    SEARCH_ERROR(search, search->lines[1],
                 "'%s' is %zu people, here and on line %zu; name one by "
                 "another column, as COLUMN=VALUE",
                 search->name, search->n_found, search->lines[0]);
  else if (search->carried == NO_COLUMN)
    SEARCH_ERROR(search, 0, "no column names the people, and '%s' is no number from 1 to %zu",
                 search->name, search->seen);
  else
    SEARCH_ERROR(search, 0, "there is no person '%s' in column '%s'", search->name,
                 carried_heading(&search->responses->columns, search->carried));
  return false;
}

static void fill_rows(Balance *balance, const History *history, const double *numbers,
                      size_t stride) {
  balance->n_rows = history->count + 1;
  balance->rows = ARENA_NEW(&balance->arena, BalanceRow, balance->n_rows);
  numbers = arena_copy(&balance->arena, numbers, balance->n_rows * stride * sizeof *numbers);
  balance->rows[0] = (BalanceRow){.posterior = numbers, .woe = NAN};
  for (size_t k = 0; k < history->count; k++, numbers += stride) {
    char *response = ARENA_TEXT(&balance->arena, history_append_response, &history->responses[k]);
    double woe = hypothesis_log_odds(balance->hypothesis, numbers + stride) -
                 hypothesis_log_odds(balance->hypothesis, numbers);
    balance->rows[k + 1] =
        (BalanceRow){history->responses[k].node, response, numbers + stride, woe};
  }
}

static bool weigh(Balance *balance, const PersonSearch *search) {
  Run *run = search->responses->run;
  const Columns *columns = &search->responses->columns;
  ScoreRequest request = {.nodes = &balance->hypothesis.skill, .n_nodes = 1};
  Scorer *scorer = scorer_new(&balance->arena, run, columns->model, columns->observed, request);
  if (!scorer)
    return false;
  const History *history = search->history;
  Scores *scores = scores_new(&balance->arena, scorer, history->count + 1);
  scores_fill(scores, history->people, history->count + 1, 0);
  size_t k = 0;
  while (k <= history->count && isfinite(scores->loglik[k]))
    k++;
  if (k > history->count)
    fill_rows(balance, history, scores->numbers, scorer->n_numbers);
  else if (isnan(scores->loglik[k]))
    density_report(scorer->network, &history->people[k],
                   "this person's responses make a network that is", columns->sheet->name,
                   search->lines[0], &run->diagnostics);
  else
    diag_add_at(&run->diagnostics, SEVERITY_ERROR, columns->sheet->name, search->lines[0],
                CODE_IMPOSSIBLE,
                "this person's responses are impossible under the model, from '%s' on",
                k ? history->responses[k - 1].node->name : "the start");
  return k > history->count;
}

Balance *balance_new(Arena *owner, Responses *responses, const char *person,
                     Hypothesis hypothesis) {
  Balance *balance = ARENA_CHILD(owner, Balance);
  *balance = (Balance){hypothesis, .person = person};
  PersonSearch search = {responses, &balance->arena, .name = person,
                         .history = history_new(responses->columns.model, &balance->arena)};
  return find_person(&search) && weigh(balance, &search) ? balance : NULL;
}
