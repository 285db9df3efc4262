// The rows of a table in which some parents are held to some of their states.
#pragma once

#include "runtime/model/model.h"

// A zeroed Slice has all rows.
typedef struct {
  bool left_out[MAX_PARENTS][MAX_STATES];
} Slice;

// The first row of the slice from `row` on, or node->n_rows if there is none.
size_t slice_next(const Slice *slice, const Node *node, size_t row);
