// Whether numbers that were not written one by one, but picked, calibrated or fitted, make a table.
#pragma once

#include "base/run.h"
#include "runtime/model/model.h"

// For a linked node without groups, or a variant: the kind of the first number that is out of its
// range, or PARAMETER_KINDS.
ParameterKind variant_out_of_range(const Node *variant);

// Whether it has none of the faults below.
bool variant_is_valid(const Node *variant);

// What is wrong with a linked node in the first variant that has a fault, to follow its name: "has
// a slope below 0 for Rater: Bob". NULL if nothing is. `kind` gets the numbers to look at.
const char *node_fault(Run *run, Arena *arena, const Node *node, ParameterKind *kind);
