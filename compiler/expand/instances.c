#include "compiler/expand/instances.h"

static bool is_name_byte(char c) {
  return g_ascii_isalnum(c) || c == '_' || c == '.' || (guchar)c >= 0x80;
}

static Span narrow(Span cell, const char *name) {
  const char *start = span_text(cell), *end = start + span_length(cell);
  size_t length = strlen(name);
  for (const char *at = start; length && (at = g_strstr_len(at, end - at, name)); at++)
    if ((at == start || !is_name_byte(at[-1])) && (at + length == end || !is_name_byte(at[length])))
      return (Span){cell.source, cell.start + (uint32_t)(at - start),
                    cell.start + (uint32_t)(at + length - start)};
  return cell;
}

Span expr_origin(const Expr *expr) {
  const BoundExpr *bound = bound_of(expr);
  if (!bound)
    return expr->span;
  if (!bound->sheet)
    return bound->given->span;
  Span cell = source_sheet_span(bound->sheet, bound->row, bound->column, NULL);
  bool is_text = expr->kind == EXPR_NAME || expr->kind == EXPR_STRING;
  return is_text ? narrow(cell, expr->text) : cell;
}

static const Expr *find_among(const Expr *first, Span span) {
  for (const Expr *expr = first; expr; expr = expr->next) {
    if (span_contains(span, expr->span) && span_contains(expr->span, span))
      return expr;
    const Expr *found = find_among(expr->label, span);
    if (found || (expr->count && (found = find_among(expr->first, span))))
      return found;
  }
  return NULL;
}

const Expr *stmt_find_expr(const Stmt *stmt, Span span) {
  const Expr *const parts[] = {stmt->name, stmt->parents, stmt->title, stmt->value};
  const Expr *found = NULL;
  for (size_t i = 0; !found && i < G_N_ELEMENTS(parts); i++)
    found = find_among(parts[i], span);
  for (const Stmt *member = stmt->first; !found && member; member = member->next)
    found = stmt_find_expr(member, span);
  return found;
}
