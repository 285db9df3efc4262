// The columns of a file of scores, and the text of one row's results.
#pragma once

#include "runtime/inference/scores.h"
#include "runtime/responses/inert.h"

typedef enum {
  SCORE_NUMBER, // a probability, mean or standard deviation
  SCORE_MODE,
  SCORE_MEDIAN,
  SCORE_ANSWERED,
  SCORE_LOGLIK,
  SCORE_PROFILE,
  SCORE_PROFILE_CHANCE,
  SCORE_DRAW,
} ScoreKind;

typedef struct {
  const char *heading;
  ScoreKind kind;
  const Node *node; // or NULL
  size_t at;        // among a person's numbers, central states or draws
} ScoreColumn;

// The same for all threads. It lasts as long as the arena that it was made in.
typedef struct {
  const Scorer *scorer;
  int digits;
  const ScoreColumn *columns;
  size_t n_columns;
  size_t longest_row; // in bytes, without a profile

  // The rest is private.
  const Label **labels;          // for each reported node
  size_t n_numbers;              // that are written for the reported nodes
  size_t n_cells, n_joint_cells; // before `answered`, and after `loglik`
} ScoreTable;

ScoreTable score_table_new(Arena *arena, const Scorer *scorer, int digits);

// Appends the profile of person number `place` among the scores: "High|Low".
void score_table_append_profile(const ScoreTable *table, const Scores *scores, size_t place,
                                GString *out);

// One thread's room to write rows.
typedef struct RowWriter RowWriter;

RowWriter *row_writer_new(const ScoreTable *table);
void row_writer_free(RowWriter *writer);

// Appends the cells of person number `place` among the scores, without a line end.
void row_writer_append(const RowWriter *writer, const Scores *scores, size_t place, size_t answered,
                       GString *out);
