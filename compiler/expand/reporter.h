// Says each mistake once, however many nodes, rows or tasks it reaches, and at the place to fix it:
// the cell or argument if that is at fault, and otherwise the source. The other place is a note.
#pragma once

#include "compiler/expand/instances.h"

typedef struct Reporter Reporter;

Reporter *reporter_new(Arena *arena, Diagnostics *diagnostics);

// Adds to each message how many rows it concerns.
void reporter_finish(Reporter *reporter);

typedef struct {
  Span span;            // in the source
  const Binding *scope; // of the instance that is wrong, or NULL
  const Expr *culprit;  // a bound value, if that is what is wrong
} Mistake;

// Returns NULL if it has been said already.
Diagnostic *reporter_add(Reporter *reporter, Mistake mistake, Code code, const char *message);
