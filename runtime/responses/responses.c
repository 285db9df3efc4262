#include "runtime/responses/responses.h"

#include "base/pipeline.h"
#include "runtime/responses/batch.h"

enum { MOST_SPARE_BATCHES = 8, STORED_ROWS = 1024 };

static bool is_netica_name(const char *name) {
  size_t length = strlen(name);
  return length >= 4 && g_ascii_strcasecmp(name + length - 4, ".cas") == 0;
}

// Under any name, a file that says it is Netica's has Netica's indices in place of scores.
static bool has_netica_mark(Sheet *sheet) {
  SheetChunk *title = sheet_title(sheet);
  for (SheetRow row; sheet_chunk_next(title, &row);)
    if (strstr(row.cells[0], "~->[CASE-1]->~"))
      return true;
  return false;
}

static void match_columns(Responses *responses) {
  Columns *columns = &responses->columns;
  columns->sheet = responses->sheet;
  columns->coding = &responses->coding;
  responses->options.netica |= has_netica_mark(columns->sheet);
  coding_init(columns->coding, &columns->arena, columns->model, columns->sheet, columns->options,
              columns->diagnostics);
  bool is_long = responses->options.long_columns;
  if ((!is_long && !header_check_wide(columns)) || !columns_match(columns))
    return;
  header_check_title(columns);
  if (is_long)
    responses->long_file = long_file_read(responses->run, columns);
  else
    responses->suspects = strangers_check(columns);
  if (!responses_failed(responses))
    columns_report_wanting(columns);
}

static Responses *responses_new(Run *run, const Model *model, const ResponseOptions *options,
                                bool netica) {
  Responses *responses = g_new(Responses, 1);
  *responses = (Responses){run, .options = *options};
  responses->options.netica = netica;
  columns_init(&responses->columns, model, &responses->options, &run->diagnostics);
  return responses;
}

static Responses *take_sheet(Responses *responses, Sheet *sheet) {
  responses->sheet = sheet;
  if (!sheet->failed)
    match_columns(responses);
  diag_absorb(&responses->run->diagnostics, &responses->sheet_diagnostics);
  return responses;
}

Responses *responses_open_table(Run *run, const Model *model, const char *name,
                                const SheetTable *table, const ResponseOptions *options) {
  Responses *responses = responses_new(run, model, options, options->netica);
  return take_sheet(responses, sheet_open_table(name, table, &responses->sheet_diagnostics));
}

Responses *responses_open(Run *run, const Model *model, const char *name, const void *bytes,
                          size_t size, const ResponseOptions *options) {
  bool netica = options->netica || is_netica_name(name);
  Responses *responses = responses_new(run, model, options, netica);
  SheetOptions how = {options->encoding,
                      columns_score_header,
                      &responses->columns,
                      .first_wins = true,
                      .keep_blank = true,
                      .netica = netica,
                      options->heeds_pauses && !options->long_columns};
  return take_sheet(responses, sheet_open(name, bytes, size, &how, &responses->sheet_diagnostics));
}

void responses_free(Responses *responses) {
  sheet_free(responses->sheet);
  arena_free(&responses->columns.arena);
  diag_free(&responses->sheet_diagnostics);
  g_free(responses);
}

typedef struct {
  SheetChunk *chunk;
  Decoder *decoder;
  void *state; // the consumer's, once it is needed
  Arena arena; // holds that
  size_t turn; // how many chunks were taken before
} BatchSlot;

typedef struct {
  Responses *responses;
  const Consumer *consumer;
  BatchSlot *slots;
  GMutex sheet_lock;
  size_t taken; // people of a long file, or chunks of any other

  GMutex place_lock;
  GCond turn_passed;
  size_t turn, placed; // the chunks whose people have their places, and those people

  // Of all that was delivered.
  Tally *tallies;
  size_t pending_blank, pending_line; // rows of empty cells since the last person
  size_t blank_slot;                  // for those
} BatchReader;

