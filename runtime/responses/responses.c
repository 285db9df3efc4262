#include "runtime/responses/responses.h"

#include "runtime/base/pipeline.h"
#include "runtime/responses/batch.h"

enum { MOST_SPARE_BATCHES = 8 };

// So many scores without one 0 are more likely coded from 1 than all above the lowest state.
enum { DOUBTFUL_SCORES = 50 };

static bool is_netica_name(const char *name) {
  size_t length = strlen(name);
  return length >= 4 && g_ascii_strcasecmp(name + length - 4, ".cas") == 0;
}

static Responses *responses_new(const Model *model, const char *name,
                                const ResponseOptions *options, Diagnostics *diagnostics,
                                SheetOptions *sheet_options) {
  Responses *responses = g_new(Responses, 1);
  *responses = (Responses){.options = *options, .diagnostics = diagnostics};
  bool netica = responses->options.netica |= is_netica_name(name);
  columns_init(&responses->columns, model, &responses->options);
  *sheet_options = (SheetOptions){options->encoding,
                                  columns_score_header,
                                  &responses->columns,
                                  .keep_blank = true,
                                  .comment = netica ? "//" : NULL,
                                  .spaced = netica};
  return responses;
}

// The sheet has a list of its own, because it reads ahead of the cells that have been judged.
static void pass_on_sheet_errors(Responses *responses) {
  for (size_t i = 0; i < responses->sheet_diagnostics.count; i++) {
    const Diagnostic *d = responses->sheet_diagnostics.items[i];
    Diagnostic *copy = diag_add_at(responses->diagnostics, d->severity, d->file, d->line, d->code,
                                   "%s", d->message);
    if (d->hint)
      diag_hint(responses->diagnostics, copy, "%s", d->hint);
  }
  diag_free(&responses->sheet_diagnostics);
  responses->sheet_diagnostics = (Diagnostics){0};
}

static Responses *read_header(Responses *responses) {
  Columns *columns = &responses->columns;
  pass_on_sheet_errors(responses);
  if (responses->sheet->failed || !columns_match(columns, responses->sheet, responses->diagnostics))
    return responses;
  coding_init(&responses->coding, responses->sheet, &responses->options);
  responses->vocabularies = g_new(const Vocabulary *, (size_t)columns->n_evidence);
  for (int i = 0; i < columns->n_evidence; i++)
    responses->vocabularies[i] = coding_vocabulary(&responses->coding, columns->evidence[i].node);
  return responses;
}

Responses *responses_open(const Model *model, const char *path, const ResponseOptions *options,
                          Diagnostics *diagnostics) {
  SheetOptions sheet_options;
  Responses *responses = responses_new(model, path, options, diagnostics, &sheet_options);
  responses->sheet = sheet_open(path, &sheet_options, &responses->sheet_diagnostics);
  return read_header(responses);
}

Responses *responses_open_bytes(const Model *model, const char *name, const void *bytes,
                                size_t size, const ResponseOptions *options,
                                Diagnostics *diagnostics) {
  SheetOptions sheet_options;
  Responses *responses = responses_new(model, name, options, diagnostics, &sheet_options);
  responses->sheet =
      sheet_open_bytes(name, bytes, size, &sheet_options, &responses->sheet_diagnostics);
  return read_header(responses);
}

void responses_free(Responses *responses) {
  sheet_free(responses->sheet);
  columns_free(&responses->columns);
  coding_free(&responses->coding);
  diag_free(&responses->sheet_diagnostics);
  g_free(responses->vocabularies);
  g_free(responses);
}

typedef struct {
  SheetChunk *chunk;
  Decoder decoder;
  void *state; // the consumer's
} Slot;

typedef struct {
  Responses *responses;
  const Consumer *consumer;
  Slot *slots;
  GMutex sheet_lock;
  size_t pending_empty, scores, zeros; // of all that was delivered
} Reader;

static bool take(void *context, size_t index) {
  Reader *reader = context;
  Slot *slot = &reader->slots[index];
  Sheet *sheet = reader->responses->sheet;
  if (!slot->chunk)
    slot->chunk = sheet_chunk_new();
  g_mutex_lock(&reader->sheet_lock);
  bool taken = sheet_take(sheet, slot->chunk, reader->consumer->batch_rows);
  progress_report(&reader->consumer->progress, sheet_progress(sheet));
  g_mutex_unlock(&reader->sheet_lock);
  return taken;
}

static void prepare(void *context, size_t index) {
  const Reader *reader = context;
  Slot *slot = &reader->slots[index];
  decoder_fill(&slot->decoder, reader->responses, reader->consumer, slot->chunk);
  if (slot->decoder.n_faults == 0 && slot->decoder.batch.count > 0)
    reader->consumer->prepare(reader->consumer->context, &slot->state, &slot->decoder.batch);
}

static bool is_in_doubt(const Reader *reader) {
  return !reader->responses->options.has_lowest && reader->scores > 0 && reader->zeros == 0;
}

static bool deliver(void *context, size_t index) {
  Reader *reader = context;
  Slot *slot = &reader->slots[index];
  Decoder *decoder = &slot->decoder;
  decoder_report_faults(decoder, reader->responses);
  g_mutex_lock(&reader->sheet_lock);
  bool whole = decoder->n_faults == 0 && sheet_chunk_check(reader->responses->sheet, slot->chunk);
  g_mutex_unlock(&reader->sheet_lock);
  reader->scores += decoder->scores;
  reader->zeros += decoder->zeros;
  Batch *batch = &decoder->batch;
  batch->empty_before = reader->pending_empty;
  batch->in_doubt = is_in_doubt(reader);
  reader->pending_empty = (batch->count ? 0 : reader->pending_empty) + decoder->trailing_empty;
  return whole && (batch->count == 0 ||
                   reader->consumer->deliver(reader->consumer->context, slot->state, batch));
}

static void free_slots(const Reader *reader, size_t count) {
  for (Slot *slot = reader->slots; slot < reader->slots + count; slot++) {
    if (slot->state)
      reader->consumer->free_state(slot->state);
    g_clear_pointer(&slot->chunk, sheet_chunk_free);
    decoder_clear(&slot->decoder);
  }
  g_free(reader->slots);
}

static void report_doubt(const Responses *responses, size_t scores) {
  diag_hint(responses->diagnostics,
            diag_add_at(responses->diagnostics, SEVERITY_ERROR, responses->sheet->name, 0,
                        "response", "there are %zu scores but not one 0, so the coding is in doubt",
                        scores),
            "add --lowest 1 if the lowest state is coded 1, or --lowest 0 if nobody is in it");
}

bool responses_read(Responses *responses, const Consumer *consumer) {
  int spare = consumer->has_large_state ? 0 : MIN(2 * (consumer->threads - 1), MOST_SPARE_BATCHES);
  size_t n_slots = (size_t)consumer->threads + (size_t)spare;
  Reader reader = {responses, consumer, .slots = g_new0(Slot, n_slots)};
  bool whole = pipeline_run(&(Pipeline){&reader, consumer->threads, spare, take, prepare, deliver});
  free_slots(&reader, n_slots);
  g_mutex_clear(&reader.sheet_lock);
  if (!responses->diagnostics->errors)
    pass_on_sheet_errors(responses);
  if (whole && !responses_failed(responses) && is_in_doubt(&reader) &&
      reader.scores >= DOUBTFUL_SCORES)
    report_doubt(responses, reader.scores);
  return whole && !responses_failed(responses);
}
