// A node's parameters as Peanut keeps them: R expressions, the arguments of CPTtools' calcDPCTable.
#pragma once

#include "runtime/model.h"

// Whether Peanut would get this node's table from the parameters.
bool peanut_can_rebuild(const Node *node);

// Takes a field's name and its expression.
typedef void (*PeanutSink)(void *context, const char *field, const char *expression);

// Gives `sink` link, rules, Q, lnAlphas, betas and, under normalLink, linkScale, for a node that
// Peanut can rebuild. Vectors are named by `parents`.
void peanut_parameters(const Node *node, const char *const *parents, PeanutSink sink,
                       void *context);
