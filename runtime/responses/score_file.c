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
  RowWriter *rows;
  GString *text;
} TextPart;

static void hold_header(void *context, const ScoreTable *table, const GPtrArray *headings) {
  ScoreWriter *writer = context;
  writer->table = table;
  text_append_inert_row(writer->held, (const char *const *)headings->pdata, headings->len);
}

static void *part_new(void *writer) {
  TextPart part = {row_writer_new(((const ScoreWriter *)writer)->table), g_string_new(NULL)};
  return g_memdup2(&part, sizeof part);
}

static void part_free(void *state) {
  TextPart *part = state;
  row_writer_free(part->rows);
  g_string_free(part->text, TRUE);
  g_free(part);
}

static void append_cell(GString *out, const char *cell) {
  text_append_inert_csv(out, cell ? cell : "");
  g_string_append_c(out, ',');
}

static void append_row(void *context, void *state, const ScoreRow *row) {
  const Scoring *scoring = ((const ScoreWriter *)context)->scoring;
  const TextPart *part = state;
  const size_t *at = row->batch->carried_at + row->person;
  text_append(part->text, row->batch->carried + at[0], at[1] - at[0]);
  if (scoring->history) {
    append_cell(part->text, row->item);
    append_cell(part->text, row->response);
  }
  row_writer_append(part->rows, row->scores, row->place, row->answered, part->text);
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
  ScoreSink sink = {&writer, hold_header, part_new, append_row, put_out, part_free, release_held};
  bool whole = scores_make(scoring, responses, &sink, unscored);
  if (whole)
    outfile_drain(file, held);
  return whole;
}
