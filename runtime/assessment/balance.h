// Why one person got their score: what each of their responses says for a hypothesis.
#pragma once

#include "runtime/inference/history.h"
#include "runtime/responses/responses.h"

typedef struct {
  const Node *node;        // NULL before any response
  const char *response;    // as a cell would hold it
  const double *posterior; // of the skill, after it
  double woe;              // in centibans; NAN once the matter is settled
} BalanceRow;

typedef struct {
  Hypothesis hypothesis;
  const char *person; // or NULL
  size_t n_rows;
  BalanceRow *rows;
  Arena arena;
} Balance;

// Reads the responses, and weighs those of one person. `person` is what their first carried column
// holds, groups aside, or COLUMN=VALUE; or their number from 1, in a file without such a column; or
// NULL where the file has no other. Returns NULL after an error.
Balance *balance_new(Arena *owner, Responses *responses, const char *person, Hypothesis hypothesis);
