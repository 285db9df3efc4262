// The information that is missing because skills are not observed, summed over people on all cores.
#pragma once

#include "runtime/inference/cell_scores.h"
#include "runtime/inference/network.h"
#include "runtime/inference/store.h"

// See expectation_score_covariance. The network's query must be `counting`.
bool information_missing(Run *run, const Network *network, const Store *store,
                         const CellScores *by_node, size_t n_parameters, double *matrix);
