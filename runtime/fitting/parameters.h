// The free parameters of a node that has a link, and how they map to its steps.
//
// The fit moves one coordinate for each. That is the parameter itself, except that where curves may
// not cross, a difficulty's coordinate is its distance from that of the step below. So every
// constraint but the one on guess + slip is a range of one coordinate.
#pragma once

#include "runtime/fitting/climb.h"
#include "runtime/model.h"

enum { ALL_STEPS = -1, NO_PARENT = -1, NO_PARAMETER = -1, MAX_NODE_PARAMETERS = 2000 };

typedef struct {
  Fixed kind;       // one bit
  int step, parent; // or ALL_STEPS and NO_PARENT
  double before;
  int base;    // the earlier parameter that the coordinate is measured from, or NO_PARAMETER
  double sign; // of the distance from that one
} Parameter;

typedef struct {
  Node *node;
  int count;
  Parameter *list;
  Extent *ranges; // of the coordinates

  // The rest is private. The numbers are each step's alphas and betas, then scale, guess and slip.
  size_t n_numbers;
  double *numbers, *values;
  int *parameter_of; // by number
} Parameters;

// Gives `node`, a copy, steps of its own from the arena, which parameters_set then changes.
void parameters_init(Parameters *parameters, Node *node, Arena *arena);

// The coordinates of the node as it was written.
void parameters_start(const Parameters *parameters, double *x);

void parameters_set(Parameters *parameters, const double *x);

// The value of a parameter as it was last set.
static inline double parameters_value(const Parameters *parameters, int index) {
  return parameters->values[index];
}

// The sum over the node's cells of counts times the log of the probability, at what was last set,
// and its gradient by the coordinates. It is -inf where the checker would refuse the node.
double parameters_height(const Parameters *parameters, const double *counts, double *gradient);

// Probabilities count as at least this where their logs are weighed, so that 0 gives no infinity.
#define SMALLEST_PROBABILITY 1e-280
