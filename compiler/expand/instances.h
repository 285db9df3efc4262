// An instance is a statement of a template or loop, copied for one task or row with its
// placeholders, variables and cells filled in. The checker takes instances as if they had been
// written out.
//
// Every part of a copy keeps the span of what it was copied from, so the span of a filled-in value
// holds `row.Difficulty` and not the number. Where the number stands is the value's origin.
#pragma once

#include "compiler/load/source_sheet.h"

typedef enum {
  BINDING_TASK,        // starts a template's bindings; it has no name
  BINDING_PLACEHOLDER, // to an argument or default
  BINDING_ENTRY,       // a loop's variable, to an entry of a list
  BINDING_ROW,         // a loop's variable, to a row of a sheet
} BindingKind;

// A scope is its innermost binding, or NULL at the top level.
typedef struct Binding {
  BindingKind kind;
  int row;
  SourceSheet *sheet;
  const char *entry;           // the name that the entry comes to
  const Expr *name;            // where it is declared
  const Expr *value;           // as written; for a task, its name
  const struct Binding *scope; // in which `value` is written
  const struct Binding *outer;
} Binding;

// The binding of the first `length` bytes of `name`, or NULL.
static inline const Binding *find_binding(const Binding *scope, const char *name, size_t length) {
  for (; scope; scope = scope->outer) {
    const char *own = scope->name ? scope->name->text : NULL;
    size_t same = 0; // names are short, and asked for at every cell: strncmp takes longer
    while (own && same < length && own[same] == name[same])
      same++;
    if (own && same == length && !own[length])
      return scope;
  }
  return NULL;
}

// What a Stmt with `is_instance` is the start of.
typedef struct {
  Stmt stmt;
  const Stmt *written;
  const Binding *scope;
  const Stmt *template; // of a task that has one. The copy then has no `value` and no `parents`.
} Instance;

// What an Expr with `is_bound` is the start of.
typedef struct {
  Expr expr;
  const Expr *given;        // the argument, default or entry of a list; NULL for a cell
  const SourceSheet *sheet; // or NULL
  int row, column;
  const char *placeholder; // through which it came, or NULL
} BoundExpr;

// Each is NULL for what stands as it was written.
static inline const Instance *instance_of(const Stmt *stmt) {
  return stmt && stmt->is_instance ? (const Instance *)stmt : NULL;
}

static inline const BoundExpr *bound_of(const Expr *expr) {
  return expr && expr->is_bound ? (const BoundExpr *)expr : NULL;
}

// The statement in the source: itself, unless it is an instance.
static inline const Stmt *stmt_written(const Stmt *stmt) {
  return instance_of(stmt) ? instance_of(stmt)->written : stmt;
}

// The text of the cell that it came from, or NULL.
static inline const char *expr_cell(const Expr *expr) {
  const BoundExpr *bound = bound_of(expr);
  return bound && bound->sheet ? source_sheet_cell(bound->sheet, bound->row, bound->column) : NULL;
}

#define CELL_VALUE_HINT                                                                            \
  "a cell holds one number or the name of a let, and is empty or NA to leave a field out"

// Where a value stands: its cell, argument or entry, or else its own span. For one of several
// names in a cell, it is that name if the cell spells it so.
Span expr_origin(const Expr *expr);

// The outermost expression with just that span in a statement or in those inside it, or NULL.
const Expr *stmt_find_expr(const Stmt *stmt, Span span);
