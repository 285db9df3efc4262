// Each person's posteriors as rows, in order, for whatever keeps them.
#pragma once

#include "runtime/inference/history.h"
#include "runtime/responses/responses.h"
#include "runtime/responses/score_table.h"

enum { SCORE_DIGITS = 6 };

typedef struct {
  const Model *model;
  ScoreRequest request; // with the nodes in the order of their columns
  int digits;
  bool history;          // a row after each response; then there are no draws
  Hypothesis hypothesis; // of a reported skill, for a history's weights of evidence; or zeroed
} Scoring;

typedef struct {
  const Batch *batch;
  size_t person; // in the batch
  const Scores *scores;
  size_t place; // among the scores
  size_t answered;

  // In a history. The first two are NULL for someone without a response.
  const char *item, *response;
  double woe; // or NaN
} ScoreRow;

typedef struct {
  void *context;

  // The headings are the carried columns'; in a history `item` and `response`; the table's; and
  // with a hypothesis `woe`. They and the table last until scores_make returns.
  void (*begin)(void *context, const ScoreTable *table, const GPtrArray *headings);

  // A part takes one batch's rows, on any thread. Parts are delivered one at a time and in order,
  // and then used again. `deliver` returns false to stop.
  void *(*new_part)(void *context, Arena *arena);
  void (*add_row)(void *context, void *part, const ScoreRow *row);
  bool (*deliver)(void *context, void *part, const Batch *batch);

  void (*pause)(void *context); // or NULL: see Consumer
} ScoreSink;

// Returns false if the rows are not whole: there is then an error in the run's diagnostics, or the
// sink or the sheet tells of one. People whose responses are impossible or too dense leave them
// whole, and are errors in `unscored`.
bool scores_make(const Scoring *scoring, Responses *responses, const ScoreSink *sink,
                 Diagnostics *unscored);
