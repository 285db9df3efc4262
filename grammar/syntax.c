#include "grammar/syntax.h"

#include "base/text.h"

#include <math.h>

static const char *const keywords[] = {
    [STMT_IMPORT] = "import", [STMT_MODEL] = "model",   [STMT_LET] = "let",
    [STMT_RULE] = "rule",     [STMT_RUBRIC] = "rubric", [STMT_TASK] = "task",
    [STMT_SKILL] = "skill",   [STMT_ITEM] = "item",     [STMT_LEVEL] = "level",
    [STMT_TABLE] = "table",   [STMT_GROUP] = "group",   [STMT_TEMPLATE] = "template",
    [STMT_FOR] = "for",       [STMT_LINE] = NULL,
};

const char *stmt_keyword(StmtKind kind) {
  return keywords[kind];
}

StmtKind stmt_kind_of(const char *keyword) {
  for (size_t kind = 0; kind < G_N_ELEMENTS(keywords); kind++)
    if (keywords[kind] && text_equal(keywords[kind], keyword))
      return (StmtKind)kind;
  return STMT_UNKNOWN;
}

const Stmt *stmt_rubric(const Stmt *stmt) {
  while (stmt && stmt->kind != STMT_RUBRIC)
    stmt = stmt->owner;
  return stmt;
}

const Stmt *stmt_task(const Stmt *stmt) {
  do
    stmt = stmt->owner;
  while (stmt && stmt->kind != STMT_TASK && stmt->kind != STMT_TEMPLATE);
  return stmt;
}

const Stmt *stmt_field(const Stmt *owner, const char *name) {
  FOR_STATEMENTS (stmt, owner)
    if (stmt->kind == STMT_FIELD && text_equal(stmt->name->text, name))
      return stmt;
  return NULL;
}

const char *stmt_subject(Arena *arena, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_FIELD:
    return arena_printf(arena, "'%s' of %s", stmt->name->text, stmt_subject(arena, stmt->owner));
  case STMT_LEVEL:
    return arena_printf(arena, "level '%.*s' of %s", span_length(stmt->name->span),
                        span_text(stmt->name->span), stmt_subject(arena, stmt->owner));
  case STMT_TABLE:
    return arena_printf(arena, "the table of %s", stmt_subject(arena, stmt->owner));
  case STMT_LINE:
    return arena_printf(arena, "a line in %s", stmt_subject(arena, stmt->owner));
  case STMT_FOR:
    return arena_printf(arena, "the loop of '%s'", stmt->name->text);
  default: {
    const Stmt *task = stmt_task(stmt);
    return arena_printf(arena, "%s '%s%s%s'", stmt_keyword(stmt->kind),
                        task ? task->name->text : "", task ? "." : "", stmt->name->text);
  }
  }
}

// With their labels and later siblings.
static bool exprs_equal(const Expr *a, const Expr *b, bool spelling) {
  for (; a && b; a = a->next, b = b->next)
    if (!expr_equal(a, b, spelling) || !exprs_equal(a->label, b->label, spelling))
      return false;
  return !a && !b;
}

bool expr_equal(const Expr *a, const Expr *b, bool spelling) {
  if (a->kind != b->kind || a->op != b->op || a->count != b->count)
    return false;
  if (a->count > 0)
    return exprs_equal(a->first, b->first, spelling);
  if (spelling && (a->kind == EXPR_NUMBER || a->kind == EXPR_STRING))
    return span_equal(a->span, b->span);
  if (a->kind == EXPR_NAME || a->kind == EXPR_STRING)
    return text_equal(a->text, b->text);
  return a->kind != EXPR_NUMBER || a->number == b->number;
}

bool stmt_equal(const Stmt *a, const Stmt *b, bool spelling) {
  if (a->kind != b->kind || (spelling && !a->brace != !b->brace) ||
      !exprs_equal(a->name, b->name, spelling) || !exprs_equal(a->parents, b->parents, spelling) ||
      !exprs_equal(a->title, b->title, spelling) || !exprs_equal(a->value, b->value, spelling))
    return false;
  for (a = a->first, b = b->first; a && b; a = a->next, b = b->next)
    if (!stmt_equal(a, b, spelling))
      return false;
  return !a && !b;
}

