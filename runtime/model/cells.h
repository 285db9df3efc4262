// What the text of a cell means to a node. The checker and the response reader both ask here.
#pragma once

#include "runtime/model/model.h"

// A text as a number, the way that a model or an option writes one; or NAN.
double cell_number(const char *text);

// A key under which texts are equal if they differ in letter case alone, or are the same number.
const char *cell_key(Arena *arena, const char *text);

// The index of the first of `list` that has the same key as `text`, or -1.
int cell_find(Arena *arena, CellTexts list, const char *text);

// The state of a measurement under the node's bounds, or -1 outside them. An inner bound belongs to
// the interval above it in value, unless it is repeated: then it has a state of its own.
int node_measured_state(const Node *node, double value);

// Whether a number is read as a value on the node's grid; and the state nearest to that, or -1
// beyond the grid.
bool node_takes_values(const Node *node);
int node_nearest_state(const Node *node, double value);

// Whether a whole number is read as a state's position, counted from the lowest.
bool node_takes_scores(const Node *node);

// What `text` would be to the node, with its article: "a state", "a code", "an option",
// "a measurement", "a value", or "a score" where the lowest is `lowest`. NULL if it is none of
// these, and so free to mean "not observed".
const char *node_cell_meaning(Arena *arena, const Node *node, const char *text, int lowest);
