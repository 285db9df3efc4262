// What a cell of a response file means.
#pragma once

#include "base/sheet.h"
#include "runtime/model/model.h"
#include "runtime/responses/options.h"

#include <string.h>

typedef enum {
  READ_STATE,
  READ_SCORE,
  READ_ZERO_SCORE,
  READ_MISSING,
  READ_LIKELIHOOD, // for coding_read_likelihood
  READ_FAULT,
  READ_CLASH, // both a response and a code for "not observed"
  READING_KINDS,
} ReadingKind;

typedef struct {
  uint16_t kind, state; // the first three kinds have a state
} Reading;

// Texts that each stand for a state.
typedef struct {
  GHashTable *texts; // from a folded text to its state plus 1
  GArray *numbers;   // private: those that are numbers
} Spellings;

// How a node's responses are written. Nodes that read every cell alike share one.
typedef struct {
  const Node *node; // the first of them
  Spellings states, missing;
  bool takes_scores, takes_blank;
  size_t set; // of the nodes that take scores, those with the same states share a number from 1
} Vocabulary;

// How many cells there were of each kind.
typedef struct {
  size_t cells[READING_KINDS];
} Tally;

typedef struct {
  const Sheet *sheet; // NULL for cells from elsewhere, whose numbers have a decimal point
  const ResponseOptions *options;
  Diagnostics *diagnostics;
  GPtrArray *sets; // each set's first node; NULL for set 0, of the nodes that take no scores

  // The rest is private.
  GHashTable *vocabularies, *set_numbers;
  const Vocabulary **by_node; // once they are asked for
  Spellings missing;          // the option's
  Arena *arena;
} Coding;

void coding_init(Coding *coding, Arena *arena, const Model *model, const Sheet *sheet,
                 const ResponseOptions *options, Diagnostics *diagnostics);
const Vocabulary *coding_vocabulary(Coding *coding, const Node *node);

// How the caller's users set an option, for a message. `value` may be NULL.
const char *option_text(const Coding *coding, const char *option, const char *value);

// Reads a cell such as {Correct 0.8, Incorrect 0.2} into a weight for each state. Returns NULL, or
// what is wrong with it, in `scratch`.
const char *coding_read_likelihood(const Coding *coding, const Vocabulary *vocabulary,
                                   const char *cell, double *weights, Arena *scratch);

// A cell that is read as that state of the node.
const char *coding_write(const Node *node, int state);

static inline bool reading_has_state(Reading reading) {
  return reading.kind < READ_MISSING;
}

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

static inline Memo *memo_new(Arena *owner) {
  return arena_child(owner, sizeof(Memo), offsetof(Memo, scratch));
}

// Reads a cell without a look at the memo's entries.
Reading coding_read_anew(const Coding *coding, const Vocabulary *vocabulary, const char *cell,
                         Arena *scratch);

static inline Reading coding_read(const Coding *coding, const Vocabulary *vocabulary,
                                  const char *cell, uint32_t length, Memo *memo) {
  uint64_t head = 0, tail = 0;
  if (length == 0)
    return coding_read_anew(coding, vocabulary, cell, &memo->scratch);
  if (length < 4) {
    head = (guchar)cell[0] | (guchar)cell[1] << 8 | (guchar)cell[length - 1] << 16;
  } else if (length < 8) {
    memcpy(&head, cell, 4);
    memcpy(&tail, cell + length - 4, 4);
  } else if (length <= MEMO_LONGEST_CELL) {
    memcpy(&head, cell, 8);
    memcpy(&tail, cell + length - 8, 8);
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
