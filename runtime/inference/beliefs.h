// Exact inference for a block of people, each by the shared schedule or by a plan of their own,
// whichever is cheaper. Each thread has Beliefs of its own; all share the Network.
//
//   beliefs_start(beliefs, people, count);
//   for (Inference next; beliefs_next(beliefs, &next);)
//     if (isfinite(next.loglik))
//       beliefs_marginal(beliefs, node, results[next.person]);
#pragma once

#include "runtime/inference/plan.h"

typedef struct Beliefs Beliefs;

Beliefs *beliefs_new(Arena *owner, const Network *network);

// Takes its plans from there from now on. It changes no result.
void beliefs_use_planner(Beliefs *beliefs, Planner *planner);

// About how many cells a person's inference passes through; inf if their tree is too dense.
double beliefs_work(Beliefs *beliefs, const Person *person);

// Whether the person goes through the shared schedule. If so, `entered` is them as
// lanes_infer takes them, until the next call. It may not be called between beliefs_start and the
// last beliefs_next.
bool beliefs_enter(Beliefs *beliefs, const Person *person, Person *entered);

typedef struct {
  size_t person; // among those that were started
  // Of the responses, given the groups that were observed. It is -inf if they are impossible, NaN
  // if their tree is too dense, and otherwise finite however many there are.
  double loglik;
} Inference;

// Only observed nodes may have responses. The people must last until the last has been read.
void beliefs_start(Beliefs *beliefs, const Person *people, size_t count);

// Turns to another of the people, in an order that depends on them alone. False after the last.
bool beliefs_next(Beliefs *beliefs, Inference *inference);

// The rest are about that person, whose log-likelihood must be finite.

// Reads the posterior of a reported node.
void beliefs_marginal(const Beliefs *beliefs, int node, double *probabilities);

// Adds the expected counts, times the person's weight, to `counts`, which holds n_numbers and comes
// from lanes_new. A node counts only if it or a descendant has a response or is reported; what a
// group gets means nothing. The network's query must be `counting`.
void beliefs_count(Beliefs *beliefs, double *counts);
