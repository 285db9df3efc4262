// What the optimiser moves in a node that has a link: a coordinate for each parameter that is not
// held.
//
// That is the parameter itself, except that where curves may not cross, a difficulty's coordinate
// is its distance from that of the step below. So every constraint but the one on guess + slip is a
// range of one coordinate.
#pragma once

#include "runtime/model/parameters.h"

enum { MAX_NODE_PARAMETERS = 2000 };

typedef struct {
  double lower, upper;
  double reach; // a large step
} Extent;

typedef struct {
  const Parameter *parameter;
  int base;    // the earlier coordinate whose parameter this is measured from, or NO_PARAMETER
  double sign; // of the distance from that one
} Coordinate;

typedef struct {
  Node *node;
  int count;
  Coordinate *list;
  Extent *ranges;
  double *values; // of the parameters, as they were last set

  // The rest is private.
  size_t n_numbers;
  double *numbers;
  int *coordinate_of; // by number
} Coordinates;

// Gives `node`, a copy, steps of its own from the arena, which coordinates_set then changes.
void coordinates_init(Coordinates *coordinates, Node *node, Arena *arena);

// The coordinates of the node as it was written.
void coordinates_start(const Coordinates *coordinates, double *x);

void coordinates_set(Coordinates *coordinates, const double *x);

// The sum over the node's cells of counts times the log of the probability, at what was last set,
// and its gradient by the coordinates. It is -inf where the checker would refuse the node.
double coordinates_objective(const Coordinates *coordinates, const double *counts,
                             double *gradient);

// Probabilities count as at least this where their logs are weighed, so that 0 gives no infinity.
#define SMALLEST_PROBABILITY 1e-280
