// A store's cases, made ready for the many E steps of a fit.
//
// Nodes whose responses enter the same table are tied into bundles, and each step first multiplies
// out the likelihood of every pattern of responses to a bundle. A person then costs one row for
// each bundle, in place of one for each response. This is the method of the Four Russians.
#pragma once

#include "runtime/inference/lanes.h"
#include "runtime/inference/store.h"

typedef struct Bundles Bundles;

// Adds the patterns' rows to the network's numbers, so it must come before any counts are made.
// NULL where the shared schedule is dear, or the cases are few or would take more than
// `most_bytes`.
Bundles *bundles_new(Arena *owner, Network *network, const Store *store, size_t most_bytes);

// Multiplies the rows out from the network's tables. Returns false if one comes too near
// underflow: bundles_people may then not be used.
bool bundles_multiply(const Bundles *bundles);

// A block's people as the lanes take them. NULL if the block has someone who needs
// more than the shared schedule.
const Person *bundles_people(const Bundles *bundles, size_t index);

// Moves the patterns' expected counts to the nodes' tables.
void bundles_share_counts(const Bundles *bundles, double *counts);
