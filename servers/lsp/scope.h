// What the brackets in a node's or rubric's block run over. It comes from the checked node where
// there is one, and else from what is written, so that unused rubrics and faulty nodes have it too.
#pragma once

#include "servers/lsp/workspace.h"

typedef struct {
  int count;
  const char *const *names; // one that is not known is NULL
} NameList;

typedef struct {
  const Stmt *stmt;
  const Node *node; // for a rubric, one that uses it; may be NULL
  NameList parents; // as this block calls them
  NameList states;
  NameList steps; // none under normalLink
} NameScope;

// `stmt` declares a node or a rubric.
NameScope scope_of(Analysis *analysis, const Stmt *stmt, Arena *arena);

// The parents of one step, or all of them for a step of -1.
NameList scope_step_parents(const NameScope *scope, int step, Arena *arena);

// The step that a `level` line speaks of, or -1.
int scope_level_step(const NameScope *scope, const Stmt *level, Arena *arena);

// The states of parent number `k`; none if it is not known.
NameList scope_parent_states(const Analysis *analysis, const NameScope *scope, int k);

// The names in a list of parents, which may be NULL.
NameList names_in(const Expr *brackets, Arena *arena);

NameList placeholders_of(const Stmt *template, Arena *arena);

// The index of a name, or -1. `name` may be NULL.
int names_find(NameList names, const char *name);
