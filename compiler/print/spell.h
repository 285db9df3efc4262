// Source text for what has none: instances, and numbers that follow from others. It is plain, and
// gets its layout from the printer.
#pragma once

#include "compiler/blocks.h"

// Appends an operation on one or two operands' texts, with parentheses around those that need them.
// The second is NULL where there is none.
void spell_operation(GString *out, Opcode op, const char *first, const char *second);

// `names` maps the first child of a call of `shared` to a name that stands for the call; it may be
// NULL. The expression's own label is left out.
void spell_expr(GString *out, const Expr *expr, GHashTable *names);

// A node or task with all that it holds. A node that is named after a cell gets that as its column.
void spell_declaration(GString *out, const Stmt *stmt, GHashTable *names);
