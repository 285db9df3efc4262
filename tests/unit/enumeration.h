// Small random networks and people, and what enumeration of the joint distribution says of them.
#pragma once

#include "runtime/inference/person.h"
#include "tests/unit/unit.h"

enum { MOST_NODES = 8, MOST_STATES = 4, TRIAL_PEOPLE = 7 };

typedef struct {
  Compilation *compilation;
  const Model *model;
  double *frames[MOST_NODES];
  bool observed[MOST_NODES], reported[MOST_NODES];
  Person people[TRIAL_PEOPLE];

  Answer answers[TRIAL_PEOPLE][MOST_NODES];
  Likelihood likelihoods[TRIAL_PEOPLE][MOST_NODES];
  double weights[TRIAL_PEOPLE][MOST_NODES][MOST_STATES];
} Trial;

// The trial's number decides whether it has groups, likelihoods, and responses so unlikely that
// only logarithms can hold them.
Trial *trial_new(GRand *random, int number);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

// Steps through all combinations of states, from all 0. False after the last.
bool trial_next_states(const Trial *trial, int *states);

size_t trial_cell(const Node *node, const int *states);

// The probability of the states and the person's responses, given their groups.
long double trial_joint(const Trial *trial, const Person *person, const int *states);
long double trial_likelihood(const Trial *trial, const Person *person);

// Whether the node is no group, and it or a descendant has a response.
bool trial_is_counted(const Trial *trial, const Person *person, int node);
