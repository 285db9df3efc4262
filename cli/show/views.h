// The views of `pnet show`. Each fills a grid, and takes a Showing as its context.
#pragma once

#include "cli/cli.h"

typedef struct {
  const Compilation *compilation;
  const Node *node; // NULL for a view of the whole model
  Slice slice;
  int digits;
} Showing;

// table_views.c
void view_frame(Grid *grid, const void *context);
void view_array(Grid *grid, const void *context);
void view_theta(Grid *grid, const void *context);

// steps_view.c
void view_steps(Grid *grid, const void *context);

// marginal.c: of the node, or of all nodes. It can be refused, so it prints for itself.
Status print_marginals(const Showing *showing, bool csv);

// overview.c
void view_qmatrix(Grid *grid, const void *context);
Status print_summary(const Compilation *compilation);
