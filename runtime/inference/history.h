// One person after each of their responses, and what each response says for a hypothesis.
//
//   history_set(history, person, order);
//   scores_fill(scores, history->people, history->count + 1, 0);
//
// With p[k] the skill's posterior for people[k], the weight of evidence of responses[k] is
// hypothesis_log_odds(h, p[k + 1]) - hypothesis_log_odds(h, p[k]).
#pragma once

#include "runtime/inference/person.h"

typedef struct {
  const Node *node;
  int state;             // of an answer
  const double *weights; // of a likelihood; NULL for an answer
} HistoryEntry;

// Groups are no responses: they are known from the start.
typedef struct {
  size_t count;
  HistoryEntry *responses;
  Person *people; // count + 1: people[k] has the first k responses

  // The rest is private.
  const Model *model;
  HistoryEntry *by_node; // without their nodes between people
  Answer *answers;
  Likelihood *likelihoods;
} History;

History *history_new(const Model *model, Arena *arena);

// `order` has the nodes of all the person's answers and likelihoods, perhaps among others, and ends
// with -1. The likelihoods' weights must last while the history is read.
void history_set(History *history, const Person *person, const int *order);

// Appends a response as a cell would hold it: "Correct", or "{Correct 0.8, Incorrect 0.2}".
void history_append_response(GString *out, const HistoryEntry *response);

// That a skill is in `state` or a better one.
typedef struct {
  const Node *skill;
  int state;
} Hypothesis;

// `state` is a state's name in any letter case, or for a grid a value. Returns NULL, or what is
// wrong with it.
const char *hypothesis_read(Arena *arena, const Node *skill, const char *state, Hypothesis *out);

// In centibans, from the probabilities of the skill's states. It is infinite for a certainty.
double hypothesis_log_odds(Hypothesis hypothesis, const double *probabilities);
