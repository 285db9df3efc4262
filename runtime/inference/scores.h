// People's posteriors and their summaries, filled into arrays a block at a time.
#pragma once

#include "runtime/inference/beliefs.h"
#include "runtime/inference/posterior.h"

typedef struct {
  const Node *const *nodes; // those to report; they must outlive the scorer
  int n_nodes;
  bool profile; // whether to find their most probable combination
  int n_draws;  // of all of them together, from each person's posterior
  uint64_t seed;
} ScoreRequest;

// What is the same for all people and all threads.
typedef struct {
  Network *network;
  ScoreRequest request;
  size_t n_numbers, n_states; // for each person: see Scores
} Scorer;

// `observed` tells by node index whether people may have a response to it. Returns NULL, with an
// error, if the tables are too large.
Scorer *scorer_new(Arena *owner, Run *run, const Model *model, const bool *observed,
                   ScoreRequest request);

enum { SUMMARY_NUMBERS = 2 }; // the mean and the standard deviation of a node's values

// The states that each reported node has in a person's scores. Of tied ones, the first three take
// the higher.
enum { STATE_MODE, STATE_MEDIAN, STATE_PROFILE, FIRST_DRAW };

// Puts the mean and the standard deviation after the node's probabilities, and sets the first two
// of those states.
void scores_summarise(const Node *node, double *probabilities, int *states);

// One thread's results for a block of people, one person after another.
typedef struct {
  // -inf for impossible responses, and NaN where the tree is too dense. Both leave the rest unset.
  double *loglik;
  // For each reported node, its probabilities and then SUMMARY_NUMBERS; and last the profile's
  // chance.
  double *numbers;
  int *states; // for each reported node, FIRST_DRAW + n_draws

  // The rest is private. Profiles and draws take a plan of the person's own, whatever gave their
  // posteriors.
  const Scorer *scorer;
  Beliefs *beliefs;
  Posterior *posterior;
  Planner *for_profiles;
  int *by_node; // states
} Scores;

// For up to `people` at a time.
Scores *scores_new(Arena *owner, const Scorer *scorer, size_t people);

static inline double *scores_numbers(const Scores *scores, size_t person) {
  return scores->numbers + person * scores->scorer->n_numbers;
}

// Of the reported node number `node`.
static inline int *scores_states(const Scores *scores, size_t person, int node) {
  return scores->states + person * scores->scorer->n_states +
         node * (ptrdiff_t)(FIRST_DRAW + scores->scorer->request.n_draws);
}

// The people are numbered from `first`, which with the seed decides their draws.
void scores_fill(Scores *scores, const Person *people, size_t count, uint64_t first);
