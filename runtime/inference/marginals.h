// Nodes' distributions before any response.
#pragma once

#include "runtime/base/diag.h"
#include "runtime/model.h"

// Returns the probabilities of the states of `count` nodes from index `first` on, one node after
// another; the caller frees them. NULL, with an error, if a node's ancestors are too dense.
double *marginals_new(const Model *model, int first, int count, Diagnostics *diagnostics);