double expr_literal(const Expr *expr) {
  const Expr *digits = expr->kind == EXPR_UNARY ? expr->first : expr;
  if (digits->kind != EXPR_NUMBER)
    return NAN;
  return digits != expr && expr->op == OP_NEGATE ? -digits->number : digits->number;
}

static size_t leading_digits(const char *text) {
  return strspn(text, "0123456789");
}

const char *expr_state(Arena *arena, const Expr *expr) {
  if (expr->kind == EXPR_NAME)
    return strchr(expr->text, '.') ? NULL : expr->text;
  if (expr->kind == EXPR_STRING)
    return arena_take_text(arena, g_utf8_normalize(expr->text, -1, G_NORMALIZE_NFC));
  if (expr->kind == EXPR_NUMBER && expr->is_bound) { // its span holds a placeholder
    bool is_whole = expr->number >= 0 && expr->number < 1e15 && expr->number == floor(expr->number);
    return is_whole ? arena_printf(arena, "%.0f", expr->number) : NULL;
  }
  const char *digits = span_text(expr->span);
  size_t length = (size_t)span_length(expr->span);
  if (expr->kind != EXPR_NUMBER || leading_digits(digits) != length)
    return NULL;
  size_t zeros = MIN(strspn(digits, "0"), length - 1);
  return arena_strndup(arena, digits + zeros, length - zeros);
}

bool syntax_is_name(const char *text) {
  for (const char *at = text; *at; at = g_utf8_next_char(at)) {
    if (at > text ? g_ascii_isalnum(*at) : g_ascii_isalpha(*at))
      continue;
    gunichar c = g_utf8_get_char(at);
    bool follows = c == '_' || g_unichar_isdigit(c) || g_unichar_ismark(c);
    if (!g_unichar_isalpha(c) && !(follows && at > text))
      return false;
  }
  return *text;
}

const char *name_from_text(Arena *arena, const char *text, const char *prefix) {
  if (g_str_is_ascii(text) && syntax_is_name(text))
    return text;
  g_autofree char *composed = g_utf8_normalize(text, -1, G_NORMALIZE_NFC);
  if (syntax_is_name(composed))
    return arena_strdup(arena, composed);
  GString *name = g_string_new(NULL);
  bool gap = false;
  for (const char *at = composed; *at; at = g_utf8_next_char(at)) {
    gunichar c = g_utf8_get_char(at);
    bool fits = g_unichar_isalpha(c) || g_unichar_isdigit(c) || g_unichar_ismark(c);
    if (fits && name->len == 0 && !g_unichar_isalpha(c))
      g_string_append(name, prefix);
    else if (fits && name->len > 0 && gap)
      g_string_append_c(name, '_');
    if (fits)
      g_string_append_unichar(name, c);
    gap = !fits;
  }
  return arena_take(arena, name->len ? name : g_string_append(name, prefix));
}

const char *syntax_state_fault(const char *text) {
  if (!*text)
    return "is empty";
  if (strchr("=+-@", *text))
    return "begins with a sign that spreadsheets would run as a formula";
  return syntax_spacing_fault(text);
}

const char *syntax_spacing_fault(const char *text) {
  for (const char *at = text, *next; *at; at = next) {
    gunichar c = g_utf8_get_char(at);
    next = g_utf8_next_char(at);
    if (g_unichar_iscntrl(c))
      return "holds a control character";
    if ((at == text || !*next) && g_unichar_isspace(c))
      return "has a space at one end";
  }
  return NULL;
}

void syntax_append_string(GString *out, const char *text) {
  g_string_append_c(out, '"');
  for (const char *c = text; *c; c++) {
    if (*c == '\r' && c[1] == '\n')
      continue;
    static const char special[] = "\"\\\n\r\t", escapes[] = "\"\\nnt";
    const char *found = strchr(special, *c);
    if (found)
      g_string_append_c(out, '\\');
    g_string_append_c(out, found ? escapes[found - special] : *c);
  }
  g_string_append_c(out, '"');
}

void syntax_append_state(GString *out, const char *state) {
  size_t digits = leading_digits(state);
  bool is_whole_number = digits > 0 && !state[digits] && (digits == 1 || state[0] != '0');
  if (is_whole_number || syntax_is_name(state))
    g_string_append(out, state);
  else
    syntax_append_string(out, state);
}
