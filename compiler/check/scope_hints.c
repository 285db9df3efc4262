// Hints for a name that means nothing, where a cell, a placeholder or a variable may be meant.
#include "compiler/check/checker.h"

// What stands before a dot is a row's variable, and nothing else is.
static const char *nearest_binding(Checker *c, const Binding *scope, const char *name) {
  const char *dot = strchr(name, '.');
  Suggestion suggestion =
      suggest_for(dot ? arena_strndup(&c->scratch, name, (size_t)(dot - name)) : name);
  for (; scope; scope = scope->outer) {
    bool is_row = scope->kind == BINDING_ROW;
    if (is_row && !dot && source_sheet_column(scope->sheet, name) >= 0)
      return arena_printf(&c->scratch, "%s.%s", scope->name->text, name);
    if (scope->name && is_row == (dot != NULL))
      suggest_consider(&suggestion, scope->name->text);
  }
  return suggestion.best && dot ? arena_printf(&c->scratch, "%s%s", suggestion.best, dot)
                                : suggestion.best;
}

bool offer_in_scope(Checker *c, Diagnostic *d, const Expr *name) {
  const Instance *instance = instance_of(c->current);
  if (!d || !instance || !span_contains(c->current->span, name->span))
    return false;
  if (!name->is_bound)
    return offer(c, d, nearest_binding(c, instance->scope, name->text));
  const Expr *given = bound_of(name)->given;
  const Binding *hidden = find_binding(instance->scope, name->text, strlen(name->text));
  if (!given || !hidden || hidden->kind != BINDING_PLACEHOLDER)
    return false;
  HINT(c, d, "an argument or a default cannot use the template's placeholders");
  return true;
}

bool hint_no_value(Checker *c, Diagnostic *d, const Expr *name) {
  const Stmt *node = c->current;
  const NodeDecl *decl = find_node(c, NULL, name->text);
  if (!decl && node && node->owner && node->owner->name)
    decl = find_node(c, &(Task){.name = node->owner->name->text}, name->text);
  if (expr_cell(name))
    HINT(c, d, CELL_VALUE_HINT);
  else if (decl && decl->node->kind == NODE_GROUP)
    HINT(c, d, "a group picks from a list that names its states: [...][%s]", name->text);
  else if (decl)
    HINT(c, d, "'%s' is a node, which can be a parent but has no value", name->text);
  else if (strchr(name->text, '.'))
    HINT(c, d, "a cell can be read only inside its loop, and not by a rubric or let");
  else if (text_equal(name->text, "shared"))
    HINT(c, d, "write shared(0), with the value that the parameter starts from");
  else
    return false;
  return true;
}

bool hint_several_parents(Checker *c, Diagnostic *d, const Expr *name) {
  if (!expr_cell(name) || !strpbrk(name->text, " +/&|"))
    return false;
  g_auto(GStrv) parts = g_strsplit_set(name->text, " +/&|", 2);
  if (!find_node(c, NULL, parts[0]))
    return false;
  HINT(c, d, "put ',' or ';' between several parents in a cell");
  return true;
}
