// Templates and loops as they are written. The compiler knows only what it has made of them, which
// is nothing for a template that no task uses yet.
#pragma once

#include "compiler/expand/instances.h"
#include "servers/lsp/workspace.h"

// A template's placeholder is written `Name`, or `Name: default`.
static inline const Expr *placeholder_of_entry(const Expr *entry) {
  return entry->label ? entry->label : entry;
}

// Gets a name in a template, a loop or a task's arguments. `binder` is the placeholder or variable
// that the part before any dot means, or NULL.
typedef void (*NameVisitor)(void *context, const Stmt *stmt, const Expr *name, const Expr *binder);
void generators_visit(const Compilation *compilation, NameVisitor visit, void *context);

// Appends a Use for each name that means a placeholder or variable.
void generators_add_uses(const Compilation *compilation, GArray *uses);

// The file that an `import`, a loop or `calibration` has read, or NULL.
const Tree *file_named_by(const Compilation *compilation, const Stmt *stmt);

typedef struct {
  const SourceSheet *sheet; // NULL for none
  int index;
} SheetColumn;

// The column that a name in `stmt`, such as `row.Stem`, means.
SheetColumn column_named_by(const Compilation *compilation, const Stmt *stmt, const Expr *name);
