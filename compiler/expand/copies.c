// Copies a node, or a field, for one row or task.
#include "compiler/expand/expander.h"

#include "compiler/fields.h"

static Stmt *instance_new(Expander *e, const Stmt *stmt, const Binding *scope) {
  Instance *instance = arena_take_bytes(e->arena, sizeof *instance);
  *instance = (Instance){*stmt, stmt, .scope = scope};
  instance->stmt.is_instance = true;
  instance->stmt.first = instance->stmt.next = instance->stmt.owner = NULL;
  return &instance->stmt;
}

Stmt **append_member(Stmt *owner, Stmt **end, Stmt *member) {
  if (!member)
    return end;
  member->owner = owner;
  owner->broken |= member->broken;
  *end = member;
  return &member->next;
}

// Blocks

static Expr *copy_title(Expander *e, const Expr *title, const Binding *scope) {
  if (!title || is_empty_cell(e, title, scope))
    return NULL;
  Meaning m = meaning_of(e, title, scope);
  bool is_free_name = m.expr == title && !m.row && title->kind == EXPR_NAME;
  Expr *copy = substitute(e, title, scope, ROLE_TEXT);
  if (is_free_name)
    ADVISE(e,
           complain(e, title->span, NULL, CODE_SYNTAX, "'%s' is no cell, variable or placeholder",
                    title->text),
           "a name is one word; a title goes in double quotes");
  else if (copy->kind != EXPR_STRING && copy->kind != EXPR_ERROR)
    complain_of(e, &m, CODE_TYPE, "a title is a string, and never an expression or a let");
  return copy->kind == EXPR_STRING ? copy : NULL;
}

static Role role_of(const Field *field) {
  switch (field ? field->takes : TAKES_NUMBER) {
  case TAKES_STRING:
    return ROLE_TEXT;
  case TAKES_STATES:
  case TAKES_CELL_LIST:
  case TAKES_THRESHOLD:
    return ROLE_STATES;
  case TAKES_CELLS:
    return ROLE_STATE;
  case TAKES_NAMES:
    return field->setting == SETTING_LABELS ? ROLE_LABEL : ROLE_WORD;
  default:
    return ROLE_VALUE;
  }
}

// NULL where all of it is empty.
static Expr *copy_values(Expander *e, const Stmt *stmt, const Binding *scope) {
  Role role = role_of(field_find(stmt->name->text));
  if (role == ROLE_STATE || role == ROLE_LABEL || role == ROLE_WORD)
    return substitute_several(e, stmt->value, scope, role);
  if (!stmt->value->next && is_empty_cell(e, stmt->value, scope))
    return NULL;
  Expr *first = NULL, **end = &first;
  for (const Expr *value = stmt->value; value; value = value->next, end = &(*end)->next)
    *end = substitute(e, value, scope, role);
  return first;
}

static void copy_members(Expander *e, Stmt *copy, const Stmt *stmt, const Binding *scope) {
  Stmt **end = &copy->first;
  FOR_STATEMENTS (member, stmt)
    end = append_member(copy, end, copy_member(e, member, scope));
}

// A level with parents of its own has vectors that follow those.
static void copy_level(Expander *e, Stmt *copy, const Stmt *level, const Binding *scope) {
  Gaps parents = e->parents;
  guint first_mark = e->first_mark;
  copy->name = substitute(e, level->name, scope, ROLE_STATE);
  copy->title = copy_title(e, level->title, scope);
  if (level->parents)
    copy->parents = substitute_parents(e, level->parents, scope);
  FOR_CHILDREN (parent, copy->parents ? copy->parents : &(Expr){0})
    if (parent->kind != EXPR_NAME)
      complain(e, expr_origin(parent), NULL, CODE_TYPE, "a level's parent must be a node's name");
  if (e->failed)
    *copy = (Stmt){.kind = STMT_UNKNOWN, .is_instance = true, .broken = true, .span = level->span};
  else
    copy_members(e, copy, level, scope);
  e->parents = parents;
  e->first_mark = first_mark;
}

Stmt *copy_member(Expander *e, const Stmt *stmt, const Binding *scope) {
  e->failed = false;
  bool is_whole = !stmt->broken || stmt->brace;
  Expr *values = is_whole && stmt->kind == STMT_FIELD ? copy_values(e, stmt, scope) : NULL;
  if (is_whole && stmt->kind == STMT_FIELD && !values)
    return NULL;
  Stmt *copy = instance_new(e, stmt, scope);
  if (values) {
    copy->value = values;
  } else if (is_whole && stmt->kind == STMT_LINE) {
    copy->parents = substitute(e, stmt->parents, scope, ROLE_STATE);
    copy->value = substitute(e, stmt->value, scope, ROLE_VALUE);
  } else if (is_whole && stmt->kind == STMT_LEVEL) {
    copy_level(e, copy, stmt, scope);
  } else {
    copy_members(e, copy, stmt, scope);
  }
  copy->broken |= e->failed;
  return copy;
}

// Nodes

Stmt *copy_named(Expander *e, const Stmt *stmt, const Binding *scope) {
  e->failed = false;
  Expr *name = substitute_name(e, stmt, scope);
  if (!name) {
    if (!is_tentative(e))
      e->compilation->lost_nodes = true;
    return NULL;
  }
  Stmt *copy = instance_new(e, stmt, scope);
  copy->name = name;
  copy->title = copy_title(e, stmt->title, scope);
  return copy;
}

Stmt *abandon_copy(Stmt *copy) {
  copy->value = copy->parents = NULL;
  copy->brace = 0;
  copy->broken = true;
  return copy;
}

Stmt *copy_node(Expander *e, const Stmt *stmt, const Binding *scope) {
  Stmt *copy = copy_named(e, stmt, scope);
  if (!copy)
    return NULL;
  e->failed = false;
  e->parents = (Gaps){0};
  e->first_mark = e->marks->len;
  if (stmt->value)
    copy->value = substitute(e, stmt->value, scope, ROLE_RUBRIC);
  if (stmt->value && copy->value->kind != EXPR_NAME && !e->failed)
    complain(e, expr_origin(copy->value), NULL, CODE_TYPE, "this must be the name of a rubric");
  if (stmt->parents)
    copy->parents = substitute_parents(e, stmt->parents, scope);
  if (e->failed)
    return abandon_copy(copy);
  copy_members(e, copy, stmt, scope);
  return copy;
}
