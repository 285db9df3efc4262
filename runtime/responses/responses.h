// A response file, read in batches on all cores in bounded memory, unless it is a long file.
#pragma once

#include "base/run.h"
#include "runtime/inference/store.h"
#include "runtime/responses/strangers.h"

// Where batches end depends on the file and on the consumer's `batch_rows` alone.
typedef struct {
  size_t count;
  const Person *people;
  const size_t *lines;

  // Person i's carried cells, each with its NUL, run from carried_at[i] to [i + 1].
  const char *carried;
  const size_t *carried_at;

  const int *const *orders; // private: see responses_order

  size_t first;  // where the consumer `wants_places`: how many people came before
  bool in_doubt; // on delivery: there are scores but no 0 yet, so the file may still be refused
} Batch;

typedef struct {
  Run *run;
  Sheet *sheet; // after a failure, sheet->error tells if the file could not be read
  Columns columns;

  // The rest is private.
  ResponseOptions options;
  Coding coding;
  Suspects suspects;
  Batch long_file;               // all its people
  Diagnostics sheet_diagnostics; // apart, since the sheet reads ahead of the cells that are judged
} Responses;

// Reads the header and matches the columns, and never returns NULL: see responses_failed. The text
// is as for sheet_open. What is passed in must outlive the result.
Responses *responses_open(Run *run, const Model *model, const char *name, const void *bytes,
                          size_t size, const ResponseOptions *options);

// The same for cells in memory. Each row of a wide table is a person, even if it is blank.
Responses *responses_open_table(Run *run, const Model *model, const char *name,
                                const SheetTable *table, const ResponseOptions *options);

void responses_free(Responses *responses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Responses, responses_free)

static inline bool responses_failed(const Responses *responses) {
  return responses->sheet->failed || responses->run->diagnostics.errors ||
         responses->run->cancelled;
}

// One for each of the coding's sets, and then one for each suspect.
static inline size_t responses_tally_count(const Responses *responses) {
  return responses->coding.sets->len + (size_t)responses->suspects.count;
}

typedef struct {
  void *context;
  int threads;
  size_t batch_rows;
  bool wants_carried;

  // `prepare`, if any, runs on several threads at once, each with its own `state` from `new_state`.
  // `deliver` follows with the same batch and state, one at a time and in the order of the file,
  // and returns false to stop.
  void *(*new_state)(void *context, Arena *arena);
  void (*prepare)(void *context, void *state, const Batch *batch);
  bool (*deliver)(void *context, void *state, const Batch *batch);
  bool wants_places;
  bool has_large_state; // so that there should be no more states than threads

  void (*pause)(void *context); // or NULL: all that has come is delivered, and more is awaited
} Consumer;

// Hands over all people, or those in the batches before the first error. Returns false after an
// error, or if the consumer stopped or the run was cancelled.
bool responses_read(Responses *responses, const Consumer *consumer);

// The order of a person's responses, for history_set: that of the file's columns, or of a long
// file's rows.
static inline const int *responses_order(const Responses *responses, const Batch *batch,
                                         size_t person) {
  return batch->orders ? batch->orders[person] : responses->columns.order;
}

// Reads all people into a store, which lasts as long as the responses. NULL after a failure.
Store *responses_store(Responses *responses);
