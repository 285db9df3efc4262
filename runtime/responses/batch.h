// From the cells of a response file to batches of people.
#pragma once

#include "runtime/responses/faults.h"
#include "runtime/responses/responses.h"

enum { MAX_BATCH_FAULTS = 10 };

// One thread's work on a chunk of rows.
typedef struct {
  Batch batch;
  // Rows of empty cells after the last person, which are people only if more follow. Their lines
  // follow the batch's.
  size_t trailing_blank;
  Tally *tallies;                 // see responses_tally_count
  Fault faults[MAX_BATCH_FAULTS]; // the first in each column
  int n_faults;
  size_t second_header; // its line, or 0; the batch ends there

  // The rest is private.
  Person *people;
  size_t *lines, *carried_at;
  GArray *answers; // the first `n_answers` are in use
  size_t n_answers;
  GArray *likelihoods;
  GString *carried;
  Arena arena; // for what lasts as long as a batch
  Memo memo;
} Decoder;

Decoder *decoder_new(Arena *owner);

void decoder_fill(Decoder *decoder, const Responses *responses, const Consumer *consumer,
                  SheetChunk *chunk);

// Makes a batch of `count` rows of empty cells, from `line` on.
void decoder_fill_blank(Decoder *decoder, const Responses *responses, const Consumer *consumer,
                        size_t count, size_t line);

static inline bool decoder_failed(const Decoder *decoder) {
  return decoder->n_faults > 0 || decoder->second_header;
}

void decoder_report_faults(const Decoder *decoder, const Columns *columns);

// long_file.c

// All people in the rest of the sheet, in the order of their first rows, with their answers in the
// order of the nodes. It marks the nodes that have rows as observed, and no longer carries columns
// that differ between a person's rows. The batch lasts as long as the columns.
Batch long_file_read(const Run *run, Columns *columns);
