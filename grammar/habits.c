// c(...), list(...) and `name = value` inside brackets, as R has them. A value with any of these is
// one error, whose hint is the whole value as it should be.
#include "base/text.h"
#include "grammar/parser.h"

bool is_habit_function(const char *name) {
  return text_equal(name, "c") || text_equal(name, "list");
}

static bool is_habit_call(const Expr *expr) {
  return expr->kind == EXPR_CALL && is_habit_function(expr->first->text);
}

// The first habit in the expression, or NULL.
static const Expr *find_habit(const Expr *expr) {
  if (expr->label && expr->label->op == OP_EQUAL)
    return expr->label;
  if (is_habit_call(expr))
    return expr;
  FOR_CHILDREN (child, expr) {
    const Expr *habit = find_habit(child);
    if (habit)
      return habit;
  }
  return NULL;
}

static bool uses_offset_rule(const Stmt *field) {
  const Stmt *rule = field->owner ? stmt_field(field->owner, "rule") : NULL;
  const Expr *name = rule ? rule->value : NULL;
  return name && (name->kind == EXPR_NAME || name->kind == EXPR_STRING) &&
         g_str_has_prefix(name->text, "Offset");
}

// R's c() is used for both; the field tells which brackets were meant.
static const char *brackets_for(const Stmt *stmt, const Expr *call) {
  const char *field = stmt->kind == STMT_FIELD ? stmt->name->text : "";
  if (text_find((const char *[]){"labels", "fixed", "allow", "options", "key", "missing"}, 6,
                field) >= 0)
    return "";
  bool in_level = stmt->owner && stmt->owner->kind == STMT_LEVEL;
  if (text_equal(call->first->text, "list") && !in_level)
    return "[]";
  bool is_vector = in_level || text_equal(field, "threshold");
  if (text_equal(field, "alpha") || text_equal(field, "ln_alpha") || text_equal(field, "beta"))
    is_vector |= text_equal(field, "beta") == uses_offset_rule(stmt);
  if (stmt->kind == STMT_LET && call->count > 1)
    is_vector = call->first->next->kind == EXPR_NUMBER || call->first->next->kind == EXPR_UNARY;
  return is_vector ? "()" : "[]";
}

static void append_span(GString *out, Source *source, uint32_t start, uint32_t end) {
  g_string_append_len(out, source->text + start, end - start);
}

static void append_fixed(GString *out, const Stmt *stmt, const Expr *expr, bool outermost);

static void append_entries(GString *out, const Stmt *stmt, const Expr *first,
                           const char *brackets) {
  g_string_append_len(out, brackets, brackets[0] != '\0');
  for (const Expr *entry = first; entry; entry = entry->next) {
    if (entry != first)
      g_string_append(out, ", ");
    if (entry->label) {
      append_span(out, entry->span.source, entry->label->span.start, entry->label->span.end);
      g_string_append(out, ": ");
    }
    append_fixed(out, stmt, entry, false);
  }
  g_string_append(out, brackets + (brackets[0] != '\0'));
}

static void append_fixed(GString *out, const Stmt *stmt, const Expr *expr, bool outermost) {
  if (is_habit_call(expr)) {
    bool single = expr->count == 2 && !expr->first->next->label;
    const char *brackets = outermost ? brackets_for(stmt, expr) : "()";
    append_entries(out, stmt, expr->first->next, single ? "" : brackets);
  } else if (expr->kind == EXPR_VECTOR || expr->kind == EXPR_LIST) {
    append_entries(out, stmt, expr->first, expr->kind == EXPR_LIST ? "[]" : "()");
  } else {
    uint32_t done = expr->span.start;
    FOR_CHILDREN (child, expr) {
      append_span(out, expr->span.source, done, child->span.start);
      append_fixed(out, stmt, child, outermost);
      done = child->span.end;
    }
    append_span(out, expr->span.source, done, expr->span.end);
  }
}

static void report_in(Parser *parser, Stmt *stmt, const Expr *value) {
  const Expr *habit = value ? find_habit(value) : NULL;
  if (!habit)
    return;
  const char *fixed = ARENA_TEXT(parser->arena, append_fixed, stmt, value, true);
  Diagnostic *d = is_habit_call(habit)
                      ? parser_error(parser, habit->span, CODE_HABIT,
                                     "%s(...) is R's; here parentheses run over parents, and "
                                     "square brackets over states",
                                     habit->first->text)
                      : parser_error(parser, habit->span, CODE_HABIT,
                                     "inside brackets, a name is followed by ':' and not '='");
  diag_hint(parser->diagnostics, d, "write %s", fixed);
  diag_fix(parser->diagnostics, d, value->span, fixed);
  for (; stmt; stmt = stmt->owner)
    stmt->broken = true;
}

void report_habits(Parser *parser, Stmt *first) {
  for (Stmt *stmt = first; stmt; stmt = stmt->next) {
    report_in(parser, stmt, stmt->parents);
    for (const Expr *value = stmt->value; value; value = value->next)
      report_in(parser, stmt, value);
    report_habits(parser, stmt->first);
  }
}
