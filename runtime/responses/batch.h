// One thread's work on a chunk of a response file: from cells to people.
#pragma once

#include "runtime/responses/responses.h"

enum { MAX_BATCH_FAULTS = 10 };

typedef struct {
  size_t line;
  int column;
  const Vocabulary *vocabulary; // NULL for the weight
  char *cell;
} Fault;

// A zeroed Decoder is ready for use.
typedef struct {
  Batch batch;
  size_t trailing_empty; // rows of empty cells after the last person: people only if more follow
  size_t scores, zeros;
  Fault faults[MAX_BATCH_FAULTS]; // the first in each column
  int n_faults;

  // The rest is private.
  Person *people;
  size_t *lines, *carried_at;
  Answer *answers;
  size_t n_answers, answers_room;
  GString *carried;
  Memo memo;
} Decoder;

void decoder_fill(Decoder *decoder, const Responses *responses, const Consumer *consumer,
                  SheetChunk *chunk);
void decoder_report_faults(const Decoder *decoder, const Responses *responses);
void decoder_clear(Decoder *decoder);
