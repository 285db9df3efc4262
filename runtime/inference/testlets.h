// Testlets, each folded into one item for the many E steps of a fit.
//
// A testlet is a hidden skill, its context, whose children are all leaves. If its items show few
// patterns of responses, the context is summed out once for each pattern, and not for each person.
// That leaves a smaller model, in which an item with a state for each pattern has the context's
// index, and the testlet's own items have no responses.
#pragma once

#include "runtime/inference/network.h"
#include "runtime/inference/store.h"

typedef struct Testlets Testlets;

// NULL if none is worth folding. The network and the store must outlive it.
Testlets *testlets_new(Arena *owner, const Network *network, const Store *store);

// The same people, in the smaller model.
const Store *testlets_store(const Testlets *testlets);

// Gives the smaller model's network all its tables, from those of the whole one. Returns false if a
// pattern is impossible somewhere, or nearly so: only logarithms are then safe.
bool testlets_load(Run *run, Testlets *testlets, Network *smaller);

// Turns that network's expected counts into those of the whole one, which must be zeros.
void testlets_count(Run *run, Testlets *testlets, const Network *smaller,
                    const double *smaller_counts, double *counts);
