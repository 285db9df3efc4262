// The proof that a rename has changed names and nothing else.
#pragma once

#include "runtime/model.h"

// Compares two checked models node by node, in the order of declaration, and returns the first node
// of `before` whose parents, states or numbers differ, or NULL. States may differ in name only if
// `states_renamed`.
const Node *find_changed_node(const Model *before, const Model *after, bool states_renamed);
