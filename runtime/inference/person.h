// What one person was seen to do.
#pragma once

#include "runtime/model/model.h"

typedef struct {
  int node, state;
} Answer;

// An uncertain response: for each of the node's states, the chance of what was seen, from 0 to 1.
typedef struct {
  int node;
  const double *weights;
} Likelihood;

// A node has at most one answer or likelihood, and neither if there was no response to it.
// Those about groups are among them.
typedef struct {
  const Answer *answers;
  size_t count;
  double weight;
  const Likelihood *likelihoods;
  size_t n_likelihoods;
  bool informs_all; // see lanes.h
} Person;

// The answers and then the likelihoods, as one list of nodes.
static inline size_t person_size(const Person *person) {
  return person->count + person->n_likelihoods;
}

static inline int person_node(const Person *person, size_t k) {
  return k < person->count ? person->answers[k].node : person->likelihoods[k - person->count].node;
}

// What is known of a group is no response.
static inline bool person_has_response(const Model *model, const Person *person) {
  for (size_t k = 0; k < person_size(person); k++)
    if (model->nodes[person_node(person, k)].kind != NODE_GROUP)
      return true;
  return false;
}

// For a person who is being put together in arrays with room: adds a likelihood, or for NULL
// `weights` an answer.
static inline void person_add(Person *person, int node, int state, const double *weights) {
  if (weights)
    ((Likelihood *)person->likelihoods)[person->n_likelihoods++] = (Likelihood){node, weights};
  else
    ((Answer *)person->answers)[person->count++] = (Answer){node, state};
}

// Adds what `from`, who may have the same arrays, has for the nodes that are `kept`.
static inline void person_add_kept(Person *person, Person from, const bool *kept) {
  for (size_t k = 0; k < from.count; k++)
    if (kept[from.answers[k].node])
      person_add(person, from.answers[k].node, from.answers[k].state, NULL);
  for (size_t k = 0; k < from.n_likelihoods; k++)
    if (kept[from.likelihoods[k].node])
      person_add(person, from.likelihoods[k].node, 0, from.likelihoods[k].weights);
}