static void prepare_batch(void *context, size_t index) {
  const BatchReader *reader = context;
  BatchSlot *slot = &reader->slots[index];
  const Consumer *consumer = reader->consumer;
  if (!consumer->prepare || slot->decoder->batch.count == 0)
    return;
  slot->state = slot->state ?: consumer->new_state(consumer->context, &slot->arena);
  consumer->prepare(consumer->context, slot->state, &slot->decoder->batch);
}

static bool deliver_batch(void *context, size_t index) {
  const BatchReader *reader = context;
  BatchSlot *slot = &reader->slots[index];
  Batch *batch = &slot->decoder->batch;
  batch->in_doubt = scores_in_doubt(&reader->responses->coding, reader->tallies);
  return !run_is_cancelled(reader->responses->run) &&
         reader->consumer->deliver(reader->consumer->context, slot->state, batch);
}

// A long file's people are ready, and need only be handed out.
static bool take_people(void *context, size_t index) {
  BatchReader *reader = context;
  const Batch *file = &reader->responses->long_file;
  size_t first = reader->taken, count = MIN(reader->consumer->batch_rows, file->count - first);
  if (count == 0)
    return false;
  reader->slots[index].decoder->batch = (Batch){count,
                                                file->people + first,
                                                file->lines + first,
                                                file->carried,
                                                .carried_at = file->carried_at + first,
                                                file->orders + first,
                                                .first = first};
  reader->taken += count;
  run_progress(reader->responses->run, (double)first / (double)file->count);
  return true;
}

// Any other file is read a chunk of rows at a time.

static bool take_rows(void *context, size_t index) {
  BatchReader *reader = context;
  BatchSlot *slot = &reader->slots[index];
  Sheet *sheet = reader->responses->sheet;
  g_mutex_lock(&reader->sheet_lock);
  bool taken = sheet_take(sheet, slot->chunk, reader->consumer->batch_rows);
  run_progress(reader->responses->run, sheet_progress(sheet));
  g_mutex_unlock(&reader->sheet_lock);
  slot->turn = reader->taken;
  reader->taken += taken;
  return taken;
}

// Not every row is a person, so a chunk must wait until those before it have been decoded.
static void place_people(BatchReader *reader, BatchSlot *slot) {
  g_mutex_lock(&reader->place_lock);
  while (reader->turn != slot->turn)
    g_cond_wait(&reader->turn_passed, &reader->place_lock);
  slot->decoder->batch.first = reader->placed;
  reader->placed += slot->decoder->batch.count + slot->decoder->trailing_blank;
  reader->turn++;
  g_cond_broadcast(&reader->turn_passed);
  g_mutex_unlock(&reader->place_lock);
}

static void prepare_rows(void *context, size_t index) {
  BatchReader *reader = context;
  BatchSlot *slot = &reader->slots[index];
  decoder_fill(slot->decoder, reader->responses, reader->consumer, slot->chunk);
  if (reader->consumer->wants_places)
    place_people(reader, slot);
  if (!decoder_failed(slot->decoder))
    prepare_batch(context, index);
}

static bool deliver_pending_blank(BatchReader *reader, const Batch *next) {
  while (reader->pending_blank > 0) {
    size_t count = MIN(reader->pending_blank, reader->consumer->batch_rows);
    decoder_fill_blank(reader->slots[reader->blank_slot].decoder, reader->responses,
                       reader->consumer, count, reader->pending_line);
    reader->slots[reader->blank_slot].decoder->batch.first = next->first - reader->pending_blank;
    reader->pending_blank -= count;
    reader->pending_line += count;
    prepare_batch(reader, reader->blank_slot);
    if (!deliver_batch(reader, reader->blank_slot))
      return false;
  }
  return true;
}

