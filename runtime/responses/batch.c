#include "runtime/responses/batch.h"

#include "runtime/responses/inert.h"

// Keeps any sum of weights times log-likelihoods far from overflow.
static const double LARGEST_WEIGHT = 1e15;

static void add_fault(Decoder *d, const SheetRow *row, int column, const Vocabulary *vocabulary) {
  for (int i = 0; i < d->n_faults; i++)
    if (d->faults[i].column == column)
      return;
  if (d->n_faults < MAX_BATCH_FAULTS)
    d->faults[d->n_faults++] = (Fault){row->line, column, vocabulary, g_strdup(row->cells[column])};
}

static size_t read_answers(Decoder *d, const Responses *responses, const SheetRow *row) {
  const NodeColumn *evidence = responses->columns.evidence;
  const Vocabulary *const *vocabularies = responses->vocabularies;
  const char *const *cells = row->cells;
  const uint32_t *lengths = row->lengths;
  Answer *first = d->answers + d->n_answers, *next = first;
  size_t scores = 0, zeros = 0;
  for (int i = 0, count = responses->columns.n_evidence; i < count; i++) {
    int column = evidence[i].column;
    if (lengths[column] == 0)
      continue;
    Reading reading =
        coding_read(&responses->coding, vocabularies[i], cells[column], lengths[column], &d->memo);
    if (G_UNLIKELY(reading.kind == READ_FAULT))
      add_fault(d, row, column, vocabularies[i]);
    *next = (Answer){evidence[i].node->index, reading.state};
    next += reading.kind < READ_MISSING;
    scores += reading.kind == READ_SCORE;
    zeros += reading.kind == READ_ZERO_SCORE;
  }
  d->scores += scores, d->zeros += zeros;
  return (size_t)(next - first);
}

static double read_weight(Decoder *d, const Responses *responses, const SheetRow *row) {
  int column = responses->columns.weight;
  double weight = 1;
  if (column != NO_COLUMN && !row->blank &&
      (sheet_number(responses->sheet, row->cells[column], &weight) != SHEET_NUMBER ||
       !(weight >= 0 && weight <= LARGEST_WEIGHT)))
    add_fault(d, row, column, NULL);
  return weight;
}

static void add_person(Decoder *d, const Responses *responses, const SheetRow *row, bool carry) {
  const Columns *columns = &responses->columns;
  if (d->answers_room - d->n_answers < (size_t)columns->n_evidence) {
    d->answers_room = 2 * d->answers_room + (size_t)columns->n_evidence;
    d->answers = g_renew(Answer, d->answers, d->answers_room);
  }
  size_t at = d->batch.count++;
  d->people[at] = (Person){NULL, read_answers(d, responses, row), read_weight(d, responses, row)};
  d->n_answers += d->people[at].count;
  d->lines[at] = row->line;
  for (int i = 0; carry && i < columns->n_carried; i++) {
    text_append_inert_csv(d->carried, row->cells[columns->carried[i]]);
    g_string_append_c(d->carried, ',');
  }
  d->carried_at[at + 1] = d->carried->len;
}

// Without a carried column nothing but its place tells whose a row is, so it has to keep it.
static bool may_be_person(const Responses *responses, const SheetRow *blank) {
  return responses->columns.n_carried == 0 && (!blank->empty_line || blank->count == 1);
}

static void free_faults(Decoder *d) {
  while (d->n_faults > 0)
    g_free(d->faults[--d->n_faults].cell);
}

static void start_batch(Decoder *d, size_t rows) {
  if (!d->people) {
    d->people = g_new(Person, rows);
    d->lines = g_new(size_t, rows);
    d->carried_at = g_new0(size_t, rows + 1);
    d->carried = g_string_new(NULL);
  }
  free_faults(d);
  g_string_truncate(d->carried, 0);
  d->batch.count = d->trailing_empty = d->scores = d->zeros = d->n_answers = 0;
}

void decoder_fill(Decoder *d, const Responses *responses, const Consumer *consumer,
                  SheetChunk *chunk) {
  start_batch(d, consumer->batch_rows);
  for (SheetRow row; sheet_chunk_next(chunk, &row);)
    if (!row.blank || may_be_person(responses, &row)) {
      add_person(d, responses, &row, consumer->wants_carried);
      d->trailing_empty = row.blank ? d->trailing_empty + 1 : 0;
    }
  d->batch = (Batch){d->batch.count - d->trailing_empty, d->people, d->lines, d->carried->str,
                     .carried_at = d->carried_at};
  const Answer *answers = d->answers;
  for (size_t i = 0; i < d->batch.count; answers += d->people[i++].count)
    d->people[i].answers = answers;
}

static void report_weight(const Responses *responses, const Fault *fault) {
  double weight;
  Diagnostic *d =
      diag_add_at(responses->diagnostics, SEVERITY_ERROR, responses->sheet->name, fault->line,
                  "response", "column %d, '%s', has '%.60s', but takes a weight from 0 to 1e15",
                  fault->column + 1, responses->sheet->header.cells[fault->column], fault->cell);
  if (sheet_number(responses->sheet, fault->cell, &weight) == SHEET_AMBIGUOUS)
    diag_hint(responses->diagnostics, d, SHEET_AMBIGUOUS_HINT);
}

void decoder_report_faults(const Decoder *d, const Responses *responses) {
  for (const Fault *fault = d->faults; fault < d->faults + d->n_faults; fault++)
    if (fault->vocabulary)
      coding_report(&responses->coding, fault->vocabulary, fault->cell, fault->line, fault->column,
                    responses->diagnostics);
    else
      report_weight(responses, fault);
}

void decoder_clear(Decoder *d) {
  free_faults(d);
  g_free(d->people);
  g_free(d->lines);
  g_free(d->carried_at);
  g_free(d->answers);
  if (d->carried)
    g_string_free(d->carried, TRUE);
  arena_free(&d->memo.scratch);
}
