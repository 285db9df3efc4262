// A three-way merge, by parameter, of a draft's unsaved changes into files that have changed since.
#pragma once

#include "compiler/rewrite/edit.h"

// A change that was not made, because the files have changed the same thing or have no room for it.
typedef struct {
  const char *id;            // the same in another merge, as long as all the rest is
  const char *subject;       // a node's name, or "rubric NAME"
  const char *name, *mine;   // the parameter, and its value in the draft
  const char *theirs;        // what the files now say, or NULL if the change does not fit
  const char *why_unfitting; // or NULL
} Clash;

// Makes the net changes of `mine` in `theirs`; neither may have errors. A clash whose id is among
// `insisted`, which ends with NULL, is settled for `mine`. Returns all other Clashes.
GPtrArray *draft_merge(Arena *arena, Draft *theirs, const Draft *mine, const char *const *insisted);
