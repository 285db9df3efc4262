// A junction tree for one pattern of responses. Whatever was answered picks its rows and is no
// variable, and a node takes part only if it is reported, or is answered, or has such a descendant.
#pragma once

#include "runtime/inference/network.h"

// The part of a node's table that the answers leave.
typedef struct {
  int node;
  uint32_t cells;
  CellMap map; // from the schedule's table to the network's; without offsets where they are alike
} Factor;

typedef struct {
  int n_variables;
  const Node *const *variables; // in the order of elimination
  int first_reported;           // under REPORTED_LAST, the reported ones are those from here on
  size_t n_factors;
  const Factor *factors;
  Schedule schedule; // with a scope for each factor, then each likelihood, then each joint
} Plan;

typedef enum {
  ANY_ORDER,
  REPORTED_LAST, // for the most probable combination of the reported nodes
} PlanKind;

// Makes plans on one thread, and keeps them for people with the same pattern until it has `bytes`.
typedef struct Planner Planner;

enum { FEW_PLANS = 1 << 20 }; // bytes

Planner *planner_new(Arena *owner, const Network *network, PlanKind kind, size_t bytes);

// The plan for anyone with answers and likelihoods for the same nodes in the same order, which may
// be any that the network uses. It lasts until the planner's next. NULL if it is too dense.
const Plan *planner_plan(Planner *planner, const Person *person);

// Different nodes, by index, whose posterior together is wanted.
typedef struct {
  int count; // below MAX_SCOPE
  const int *nodes;
} Joint;

// A plan that also has a table for each of the joints. It is never cached.
const Plan *planner_plan_joints(Planner *planner, const Person *person, const Joint *joints,
                                size_t count);

// What makes a person's tree too dense.
typedef struct {
  double cells, clique_cells; // at least, in all; and in the largest table
  int clique_size, n_tables;
  const Node **clique; // that table's nodes
  const Node **tables; // the nodes that take part
} Density;

// For a person who has no plan. It lasts as a plan does.
Density planner_density(Planner *planner, const Person *person);
