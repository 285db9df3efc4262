// What a cell of a response file means.
#pragma once

#include "runtime/base/sheet.h"
#include "runtime/model.h"
#include "runtime/responses/options.h"

#include <string.h>

typedef enum { READ_STATE, READ_SCORE, READ_ZERO_SCORE, READ_MISSING, READ_FAULT } ReadingKind;

typedef struct {
  uint16_t kind, state; // the first three kinds have a state
} Reading;

// The spellings of a node's states. Nodes with the same states and no bounds share one.
typedef struct {
  const Node *node;
  GHashTable *states; // from a folded name to its index plus 1
  double *numbers;    // for each state, its name as a number or NAN; NULL if none is a number
} Vocabulary;

typedef struct {
  const Sheet *sheet;
  const ResponseOptions *options;
  GHashTable *vocabularies; // private
  Arena arena;
} Coding;

void coding_init(Coding *coding, const Sheet *sheet, const ResponseOptions *options);
void coding_free(Coding *coding);
const Vocabulary *coding_vocabulary(Coding *coding, const Node *node);

// Reports a cell that is a READ_FAULT, with what is allowed there.
void coding_report(const Coding *coding, const Vocabulary *vocabulary, const char *cell,
                   size_t line, int column, Diagnostics *diagnostics);

// A file has few different cells, so each thread remembers what they meant. A zeroed Memo is empty.
enum { MEMO_BITS = 12, MEMO_LONGEST_CELL = 16 };

typedef struct {
  uint64_t head, tail; // together with the length, all of the cell's bytes
  const Vocabulary *vocabulary;
  uint32_t length;
  Reading reading;
} MemoEntry;

typedef struct {
  MemoEntry entries[1 << MEMO_BITS];
  Arena scratch;
} Memo;

// Reads a cell that is not empty, without a look at the memo's entries.
Reading coding_read_anew(const Coding *coding, const Vocabulary *vocabulary, const char *cell,
                         Arena *scratch);

static inline Reading coding_read(const Coding *coding, const Vocabulary *vocabulary,
                                  const char *cell, uint32_t length, Memo *memo) {
  uint64_t head = 0, tail = 0;
  if (length < 4) {
    head = (guchar)cell[0] | (guchar)cell[1] << 8 | (guchar)cell[length - 1] << 16;
  } else if (length < 8) {
    memcpy(&head, cell, 4), memcpy(&tail, cell + length - 4, 4);
  } else if (length <= MEMO_LONGEST_CELL) {
    memcpy(&head, cell, 8), memcpy(&tail, cell + length - 8, 8);
  } else {
    return coding_read_anew(coding, vocabulary, cell, &memo->scratch);
  }
  uint64_t hash = (head + 3 * tail + ((uintptr_t)vocabulary << 20)) * UINT64_C(0x9E3779B97F4A7C15);
  MemoEntry *entry = &memo->entries[hash >> (64 - MEMO_BITS)];
  if (entry->head != head || entry->tail != tail || entry->length != length ||
      entry->vocabulary != vocabulary)
    *entry = (MemoEntry){head, tail, vocabulary, length,
                         coding_read_anew(coding, vocabulary, cell, &memo->scratch)};
  return entry->reading;
}
