// A node's resolved settings in words, for whatever shows them to a person.
#pragma once

#include "runtime/model/model.h"

typedef enum {
  PART_PARENTS,   // "(Reading, Number)"
  PART_RULE,      // "Compensatory"
  PART_THRESHOLD, // "(Reading: Medium)"
  PART_ALPHA,     // "(Reading: 1.2, Number: 0.8)", or "1.2"
  PART_BETA,      // with `shift` added
  PART_COUNT,
} StepPart;

extern const char *const step_part_names[PART_COUNT];

typedef struct {
  const char *name;
  ParameterKind kind;
  double value;
} LinkNumber;

// Those of r2, scale, guess and slip that the node has, with the first variant's values. Returns
// their number.
int describe_link(const Node *node, LinkNumber numbers[4]);

// What one of those, or the shift, comes to in a variant.
double link_number_value(const Node *node, int variant, LinkNumber number);
double link_number_se(const Node *node, int variant, LinkNumber number);

// Appends one part of a step. Returns false, and appends nothing, where the step has no such part.
// For a node with groups, pass one of its variants.
bool describe_step_part(GString *out, const Node *node, int step, StepPart part, int digits);

// The groups that a value differs by, with bit 1 << g for the node's group g. These need the table
// of parameters.
unsigned link_number_groups(const Node *node, LinkNumber number);
unsigned step_part_groups(const Node *node, int step, StepPart part);

// The rows of a written table that are calibrated, and those that are still to be learnt.
typedef struct {
  size_t calibrated, unlearnt;
} RowCounts;

RowCounts count_rows(const Node *node);