static bool deliver_rows(void *context, size_t index) {
  BatchReader *reader = context;
  BatchSlot *slot = &reader->slots[index];
  const Decoder *decoder = slot->decoder;
  decoder_report_faults(decoder, &reader->responses->columns);
  g_mutex_lock(&reader->sheet_lock);
  bool whole = !decoder_failed(decoder) && sheet_chunk_check(reader->responses->sheet, slot->chunk);
  g_mutex_unlock(&reader->sheet_lock);
  for (size_t i = 0; i < responses_tally_count(reader->responses); i++)
    for (int kind = 0; kind < READING_KINDS; kind++)
      reader->tallies[i].cells[kind] += decoder->tallies[i].cells[kind];
  if (whole && decoder->batch.count > 0)
    whole = deliver_pending_blank(reader, &decoder->batch) && deliver_batch(reader, index);
  if (reader->pending_blank == 0 && decoder->trailing_blank > 0)
    reader->pending_line = decoder->batch.lines[decoder->batch.count];
  reader->pending_blank += decoder->trailing_blank;
  return whole;
}

static BatchSlot *slots_new(Arena *owner, size_t count) {
  BatchSlot *slots = ARENA_NEW(owner, BatchSlot, count);
  for (BatchSlot *slot = slots; slot < slots + count; slot++) {
    slot->chunk = sheet_chunk_new(owner);
    slot->decoder = decoder_new(owner);
    ARENA_OWN(owner, &slot->arena, arena_free);
  }
  return slots;
}

bool responses_read(Responses *responses, const Consumer *consumer) {
  int threads = consumer->threads;
  int spare = consumer->has_large_state ? 0 : MIN(2 * (threads - 1), MOST_SPARE_BATCHES);
  size_t n_slots = (size_t)threads + (size_t)spare;
  g_auto(Arena) arena = {0};
  Tally *tallies = ARENA_NEW(&arena, Tally, responses_tally_count(responses));
  BatchReader reader = {responses, consumer, slots_new(&arena, n_slots + 1), .tallies = tallies,
                        .blank_slot = n_slots};
  Pipeline rows = {&reader, threads, spare, take_rows, prepare_rows, deliver_rows};
  Pipeline people = {&reader, threads, spare, take_people, prepare_batch, deliver_batch};
  bool whole = pipeline_run(responses->run, responses->options.long_columns ? &people : &rows);
  while (whole && sheet_is_paused(responses->sheet)) {
    if (consumer->pause)
      consumer->pause(consumer->context);
    sheet_resume(responses->sheet);
    whole = pipeline_run(responses->run, &rows);
  }
  g_mutex_clear(&reader.sheet_lock);
  g_mutex_clear(&reader.place_lock);
  g_cond_clear(&reader.turn_passed);
  if (!responses->run->diagnostics.errors)
    diag_absorb(&responses->run->diagnostics, &responses->sheet_diagnostics);
  if (!whole || responses_failed(responses))
    return false;
  scores_check(&responses->coding, tallies);
  suspects_check(&responses->suspects, tallies, &responses->columns);
  return !responses_failed(responses);
}

static bool keep_batch(void *store, G_GNUC_UNUSED void *state, const Batch *batch) {
  store_add(store, batch->people, batch->lines, batch->count);
  return true;
}

// The observed nodes, in the order of a person's answers.
static GPtrArray *list_observed(const Responses *responses) {
  const Columns *columns = &responses->columns;
  GPtrArray *nodes = g_ptr_array_new();
  if (responses->options.long_columns) {
    for (int i = 0; i < columns->model->n_nodes; i++)
      if (columns->observed[i])
        g_ptr_array_add(nodes, &columns->model->nodes[i]);
  } else {
    for (int i = 0; i < columns->n_evidence; i++)
      g_ptr_array_add(nodes, (Node *)columns->evidence[i].node);
  }
  return nodes;
}

Store *responses_store(Responses *responses) {
  g_autoptr(GPtrArray) nodes = list_observed(responses);
  Store *store =
      store_new(&responses->columns.arena, responses->columns.model, responses->sheet->name,
                (const Node *const *)nodes->pdata, (int)nodes->len);
  Consumer consumer = {store, run_threads(responses->run), STORED_ROWS, .deliver = keep_batch};
  return responses_read(responses, &consumer) ? store : NULL;
}
