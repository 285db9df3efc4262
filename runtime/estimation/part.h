// A part is one variant of a linked node, as a function of the parameters that are being fitted.
#pragma once

#include "runtime/model/numbers.h"

// Probabilities count as at least this where their logs are weighed, so that 0 gives no infinity.
#define SMALLEST_PROBABILITY 1e-280

typedef struct {
  Node *node;
  int variant;
  int count;
  const int *parameters; // indices into the table, rising; all derivatives are in this order
  const Parameter *table;
} Part;

static inline const Node *part_variant(const Part *part) {
  return node_variant(part->node, part->variant);
}

// Where its rows start in the node's frame.
static inline size_t part_first_row(const Part *part) {
  return (size_t)part->variant * part_variant(part)->n_rows;
}

// Lists those of its parameters that are not held.
Part part_new(Node *node, int variant, const Parameter *table, Arena *arena);

// Takes the table's values. All else here works on what was set last.
void part_set(const Part *part);

// Whether the checker would take its numbers.
bool part_is_valid(const Part *part);

// Whether a minimum, a maximum or a user's rule can give it kinks and several maxima.
bool part_is_rugged(const Part *part);

// The sum over its cells of counts times the log of the probability, and the gradient of that.
// `counts` is a frame of the whole node. It is -inf where the part is not valid.
double part_objective(const Part *part, const double *counts, double *gradient);

// Turns derivatives by the variant's numbers, which it overwrites, into those by the parameters.
void part_pass_back(const Part *part, double *by_number, double *gradient);
