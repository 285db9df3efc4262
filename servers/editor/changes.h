// The changes that the page asks for, and a log of them for when the file changes underneath.
#pragma once

#include "compiler/rewrite/edit.h"

#include "base/json.h"

typedef enum { CHANGE_MADE, CHANGE_REFUSED, CHANGE_MALFORMED } ChangeResult;

// Does what a request with the action "change", "undo" or "redo" says. What was done is added to
// `log`, a JSON array. A change has
//   setting             a field's name, or "row" for a row of a written table, or "site"
//   at, site            for a site: which of the node's numbers, and which of that one's sites
//   step, parent, row   numbers, where they apply; -1 or none for every one
//   value               a number; a name; a state's number; an array of parents or probabilities
//   in_rubric, rescale  true or false; the second divides a row by its sum
ChangeResult changes_make(Draft *draft, const json_t *request, json_t *log);

// Does all of the log again in another draft. Returns NULL, or the entry that could not be done
// there: its node is gone or has other states or parents, or the checker refuses it.
const json_t *changes_replay(Draft *draft, const json_t *log);

// A member of a JSON object, or "" where it is not a string.
const char *member_text(const json_t *object, const char *name);
