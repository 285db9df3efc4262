// Which task a learner should be given next.
#pragma once

#include "runtime/inference/candidates.h"
#include "runtime/inference/history.h"
#include "runtime/inference/joints.h"

enum { ANY_STATE = -1 };

typedef struct {
  // A candidate's value is a sum over these: the expected weight of evidence for the hypothesis, or
  // for ANY_STATE the mutual information with its skill.
  const Hypothesis *targets;
  int n_targets;
  const bool *allowed; // by candidate; NULL for all. Those with a response are left out anyway.
  size_t most;         // to list
} RankingGoal;

typedef struct {
  int candidate;
  double value;
} Ranked;

typedef struct {
  size_t count, n_unranked;
  Ranked *best;  // the highest value first, and of equals the first declared
  int *unranked; // the candidates that have too many outcomes, or make the tree too dense
} Ranking;

// `joints` have been started on the person. The result means nothing if their work runs out.
Ranking ranking_find(Arena *arena, const Model *model, const Candidates *candidates, Joints *joints,
                     const Person *person, RankingGoal goal);
