// What a learner can be given next: each task that has items, and each top-level item.
#pragma once

#include "runtime/inference/outcomes.h"
#include "runtime/inference/plan.h"

enum { NO_CANDIDATE = -1, NO_FAMILY = -1 };

typedef struct {
  const char *name;
  const Task *task; // NULL for a top-level item
  int n_items;
  int *items; // by node index, parents first
  int family; // or NO_FAMILY
} Candidate;

// Candidates that have the same parents outside themselves, and no children outside. While nothing
// within one is observed, its outcome depends on all else through those parents alone.
typedef struct {
  Joint parents; // a task's own groups are among them
  const int *members;
  Outcomes outcomes; // a row for each combination of the parents' states, and a task a member
} Family;

typedef struct {
  int count, n_families;
  Candidate *list;  // as declared
  int *owners;      // by node index: the candidate that it is an item or skill of, or NO_CANDIDATE
  Family *families; // those with like parents lie together
} Candidates;

// The network must use all nodes. A candidate has no family if its table would be too large, or if
// the tables would pass `most_bytes` with it.
Candidates candidates_find(Arena *arena, const Network *network, size_t most_bytes);

// Its own, or its task's.
bool item_has_label(const Node *item, const char *label);
