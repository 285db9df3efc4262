// The values of codes, options, key and missing: what the cells of a response file hold.
#include "compiler/check/checker.h"

#include "base/number.h"
#include "runtime/model/cells.h"

#include <math.h>

// A name, a string, or a number with its sign; NULL for anything else.
static const char *cell_text(Arena *arena, const Expr *expr) {
  double number = expr_literal(expr);
  if (isnan(number))
    return expr_state(arena, expr);
  return isfinite(number) ? arena_strdup(arena, number_text(number, NUMBER_EXACT).text) : NULL;
}

static void report_no_cell(Checker *c, const Stmt *stmt, const Expr *expr) {
  Span span = place_in(stmt, expr->span);
  Diagnostic *d = report(c, span, CODE_TYPE, "%s has %.*s, which is neither a text nor a number",
                         subject(c, stmt), span_length(expr->span), span_text(expr->span));
  if (expr->kind == EXPR_BINARY)
    HINT(c, d,
         "there is no arithmetic here: look for a lost comma, or put a text in double quotes");
  else if (expr == stmt->value && (expr->kind == EXPR_LIST || expr->kind == EXPR_VECTOR))
    HINT(c, d, "write them without brackets: %s = %.*s", stmt->name->text, span_length(span) - 2,
         span_text(span) + 1);
}

// Why no cell could ever match `text`, or NULL.
static const char *cell_fault(const Field *field, const char *text) {
  if (!*text)
    return field->setting == SETTING_CODES ? "is empty, which means not observed" : NULL;
  return syntax_spacing_fault(text);
}

// Turns an entry into its text. `c->keys` holds those before it.
static bool read_cell(Checker *c, const Stmt *stmt, const Field *field, Value *entry) {
  const Expr *expr = unwrap(entry->expr);
  const char *text = cell_text(c->arena, expr), *fault = text ? cell_fault(field, text) : NULL;
  Span span = place_in(stmt, expr->span);
  if (expr->kind == EXPR_ERROR)
    return false;
  if (!text)
    report_no_cell(c, stmt, expr);
  else if (fault)
    report(c, span, CODE_RANGE, "in %s, \"%s\" %s", subject(c, stmt), text, fault);
  else if (field->setting == SETTING_MISSING && expr->kind == EXPR_NAME &&
           g_hash_table_contains(c->definitions, text))
    HINT(c, report(c, span, CODE_TYPE, "%s cannot take the let '%s'", subject(c, stmt), text),
         "write out its value, or \"%s\" for that text; a model's 'missing' serves all nodes",
         text);
  else if (!g_hash_table_add(c->keys, (char *)cell_key(&c->scratch, text)))
    HINT(c, report(c, span, CODE_DUPLICATE, "%s has '%s' twice", subject(c, stmt), text),
         "cells match in any letter case, and 2.0 is 2");
  else
    *entry = (Value){.kind = VALUE_STRING, .expr = entry->expr, .text = text};
  return entry->kind == VALUE_STRING;
}

Value read_cells(Checker *c, const Stmt *stmt, const Field *field, const Expr *first) {
  int count = 0;
  for (const Expr *expr = first; expr; expr = expr->next)
    count++;
  Value *entries = ARENA_NEW(c->written, Value, count), *entry = entries;
  g_hash_table_remove_all(c->keys);
  for (const Expr *expr = first; expr; expr = expr->next, entry++) {
    entry->expr = expr;
    if (!read_cell(c, stmt, field, entry))
      return (Value){0};
  }
  return (Value){VALUE_LIST, .count = count, stmt->value, .entries = entries};
}
