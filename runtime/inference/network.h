// A model made ready for exact inference: what is the same for every person.
//
// Only observed and reported nodes and their ancestors take part. The network holds their tables
// and, where it can be afforded, one schedule that serves whatever a person answered. In that
// schedule two kinds of node are no variables:
//
// - An observed node that none of the others depends on is a leaf. A response to it just multiplies
//   its likelihood into the one table that all leaves with those parents share.
// - An observed group is picked: it chooses one piece of each of its children's tables.
#pragma once

#include "base/run.h"
#include "runtime/inference/person.h"
#include "runtime/inference/schedule.h"

enum {
  LANES = 4,                     // people who are worked out side by side
  MAX_NETWORK_CELLS = 1 << 25,   // in the tables of one person
  MAX_NETWORK_NUMBERS = 1 << 28, // in the nodes' tables
};

typedef double Lanes __attribute__((vector_size(LANES * sizeof(double)), may_alias));

typedef struct {
  const bool *observed; // by node index: whether anyone may have a response; NULL for no node
  const bool *reported; // by node index: whether its posterior is read; NULL for no node
  bool counting;        // whether expected counts are read
  bool own_plans;       // whether people get plans of their own even where those are dearer
  size_t most_cells;    // 0, or a limit on the shared schedule, for a trial that fails in silence
  size_t spare_bytes_a_number; // that the caller will take, for each of the network's numbers
} Query;

// How a response enters: `width` numbers, from first + piece * width, multiply the cells at `into`.
typedef struct {
  uint32_t first, width, into;
  int node; // whose parents that table is over
} Evidence;

// Where a node's table lies among the network's numbers. Its axes, the fastest first, are the
// variables among it and its parents, then its picked parents, then the node if it is no variable.
// A piece is the part of the table in which only the variables vary.
typedef struct {
  bool used, is_variable, is_picked;
  int rank; // of a variable: its place in the shared order of elimination
  int n_axes, n_variables, n_picks;
  const Axis *axes;
  uint32_t first, cells; // `cells` are those of one piece
  uint32_t table;        // the shared schedule's table over those variables
  CellMap frame;         // where each cell of its frame lies, from `first`
} Placement;

// Where the table's cell for those states, which are by node index, lies among the numbers.
static inline uint32_t placement_cell(const Placement *place, const int *states) {
  uint32_t cell = place->first;
  for (int k = 0; k < place->n_axes; k++)
    cell += (uint32_t)states[place->axes[k].node] * place->axes[k].stride;
  return cell;
}

typedef struct NetworkLogs NetworkLogs;

typedef struct {
  const Model *model;
  int threads;           // for which there is memory, each with its own beliefs
  bool may_be_large;     // whether beliefs may take more than a few megabytes
  size_t most_cells;     // that one person's plan may take
  bool counting;         // as in the query
  const bool *reported;  // by node index
  Placement *placements; // by node index
  int n_variables, n_reported, n_picked, n_picking;
  const Node **variables;      // children before parents
  const Node **reported_nodes; // as declared
  const Node **picking;        // the variables that have picked parents

  bool has_schedule;
  Schedule schedule;
  double shared_work;  // one person's share of its time
  size_t most_entries; // that a person has: see Evidence
  // By node index, for a response; then again by node index, for a table among `picking`; then
  // those that network_extend has added.
  Evidence *evidence;

  // The first `shared_cells` numbers are the schedule's input tables before any response. The other
  // tables follow. Expected counts are laid out in the same way.
  size_t shared_cells, n_numbers;
  double *numbers;

  // The rest is private.
  NetworkLogs *logs;
  Arena arena;
} Network;

// Lays out the network and loads the model's tables. Returns NULL, with an error, if those are too
// large. Whether it is too dense is known only of each person: see plan.h.
Network *network_new(Arena *owner, Run *run, const Model *model, const Query *query);

// Takes a used node's table anew, from a frame as table_new makes it. Different nodes may be loaded
// at the same time.
void network_load(Network *network, int node, const double *frame);

// Adds kinds of evidence, and `numbers` zeros for their pieces, before any inference. It can be
// done once.
void network_extend(Network *network, const Evidence *evidence, size_t count, size_t numbers);

// To be called by whoever changes those numbers.
void network_forget_logs(Network *network);

// Copies a used node's expected counts into a frame of the same form.
void network_read_counts(const Network *network, int node, const double *counts, double *frame);

// The logarithms of the numbers, which are taken when a thread first asks for them after a load.
const double *network_logs(const Network *network);

// How many of a person's answers and likelihoods are responses, which those about groups are not.
size_t network_responses(const Network *network, const Person *person);

// The grain that keeps a loop of `count` turns to the `threads` for which there is memory.
static inline size_t grain_for_threads(const Run *run, size_t count, int threads) {
  return threads < run_threads(run) ? (count + (size_t)threads - 1) / (size_t)threads : 1;
}

// Zeroed, and aligned for vectors.
double *lanes_new(Arena *arena, size_t doubles);
