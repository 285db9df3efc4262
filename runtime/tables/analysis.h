// Properties of a node's table, for the checker. Rows are numbered as in the frame.
#pragma once

#include "base/run.h"
#include "runtime/model/model.h"

typedef struct {
  int step;
  size_t row;
} StepRow;

// The first place where a user's rule gives a Z that is not finite.
bool analysis_find_infinite_z(Run *run, const Node *node, StepRow *found);

// The first place where the Z of a node under directLink is no probability.
bool analysis_find_improper_z(Run *run, const Node *node, StepRow *found);

// The first place where a step's Z does not lie strictly below that of the next lower step.
// The steps must agree in all but beta.
bool analysis_find_crossing(Run *run, const Node *node, StepRow *found);

// Whether that needs no rows, and so no values of the parents.
bool betas_decide_crossing(const Node *node);

// The chance of `state` or a higher one is `higher_p` in `higher_row`, and more, `lower_p`, in
// `lower_row`, which differs only in that `parent` is one state lower.
typedef struct {
  int parent, state;
  size_t higher_row, lower_row;
  double higher_p, lower_p;
} Dip;

typedef struct {
  uint32_t unused_parents; // a bit for each parent that changes no probability, groups aside
  bool has_dip;            // looked for only in written tables and under users' rules
  Dip dip;
} TableFindings;

TableFindings analysis_of_table(Run *run, const Node *node, bool find_unused, bool find_dip);
