// Calibrating a model to responses: one estimator, over the model's table of parameters.
// docs/estimation.md has the method.
#pragma once

#include "base/run.h"
#include "runtime/inference/store.h"
#include "runtime/model/parameters.h"

enum { DEFAULT_MOST_ITERATIONS = 5000, FEW_CASES = 5 };
#define DEFAULT_TOLERANCE 1e-7

typedef struct {
  bool skills, items; // the kinds of node that may change
  int most_iterations;
  double tolerance;           // the gain of an M step that counts as none
  const double *prior_weight; // in place of every node's; or NULL
  bool standard_errors;
  bool covariance;   // beside those
  int random_starts; // beside the model's own values
  uint64_t seed;     // of those
} FitOptions;

// Values are in the spelling of the source.
typedef struct {
  const Node *node; // for a shared number, the first that it reaches
  const Parameter *parameter;
  size_t row; // these two for a cell of a table
  int state;
  double before, after;
  double se;        // or NAN
  bool ran_off;     // the responses do not hold it: it is at an edge, or went far over flat ground
  bool is_at_edge;  // of its range, and so it has no standard error
  bool is_singular; // nor has one along which the information is singular
} Estimate;

typedef enum {
  HELD_REDUNDANT,  // its partner can undo any change of it
  HELD_LOCATION,   // it sets the origin of a grid,
  HELD_UNIT,       // or its unit
  HELD_UNINFORMED, // no response bears on it
  HELD_IMPOSSIBLE, // a row whose parents cannot occur together
  HELD_CONSTANT,   // a number in arithmetic with a shared one; it has no parameter
} HeldReason;

// What the data cannot tell.
typedef struct {
  HeldReason reason;
  const Node *node;
  const Parameter *parameter, *partner;
  ParameterKind kind;
  size_t row; // of a written table
  double value;
} Held;

typedef struct {
  const Node *node;
  size_t row;
  double cases;
} ThinRow;

// A node whose higher states are rarer where a parent is higher.
typedef struct {
  const Node *node;
  int parent;

  // One that does so overall, against its source, has the mean score from 0 to 1 in the upper
  // and the lower half of the parent. For `?` rows, these are the two rows' chances.
  bool is_reversed;
  double higher, lower;
  size_t higher_row, lower_row;
  int state;

  // In place of all those, an item that it runs against (see halves.h); or NULL.
  const Node *opposite;
} Fall;

typedef struct {
  Model model; // a copy with the fitted numbers, which needs the original to live on
  bool converged;
  GArray *objective; // of double: after each iteration
  double loglik_before, loglik;
  double cases;  // the weights of the people with a response
  size_t n_free; // parameters, where a written row has one less than it has cells above 0
  double aic, bic;
  int starts, starts_at_best;

  // The least and most `prior_weight` of the fitted nodes, and what else the prior has.
  double least_weight, most_weight;
  bool has_unlearnt_prior, has_slope_prior;

  GArray *estimates;  // of Estimate, in the order of the table of parameters
  double *covariance; // if asked for: a row for each of those; NAN where one has no standard error
  GArray *held;       // of Held
  GArray *unreached;  // of Answer: states of fitted nodes that nobody was seen in
  GArray *thin_rows;  // of ThinRow: rows of written tables with fewer than FEW_CASES expected cases
  GArray *falls;      // of Fall
  Arena arena;
} Fit;

// Fits the store's model, which is left as it is. Returns NULL after errors, or if it is cancelled.
Fit *fit_run(Arena *owner, Run *run, const Store *store, const FitOptions *options);
