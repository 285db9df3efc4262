// Exact inference for one person, by a plan for their own responses. Each thread has a Posterior of
// its own. The plan must last while it is read.
#pragma once

#include "runtime/inference/plan.h"

typedef struct {
  const Network *network;
  Planner *planner; // for ANY_ORDER
  const Plan *plan;
  double *cells;   // the schedule's
  uint32_t *bases; // by factor: where its first cell lies among the network's numbers

  // The rest is private.
  size_t room;
  int *states;    // by node index: the answer, or 0
  int *variables; // by node index: its number in the plan, or -1 if it is answered
  int *answered;  // the nodes
  size_t n_answered;
  Arena arena;
} Posterior;

Posterior *posterior_new(Arena *owner, const Network *network);

// The first half of inference. Returns the log-likelihood of the responses given the groups: -inf
// if they are impossible, NaN for a NULL plan, and otherwise finite however many there are.
double posterior_collect(Posterior *posterior, const Plan *plan, const Person *person);

// The same, by a plan from its own planner.
double posterior_infer(Posterior *posterior, const Person *person);

// In the rest, the responses must be possible.

// Between the halves: draws all variables together from their posterior, and sets `states` by node
// index for them and for the answered nodes.
void posterior_draw(Posterior *posterior, uint64_t *stream, int *states);

void posterior_distribute(Posterior *posterior);

// After both: reads the posterior of a reported node.
void posterior_marginal(const Posterior *posterior, int node, double *probabilities);

// After both: reads the posterior of the joint that has scope number `scope` in the plan. The first
// of its nodes varies fastest.
void posterior_joint(const Posterior *posterior, Joint joint, size_t scope, Arena *scratch,
                     double *probabilities);

// After both, for a network that is `counting`: adds the expected counts, times the weight.
void posterior_count(const Posterior *posterior, double weight, double *counts);

// In place of both, with a plan of the kind REPORTED_LAST: sets `states` by node index to the most
// probable combination of the reported nodes. Returns the logarithm of the probability of it and
// the responses together, given the groups.
double posterior_maximise(Posterior *posterior, const Plan *plan, const Person *person,
                          int *states);

// Runs the statement for each cell of a factor in turn, with `offset` as its place from its base.
#define FACTOR_EACH(factor, offset, ...)                                                           \
  if ((factor)->map.offsets) {                                                                     \
    CELL_MAP_EACH((factor)->map, offset, __VA_ARGS__)                                              \
  } else {                                                                                         \
    for (size_t offset = 0, end_ = (factor)->cells; offset < end_; offset++) {                     \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
  }
