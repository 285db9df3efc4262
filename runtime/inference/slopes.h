// The scores of the cells that one person may be in, sorted by parameter.
#pragma once

#include "runtime/inference/cell_scores.h"
#include "runtime/inference/posterior.h"

enum { DIRECTIONS = 16 }; // parameters that go through a person's tree together

// The columns c for which c / DIRECTIONS % count == index. No entry depends on how they are cut.
typedef struct {
  size_t index, count;
} Stripe;

// The scores of all nodes, found by the network's numbers. All threads share it.
typedef struct {
  const Network *network;
  size_t n_parameters, n_entries;
  int *lowest, *highest; // by node index: the range of its parameters
  size_t *most_slopes;   // by node index: in one cell
  CellScore *cells;      // by number
  double *thresholds;    // by number: the least posterior that counts
  double least_threshold;
} NetworkScores;

NetworkScores *network_scores_new(const Network *network, const CellScores *by_node,
                                  size_t n_parameters, Arena *arena);

// One parameter's slope in one of the schedule's cells.
typedef struct {
  uint32_t cell;
  int parameter;
  double slope;
} Slope;

// An input table, and the range of the parameters that have slopes in it.
typedef struct {
  uint32_t first, cells;
  int lowest, highest;
} InputTable;

typedef struct {
  size_t n_touched;
  int *touched;   // the parameters that have slopes, rising
  size_t *starts; // where each of those starts among the slopes, and then their end
  Slope *slopes;
  size_t n_inputs;
  InputTable *inputs; // of the person's schedule

  // The rest is private.
  const NetworkScores *scores;
  Slope *found;         // in the order of the factors
  uint64_t *is_touched; // a bit for each parameter
  size_t *places;       // by parameter: scratch, which is 0 between people
} Slopes;

Slopes *slopes_new(const NetworkScores *scores, Arena *arena);
size_t slopes_bytes(const NetworkScores *scores);

// For the person whose posterior has just been distributed.
void slopes_find(Slopes *slopes, const Posterior *posterior, const Person *person);
