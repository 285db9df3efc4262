// The items' tables, laid out for predictions: see prediction.h.
#pragma once

#include "runtime/assessment/sample.h"
#include "runtime/inference/network.h"

enum { FEATURE_STEP = 2 * LANES }; // features that are summed together; it divides their number

// A row is a combination of the parents' states. Its features are the chance of each state, its
// theta, and a 1 for its point of the curve. A prediction is the mean of those over the rows.
typedef struct {
  const Node *node;
  const Placement *place;
  size_t n_rows; // of a leaf: as the network lays them out, with its padding; else of the frame
  size_t width;
  double *features; // by row
  double *inverses; // of a leaf's chances, laid out as those are
  double *scores;   // by state
} ItemRows;

// What all threads share.
typedef struct {
  const Sample *sample;
  const Network *network;
  ItemRows *items;
  size_t most_rows;
} Predictor;

// Lays out the items' curves, and changes the network, which is `counting`: the smallest chances
// are raised, and items that are set aside tell nothing.
Predictor *predictor_new(Run *run, Assessment *assessment, const Sample *sample, Network *network,
                         Arena *arena);
