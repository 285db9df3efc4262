// A mistake in what a node inherits is shown once, in the rubric, unless it is the node that makes
// it one: then it is shown at the node.
#include "compiler/check/resolver.h"

Layer layer_of(const Stmt *stmt) {
  return stmt_rubric(stmt) ? INHERITED : OWN;
}

static bool node_reshapes(const Resolver *r) {
  const Block *own = r->blocks[OWN];
  for (Setting setting = 0; setting <= SETTING_STATES; setting++)
    if (own->given[setting] && setting != SETTING_SHIFT)
      return true;
  return own->n_levels > 0 || !r->decl->rubric->placeholders;
}

static Diagnostic *report_inherited(Resolver *r, const Stmt *stmt, Span span, Code code,
                                    const char *text) {
  Checker *c = r->c;
  const Stmt *node = r->decl->origins->declaration;
  if (r->trial) {
    g_hash_table_add(c->wrong_anyway, (Stmt *)stmt);
    if (r->decl->rubric->used)
      return NULL; // its nodes may override it
  }
  if (g_hash_table_contains(c->wrong_anyway, stmt))
    return report(c, span, code, "%s %s", subject(c, stmt), text);
  if (!node_reshapes(r))
    return report(c, span, code, "for %s, %s %s", subject(c, node), subject(c, stmt), text);
  Diagnostic *d = report(c, node->value->span, code, "for %s, %s (%s) %s", subject(c, node),
                         subject(c, stmt), line_of(c, span, node->span), text);
  c->displaced = d;
  return d;
}

Diagnostic *fault(Resolver *r, const Stmt *stmt, const Expr *at, Code code, const char *format,
                  ...) {
  Checker *c = r->c;
  r->decl->failed = true;
  // What a node lacks may be in the part of it that could not be read.
  bool may_lack = r->trial || r->blocks[OWN]->stmt->broken;
  if (stmt ? !g_hash_table_add(c->faulted, (Stmt *)stmt) : may_lack)
    return NULL;
  const char *text = ARENA_FORMATTED(&c->scratch, format);
  stmt = stmt ? stmt : r->decl->origins->declaration;
  Span span = stmt->name ? stmt->name->span : stmt->span;
  if (at)
    span = place_in(stmt, at->span);
  Diagnostic *d = layer_of(stmt) == INHERITED
                      ? report_inherited(r, stmt, span, code, text)
                      : report(c, span, code, "%s %s", subject(c, stmt), text);
  if (at && span.start != at->span.start)
    c->displaced = d;
  return d;
}

Diagnostic *reject(Resolver *r, const Stmt *stmt, const Given *cause, const char *because) {
  if (layer_of(stmt) == INHERITED && cause && layer_of(cause->stmt) == OWN)
    return NULL;
  return fault(r, stmt, NULL, CODE_NOT_APPLICABLE, "does not apply: %s", because);
}
