// The message for a tree that is too dense.
#pragma once

#include "runtime/inference/plan.h"

enum { MOST_DENSE_PEOPLE = 5 }; // worth naming, since their messages are long and much alike

// Adds an error about a person who has no plan; or if they have one, no plan for a profile.
// `subject` starts it, as in "the network is"; `file` and `line` are as in diag_add_at.
void density_report(const Network *network, const Person *person, const char *subject,
                    const char *file, size_t line, Diagnostics *diagnostics);
