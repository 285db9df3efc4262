// Words for where a node's values come from: lines, cells, arguments and calibration rows.
#pragma once

#include "compiler/compile.h"
#include "runtime/model/resolved.h"

// Each function adds clauses to `text`.
typedef struct {
  const Compilation *compilation;
  const Node *node;
  int variant;
  int digits;
  GString *text;
  GHashTable *rows; // of the calibration sheet, by key: the row's number + 1
  Arena *arena;
} Provenance;

Provenance provenance_new(Arena *arena, const Compilation *compilation, const Node *node,
                          int digits);

// The line of a statement, or "default" for NULL; then the cells and arguments in `value`, which
// may be NULL.
void provenance_add_written(Provenance *p, const Stmt *stmt, const Expr *value);

// The line of the node's shift, if it has one.
void provenance_add_shift(Provenance *p);

// The shared numbers and the rows of the calibration that stand behind some of the node's numbers.
void provenance_add_parameters(Provenance *p, NumberRun run);

// The task and the rows that a generated node was made for.
void provenance_add_instance(Provenance *p);

// Where the calibration of the node's written table begins.
void provenance_add_table_calibration(Provenance *p);
