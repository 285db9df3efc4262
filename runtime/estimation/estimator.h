// What the files of the estimator share. Each needs only those that are listed before it.
#pragma once

#include "runtime/estimation/expectation.h"
#include "runtime/estimation/fit.h"
#include "runtime/estimation/optimise.h"
#include "runtime/estimation/part.h"

#include <math.h>

enum { MAX_PART_PARAMETERS = 2000 };

// A node whose table can change. The frames are as table_new makes them.
typedef struct {
  Node *node;
  double *frame;    // at the point that was set last
  double *expected; // the counts from the last E step
  double *prior;    // the made-up cases
  double *counts;   // both together
  double barrier;   // further cases in each cell, while the fit is kept from a limit

  const Part *parts; // of a linked node: one for each variant

  // For a written table, whose cells are coordinates.
  size_t first;
  double *before; // the frame that was in force
  bool *is_held;  // by row
} FittedNode;

// What is known of a parameter of linked nodes, in its spelling.
typedef struct {
  int n_parts;
  int *parts; // that it reaches, rising
  Extent range;
  double before, written, start; // the first is the value in force
  double precision;              // of the prior on its logarithm, for a slope that has one
  size_t coordinate;
  bool is_plain; // some number is just this parameter
  bool was_r2;   // it stands for the scale until the fit ends
} Unknown;

typedef struct Cluster Cluster;

typedef struct {
  Run *run;
  const Store *store;
  const FitOptions *options;
  Fit *fit;
  Arena *arena;
  Expectation *expectation;

  // The fit's model and its table of parameters, in which all that does not move counts as held.
  Model *model;
  Parameter *table;
  Model source;      // without its calibration
  Unknown *unknowns; // by parameter
  bool *answered;    // by node index
  bool *informed;    // by node index: there is a response at or below it
  bool *is_parent;   // by node index

  FittedNode *nodes;
  size_t n_nodes, cells;
  FittedNode **fitted; // by node index; or NULL
  Part *parts;
  size_t n_parts;

  // A point has the cells of the written tables, and then the coordinates of the clusters.
  size_t dimension;
  Cluster *clusters; // by stage
  size_t n_clusters;
} Estimator;

static inline double row_total(const Node *node, const double *frame, size_t row) {
  double total = 0;
  for (size_t s = 0; s < (size_t)node->n_states; s++)
    total += frame[s * node->n_rows + row];
  return total;
}

static inline void normalise_row(const Node *node, double *frame, size_t row) {
  double total = row_total(node, frame, row);
  for (size_t i = row; i < node_cells(node); i += node->n_rows)
    frame[i] /= total;
}

// The expected cases in a row of a part.
static inline double part_row_cases(const Estimator *e, const Part *part, size_t row) {
  return row_total(part->node, e->fitted[part->node->index]->expected, part_first_row(part) + row);
}

// unknowns.c: which nodes and parameters can move, and how far

// Returns false after an error.
bool find_unknowns(Estimator *e);

// Sets those that are not held to their start, and gives them their ranges. That is the written
// value, unless it makes a node invalid beside calibrated ones that are held.
void start_unknowns(Estimator *e);

// Gives each `r2` its spelling back, and all nodes their numbers.
void restore_spellings(Estimator *e);

// prior.c

// Returns false after an error.
bool make_priors(Estimator *e);

// The made-up cases' term of the objective, at the node's frame.
double prior_of_node(const FittedNode *fitted);

// A parameter's own term, and its first two derivatives.
typedef struct {
  double value, slope, bend;
} SlopePrior;

SlopePrior prior_of_slope(const Estimator *e, int parameter);

// written_tables.c: `x` and the like are whole points

// The written values, moved off the points that EM cannot leave. With a `stream` (see random.h)
// they are shaken too.
void written_start(const FittedNode *fitted, double *x, uint64_t *stream);

// Holds the rows in which nobody can be, after estimator_find_possible, and counts the free
// parameters of the rest.
void written_hold_rows(Estimator *e, FittedNode *fitted);

// Returns the gain. Each coordinate's weight becomes its expected information.
double written_maximise(const FittedNode *fitted, double *x, double *weights);

// Makes an extrapolated `x` valid, falling back on `safe`, which is.
void written_confine(const FittedNode *fitted, double *x, const double *safe);

