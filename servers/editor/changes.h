// The changes that the page asks for, and their merging into files that have changed underneath.
#pragma once

#include "compiler/rewrite/edit.h"

#include "base/json.h"

// Reads the `change` of a request for its `node`, and returns false if that is malformed. The
// result points into the request and into `row`. A change has
//   setting             a field's name, or "row" for a row of a written table, or "site"
//   at, site            for a site: which of the node's numbers, and which of that one's sites
//   step, parent, row   numbers, where they apply; -1 or none for every one
//   value               a number; a name; a state's number; an array of parents or probabilities
//   in_rubric, rescale  true or false; the second divides a row by its sum
bool changes_read(const Model *model, const json_t *request, Change *change,
                  double row[MAX_STATES]);

// Merges as draft_merge does. `sides`, which may be NULL, has "mine" or "theirs" for the id of each
// clash that the user has settled. Returns NULL if that is all of them, and else those that are
// not settled for mine, as an array of objects with the members of a Clash.
json_t *changes_merge(Draft *theirs, const Draft *mine, json_t *sides);

// A member of a JSON object, or "" where it is not a string.
const char *member_text(const json_t *object, const char *name);
