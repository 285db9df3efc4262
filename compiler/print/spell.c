#include "compiler/print/spell.h"

#include "base/number.h"
#include "base/text.h"
#include "compiler/expand/instances.h"
#include "compiler/functions.h"
#include "compiler/print/print.h"

// Whether an operator or a sign stands outside all brackets and strings.
static bool has_operator(const char *text) {
  int depth = 0;
  bool quoted = false;
  for (const char *at = text; *at; at++) {
    if (quoted && *at == '\\')
      at++;
    else if (*at == '"')
      quoted = !quoted;
    else if (!quoted && strchr("([", *at))
      depth++;
    else if (!quoted && strchr(")]", *at))
      depth--;
    else if (!quoted && depth == 0 && (*at == ' ' || (at == text && strchr("+-", *at))))
      return true;
  }
  return false;
}

static void spell_operand(GString *out, const char *text) {
  g_string_append_printf(out, has_operator(text) ? "(%s)" : "%s", text);
}

void spell_operation(GString *out, Opcode op, const char *first, const char *second) {
  if (op == OP_INDEX) {
    spell_operand(out, first);
    g_string_append_printf(out, "[%s]", second);
  } else if (second) {
    spell_operand(out, first);
    g_string_append_printf(out, " %s ", format_operator(op));
    spell_operand(out, second);
  } else if (op == OP_NEGATE || op == OP_ADD) {
    spell_operand(g_string_append_c(out, op == OP_NEGATE ? '-' : '+'), first);
  } else {
    const Function *function = functions;
    while (function->op != op)
      function++;
    g_string_append_printf(out, "%s(%s)", function->name, first);
  }
}

static void spell_siblings(GString *out, const Expr *first, const char *separator,
                           GHashTable *names) {
  for (const Expr *expr = first; expr; expr = expr->next) {
    if (expr->label) {
      spell_expr(out, expr->label, names);
      g_string_append(out, ": ");
    }
    spell_expr(out, expr, names);
    g_string_append(out, expr->next ? separator : "");
  }
}

static void spell_brackets(GString *out, const Expr *first, const char *brackets,
                           GHashTable *names) {
  spell_siblings(g_string_append_c(out, brackets[0]), first, ", ", names);
  g_string_append_c(out, brackets[1]);
}

static void spell_operands(GString *out, const Expr *expr, GHashTable *names) {
  g_autoptr(GString) first = g_string_new(NULL), second = g_string_new(NULL);
  spell_expr(first, expr->first, names);
  if (expr->count > 1)
    spell_expr(second, expr->first->next, names);
  spell_operation(out, expr->op, first->str, expr->count > 1 ? second->str : NULL);
}

void spell_expr(GString *out, const Expr *expr, GHashTable *names) {
  const char *name =
      names && expr->kind == EXPR_CALL ? g_hash_table_lookup(names, expr->first) : NULL;
  if (name || expr->kind == EXPR_NAME)
    g_string_append(out, name ? name : expr->text);
  else if (expr->kind == EXPR_STRING)
    syntax_append_string(out, expr->text);
  else if (expr->kind == EXPR_NUMBER && expr->is_bound)
    number_append(out, expr->number, NUMBER_EXACT);
  else if (expr->kind == EXPR_VECTOR || expr->kind == EXPR_LIST)
    spell_brackets(out, expr->count ? expr->first : NULL, expr->kind == EXPR_LIST ? "[]" : "()",
                   names);
  else if (expr->kind == EXPR_CALL)
    spell_brackets(g_string_append(out, expr->first->text), expr->first->next, "()", names);
  else if (expr->kind == EXPR_CHOICE)
    spell_siblings(out, expr->first, " | ", names);
  else if (expr->count > 0)
    spell_operands(out, expr, names);
  else
    g_string_append_len(out, span_text(expr->span), span_length(expr->span));
}

static void spell_head(GString *out, const Stmt *stmt, GHashTable *names) {
  if (stmt->kind != STMT_FIELD && stmt->kind != STMT_LINE && stmt->kind != STMT_TABLE)
    g_string_append_c(g_string_append(out, stmt_keyword(stmt->kind)), ' ');
  spell_expr(out, stmt->kind == STMT_LINE ? stmt->parents : stmt->name, names);
  if (stmt->value)
    spell_siblings(g_string_append(out, stmt->kind == STMT_LINE ? " -> " : " = "), stmt->value,
                   ", ", names);
  if (stmt->parents && stmt->parents->count > 0 && stmt->kind != STMT_LINE)
    spell_expr(out, stmt->parents, names);
  else if (stmt->parents && stmt->kind == STMT_LEVEL) // which then uses no parent
    g_string_append(out, "()");
  if (stmt->title)
    spell_expr(g_string_append_c(out, ' '), stmt->title, names);
}

static const char *column_from_cell(const Stmt *stmt) {
  const char *cell = stmt_is_node(stmt) && !stmt->owner ? expr_cell(stmt->name) : NULL;
  return cell && !text_equal(cell, stmt->name->text) && !stmt_field(stmt, "column") ? cell : NULL;
}

void spell_declaration(GString *out, const Stmt *stmt, GHashTable *names) {
  spell_head(out, stmt, names);
  const char *column = column_from_cell(stmt), *end = stmt->kind == STMT_TASK ? "\n" : "; ";
  if (!stmt->first && !column && stmt->kind != STMT_TASK)
    return;
  g_string_append(out, stmt->kind == STMT_TASK ? " {\n" : " { ");
  FOR_STATEMENTS (member, stmt) {
    spell_declaration(out, member, names);
    g_string_append(out, end);
  }
  if (column)
    syntax_append_string(g_string_append(out, "column = "), column);
  g_string_append_c(out, '}');
}
