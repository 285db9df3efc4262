#include "runtime/responses/score_file.h"

#include "base/number.h"
#include "base/text.h"

#include <math.h>

enum {
  MOST_HELD_BYTES = 32 << 20
}; // of output that waits until the coding of the scores is certain

typedef struct {
  const Scoring *scoring;
  const ScoreTable *table;
  OutFile *file;
  GString *held;
} ScoreWriter;

typedef struct {
  GString *text, *profile;
  double *numbers;   // of one row
  NumberCell *cells; // the same as text
} TextPart;

static void hold_header(void *context, const ScoreTable *table, const GPtrArray *headings) {
  ScoreWriter *writer = context;
  writer->table = table;
  text_append_inert_row(writer->held, (const char *const *)headings->pdata, headings->len);
}

static void *part_new(void *writer, Arena *arena) {
  size_t count = ((const ScoreWriter *)writer)->table->n_numbers;
  TextPart part = {arena_string(arena), arena_string(arena), ARENA_NEW(arena, double, count),
                   ARENA_NEW(arena, NumberCell, count)};
  return arena_copy(arena, &part, sizeof part);
}

static void append_cell(GString *out, const char *cell) {
  text_append_inert_csv(out, cell ? cell : "");
  g_string_append_c(out, ',');
}

// They go without their signs, since positive numbers are the quick ones to format.
static void format_numbers(const ScoreTable *table, const TextPart *part, const double *numbers) {
  for (size_t i = 0; i < table->n_numbers; i++)
    part->numbers[i] = fabs(numbers[table->number_places[i]]);
  number_format_block(part->numbers, table->n_numbers, table->digits, part->cells);
}

static char *put_profile(const ScoreTable *table, const TextPart *part, const ScoreRow *row,
                         char *at) {
  text_commit(part->text, at);
  score_table_append_profile(table, row->scores, row->place, g_string_truncate(part->profile, 0));
  text_append_inert_csv(part->text, part->profile->str);
  return text_reserve(part->text, table->longest_row);
}

// Each cell is followed by a comma. A label brings its own in front, which replaces the last.
static void append_scores(const ScoreTable *table, const TextPart *part, const ScoreRow *row) {
  const double *numbers = scores_numbers(row->scores, row->place);
  const int *states = scores_states(row->scores, row->place, 0);
  double loglik = row->scores->loglik[row->place];
  format_numbers(table, part, numbers);
  const NumberCell *cell = part->cells;
  char *at = text_reserve(part->text, table->longest_row);
  for (const ScoreColumn *c = table->columns, *end = c + table->n_columns; c < end; c++) {
    if (c->kind == SCORE_NUMBER) {
      at = number_put(at, cell++);
    } else if (c->kind == SCORE_MEAN) {
      *at = '-';
      at = number_put(at + (numbers[c->at] < 0), cell++);
    } else if (c->kind == SCORE_STATE) {
      at = label_put(at - 1, c->labels[states[c->at]]);
    } else if (c->kind == SCORE_ANSWERED) {
      at = number_write(at, (double)row->answered, NUMBER_DEFAULT_DIGITS);
    } else if (c->kind == SCORE_LOGLIK) {
      at = number_write(at, loglik, table->digits);
    } else {
      at = put_profile(table, part, row, at);
    }
    *at++ = ',';
  }
  text_commit(part->text, at - 1);
}

static void append_blanks(const ScoreTable *table, GString *out, size_t answered) {
  for (size_t i = 0; i < table->n_columns; i++) {
    g_string_append(out, i ? "," : "");
    if (table->columns[i].kind == SCORE_ANSWERED)
      number_append(out, (double)answered, NUMBER_DEFAULT_DIGITS);
  }
}

static void append_row(void *context, void *state, const ScoreRow *row) {
  const Scoring *scoring = ((const ScoreWriter *)context)->scoring;
  const ScoreTable *table = ((const ScoreWriter *)context)->table;
  const TextPart *part = state;
  const size_t *starts = row->batch->carried_at + row->person;
  for (size_t at = starts[0]; at < starts[1]; at += strlen(row->batch->carried + at) + 1)
    append_cell(part->text, row->batch->carried + at);
  if (scoring->history) {
    append_cell(part->text, row->item);
    append_cell(part->text, row->response);
  }
  if (isfinite(row->scores->loglik[row->place]))
    append_scores(table, part, row);
  else
    append_blanks(table, part->text, row->answered);
  if (scoring->hypothesis.skill)
    g_string_append_c(part->text, ',');
  if (!isnan(row->woe))
    number_append(part->text, row->woe, scoring->digits);
  g_string_append_c(part->text, '\n');
}

// What reaches a pipe cannot be taken back, so rows wait while the file may still be refused.
static bool put_out(void *context, void *part, const Batch *batch) {
  const ScoreWriter *writer = context;
  GString *text = ((TextPart *)part)->text;
  if (batch->in_doubt && writer->held->len < MOST_HELD_BYTES) {
    g_string_append_len(writer->held, text->str, (gssize)text->len);
    g_string_truncate(text, 0);
  } else {
    outfile_drain(writer->file, writer->held);
    outfile_drain(writer->file, text);
  }
  return writer->file->cause == 0;
}

// But whoever writes the responses may be waiting for those rows.
static void release_held(void *context) {
  ScoreWriter *writer = context;
  outfile_drain(writer->file, writer->held);
}

bool scores_write(const Scoring *scoring, Responses *responses, OutFile *file,
                  Diagnostics *unscored) {
  g_autoptr(GString) held = g_string_new(NULL);
  ScoreWriter writer = {scoring, .file = file, held};
  ScoreSink sink = {&writer, hold_header, part_new, append_row, put_out, release_held};
  bool whole = scores_make(scoring, responses, &sink, unscored);
  if (whole)
    outfile_drain(file, held);
  return whole;
}
