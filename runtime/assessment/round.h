// People are taken a round at a time. First they are inferred side by side. Then the skills and the
// items are tallied side by side, each going through the people in their order. So no thread needs
// sums of its own, and no result depends on the threads.
#pragma once

#include "runtime/assessment/prediction.h"

typedef struct {
  double weight;     // 0 for someone who is left out
  double loglik;     // as in an Inference
  const int *groups; // by the assessment's group: a state, or UNKNOWN_GROUP
  double *posterior; // of each skill in turn, with room for scores_summarise
  size_t count;
  const Prediction *predictions;
} Examinee;

typedef struct {
  const Examinee *examinee;
  const Prediction *prediction;
} Response;

typedef struct {
  size_t n_examinees;
  Examinee *examinees;
  Response *responses; // item i's run from first_response[i] to [i + 1]
  size_t *first_response;
} Round;

typedef struct Rounds Rounds;

// Where people were simulated, nothing is predicted. A round has about `responses`. NULL, with an
// error, if the model is too large.
Rounds *rounds_new(Arena *owner, Run *run, Assessment *assessment, const Sample *sample,
                   size_t responses);

// It lasts until the next. NULL after the last, or an error, or if the run was cancelled.
const Round *rounds_next(Rounds *rounds);
