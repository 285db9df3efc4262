// A three-way merge, by parameter, of a draft's unsaved changes into files that have changed since.
#pragma once

#include "compiler/rewrite/edit.h"

// A change that was not made, because the files have changed the same thing or have no room for it.
typedef struct {
  char *id;            // the same in another merge, as long as all the rest is
  char *subject;       // a node's name, or "rubric NAME"
  char *name, *mine;   // the parameter, and its value in the draft
  char *theirs;        // what the files now say, or NULL if the change does not fit
  char *why_unfitting; // or NULL
} Clash;

// Makes the net changes of `mine` in `theirs`; neither may have errors. A clash whose id is among
// `insisted`, which ends with NULL, is settled for `mine`. Returns all other Clashes.
GPtrArray *draft_merge(Draft *theirs, const Draft *mine, const char *const *insisted);
