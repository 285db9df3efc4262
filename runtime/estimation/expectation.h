// The E step: the log-likelihood of all people, and the expected counts of all tables.
#pragma once

#include "base/run.h"
#include "runtime/inference/cell_scores.h"
#include "runtime/inference/store.h"

typedef struct Expectation Expectation;

// Starts with the tables of the store's model. The store must outlive it. Returns NULL if the run
// is cancelled; or with an error if there is no response, if the tables are too large (with room
// for a few frames of each), or if someone's responses are too dense.
Expectation *expectation_new(Arena *owner, Run *run, const Store *store);

// Takes a node's table anew, from a frame as table_new makes it. Different nodes may be loaded at
// the same time. Any node will do: one that has no column at or below it is passed by.
void expectation_load(Expectation *expectation, int node, const double *frame);

// Returns the log-likelihood under the tables that were loaded last, given the groups that were
// observed; it is -inf if anyone's responses are impossible. The sums are made in an order that
// depends on the store alone. If the run is cancelled, the results mean nothing.
double expectation_run(Run *run, Expectation *expectation);

// Writes a node's expected counts from the last run into a frame. They count only the people who
// have a response at or below the node. A group's are the weights of those observed in each state.
// Different nodes may be read at the same time.
void expectation_read_counts(const Expectation *expectation, int node, double *frame);

// Calls `visit` for each case in turn, while expectation_read_counts gives that case's counts
// alone. Those of the last run are lost.
void expectation_each_case(const Run *run, Expectation *expectation,
                           void (*visit)(void *context, const Person *person), void *context);

// Adds an error for each person whose responses were impossible in the last run, up to a limit.
void expectation_name_impossible(Expectation *expectation, Diagnostics *diagnostics);

// The missing information of Louis's identity, under the tables that were loaded last. It fills the
// whole n_parameters by n_parameters matrix with the sum over people of weight times the posterior
// covariance of the complete-data score: the sum of `by_node` over the cells that the counts count.
// So -Hessian(log-likelihood) = -Hessian(sum of count * log p) - matrix. Groups' scores are passed
// by, and so are the slopes of cells whose probability is 0. Returns false if the run is cancelled,
// or with an error if it would pass the budget, the matrix included.
bool expectation_score_covariance(Run *run, Expectation *expectation, const CellScores *by_node,
                                  size_t n_parameters, double *matrix);
