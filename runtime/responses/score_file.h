// Each person's posteriors, as CSV.
#pragma once

#include "base/outfile.h"
#include "runtime/inference/history.h"
#include "runtime/inference/scores.h"
#include "runtime/responses/responses.h"

typedef struct {
  const Model *model;
  ScoreRequest request; // with the nodes in the order of their columns
  int digits;
  bool history;          // a row after each response; then there are no draws
  Hypothesis hypothesis; // of a reported skill, for a history's weights of evidence; or zeroed
} Scoring;

// Returns false if the output is not whole: there is then an error in the run's diagnostics,
// or the file or the sheet tells of one. People whose responses are impossible or too dense leave
// it whole, and are errors in `unscored`.
bool scores_write(const Scoring *scoring, Responses *responses, OutFile *file,
                  Diagnostics *unscored);
