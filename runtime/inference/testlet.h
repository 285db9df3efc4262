// One testlet: its patterns of responses, and their chances. testlets.c is its only user.
#pragma once

#include "runtime/inference/network.h"

typedef struct {
  const Node *context;
  GPtrArray *items, *parents; // of Node; the second are those outside it
  size_t rows, cells;         // of the parents; and of those with the context, which is slowest
  bool is_folded;             // until something rules that out

  // A pattern has a digit for each item, the first lowest: 0 for no response, else its state
  // plus 1.
  GArray *patterns;  // of size_t
  GHashTable *known; // from a pattern to its number, from 1
  size_t pattern;    // of the person in hand
  double work;       // the cells that people's responses to it enter

  uint32_t *offsets; // among the numbers: each cell's for each item's first state, then the context
} Testlet;

Testlet testlet_new(Arena *arena, const Node *context, GPtrArray *items);

static inline const Node *testlet_item(const Testlet *testlet, size_t index) {
  return testlet->items->pdata[index];
}

// Sets the parents and sizes. Returns false if those rule out folding it.
bool testlet_measure(Testlet *testlet, const Network *network);

// The number of the pattern in hand, which is then forgotten.
int testlet_take_pattern(Testlet *testlet);

// `states` is scratch that holds 0s, by node index. The rest needs this to have been done.
void testlet_find_offsets(Testlet *testlet, const Network *network, int *states, Arena *arena);

// A frame has the rows for one pattern after another.

// Sets the patterns' chances. Returns false if one is 0, or comes too near underflow.
bool testlet_fill_frame(const Testlet *testlet, const Network *network, double *frame);

// Adds a frame of expected counts to those of the items and the context.
void testlet_share_counts(const Testlet *testlet, const Network *network, const double *frame,
                          double *counts);
