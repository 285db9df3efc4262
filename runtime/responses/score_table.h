// The columns of a file of scores, and the text of one row's results.
#pragma once

#include "runtime/inference/scores.h"
#include "runtime/responses/inert.h"

// The same for all threads. It lasts as long as the arena that it was made in.
typedef struct {
  const Scorer *scorer;
  int digits;
  const char **headings;
  size_t n_headings;
  size_t longest_row; // in bytes, without a profile

  // The rest is private.
  const Label **labels;          // for each reported node
  size_t n_numbers;              // that are written for the reported nodes
  size_t n_cells, n_joint_cells; // before `answered`, and after `loglik`
} ScoreTable;

ScoreTable score_table_new(Arena *arena, const Scorer *scorer, int digits);

// One thread's room to write rows.
typedef struct RowWriter RowWriter;

RowWriter *row_writer_new(const ScoreTable *table);
void row_writer_free(RowWriter *writer);

// Appends the cells of person number `place` among the scores, without a line end.
void row_writer_append(const RowWriter *writer, const Scores *scores, size_t place, size_t answered,
                       GString *out);
