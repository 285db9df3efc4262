// The columns of a file of scores.
#pragma once

#include "runtime/inference/scores.h"
#include "runtime/responses/inert.h"

typedef enum {
  SCORE_NUMBER, // never negative
  SCORE_MEAN,
  SCORE_STATE,
  SCORE_ANSWERED,
  SCORE_LOGLIK,
  SCORE_PROFILE,
} ScoreKind;

typedef struct {
  const char *heading;
  ScoreKind kind;
  const Node *node;    // or NULL
  size_t at;           // among a person's numbers or states
  const Label *labels; // of those states
} ScoreColumn;

// The same for all threads. It lasts as long as the arena that it was made in.
typedef struct {
  const Scorer *scorer;
  int digits;
  const ScoreColumn *columns;
  size_t n_columns;
  size_t *number_places, n_numbers; // the `at` of each column of the first two kinds
  size_t longest_row;               // in bytes, without a profile
} ScoreTable;

ScoreTable score_table_new(Arena *arena, const Scorer *scorer, int digits);

// Appends the profile of person number `place` among the scores: "High|Low".
void score_table_append_profile(const ScoreTable *table, const Scores *scores, size_t place,
                                GString *out);
