#include "runtime/responses/responses.h"

#include "runtime/responses/batch.h"

#include <stdatomic.h>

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
  Responses *responses;
  const Consumer *consumer;
  atomic_bool stopped;

  GMutex input; // guards the sheet and `taken`
  size_t taken;

  GMutex output; // guards all below
  GCond turn_passed;
  size_t delivered, pending_empty, scores, zeros;
} Pipeline;

static bool take(Pipeline *p, SheetChunk *chunk, size_t *turn) {
  g_mutex_lock(&p->input);
  bool taken = !p->stopped && sheet_take(p->responses->sheet, chunk, p->consumer->batch_rows);
  *turn = p->taken;
  p->taken += taken;
  progress_report(&p->consumer->progress, sheet_progress(p->responses->sheet));
  g_mutex_unlock(&p->input);
  return taken;
}

static bool is_in_doubt(const Pipeline *p) {
  return !p->responses->options.has_lowest && p->scores > 0 && p->zeros == 0;
}

static bool deliver(Pipeline *p, Decoder *decoder, const SheetChunk *chunk, void *state) {
  decoder_report_faults(decoder, p->responses);
  g_mutex_lock(&p->input);
  bool whole = decoder->n_faults == 0 && sheet_chunk_check(p->responses->sheet, chunk);
  g_mutex_unlock(&p->input);
  p->scores += decoder->scores;
  p->zeros += decoder->zeros;
  Batch *batch = &decoder->batch;
  batch->empty_before = p->pending_empty;
  batch->in_doubt = is_in_doubt(p);
  p->pending_empty = (batch->count ? 0 : p->pending_empty) + decoder->trailing_empty;
  return whole && (batch->count == 0 || p->consumer->deliver(p->consumer->context, state, batch));
}

static void work(Pipeline *p) {
  const Consumer *consumer = p->consumer;
  g_autoptr(SheetChunk) chunk = sheet_chunk_new();
  g_autofree Decoder *decoder = g_new0(Decoder, 1);
  void *state = NULL;
  for (size_t turn; take(p, chunk, &turn);) {
    decoder_fill(decoder, p->responses, consumer, chunk);
    if (decoder->n_faults == 0 && decoder->batch.count > 0)
      consumer->prepare(consumer->context, &state, &decoder->batch);
    g_mutex_lock(&p->output);
    while (p->delivered != turn)
      g_cond_wait(&p->turn_passed, &p->output);
    if (!p->stopped)
      p->stopped = !deliver(p, decoder, chunk, state);
    p->delivered++;
    g_cond_broadcast(&p->turn_passed);
    g_mutex_unlock(&p->output);
  }
  if (state)
    consumer->free_state(state);
  decoder_clear(decoder);
}

static void report_doubt(const Pipeline *p) {
  Diagnostics *diagnostics = p->responses->diagnostics;
  diag_hint(diagnostics,
            diag_add_at(diagnostics, SEVERITY_ERROR, p->responses->sheet->name, 0, "response",
                        "there are %zu scores but not one 0, so the coding is in doubt", p->scores),
            "add --lowest 1 if the lowest state is coded 1, or --lowest 0 if nobody is in it");
}

bool responses_read(Responses *responses, const Consumer *consumer) {
  Pipeline p = {.responses = responses, .consumer = consumer};
#pragma omp parallel num_threads(consumer->threads)
  work(&p);
  if (!responses->diagnostics->errors)
    pass_on_sheet_errors(responses);
  if (!p.stopped && !responses_failed(responses) && is_in_doubt(&p) && p.scores >= DOUBTFUL_SCORES)
    report_doubt(&p);
  return !p.stopped && !responses_failed(responses);
}
