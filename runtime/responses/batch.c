#include "runtime/responses/batch.h"

#include "base/text.h"

Decoder *decoder_new(Arena *owner) {
  Decoder *d = ARENA_CHILD(owner, Decoder);
  d->answers = ARENA_ARRAY(owner, Answer);
  d->likelihoods =
      ARENA_OWN(owner, g_array_sized_new(FALSE, FALSE, sizeof(Likelihood), 1), g_array_unref);
  d->carried = arena_string(owner);
  ARENA_OWN(owner, &d->memo.scratch, arena_free);
  return d;
}

static void add_fault(Decoder *d, const SheetRow *row, NodeColumn where) {
  for (int i = 0; i < d->n_faults; i++)
    if (d->faults[i].column == where.column)
      return;
  if (d->n_faults < MAX_BATCH_FAULTS)
    d->faults[d->n_faults++] = (Fault){row->line, where.column, where.node, where.vocabulary,
                                       arena_strdup(&d->arena, row->cells[where.column])};
}

// For a cell that is neither a state nor missing.
G_GNUC_NO_INLINE static void read_rare_cell(Decoder *d, const Responses *responses,
                                            const SheetRow *row, const NodeColumn *where,
                                            ReadingKind kind) {
  if (kind == READ_LIKELIHOOD) {
    double *weights = ARENA_NEW(&d->arena, double, where->node->n_states);
    Likelihood likelihood = {where->node->index, weights};
    if (!coding_read_likelihood(&responses->coding, where->vocabulary, row->cells[where->column],
                                weights, &d->memo.scratch)) {
      g_array_append_val(d->likelihoods, likelihood);
      return;
    }
  }
  add_fault(d, row, *where);
}

static size_t read_answers(Decoder *d, const Responses *responses, const SheetRow *row) {
  const NodeColumn *where = responses->columns.evidence,
                   *end = where + responses->columns.n_evidence;
  const char *const *cells = row->cells;
  const uint32_t *lengths = row->lengths;
  Answer *first = ARRAY_ITEMS(d->answers, Answer) + d->n_answers, *next = first;
  for (Tally *tallies = d->tallies; where < end; where++) {
    const Vocabulary *vocabulary = where->vocabulary;
    uint32_t length = lengths[where->column];
    if (length == 0 && !vocabulary->takes_blank)
      continue;
    Reading reading =
        coding_read(&responses->coding, vocabulary, cells[where->column], length, &d->memo);
    tallies[vocabulary->set].cells[reading.kind]++;
    if (G_LIKELY(reading_has_state(reading)))
      *next++ = (Answer){where->node->index, reading.state};
    else if (reading.kind != READ_MISSING)
      read_rare_cell(d, responses, row, where, reading.kind);
  }
  return (size_t)(next - first);
}

static void add_person(Decoder *d, const Responses *responses, const SheetRow *row, bool carry) {
  const Columns *columns = &responses->columns;
  if (d->answers->len - d->n_answers <= (size_t)columns->n_evidence)
    g_array_set_size(d->answers, 2 * d->answers->len + (guint)columns->n_evidence + 1);
  size_t at = d->batch.count++, likelihoods_before = d->likelihoods->len;
  Person *person = &d->people[at];
  *person = (Person){.count = read_answers(d, responses, row)};
  person->n_likelihoods = d->likelihoods->len - likelihoods_before;
  if (!columns_read_weight(columns, row, &person->weight))
    add_fault(d, row, (NodeColumn){.column = columns->weight});
  d->n_answers += person->count;
  d->lines[at] = row->line;
  for (int i = 0; carry && i < columns->n_carried; i++)
    text_append(d->carried, row->cells[columns->carried[i]], row->lengths[columns->carried[i]] + 1);
  d->carried_at[at + 1] = d->carried->len;
}

// Without a carried column, groups aside, nothing but its place tells whose a row is, so it has to
// keep it.
static bool may_be_person(const Responses *responses, const SheetRow *blank) {
  return responses->columns.n_carried == responses->columns.n_groups &&
         (!blank->empty_line || blank->count == 1);
}

static void start_batch(Decoder *d, const Responses *responses, size_t rows) {
  arena_reset(&d->arena);
  d->people = arena_take_bytes(&d->arena, rows * sizeof(Person));
  d->lines = ARENA_NEW(&d->arena, size_t, rows);
  d->carried_at = ARENA_NEW(&d->arena, size_t, rows + 1);
  d->tallies = ARENA_NEW(&d->arena, Tally, responses_tally_count(responses));
  g_string_truncate(d->carried, 0);
  g_array_set_size(d->likelihoods, 0);
  d->batch.count = d->trailing_blank = d->n_answers = d->second_header = 0;
  d->n_faults = 0;
}

// The arrays may have moved as they grew, so only now can people point into them.
static void end_batch(Decoder *d) {
  size_t count = d->batch.count - d->trailing_blank;
  d->batch = (Batch){count, d->people, d->lines, d->carried->str, .carried_at = d->carried_at};
  const Answer *answers = ARRAY_ITEMS(d->answers, Answer);
  const Likelihood *likelihoods = ARRAY_ITEMS(d->likelihoods, Likelihood);
  for (Person *person = d->people; person < d->people + count; person++) {
    person->answers = answers;
    person->likelihoods = likelihoods;
    answers += person->count;
    likelihoods += person->n_likelihoods;
  }
}

void decoder_fill(Decoder *d, const Responses *responses, const Consumer *consumer,
                  SheetChunk *chunk) {
  start_batch(d, responses, consumer->batch_rows);
  for (SheetRow row; !d->second_header && sheet_chunk_next(chunk, &row);) {
    bool may_be_filler = row.blank && !responses->sheet->is_table;
    if (may_be_filler && !may_be_person(responses, &row))
      continue;
    int faults_before = d->n_faults;
    add_person(d, responses, &row, consumer->wants_carried);
    suspects_study(&responses->suspects, &responses->coding, &row, &d->memo, d->tallies);
    d->trailing_blank = may_be_filler ? d->trailing_blank + 1 : 0;
    if (header_is_repeated(&responses->columns, &row, d->n_faults > faults_before)) {
      d->second_header = row.line;
      d->n_faults = faults_before;
    }
  }
  end_batch(d);
}

void decoder_fill_blank(Decoder *d, const Responses *responses, const Consumer *consumer,
                        size_t count, size_t line) {
  start_batch(d, responses, consumer->batch_rows);
  int width = responses->sheet->header.count;
  const char **cells = ARENA_NEW(&d->arena, const char *, width);
  for (int i = 0; i < width; i++)
    cells[i] = "";
  SheetRow row = {cells, ARENA_NEW(&d->arena, uint32_t, width), width, line, .blank = true};
  for (; row.line < line + count; row.line++)
    add_person(d, responses, &row, consumer->wants_carried);
  end_batch(d);
}

void decoder_report_faults(const Decoder *d, const Columns *columns) {
  for (const Fault *fault = d->faults; fault < d->faults + d->n_faults; fault++)
    fault_report(columns->coding, fault);
  if (d->second_header)
    header_report_repeated(columns, d->second_header);
}
