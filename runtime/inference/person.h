// What one person was seen to do.
#pragma once

#include <stddef.h>

typedef struct {
  int node, state;
} Answer;

// An uncertain response: for each of the node's states, the chance of what was seen, from 0 to 1.
typedef struct {
  int node;
  const double *weights;
} Likelihood;

// A node has at most one answer or likelihood, and neither if there was no response to it.
// Those about groups are among them.
typedef struct {
  const Answer *answers;
  size_t count;
  double weight;
  const Likelihood *likelihoods;
  size_t n_likelihoods;
} Person;
