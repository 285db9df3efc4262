// What is said of cells that cannot be read, and of scores whose coding is in doubt.
#pragma once

#include "runtime/responses/coding.h"

// A cell that is neither a response to `node` nor missing. Without a node, one that is no weight.
typedef struct {
  size_t line;
  int column;
  const Node *node;
  const Vocabulary *vocabulary;
  const char *cell;
} Fault;

void fault_report(const Coding *coding, const Fault *fault);

// What the nodes take, as in "High or Low, or a score from 0 to 1".
const char *fault_list_allowed(const Coding *coding, const Vocabulary *vocabulary, Arena *arena);

// `tallies` has one for each of the coding's sets.

// Whether some set of states has had scores but no 0, so that the file may yet be refused.
bool scores_in_doubt(const Coding *coding, const Tally *tallies);

// At the end of the file: many scores without one 0 are an error.
void scores_check(const Coding *coding, const Tally *tallies);