// grid_units.c: the origins and units that grid skills lack

// Each is a pair of columns after those of the parameters: a shift of the grid's values, and a
// stretch. Variants of a skill that have a child in common have one pair.
typedef struct GridUnits GridUnits;

GridUnits *grid_units_find(Estimator *e, int *n_columns);

// The first column of the pair by which `skill` is measured in a part, whose node is that skill or
// a child of it; or NO_PARAMETER.
int grid_unit_in(const GridUnits *units, const Node *skill, const Part *part);

// held.c

// Holds the parameters that the data cannot tell, after estimator_find_possible.
void hold_redundant(Estimator *e);

// cluster.c: the M step for linked nodes

// The parameters that reach just the same parts are moved together. Clusters of one stage have no
// part in common.
struct Cluster {
  size_t first, count; // its coordinates
  int stage;
  bool is_rugged;

  // The rest is private.
  bool has_limits; // that may be no ranges
  const Estimator *e;
  const Unknown *reach; // any one's, for the parts
  struct Coordinate *coordinates;
  Extent *ranges;
  double *start;
  Curvature curvature;
};

// Also counts their parameters as free.
void make_clusters(Estimator *e);

// The start; with a `stream`, shaken.
void cluster_start(const Cluster *cluster, double *x, uint64_t *stream);

// The values in force, within the ranges.
void cluster_resume(const Cluster *cluster, double *x);

// Sets its parameters in the table.
void cluster_set(const Cluster *cluster, const double *x);

// Sets its parts from the table, and returns whether all are valid.
bool cluster_is_valid(const Cluster *cluster);

// Keeps an extrapolated `x` within its ranges, and near `safe`.
void cluster_confine(const Cluster *cluster, double *x, const double *safe);

// Works out the expected information at `x`, which was set last, and puts its diagonal in
// `weights`.
void cluster_weigh(Cluster *cluster, const double *x, double *weights);

// Moves `x`, which was set last, to the maximum of the expected log-likelihood plus the prior, and
// returns the gain. With `explore`, a rugged cluster is optimised from other starts too.
double cluster_maximise(Cluster *cluster, double *x, double *weights, bool explore);

// Whether the coordinate is at an end of its range.
bool cluster_is_at_edge(const Cluster *cluster, const double *x, size_t coordinate);

// Whether a move by this share of its reach, within its range, would make a part invalid.
bool cluster_is_near_limit(const Cluster *cluster, const double *x, size_t coordinate,
                           double share);

// Sets the barrier of the nodes that it reaches.
void cluster_set_barrier(const Cluster *cluster, double cases);

// The parameter that a coordinate stands for.
int cluster_parameter(const Cluster *cluster, size_t coordinate);

// ascent.c: accelerated EM

// Sets the model to `x` and makes an E step. Returns the objective, and leaves the log-likelihood
// in the fit.
double estimator_move(Estimator *e, const double *x);

// An E step in which all that is possible in a row is equally likely. A row then has expected cases
// if anyone can be in it. Returns false, with errors, if someone's responses are impossible.
bool estimator_find_possible(Estimator *e);

// run_each over the clusters, one stage after another.
void estimator_each_cluster(const Estimator *e, Run *run, void (*work)(void *context, size_t index),
                            void *context);

// Takes `x` from a start to a maximum, where it leaves the estimator. Appends the objective after
// each iteration to `history`, and returns whether it converged.
bool estimator_ascend(Estimator *e, double *x, GArray *history);

// Sets `x` to the start, or with a `stream` to a valid random point near it.
void estimator_start(Estimator *e, double *x, uint64_t *stream);

// Sets `x` to a valid point at or near the values in force.
void estimator_resume(Estimator *e, double *x);

// maxima.c

// Takes `x` to the best maximum of all starts, where it leaves the estimator.
void find_maximum(Estimator *e, double *x);

// findings.c

// Lists the estimates and what else there is to tell, for the estimator at `x`.
void list_findings(Estimator *e, const double *x);

// falls.c

void list_falls(Estimator *e);

// standard_errors.c

// Returns false, with an error, if there are too many free parameters for them.
bool standard_errors_are_affordable(Estimator *e);

// Gives the estimates theirs. Returns false after an error.
bool find_standard_errors(Estimator *e);
