// The shared schedule, run for up to LANES people at a time, one in each lane of the processor's
// vectors.
#pragma once

#include "runtime/inference/network.h"

typedef struct LaneTables LaneTables;

LaneTables *lane_tables_new(const Network *network, Arena *arena);

// Here an answer names one of the network's Evidence, and a piece of it in place of a state. The
// tables of the network's `picking` come first.
void lanes_infer(LaneTables *tables, const Person *people, int count, double loglik[LANES]);

// Whether the person is sure to have a response at or below every variable. Setting their
// `informs_all` to that saves lanes_count some work.
bool lanes_informs_all(const Network *network, const Person *person);

// These are as in beliefs.h.
void lanes_marginal(const LaneTables *tables, int node, int lane, double *probabilities);
void lanes_count(LaneTables *tables, const Person *person, int lane, double *counts);
